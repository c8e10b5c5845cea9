#pragma once

// Users' text, which is UTF-8. Nothing here follows the locale.

#include <neurite/base/error.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80; }

inline constexpr std::string_view no_break_space = "\xc2\xa0";
inline constexpr std::string_view narrow_no_break_space = "\xe2\x80\xaf";

/// For comparing with English words. Users' text is compared by `folded`, which knows every alphabet.
inline std::string ascii_lower_case(std::string_view words) {
    std::string out{words};
    for (char& c : out) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return out;
}

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

inline std::string_view trimmed(std::string_view cell) {
    const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
    while (!cell.empty() && (blank(cell.front()) || cell.starts_with(no_break_space))) {
        cell.remove_prefix(blank(cell.front()) ? 1 : 2);
    }
    while (!cell.empty() && (blank(cell.back()) || cell.ends_with(no_break_space))) {
        cell.remove_suffix(blank(cell.back()) ? 1 : 2);
    }
    return cell;
}

/// Text on one line, with no control characters, and cut to about so many bytes.
inline std::string shortened(std::string_view words, std::size_t most) {
    std::size_t end = std::min<std::size_t>(words.size(), most);
    while (end > 0 && end < words.size() && continues_character(words[end])) {
        --end;
    }
    std::string out{words.substr(0, end)};
    std::replace_if(
        out.begin(), out.end(), [](char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }, ' ');
    return end < words.size() ? out + "…" : out;
}

/// As in "1 row" and "2 rows".
inline std::string counted(std::size_t count, std::string_view thing) {
    return text(count, " ", thing, count == 1 ? "" : "s");
}

/// A user's text inside a message.
inline std::string cited(std::string_view words) { return "'" + shortened(words, 60) + "'"; }

/// The first few of some names, inside a message.
inline std::string listed(const std::vector<std::string>& names, std::size_t most = 20) {
    std::string out;
    for (std::size_t k = 0; k < names.size() && k <= most; ++k) {
        out.append(k == 0 ? "" : ", ").append(k < most ? cited(names[k]) : "…");
    }
    return out;
}

inline std::string replaced(std::string_view all, std::string_view old, std::string_view with) {
    std::string out;
    for (std::size_t at = all.find(old); at != std::string_view::npos; at = all.find(old)) {
        out.append(all.substr(0, at)).append(with);
        all.remove_prefix(at + old.size());
    }
    return out.append(all);
}

} // namespace neurite::detail
