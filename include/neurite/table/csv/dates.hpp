#pragma once

// How cells spell dates: 2024-02-01, 20240201, 2024-02, 2024Q1, 2024-W05, 1.2.2024, 01/02/24, 1 Feb 2024 and
// February 1, 2024. A time may follow a day.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/csv/times.hpp>
#include <neurite/table/format.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace neurite::detail::tables {

inline constexpr std::array date_orders{date_order::day_first, date_order::month_first, date_order::year_first,
                                        date_order::time_of_day};

/// Days since 1970-01-01, in each order that a cell can be read in. They are equal where its spelling leaves no doubt.
struct date_reading {
    std::optional<double> day_first{};
    std::optional<double> month_first{};
    std::optional<double> year_first{};
    std::optional<double> time_of_day{};
    /// The last two digits, where they may be the whole year.
    std::optional<int> short_year{};
    /// Whether the year may well come first, as in 24-02-01. With slashes or dots that has to be stated.
    bool dashed = false;
    /// Two parts with no year of four digits, as in 1-01 and Jan-20.
    bool partial = false;

    [[nodiscard]] bool any() const { return day_first || month_first || year_first || time_of_day; }

    [[nodiscard]] std::optional<double> in(date_order order) const {
        switch (order) {
        case date_order::month_first: return month_first;
        case date_order::year_first: return year_first;
        case date_order::time_of_day: return time_of_day;
        default: return day_first;
        }
    }
};

inline std::optional<double> days_of(int year, int month, int day, double fraction = 0) {
    const auto date = std::chrono::year{year} / month / day;
    if (month > 12 || day > 31 || !date.ok()) {
        return std::nullopt;
    }
    return static_cast<double>(std::chrono::sys_days{date}.time_since_epoch().count()) + fraction;
}

/// The Monday of a week of ISO 8601, whose first week holds the 4th of January.
inline std::optional<double> monday_of(int year, int week) {
    const std::chrono::sys_days fourth{std::chrono::year{year} / 1 / 4};
    const auto monday = fourth - (std::chrono::weekday{fourth} - std::chrono::Monday) + std::chrono::weeks{week - 1};
    const std::chrono::year_month_day thursday{monday + std::chrono::days{3}}; // A week is of its Thursday's year.
    return int{thursday.year()} == year ? std::optional{static_cast<double>(monday.time_since_epoch().count())}
                                        : std::nullopt;
}

/// As POSIX has it, 69 to 99 are of the 1900s.
constexpr int full_year(int two_digits) { return two_digits + (two_digits < 69 ? 2000 : 1900); }

/// 1 + the place of the name that a word of three letters or more begins, and otherwise 0.
template <std::size_t N>
int place_of_name(std::string_view word, const std::array<std::string_view, N>& names) {
    const auto found = std::ranges::find_if(names, [=](std::string_view name) { return name.starts_with(word); });
    return word.size() >= 3 && found != names.end() ? static_cast<int>(found - names.begin()) + 1 : 0;
}

inline constexpr std::array<std::string_view, 12> month_names{"january",   "february", "march",    "april",
                                                              "may",       "june",     "july",     "august",
                                                              "september", "october",  "november", "december"};
inline constexpr std::array<std::string_view, 7> weekday_names{"monday", "tuesday",  "wednesday", "thursday",
                                                               "friday", "saturday", "sunday"};

/// The first three parts of a cell, and what is left of it.
struct date_parts {
    /// A letter for each part: n for one or two digits, Y for four, M for a month's name, q, w and m for those letters,
    /// and ? for anything else.
    std::string shape;
    std::array<int, 3> values{};
    /// What follows the first part, if the same follows the second.
    char separator = 0;
    std::string_view rest;

    explicit date_parts(std::string_view date) {
        cell_scanner cell{date};
        if (cell_scanner ahead = cell; place_of_name(ahead.word(), weekday_names) > 0) {
            ahead.one_of(",");
            cell.rest = trimmed(ahead.rest);
        }
        while (shape.size() < values.size() && !cell.rest.empty() && !shape.ends_with('?')) {
            if (!shape.empty()) {
                const char next = cell.one_of("-/., ");
                separator = shape.size() == 1 || next == separator ? next : ' ';
                cell.skip_spaces();
            }
            scan_part(cell);
        }
        rest = cell.rest;
    }

private:
    void add(char kind, int value) {
        values.at(shape.size()) = value;
        shape += kind;
    }

    void scan_part(cell_scanner& cell) {
        const std::string_view digits = cell.digits();
        if (digits.size() == 8 && shape.empty()) {
            add('Y', value_of_digits(digits.substr(0, 4)));
            add('n', value_of_digits(digits.substr(4, 2)));
            add('n', value_of_digits(digits.substr(6)));
            separator = '-';
        } else if (digits.size() == 1 || digits.size() == 2 || digits.size() == 4) {
            add(digits.size() == 4 ? 'Y' : 'n', value_of_digits(digits));
            if (cell_scanner ahead = cell; is_one_of(ahead.word(), {"st", "nd", "rd", "th"})) {
                cell = ahead;
            }
        } else if (const std::string word = digits.empty() ? cell.word() : ""; is_one_of(word, {"q", "w", "m"})) {
            add(word[0], 0);
        } else {
            const int month = place_of_name(word, month_names);
            add(month > 0 ? 'M' : '?', month);
        }
    }
};

inline date_reading certain_date(std::optional<double> days) { return {days, days, days}; }

/// A date that is written in digits alone, at a fraction of its day.
inline date_reading numeric_date(const date_parts& parts, double time) {
    const auto [a, b, c] = parts.values;
    const std::string& shape = parts.shape;
    const bool dotted = parts.separator == '.'; // Nobody who writes dots puts the month first.
    if (shape == "Ynn") {
        return certain_date(days_of(a, b, c, time));
    }
    if (shape == "nnY") {
        return dotted ? certain_date(days_of(c, b, a, time))
                      : date_reading{days_of(c, b, a, time), days_of(c, a, b, time)};
    }
    if (shape == "nnn") {
        return {.day_first = days_of(full_year(c), b, a, time),
                .month_first = dotted ? std::nullopt : days_of(full_year(c), a, b, time),
                .year_first = days_of(full_year(a), b, c, time),
                .short_year = c,
                .dashed = parts.separator == '-'};
    }
    if (dotted || shape == "nn") {
        return {.partial = !dotted && std::min<int>(a, b) <= 12};
    }
    return certain_date(shape == "Yn" ? days_of(a, b, 1) : (shape == "nY" ? days_of(b, a, 1) : std::nullopt));
}

/// A date with the name of a month, or the letter of a quarter, a week or a month.
inline date_reading lettered_date(const date_parts& parts, double time) {
    const std::string& shape = parts.shape;
    const auto part = [&](char kind) { return parts.values.at(shape.find(kind)); };
    if (is_one_of(shape, {"YM", "MY", "YMn", "nMY", "MnY"})) {
        return certain_date(days_of(part('Y'), part('M'), shape.size() == 3 ? part('n') : 1, time));
    }
    if (is_one_of(shape, {"Yqn", "qnY", "nqY"})) {
        return certain_date(part('n') > 0 ? days_of(part('Y'), (3 * part('n')) - 2, 1) : std::nullopt);
    }
    if (shape == "Ymn" || shape == "Ywn") {
        return certain_date(shape == "Ymn" ? days_of(part('Y'), part('n'), 1) : monday_of(part('Y'), part('n')));
    }
    if (shape == "nMn" || shape == "Mnn") {
        const int last = parts.values[2];
        const auto days = days_of(full_year(last), part('M'), part('n'), time);
        return {days, days, days_of(full_year(part('n')), part('M'), last, time), std::nullopt, last};
    }
    return {.partial = shape == "Mn" || shape == "nM"};
}

inline date_reading date_in(std::string_view cell) {
    constexpr std::size_t shortest = 3;
    constexpr std::size_t longest = 48;
    if (cell.size() < shortest || cell.size() > longest) {
        return {};
    }
    if (cell[1] == ':' || cell[2] == ':') {
        // Before a dash, a time with no seconds begins a span such as 06:00-14:00.
        const bool span = cell.find('-') < cell.find(':', 3);
        return {.time_of_day = span ? std::nullopt : time_in(cell)};
    }
    const date_parts parts{cell};
    std::optional time{0.0};
    if (!parts.rest.empty()) {
        cell_scanner after{parts.rest};
        const char lead = after.one_of("Tt ,_");
        after.skip_spaces();
        const bool clock =
            lead == 'T' || lead == 't' || (lead != 0 && after.rest.find_first_of(":mM") != std::string_view::npos);
        time = clock && parts.shape.size() == 3 ? time_in(after.rest) : std::nullopt;
    }
    if (!time) {
        return {};
    }
    if (parts.shape.find_first_not_of("nY") != std::string::npos) {
        return lettered_date(parts, *time);
    }
    if (parts.separator != '-' && parts.separator != '/' && parts.separator != '.') {
        return {};
    }
    if (parts.shape != "nnn" || parts.separator != '.') {
        return numeric_date(parts, *time);
    }
    // 18.00.00 may be a time of day, and 1.2.3 is no date.
    constexpr std::size_t padded = 8;
    date_reading either = cell.size() - parts.rest.size() == padded ? numeric_date(parts, *time) : date_reading{};
    either.time_of_day = cell.size() == padded ? time_in(replaced(cell, ".", ":")) : std::nullopt;
    return either;
}

/// ISO 8601, to the millisecond. Outside the years 0 to 9999 it is the number of days.
inline std::string date_text(double days) {
    if (!(days >= *days_of(0, 1, 1) && days <= *days_of(10'000, 1, 1))) {
        return text(days);
    }
    using std::chrono::milliseconds;
    const auto in_milliseconds = [](double count) { return std::llround(count * seconds_per_day * 1000); };
    const std::chrono::sys_time<milliseconds> moment{
        milliseconds{std::min<long long>(in_milliseconds(days), in_milliseconds(*days_of(10'000, 1, 1)) - 1)}};
    const auto midnight = std::chrono::floor<std::chrono::days>(moment);
    const std::chrono::year_month_day date{midnight};
    const long long time = (moment - midnight).count();
    const auto padded = [](long long part, std::size_t width) {
        const std::string digits = text(part);
        return std::string(width - digits.size(), '0') + digits;
    };
    std::string out =
        text(padded(int{date.year()}, 4), "-", padded(unsigned{date.month()}, 2), "-", padded(unsigned{date.day()}, 2));
    if (time != 0) {
        out += text("T", padded(time / 3'600'000, 2), ":", padded(time / 60'000 % 60, 2), ":",
                    padded(time / 1000 % 60, 2));
    }
    return time % 1000 == 0 ? out : text(out, ".", padded(time % 1000, 3));
}

} // namespace neurite::detail::tables
