#pragma once

// JSON in and out, behind two small classes, so that a savable type never meets the parser.

#include <neurite/base/api.hpp>
#include <neurite/io/json/tree.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::json {

/// Writes JSON as it is told. A list of plain values takes one line. It keeps to the limits of `file_format`, since
/// whatever is saved must open again.
class json_writer {
public:
    /// Begins an object with '{', or a list with '['.
    NEURITE_API void open(char bracket);
    NEURITE_API void close();
    /// Names the next value.
    NEURITE_API json_writer& key(std::string_view name);

    /// A value that is spelt already, such as `true` or a count.
    NEURITE_API void literal(std::string_view spelt);
    NEURITE_API void string(std::string_view words);
    NEURITE_API void number(double x);
    /// In a float's own short digits, which lead back to it when they are read as a double and rounded.
    NEURITE_API void number(float x);

    /// The text, once the outermost value is closed.
    NEURITE_API std::string finish();

private:
    struct container {
        char closer;
        std::size_t items = 0;
        bool has_lines = false;
    };

    NEURITE_API void begin_item(bool on_new_line);
    NEURITE_API void begin_value(bool on_new_line);
    NEURITE_API void append_quoted(std::string_view words);

    std::string m_text;
    std::vector<container> m_open;
    std::size_t m_values = 0;
};

/// @throws error if the text is not JSON, passes a limit of `file_format`, or has a name twice in one object.
NEURITE_API json_tree parse_json(std::string_view text);

/// A value in a tree. Asked for what it is not, it throws an error that gives the way to it.
class json_place {
public:
    explicit json_place(const json_tree& tree, std::size_t index = 0) : m_tree{&tree}, m_index{index} {}

    [[nodiscard]] std::size_t version() const { return m_tree->version; }
    [[nodiscard]] bool is(json_tree::type type) const { return node().is == type; }

    [[nodiscard]] NEURITE_API bool boolean() const;
    [[nodiscard]] NEURITE_API std::uint64_t count(std::uint64_t most) const;
    [[nodiscard]] NEURITE_API std::int64_t integer(std::int64_t least, std::int64_t most) const;
    [[nodiscard]] NEURITE_API double number() const;
    [[nodiscard]] NEURITE_API float single() const;
    [[nodiscard]] NEURITE_API const std::string& string() const;
    [[nodiscard]] NEURITE_API std::vector<json_place> items() const;

    /// A member of an object, if it is there.
    [[nodiscard]] NEURITE_API std::optional<json_place> find(std::string_view name) const;
    /// A member that must be there.
    [[nodiscard]] NEURITE_API json_place operator[](std::string_view name) const;
    /// Refuses an object that has any other member.
    NEURITE_API void allow_only(const std::vector<std::string_view>& names) const;

    /// Unless it holds, throws that this value must be `what`.
    NEURITE_API void expect(bool holds, std::string_view what) const;

private:
    [[nodiscard]] const json_tree::node& node() const { return m_tree->nodes[m_index]; }
    [[nodiscard]] NEURITE_API std::vector<json_place> children() const;
    [[nodiscard]] NEURITE_API std::string path() const;

    const json_tree* m_tree;
    std::size_t m_index;
};

} // namespace neurite::detail::json

#ifndef NEURITE_COMPILED
#include <neurite/io/json/json-inl.hpp>
#endif
