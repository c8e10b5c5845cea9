#pragma once

// From raw values to a network's inputs. A raw value is a number, a date in days, or the place of a category in its
// list.

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/graph/encoders.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace neurite {

/// What the cells of a column hold.
enum class column_type : unsigned char { number, date, text };

/// The names of the values, in order, for files and messages.
constexpr std::array<std::string_view, 3> names_of(column_type /*any*/) { return {"number", "date", "text"}; }

/// Which way a model's outputs may go as a column's value rises and the others stay. Of two classes, it is said of the
/// second's probability.
enum class column_direction : unsigned char { any, increasing, decreasing };

/// The names of the values, in order, for files and messages.
constexpr std::array<std::string_view, 3> names_of(column_direction /*any*/) {
    return {"any", "increasing", "decreasing"};
}

/// One input column of a model. A number or a date becomes its scaled value, and then a sine and a cosine for each of
/// its `cycles`. A category becomes an input for each of `shares`. Either ends with its gap `indicator`, if it has one.
struct input_column {
    std::string name;
    column_type type = column_type::number;
    /// Whether values were missing in training, and so may be again. A missing number is taken as `typical`, and its
    /// sines and cosines are 0. A missing category gives zeros.
    bool optional = false;
    /// The least raw value in training.
    double low = 0;
    /// The greatest raw value in training.
    double high = 0;
    /// The median, or the commonest category.
    double typical = 0;

    /// A skewed number is transformed by asinh((x - pivot) / bend), which acts like a logarithm, unless `bend` is 0.
    double pivot = 0;
    double bend = 0;
    /// Applied after that transform.
    column_scale scale{};

    /// Each category has an input, which is 1 or 0 less its share of the rows.
    std::vector<std::string> categories{};
    /// Whether one more input stands for all other categories.
    bool pooled = false;
    std::vector<double> shares{};
    /// Whether categories that differ only in letter case are told apart.
    bool exact_case = false;

    /// Numbers that mean "missing", such as -9999.
    std::vector<double> missing_codes{};
    /// Periods, in raw units: 7 gives a date its weekday.
    std::vector<double> cycles{};
    /// Whether a last input is 1 where the value is missing, and else 0.
    bool indicator = false;
    /// Whether a number is clamped to [low, high] before it is transformed, so that no trend goes on beyond the
    /// training rows. Its cycles take it as it is.
    bool clamped = false;
    /// Whether every number in training was whole, as counts and dates with no times are. An export is measured on
    /// such.
    bool whole = false;
    /// What `fit` was told, and further training keeps. It has no part in a prediction.
    column_direction direction = column_direction::any;

    /// A scaled number is clamped to this size, beyond which a float's sums would overflow.
    static constexpr double largest_input = detail::graphs::encoder::number::largest;

    /// @private
    /// Calls `visit` with each of the operations that make the column's inputs, in order. This alone says what a kind
    /// of column is.
    template <class Visit>
    void for_each_encoder(Visit visit) const {
        namespace encoder = detail::graphs::encoder;
        if (categorical()) {
            visit(encoder::one_hot{codes(), shares});
        } else {
            visit(encoder::number{clamped ? std::optional{column_range{low, high}} : std::nullopt, pivot, bend, scale,
                                  typical});
            for (const double period : cycles) {
                visit(encoder::cycle{period});
            }
        }
        if (indicator) {
            visit(encoder::gap{});
        }
    }

    /// Whether it holds categories.
    [[nodiscard]] bool categorical() const { return type == column_type::text; }
    /// How many values a category may take.
    [[nodiscard]] std::size_t codes() const { return categories.size() + (pooled ? 1 : 0); }
    /// How many of the network's inputs the column takes.
    [[nodiscard]] std::size_t width() const {
        std::size_t count = 0;
        for_each_encoder([&](const auto& each) { count += each.width(); });
        return count;
    }
    /// A number before it is scaled, and as if it were not `clamped`.
    [[nodiscard]] double transformed(double x) const { return bend > 0 ? std::asinh((x - pivot) / bend) : x; }

    /// What input k of the column is called, as in "name=category".
    [[nodiscard]] NEURITE_API std::string input_name(std::size_t k) const;

    /// Whether a raw value is NaN, or a code for missing.
    [[nodiscard]] bool is_missing(double x) const {
        return detail::is_nan(x) || std::find(missing_codes.begin(), missing_codes.end(), x) != missing_codes.end();
    }

    /// Whether a prediction can be made from a raw value.
    [[nodiscard]] bool accepts(double x) const {
        if (is_missing(x)) {
            return optional;
        }
        return detail::is_finite(x) &&
               (!categorical() || (x >= 0 && x < static_cast<double>(codes()) && x == std::floor(x)));
    }

    /// Whether it accepts a raw value, and the training rows had some on each side of it.
    [[nodiscard]] bool in_range(double x) const { return accepts(x) && (is_missing(x) || (x >= low && x <= high)); }

    /// Writes `width()` inputs, and returns their end.
    /// @pre It accepts x.
    template <machine_float T>
    T* encode(double x, T* to) const {
        const bool missing = optional && is_missing(x);
        for_each_encoder([&](const auto& each) {
            each.encode(x, missing, to);
            to += each.width();
        });
        return to;
    }

    /// The derivative of a function by the raw value, from its derivatives by the column's inputs. It is 0 for a
    /// category, and for a value that is missing.
    [[nodiscard]] NEURITE_API double chain(double x, const double* by_input) const;

    /// @private
    static void fields(auto& self, auto visit) {
        visit("name", self.name);
        visit("type", self.type);
        visit("optional", self.optional);
        visit("low", self.low);
        visit("high", self.high);
        visit("typical", self.typical);
        visit("missing_codes", self.missing_codes);
        visit("indicator", self.indicator);
        if (self.categorical()) {
            visit("categories", self.categories);
            visit("pooled", self.pooled);
            visit("shares", self.shares);
            visit("exact_case", self.exact_case);
        } else {
            visit("pivot", self.pivot);
            visit("bend", self.bend);
            visit("scale", self.scale);
            visit("cycles", self.cycles);
            if (!detail::reads_format_before(visit, 3)) {
                visit("clamped", self.clamped);
                visit("whole", self.whole);
                visit("direction", self.direction);
            } else if constexpr (!std::is_const_v<std::remove_reference_t<decltype(self)>>) {
                self.whole = self.has_whole_statistics();
            }
        }
    }

    /// @private
    NEURITE_API void check() const;

private:
    /// What stands for `whole` in a file before version 3. A short range may have whole ends by chance.
    [[nodiscard]] bool has_whole_statistics() const {
        constexpr double shortest_range = 64;
        const auto is_whole = [](double x) { return x == std::floor(x); };
        return high - low >= shortest_range && is_whole(low) && is_whole(high) && is_whole(2 * typical);
    }
};

namespace detail::graphs {

using encoding = std::vector<input_column>;

inline std::size_t width_of(const encoding& columns) {
    std::size_t width = 0;
    for (const input_column& each : columns) {
        width += each.width();
    }
    return width;
}

/// Calls `visit(encoder, column, place)` for each operation of some columns, where `place` is that of its first input.
template <class Visit>
void for_each_encoder(const encoding& columns, Visit visit) {
    std::size_t place = 0;
    for (std::size_t column = 0; column < columns.size(); ++column) {
        columns[column].for_each_encoder([&](const auto& each) {
            visit(each, column, place);
            place += each.width();
        });
    }
}

/// Encodes a row, unless a column does not accept its value.
template <machine_float T>
[[nodiscard]] bool encode_row(const encoding& columns, const double* raw, T* to) {
    for (const input_column& each : columns) {
        if (!each.accepts(*raw)) {
            return false;
        }
        to = each.encode(*raw++, to);
    }
    return true;
}

/// Names the first value of a row that its column does not accept.
[[noreturn]] NEURITE_API void refuse_row(const encoding& columns, const double* raw, std::size_t row);

template <machine_float T>
matrix<T> encode_rows(const encoding& columns, const rows_view<double>& raw) {
    raw.require_columns(columns.size(), "the inputs");
    const std::size_t width = width_of(columns);
    auto encoded = make_matrix<T>(raw.count, width);
    for (std::size_t row = 0; row < raw.count; ++row) {
        if (!encode_row(columns, raw[row], encoded.data() + (row * width))) {
            refuse_row(columns, raw[row], row);
        }
    }
    return encoded;
}

} // namespace detail::graphs
} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/graph/encoding-inl.hpp>
#endif
