#pragma once

// From times to whole steps and back: how far apart a record's rows are, and when it has none.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/table/clock.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

namespace neurite::detail::tables {

/// What a calendar counts evenly.
enum class time_unit : unsigned char { number, day, month };

constexpr std::array<std::string_view, 3> names_of(time_unit /*any*/) { return {"number", "day", "month"}; }

/// The rising times of each of some records.
using record_times = std::span<const std::vector<double>>;

struct calendar {
    time_unit unit = time_unit::number;
    /// In that unit.
    double step = 1;
    /// Where months are counted, the day on which a row falls. 31 is the last.
    std::size_t day_of_month = 1;
    /// If rows keep to certain times, such as working days or opening hours, the steps after which those come round.
    std::size_t cycle = 0;
    /// Those times, as rising steps from the start of a cycle.
    std::vector<std::size_t> open{};
    /// The start of one cycle, in the unit.
    double origin = 0;

    /// The share of a step by which a time may be off.
    static constexpr double jitter = 0.25;

    static void fields(auto& self, auto visit) {
        visit("unit", self.unit);
        visit("step", self.step);
        visit("day_of_month", self.day_of_month);
        visit("cycle", self.cycle);
        visit("open", self.open);
        visit("origin", self.origin);
    }

    void check() const {
        require(step > 0 && day_of_month >= 1 && day_of_month <= last_of_month,
                "the time step must be positive, and on a day of the month");
        require(open.empty()
                    ? cycle == 0
                    : open.back() < cycle && std::ranges::adjacent_find(open, std::greater_equal{}) == open.end(),
                "the open times must rise within their cycle");
    }

    /// The calendar that some times keep. They are days if `dated`.
    static calendar of(record_times records, bool dated) {
        calendar found{.unit = dated ? time_unit::day : time_unit::number, .step = usual_step(records)};
        if (dated) {
            found.count_months_if_even(records);
            found.find_cycle(records);
        }
        return found;
    }

    /// A time in steps, of which closed times take none. It is NaN at one of those.
    [[nodiscard]] double position(double time) const {
        const double steps = (count(time) - origin) / step;
        if (cycle == 0) {
            return steps;
        }
        const double turns = std::floor(std::round(steps) / static_cast<double>(cycle));
        const auto found = std::ranges::lower_bound(open, phase_of(steps));
        if (found == open.end() || *found != phase_of(steps)) {
            return not_a_number();
        }
        return (turns * static_cast<double>(open.size())) + static_cast<double>(found - open.begin()) +
               (steps - std::round(steps));
    }

    /// The time so many steps after an open one.
    [[nodiscard]] double after(double time, std::size_t steps) const {
        auto span = static_cast<double>(steps);
        if (cycle > 0) {
            const std::size_t phase = phase_of((count(time) - origin) / step);
            const auto later = static_cast<std::size_t>(std::ranges::lower_bound(open, phase) - open.begin()) + steps;
            const std::size_t turns = later / open.size();
            span = static_cast<double>((turns * cycle) + open[later % open.size()]) - static_cast<double>(phase);
        }
        if (unit != time_unit::month) {
            return time + (span * step);
        }
        namespace chrono = std::chrono;
        constexpr double most_months = 1e5;
        const auto date = calendar_date(time);
        const auto month =
            (date.year() / date.month()) + chrono::months{static_cast<int>(std::min<double>(span * step, most_months))};
        const chrono::sys_days then = month / std::min<chrono::day>((month / chrono::last).day(),
                                                                    chrono::day{static_cast<unsigned>(day_of_month)});
        return static_cast<double>(then.time_since_epoch().count()) + (time - std::floor(time));
    }

    /// The steps in the shortest cycle of two or more: an hour's are a day, and a month's a year. 0 if there is none.
    [[nodiscard]] std::size_t season() const {
        constexpr double weeks_in_year = 52;
        if (cycle > 0) {
            return open.size() > 1 ? open.size() : 0;
        }
        std::vector<double> lengths = cycles();
        if (unit == time_unit::day) {
            lengths.push_back(weeks_in_year * days_in_week);
        }
        for (const double length : lengths) {
            if (const double steps = std::round(length / step); steps >= 2 && steps <= longest_cycle) {
                return static_cast<std::size_t>(steps);
            }
        }
        return 0;
    }

    /// Takes the day of the month from some times.
    void fall_on_days_of(const std::vector<double>& times) {
        std::vector<unsigned> days;
        bool at_ends = true;
        for (const double time : times) {
            days.push_back(static_cast<unsigned>(calendar_date(time).day()));
            at_ends = at_ends && calendar_date(time + 1).day() == std::chrono::day{1};
        }
        std::ranges::sort(days);
        day_of_month = at_ends ? last_of_month : days[days.size() / 2];
    }

private:
    static constexpr std::size_t last_of_month = 31;
    static constexpr double longest_cycle = 1e6;

    [[nodiscard]] double count(double time) const {
        if (unit != time_unit::month) {
            return time;
        }
        const auto date = calendar_date(time);
        return (months_in_year * static_cast<int>(date.year())) + static_cast<unsigned>(date.month());
    }

    [[nodiscard]] std::vector<double> cycles() const {
        if (unit == time_unit::number) {
            return {};
        }
        return unit == time_unit::month ? std::vector{months_in_year} : std::vector{1.0, days_in_week};
    }

    [[nodiscard]] std::size_t phase_of(double steps) const {
        const auto length = static_cast<double>(cycle);
        return static_cast<std::size_t>(std::round(steps) - (length * std::floor(std::round(steps) / length)));
    }

    /// The mean of the steps that are near their median, so that neither gaps nor jitter move it. Where nearly all are
    /// the median itself, the rest are such as a change of the clocks, and are left out too.
    static double usual_step(record_times records) {
        constexpr double rounding = 1e-4;
        constexpr double nearly_all = 0.9;
        std::vector<double> steps;
        for (const std::vector<double>& times : records) {
            for (std::size_t k = 1; k < times.size(); ++k) {
                if (times[k] > times[k - 1]) {
                    steps.push_back(times[k] - times[k - 1]);
                }
            }
        }
        if (steps.empty()) {
            return 1;
        }
        std::ranges::sort(steps);
        const double median = steps[(steps.size() - 1) / 2];
        const auto off_by = [median](double share) {
            return [=](double each) { return std::abs(each - median) > share * median; };
        };
        std::erase_if(steps, off_by(jitter));
        if (static_cast<double>(std::ranges::count_if(steps, off_by(rounding))) <
            (1 - nearly_all) * static_cast<double>(steps.size())) {
            std::erase_if(steps, off_by(rounding));
        }
        double excess = 0;
        for (const double each : steps) {
            excess += each - median;
        }
        return median + (excess / static_cast<double>(steps.size()));
    }

    /// Steps of about a month are months, unless they are all of the same days, as four weeks are.
    void count_months_if_even(record_times records) {
        constexpr double mean_month = 365.25 / months_in_year;
        constexpr double unevenness = 2; // In days.
        const double months = std::round(step / mean_month);
        std::vector<double> all;
        bool in_days = true;
        for (const std::vector<double>& times : records) {
            all.insert(all.end(), times.begin(), times.end());
            in_days =
                in_days && std::ranges::all_of(times, [&](double day) { return std::fmod(day - times[0], step) == 0; });
        }
        if (months >= 1 && std::abs(step - (months * mean_month)) < unevenness &&
            (!in_days || months >= months_in_year)) {
            unit = time_unit::month;
            step = months;
            fall_on_days_of(all);
        }
    }

    /// How many steps lack a row. There is no answer if a time falls between steps.
    [[nodiscard]] std::optional<double> gaps(record_times records) const {
        double missing = 0;
        for (const std::vector<double>& times : records) {
            for (std::size_t k = 1; k < times.size(); ++k) {
                const double apart = position(times[k]) - position(times[k - 1]);
                if (!is_finite(apart) || std::abs(apart - std::round(apart)) > jitter) {
                    return std::nullopt;
                }
                missing += std::max<double>(std::round(apart) - 1, 0);
            }
        }
        return missing;
    }

    /// The times that never have a row are closed, if that explains most of the gaps, and they came round often enough
    /// to tell. Closing more than the shortest cycle does must explain most of those that are left.
    void find_cycle(record_times records) {
        constexpr double least_turns = 1.5;
        constexpr double same_step = 0.01;
        const calendar plain = *this;
        for (const double length : cycles()) {
            const double steps = std::round(length / plain.step);
            if (steps < 2 || steps > longest_cycle || std::abs((steps * plain.step / length) - 1) > same_step) {
                continue;
            }
            calendar closing = plain;
            closing.step = length / steps;
            closing.cycle = static_cast<std::size_t>(steps);
            closing.origin = count(records.front().front());
            std::set<std::size_t> phases;
            double turns = 0;
            for (const std::vector<double>& times : records) {
                turns += (count(times.back()) - count(times.front())) / length;
                for (const double time : times) {
                    phases.insert(closing.phase_of((count(time) - closing.origin) / closing.step));
                }
            }
            closing.open.assign(phases.begin(), phases.end());
            const auto before = gaps(records);
            const auto now = closing.gaps(records);
            if (turns >= least_turns && before && now && 2 * *now < *before) {
                *this = closing;
            }
        }
    }
};

} // namespace neurite::detail::tables
