#pragma once

#include <neurite/base/api.hpp>
#include <neurite/graph/definition.hpp>

namespace neurite::detail::graphs {

/// The same function as one chain of layers, which a network's type can hold, or else as it is. A layer mixes all its
/// inputs, so the result may give NaNs for a NaN that the graph leaves out or compares.
/// @throws error if its operations do not fit each other.
NEURITE_API graph_definition network_form(const graph_definition& function);

} // namespace neurite::detail::graphs

#ifndef NEURITE_COMPILED
#include <neurite/graph/network_form-inl.hpp>
#endif
