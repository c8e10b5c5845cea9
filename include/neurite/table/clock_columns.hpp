#pragma once

// Which columns may tell the time.

#include <neurite/base/compiler.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/table/column_names.hpp>
#include <neurite/table/row_list.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::tables {

/// A column that may tell the time, or the parts of a date from the year down.
using clock_columns = std::vector<const column*>;

inline bool holds_times_of_day(const column& dates) {
    return std::ranges::none_of(dates.numbers, [](double day) { return !is_nan(day) && (day < -1 || day > 2); });
}

/// Dates first, then a calendar in parts, then numbers that are named like times. Each kind is in the order of its
/// names.
NEURITE_COLD inline std::vector<clock_columns> possible_clocks(const table& source,
                                                               const std::vector<std::string>& targets) {
    std::vector<const column*> all;
    for (const column& each : source.columns()) {
        if (each.type != column_type::text && std::ranges::count(targets, each.name) == 0) {
            all.push_back(&each);
        }
    }
    sort_by(all, [](const column* each) { return std::pair{column_name{each->name}.words(), each->name}; });
    std::vector<clock_columns> dates;
    std::vector<clock_columns> numbers;
    std::map<std::size_t, const column*> parts;
    for (const column* each : all) {
        const column_name name{each->name};
        if (each->type == column_type::date && !holds_times_of_day(*each)) {
            dates.push_back({each});
        } else if (each->type == column_type::date || name.tells_time()) {
            numbers.push_back({each});
            if (const auto part = name.calendar_part()) {
                parts.emplace(*part, each);
            }
        }
    }
    if (parts.size() > 1) {
        clock_columns& calendar = dates.emplace_back();
        for (const auto& [rank, part] : parts) {
            calendar.push_back(part);
        }
    }
    dates.insert(dates.end(), numbers.begin(), numbers.end());
    return dates;
}

} // namespace neurite::detail::tables
