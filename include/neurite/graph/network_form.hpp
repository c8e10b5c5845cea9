#pragma once

#include <neurite/base/api.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/layout.hpp>

#include <optional>

namespace neurite::detail::graphs {

/// The same function in operations that a network's type can hold, or else as it is. Where there are several ways to
/// write it, this is one that has the `wanted` layout if any has. A layer mixes all its inputs, so the result may give
/// NaNs for a NaN that the graph leaves out or compares.
/// @throws error if its operations do not fit each other.
NEURITE_API graph_definition network_form(const graph_definition& function,
                                          const std::optional<layout>& wanted = std::nullopt);

} // namespace neurite::detail::graphs

#ifndef NEURITE_COMPILED
#include <neurite/graph/network_form-inl.hpp>
#endif
