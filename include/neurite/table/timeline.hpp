#pragma once

// A table's rows as records in time: which belong together, in what order, and on which step each falls.

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/calendar.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/clock.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace neurite::detail::tables {

/// The rows of one experiment or series.
struct timed_rows {
    /// Its value in the column of groups.
    std::string label{};
    std::vector<std::size_t> rows{};
    /// For each row, once they are in order of time. There are no times without a clock.
    std::vector<double> times{};
    std::vector<std::size_t> steps{};

    /// Drops the rows before the one at place `first`, and those from place `end`.
    void keep(std::size_t first, std::size_t end) {
        const auto cut = [&](auto& all) {
            if (!all.empty()) {
                all = {all.data() + first, all.data() + end};
            }
        };
        cut(rows);
        cut(times);
        cut(steps);
    }
};

/// The rows of each value of a column, in the order in which those first come. With no name, all rows are one.
/// @throws error at a row that has no value.
inline std::vector<timed_rows> rows_by_group(const table& data, const std::string& groups) {
    if (groups.empty()) {
        return {{.rows = indices(data.rows())}};
    }
    const column& labels = data[groups];
    const category_list known{labels};
    std::vector<std::string> spellings(known.all.size());
    std::ranges::transform(known.all, spellings.begin(), &category::label);
    const label_index place_of{spellings, known.exact_case};
    std::vector<timed_rows> records;
    std::map<std::size_t, std::size_t> record_of;
    for (std::size_t row = 0; row < data.rows(); ++row) {
        if (labels.missing(row)) {
            fail(data.place(row), ": there is no group in ", cited(labels.name));
        }
        const auto [found, added] = record_of.try_emplace(place_of(labels.label(row)), records.size());
        if (added) {
            records.push_back({labels.label(row)});
        }
        records[found->second].rows.push_back(row);
    }
    return records;
}

/// A clock, and the calendar that its times keep.
struct timeline {
    table_clock clock{};
    detail::tables::calendar calendar{};

    static void fields(auto& self, auto visit) {
        visit("clock", self.clock);
        visit("calendar", self.calendar);
    }

    /// The calendar of a table's records. Local time is kept where rows follow the day; finer steps that go on through
    /// the night are even only in UTC.
    static timeline of(const table& data, const table_clock& clock, const std::vector<timed_rows>& records) {
        timeline found{clock};
        if (clock.parts.empty()) {
            return found;
        }
        for (const bool local : {true, false}) {
            found.clock.local = local;
            std::vector<std::vector<double>> times;
            for (const timed_rows& each : found.sorted(data, records)) {
                times.push_back(each.times);
            }
            found.calendar = calendar::of(times, clock.counts_days());
            if (!found.has_fine_steps() || found.calendar.cycle > 0) {
                break;
            }
        }
        return found;
    }

    /// Puts each record's rows in order of time, and finds their steps. In a table without the clock, rows are a step
    /// apart. The two passes through the hour that repeats in autumn share their steps.
    /// @throws error, with the line, at a time that is missing, repeats, or falls between steps.
    [[nodiscard]] std::vector<timed_rows> arranged(const table& data, std::vector<timed_rows> records) const {
        if (!clock.is_in(data)) {
            for (timed_rows& each : records) {
                each.steps = indices(each.rows.size());
            }
            return records;
        }
        records = sorted(data, std::move(records));
        for (timed_rows& each : records) {
            for (std::size_t k = 0; k < each.rows.size(); ++k) {
                each.steps.push_back(k == 0 ? 0 : each.steps.back() + steps_before(data, each, k));
            }
        }
        return records;
    }

    /// The whole steps from an earlier time to that of a row, which are 1 or more.
    /// @throws error, with the line, if the row falls between steps.
    [[nodiscard]] std::size_t steps_between(double earlier, double time, const table& data, std::size_t row) const {
        constexpr double longest_gap = 1e9;
        const double apart = calendar.position(time) - calendar.position(earlier);
        if (!is_finite(apart)) {
            fail(data.place(row), ": by ", listed(clock.names()),
                 ", this row or the one before is at a time of the day, week or year that the record never has");
        }
        const double whole = std::clamp(std::round(apart), 1.0, longest_gap);
        if (std::abs(apart - whole) > calendar::jitter) {
            fail(data.place(row), ": the time steps are uneven, as ", listed(clock.names()), " moves on by ",
                 digits(apart, 3),
                 " usual steps; resample the series, or ignore that column to take the rows as even. ",
                 several_records);
        }
        return static_cast<std::size_t>(whole);
    }

private:
    static constexpr const char* several_records =
        "If the table holds several records, name the column that tells them apart by .groups (--groups)";

    [[nodiscard]] bool has_fine_steps() const { return calendar.unit == time_unit::day && calendar.step < 0.5; }

    [[nodiscard]] std::vector<timed_rows> sorted(const table& data, std::vector<timed_rows> records) const {
        const std::vector<double> times = clock.times(data);
        for (timed_rows& each : records) {
            for (const std::size_t row : each.rows) {
                if (!is_finite(times[row])) {
                    fail(data.place(row), ": there is no time in ", listed(clock.names()),
                         ", or it is not written as the others are");
                }
            }
            if (!each.rows.empty() && times[each.rows.back()] < times[each.rows.front()]) {
                std::ranges::reverse(each.rows);
            }
            std::ranges::stable_sort(each.rows, {}, [&](std::size_t row) { return times[row]; });
            for (const std::size_t row : each.rows) {
                each.times.push_back(times[row]);
            }
        }
        return records;
    }

    /// Clocks go back by an hour in the night, in the autumn of either hemisphere.
    [[nodiscard]] bool may_repeat(double time) const {
        const double hour = (time - std::floor(time)) * hours_in_day;
        const auto month = static_cast<unsigned>(calendar_date(time).month());
        const bool autumn = month == 3 || month == 4 || (month >= 9 && month <= 11);
        return calendar.unit == time_unit::day && calendar.step * hours_in_day < 1 + calendar::jitter && autumn &&
               (hour < 4 || hour > 22.9);
    }

    [[nodiscard]] std::size_t steps_before(const table& data, const timed_rows& record, std::size_t k) const {
        const std::vector<double>& times = record.times;
        if (times[k] > times[k - 1]) {
            return steps_between(times[k - 1], times[k], data, record.rows[k]);
        }
        // Of the same time there are two, and from an hour later there is one again.
        const auto later =
            std::lower_bound(times.begin(), times.end(), times[k] + (1 / hours_in_day) - (calendar.step / 2));
        const bool once = (k < 2 || times[k - 2] < times[k]) && (times.end() - later < 2 || later[0] < later[1]);
        if (!once || !may_repeat(times[k])) {
            const auto [first, second] = std::minmax(record.rows[k - 1], record.rows[k]);
            fail(data.place(second), ": ", listed(clock.names()), " repeats the time of ", data.place(first),
                 ", but a series has one row for each time. ", several_records);
        }
        return 0;
    }
};

} // namespace neurite::detail::tables
