#include "../support.hpp"
#include "allocations.hpp"

namespace {

/// The allocations in a run of so many epochs. Its history is reserved at the start.
template <nn::trainer Trainer>
std::size_t allocations_in(std::size_t epochs, const Trainer& trainer) {
    const auto [x, t] = test::sine();
    test::curve<double> net;
    const nn::options limits{.epochs = epochs, .validation = {x, t}};
    const std::size_t before = test::allocations();
    const std::size_t done = nn::train(net, x, t, trainer, limits).epochs;
    const std::size_t made = test::allocations() - before;
    REQUIRE(done == epochs);
    REQUIRE(made > 0);
    return made;
}

} // namespace

TEST_CASE("one sample, its Jacobian and an update allocate nothing") {
    test::curve<double> net;
    nn::learner online{net, nn::backprop{}};
    const std::vector<float> x{0.5};
    nn::delay_line<double> line{1};
    const std::size_t before = test::allocations();
    line.push(0.5);
    const double sum = net({0.5})[0] + net(x)[0] + net(line)[0] + net.jacobian(x)(0, 0) + online.update(x, 1)[0];
    CHECK(test::allocations() == before);
    CHECK(std::isfinite(sum));
}

TEST_CASE("an epoch allocates nothing") {
    const auto check = [](const auto& trainer) { CHECK(allocations_in(12, trainer) == allocations_in(1, trainer)); };
    check(nn::scaled_conjugate_gradient{});
    check(nn::lbfgs{});
    check(nn::rprop{});
    check(nn::levenberg_marquardt{.refinements = 1});
    check(nn::adam{});
    check(nn::backprop{.batch = nn::all_rows});
    check(nn::backprop{.batch = 8});
    check(nn::backprop{});
}
