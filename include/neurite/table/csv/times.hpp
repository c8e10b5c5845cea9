#pragma once

// How cells spell times of day: 13:45, 1:45 PM, 10:30:00.5+01:00, and after the T of ISO 8601 also 10 and 103000Z.

#include <neurite/base/text.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace neurite::detail::tables {

inline constexpr double seconds_per_day = 86'400;

/// Takes the parts of a date or a time from the front of a cell.
struct cell_scanner {
    std::string_view rest;

    /// The digits at the front, which may be none.
    std::string_view digits() { return take_while(is_digit); }
    /// The letters at the front, made small.
    std::string word() { return ascii_lower_case(take_while(is_letter)); }

    /// Takes one of these characters and returns it, or else returns 0.
    char one_of(std::string_view characters) {
        if (rest.empty() || characters.find(rest.front()) == std::string_view::npos) {
            return 0;
        }
        const char taken = rest.front();
        rest.remove_prefix(1);
        return taken;
    }

    void skip_spaces() {
        rest = trimmed(rest);
        rest.remove_prefix(rest.starts_with(narrow_no_break_space) ? narrow_no_break_space.size() : 0);
    }

private:
    std::string_view take_while(bool (*belongs)(char)) {
        std::size_t count = 0;
        while (count < rest.size() && belongs(rest[count])) {
            ++count;
        }
        const std::string_view taken = rest.substr(0, count);
        rest.remove_prefix(count);
        return taken;
    }
};

/// @pre There are at most nine digits.
inline int value_of_digits(std::string_view digits) {
    int value = 0;
    for (const char digit : digits) {
        value = (10 * value) + (digit - '0');
    }
    return value;
}

/// Seconds, from h, hhmm, hhmmss, h:mm or h:mm:ss, where the seconds may have a fraction.
inline std::optional<double> scan_clock(cell_scanner& cell) {
    std::string_view hours = cell.digits();
    std::string_view minutes = "00";
    std::string_view seconds = "00";
    bool to_the_second = hours.size() == 6;
    if (hours.size() == 4 || hours.size() == 6) {
        minutes = hours.substr(2, 2);
        seconds = to_the_second ? hours.substr(4) : seconds;
        hours = hours.substr(0, 2);
    } else if (cell.one_of(":") != 0) {
        minutes = cell.digits();
        to_the_second = cell.one_of(":") != 0;
        seconds = to_the_second ? cell.digits() : seconds;
    }
    if (hours.empty() || hours.size() > 2 || minutes.size() != 2 || seconds.size() != 2 ||
        value_of_digits(minutes) > 59 || value_of_digits(seconds) > 60) { // 60 is a leap second.
        return std::nullopt;
    }
    double total = (3600 * value_of_digits(hours)) + (60 * value_of_digits(minutes)) + value_of_digits(seconds);
    if (to_the_second && cell.one_of(".,") != 0) {
        double place = 1;
        for (const char digit : cell.digits()) {
            place /= 10;
            total += place * (digit - '0');
        }
    }
    return total <= seconds_per_day ? std::optional{total} : std::nullopt;
}

/// The minutes ahead of UTC that end a cell such as 2024-07-01T10:30+02:00, or 0.
inline int utc_offset_in(std::string_view stamp) {
    const std::size_t sign = stamp.find_last_of("+-");
    if (sign == std::string_view::npos || sign < stamp.find(':')) {
        return 0;
    }
    cell_scanner offset{stamp.substr(sign + 1)};
    return static_cast<int>(scan_clock(offset).value_or(0) / 60) * (stamp[sign] == '+' ? 1 : -1);
}

/// The fraction of a day of a time that fills the text, in UTC where it has an offset.
inline std::optional<double> time_in(std::string_view time) {
    constexpr double noon = seconds_per_day / 2;
    cell_scanner cell{time};
    std::optional<double> seconds = scan_clock(cell);
    if (!seconds) {
        return std::nullopt;
    }
    cell.skip_spaces();
    std::string word = cell.word();
    if (word == "am" || word == "pm") {
        if (*seconds >= noon + 3600) {
            return std::nullopt;
        }
        *seconds += (word == "pm" ? noon : 0) - (*seconds >= noon ? noon : 0);
        cell.skip_spaces();
        word = cell.word();
    }
    if (const char sign = cell.one_of("+-"); sign != 0) {
        constexpr double furthest_east = 14 * 3600;
        const bool to_the_minute = cell.rest.size() <= std::string_view{"hh:mm"}.size();
        const auto offset = scan_clock(cell);
        if (!offset || !to_the_minute || *offset > (sign == '+' ? furthest_east : noon)) { // It is no zone's.
            return std::nullopt;
        }
        *seconds += sign == '+' ? -*offset : *offset;
    }
    const bool whole = cell.rest.empty() && is_one_of(word, {"", "z", "utc", "gmt"});
    return whole ? std::optional{*seconds / seconds_per_day} : std::nullopt;
}

} // namespace neurite::detail::tables
