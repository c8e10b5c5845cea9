#pragma once

// How a type says what to save, with no knowledge of the file's format.

#include <concepts>
#include <cstddef>
#include <string_view>

namespace neurite {

/// A type that lists its members by a static `fields(self, visit)`, which calls `visit(name, member)` for each. It may
/// have a `check()`, which throws if what was loaded into them does not hang together.
template <class S>
concept has_fields = requires(S& self) { S::fields(self, [](std::string_view, auto&) {}); };

/// One that declares `static constexpr bool open_fields = true`. A member that a file lacks keeps its default, and one
/// that the type lacks is passed over, so that a new field needs no new version of the format.
template <class S>
concept has_open_fields = has_fields<S> && requires { requires S::open_fields; };

/// One that can be a whole file, which its static `kind` names.
template <class S>
concept savable = has_fields<S> && requires {
    { S::kind } -> std::convertible_to<std::string_view>;
};

namespace detail {

/// Whether `fields` is reading a file of a format before `version`. A list that changed asks this, and then visits the
/// members that such a file has.
template <class Visit>
constexpr bool reads_format_before(const Visit& visit, std::size_t version) {
    if constexpr (requires { visit.format_version; }) {
        return visit.format_version < version;
    } else {
        return false;
    }
}

} // namespace detail

/// Asks for an object whose fields are about to be loaded.
struct unloaded {};

} // namespace neurite
