#pragma once

// Users' text, which is UTF-8. Nothing here follows the locale.

#include <neurite/base/error.hpp>

#include <algorithm>
#include <cstddef>
#include <cwchar>
#include <initializer_list>
#include <locale>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80; }

inline constexpr std::string_view no_break_space = "\xc2\xa0";

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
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

/// The small letter of a capital of the Latin, Greek or Cyrillic alphabet that takes two bytes.
constexpr unsigned lower_case(unsigned c) {
    const auto in = [=](unsigned first, unsigned last) { return c >= first && c <= last; };
    if ((in(0xc0, 0xde) && c != 0xd7) || in(0x391, 0x3ab) || in(0x410, 0x42f)) {
        return c + 0x20;
    }
    if (in(0x100, 0x12f) || in(0x132, 0x137) || in(0x14a, 0x177) || in(0x218, 0x21b) || in(0x3c2, 0x3c3)) {
        return c | 1U;
    }
    if (in(0x139, 0x148) || in(0x179, 0x17e)) {
        return c + (c & 1U);
    }
    return in(0x400, 0x40f) ? c + 0x50 : c;
}

/// Text in small letters, for comparing.
inline std::string folded(std::string_view words) {
    std::string out{words};
    for (std::size_t k = 0; k < out.size(); ++k) {
        const unsigned byte = static_cast<unsigned char>(out[k]);
        if (byte >= 'A' && byte <= 'Z') {
            out[k] = static_cast<char>(byte + 0x20);
        } else if ((byte & 0xe0U) == 0xc0 && k + 1 < out.size()) {
            const unsigned c = lower_case(((byte & 0x1fU) << 6U) | (static_cast<unsigned char>(out[k + 1]) & 0x3fU));
            out[k] = static_cast<char>(0xc0U | (c >> 6U));
            out[++k] = static_cast<char>(0x80U | (c & 0x3fU));
        }
    }
    return out;
}

/// Text on one line, with no control characters, and cut to about so many bytes.
inline std::string shortened(std::string_view words, std::size_t most) {
    std::size_t end = std::min<std::size_t>(words.size(), most);
    while (end > 0 && end < words.size() && continues_character(words[end])) {
        --end;
    }
    std::string out{words.substr(0, end)};
    std::ranges::replace_if(out, [](char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }, ' ');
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

/// How many bytes at the start are UTF-8.
inline std::size_t utf8_length(std::string_view bytes) {
    const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
    std::mbstate_t state{};
    const auto* const first = reinterpret_cast<const char8_t*>(bytes.data());
    const auto* const last = first + bytes.size();
    const auto* const wide = std::find_if(first, last, [](char8_t c) { return c >= 0x80; }); // It is slow on ASCII.
    return static_cast<std::size_t>((wide - first) + utf8.length(state, wide, last, bytes.size()));
}

} // namespace neurite::detail
