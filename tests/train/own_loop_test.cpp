#include "../support.hpp"
#include "allocations.hpp"

namespace {

using residual_net = nn::network<double, nn::input<3>, nn::skip<nn::dense<4, act::tanh>, nn::dense<3, act::sigmoid>>>;

template <nn::any_network Net>
void check_against_single_samples(const Net& net, std::size_t count) {
    const test::rows x = test::random_rows(count, net.inputs(), 1);
    const test::rows dy = test::random_rows(count, net.outputs(), 2);
    nn::batch_pass pass{net, 150};
    pass.forward(net, test::random_rows(150, net.inputs(), 3)); // What a larger batch leaves behind must not count.
    const auto y = pass.forward(net, x);
    pass.backward(net, 5 * dy);
    pass.backward(net, dy);
    const auto dx = pass.input_gradient();

    std::vector<double> sum(net.size());
    for (std::size_t row = 0; row < count; ++row) {
        const std::span sample{&x(row, 0), net.inputs()};
        const auto by = net.vector_jacobian_product(sample, std::span{&dy(row, 0), net.outputs()});
        nn::kernel::add(sum, sum, 1, std::span{by.parameters.data(), net.size()});
        REQUIRE(test::gap({&y(row, 0), &y(row, 0) + net.outputs()}, test::flat(net(sample))) < 1e-14);
        REQUIRE(test::gap({&dx(row, 0), &dx(row, 0) + net.inputs()}, test::flat(by.inputs)) < 1e-14);
    }
    CHECK(y.shape() == std::array{count, net.outputs()});
    CHECK(test::gap({pass.gradient().begin(), pass.gradient().end()}, sum) < 1e-12);
}

} // namespace

TEST_CASE("a batch pass gives what its rows give one at a time") {
    for (const std::size_t count : {1U, 64U, 131U}) {
        check_against_single_samples(test::any_shallow<double>{nn::widths{17, 9, 2}}, count);
        check_against_single_samples(residual_net{}, count);
    }
}

TEST_CASE("a batch pass refuses calls out of order, and rows that do not fit") {
    test::curve<double> net;
    nn::batch_pass pass{net, 2};
    const test::rows x = test::down({1, 2});
    CHECK_REFUSED((nn::batch_pass{net, 0}), "room for 1 to");
    CHECK_REFUSED((nn::batch_pass{net, nn::all_rows}), "room for 1 to");
    CHECK_REFUSED(pass.backward(net, x), "call forward");
    CHECK_REFUSED(pass.forward(net, test::down({1, 2, 3})), "room for 1 to 2 rows");
    CHECK_REFUSED(pass.forward(net, test::down({test::nan})), "NaN");
    pass.forward(net, x);
    CHECK_REFUSED(pass.gradient(), "call backward");
    CHECK_REFUSED(pass.backward(net, test::down({1})), "2 rows went forward");
    net.data()[0] += 1;
    CHECK_REFUSED(pass.backward(net, x), "has changed since forward");
}

TEST_CASE("a loop of one's own takes the steps that train does, and allocates nothing") {
    const auto task = test::sine();
    const auto check = [&](auto trainer) {
        test::curve<double> own;
        test::curve<double> trained = own;
        nn::batch_pass pass{own, 41};
        nn::optimiser rule{own, trainer};
        std::vector<double> dy(41);
        const std::size_t before = test::allocations();
        for (int step = 0; step < 5; ++step) {
            const auto y = pass.forward(own, task.x);
            for (std::size_t row = 0; row < dy.size(); ++row) {
                dy[row] = (y(row, 0) - task.t(row, 0)) / 41;
            }
            pass.backward(own, dy);
            rule.step(own, pass.gradient());
        }
        CHECK(test::allocations() == before);
        trainer.batch = nn::all_rows;
        REQUIRE(nn::train(trained, task.x, task.t, trainer, {.epochs = 5}).best_epoch == 5);
        CHECK(test::gap(test::flat(own), test::flat(trained)) < 1e-12);
    };
    check(nn::adam{.decoupled_decay = 0.5});
    check(nn::backprop{.rate = 0.01});
}

TEST_CASE("an optimiser clips a long gradient, follows its schedule, and refuses a bad gradient") {
    test::line net{nn::init::zeros{}};
    nn::optimiser rule{net, nn::lms{.rate = 1, .schedule = nn::inverse_time{}}, {.clip_norm = 2.5}};
    CHECK(rule.step(net, std::array{3.0, 4.0}) == 5);
    CHECK(test::flat(net) == std::vector{-1.5, -2.0});
    CHECK_REFUSED(rule.step(net, std::array{test::nan, 0.0}), "no step was taken");
    CHECK_REFUSED(rule.step(net, std::vector{1.0}), "must have 2 values");
    rule.step(net, std::array{1.0F, 0.0F});
    CHECK(test::flat(net) == std::vector{-2.0, -2.0});
    CHECK(rule.steps() == 2);
    CHECK_REFUSED((nn::optimiser{net, nn::backprop{}}), "give it one");
    CHECK_REFUSED((nn::optimiser{net, nn::adam{.batch = 8}}), "sees no rows");
    CHECK_REFUSED((nn::optimiser{net, nn::adam{}, {.clip_norm = 0}}), "clip_norm");
}

TEST_CASE("a pass and an optimiser make the perceptron's step") {
    nn::network<double, nn::input<2>, nn::dense<1, act::step>> net{nn::init::zeros{}};
    nn::batch_pass pass{net, 1};
    pass.backward(net, std::array{pass.forward(net, test::rows{{2, 3}})(0, 0) - 0});
    nn::optimiser{net, nn::perceptron_rule{}}.step(net, pass.gradient());
    CHECK(test::flat(net) == std::vector<double>{-2, -3, -1});
}
