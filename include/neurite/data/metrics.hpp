#pragma once

// Each takes the outputs first and then the targets, of one shape, and last any weights of the rows. Nothing is
// broadcast.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/tensor/plain.hpp>
#include <neurite/tensor/row_weights.hpp>
#include <neurite/tensor/rows.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>

namespace neurite {
namespace detail::inline NEURITE_TARGET {

/// Outputs and targets that have been checked against each other, and the measures of how they differ.
class comparison {
public:
    template <rows_argument Y, rows_argument T>
    comparison(const Y& outputs, const T& targets, const row_weights& weights)
        : m_y{outputs, "the outputs"}, m_t{targets, "the targets"}, m_weights{weights}, m_total{checked_total()} {}

    [[nodiscard]] double rmse() const {
        return std::sqrt(mean_over_columns([&](std::size_t column) { return mean_squared_error(column); }));
    }

    [[nodiscard]] double r_squared() const {
        std::size_t first_row = 0;
        while (m_weights[first_row] == 0) {
            ++first_row;
        }
        return mean_over_columns([&](std::size_t column) {
            const double first = m_t[first_row][column]; // Measured from here, a constant has no variance at all.
            const double centre = mean(column, [=](double, double t) { return t - first; });
            const double variance = mean(column, [=](double, double t) { return std::pow(t - first - centre, 2); });
            const double residual = mean_squared_error(column);
            return variance > 0 ? 1 - (residual / variance) : static_cast<double>(residual == 0);
        });
    }

    template <class Count, result_family Results>
    [[nodiscard]] auto confusion(std::optional<double> threshold) const {
        const std::size_t classes = std::max<std::size_t>(m_y.columns, 2);
        auto counts = Results::template make_matrix<Count>(classes, classes);
        std::fill_n(counts.data(), counts.size(), Count{0});
        classify(threshold, [&](std::size_t truth, std::size_t given, double weight) {
            counts.data()[(truth * classes) + given] += static_cast<Count>(weight);
        });
        return counts;
    }

    [[nodiscard]] double accuracy(std::optional<double> threshold) const {
        double right = 0;
        classify(threshold,
                 [&](std::size_t truth, std::size_t given, double weight) { right += truth == given ? weight : 0; });
        return right / m_total;
    }

private:
    [[nodiscard]] double checked_total() const {
        require(m_y.count == m_t.count && m_y.columns == m_t.columns, "the outputs are ", m_y.count, " × ", m_y.columns,
                ", but the targets are ", m_t.count, " × ", m_t.columns);
        m_y.require_usable("the outputs");
        m_t.require_usable("the targets");
        return m_weights.positive_sum(m_y.count);
    }

    /// The mean over the rows of `f(output, target)` in one column.
    template <std::invocable<double, double> F>
    [[nodiscard]] double mean(std::size_t column, F f) const {
        double sum = 0;
        for (std::size_t row = 0; row < m_y.count; ++row) {
            if (m_weights[row] > 0) {
                sum += m_weights[row] * f(m_y[row][column], m_t[row][column]);
            }
        }
        return sum / m_total;
    }

    template <std::invocable<std::size_t> F>
    [[nodiscard]] double mean_over_columns(F f) const {
        double sum = 0;
        for (std::size_t column = 0; column < m_y.columns; ++column) {
            sum += f(column);
        }
        return sum / static_cast<double>(m_y.columns);
    }

    [[nodiscard]] double mean_squared_error(std::size_t column) const {
        return mean(column, [](double output, double target) { return (output - target) * (output - target); });
    }

    /// Calls `count(true class, given class, weight)` for each row.
    template <std::invocable<std::size_t, std::size_t, double> Count>
    void classify(std::optional<double> threshold, Count count) const {
        const std::size_t columns = m_y.columns;
        const double no = *std::min_element(m_t.data, m_t.data + m_t.size()) < 0 ? -1 : 0;
        const double midway = (no + 1) / 2;
        const double cut = threshold.value_or(midway);
        require(is_finite(cut) && (!threshold || columns == 1),
                "a threshold must be finite, and applies to one column only");
        for (std::size_t row = 0; row < m_y.count; ++row) {
            const double* const t = m_t[row];
            const double* const y = m_y[row];
            if (columns == 1) {
                require(*t == no || *t == 1, "one column of targets must hold 0 and 1, or -1 and 1, but row ", row,
                        " is ", *t, "; for more classes use nn::one_hot");
                count(*t == 1 ? 1U : 0U, *y >= cut ? 1U : 0U, m_weights[row]);
                continue;
            }
            const double* const truth = std::max_element(t, t + columns);
            const auto is_marked = [&](double target) { return target > midway || target == *truth; };
            require(std::count_if(t, t + columns, is_marked) == 1, "each row of targets must mark one class, but row ",
                    row, " (counting from 0) marks several or none: judge such labels one column at a time");
            count(static_cast<std::size_t>(truth - t), static_cast<std::size_t>(std::max_element(y, y + columns) - y),
                  m_weights[row]);
        }
    }

    rows<double, values_alone> m_y;
    rows<double, values_alone> m_t;
    const row_weights& m_weights;
    double m_total;
};

} // namespace detail::inline NEURITE_TARGET

inline namespace NEURITE_TARGET {

/// The root of the mean squared error over all rows and columns.
/// @throws error if the shapes differ, or a number is not finite.
template <rows_argument Y, rows_argument T>
double rmse(const Y& outputs, const T& targets, const row_weights& weights = {}) {
    return detail::comparison{outputs, targets, weights}.rmse();
}

/// The share of the targets' variance that the outputs explain, averaged over the columns. A constant column scores 1
/// if it is met exactly, and otherwise 0.
/// @throws error if the shapes differ, or a number is not finite.
template <rows_argument Y, rows_argument T>
double r_squared(const Y& outputs, const T& targets, const row_weights& weights = {}) {
    return detail::comparison{outputs, targets, weights}.r_squared();
}

/// How many rows of each true class (a row) were given each class (a column). With several columns, a row's class is
/// its greatest one. One column has targets of 0 and 1, or -1 and 1, and its outputs are cut at `threshold`, by default
/// midway. Logits are cut at 0.
/// @throws error if the shapes differ, a number is not finite, or a row of targets does not mark exactly one class.
template <rows_argument Y, rows_argument T, detail::result_family Results = NEURITE_RESULTS(Y)>
auto confusion_matrix(const Y& outputs, const T& targets, std::optional<double> threshold = {}) {
    return detail::comparison{outputs, targets, {}}.template confusion<std::size_t, Results>(threshold);
}

/// The same, with the sum of the rows' weights in place of their number.
template <rows_argument Y, rows_argument T, std::convertible_to<row_weights> W,
          detail::result_family Results = NEURITE_RESULTS(Y)>
auto confusion_matrix(const Y& outputs, const T& targets, const W& weights, std::optional<double> threshold = {}) {
    return detail::comparison{outputs, targets, weights}.template confusion<double, Results>(threshold);
}

/// The share of rows that were given their true class, judged as in `confusion_matrix`.
/// @throws error as `confusion_matrix` does.
template <rows_argument Y, rows_argument T>
double accuracy(const Y& outputs, const T& targets, std::optional<double> threshold = {}) {
    return detail::comparison{outputs, targets, {}}.accuracy(threshold);
}

/// The same, as a share of the rows' weights.
template <rows_argument Y, rows_argument T, std::convertible_to<row_weights> W>
double accuracy(const Y& outputs, const T& targets, const W& weights, std::optional<double> threshold = {}) {
    return detail::comparison{outputs, targets, weights}.accuracy(threshold);
}

} // namespace NEURITE_TARGET
} // namespace neurite
