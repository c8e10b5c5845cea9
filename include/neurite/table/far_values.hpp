#pragma once

// Values that lie far from the rest of their column. They may be codes for missing such as -9999, slips, or true data:
// screening.hpp decides.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/column_profile.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace neurite::detail::tables {

/// Whether a number is like 99, -9, -200, -999.9, 9998 or the limit of an integer type.
inline bool looks_like_code(double x) {
    std::string figures = digits(std::abs(x), 12);
    figures = replaced(figures.substr(0, figures.find('e')), ".", "");
    const bool nines = std::abs(x) > 90 && figures.size() > 1 && figures.find_first_not_of('9') >= figures.size() - 1 &&
                       figures.back() >= '7';
    return nines || x == -9 || (x < 0 && is_whole(x / 100)) || x == 32'767 || x == -32'768 || x == 65'535 ||
           x == 2'147'483'647 || x == -2'147'483'648.0;
}

struct far_values {
    /// Each of these repeats.
    std::vector<double> codes{};
    /// Each of these is in one row.
    std::vector<double> outliers{};
    /// The least and the greatest of all the other values, which are the bulk of the column.
    double low = 0;
    double high = 0;

    [[nodiscard]] std::size_t size() const { return codes.size() + outliers.size(); }
    [[nodiscard]] bool holds(double x) const {
        return std::ranges::count(codes, x) > 0 || std::ranges::count(outliers, x) > 0;
    }
    /// How far outside the bulk a value lies, in units of the bulk's range.
    [[nodiscard]] double ranges_off(double x) const { return std::max<double>(low - x, x - high) / (high - low); }
    /// Whether it is too far to be a measurement, whatever else is known, as a meter's 9.9e37 is.
    [[nodiscard]] bool is_absurd(double x) const { return ranges_off(x) > 1e6; }
};

/// Whether a value is far from the distinct values of a bulk. @pre Those are two or more, in rising order.
inline bool is_far(const value_count& each, std::span<const value_count> bulk, bool target) {
    constexpr std::size_t continuum = 10; // Fewer values may be settings of a dial, and another may lie anywhere.
    constexpr double suspect = 3;         // Ranges off, for a value that looks like a code or would ruin a fit alone.
    constexpr double remote = 10;
    const auto [x, count] = each;
    const far_values ends{.low = bulk.front().value, .high = bulk.back().value};
    if (x == 0 && target) { // No claim, no rain, no sale.
        return false;
    }
    const bool code = looks_like_code(x) && (count > 1 || x < 0);
    if (ends.is_absurd(x) || (code && ends.ranges_off(x) > (x < 0 ? 1 : suspect))) {
        return true;
    }
    if (bulk.size() < continuum) {
        return false;
    }
    // A column that is otherwise never negative leaves the negative numbers free for codes, however wide it is.
    const bool set_apart = ends.low - x > bulk[continuum / 2].value - ends.low;
    if (x < 0 && ends.low >= 0 && is_whole(x) && (code || count > 1) && set_apart) {
        return true;
    }
    // The range over that of the middle half is 2 for a uniform column, 5 for a normal one, and far more where the tail
    // is so long that a great value is to be expected.
    const double tail = (ends.high - ends.low) / (bulk[bulk.size() * 3 / 4].value - bulk[bulk.size() / 4].value);
    return ends.ranges_off(x) > std::max<double>(target && count == 1 ? suspect : remote, tail);
}

/// The most values at the two ends of a column that are each far from all that lie between.
inline far_values find_far_values(const std::vector<double>& column, bool target) {
    constexpr std::size_t fewest_rows = 12;
    constexpr std::size_t most_codes = 6;
    auto all = distinct_values(column);
    std::erase_if(all, [](const value_count& each) { return !is_finite(each.value); }); // Those are refused later.
    const auto present = static_cast<std::size_t>(std::ranges::count_if(column, [](double x) { return is_finite(x); }));
    const std::size_t most_outliers = std::clamp<std::size_t>(present / 30, 1, 20); // More are a part of the data.
    const std::size_t reach = present < fewest_rows ? 0 : most_codes + most_outliers;
    far_values best;
    for (std::size_t below = 0; below <= reach; ++below) {
        for (std::size_t above = 0; above <= reach && below + above + 2 <= all.size(); ++above) {
            const auto bulk = std::span{all}.subspan(below, all.size() - below - above);
            far_values found{.low = bulk.front().value, .high = bulk.back().value};
            const auto take_if_far = [&](const value_count& each) {
                (each.count > 1 ? found.codes : found.outliers).push_back(each.value);
                return is_far(each, bulk, target);
            };
            if (below + above > best.size() && std::ranges::all_of(std::span{all}.last(above), take_if_far) &&
                std::ranges::all_of(std::span{all}.first(below), take_if_far) && found.codes.size() <= most_codes &&
                found.outliers.size() <= most_outliers) {
                best = found;
            }
        }
    }
    return best;
}

} // namespace neurite::detail::tables
