#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace neurite::detail {

struct linear_problem {
    bool biased = true;
    /// Adds this times the sum of the squared weights to the sum of the squared errors.
    double ridge = 0;
    /// The relative rounding of the data. Columns that differ by no more count as the same.
    double rounding = std::numeric_limits<double>::epsilon();
    /// How many times each row counts, if they differ. They have been checked.
    std::span<const double> weights{};
};

/// Subtracts the mean and returns it. Measured from the first value, a constant becomes exactly zero.
inline double centre(std::span<double> column, std::span<const double> weights = {}) {
    const double first =
        column[static_cast<std::size_t>(std::max_element(weights.begin(), weights.end()) - weights.begin())];
    double sum = 0;
    double total = 0;
    for (std::size_t row = 0; row < column.size(); ++row) {
        const double weight = weights.empty() ? 1 : weights[row];
        sum += weight * (column[row] - first);
        total += weight;
    }
    const double mean = first + (sum / total);
    std::ranges::for_each(column, [=](double& value) { value -= mean; });
    return mean;
}

/// Divides by a power of two near the largest size, which rounds nothing, and returns that divisor.
inline double equilibrate(std::span<double> column) {
    double largest = 0;
    for (const double value : column) {
        largest = std::max<double>(largest, std::abs(value));
    }
    require(is_finite(largest), "the range of a column overflows a double");
    const double unit = largest > 0 ? std::ldexp(1.0, std::ilogb(largest)) : 1;
    std::ranges::for_each(column, [=](double& value) { value /= unit; });
    return unit;
}

/// The weights of least squared error, with a row for each input and then any row of biases, as a dense layer has them.
/// The columns are centred and scaled first, without which a polynomial of high degree gets no digit right. Where many
/// solutions fit alike it gives the shortest in those units: equal columns share a weight, and a constant one gets
/// none.
inline matrix<double> solve_linear(const rows_view<double>& x, const rows_view<double>& t, linear_problem kind = {}) {
    const std::size_t n = x.columns;
    const std::size_t height = x.count + (kind.ridge > 0 ? n : 0); // A ridge is n rows more.
    const std::size_t room = std::max<std::size_t>(height, n);
    const auto gather = [&](const rows_view<double>& from, std::size_t column, double* to) {
        for (std::size_t row = 0; row < from.count; ++row) {
            to[row] = from[row][column];
        }
        const double mean = kind.biased ? centre({to, from.count}, kind.weights) : 0;
        for (std::size_t row = 0; row < kind.weights.size(); ++row) {
            to[row] *= std::sqrt(kind.weights[row]);
        }
        return mean;
    };
    buffer<double> a{height * n};
    buffer<double> b{room * t.columns};
    std::vector<double> means(n);
    std::vector<double> units(n);
    auto w = make_matrix<double>(n + (kind.biased ? 1 : 0), t.columns);
    for (std::size_t i = 0; i < n; ++i) {
        const std::span column{&a[i * height], height};
        means[i] = gather(x, i, column.data());
        if (kind.ridge > 0) {
            column[x.count + i] = std::sqrt(kind.ridge);
        }
        units[i] = equilibrate(column);
    }
    std::vector<double> biases(t.columns);
    for (std::size_t j = 0; j < t.columns; ++j) {
        biases[j] = gather(t, j, &b[j * room]);
    }
    require(first_non_finite(b.data(), b.size()) == b.size(), "the solution overflows: scale the data");
    const double own_rounding = std::numeric_limits<double>::epsilon() * std::sqrt(static_cast<double>(room));
    const blas::one_thread calm;
    blas::minimum_norm(a.data(), height, n, b.data(), t.columns, 4 * std::max<double>(kind.rounding, own_rounding));
    for (std::size_t j = 0; j < t.columns; ++j) {
        for (std::size_t i = 0; i < n; ++i) {
            w(i, j) = b[(j * room) + i] / units[i];
            biases[j] -= w(i, j) * means[i];
        }
    }
    std::copy_n(biases.begin(), kind.biased ? t.columns : 0, w.data() + (n * t.columns));
    return w;
}

/// The targets less what the weights of `solve_linear` give.
inline matrix<double> linear_residuals(const rows_view<double>& x, const rows_view<double>& t,
                                       const matrix<double>& w) {
    auto left = make_matrix<double>(t.count, t.columns);
    for (std::size_t row = 0; row < t.count; ++row) {
        for (std::size_t j = 0; j < t.columns; ++j) {
            long double rest = t[row][j];
            for (std::size_t i = 0; i < w.shape()[0]; ++i) {
                rest -= static_cast<long double>(w(i, j)) * (i < x.columns ? x[row][i] : 1);
            }
            left(row, j) = static_cast<double>(rest);
        }
    }
    return left;
}

} // namespace neurite::detail
