#pragma once

// Inputs that give the target away.

#include <neurite/base/compiler.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/table/column.hpp>
#include <neurite/table/column_profile.hpp>

#include <cmath>
#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

namespace neurite::detail::tables {

/// With fewer rows, two columns may agree by chance.
inline constexpr std::size_t rows_to_show_a_leak = 20;

/// Whether an input has the target's value in every row that has a target.
NEURITE_COLD inline bool is_copy(const column& input, const column& target) {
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
NEURITE_COLD inline bool pairs_with(const column& input, const column& target) {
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
NEURITE_COLD inline bool tracks(const column& input, const column& target, const std::vector<std::size_t>& by_target) {
    constexpr double nearly_one = 0.999;
    correlation both;
    std::size_t rises = 0;
    std::size_t falls = 0;
    double before = 0;
    for (const std::size_t row : by_target) {
        if (const double x = input.numbers[row]; !is_nan(x)) {
            rises += both.count > 0 && x > before ? 1 : 0;
            falls += both.count > 0 && x < before ? 1 : 0;
            before = x;
            both.add(x, target.numbers[row]);
        }
    }
    return rises + falls >= rows_to_show_a_leak && both.yy > 0 &&
           (rises == 0 || falls == 0 || std::abs(both.value()) > nearly_one);
}

} // namespace neurite::detail::tables
