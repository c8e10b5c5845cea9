#include "tables.hpp"

TEST_CASE("Friedman's five real inputs rank above his five idle ones") {
    const test::rows x = (test::random_rows(200, 10, 1) + 1) / 2;
    const auto y = test::list_of(200, [&](std::size_t k) {
        return (10 * std::sin(std::numbers::pi * x(k, 0) * x(k, 1))) + (20 * std::pow(x(k, 2) - 0.5, 2)) +
               (10 * x(k, 3)) + (5 * x(k, 4));
    });
    const auto shares = nn::fit(x, xt::adapt(y), {.callback = [](const nn::progress& now) { return now.epoch < 4; }})
                            .record()
                            .importance;
    const auto size = test::list_of(10, [&](std::size_t k) { return shares[k].share; });
    CHECK(*std::min_element(size.begin(), size.begin() + 5) > *std::max_element(size.begin() + 5, size.end()));
    CHECK(std::ranges::min(size) >= 0);
    CHECK(std::accumulate(size.begin(), size.end(), 0.0) == test::near(1));
}

TEST_CASE("a column's share is that of the variance which it causes") {
    const auto shares = nn::importance(test::colour_model(), test::colours(500, 2));
    const double by_a = 0.5 - (std::sin(4) / 8); // That of sin 2a. The colour's is 0.6 × 0.4.
    CHECK(shares[2].name == "colour");
    CHECK(test::gap({shares[0].share, shares[1].share}, {by_a / (by_a + 0.24), 0}) < 0.04);
}

TEST_CASE("response curves follow the function") {
    const auto curves = nn::response_curves(test::colour_model(), 5);
    for (std::size_t k = 0; k < 5; ++k) {
        CHECK(std::abs(curves[0].outputs(k, 0) - 1 - std::sin(2 * curves[0].values[k])) < 0.1);
    }
    CHECK(curves[2].outputs(1, 0) - curves[2].outputs(0, 0) == test::near(1, 0.05));
}
