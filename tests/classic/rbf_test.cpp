#include "../support.hpp"

#include <neurite/classic.hpp>

using test::down;

namespace {

test::problem hills(std::size_t count, nn::seed start) {
    test::problem made{test::random_rows(count, 2, start), nn::detail::make_matrix<double>(count, 1)};
    for (std::size_t k = 0; k < count; ++k) {
        made.t(k, 0) = std::sin(3 * made.x(k, 0)) * std::cos(2 * made.x(k, 1));
    }
    return made;
}

template <class Predictor>
double error_on_hills(const Predictor& fitted) {
    const auto fresh = hills(300, 9);
    return nn::rmse(fitted.predict(fresh.x), fresh.t);
}

} // namespace

TEST_CASE("a radial unit gives a half at its spread, and has right gradients") {
    nn::rbf_network<> net{nn::widths{2, 1, 1}};
    net.parameters() = {1, 1, 0.2, 1, 0};
    CHECK(test::gap({net({4, 5})[0], net.predict(test::rows{{1, 11}})(0, 0), net({1e200, 0})[0]}, {0.5, 0.0625, 0}) <
          1e-15);
    const nn::network<double, nn::input<2>, nn::dense<3>, nn::rbf<19>, nn::dense<1>> deep;
    CHECK(nn::check_gradient(deep, hills(70, 1).x, hills(70, 1).t).error < 1e-7);
}

TEST_CASE("exact interpolation passes through every target, and is good between them") {
    const test::rows two{{1, 10}, {2, 20}};
    CHECK(test::gap(test::flat(nn::fit_rbf(down({0, 1}), two, nn::exact_interpolation{}).net.predict(down({0, 1}))),
                    test::flat(two)) < 1e-9);
    const auto [x, t] = hills(100, 1);
    const auto fitted = nn::fit_rbf(x, t, nn::exact_interpolation{});
    CHECK(fitted.report.loss < 1e-14);
    CHECK(error_on_hills(fitted.net) < 0.003);
    const auto single = nn::fit_rbf<nn::rbf_network<float>>(x, t, nn::exact_interpolation{});
    CHECK(single.report.loss < std::numeric_limits<float>::epsilon()); // Half its digits.
    CHECK(error_on_hills(single.net) < 0.003);
    CHECK(nn::fit_rbf(down({0, 0, 1}), down({1, 3, 5}), nn::exact_interpolation{}).net({0})[0] == test::near(2));
    // Φ = [1 + λ, ½; ½, 1 + λ], so w = ∓1 / (λ + ½) and the output at 0 is -½ / (λ + ½).
    CHECK(
        nn::fit_rbf(down({0, 1}), down({-1, 1}), nn::exact_interpolation{}, {.spread = 1, .ridge = 1.5}).net({0})[0] ==
        test::near(-0.25));
}

TEST_CASE("k-means centres find the clusters, survive degenerate rows, and can be refined") {
    const auto pairs = nn::fit_rbf(down({0, 1, 10, 11}), down({1, 1, 2, 2}), nn::k_means{2}).net;
    CHECK(std::abs(pairs.weights<0>()(0, 0) - pairs.weights<0>()(1, 0)) == test::near(10));
    const auto few = nn::fit_rbf(down({0, 0, 0, 1}), down({1, 1, 1, 2}), nn::k_means{3});
    CHECK((few.spread > 0 && std::isfinite(few.spread)));
    CHECK(few.report.loss < 1e-12);
    const auto [x, t] = hills(200, 1);
    auto net = nn::fit_rbf(x, t, nn::k_means{8}).net;
    const double before = error_on_hills(net);
    nn::train(net, x, t, nn::lbfgs{}, {.epochs = 100});
    CHECK(error_on_hills(net) < before / 3);
    CHECK(nn::fit_rbf(x, t, nn::k_means{8}, {.seed = 2}).report.loss != nn::fit_rbf(x, t, nn::k_means{8}).report.loss);
}

TEST_CASE("growth takes the centre that made the data first, and stops at its goal") {
    const auto [x, t] = hills(120, 1);
    nn::rbf_network<> source{nn::widths{2, 1, 1}};
    source.parameters() = {x(7, 0), x(7, 1), 2, 3, 1};
    CHECK(test::gap(
              test::flat(nn::fit_rbf(x, source.predict(x), nn::orthogonal_growth{.goal = 1e-10}, {.spread = 0.5}).net),
              test::flat(source)) < 1e-9);
    const auto grown = nn::fit_rbf(x, t, nn::orthogonal_growth{.goal = 1e-4});
    CHECK(grown.report.reason == nn::stop::goal);
    CHECK(grown.report.loss == doctest::Approx(grown.report.history.back()).epsilon(1e-2).scale(0));
    CHECK(grown.report.history[grown.report.epochs - 1] > 1e-4);
    const auto size = [&](const nn::orthogonal_growth& policy) {
        return nn::fit_rbf(x, t, policy, {.spread = 0.5}).net.widths()[1];
    };
    CHECK(size({.goal = 0, .most = 4}) == 4);
    CHECK(size({.goal = 0, .candidates = 3}) == 3);
    CHECK(size({.goal = 0, .callback = [](const nn::progress& now) { return now.epoch < 2; }}) == 2);
}

TEST_CASE_TEMPLATE("growth that reports its goal has met it, however wide the units", T, float, double) {
    for (std::uint64_t start = 1; start <= 8; ++start) {
        const auto [x, t] = hills(150, start);
        for (const double spread : {0.5, 1.0, 2.0, 4.0, 8.0}) {
            const auto done =
                nn::fit_rbf<nn::rbf_network<T>>(x, t, nn::orthogonal_growth{.goal = 1e-5}, {.spread = spread}).report;
            CHECK(done.loss <= 1.05 * done.history.back());
        }
    }
}

TEST_CASE("with no goal, growth does not fit the noise") {
    const auto [x, t] = hills(150, 1);
    CHECK(error_on_hills(nn::fit_rbf(x, t + (0.2 * test::random_rows(150, 1, 5))).net) < 0.08); // The noise is 0.115.
}

TEST_CASE("RBF requests that cannot be met are refused") {
    const test::rows many = xt::zeros<double>({20'000, 1});
    CHECK_REFUSED(nn::fit_rbf(many, many, nn::exact_interpolation{}), "use nn::k_means");
    CHECK_REFUSED(nn::fit_rbf(down({0, 1}), down({0, 1}), nn::k_means{3}), "no more than the 2 rows");
    CHECK_REFUSED(nn::fit_rbf(down({0, test::nan}), down({0, 1})), "row 1");
    CHECK_REFUSED(nn::fit_rbf(down({0, 1}), down({0, 1}), {}, {.spread = 0}), "spread");
}

TEST_CASE_TEMPLATE("a GRNN is the weighted mean, and far away the nearest target", T, float, double) {
    const nn::grnn<T> net{down({0, 1, 2}), down({10, 20, 40}), 1.0};
    CHECK(net({0})[0] == test::near((10 + (20.0 / 2) + (40.0 / 16)) / (1 + 0.5 + 0.0625), 1e-6));
    CHECK(test::flat(net.predict(down({-1e30, 1e3, 1e30}))) == std::vector<double>{10, 40, 40});
    CHECK(error_on_hills(nn::grnn<T>{hills(200, 1).x, hills(200, 1).t}) < 0.1);
    CHECK_REFUSED(net.predict(test::rows{{1, 2}}), "1 columns");
}

TEST_CASE("a PNN sums the responses by class") {
    const nn::pnn<> net{down({0, 1, 2}), down({0, 1, 1}), 1.0};
    CHECK(net.predict(down({0}))(0, 1) == test::near(0.5625 / 1.5625));
    CHECK(test::flat(net.classify(down({-50, 0, 0.9}))) == std::vector<double>{0, 0, 1});
    CHECK_REFUSED((nn::pnn<>{down({0, 1}), down({0, 0.5})}), "whole number");
}

TEST_CASE("with no spread given, a smooth function is interpolated to many digits") {
    const auto smooth = [](std::size_t count, nn::seed start) {
        test::problem made{(test::random_rows(count, 2, start) + 1) / 2, nn::detail::make_matrix<double>(count, 1)};
        for (std::size_t k = 0; k < count; ++k) {
            made.t(k, 0) = std::sin(4 * made.x(k, 0)) * std::exp(made.x(k, 1));
        }
        return made;
    };
    const auto [x, t] = smooth(300, 1);
    const auto fresh = smooth(500, 2);
    CHECK(nn::rmse(nn::fit_rbf(x, t, nn::exact_interpolation{}).net.predict(fresh.x), fresh.t) < 1e-4);
}
