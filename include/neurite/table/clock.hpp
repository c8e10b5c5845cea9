#pragma once

// The columns that tell a table's time, between their cells and one number for each row.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/column_profile.hpp>
#include <neurite/table/csv/dates.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::tables {

/// What a column tells of the time. The first eight are in the order of `column_name::calendar_part`.
enum class time_part : unsigned char {
    year,
    quarter,
    month,
    week,
    day,
    hour,
    minute,
    second,
    count, ///< a plain number of anything
    date,
    time_of_day,
    year_quarter,   ///< 20194
    year_month,     ///< 201912
    year_week,      ///< 201952
    year_month_day, ///< 20191231
    month_and_year, ///< Dec-19
};

constexpr std::array<std::string_view, 16> names_of(time_part /*any*/) {
    return {"year",       "quarter",   "month",          "week",          "day",         "hour",
            "minute",     "second",    "count",          "date",          "time_of_day", "year_quarter",
            "year_month", "year_week", "year_month_day", "month_and_year"};
}

inline constexpr double days_in_week = 7;
inline constexpr double months_in_year = 12;
inline constexpr double hours_in_day = 24;

inline std::chrono::year_month_day calendar_date(double days) {
    constexpr double last_day = 1e7; // std::chrono's calendar ends in the year 32767.
    return std::chrono::sys_days{
        std::chrono::days{static_cast<int>(std::floor(std::clamp(days, -last_day, last_day)))}};
}

/// The number in a cell. A month's name is its place in the year, and Dec-19 is 201912. Other text is NaN.
inline double number_of_time(const column& from, std::size_t row) {
    if (from.type != column_type::text) {
        return from.numbers[row];
    }
    const date_parts parts{from.texts[row]};
    if (parts.shape == "M") {
        return parts.values[0];
    }
    if (parts.shape != "Mn" && parts.shape != "nM") {
        return not_a_number();
    }
    return (100 * full_year(parts.values.at(parts.shape.find('n')))) + parts.values.at(parts.shape.find('M'));
}

/// A moment as it is put together from its parts.
class moment {
public:
    void set(time_part part, double value) {
        switch (part) {
        case time_part::year: m_year = value; break;
        case time_part::quarter: m_month = (3 * value) - 2; break;
        case time_part::month: m_month = value; break;
        case time_part::week: m_week = value; break;
        case time_part::day: m_day = value; break;
        case time_part::hour: m_rest += value / hours_in_day; break;
        case time_part::minute: m_rest += 60 * value / seconds_per_day; break;
        case time_part::second: m_rest += value / seconds_per_day; break;
        case time_part::year_quarter: unpack(value, 10, time_part::year, time_part::quarter); break;
        case time_part::year_week: unpack(value, 100, time_part::year, time_part::week); break;
        case time_part::year_month_day: unpack(value, 100, time_part::year_month, time_part::day); break;
        case time_part::year_month:
        case time_part::month_and_year: unpack(value, 100, time_part::year, time_part::month); break;
        default: m_rest += value;
        }
    }

    /// With a year, the days since 1970, or NaN if there is no such date. With none, the sum of the parts.
    [[nodiscard]] double time() const {
        if (!m_year) {
            return m_day.value_or(0) + m_rest;
        }
        constexpr double last_year = 9999;
        for (const double part : {*m_year, m_month.value_or(1), m_week.value_or(1), m_day.value_or(1)}) {
            if (!is_finite(part) || part < 1 || part > last_year || !is_whole(part)) {
                return not_a_number();
            }
        }
        const auto year = static_cast<int>(*m_year);
        const auto day = static_cast<int>(m_day.value_or(1));
        const std::optional<double> first = m_week    ? monday_of(year, static_cast<int>(*m_week))
                                            : m_month ? days_of(year, static_cast<int>(*m_month), day)
                                                      : days_of(year, 1, 1, day - 1);
        return first.value_or(not_a_number()) + m_rest;
    }

private:
    void unpack(double value, double base, time_part high, time_part low) {
        set(high, std::floor(value / base));
        set(low, std::fmod(value, base));
    }

    std::optional<double> m_year, m_month, m_week, m_day;
    double m_rest = 0;
};

inline bool has_column(const table& rows, const std::string& name) {
    return std::ranges::any_of(rows.columns(), [&](const column& each) { return folded(each.name) == folded(name); });
}

struct time_field {
    std::string name;
    time_part part = time_part::count;

    static void fields(auto& self, auto visit) {
        visit("name", self.name);
        visit("part", self.part);
    }
};

/// Columns that together tell the time, from the coarsest. With none, rows are taken to be a step apart.
struct table_clock {
    std::vector<time_field> parts{};
    /// Whether dates that came with offsets from UTC are taken in their local time.
    bool local = false;

    static void fields(auto& self, auto visit) {
        visit("parts", self.parts);
        visit("local", self.local);
    }

    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> all(parts.size());
        std::ranges::transform(parts, all.begin(), &time_field::name);
        return all;
    }

    [[nodiscard]] bool has(time_part wanted) const { return std::ranges::count(parts, wanted, &time_field::part) > 0; }

    /// Whether its times are days, and not plain numbers.
    [[nodiscard]] bool counts_days() const { return !parts.empty() && !has(time_part::count); }

    /// Whether a table has its columns.
    [[nodiscard]] bool is_in(const table& rows) const {
        return !parts.empty() &&
               std::ranges::all_of(parts, [&](const time_field& each) { return has_column(rows, each.name); });
    }

    /// The time of each row, or NaN.
    [[nodiscard]] std::vector<double> times(const table& rows) const {
        std::vector<moment> moments(rows.rows());
        for (const auto& [name, part] : parts) {
            const column& from = rows[name];
            const bool dated = part == time_part::date || part == time_part::time_of_day;
            for (std::size_t row = 0; row < moments.size(); ++row) {
                const bool readable = dated == (from.type == column_type::date);
                moments[row].set(part, readable ? number_of_time(from, row) + (local ? from.source.utc_offset(row) : 0)
                                                : not_a_number());
            }
        }
        std::vector<double> all(moments.size());
        std::ranges::transform(moments, all.begin(), &moment::time);
        return all;
    }

    /// Its columns for some times, each of which is so many days ahead of UTC.
    [[nodiscard]] std::vector<column> columns(const std::vector<double>& times,
                                              const std::vector<double>& offsets) const {
        std::vector<column> made;
        for (const auto& [name, part] : parts) {
            column& to = made.emplace_back(column{name});
            for (const double time : times) {
                to.numbers.push_back(part_of(time, part));
            }
            if (part == time_part::date) {
                to.type = column_type::date;
                add_offsets(to, offsets);
            } else if (part == time_part::time_of_day || part == time_part::month_and_year) {
                to.type = column_type::text;
                for (const double value : std::exchange(to.numbers, {})) {
                    to.texts.push_back(part == time_part::time_of_day ? time_text(value) : month_text(value));
                }
            }
        }
        return made;
    }

private:
    [[nodiscard]] double part_of(double time, time_part part) const {
        const double seconds = std::round(time * seconds_per_day * 1000) / 1000; // A time just short of midnight is it.
        const double day = std::floor(seconds / seconds_per_day);
        const double of_day = seconds - (day * seconds_per_day);
        const bool weekly = has(time_part::week) || has(time_part::year_week);
        const double counted_day = weekly ? day + 3 : day; // A week is in the year of its Thursday.
        const auto date = calendar_date(counted_day);
        const int year = static_cast<int>(date.year());
        const double month = static_cast<unsigned>(date.month());
        const double of_year = counted_day - days_of(year, 1, 1).value_or(0);
        const bool has_month = has(time_part::month) || has(time_part::year_month_day);
        switch (part) {
        case time_part::year: return year;
        case time_part::quarter: return std::ceil(month / 3);
        case time_part::month: return month;
        case time_part::week: return std::floor(of_year / days_in_week) + 1;
        case time_part::day:
            return has_month ? static_cast<unsigned>(date.day()) : has(time_part::year) ? of_year + 1 : day;
        case time_part::hour: return std::floor(of_day / 3600);
        case time_part::minute: return std::fmod(std::floor(of_day / 60), 60);
        case time_part::second: return std::fmod(of_day, 60);
        case time_part::date: return parts.size() > 1 ? day : time;
        case time_part::time_of_day: return of_day / seconds_per_day;
        case time_part::year_quarter: return (10 * year) + part_of(time, time_part::quarter);
        case time_part::year_week: return (100 * year) + part_of(time, time_part::week);
        case time_part::year_month_day:
            return (100 * part_of(time, time_part::year_month)) + part_of(time, time_part::day);
        case time_part::year_month:
        case time_part::month_and_year: return (100 * year) + month;
        default: return time;
        }
    }

    void add_offsets(column& to, const std::vector<double>& offsets) const {
        if (std::ranges::all_of(offsets, [](double each) { return each == 0; })) {
            return;
        }
        for (std::size_t row = 0; row < offsets.size(); ++row) {
            to.source.utc_offsets.push_back(
                static_cast<std::int16_t>(std::lround(offsets[row] * column_source::minutes_per_day)));
            to.numbers[row] -= local ? offsets[row] : 0;
        }
    }

    static std::string time_text(double of_day) {
        const std::string stamp = date_text(of_day);
        return of_day == 0 ? "00:00:00" : stamp.substr(stamp.find('T') + 1);
    }

    static std::string month_text(double year_month) {
        const auto packed = static_cast<std::size_t>(year_month);
        std::string name{month_names.at((packed % 100) - 1).substr(0, 3)};
        name[0] = static_cast<char>(name[0] - 'a' + 'A');
        return text(name, "-", packed / 1000 % 10, packed / 100 % 10);
    }
};

} // namespace neurite::detail::tables
