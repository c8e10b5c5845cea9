#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/graph/encoding.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {
namespace detail::tables {

/// What a file said about a column, beyond its values.
struct column_source {
    /// A cell that its number does not give back: 007, 1.10, or one that could not be read and became NaN.
    struct spelling {
        std::string text;
        double value = 0;
    };
    std::vector<spelling> spellings{};
    /// For each row, 1 + the place of its spelling, or 0. It may end early.
    std::vector<std::uint32_t> spelling_of{};
    /// The words that were taken for missing values.
    std::vector<std::string> missing_words{};
    /// Why a column that is nearly one of numbers or dates was read as text.
    std::string obstacle{};
    /// Whether it is the first column, and the header gave it no name, as is usual for an index.
    bool unnamed = false;
    /// For each row of dates, the minutes by which its cell's time was ahead of UTC. It may end early.
    std::vector<std::int16_t> utc_offsets{};

    /// That in days, or 0.
    [[nodiscard]] double utc_offset(std::size_t row) const {
        return row < utc_offsets.size() ? utc_offsets[row] / minutes_per_day : 0;
    }
    static constexpr double minutes_per_day = 1440;
};

} // namespace detail::tables

/// Numbers, dates as days since 1970-01-01, or text. A missing number is NaN, and missing text is empty.
struct column {
    std::string name;
    column_type type = column_type::number;
    std::vector<double> numbers{};
    std::vector<std::string> texts{};
    detail::tables::column_source source{};

    /// The number of rows.
    [[nodiscard]] std::size_t size() const { return type == column_type::text ? texts.size() : numbers.size(); }

    /// Whether a cell has no value. @pre `row < size()`
    [[nodiscard]] bool missing(std::size_t row) const {
        return type == column_type::text ? texts[row].empty() : detail::is_nan(numbers[row]);
    }

    /// A cell as text. A label such as 007 or 1.10 is as the file had it, and whole numbers are written out in full.
    /// @pre `row < size()`
    [[nodiscard]] std::string label(std::size_t row) const {
        if (type == column_type::text) {
            return texts[row];
        }
        if (row < source.spelling_of.size() && source.spelling_of[row] > 0) {
            const auto& [text, value] = source.spellings[source.spelling_of[row] - 1];
            if (detail::is_nan(value) ? missing(row) : value == numbers[row]) { // The user may have changed it since.
                return text;
            }
        }
        return missing(row) ? std::string{} : plain_text(numbers[row]);
    }

    /// A number in the fewest digits that read back, with no exponent if it is whole.
    [[nodiscard]] static std::string plain_text(double x) {
        constexpr double exact_below = 1e15;
        return std::abs(x) < exact_below && x == std::floor(x) ? detail::text(static_cast<long long>(x))
                                                               : detail::text(x);
    }
};

} // namespace neurite
