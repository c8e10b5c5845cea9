#pragma once

// From raw values to a network's inputs. A raw value is a number, a date in days, or the place of a category in its
// list.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {

enum class column_type : unsigned char { number, date, text };

/// The names of the values, in order, for files and messages.
constexpr std::array<std::string_view, 3> names_of(column_type /*any*/) { return {"number", "date", "text"}; }

/// One input column of a model.
struct input_column {
    std::string name;
    column_type type = column_type::number;
    /// Whether values were missing in training, and so may be again. They are taken as `typical`, or as `shares`.
    bool optional = false;
    /// The least and the greatest raw value in training, and the median or the commonest category.
    double low = 0;
    double high = 0;
    double typical = 0;

    /// A skewed number is tamed to asinh((x - pivot) / bend), unless `bend` is 0. Then it is scaled.
    double pivot = 0;
    double bend = 0;
    column_scale scale{};

    /// Each category has an input, which is 1 or 0 less its share of the rows. If `pooled`, one more stands for all
    /// others.
    std::vector<std::string> categories{};
    bool pooled = false;
    std::vector<double> shares{};

    [[nodiscard]] bool categorical() const { return type == column_type::text; }
    [[nodiscard]] std::size_t width() const { return categorical() ? categories.size() + (pooled ? 1 : 0) : 1; }
    [[nodiscard]] double tamed(double x) const { return bend > 0 ? std::asinh((x - pivot) / bend) : x; }

    /// What input k of the column is called: its name, or "name=category".
    [[nodiscard]] std::string input_name(std::size_t k) const {
        return categorical() ? name + "=" + (k < categories.size() ? categories[k] : "(other)") : name;
    }

    /// Whether a prediction can be made from a raw value.
    [[nodiscard]] bool accepts(double x) const {
        if (!detail::is_finite(x)) {
            return optional && detail::is_nan(x);
        }
        return !categorical() || (x >= 0 && x < static_cast<double>(width()) && x == std::floor(x));
    }

    [[nodiscard]] bool in_range(double x) const { return accepts(x) && (detail::is_nan(x) || (x >= low && x <= high)); }

    /// Writes `width()` inputs for a value that it accepts.
    template <scalar T>
    void encode(double x, T* to) const {
        const bool absent = optional && detail::is_nan(x);
        if (!categorical()) { // Further out than this a float would overflow.
            *to = static_cast<T>(std::clamp(scale.apply(tamed(absent ? typical : x)), -1e30, 1e30));
            return;
        }
        for (std::size_t k = 0; k < shares.size(); ++k) {
            to[k] = static_cast<T>(absent ? 0 : static_cast<double>(x == static_cast<double>(k)) - shares[k]);
        }
    }

    /// The derivative of a number's input by its raw value.
    [[nodiscard]] double slope(double x) const {
        if (categorical() || scale.spread == 0 || detail::is_nan(x)) {
            return 0;
        }
        return scale.span / scale.spread / (bend > 0 ? std::hypot(x - pivot, bend) : 1);
    }

    static void fields(auto& self, auto visit) {
        visit("name", self.name);
        visit("type", self.type);
        visit("optional", self.optional);
        visit("low", self.low);
        visit("high", self.high);
        visit("typical", self.typical);
        if (self.categorical()) {
            visit("categories", self.categories);
            visit("pooled", self.pooled);
            visit("shares", self.shares);
        } else {
            visit("pivot", self.pivot);
            visit("bend", self.bend);
            visit("scale", self.scale);
        }
    }

    void check() const {
        detail::require(!categorical() || shares.size() == width(), "column ", detail::cited(name),
                        " needs a share for each category");
        detail::require(low <= high && bend >= 0 && accepts(typical), "column ", detail::cited(name),
                        " has impossible ranges");
    }
};

namespace detail {

using encoding = std::vector<input_column>;

inline std::size_t width_of(const encoding& columns) {
    std::size_t width = 0;
    for (const input_column& each : columns) {
        width += each.width();
    }
    return width;
}

/// Encodes a row, unless a column does not accept its value.
template <scalar T>
[[nodiscard]] bool encode_row(const encoding& columns, const double* raw, T* to) {
    for (const input_column& each : columns) {
        if (!each.accepts(*raw)) {
            return false;
        }
        each.encode(*raw++, to);
        to += each.width();
    }
    return true;
}

template <scalar T>
matrix<T> encode_rows(const encoding& columns, const rows_view<double>& raw) {
    raw.require_columns(columns.size(), "the inputs");
    auto encoded = make_matrix<T>(raw.count, width_of(columns));
    for (std::size_t row = 0; row < raw.count; ++row) {
        if (!encode_row(columns, raw[row], &encoded(row, 0))) {
            std::size_t k = 0;
            while (columns[k].accepts(raw[row][k])) {
                ++k;
            }
            fail("row ", row, " (counting from 0), column ", cited(columns[k].name), ": ",
                 is_nan(raw[row][k]) ? "the value is missing, and none was in training"
                                     : text(raw[row][k], " is not a value that it can take"));
        }
    }
    return encoded;
}

} // namespace detail
} // namespace neurite
