#pragma once

// A header of C as it is being written. In its code, @ stands for the prefix of every name.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/definition.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::c {

inline std::string c_type(scalar_type scalar) { return scalar == scalar_type::float32 ? "float" : "double"; }

/// A literal that reads back as x, rounded to the scalar.
inline std::string c_number(double x, scalar_type scalar = scalar_type::float64) {
    const bool single = scalar == scalar_type::float32;
    require(is_finite(x), "a NaN or an infinity cannot be exported");
    require(!single || std::abs(x) <= (std::numeric_limits<float>::max)(), "the model needs the number ", x,
            ", which is too large for a float");
    return single ? graphs::real_literal(static_cast<float>(x)) + "f" : graphs::real_literal(x);
}

/// A literal in which nothing but letters, digits and plain punctuation is itself, so that no text can end it or a
/// comment, form a trigraph, or be taken for the mark @.
inline std::string c_string(std::string_view words) {
    std::string out = "\"";
    for (const char c : words) {
        const unsigned byte = static_cast<unsigned char>(c);
        const bool plain =
            is_letter(c) || is_digit(c) || std::string_view{" _-+.,:()[]%="}.find(c) != std::string_view::npos;
        out += plain ? std::string{c} : text("\\", byte >> 6U, (byte >> 3U) & 7U, byte & 7U);
    }
    return out + '"';
}

/// The braces and items of an array.
inline std::string c_list(const std::vector<std::string>& items) {
    constexpr std::size_t line = 110;
    std::string out = "{";
    std::size_t used = line;
    for (const std::string& item : items) {
        const bool fits = used + item.size() + 2 <= line;
        out.append(fits ? " " : "\n    ").append(item).append(",");
        used = (fits ? used : 0) + item.size() + 2;
    }
    return out + "\n}";
}

/// What every name in a header begins with: the name that was asked for, or else one made from the file's.
inline std::string c_prefix(const std::filesystem::path& path, const std::string& asked) {
    std::string name = asked.empty() ? path.stem().string() : asked;
    std::replace_if(name.begin(), name.end(), [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
    name = (!name.empty() && is_letter(name[0]) ? "" : "model_") + name;
    require(asked.empty() || name == asked, cited(asked),
            " is not a name in C: begin with a letter, and use only letters, digits and _");
    return name;
}

/// What a key in a pattern stands for: text, a whole number, or a truth. Only false and "" are empty.
struct c_blank {
    std::string_view key;
    std::string value;

    c_blank(std::string_view name, std::string words) : key{name}, value{std::move(words)} {}
    template <std::integral Whole>
    c_blank(std::string_view name, Whole number) : key{name} {
        if constexpr (std::same_as<Whole, bool>) {
            value = number ? "1" : "";
        } else {
            value = text(number);
        }
    }
};

/// Collects the tables and the code of one header.
class c_source {
public:
    explicit c_source(std::string prefix) : m_prefix{std::move(prefix)} {}

    /// Gives keys their values for all later patterns.
    void define(std::initializer_list<c_blank> blanks) {
        for (const c_blank& blank : blanks) {
            std::erase_if(m_blanks, [&](const c_blank& old) { return old.key == blank.key; });
            m_blanks.push_back(blank);
        }
    }

    /// Whether a key has a value that is not empty.
    [[nodiscard]] bool has(std::string_view key) const {
        const std::string* const value = find(key, {});
        return value != nullptr && !value->empty();
    }

    /// The lines of a pattern that apply. One that begins "?key " is kept only if the key's value is not empty, and one
    /// that begins "!key " only if it is.
    [[nodiscard]] std::string kept_lines(std::string_view pattern, std::initializer_list<c_blank> blanks = {}) const {
        std::string out;
        while (!pattern.empty()) {
            std::string_view line = pattern.substr(0, std::min<std::size_t>(pattern.find('\n'), pattern.size()) + 1);
            pattern.remove_prefix(line.size());
            bool kept = true;
            while (line.starts_with('?') || line.starts_with('!')) {
                const std::size_t end = line.find(' ');
                const std::string* const value = find(line.substr(1, end - 1), blanks);
                kept = kept && (value != nullptr && !value->empty()) == line.starts_with('?');
                line.remove_prefix(end + 1);
            }
            out += kept ? line : "";
        }
        return out;
    }

    /// Those lines, with each {key} filled in. Values are never read as patterns.
    [[nodiscard]] std::string filled(std::string_view pattern, std::initializer_list<c_blank> blanks = {}) const {
        std::string out;
        append_filled(out, kept_lines(pattern, blanks), blanks);
        return out;
    }

    /// Appends code.
    void add(std::string_view pattern, std::initializer_list<c_blank> blanks = {}) {
        m_code += filled(pattern, blanks);
    }

    /// Appends code, unless some of this name is there already.
    void add_once(std::string_view name, std::string_view pattern) {
        if (std::find(m_added.begin(), m_added.end(), name) == m_added.end()) {
            m_added.emplace_back(name);
            add(pattern);
        }
    }

    /// Says whether the code calls <math.h>, as it is taken to at first.
    void uses_libm(bool does) { m_libm = does; }

    /// Adds a constant array, unless one has this name already, and returns the name with its prefix.
    std::string table(std::string_view name, std::string type, std::vector<std::string> items) {
        std::string full = text("@_", name);
        if (std::none_of(m_tables.begin(), m_tables.end(), [&](const array& each) { return each.name == full; })) {
            items.resize(std::max<std::size_t>(items.size(), 1), "0"); // C has no empty arrays.
            m_tables.push_back({full, std::move(type), items.size(), c_list(items)});
        }
        return full;
    }

    std::string table(std::string_view name, scalar_type scalar, const std::vector<double>& numbers) {
        std::vector<std::string> items;
        for (const double x : numbers) {
            items.push_back(c_number(x, scalar));
        }
        return table(name, c_type(scalar), std::move(items));
    }

    /// Of the narrowest type that holds them all.
    std::string table(std::string_view name, const std::vector<std::int64_t>& numbers) {
        const auto all_within = [&](std::int64_t least, std::int64_t most) {
            return std::all_of(numbers.begin(), numbers.end(), [=](std::int64_t x) { return x >= least && x <= most; });
        };
        const char* const wider = all_within(INT16_MIN, INT16_MAX) ? "int16_t" : "int32_t";
        return table(name, all_within(0, UINT8_MAX) ? "uint8_t" : wider, numbers);
    }

    std::string table(std::string_view name, std::string type, const std::vector<std::int64_t>& numbers) {
        std::vector<std::string> items;
        for (const std::int64_t x : numbers) {
            items.push_back(text(x));
        }
        return table(name, std::move(type), std::move(items));
    }

    /// The whole header. Its guard and its shared tables are named for its content, so that two models of one name stop
    /// the build and are never taken for each other.
    [[nodiscard]] std::string finish(std::string_view comment) const {
        std::string definitions;
        for (const array& each : m_tables) {
            definitions +=
                text("@_STORAGE const ", each.type, " ", each.name, "[", each.size, "] = ", each.items, ";\n");
        }
        const std::string hash = hash_of(definitions + m_code);
        std::string declarations;
        for (const array& each : m_tables) {
            declarations += text("#define ", each.name, " ", each.name, "_", hash, "\nextern const ", each.type, " ",
                                 each.name, "[", each.size, "];\n");
        }
        return replaced(filled(frame, {{"comment", std::string{comment}},
                                       {"hash", hash},
                                       {"libm", m_libm},
                                       {"declarations", declarations},
                                       {"definitions", definitions},
                                       {"code", m_code}}),
                        "@", m_prefix);
    }

private:
    struct array {
        std::string name;
        std::string type;
        std::size_t size;
        std::string items;
    };

    static constexpr std::string_view frame = R"(/* {comment}

   It is C99 and C++, and uses no heap. Each file that includes it has its own copy of the tables. For one copy, define
   @_SHARED in all those files, and @_IMPLEMENTATION too in one of them. */

#ifndef NEURITE_CONTENT_@_{hash}
#define NEURITE_CONTENT_@_{hash}

#ifdef NEURITE_EXPORT_@
#error "Another header from neurite also begins its names with @. Export one of the two under another name."
#endif
#define NEURITE_EXPORT_@

?libm #include <math.h>
#include <stdint.h>

#if defined(@_SHARED) || defined(@_IMPLEMENTATION)
#define @_STORAGE
#ifdef __cplusplus
extern "C" {
#endif
{declarations}#ifdef __cplusplus
}
#endif
#else
#define @_STORAGE static
#endif

#if !defined(@_SHARED) || defined(@_IMPLEMENTATION)
{definitions}#endif

{code}#endif
)";

    /// FNV-1a, in 32 bits.
    static std::string hash_of(std::string_view content) {
        std::uint32_t hash = 2166136261U;
        for (const char c : content) {
            hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
        }
        return text(hash);
    }

    [[nodiscard]] const std::string* find(std::string_view key, std::initializer_list<c_blank> blanks) const {
        for (const c_blank& each : blanks) {
            if (each.key == key) {
                return &each.value;
            }
        }
        for (const c_blank& each : m_blanks) {
            if (each.key == key) {
                return &each.value;
            }
        }
        return nullptr;
    }

    /// A brace that does not hold a key is C's own.
    void append_filled(std::string& out, std::string_view line, std::initializer_list<c_blank> blanks) const {
        for (std::size_t open = line.find('{'); open != std::string_view::npos; open = line.find('{')) {
            const std::size_t close = line.find('}', open);
            const std::string* const value =
                close == std::string_view::npos ? nullptr : find(line.substr(open + 1, close - open - 1), blanks);
            out.append(line.substr(0, open)).append(value != nullptr ? *value : "{");
            line.remove_prefix(1 + (value != nullptr ? close : open));
        }
        out += line;
    }

    std::string m_prefix;
    std::vector<c_blank> m_blanks;
    std::vector<array> m_tables;
    std::vector<std::string> m_added;
    std::string m_code;
    bool m_libm = true;
};

} // namespace neurite::detail::c
