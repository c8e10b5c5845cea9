#include "linear_sweep.hpp"
#include "tables.hpp"

#include <neurite/fit/assessment.hpp>
#include <neurite/fit/members/ridge.hpp>

TEST_CASE("on linear tables, fit is nearly always as good as a tuned linear model, and as small") {
    std::size_t close = 0;
    std::size_t small = 0;
    for (std::size_t k = 0; k < 60; ++k) {
        const auto found = linear_sweep::draw(static_cast<linear_sweep::law>(k % 3), k / 3, 15, 90);
        close += found.ratio <= 1.1 ? 1 : 0;
        small += found.small ? 1 : 0;
    }
    CHECK(close >= 57);
    CHECK(small >= 54);
}

TEST_CASE("a curve of few rows still gets networks") {
    const auto x = test::list_of(12, [](std::size_t k) { return static_cast<double>(k); });
    const auto y = test::list_of(12, [&](std::size_t k) { return x[k] * x[k]; });
    CHECK(std::abs(nn::fit(nn::table{}.add_numbers("x", x).add_numbers("y", y), "y")({5.5})[0] - 30.25) < 1);
}

TEST_CASE("many classes with linear boundaries get a model that is no worse than the linear one") {
    constexpr std::size_t classes = 30;
    const auto x = test::random_rows(400, 8, 1);
    const auto w = test::random_rows(classes, 8, 2);
    const auto labels = test::list_of(400, [&](std::size_t row) {
        const auto score = [&](std::size_t k) { return std::inner_product(&x(row, 0), &x(row, 0) + 8, &w(k, 0), 0.0); };
        return static_cast<double>(std::ranges::max(nn::detail::indices(classes), {}, score));
    });
    const auto errors = nn::fit(x, labels, {.classify = true, .callback = test::stages(2)}).record().errors[0];
    CHECK(errors.network.typical <= errors.linear.typical);
    CHECK(errors.network.wrong < 0.3);
}

TEST_CASE("a ridge along the principal axes agrees with the solver of least squares") {
    const auto x = test::random_rows(50, 4, 1);
    const auto t = test::random_rows(50, 2, 2);
    const nn::detail::ridge_path moments{nn::detail::rows_of(x), nn::detail::rows_of(t), {}};
    const nn::op::dense layer = nn::detail::fitting::ridge_spectrum{moments, {2, 2, 2, 2}}.solve(12);
    std::vector<double> all = layer.weights;
    all.insert(all.end(), layer.biases.begin(), layer.biases.end());
    const auto exact = nn::detail::solve_linear(nn::detail::rows_of(x), nn::detail::rows_of(t), {.ridge = 3});
    CHECK(test::gap(all, test::flat(exact)) < 1e-12); // Inputs of twice the size take a quarter of the ridge.
}

TEST_CASE("the likeliest ridge is the variance of the noise over that of the weights") {
    const auto x = test::random_rows(300, 100, 1);
    nn::generator random{2};
    const auto w = test::list_of(100, [&](std::size_t) { return 0.5 * random.normal(); });
    const auto t = test::list_of(
        300, [&](std::size_t row) { return std::inner_product(w.begin(), w.end(), &x(row, 0), 2 * random.normal()); });
    const nn::detail::ridge_path moments{nn::detail::rows_of(x), {t.data(), 300, 1}, {}};
    const double ridge = nn::detail::fitting::ridge_spectrum{moments, std::vector<double>(100, 1)}.likeliest_ridge(300);
    CHECK(std::abs(std::log(ridge / 16)) < 0.6);
}

TEST_CASE("a gain is a share of the other errors, with the standard error of the rows' differences") {
    const nn::detail::fitting::paired_gain gain{{1, 2}, {4, 6}};
    CHECK(gain.share == test::near(0.7));
    CHECK(gain.standard_error == test::near(0.5));
}

TEST_CASE("each held-out row is compared with the weighted mean that its fold trained on") {
    const std::vector<double> t{1, 3, test::nan, 10};
    const auto held =
        nn::detail::fitting::held_out_by({{{{0, 1, 2}, {3}}, {{3}, {1, 0}}}, ""}, {t.data(), 4, 1}, {1, 3, 1, 1});
    CHECK(test::flat(held.observed) == std::vector<double>{10, 3, 1});
    CHECK(test::flat(held.constant) == std::vector<double>{2.5, 10, 10});
}
