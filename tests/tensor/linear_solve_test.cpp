#include "../support.hpp"

#include <neurite/tensor/column_subset.hpp>

namespace {

using nn::detail::rows_of;

test::rows solved(const test::rows& x, const test::rows& t, const nn::detail::linear_problem& kind = {}) {
    return nn::detail::solve_linear(rows_of(x), rows_of(t), kind);
}

test::rows residuals_of(const test::rows& x, const test::rows& t, const test::rows& w) {
    return nn::detail::linear_residuals(rows_of(x), rows_of(t), w);
}

/// The largest element of Xᵀ W e - λ w, which is 0 at the minimum and nowhere else.
double steepest_slope(const test::rows& x, const test::rows& t, const nn::detail::linear_problem& kind) {
    const test::rows w = solved(x, t, kind);
    const test::rows e = residuals_of(x, t, w);
    double steepest = 0;
    for (std::size_t i = 0; i < w.shape()[0]; ++i) {
        const bool bias = i == x.shape()[1];
        for (std::size_t j = 0; j < w.shape()[1]; ++j) {
            double slope = bias ? 0 : -kind.ridge * w(i, j);
            for (std::size_t row = 0; row < x.shape()[0]; ++row) {
                slope += (kind.weights.empty() ? 1 : kind.weights[row]) * (bias ? 1 : x(row, i)) * e(row, j);
            }
            steepest = nn::detail::is_finite(slope) ? std::max(steepest, std::abs(slope)) : 1;
        }
    }
    return steepest;
}

} // namespace

TEST_CASE("the solution is the minimum, for tall and wide problems with ridges and weights") {
    for (const auto& [rows, columns] : {std::pair{1U, 3U}, {7U, 7U}, {1300U, 5U}, {6U, 40U}, {5U, 20'000U}}) {
        INFO(rows, " × ", columns);
        const test::rows x = test::random_rows(rows, columns, rows);
        const test::rows t = test::random_rows(rows, 2, columns + 1);
        std::vector<double> weights;
        while (weights.size() < rows) {
            weights.push_back(static_cast<double>((weights.size() + 1) % 3));
        }
        CHECK(steepest_slope(x, t, {}) < 1e-10);
        CHECK(steepest_slope(x, t, {.biased = false, .ridge = 0.3}) < 1e-10);
        CHECK(steepest_slope(x, t, {.ridge = 30, .weights = weights}) < 1e-10);
    }
}

TEST_CASE("shifting, rescaling and reordering change the weights only as they must") {
    for (const std::size_t rows : {4U, 30U}) { // With 4, many solutions fit, and the choice among them must not change.
        const test::rows x = test::random_rows(rows, 6, 1);
        const test::rows t = test::random_rows(rows, 1, 2);
        const std::array scales{1.0, 3.0, 1e-120, -7e90, 0.3, 1.0};
        const std::array shifts{0.0, 1e3, 0.0, 0.0, -5.0, 1e6};
        test::rows other_x = x;
        test::rows other_t = t;
        for (std::size_t row = 0; row < rows; ++row) {
            for (std::size_t i = 0; i < 6; ++i) {
                other_x(rows - 1 - row, 5 - i) = (scales.at(i) * x(row, i)) + shifts.at(i);
            }
            other_t(rows - 1 - row, 0) = (10 * t(row, 0)) + 100;
        }
        const test::rows w = solved(x, t);
        const test::rows other_w = solved(other_x, other_t);
        for (std::size_t i = 0; i < 6; ++i) {
            CHECK(other_w(5 - i, 0) * scales.at(i) / 10 == test::near(w(i, 0), 1e-8));
        }
    }
}

TEST_CASE("a subset of columns, however it was reached, agrees with solving for those columns") {
    test::rows x = test::random_rows(30, 5, 1);
    const test::rows t = test::random_rows(30, 1, 2);
    for (std::size_t row = 0; row < 30; ++row) {
        x(row, 1) = x(row, 0) + (1e-6 * x(row, 1));
    }
    const auto left_by = [&](const std::vector<std::size_t>& kept) {
        const test::rows columns = nn::detail::take_rows(rows_of(nn::detail::transposed(rows_of(x))), kept);
        const test::rows some = nn::detail::transposed(rows_of(columns));
        const auto e = test::flat(residuals_of(some, t, solved(some, t)));
        return nn::kernel::dot(e, e);
    };
    nn::detail::column_subset subset{nn::detail::side_by_side(rows_of(x), rows_of(t)), {}};
    const double total = std::pow(subset.target_length(), 2);
    nn::generator random;
    for (int step = 0; step < 40; ++step) {
        const std::array column{random.below(5)};
        const double foreseen = total * subset.left_after(column);
        subset.toggle(column[0]);
        CHECK(foreseen == test::near(left_by(subset.members()), 1e-7));
        CHECK(total * subset.left_after({}) == test::near(foreseen, 1e-7));
    }
}

TEST_CASE_TEMPLATE("a matrix with a NaN or an infinity has no Cholesky factor", T, float, double) {
    for (const double bad : {test::nan, test::infinity}) {
        for (const std::size_t at : {0U, 1U, 3U}) {
            std::array<T, 4> a{2, 1, 1, 2};
            a.at(at) = static_cast<T>(bad);
            CHECK_FALSE(nn::blas::factor(a.data(), 2));
        }
    }
}
