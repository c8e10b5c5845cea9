#pragma once

// Values that are no measurements: codes for missing such as -9999, and wild cells such as a meter's 9.9e37.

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

namespace neurite::detail {

struct far_values {
    /// Each of these repeats.
    std::vector<double> codes;
    /// Each of these is in one row.
    std::vector<double> wild;
};

/// Whether a number is like 99, -999.9, 9998 or the limit of an integer type.
inline bool looks_like_code(double x) {
    std::string figures = digits(std::abs(x), 12);
    figures = replaced(figures.substr(0, figures.find('e')), ".", "");
    const bool nines = std::abs(x) > 90 && figures.size() > 1 && figures.find_first_not_of('9') >= figures.size() - 1 &&
                       figures.back() >= '7';
    return nines || x == 32'767 || x == -32'768 || x == 65'535 || x == 2'147'483'647 || x == -2'147'483'648.0;
}

/// Judges values against the bulk of a column, which lies between them.
class bulk_of_values {
public:
    /// With fewer distinct values, the bulk may be a few settings of a dial, and another setting may lie anywhere.
    static constexpr std::size_t continuum = 10;

    /// @pre There are two values or more.
    bulk_of_values(std::span<const value_count> bulk, bool target) : m_bulk{bulk}, m_target{target} {}

    /// `share` is that of the rows which have the value.
    [[nodiscard]] bool is_code(double x, double share) const {
        if (x == 0 && m_target) { // No claim, no rain, no sale.
            return false;
        }
        const bool customary = looks_like_code(x) || x == -9 || (x < 0 && is_whole(x / 100));
        if (customary && ranges_off(x) > (x < 0 ? 1 : 3)) {
            return true;
        }
        if (m_bulk.size() < continuum) {
            return ranges_off(x) > absurd;
        }
        // A column that is otherwise never negative leaves the negative numbers free for codes, however wide it is.
        constexpr double common = 0.02;
        const double step = (m_bulk[continuum - 1].value - low()) / (continuum - 1);
        const bool lone_negative =
            x < 0 && low() >= 0 && is_whole(x) && low() - x >= 5 * step && (customary || x == -1 || share >= common);
        return lone_negative || ranges_off(x) > std::max<double>(m_target ? 10 : 3, tail_weight());
    }

    /// An input must be further off than a target, since its long tail is drawn in and does little harm.
    [[nodiscard]] bool is_wild(double x) const {
        const double limit = m_bulk.size() < continuum ? absurd : std::max<double>(m_target ? 3 : 10, tail_weight());
        return (x != 0 || !m_target) && (ranges_off(x) > limit || (x < 0 && looks_like_code(x) && is_code(x, 0)));
    }

private:
    static constexpr double absurd = 1e6;

    [[nodiscard]] double low() const { return m_bulk.front().value; }
    [[nodiscard]] double high() const { return m_bulk.back().value; }

    /// How far outside the bulk a value lies, in units of its range.
    [[nodiscard]] double ranges_off(double x) const {
        return std::max<double>(low() - x, x - high()) / (high() - low());
    }

    /// The range over that of the middle half: 2 for a uniform column, 5 for a normal one, and far more where the tail
    /// is so long that a great value is to be expected.
    [[nodiscard]] double tail_weight() const {
        constexpr double heaviest = 100;
        const double middle = m_bulk[m_bulk.size() * 3 / 4].value - m_bulk[m_bulk.size() / 4].value;
        return std::min<double>((high() - low()) / middle, heaviest);
    }

    std::span<const value_count> m_bulk;
    bool m_target;
};

/// The most values at the two ends of a column that are each a code or wild, judged by all that lie between.
inline far_values find_far_values(const std::vector<double>& column, bool target) {
    constexpr std::size_t fewest_rows = 12;
    constexpr std::size_t most_codes = 3;
    constexpr std::size_t most_wild = 20;
    auto all = distinct_values(column);
    std::erase_if(all, [](const value_count& each) { return !is_finite(each.value); }); // Those are refused later.
    std::size_t present = 0;
    for (const value_count& each : all) {
        present += each.count;
    }
    // More than a few in a hundred rows are a part of the data.
    const std::size_t wild_limit = std::clamp<std::size_t>(present / 30, 1, most_wild);
    const std::size_t reach = present < fewest_rows ? 0 : most_codes + wild_limit;
    far_values best;
    for (std::size_t below = 0; below <= reach; ++below) {
        for (std::size_t above = 0; above <= reach && below + above + 2 <= all.size(); ++above) {
            const bulk_of_values bulk{std::span{all}.subspan(below, all.size() - below - above), target};
            far_values found;
            const auto is_far = [&](const value_count& each) {
                (each.count > 1 ? found.codes : found.wild).push_back(each.value);
                return each.count > 1
                           ? bulk.is_code(each.value, static_cast<double>(each.count) / static_cast<double>(present))
                           : bulk.is_wild(each.value);
            };
            const bool better = below + above > best.codes.size() + best.wild.size();
            if (better && std::ranges::all_of(std::span{all}.last(above), is_far) &&
                std::ranges::all_of(std::span{all}.first(below), is_far) && found.codes.size() <= most_codes &&
                found.wild.size() <= wild_limit) {
                best = found;
            }
        }
    }
    return best;
}

} // namespace neurite::detail
