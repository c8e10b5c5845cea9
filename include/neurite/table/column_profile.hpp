#pragma once

#include <neurite/base/scalar.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/column.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail::tables {

struct value_count {
    double value = 0;
    std::size_t count = 0;
};

/// The distinct values but NaN, from the least to the greatest.
inline std::vector<value_count> distinct_values(std::vector<double> values) {
    std::erase_if(values, is_nan);
    std::sort(values.begin(), values.end());
    std::vector<value_count> distinct;
    for (const double x : values) {
        if (distinct.empty() || distinct.back().value != x) {
            distinct.push_back({x});
        }
        ++distinct.back().count;
    }
    return distinct;
}

/// The upper of two middle values, or 0 if there are none. @pre None is NaN.
inline double median_of(std::vector<double> values) {
    const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
    std::nth_element(values.begin(), middle, values.end());
    return values.empty() ? 0 : *middle;
}

/// Pearson's correlation, by Welford's updates.
struct correlation {
    double count = 0;
    double mean_x = 0, mean_y = 0;
    double xx = 0, xy = 0, yy = 0;

    void add(double x, double y) {
        const double dx = x - mean_x;
        const double dy = y - mean_y;
        mean_x += dx / ++count;
        mean_y += dy / count;
        xx += dx * (x - mean_x);
        xy += dx * (y - mean_y);
        yy += dy * (y - mean_y);
    }
    [[nodiscard]] double value() const { return xx > 0 && yy > 0 ? xy / (std::sqrt(xx) * std::sqrt(yy)) : 0; }
};

inline bool is_whole(double x) { return x == std::floor(x); }

/// Whether the values that are present never fall, or never rise.
inline bool is_monotonic(std::span<const double> values) {
    bool rises = false;
    bool falls = false;
    const double* before = nullptr;
    for (const double& x : values) {
        if (!is_nan(x)) {
            rises = rises || (before != nullptr && x > *before);
            falls = falls || (before != nullptr && x < *before);
            before = &x;
        }
    }
    return !rises || !falls;
}

/// How many values a column has, and how they run.
struct column_profile {
    std::size_t rows = 0;
    std::size_t present = 0;
    std::size_t distinct = 0;
    /// The rows whose value no other row has.
    std::size_t unshared = 0;
    /// The most words in a cell of text.
    std::size_t words = 0;
    /// Whether it holds whole numbers, or labels that each have a digit.
    bool numbered = true;
    /// Whether it holds each whole number of its range once.
    bool gapless = false;
    bool monotonic = false;
    double least = 0;

    explicit column_profile(const column& of) : rows{of.size()} {
        if (of.type == column_type::text) {
            for (const category& each : category_list{of}.all) {
                tally(each.count);
                words = std::max<std::size_t>(words, static_cast<std::size_t>(std::ranges::count(each.label, ' ')) + 1);
                numbered = numbered && std::ranges::any_of(each.label, is_digit);
            }
            return;
        }
        const auto values = distinct_values(of.numbers);
        for (const auto& [value, count] : values) {
            tally(count);
            numbered = numbered && is_whole(value);
        }
        monotonic = is_monotonic(of.numbers);
        least = values.empty() ? 0 : values.front().value;
        gapless =
            numbered && present > 0 && unique() && values.back().value - least + 1 == static_cast<double>(present);
    }

    [[nodiscard]] bool unique() const { return distinct == present; }
    [[nodiscard]] bool has_gaps() const { return present < rows; }
    /// Whether a value has fewer than so many rows, on average.
    [[nodiscard]] bool rows_each_below(std::size_t count) const { return present < count * distinct; }

private:
    void tally(std::size_t count) {
        present += count;
        ++distinct;
        unshared += count == 1 ? 1 : 0;
    }
};

} // namespace neurite::detail::tables
