#pragma once

// From a table's column of times to whole steps.

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail {

/// What a clock counts evenly.
enum class time_unit : unsigned char { number, day, working_day, month };

constexpr std::array<std::string_view, 4> names_of(time_unit /*any*/) {
    return {"number", "day", "working_day", "month"};
}

inline constexpr double days_in_week = 7;
inline constexpr double working_days_in_week = 5;
inline constexpr double months_in_year = 12;
/// Day 0 was a Thursday.
inline constexpr double first_monday = -3;
/// std::chrono's calendar ends in the year 32767.
inline constexpr double last_day = 1e7;

inline std::chrono::year_month_day calendar_date(double days) {
    return std::chrono::sys_days{
        std::chrono::days{static_cast<int>(std::floor(std::clamp(days, -last_day, last_day)))}};
}

/// From 0 on a Monday.
inline double day_of_week(double days) {
    return days - first_monday - (days_in_week * std::floor((days - first_monday) / days_in_week));
}

/// The column that times a series. With no name, the rows are taken to be a step apart.
struct series_clock {
    std::string name{};
    /// If `name` has years, a column that may have the months or quarters within them, from 1 to `parts`.
    std::string part_name{};
    double parts = 1;
    time_unit unit = time_unit::number;
    /// In that unit.
    double step = 1;
    /// The time of the last row that was learned from, as `times` gives it.
    double last = 0;

    template <class Self, class Visit>
    static void fields(Self& self, Visit visit) {
        visit("name", self.name);
        visit("part_name", self.part_name);
        visit("parts", self.parts);
        visit("unit", self.unit);
        visit("step", self.step);
        visit("last", self.last);
    }

    /// Whether a table has this clock. If not, its rows are taken to be a step apart.
    [[nodiscard]] bool is_in(const table& rows) const {
        const auto has = [&](const std::string& wanted, column_type type) {
            return std::ranges::any_of(rows.columns(), [&](const column& each) {
                return folded(each.name) == folded(wanted) && each.type == type;
            });
        };
        return !name.empty() && has(name, unit == time_unit::number ? column_type::number : column_type::date) &&
               (part_name.empty() || has(part_name, column_type::number));
    }

    [[nodiscard]] std::vector<double> times(const table& rows) const {
        std::vector<double> all = rows[name].numbers;
        if (!part_name.empty()) {
            std::ranges::transform(all, rows[part_name].numbers, all.begin(),
                                   [&](double year, double part) { return (year * parts) + part - 1; });
        }
        return all;
    }

    /// A time as a count of the unit.
    [[nodiscard]] double count(double time) const {
        if (unit == time_unit::month) {
            const auto date = calendar_date(time);
            return (months_in_year * static_cast<int>(date.year())) + static_cast<unsigned>(date.month());
        }
        if (unit == time_unit::working_day) {
            return (working_days_in_week * std::floor((time - first_monday) / days_in_week)) + day_of_week(time);
        }
        return time;
    }

    /// The time so many steps after another. The last day of a month leads to the last days of others.
    [[nodiscard]] double after(double time, std::size_t steps) const {
        namespace chrono = std::chrono;
        const double span = step * static_cast<double>(steps);
        if (unit == time_unit::month) {
            const auto date = calendar_date(time);
            const auto month =
                (date.year() / date.month()) + chrono::months{static_cast<int>(std::min<double>(span, 1e5))};
            const chrono::day end = (month / chrono::last).day();
            const bool at_end = date.day() == (date.year() / date.month() / chrono::last).day() || date.day() > end;
            const chrono::sys_days then = month / (at_end ? end : date.day());
            return static_cast<double>(then.time_since_epoch().count()) + (time - std::floor(time));
        }
        if (unit == time_unit::working_day) {
            const double weekends = std::floor((day_of_week(time) + span) / working_days_in_week);
            return time + span + (weekends * (days_in_week - working_days_in_week));
        }
        return time + span;
    }

    /// The columns of the times that follow one.
    [[nodiscard]] table following(double time, std::size_t steps) const {
        column whole{name, unit == time_unit::number ? column_type::number : column_type::date};
        column part{part_name};
        for (std::size_t k = 1; k <= steps; ++k) {
            const double then = after(time, k);
            whole.numbers.push_back(part_name.empty() ? then : std::floor(then / parts));
            part.numbers.push_back(then - (whole.numbers.back() * parts) + 1);
        }
        table made;
        for (const column& each : {whole, part}) {
            if (!each.name.empty()) {
                made.add(each);
            }
        }
        return made;
    }

    /// The steps in the calendar's shortest cycle of two or more: an hour's are a day, and a month's a year. 0 if the
    /// clock tells of none.
    [[nodiscard]] std::size_t calendar_season() const {
        constexpr double weeks_in_year = 52;
        std::vector<double> cycles;
        if (!part_name.empty()) {
            cycles = {parts};
        } else if (unit == time_unit::day) {
            cycles = {1, days_in_week, weeks_in_year * days_in_week};
        } else if (unit != time_unit::number) {
            cycles = {unit == time_unit::month ? months_in_year : working_days_in_week};
        }
        for (const double cycle : cycles) {
            if (const double steps = std::round(cycle / step); steps >= 2 && steps < last_day) {
                return static_cast<std::size_t>(steps);
            }
        }
        return 0;
    }

    /// The step at which each row falls, from 0.
    /// @throws error, with the line, at a time that is missing, is out of order, or falls between steps.
    [[nodiscard]] std::vector<std::size_t> steps_of(const table& rows) const {
        constexpr double jitter = 0.25;
        constexpr double longest_gap = 1e9;
        std::vector<std::size_t> steps = indices(rows.rows());
        if (!is_in(rows)) {
            return steps;
        }
        const std::vector<double> all = times(rows);
        for (std::size_t row = 0; row < all.size(); ++row) {
            if (!is_finite(all[row])) {
                fail(rows.place(row), ": there is no time in ", cited(name));
            }
            if (row == 0) {
                continue;
            }
            const double apart = (count(all[row]) - count(all[row - 1])) / step;
            if (!(apart > 0)) {
                fail(rows.place(row), ": ", cited(name), apart < 0 ? " goes back in time" : " repeats the time before",
                     ", but a series needs one row for each time, in order");
            }
            const double whole = std::clamp(std::round(apart), 1.0, longest_gap);
            if (std::abs(apart - whole) > jitter) {
                fail(rows.place(row), ": the time steps are uneven, as ", cited(name), " moves on by ",
                     digits(apart, 3),
                     " usual steps; resample the series, or ignore that column to take the rows as even");
            }
            steps[row] = steps[row - 1] + static_cast<std::size_t>(whole);
        }
        return steps;
    }

    /// Sets the unit, the step and the last time from a table's rows.
    void measure(const table& rows) {
        constexpr double mean_month = 365.25 / months_in_year;
        constexpr std::size_t telling_rows = 10; // So many days in a row would have met a weekend.
        std::vector<double> all = times(rows);
        std::erase_if(all, [](double time) { return !is_finite(time); });
        last = all.back();
        unit = rows[name].type == column_type::date ? time_unit::day : time_unit::number;
        step = usual_step(all);
        if (unit == time_unit::number) {
            return;
        }
        const double months = std::round(step / mean_month);
        const bool in_days = std::ranges::all_of(all, [&](double day) { return std::fmod(day - last, step) == 0; });
        if (months >= 1 && std::abs(step - (months * mean_month)) < 1 && (!in_days || months >= months_in_year)) {
            unit = time_unit::month;
            step = months;
        } else if (std::abs(step - 1) < 0.5 / days_in_week && all.size() >= telling_rows &&
                   std::ranges::all_of(all, [](double day) { return day_of_week(day) < working_days_in_week; })) {
            unit = time_unit::working_day;
        }
    }

private:
    /// The mean of the steps that are near their median, so that neither gaps nor jitter move it.
    static double usual_step(const std::vector<double>& all) {
        std::vector<double> steps;
        for (std::size_t k = 1; k < all.size(); ++k) {
            if (all[k] > all[k - 1]) {
                steps.push_back(all[k] - all[k - 1]);
            }
        }
        if (steps.empty()) {
            return 1;
        }
        std::ranges::sort(steps);
        const double median = steps[(steps.size() - 1) / 2];
        std::erase_if(steps, [&](double each) { return std::abs(each - median) > median / 4; });
        double excess = 0;
        for (const double each : steps) {
            excess += each - median;
        }
        return median + (excess / static_cast<double>(steps.size()));
    }
};

} // namespace neurite::detail
