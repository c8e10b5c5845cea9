#pragma once

// How cells spell numbers. They are trimmed already.

#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#if __has_include(<fast_float/fast_float.h>)
#include <fast_float/fast_float.h>
#else
#include "neurite: this header needs fast_float, so install libfast-float-dev (on conda-forge, fast_float)"
#endif
#pragma pop_macro("max")
#pragma pop_macro("min")

namespace neurite::detail::tables {

/// The words that programs write for a missing value, in a column of any type.
inline bool is_missing_word(std::string_view cell) {
    return is_one_of(
        cell, {"NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "?", "NULL", "null", "#N/A", "<NA>", "\\N", "NaT"});
}

/// Those, and the words that mean as much among numbers or dates, but may be categories elsewhere.
inline bool is_missing_number(std::string_view cell) {
    constexpr std::size_t longest = 8;
    return cell.empty() ||
           (cell.size() <= longest && !is_digit(cell[0]) &&
            is_one_of(ascii_lower_case(cell),
                      {"na",      "n/a",     "n.a.",    "nan",     "-nan",   "nat",   "?",    "null",     "<na>",
                       "\\n",     "-",       "--",      "---",     "–",      "—",     ".",    "..",       "*",
                       "none",    "nil",     "missing", "unknown", "inf",    "-inf",  "+inf", "infinity", "#n/a",
                       "#div/0!", "#value!", "#num!",   "#ref!",   "#null!", "#name?"}));
}

/// A finite number that fills the cell, with this decimal mark.
inline std::optional<double> plain_number(std::string_view cell, char mark = '.') {
    const char* const end = cell.data() + cell.size();
    double value = 0;
    const fast_float::parse_options spelling{fast_float::chars_format::general, mark};
    const bool whole = !cell.empty() && !is_letter(cell[0]) &&
                       fast_float::from_chars_advanced(cell.data(), end, value, spelling).ptr == end;
    return whole && is_finite(value) ? std::optional{value} : std::nullopt;
}

/// Whether digits are in groups of three, as in 12,345,678.
inline bool is_grouped(std::string_view digits, char between) {
    for (std::size_t k = 0; k < digits.size(); ++k) {
        if ((digits.size() - k) % 4 == 0 ? digits[k] != between : !is_digit(digits[k])) {
            return false;
        }
    }
    return digits.size() > 4 && is_digit(digits[0]) && digits[0] != '0';
}

/// A cell with the typeset minus and the no-break spaces of its number made plain.
inline std::string with_plain_signs(std::string_view cell) {
    return replaced(replaced(replaced(cell, "−", "-"), no_break_space, " "), narrow_no_break_space, " ");
}

/// A finite number, allowing a plus, a typeset minus, and thousands that are grouped by the other mark, a space or an
/// apostrophe.
inline std::optional<double> number_in(std::string_view cell, char mark) {
    constexpr std::size_t longest = 400; // The greatest double, with its thousands grouped, is about so long.
    const auto value = plain_number(cell, mark);
    if (value || cell.empty() || is_letter(cell[0]) || is_letter(cell.back()) || cell.size() > longest) {
        return value;
    }
    std::string spelt = with_plain_signs(cell);
    const bool negative = spelt[0] == '-';
    spelt.erase(0, negative || spelt[0] == '+' ? 1 : 0);
    const std::string whole = spelt.substr(0, spelt.find(mark));
    for (const char between : {mark == '.' ? ',' : '.', ' ', '\''}) {
        if (is_grouped(whole, between)) {
            spelt.replace(0, whole.size(), replaced(whole, {&between, 1}, ""));
        }
    }
    const auto size = spelt.starts_with('-') ? std::nullopt : plain_number(spelt, mark);
    return size && negative ? -*size : size;
}

/// Whether a cell such as 1.234 reads both as a fraction and as thousands.
inline bool reads_both_ways(std::string_view cell) {
    if (cell.size() < 5 || (cell[cell.size() - 4] != '.' && cell[cell.size() - 4] != ',')) {
        return false;
    }
    cell.remove_prefix(std::min<std::size_t>(cell.find_first_of("0123456789.,"), cell.size()));
    return cell.size() < 8 && is_grouped(cell, cell[cell.size() - 4]);
}

inline bool is_number(std::string_view cell) { return number_in(cell, '.') || number_in(cell, ','); }

inline bool is_currency(std::string_view unit) { return is_one_of(unit, {"$", "€", "£", "¥", "₹"}); }

/// Whether a unit may be a factor, so that a number without it is in doubt: 0.5 may be 0.5% or 50%.
inline bool is_factor(std::string_view unit) { return is_one_of(unit, {"%", "‰", "k", "K", "M", "B", "bn"}); }

/// A cell such as 1498 CC, 5% or -$1,200, taken apart.
struct quantity {
    std::string number;
    std::string unit;
};

inline std::optional<quantity> quantity_in(std::string_view cell) {
    constexpr std::size_t longest = 40;
    if (cell.empty() || cell.size() > longest || is_letter(cell[0])) {
        return std::nullopt;
    }
    const std::string plain = with_plain_signs(cell);
    const std::size_t start = plain.find_first_not_of("0123456789.,' +-");
    if (start == std::string::npos) {
        return std::nullopt;
    }
    const std::string_view before = trimmed(std::string_view{plain}.substr(0, start));
    const std::string_view rest = std::string_view{plain}.substr(start);
    quantity found{std::string{before}, std::string{rest}};
    if (before.empty() || before == "-") {
        found.unit = rest.substr(0, rest.find_first_of("0123456789., -"));
        found.number += trimmed(rest.substr(found.unit.size()));
        if (!is_currency(found.unit)) {
            return std::nullopt;
        }
    }
    const bool unit =
        (is_letter(rest[0]) || rest[0] == '%' || rest[0] == '$' || static_cast<unsigned char>(rest[0]) >= 0x80) &&
        found.unit.find(' ') == std::string::npos;
    // "1. Yes" is an item of a list.
    return unit && is_number(found.number) && is_digit(found.number.back()) ? std::optional{found} : std::nullopt;
}

/// Whether a cell is a number with a qualifier, as in <0.5, 3+, (12) and 12-.
inline bool is_qualified_number(std::string_view cell) {
    constexpr std::string_view qualifiers = "<>=~()+-*$ ";
    const std::size_t first = cell.find_first_not_of(qualifiers);
    return first != std::string_view::npos &&
           is_number(cell.substr(first, cell.find_last_not_of(qualifiers) + 1 - first));
}

} // namespace neurite::detail::tables
