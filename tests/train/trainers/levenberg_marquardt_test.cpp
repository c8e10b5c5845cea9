#include "../../support.hpp"

TEST_CASE("a Levenberg-Marquardt step solves the damped normal equations") {
    test::line net{nn::init::zeros{}};
    nn::train(net, test::down({1, 2}), test::down({3, 5}), nn::levenberg_marquardt{.damping = 1, .refinements = 0},
              {.epochs = 1});
    CHECK(test::gap(test::flat(net), {15.0 / 9, 1}) < 1e-12); // [[5 + 1, 3], [3, 2 + 1]] Δw = (13, 8)
}

TEST_CASE("Levenberg-Marquardt survives a singular matrix") {
    const nn::levenberg_marquardt bold{.damping = 1e-20};
    test::plane flat{nn::init::zeros{}};
    test::any_shallow<double> wide{nn::widths{2, 5, 1}};
    const auto [x, t] = test::exclusive_or();
    for (const auto& report : {nn::train(flat, test::rows{{1, 1}, {2, 2}, {3, 3}}, test::down({2, 4, 6}), bold),
                               nn::train(wide, x, t, bold)}) {
        CHECK(report.loss < 1e-20);
        CHECK(std::ranges::is_sorted(report.history, std::greater{}));
    }
}

TEST_CASE("with weight decay it ends where the exact solution does") {
    const test::rows x = test::random_rows(70, 2, 1);
    const test::rows t = test::random_rows(70, 1, 2);
    test::plane stepped;
    test::plane solved;
    nn::train(stepped, x, t, nn::levenberg_marquardt{1e-12, false, 0}, {.epochs = 1, .weight_decay = 0.3});
    nn::least_squares(solved, x, t, 0.3);
    CHECK(test::gap(test::flat(stepped), test::flat(solved)) < 1e-10);
}

TEST_CASE_TEMPLATE("Bayesian regularisation fits the signal and not the noise", T, float, double) {
    const auto [x, t] = test::sine();
    const test::rows noisy = t + (0.3 * test::random_rows(41, 1, 4)); // Its standard deviation is 0.17.
    const auto error = [&](bool bayesian) {
        test::any_shallow<T> net{nn::widths{1, 20, 1}};
        nn::train(net, x, noisy, nn::levenberg_marquardt{.bayesian = bayesian}, {.epochs = 40});
        return nn::rmse(net.predict(x), t);
    };
    CHECK(error(true) < 0.09);
    CHECK(error(false) > 0.13);
}

TEST_CASE("it minimises residuals of a user's own") {
    std::vector<double> w{-1.2, 1};
    const nn::residuals rosenbrock{2, w, [](std::span<const double> at, std::span<double> e, test::rows& j) {
                                       e[0] = 10 * (at[1] - (at[0] * at[0]));
                                       e[1] = 1 - at[0];
                                       j = test::rows{{-20 * at[0], 10}, {-1, 0}};
                                   }};
    CHECK(nn::minimise(w, rosenbrock, nn::levenberg_marquardt{}, {.goal = 1e-20}).reason == nn::stop::goal);
    CHECK(test::gap(w, {1, 1}) < 1e-9);
}

TEST_CASE("a network too large for the normal equations is sent to SCG and L-BFGS") {
    test::any_shallow<double> net{nn::widths{1, 2000, 1}};
    const auto [x, t] = test::sine();
    CHECK_REFUSED(nn::train(net, x, t, nn::levenberg_marquardt{}), "(SCG) or nn::lbfgs (L-BFGS)");
}

TEST_CASE("residuals are called for values alone where that will do") {
    struct valley {
        std::array<int, 2>* calls;

        void operator()(std::span<const double> w, std::span<double> e) const {
            ++calls->at(0);
            e[0] = 10 * (w[1] - (w[0] * w[0]));
            e[1] = 1 - w[0];
        }
        void operator()(std::span<const double> w, std::span<double> e, nn::matrix<double>& j) const {
            (*this)(w, e);
            ++calls->at(1);
            j = {{-20 * w[0], 10}, {-1, 0}};
        }
    };
    std::array<int, 2> calls{};
    std::vector w{-1.2, 1.0};
    CHECK(nn::residuals{2, w, valley{&calls}}.value(w) == test::near(12.1));
    CHECK(calls == std::array{1, 0});
    nn::minimise(w, nn::residuals{2, w, valley{&calls}}, nn::levenberg_marquardt{});
    CHECK(test::gap(w, {1, 1}) < 1e-10);
    CHECK(calls[1] > 0);

    w = {-1.2, 0};
    const auto values_alone = [&](std::span<const double> at, std::span<double> e) { valley{&calls}(at, e); };
    nn::minimise(w, nn::residuals{2, w, values_alone}, nn::levenberg_marquardt{});
    CHECK(test::gap(w, {1, 1}) < 1e-8);
}
