#pragma once

// Which of a table's columns is the clock, and which are inputs.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/clock.hpp>
#include <neurite/series/columns.hpp>
#include <neurite/series/options.hpp>
#include <neurite/table/column_names.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

namespace neurite::detail {

/// How surely a column tells the time, from least to most.
enum class clock_rank : unsigned char { none, part_of_date, counter, named, dates };

inline std::vector<double> present_numbers(const column& from) {
    std::vector<double> numbers = from.numbers;
    std::erase_if(numbers, [](double each) { return !is_finite(each); });
    return numbers;
}

inline std::size_t distinct_numbers(const column& from) {
    std::vector<double> numbers = present_numbers(from);
    std::ranges::sort(numbers);
    return static_cast<std::size_t>(std::unique(numbers.begin(), numbers.end()) - numbers.begin());
}

/// The share of the steps from row to row that go up, or that go up by `step` if it is not 0.
inline double share_rising(const std::vector<double>& numbers, double step = 0) {
    constexpr double rounding = 1e-3;
    double rising = 0;
    for (std::size_t k = 1; k < numbers.size(); ++k) {
        const double change = numbers[k] - numbers[k - 1];
        rising += change > 0 && (step == 0 || std::abs(change - step) <= rounding * step) ? 1 : 0;
    }
    return numbers.size() < 2 ? 0 : rising / static_cast<double>(numbers.size() - 1);
}

inline clock_rank rank_as_clock(const column& each) {
    constexpr double nearly_all = 0.9;
    if (each.type == column_type::text) {
        return clock_rank::none;
    }
    const std::vector<double> numbers = present_numbers(each);
    const column_name name{each.name};
    const double rising = share_rising(numbers);
    const double falling = share_rising({numbers.rbegin(), numbers.rend()});
    constexpr double often = 0.05; // Times that repeat are still a clock, which will refuse them.
    const double moving = rising + falling;
    const bool in_order = moving > often && std::max<double>(rising, falling) >= nearly_all * moving;
    const bool mostly_distinct = 2 * distinct_numbers(each) > each.size();
    if (each.type == column_type::date) {
        return mostly_distinct ? clock_rank::dates : clock_rank::part_of_date;
    }
    if (name.tells_time()) {
        if (is_one_of(folded(each.name), {"year", "quarter", "month", "week", "day", "hour", "minute", "second"}) &&
            !mostly_distinct) {
            return clock_rank::part_of_date;
        }
        return in_order ? clock_rank::named : clock_rank::none; // "T" may be a temperature, and "dwell time" a setting.
    }
    const bool ramp = rising == 1 && share_rising(numbers, numbers[1] - numbers[0]) >= nearly_all;
    return ramp || (rising == 1 && (name.may_count() || name.identifies())) ? clock_rank::counter : clock_rank::none;
}

/// The clock of a table whose columns have these ranks. Its unit and step are yet to be measured.
inline series_clock choose_clock(const table& rows, const std::vector<clock_rank>& ranks) {
    const auto part_named = [&](const char* wanted) -> const column* {
        for (std::size_t k = 0; k < ranks.size(); ++k) {
            if (ranks[k] == clock_rank::part_of_date && folded(rows.columns()[k].name) == wanted) {
                return &rows.columns()[k];
            }
        }
        return nullptr;
    };
    const auto best = std::ranges::max_element(ranks);
    const column& likeliest = rows.columns()[static_cast<std::size_t>(best - ranks.begin())];
    const auto parts = std::ranges::count(ranks, clock_rank::part_of_date);
    const column* const year = part_named("year");
    if (*best < clock_rank::named && parts == 2 && year != nullptr) {
        if (const column* const month = part_named("month")) {
            return {.name = year->name, .part_name = month->name, .parts = months_in_year};
        }
        if (const column* const quarter = part_named("quarter")) {
            return {.name = year->name, .part_name = quarter->name, .parts = 4};
        }
    }
    // Dates that repeat, with no hour beside them, are several series in one table: the clock will refuse them.
    const bool repeated_dates = parts == 1 && likeliest.type == column_type::date;
    return {.name = *best >= clock_rank::counter || repeated_dates ? likeliest.name : ""};
}

/// Names the target, the inputs and the clock, and notes each column that it leaves out unasked.
inline series_columns choose_series_columns(const table& rows, const std::string& target, const series_options& asked,
                                            std::vector<std::string>& notes) {
    constexpr std::size_t most_inputs = 32;
    require(!asked.autonomous || asked.inputs.empty(), "an autonomous model has no inputs, so do not name any");
    series_columns chosen{.target = {rows[target].name}, .inputs = {}, .clock = {}};
    std::vector<bool> taken(rows.columns().size());
    taken[rows.index(target)] = true;
    for (const std::string& name : asked.inputs) {
        require(!taken[rows.index(name)], cited(name), " is named twice among the target and the inputs");
        taken[rows.index(name)] = true;
        chosen.inputs.push_back({rows[name].name});
    }
    for (const std::string& name : asked.ignore) {
        taken[rows.index(name)] = true;
    }
    std::vector<clock_rank> ranks(taken.size());
    for (std::size_t k = 0; k < taken.size(); ++k) {
        const column& each = rows.columns()[k];
        ranks[k] = taken[k] ? clock_rank::none : rank_as_clock(each);
        if (taken[k] || ranks[k] != clock_rank::none || !asked.inputs.empty()) {
            continue;
        }
        if (each.type == column_type::text || distinct_numbers(each) < 2 || column_name{each.name}.identifies()) {
            notes.push_back(text("Left out ", cited(each.name), ", which ",
                                 each.type == column_type::text ? "holds text." : "is a constant or a label."));
        } else if (asked.autonomous) {
            notes.push_back(text("Left out ", cited(each.name), ", as the model is to have no inputs."));
        } else {
            chosen.inputs.push_back({each.name});
        }
    }
    require(chosen.inputs.size() <= most_inputs, "a series model takes at most ", most_inputs,
            " inputs, but there are ", chosen.inputs.size(), ": name those that matter");
    chosen.clock = choose_clock(rows, ranks);
    return chosen;
}

} // namespace neurite::detail
