#include "tables.hpp"

#include <neurite/fit/intervals.hpp>
#include <neurite/io.hpp>

namespace {

/// y = a + noise whose deviation grows from 0.02 to 0.42 with a, where b is nearly a.
nn::table widening_noise(std::size_t count, std::uint64_t start) {
    const auto a = test::noise(count, start);
    nn::generator random{start + 100};
    nn::table made;
    made.add_numbers("a", a);
    made.add_numbers("b", test::list_of(count, [&](std::size_t k) { return a[k] + (0.05 * random.normal()); }));
    return made.add_numbers(
        "y", test::list_of(count, [&](std::size_t k) { return a[k] + ((0.22 + (0.2 * a[k])) * random.normal()); }));
}

const nn::model<>& widening_model() {
    static const auto fitted = nn::fit(widening_noise(400, 1), "y", {.callback = test::stages(2)});
    return fitted;
}

double width_at(const nn::any_model& model, double a, double b) {
    const auto [low, high] = model.intervals(test::rows{{a, b}}, 0.9);
    return high(0, 0) - low(0, 0);
}

} // namespace

TEST_CASE("an interval holds its share of new rows") {
    const auto fresh = widening_noise(2000, 2);
    for (const double level : {0.5, 0.9}) {
        const auto [low, high] = widening_model().intervals(fresh, level);
        double inside = 0;
        for (std::size_t row = 0; row < fresh.rows(); ++row) {
            const double y = fresh["y"].numbers[row];
            inside += low(row, 0) <= y && y <= high(row, 0) ? 1 : 0;
        }
        CHECK(std::abs((inside / 2000) - level) < 0.06);
    }
    CHECK_REFUSED(widening_model().intervals(fresh, 90), "between 0 and 1");
}

TEST_CASE("intervals are wider where the noise is, and wider still away from the rows") {
    const auto& model = widening_model();
    CHECK(width_at(model, 0.8, 0.8) > 2 * width_at(model, -0.8, -0.8));
    REQUIRE(model.in_range({0.8, -0.8}));
    CHECK(width_at(model, 0.8, -0.8) > 2 * width_at(model, 0.8, 0.8));
    CHECK(model.unusual_rows(test::rows{{0.8, 0.8}, {0.8, -0.8}, {0, 0}}) == std::vector<std::size_t>{1});
}

TEST_CASE("intervals survive a file, and have columns of their own") {
    const auto loaded = nn::from_json<nn::model<>>(nn::to_json(widening_model()));
    CHECK(width_at(loaded, 0.3, 0.1) == width_at(widening_model(), 0.3, 0.1));
    CHECK(loaded.predictions(widening_noise(3, 2), {.interval = 0.9}).names() ==
          std::vector<std::string>{"y", "y_low", "y_high"});
}

TEST_CASE("a new error passes the k-th least of n with a chance of 1 - k / (n + 1)") {
    const std::vector<double> errors{1, 2, 3, 4, 5, 6, 7, 8, 9};
    CHECK(nn::detail::fitting::conformal_quantile(errors, 9, 0.5) == test::near(5));
    CHECK(nn::detail::fitting::conformal_quantile(errors, 9, 0.9) == test::near(9));
    CHECK(nn::detail::fitting::conformal_quantile(errors, 9, 0.99) == test::near(18)); // An exponential tail.
}

TEST_CASE("an interval of a high level has that level, or the rows are too few for it") {
    const auto noisy = [](std::size_t count, std::uint64_t start) {
        nn::generator random{start};
        return test::list_of(count, [&](std::size_t) { return random.normal(); });
    };
    const auto model = nn::fit<test::line>(test::noise(8000, 1), noisy(8000, 2));
    const auto [low, high] = model.intervals(test::down({0}), 0.999);
    CHECK((high(0, 0) - low(0, 0)) / 2 == test::near(3.29, 0.08)); // The normal distribution's.
    CHECK_REFUSED(model.intervals(test::down({0}), 0.9999), "too few");
    CHECK_REFUSED(widening_model().intervals(test::rows{{0, 0}}, 0.999), "its highest level is 0.9975");
}

TEST_CASE("with as many columns as rows, new rows are usual and half of them lie in a 50% interval") {
    const auto x = test::random_rows(100, 100, 1);
    const auto model = nn::fit(x, test::noise(100, 2), {.callback = test::stages(1)});
    const auto fresh = test::random_rows(500, 100, 3);
    CHECK(model.unusual_rows(fresh).size() < 25);
    const auto [low, high] = model.intervals(fresh, 0.5);
    CHECK(std::abs(test::median(test::flat(high - low)) - 1) < 0.25); // The noise is uniform on (-1, 1).
}
