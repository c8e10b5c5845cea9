#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/tensor/rows.hpp>

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

namespace neurite {

/// How many times each row counts: a weight of 2 is the row twice, and 0 leaves it out. With none, each counts once.
class row_weights {
public:
    row_weights() = default;

    /// Copies a vector, or any one column.
    /// @throws error if there are more columns.
    template <rows_like W>
    NEURITE_TAGGED row_weights(const W& weights) { // NOLINT(google-explicit-constructor): for `.weights = counts`
        const detail::rows<double> given{weights, "the row weights"};
        if (given.count > 0) {
            given.require_columns(1, "the row weights");
        }
        m_values.assign(given.data, given.data + given.size());
    }
    row_weights(std::initializer_list<double> weights) : m_values{weights} {}

    /// Whether none were given.
    [[nodiscard]] bool empty() const { return m_values.empty(); }
    /// All of them, or none.
    [[nodiscard]] std::span<const double> values() const { return m_values; }
    /// The weight of a row, which is 1 if none were given.
    NEURITE_TAGGED double operator[](std::size_t row) const { return empty() ? 1 : m_values[row]; }

    /// Their sum over this many rows.
    /// @throws error unless there is one for each row, or none, and all are finite and not negative.
    [[nodiscard]] NEURITE_TAGGED double checked_sum(std::size_t rows, std::string_view name = "the row weights") const {
        if (empty()) {
            return static_cast<double>(rows);
        }
        detail::require(m_values.size() == rows, name, " must be one for each of the ", rows, " rows, but there are ",
                        m_values.size());
        double sum = 0;
        for (std::size_t row = 0; row < rows; ++row) {
            detail::require(detail::is_finite(m_values[row]) && m_values[row] >= 0, name,
                            " must be finite and not negative, but that of row ", row, " (counting from 0) is ",
                            m_values[row]);
            sum += m_values[row];
        }
        detail::require(detail::is_finite(sum), "the sum of ", name, " overflows");
        return sum;
    }

    /// The same, where these are all the rows that there are.
    /// @throws error also if every weight is 0.
    [[nodiscard]] NEURITE_TAGGED double positive_sum(std::size_t rows) const {
        const double sum = checked_sum(rows);
        detail::require(sum > 0, "the row weights are all 0");
        return sum;
    }

private:
    std::vector<double> m_values;
};

} // namespace neurite
