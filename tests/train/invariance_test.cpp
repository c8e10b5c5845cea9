// What must not change a trainer's result, and what it says where the data's scale defeats it.

#include "../support.hpp"

#include <memory>

namespace {

template <class F>
void for_each_full_batch(F f) {
    f(nn::lbfgs{});
    f(nn::scaled_conjugate_gradient{});
    f(nn::rprop{});
    f(nn::levenberg_marquardt{.damping = 1, .refinements = 2});
    f(nn::levenberg_marquardt{.bayesian = true, .refinements = 2});
}

template <class F>
void for_each_gradient_trainer(F f) {
    for_each_full_batch(f);
    f(nn::adam{.batch = nn::all_rows});
    f(nn::backprop{.batch = nn::all_rows});
}

} // namespace

TEST_CASE("the order of the rows and of the columns, and a shift of the targets, do not change what is learned") {
    const test::rows x = test::random_rows(70, 2, 1);
    const test::rows t = test::random_rows(70, 1, 2);
    test::rows reversed_x = x;
    test::rows reversed_t = t + 2;
    std::reverse(reversed_x.data(), reversed_x.data() + x.size());
    std::reverse(reversed_t.data(), reversed_t.data() + t.size());
    const auto rearranged = [](test::any_shallow<double> net) {
        std::swap_ranges(net.data(), net.data() + 3, net.data() + 3);
        net.data()[net.size() - 1] += 2;
        return net;
    };
    for_each_gradient_trainer([&]<nn::trainer Trainer>(const Trainer& trainer) {
        INFO(std::string{Trainer::name});
        test::any_shallow<double> net{nn::widths{2, 3, 1}};
        auto other = rearranged(net);
        CHECK(nn::train(net, x, t, trainer, {.epochs = 3, .weight_decay = 0.01}).best_epoch > 0);
        nn::train(other, reversed_x, reversed_t, trainer, {.epochs = 3, .weight_decay = 0.01});
        CHECK(test::gap(test::flat(rearranged(net)), test::flat(other)) < 1e-7);
    });
}

TEST_CASE("no kind of decay draws a radial unit's centre to the origin") {
    using net_t = nn::network<double, nn::input<1>, nn::rbf<3>, nn::dense<1>>;
    const auto task = test::sine();
    const auto check = [&]<nn::trainer Trainer>(const Trainer& trainer, double decay) {
        INFO(std::string{Trainer::name});
        const auto fitted = [&](double shift) {
            net_t net;
            const std::array start{shift - 0.6, shift + 0.1, shift + 0.5, 2.0, 2.0, 2.0, -0.5, 0.1, 0.5, 0.0};
            std::ranges::copy(start, net.data());
            const test::rows x = task.x + shift;
            CHECK(nn::train(net, x, task.t, trainer, {.epochs = 3, .weight_decay = decay}).best_epoch > 0);
            return test::flat(net.predict(x));
        };
        CHECK(test::gap(fitted(0), fitted(100)) < 1e-6);
    };
    check(nn::lbfgs{}, 0.01);
    check(nn::levenberg_marquardt{.refinements = 2}, 0.01);
    check(nn::levenberg_marquardt{.bayesian = true, .refinements = 2}, 0);
    check(nn::adam{.batch = 1, .decoupled_decay = 0.1}, 0.01);
    check(nn::adam{.batch = 8, .decoupled_decay = 0.1}, 0.01);
}

TEST_CASE("a run that has been moved goes on as it would have") {
    const auto task = test::sine();
    for_each_gradient_trainer([&]<nn::trainer Trainer>(const Trainer& trainer) {
        INFO(std::string{Trainer::name});
        test::any_shallow<double> stays{nn::widths{1, 3, 1}};
        auto moves = stays;
        nn::objective f{stays, task.x, task.t};
        auto run = trainer.start(f, {stays.data(), stays.size()}, {});
        auto first = std::make_unique<decltype(run)>(trainer.start(f, {moves.data(), moves.size()}, {}));
        auto second = std::move(*first);
        second.step();
        *first = trainer.start(f, {stays.data(), stays.size()}, {});
        *first = std::move(second);
        first->step();
        run.step();
        run.step();
        CHECK(test::flat(moves) == test::flat(stays));
    });
}

TEST_CASE_TEMPLATE("on unscaled data a trainer learns, or does not say that it has converged", T, float, double) {
    const auto sine = test::sine();
    int told_to_scale = 0;
    for (const test::problem& task : {test::problem{3000 + (1000 * sine.x), sine.t}, {sine.x, 1e-8 * sine.t}}) {
        for_each_full_batch([&]<nn::trainer Trainer>(const Trainer& trainer) {
            INFO(std::string{Trainer::name});
            test::any_shallow<T> net{nn::widths{1, 6, 1}};
            const auto report = nn::train(net, task.x, task.t, trainer, {.epochs = 60});
            CHECK((report.reason != nn::stop::converged || nn::r_squared(net.predict(task.x), task.t) > 0.1));
            told_to_scale += report.reason == nn::stop::unscaled ? 1 : 0;
        });
    }
    CHECK(told_to_scale > 0);
    CHECK(to_string(nn::stop::unscaled).ends_with("scale the data"));
}

TEST_CASE("convergence is still reported on large numbers that were learned, and on scaled noise") {
    test::line net;
    const nn::levenberg_marquardt trainer;
    CHECK(nn::train(net, test::down({1000, 2000, 3000}), test::down({1, 3, 4}), trainer).reason == nn::stop::converged);
    CHECK(nn::train(net, test::down({-1, 0, 1}), test::down({1, 0, 1}), trainer).reason == nn::stop::converged);
}

TEST_CASE("radial units in float learn the same from inputs that are far from zero") {
    using net_t = nn::network<float, nn::input<1>, nn::rbf<8>, nn::dense<1>>;
    constexpr double offset = -500;
    constexpr float step = 1.0F / 1024; // On this grid the offset itself rounds nothing.
    std::vector<double> u;
    std::vector<double> far;
    std::vector<double> t;
    for (int k = -64; k <= 64; ++k) {
        u.push_back(k / 64.0);
        far.push_back(u.back() + offset);
        t.push_back(std::cos(4 * u.back()));
    }
    for (std::uint64_t start = 1; start <= 6; ++start) {
        net_t here{nn::seed{start}};
        net_t there = here;
        for (std::size_t k = 0; k < 8; ++k) {
            here.data()[k] = std::round(here.data()[k] / step) * step;
            there.data()[k] = here.data()[k] + static_cast<float>(offset);
        }
        double seen = 0;
        const nn::scaled_conjugate_gradient trainer;
        const auto plain = nn::train(here, u, t, trainer, {.weight_decay = 1e-4, .validation = {u, t}});
        const auto moved =
            nn::train(there, far, t, trainer,
                      {.weight_decay = 1e-4, .validation = {far, t}, .callback = [&](const nn::progress& /*now*/) {
                           seen = nn::rmse(there.predict(far), t);
                       }});
        CHECK(moved.validation_history == plain.validation_history);
        CHECK(nn::rmse(there.predict(far), t) == test::within(nn::rmse(here.predict(u), t), 1e-4));
        CHECK(seen == test::within(std::sqrt(moved.history.back()), 1e-4));
    }
}
