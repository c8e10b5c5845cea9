#pragma once

// Each takes the outputs first and then the targets, of one shape. Nothing is broadcast.

#include <neurite/base/error.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

namespace neurite {
namespace detail {

struct comparison {
    rows<double> y;
    rows<double> t;

    template <tensor Y, tensor T>
    comparison(const Y& outputs, const T& targets) : y{outputs, "the outputs"}, t{targets, "the targets"} {
        require(y.count == t.count && y.columns == t.columns, "the outputs are ", y.count, " × ", y.columns,
                ", but the targets are ", t.count, " × ", t.columns);
        y.require_usable("the outputs");
        t.require_usable("the targets");
    }

    /// The mean over the rows of `f(output, target)` in one column.
    template <std::invocable<double, double> F>
    [[nodiscard]] double mean(std::size_t column, F f) const {
        double sum = 0;
        for (std::size_t row = 0; row < y.count; ++row) {
            sum += f(y[row][column], t[row][column]);
        }
        return sum / static_cast<double>(y.count);
    }

    [[nodiscard]] double mean_squared_error(std::size_t column) const {
        return mean(column, [](double output, double target) { return (output - target) * (output - target); });
    }
};

} // namespace detail

/// The root of the mean squared error over all rows and columns.
template <tensor Y, tensor T>
double rmse(const Y& outputs, const T& targets) {
    const detail::comparison both{outputs, targets};
    double sum = 0;
    for (std::size_t column = 0; column < both.y.columns; ++column) {
        sum += both.mean_squared_error(column);
    }
    return std::sqrt(sum / static_cast<double>(both.y.columns));
}

/// The share of the targets' variance that the outputs explain, averaged over the columns. A constant column scores 1
/// if it is met exactly, and otherwise 0.
template <tensor Y, tensor T>
double r_squared(const Y& outputs, const T& targets) {
    const detail::comparison both{outputs, targets};
    double sum = 0;
    for (std::size_t column = 0; column < both.y.columns; ++column) {
        const double first = both.t[0][column]; // Measured from here, a constant has no variance at all.
        const double mean = both.mean(column, [=](double, double t) { return t - first; });
        const double variance = both.mean(column, [=](double, double t) { return std::pow(t - first - mean, 2); });
        const double residual = both.mean_squared_error(column);
        sum += variance > 0 ? 1 - (residual / variance) : static_cast<double>(residual == 0);
    }
    return sum / static_cast<double>(both.y.columns);
}

/// How many rows of each true class (a row) were given each class (a column). With several columns, a row's class is
/// its greatest one. One column has targets of 0 and 1, or -1 and 1, and its outputs are cut at `threshold`, by default
/// midway. Logits are cut at 0.
template <tensor Y, tensor T>
matrix<std::size_t> confusion_matrix(const Y& outputs, const T& targets, std::optional<double> threshold = {}) {
    const detail::comparison both{outputs, targets};
    const auto& [y, t] = both;
    const std::size_t classes = std::max<std::size_t>(y.columns, 2);
    const double no = *std::min_element(t.data, t.data + t.size()) < 0 ? -1 : 0;
    const double cut = threshold.value_or((no + 1) / 2);
    detail::require(detail::is_finite(cut) && (!threshold || y.columns == 1),
                    "a threshold must be finite, and applies to one column only");
    const auto greatest = [=](const double* row) {
        return static_cast<std::size_t>(std::max_element(row, row + classes) - row);
    };
    auto counts = detail::make_matrix<std::size_t>(classes, classes);
    counts.fill(0);
    for (std::size_t row = 0; row < y.count; ++row) {
        if (y.columns > 1) {
            ++counts(greatest(t[row]), greatest(y[row]));
            continue;
        }
        detail::require(*t[row] == no || *t[row] == 1, "one column of targets must hold 0 and 1, or -1 and 1, but row ",
                        row, " is ", *t[row], "; for more classes use nn::one_hot");
        ++counts(static_cast<std::size_t>(*t[row] == 1), static_cast<std::size_t>(*y[row] >= cut));
    }
    return counts;
}

/// The share of rows that were given their true class, judged as in `confusion_matrix`.
template <tensor Y, tensor T>
double accuracy(const Y& outputs, const T& targets, std::optional<double> threshold = {}) {
    const auto counts = confusion_matrix(outputs, targets, threshold);
    std::size_t right = 0;
    for (std::size_t k = 0; k < counts.shape()[0]; ++k) {
        right += counts(k, k);
    }
    return static_cast<double>(right) / static_cast<double>(targets.shape()[0]);
}

} // namespace neurite
