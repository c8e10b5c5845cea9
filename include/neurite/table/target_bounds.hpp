#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/table/column.hpp>
#include <neurite/table/column_profile.hpp>

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

namespace neurite::detail::tables {

/// Whether values that never pass 1 pile up there: two rows have 1 itself, or the last twentieth of the way has more
/// rows than the one before, by two standard errors. Values that merely end near 1 do not.
inline bool pile_up_at_one(const std::vector<value_count>& values) {
    constexpr double band = 0.05;
    double last = 0;
    double before = 0;
    for (const auto& [value, count] : values) {
        (value > 1 - band ? last : before) += value > 1 - (2 * band) ? static_cast<double>(count) : 0;
    }
    const auto [top, rows_at_top] = values.back();
    return top <= 1 && ((top == 1 && rows_at_top > 1) || last - before > 2 * std::sqrt(last + before));
}

/// The bounds that a target's values show, if there are enough of them for that to be no chance. @pre It has a value.
NEURITE_COLD inline target_kind bounds_of(const column& target, std::vector<std::string>& notes) {
    constexpr std::size_t fewest_rows = 10;
    const auto values = distinct_values(target.numbers);
    const bool enough = column_profile{target}.present >= fewest_rows;
    const double low = values.front().value;
    const double high = values.back().value;
    if (values.size() == 2 && low == 0 && high == 1) {
        notes.push_back(text(cited(target.name), " is 0 or 1, so the prediction is the probability of a 1"));
        return target_kind::probability;
    }
    if (values.size() == 2 && enough) {
        notes.push_back(text(cited(target.name), " is ", low, " or ", high, ", so its prediction lies between them"));
        return target_kind::probability;
    }
    if (!enough || low < 0) {
        return target_kind::number;
    }
    const bool fraction = values.size() > 1 && pile_up_at_one(values);
    notes.push_back(text(cited(target.name), fraction ? " lies between 0 and 1, and so does its prediction"
                                                      : " is never negative, and nor is its prediction"));
    return fraction ? target_kind::fraction : target_kind::non_negative;
}

} // namespace neurite::detail::tables
