#pragma once

// Linear least squares, for the whole library. The columns are centred and scaled, without which a polynomial of high
// degree gets no digit right. Householder's QR then reduces the rows to a triangle, a block at a time, and the singular
// value decomposition solves that. The normal equations are never formed, since they lose half the digits.

#include <neurite/base/api.hpp>
#include <neurite/base/buffer.hpp>
#include <neurite/base/target.hpp>
#include <neurite/tensor/tensor.hpp>

#include <cstddef>
#include <functional>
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
    /// Solves again for what is left, which wins back the last digits. It applies where there is no ridge.
    bool refined = false;
};

/// Rows that are made when they are asked for, so that they need not all be in memory.
struct linear_rows {
    std::size_t count;
    std::size_t inputs;
    std::size_t targets;
    /// Writes a row's inputs and then its targets.
    std::function<void(std::size_t row, double* to)> read;
};

/// It refers to x and t.
NEURITE_TAGGED_API linear_rows side_by_side(const rows_view<double>& x, const rows_view<double>& t);

/// The columns of a problem, inputs and then targets, with the same lengths and angles in as few rows as hold them.
/// Column k stands for (its values - `means[k]`) / `units[k]`, and its length is 1 or 0. A ridge is included as rows.
struct reduced_columns {
    std::size_t height = 0;
    buffer<double> values{};
    std::vector<double> means{};
    std::vector<double> units{};

    [[nodiscard]] std::span<double> operator[](std::size_t k) { return {values.data() + (k * height), height}; }
    [[nodiscard]] std::span<const double> operator[](std::size_t k) const {
        return {values.data() + (k * height), height};
    }
};

/// @throws error if the range of a column overflows.
NEURITE_TAGGED_API reduced_columns reduce(const linear_rows& rows, const linear_problem& kind);

/// The weights of least squared error, with a row for each input and then any row of biases, as a dense layer has them.
/// Where many solutions fit alike it gives the shortest in units of each column's deviation: equal columns share a
/// weight, and a constant one gets none. The time is linear in the larger of the rows and the columns.
/// @pre There is a row, and all numbers are finite.
NEURITE_TAGGED_API matrix<double> solve_linear(const linear_rows& rows, const linear_problem& kind = {});

inline matrix<double> solve_linear(const rows_view<double>& x, const rows_view<double>& t,
                                   const linear_problem& kind = {}) {
    return solve_linear(side_by_side(x, t), kind);
}

/// The target j of a row, as `linear_rows` writes it, less what the weights of `solve_linear` give.
NEURITE_TAGGED_API double linear_residual(const matrix<double>& w, const double* row, std::size_t inputs,
                                          std::size_t j);

/// The same for all rows and targets.
NEURITE_TAGGED_API matrix<double> linear_residuals(const rows_view<double>& x, const rows_view<double>& t,
                                                   const matrix<double>& w);

inline namespace NEURITE_TARGET {

/// Subtracts the mean and returns it. Measured from the first value, a constant becomes exactly zero.
inline double centre(std::span<double> column) {
    const double first = column[0];
    double sum = 0;
    for (const double value : column) {
        sum += value - first;
    }
    const double mean = first + (sum / static_cast<double>(column.size()));
    for (double& value : column) {
        value -= mean;
    }
    return mean;
}

} // namespace NEURITE_TARGET
} // namespace neurite::detail

#ifndef NEURITE_COMPILED
#include <neurite/tensor/linear_solve-inl.hpp>
#endif
