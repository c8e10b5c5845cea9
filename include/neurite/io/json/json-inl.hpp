#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/io/json/json.hpp>
#include <neurite/io/json/parser.hpp>
#include <neurite/io/json/tree.hpp>
#include <neurite/table/text.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#if __has_include(<fast_float/fast_float.h>)
#include <fast_float/fast_float.h>
#else
#include "neurite: this header needs fast_float, so install libfast-float-dev (on conda-forge, fast_float)"
#endif
#if __has_include(<nlohmann/json.hpp>)
#include <nlohmann/json.hpp>
#else
#include "neurite: this header needs nlohmann/json, so install nlohmann-json3-dev (on conda-forge, nlohmann_json)"
#endif
#pragma pop_macro("max")
#pragma pop_macro("min")

namespace neurite::detail::json {

NEURITE_API void json_writer::begin_item(bool on_new_line) {
    container& within = m_open.back();
    m_text += within.items > 0 ? "," : "";
    within.has_lines = within.has_lines || on_new_line;
    if (within.has_lines) {
        m_text.append("\n").append(m_open.size(), ' ');
    } else if (within.items > 0) {
        m_text += ' ';
    }
    ++within.items;
}

NEURITE_API void json_writer::begin_value(bool on_new_line) {
    require_room_for_values(m_values++);
    if (!m_open.empty() && m_open.back().closer == ']') {
        begin_item(on_new_line);
    }
}

NEURITE_API void json_writer::append_quoted(std::string_view words) {
    constexpr std::string_view hexadecimal = "0123456789abcdef";
    require(tables::utf8_length(words) == words.size(), "a name or a label is not UTF-8, so it cannot be saved");
    m_text += '"';
    for (const char c : words) {
        if (const std::size_t byte = static_cast<unsigned char>(c); byte < ' ') {
            m_text.append("\\u00").append({hexadecimal[byte / 16], hexadecimal[byte % 16]});
        } else {
            m_text.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
        }
    }
    m_text += '"';
}

NEURITE_API void json_writer::open(char bracket) {
    begin_value(true);
    m_text += bracket;
    m_open.push_back({bracket == '{' ? '}' : ']'});
}

NEURITE_API void json_writer::close() {
    if (m_open.back().has_lines) {
        m_text.append("\n").append(m_open.size() - 1, ' ');
    }
    m_text += m_open.back().closer;
    m_open.pop_back();
}

NEURITE_API json_writer& json_writer::key(std::string_view name) {
    begin_item(true);
    append_quoted(name);
    m_text += ": ";
    return *this;
}

NEURITE_API void json_writer::literal(std::string_view spelt) {
    begin_value(false);
    m_text += spelt;
}

NEURITE_API void json_writer::string(std::string_view words) {
    begin_value(false);
    append_quoted(words);
}

NEURITE_API void json_writer::number(double x) {
    require(is_finite(x), "a NaN or an infinity cannot be saved");
    literal(graphs::real_literal(x)); // As an integer, -0 would be 0.
}

NEURITE_API void json_writer::number(float x) {
    const std::string spelt = text(x);
    double brief = x;
    fast_float::from_chars(spelt.data(), spelt.data() + spelt.size(), brief);
    number(static_cast<float>(brief) == x ? brief : static_cast<double>(x));
}

NEURITE_API std::string json_writer::finish() {
    m_text += '\n';
    require_room_for_bytes(m_text.size());
    return std::move(m_text);
}

NEURITE_API json_tree parse_json(std::string_view text) {
    require_room_for_bytes(text.size());
    json_tree tree;
    json_tree_builder builder{tree};
    nlohmann::json::sax_parse(text.data(), text.data() + text.size(), &builder);
    return tree;
}

NEURITE_API bool json_place::boolean() const {
    expect(is(json_tree::type::boolean), "true or false");
    return node().bits != 0;
}

NEURITE_API std::uint64_t json_place::count(std::uint64_t most) const {
    expect(is(json_tree::type::count) && node().bits <= most, "a count");
    return node().bits;
}

NEURITE_API std::int64_t json_place::integer(std::int64_t least, std::int64_t most) const {
    const auto whole = std::bit_cast<std::int64_t>(node().bits);
    expect(is(json_tree::type::negative) ? whole >= least : is(json_tree::type::count) && whole >= 0 && whole <= most,
           "a whole number");
    return whole;
}

NEURITE_API double json_place::number() const {
    if (is(json_tree::type::count)) {
        return static_cast<double>(node().bits);
    }
    if (is(json_tree::type::negative)) {
        return static_cast<double>(std::bit_cast<std::int64_t>(node().bits));
    }
    expect(is(json_tree::type::real), "a number");
    return std::bit_cast<double>(node().bits);
}

NEURITE_API float json_place::single() const {
    constexpr double rounds_to_infinity = 0x1.ffffffp127;
    const double x = number();
    expect(std::abs(x) < rounds_to_infinity, "within the range of a float");
    return static_cast<float>(x);
}

NEURITE_API const std::string& json_place::string() const {
    expect(is(json_tree::type::string), "text");
    return m_tree->strings[static_cast<std::size_t>(node().bits)];
}

NEURITE_API std::vector<json_place> json_place::children() const {
    std::vector<json_place> all;
    for (std::size_t child = m_index + 1; child < node().end; child = m_tree->nodes[child].end) {
        all.emplace_back(*m_tree, child);
    }
    return all;
}

NEURITE_API std::vector<json_place> json_place::items() const {
    expect(is(json_tree::type::list), "a list");
    return children();
}

NEURITE_API std::optional<json_place> json_place::find(std::string_view name) const {
    expect(is(json_tree::type::object), "an object");
    const std::vector<json_place> all = children();
    for (std::size_t k = 0; k < all.size(); k += 2) {
        if (all[k].string() == name) {
            return all[k + 1];
        }
    }
    return std::nullopt;
}

NEURITE_API json_place json_place::operator[](std::string_view name) const {
    const std::optional<json_place> member = find(name);
    if (!member) {
        fail("the file is damaged: ", path(), "/", name, " must be present");
    }
    return *member;
}

NEURITE_API void json_place::allow_only(const std::vector<std::string_view>& names) const {
    expect(is(json_tree::type::object), "an object");
    const std::vector<json_place> all = children();
    for (std::size_t k = 0; k < all.size(); k += 2) {
        if (std::find(names.begin(), names.end(), all[k].string()) == names.end()) {
            fail("the file is damaged: ", path(), " has the unknown member ", cited(all[k].string()));
        }
    }
}

NEURITE_API void json_place::expect(bool holds, std::string_view what) const {
    if (!holds) {
        fail("the file is damaged: ", m_index == 0 ? "it" : path(), " must be ", what);
    }
}

/// As in /network/operations/0.
NEURITE_API std::string json_place::path() const {
    std::string way;
    for (json_place at{*m_tree}; at.m_index != m_index;) {
        const std::vector<json_place> all = at.children();
        std::size_t k = 0;
        while (all[k].node().end <= m_index) {
            ++k;
        }
        way.append("/").append(at.is(json_tree::type::list) ? text(k) : all[k - 1].string());
        at = all[k];
    }
    return way;
}

} // namespace neurite::detail::json
