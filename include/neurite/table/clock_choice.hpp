#pragma once

// Which of a table's columns are its clock.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/clock.hpp>
#include <neurite/table/clock_columns.hpp>
#include <neurite/table/column_names.hpp>
#include <neurite/table/column_profile.hpp>
#include <neurite/table/table.hpp>
#include <neurite/table/timeline.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::tables {

/// How some times move down the rows of each record.
struct time_movement {
    double rises = 0;
    double falls = 0;
    double present = 0;
    /// The times that differ, counted within each record.
    double distinct = 0;
    /// Of the steps between those in order of size, the most that are equal.
    double even = 0;

    time_movement(const std::vector<double>& times, const std::vector<timed_rows>& records) {
        for (const timed_rows& record : records) {
            std::vector<double> own;
            for (const std::size_t row : record.rows) {
                if (is_finite(times[row])) {
                    rises += !own.empty() && times[row] > own.back() ? 1 : 0;
                    falls += !own.empty() && times[row] < own.back() ? 1 : 0;
                    own.push_back(times[row]);
                }
            }
            present += static_cast<double>(own.size());
            tally_steps(distinct_values(std::move(own)));
        }
    }

    [[nodiscard]] bool moves() const { return rises + falls > 0; }
    [[nodiscard]] bool monotonic() const { return moves() && (rises == 0 || falls == 0); }
    /// Whether it runs one way but for some fresh starts. A setting that is changed twice does too, but seldom moves.
    [[nodiscard]] bool runs() const {
        return 20 * (rises + falls) > present && 4 * std::min<double>(rises, falls) < std::max<double>(rises, falls);
    }
    [[nodiscard]] bool mostly_distinct() const { return 2 * distinct > present; }
    /// Whether each row has a time of its own, on steps that are nearly all equal.
    [[nodiscard]] bool evenly_spaced() const { return distinct == present && 10 * even >= 9 * present; }

private:
    void tally_steps(const std::vector<value_count>& values) {
        constexpr double rounding = 0.01;
        distinct += static_cast<double>(values.size());
        std::vector<double> steps;
        for (std::size_t k = 1; k < values.size(); ++k) {
            steps.push_back(values[k].value - values[k - 1].value);
        }
        std::ranges::sort(steps);
        even += 1 + static_cast<double>(std::ranges::count_if(steps, [&](double step) {
                    return std::abs(step - steps[steps.size() / 2]) <= rounding * step;
                }));
    }
};

/// Finds the clock among the columns that are not `taken`: dates, with any time of day beside them; a calendar in
/// parts; a number that is named as a time; or failing those a count of the rows.
class clock_choice {
public:
    /// @throws error if there is none, though a column looks like one.
    clock_choice(const table& data, const std::vector<bool>& taken, const std::vector<timed_rows>& records)
        : m_data{data}, m_records{records}, m_timely(taken.size()) {
        for (std::size_t k = 0; k < taken.size(); ++k) {
            m_timely[k] = !taken[k] && classify(data.columns()[k]);
        }
        std::vector<table_clock> candidates;
        for (const time_field& date : m_dates) {
            candidates.push_back(with_finer_parts({{date}}));
        }
        if (m_parts.contains(time_part::year) || m_parts.contains(time_part::day)) {
            if (const table_clock joined = from_parts(); joined.parts.size() > 1 && movement(joined).moves()) {
                candidates.push_back(joined);
            }
        }
        for (const time_field& number : m_numbers) {
            candidates.push_back({{number}});
        }
        choose(std::move(candidates));
    }

    [[nodiscard]] const table_clock& clock() const { return m_clock; }
    /// Whether a column tells the time or counts the rows, be it in the clock or not.
    [[nodiscard]] bool is_timely(std::size_t k) const { return m_timely[k]; }

private:
    [[nodiscard]] time_movement movement(const table_clock& clock) const { return {clock.times(m_data), m_records}; }

    /// Notes what a column may be to the clock, and returns whether it is anything.
    bool classify(const column& each) {
        const column_name name{each.name};
        std::vector<double> values;
        for (std::size_t row = 0; row < each.size(); ++row) {
            values.push_back(each.missing(row) ? not_a_number() : number_of_time(each, row));
        }
        const time_movement moves{values, m_records};
        const column_profile has{each};
        if (each.type == column_type::text && 2 * moves.present <= static_cast<double>(has.present)) {
            const auto is_date = [](const std::string& cell) { return date_in(cell).any() || date_in(cell).partial; };
            const bool dated = 2 * static_cast<std::size_t>(std::ranges::count_if(each.texts, is_date)) > has.present;
            if ((dated || name.tells_time()) && 2 * has.distinct * m_records.size() > has.present) {
                m_unread.push_back(&each);
            }
            return false;
        }
        if (!moves.moves()) {
            return name.calendar_part() && note_part(each, values, moves); // Such as one year, beside its months.
        }
        if (each.type == column_type::date) {
            if (holds_times_of_day(each)) {
                note_cyclic({each.name, time_part::time_of_day}, moves);
            } else {
                m_dates.push_back({each.name, time_part::date});
            }
            return true;
        }
        if (const auto packing = packing_of(each, values);
            packing && (name.tells_time() || moves.runs() || each.type == column_type::text)) {
            m_dates.push_back({each.name, *packing});
            return true;
        }
        if (note_part(each, values, moves)) {
            return true;
        }
        if (each.type == column_type::text) {
            m_unread.push_back(&each);
            return false;
        }
        // "T" may be a temperature, and "dwell time" a setting.
        if (name.tells_time() && (moves.runs() || moves.evenly_spaced())) {
            m_numbers.push_back({each.name});
            return true;
        }
        const bool index = each.source.unnamed || each.name.starts_with("Unnamed") || name.may_count() ||
                           name.identifies() || name.names_index() || (name.wordless() && moves.evenly_spaced());
        if (index && moves.falls == 0 && moves.distinct == moves.present && (has.numbered || name.wordless())) {
            m_counters.push_back({each.name});
            return true;
        }
        return false;
    }

    /// The way in which every value of a column packs a date, if there is one.
    [[nodiscard]] std::optional<time_part> packing_of(const column& each, const std::vector<double>& values) const {
        constexpr std::array numeric{time_part::year_quarter, time_part::year_month, time_part::year_week,
                                     time_part::year_month_day};
        constexpr double earliest = -62'091; // 1800
        constexpr double latest = 84'006;    // 2200
        for (const time_part part : each.type == column_type::text ? std::vector{time_part::month_and_year}
                                                                   : std::vector(numeric.begin(), numeric.end())) {
            const std::vector<double> days = table_clock{{{each.name, part}}}.times(m_data);
            bool valid = true;
            for (std::size_t row = 0; row < days.size() && valid; ++row) {
                valid = is_nan(values[row]) || (is_finite(days[row]) && days[row] >= earliest && days[row] <= latest);
            }
            if (valid && (part != time_part::month_and_year || is_monthly(days))) {
                return part;
            }
        }
        return std::nullopt;
    }

    /// Jan-15 may also be the 15th of January. Read as years, such days would seldom be a month or a quarter apart, and
    /// would have years of one digit.
    [[nodiscard]] static bool is_monthly(const std::vector<double>& days) {
        constexpr double quarter = 92;
        constexpr double years_of_a_month = 28;
        const std::vector<value_count> sorted = distinct_values(days);
        std::size_t close = 0;
        for (std::size_t k = 1; k < sorted.size(); ++k) {
            close += sorted[k].value - sorted[k - 1].value <= quarter ? 1U : 0U;
        }
        const bool fills_a_month =
            calendar_date(sorted.front().value).year() == std::chrono::year{2001} &&
            static_cast<int>(calendar_date(sorted.back().value).year()) >= 2000 + years_of_a_month;
        return 10 * close >= 9 * (sorted.size() - 1) && !fills_a_month;
    }

    /// Whether a column is named as a part of the calendar, and has the values of one.
    bool note_part(const column& each, const std::vector<double>& values, const time_movement& moves) {
        struct range {
            double least, least_top, most;
        };
        constexpr std::array<range, 8> ranges{{{1000, 1000, 9999},
                                               {1, 4, 4},
                                               {1, 12, 12},
                                               {1, 52, 53},
                                               {0, 7, 366},
                                               {0, 20, 24},
                                               {0, 30, 59},
                                               {0, 30, 60}}};
        const auto rank =
            each.type == column_type::text ? std::optional<std::size_t>{2} : column_name{each.name}.calendar_part();
        const std::vector<value_count> sorted = distinct_values(values);
        const bool plain_name = each.type == column_type::text || column_name{each.name}.words() == 1;
        if (!rank || !plain_name || sorted.empty() || sorted.front().value < ranges.at(*rank).least ||
            sorted.back().value > ranges.at(*rank).most ||
            !std::ranges::all_of(sorted, is_whole, &value_count::value)) {
            return false;
        }
        const auto part = static_cast<time_part>(*rank);
        if (part == time_part::year || moves.monotonic() || sorted.back().value < ranges.at(*rank).least_top) {
            if (moves.moves() && each.type != column_type::text) {
                m_numbers.push_back({each.name});
            }
            m_parts.try_emplace(part, each.name);
        } else {
            note_cyclic({each.name, part}, moves);
        }
        return true;
    }

    /// A part that comes round again is no clock by itself, but it shows which way the rows run.
    void note_cyclic(const time_field& field, const time_movement& moves) {
        m_parts.try_emplace(field.part, field.name);
        if (moves.monotonic()) {
            m_numbers.push_back(field);
        } else if (moves.runs() && moves.falls > moves.rises) {
            m_unread.push_back(&m_data[field.name]);
        }
    }

    void add_if_there(table_clock& clock, time_part part) const {
        if (m_parts.contains(part)) {
            clock.parts.push_back({m_parts.at(part), part});
        }
    }

    /// Adds the parts of a day while times repeat.
    [[nodiscard]] table_clock with_finer_parts(table_clock clock) const {
        for (const time_part part : {time_part::time_of_day, time_part::hour, time_part::minute, time_part::second}) {
            if (!movement(clock).mostly_distinct() && !clock.has(time_part::time_of_day)) {
                add_if_there(clock, part);
            }
        }
        return clock;
    }

    [[nodiscard]] table_clock from_parts() const {
        table_clock clock;
        add_if_there(clock, time_part::year);
        if (!clock.parts.empty()) {
            const bool monthly = m_parts.contains(time_part::month);
            const bool weekly = m_parts.contains(time_part::week) && !(monthly && m_parts.contains(time_part::day));
            add_if_there(clock, weekly ? time_part::week : monthly ? time_part::month : time_part::quarter);
        } else if (m_parts.contains(time_part::month) || !movement({{{m_parts.at(time_part::day)}}}).monotonic()) {
            return {};
        }
        if (clock.parts.empty() || !movement(clock).mostly_distinct()) {
            add_if_there(clock, time_part::day);
        }
        return with_finer_parts(std::move(clock));
    }

    /// The first that tells the rows apart. One whose times repeat is still the clock if no other does, and will refuse
    /// them.
    void choose(std::vector<table_clock> candidates) {
        const auto best =
            std::ranges::find_if(candidates, [&](const table_clock& each) { return movement(each).mostly_distinct(); });
        if (best != candidates.end()) {
            m_clock = *best;
        } else if (!m_unread.empty()) {
            const column& unread = *m_unread.front();
            fail(
                cited(unread.name), " looks like the clock, but with cells such as ", cited(unread.label(0)),
                " it does not tell the order of the rows: write dates as 2024-12-31, or ignore that column to take the "
                "rows as they stand, oldest first");
        } else if (!candidates.empty()) {
            m_clock = candidates.front();
        } else if (!m_counters.empty()) {
            m_clock.parts = {m_counters.front()};
        }
    }

    const table& m_data;
    const std::vector<timed_rows>& m_records;
    std::vector<bool> m_timely;
    std::vector<time_field> m_dates, m_numbers, m_counters;
    std::map<time_part, std::string> m_parts;
    std::vector<const column*> m_unread;
    table_clock m_clock;
};

} // namespace neurite::detail::tables
