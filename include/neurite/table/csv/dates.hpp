#pragma once

// How cells spell dates: 2024-02-01, 2024/2/1, 2024-02, 1.2.2024, 01/02/2024, 1 Feb 2024 and February 1, 2024, each
// with or without a time such as T10:30:00+01:00 or 10:30 PM.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/csv/numbers.hpp>

#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail {

/// Days since 1970-01-01, by each order that a cell may be in. They are equal where its spelling leaves no doubt.
struct date_reading {
    std::optional<double> day_first;
    std::optional<double> month_first;
    /// A year of two digits, which leaves the century and the order open.
    bool short_year = false;

    [[nodiscard]] bool any() const { return day_first || month_first || short_year; }
};

inline std::optional<double> days_of(int year, int month, int day, double fraction) {
    const auto date = std::chrono::year{year} / month / day;
    if (month > 12 || day > 31 || !date.ok()) {
        return std::nullopt;
    }
    return static_cast<double>(std::chrono::sys_days{date}.time_since_epoch().count()) + fraction;
}

/// Seconds, from h, h:m or h:m:s.
inline std::optional<double> seconds_in(std::string_view clock) {
    double total = 0;
    for (const double unit : {3600, 60, 1}) {
        const std::size_t colon = clock.find(':');
        const auto part = plain_number(clock.substr(0, colon));
        if (!part || *part < 0 || *part >= (unit == 3600 ? 25 : 61)) {
            break;
        }
        total += *part * unit;
        if (colon == std::string_view::npos) {
            return total;
        }
        clock.remove_prefix(colon + 1);
    }
    return std::nullopt;
}

/// The fraction of a day, in UTC where there is an offset, of a time in small letters.
inline std::optional<double> time_of_day(std::string_view time) {
    const std::size_t end = std::min<std::size_t>(time.find_first_not_of("0123456789:."), time.size());
    const auto seconds = seconds_in(time.substr(0, end));
    std::string zone{trimmed(time.substr(end))};
    if (!seconds || is_one_of(zone, {"", "z", "utc", "gmt"})) {
        return seconds ? std::optional{*seconds / 86400} : std::nullopt;
    }
    if (zone == "am" || zone == "pm") {
        return (std::fmod(*seconds, 43200) / 86400) + (zone == "pm" ? 0.5 : 0);
    }
    if (zone.size() == 5) {
        zone.insert(3, ":");
    }
    const auto offset = zone[0] == '+' || zone[0] == '-' ? seconds_in(zone.substr(1)) : std::nullopt;
    return offset ? std::optional{(*seconds + (zone[0] == '+' ? -*offset : *offset)) / 86400} : std::nullopt;
}

/// 1 to 12 for the English name of a month or its start, and otherwise 0.
inline int month_named(std::string_view word) {
    constexpr std::array<std::string_view, 12> names{"january",   "february", "march",    "april",
                                                     "may",       "june",     "july",     "august",
                                                     "september", "october",  "november", "december"};
    const auto at =
        std::ranges::find_if(names, [=](std::string_view name) { return name.starts_with(word); }) - names.begin();
    return word.size() >= 3 && at < 12 ? static_cast<int>(at) + 1 : 0;
}

/// The numbers in a date, and apart from them any month that is named.
struct date_parts {
    std::vector<int> numbers;
    std::string shape; ///< for each number, Y if it has four digits, n if it has one or two, and otherwise ?
    int month = 0;

    explicit date_parts(std::string_view date) {
        while (!date.empty()) {
            const std::string_view part = date.substr(0, date.find_first_of("-/., "));
            date.remove_prefix(std::min<std::size_t>(part.size() + 1, date.size()));
            if (month == 0 && month_named(part) > 0) {
                month = month_named(part);
            } else if (!part.empty()) {
                const bool digits = std::ranges::all_of(part, is_digit) && part.size() <= 4 && part.size() != 3;
                numbers.push_back(digits ? static_cast<int>(plain_number(part).value_or(0)) : 0);
                shape += digits ? "nnnnY"[part.size()] : '?';
            }
        }
    }
};

inline date_reading date_in(std::string_view cell) {
    if (cell.size() < 6 || cell.size() > 48 || cell.find_first_of("0123456789") == std::string_view::npos) {
        return {};
    }
    const std::string lower = ascii_lower_case(cell);
    const std::size_t colon = lower.find(':');
    const std::size_t cut = colon == std::string::npos ? colon : lower.find_last_of(" t", colon);
    const auto time = cut == std::string::npos ? std::optional{0.0} : time_of_day(lower.substr(cut + 1));
    const std::string date = lower.substr(0, cut);
    const auto [n, shape, month] = date_parts{date};
    const auto sure = [&](int y, int m, int d) {
        return date_reading{days_of(y, m, d, *time), days_of(y, m, d, *time)};
    };
    if (!time || date.empty() || (!is_digit(date[0]) && !is_letter(date[0]))) {
        return {};
    }
    if (month > 0) {
        const bool year_first = shape.starts_with('Y');
        return is_one_of(shape, {"Y", "Yn", "nY"})
                   ? sure(year_first ? n.front() : n.back(), month, n.size() == 1 ? 1 : n[year_first ? 1 : 0])
                   : date_reading{{}, {}, shape == "nn" || (shape == "n" && date.find('-') != std::string::npos)};
    }
    const bool dotted = date.find('.') != std::string::npos;
    if (date.find_first_of(", ") != std::string::npos) {
        return {};
    }
    if (shape == "Ynn" || (shape == "Yn" && !dotted)) {
        return sure(n[0], n[1], n.size() == 3 ? n[2] : 1);
    }
    if (shape == "nY" && !dotted) {
        return sure(n[1], n[0], 1);
    }
    if (shape == "nnY") { // Nobody who writes dots puts the month first.
        return dotted ? sure(n[2], n[1], n[0])
                      : date_reading{days_of(n[2], n[1], n[0], *time), days_of(n[2], n[0], n[1], *time)};
    }
    return {{},
            {},
            shape == "nnn" && (!dotted || date.size() == 8) &&
                (days_of(2000, n[1], n[0], 0) || days_of(2000, n[0], n[1], 0))};
}

/// ISO 8601, to the second.
inline std::string date_text(double days) {
    if (!(std::abs(days) < 1e7)) {
        return text(days);
    }
    const std::chrono::sys_seconds moment{std::chrono::seconds{std::llround(days * 86400)}};
    const auto midnight = std::chrono::floor<std::chrono::days>(moment);
    const std::chrono::year_month_day date{midnight};
    const auto seconds = static_cast<unsigned>((moment - midnight).count());
    const auto two = [](unsigned part) { return text(part < 10 ? "0" : "", part); };
    return text(int{date.year()}, "-", two(unsigned{date.month()}), "-", two(unsigned{date.day()}),
                seconds == 0 ? ""
                             : text("T", two(seconds / 3600), ":", two(seconds / 60 % 60), ":", two(seconds % 60)));
}

} // namespace neurite::detail
