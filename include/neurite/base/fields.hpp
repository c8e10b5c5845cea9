#pragma once

// How a type says what to save, with no knowledge of the file's format.

#include <concepts>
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

/// Asks for an object whose fields are about to be loaded.
struct unloaded {};

} // namespace neurite
