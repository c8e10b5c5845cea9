#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/tensor/plain.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/tensor/sample.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace neurite {

/// Maps one column: `origin` goes to `base`, and a step of `spread` to one of `span`. A column that was constant has no
/// spread: everything goes to `base`, and comes back as `origin`.
struct column_scale {
    double origin = 0;
    double spread = 1;
    double base = 0;
    double span = 1;

    /// The scaled value of a raw one.
    [[nodiscard]] NEURITE_TAGGED double apply(double x) const {
        return base + (spread == 0 ? (x - origin) * 0 : (x - origin) / spread * span);
    }
    /// The raw value of a scaled one.
    [[nodiscard]] NEURITE_TAGGED double invert(double y) const { return origin + ((y - base) / span * spread); }

    static void fields(auto& self, auto visit) {
        visit("origin", self.origin);
        visit("spread", self.spread);
        visit("base", self.base);
        visit("span", self.span);
    }
    NEURITE_TAGGED void check() const {
        detail::require(span != 0, "a column's span must not be zero");
        detail::require(spread >= 0, "a column's spread must not be negative");
    }

    friend bool operator==(const column_scale&, const column_scale&) = default;
};

/// The least and the greatest value of a column.
struct column_range {
    double low = 0;
    double high = 0;

    /// @private
    static void fields(auto& self, auto visit) {
        visit("low", self.low);
        visit("high", self.high);
    }
    /// @private
    void check() const { detail::require(low <= high, "a column's range must not fall"); }

    friend bool operator==(const column_range&, const column_range&) = default;
};

/// A linear map for each column, learned from some rows and then applied to any.
class scaling {
public:
    scaling() = default;
    /// From a map for each column.
    explicit scaling(std::vector<column_scale> columns) : m_columns{std::move(columns)} {}

    /// Each column's least value goes to `low` and its greatest to `high`. A constant column goes to 0, or to the
    /// nearest end of the range.
    /// @throws error if there are no rows, a number is not finite, or `low` is not below `high`.
    template <rows_argument E>
    NEURITE_TAGGED static scaling min_max(const E& data, double low = -1, double high = 1) {
        detail::require(detail::is_finite(high - low) && low < high,
                        "the range to scale to must be finite and rise, but it is ", low, " to ", high);
        return learn(data, [=](const auto& /*x*/, std::size_t /*column*/, double least, double range) {
            return column_scale{least, range, range == 0 ? std::clamp(0.0, low, high) : low, high - low};
        });
    }

    /// Each column gets a mean of 0 and a standard deviation of 1 (dividing by the rows, not one fewer).
    /// @throws error if there are no rows, or a number is not finite.
    template <rows_argument E>
    NEURITE_TAGGED static scaling standard(const E& data) {
        return learn(data, [](const auto& x, std::size_t column, double least, double range) {
            if (range == 0) {
                return column_scale{least, 0};
            }
            // As fractions of the range, no square overflows or vanishes.
            const auto mean_of = [&](auto f) {
                double sum = 0;
                for (std::size_t row = 0; row < x.count; ++row) {
                    sum += f((x[row][column] - least) / range);
                }
                return sum / static_cast<double>(x.count);
            };
            const double mean = mean_of([](double u) { return u; });
            const double variance = mean_of([=](double u) { return (u - mean) * (u - mean); });
            return column_scale{least + (mean * range), std::sqrt(variance) * range};
        });
    }

    /// The map of each column.
    [[nodiscard]] const std::vector<column_scale>& columns() const { return m_columns; }
    /// Those of the rows that it was learned from. There are none if it was not learned.
    [[nodiscard]] const std::vector<column_range>& ranges() const { return m_ranges; }

    /// Scaled rows, from raw ones.
    /// @throws error unless they have its columns.
    template <rows_argument E, detail::result_family Results = NEURITE_RESULTS(E)>
    [[nodiscard]] NEURITE_TAGGED auto apply(const E& data) const {
        return map<Results>(data, direction::apply);
    }

    /// Raw rows, from scaled ones.
    template <rows_argument E, detail::result_family Results = NEURITE_RESULTS(E)>
    [[nodiscard]] NEURITE_TAGGED auto invert(const E& data) const {
        return map<Results>(data, direction::invert);
    }

    /// Scales one sample where it lies, with no allocation.
    template <sample S>
    NEURITE_TAGGED void apply_in_place(S& x) const {
        map_in_place(x, direction::apply);
    }

    /// The reverse.
    template <sample S>
    NEURITE_TAGGED void invert_in_place(S& y) const {
        map_in_place(y, direction::invert);
    }

    /// @private
    static constexpr const char* kind = "scaling";
    /// @private
    static void fields(auto& self, auto visit) {
        visit("columns", self.m_columns);
        visit("ranges", self.m_ranges);
    }
    /// @private
    NEURITE_TAGGED void check() const {
        detail::require(m_ranges.empty() || m_ranges.size() == m_columns.size(), "each column needs a range");
    }

    friend bool operator==(const scaling&, const scaling&) = default;

private:
    enum class direction : unsigned char { apply, invert };

    template <rows_argument E, class Choose>
    NEURITE_TAGGED static scaling learn(const E& data, Choose choose) {
        const detail::rows<double, detail::values_alone> x{data, "the data"};
        x.require_usable("the data");
        scaling learned;
        for (std::size_t column = 0; column < x.columns; ++column) {
            double least = x[0][column];
            double greatest = least;
            for (std::size_t row = 1; row < x.count; ++row) {
                least = std::min<double>(least, x[row][column]);
                greatest = std::max<double>(greatest, x[row][column]);
            }
            detail::require(detail::is_finite(greatest - least), "the range of column ", column, " overflows a double");
            learned.m_columns.push_back(choose(x, column, least, greatest - least));
            learned.m_ranges.push_back({least, greatest});
        }
        return learned;
    }

    template <detail::result_family Results, rows_argument E>
    [[nodiscard]] NEURITE_TAGGED auto map(const E& data, direction way) const {
        auto out = detail::copy_of_rows<Results, detail::real_of<E>>(data, "the data");
        const std::size_t width = m_columns.size();
        detail::require(out.shape()[1] == width, "this scaling has ", width, " columns, but the data have ",
                        out.shape()[1]);
        for (std::size_t first = 0; first < out.size(); first += width) {
            std::span row{out.data() + first, width};
            map_in_place(row, way);
        }
        return out;
    }

    template <sample S>
    NEURITE_TAGGED void map_in_place(S& x, direction way) const {
        using T = std::remove_cvref_t<decltype(x[0])>;
        static_assert(scalar<T>, "neurite: whole numbers cannot be scaled in place, so hold the sample as floats");
        detail::require(std::size(x) == m_columns.size(), "this scaling has ", m_columns.size(),
                        " columns, but the sample has ", std::size(x), " values");
        for (std::size_t k = 0; k < m_columns.size(); ++k) {
            const column_scale& column = m_columns[k];
            if constexpr (detail::rich_number<T>) { // In its own type, which keeps a derivative.
                const T gain(way == direction::apply ? (column.spread == 0 ? 0 : column.span / column.spread)
                                                     : column.spread / column.span);
                x[k] = way == direction::apply ? T(column.base) + ((x[k] - T(column.origin)) * gain)
                                               : T(column.origin) + ((x[k] - T(column.base)) * gain);
            } else {
                const auto value = static_cast<double>(x[k]);
                x[k] = static_cast<T>(way == direction::apply ? column.apply(value) : column.invert(value));
            }
        }
    }

    std::vector<column_scale> m_columns;
    std::vector<column_range> m_ranges;
};

} // namespace neurite
