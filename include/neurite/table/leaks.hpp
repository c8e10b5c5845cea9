#pragma once

// Inputs that give the target away.

#include <neurite/base/scalar.hpp>
#include <neurite/table/column.hpp>

#include <cmath>
#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

namespace neurite::detail {

/// With fewer rows, two columns may agree by chance.
inline constexpr std::size_t rows_to_show_a_leak = 20;

/// Whether an input has the target's value in every row that has a target.
inline bool is_copy(const column& input, const column& target) {
    std::size_t compared = 0;
    for (std::size_t row = 0; row < target.size() && input.type == target.type; ++row) {
        if (target.missing(row)) {
            continue;
        }
        if (target.type == column_type::text ? input.texts[row] != target.texts[row]
                                             : input.numbers[row] != target.numbers[row]) {
            return false;
        }
        ++compared;
    }
    return compared >= rows_to_show_a_leak;
}

/// Whether each label of one column goes with just one of the other, as a class and its code do.
inline bool pairs_with(const column& input, const column& target) {
    std::unordered_map<std::string, std::string> forth;
    std::unordered_map<std::string, std::string> back;
    for (std::size_t row = 0; row < target.size(); ++row) {
        const std::string own = input.label(row);
        const std::string other = target.label(row);
        if (forth.try_emplace(own, other).first->second != other || back.try_emplace(other, own).first->second != own) {
            return false;
        }
    }
    return target.size() >= rows_to_show_a_leak && forth.size() > 1 && 2 * forth.size() <= target.size();
}

/// Whether an input rises or falls with the target, with no exception or nearly in proportion, as its logarithm or a
/// copy in other units does. `by_target` are the rows that have a target, in its order.
inline bool tracks(const column& input, const column& target, const std::vector<std::size_t>& by_target) {
    constexpr double nearly_one = 0.999;
    double count = 0;
    double mean_x = 0;
    double mean_y = 0;
    double xx = 0;
    double xy = 0;
    double yy = 0;
    std::size_t rises = 0;
    std::size_t falls = 0;
    double before = not_a_number();
    for (const std::size_t row : by_target) { // Welford's updates.
        const double x = input.numbers[row];
        const double y = target.numbers[row];
        if (is_nan(x)) {
            continue;
        }
        rises += count > 0 && x > before ? 1 : 0;
        falls += count > 0 && x < before ? 1 : 0;
        before = x;
        ++count;
        const double dx = x - mean_x;
        const double dy = y - mean_y;
        mean_x += dx / count;
        mean_y += dy / count;
        xx += dx * (x - mean_x);
        xy += dx * (y - mean_y);
        yy += dy * (y - mean_y);
    }
    return rises + falls >= rows_to_show_a_leak && yy > 0 &&
           (rises == 0 || falls == 0 || std::abs(xy) > nearly_one * std::sqrt(xx) * std::sqrt(yy));
}

} // namespace neurite::detail
