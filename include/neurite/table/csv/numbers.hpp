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
#include <fast_float/fast_float.h>
#pragma pop_macro("max")
#pragma pop_macro("min")

namespace neurite::detail {

inline bool is_missing(std::string_view cell) {
    return cell.empty() ||
           (cell.size() <= 3 && !is_digit(cell[0]) && is_one_of(ascii_lower_case(cell), {"na", "n/a", "nan", "?"}));
}

/// A finite number that fills the cell, with this decimal mark.
inline std::optional<double> plain_number(std::string_view cell, char mark = '.') {
    const char* const end = cell.data() + cell.size();
    double value = 0;
    const fast_float::parse_options spelling{fast_float::chars_format::general, mark};
    const bool whole = !cell.empty() && fast_float::from_chars_advanced(cell.data(), end, value, spelling).ptr == end;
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

/// The same, allowing a plus, a typeset minus, and thousands that are grouped by the other mark, a space or an
/// apostrophe.
inline std::optional<double> number_in(std::string_view cell, char mark) {
    if (const auto value = plain_number(cell, mark); value || cell.empty() || is_letter(cell[0]) || cell.size() > 400) {
        return value;
    }
    std::string spelt = replaced(replaced(replaced(cell, "−", "-"), no_break_space, " "), "\u202f", " ");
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

/// Whether a cell is a number with a sign of money or percent, or in an accountant's brackets.
inline bool is_dressed_number(std::string_view cell) {
    if (cell.size() > 40 || cell.find_first_of("0123456789") == std::string_view::npos) {
        return false;
    }
    std::string bare{cell};
    for (const std::string_view sign : {"%", "$", "€", "£", "¥", "₹", "(", ")"}) {
        bare = replaced(bare, sign, "");
    }
    return is_number(trimmed(bare));
}

} // namespace neurite::detail
