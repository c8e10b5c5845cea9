#pragma once

// From raw values to a network's inputs. A raw value is a number, a date in days, or the place of a category in its
// list.

#include <neurite/core/error.hpp>
#include <neurite/core/scalar.hpp>
#include <neurite/core/tensor.hpp>
#include <neurite/core/text.hpp>
#include <neurite/data/categories.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/data/table.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace neurite {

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

/// The raw values of a table's rows. Whatever would make a prediction a guess is an error.
inline matrix<double> raw_rows(const encoding& columns, const table& data) {
    auto raw = make_matrix<double>(data.rows(), columns.size());
    for (std::size_t k = 0; k < columns.size(); ++k) {
        const input_column& wanted = columns[k];
        const column& given = data[wanted.name];
        const label_index place_of{wanted.categories};
        for (std::size_t row = 0; row < data.rows(); ++row) {
            const auto refuse = [&](const auto&... cause) {
                fail(data.place(row), ", column ", cited(given.name), ": ", cause...);
            };
            double& x = raw(row, k) = not_a_number();
            if (given.missing(row)) {
                if (!wanted.optional) {
                    refuse("the value is missing, and none was in training");
                }
            } else if (wanted.categorical()) {
                if (x = static_cast<double>(place_of(given.label(row))); !wanted.accepts(x)) {
                    refuse(cited(given.label(row)), " was not seen in training, which had ", listed(wanted.categories));
                }
            } else if (given.type == wanted.type && is_finite(given.numbers[row])) {
                x = given.numbers[row];
            } else {
                refuse(cited(given.label(row)), " is not a ",
                       wanted.type == column_type::date ? "date" : "finite number",
                       given.type == column_type::text ? " in this table, which holds the column as text" : "");
            }
        }
    }
    return raw;
}

} // namespace detail
} // namespace neurite
