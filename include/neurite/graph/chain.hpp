#pragma once

// A graph that is one network: its layers in order, and the C++ type that has them.

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/network/piecewise_linear.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::graphs {

/// What a network's type says. Level 0 is the input, and layer k makes level k + 1.
struct chain {
    struct link {
        std::string layer;
        bool biased = true;
        op::activation activation{"linear"};
        op::origin origin = op::origin::built_in;
        /// Of a built-in piecewise-linear layer.
        std::size_t pieces = 0;

        [[nodiscard]] bool is(std::string_view builtin) const { return origin != op::origin::own && layer == builtin; }
    };

    scalar_type scalar = scalar_type::float32;
    /// Of each level: a number, or `dynamic`.
    std::vector<std::size_t> widths{};
    std::vector<link> links{};
    /// The first level of each is added to the second. They are sorted.
    std::vector<std::pair<std::size_t, std::size_t>> skips{};
};

/// A layer's operation, with no activation yet.
NEURITE_API chain::link link_of(const operation& step);

/// The layers of a graph, if each operation continues the one before it in a way that a network can.
NEURITE_API std::optional<chain> chain_of(const graph_definition& function);

/// The operations of a chain, given its layers. A linear activation is left out, and inner skips are added first.
NEURITE_API graph_definition definition_of(const chain& net, std::size_t inputs, std::vector<operation::kind> layers);

/// Whether a type's activation is the one that was found. A name is not enough: both must be built in, or neither.
NEURITE_API bool admits(const op::activation& wanted, const op::activation& found);

NEURITE_API bool admits(const chain::link& wanted, const chain::link& found);

/// Whether a network of the first has the layers of the second, whatever their scalars.
NEURITE_API bool admits(const chain& wanted, const chain& found);

NEURITE_API std::string type_name(const op::activation& f);

NEURITE_API std::string type_name(const chain::link& link, std::size_t units);

/// As a program that has `namespace nn = neurite` would write it.
NEURITE_API std::string type_name(const chain& net);

/// As in 8-5-1, with n for a width that is dynamic.
NEURITE_API std::string widths_text(const chain& net);

/// Why a graph has no network type.
inline constexpr const char* not_one_network =
    "this is not one chain of layers, so it has no static type: a model of several networks gets one from fit with "
    ".units = N (fit_table --units N)";

/// The layers of a graph that must be those of a type.
NEURITE_API chain matching_chain(const graph_definition& function, const chain& wanted, bool any_scalar);

} // namespace neurite::detail::graphs

#ifndef NEURITE_COMPILED
#include <neurite/graph/chain-inl.hpp>
#endif
