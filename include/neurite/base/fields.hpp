#pragma once

// A savable type has a `kind`, lists its fields by `fields(self, visit)`, which calls `visit(name, member)` for each,
// and may have a `check()` that throws if what was loaded into them does not hang together.

#include <concepts>
#include <string_view>

namespace neurite {

template <class S>
concept has_fields = requires(S& self) { S::fields(self, [](std::string_view, auto&) {}); };

template <class S>
concept savable = has_fields<S> && requires {
    { S::kind } -> std::convertible_to<std::string_view>;
};

/// Asks for an object whose fields are about to be loaded.
struct unloaded {};

} // namespace neurite
