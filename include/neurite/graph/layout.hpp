#pragma once

// What a network's type says, as data: its layers and how they nest. A type and a graph each give one, which is how the
// two are compared and converted.

#include <neurite/base/api.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/graph/definition.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::graphs {

struct layer_type {
    std::string name;
    op::origin origin = op::origin::built_in;
    /// A number, or `dynamic`.
    std::size_t units = dynamic;
    bool biased = true;
    op::activation activation{"linear"};
    /// Of a built-in piecewise-linear layer.
    std::size_t pieces = 0;

    /// Only a type gives these.
    std::size_t (*weights_per_unit)(std::size_t inputs) = nullptr;
    std::string_view c_sum{};
    std::string_view c_tangent{};

    /// Only a graph gives these: the width that the layer reads, and the value whose operation has its parameters.
    std::size_t inputs = 0;
    std::size_t value = 0;

    [[nodiscard]] bool is(std::string_view builtin) const { return origin != op::origin::own && name == builtin; }
};

/// A block of network/composition.hpp. Blocks that differ only in their brackets are equal, as `add` removes those.
struct block_type {
    enum class kind : unsigned char { layer, slice, sequence, branches, skip };

    kind is = kind::sequence;
    /// Of a slice.
    std::size_t first = 0;
    std::size_t count = 0;
    std::vector<block_type> parts{};

    /// Appends a part.
    NEURITE_API void add(block_type part);
};

struct layout {
    scalar_type scalar = scalar_type::float32;
    /// A number, or `dynamic`.
    std::size_t inputs = 0;
    /// From left to right.
    std::vector<layer_type> layers{};
    /// A sequence.
    block_type blocks{};
};

/// That of a graph whose operations nest as a network's blocks can, in whichever order they are listed.
/// @throws error if they do not fit each other.
NEURITE_API std::optional<layout> layout_of(const graph_definition& function);

/// Whether each unit reads all of the layer before its own, with or without skips.
NEURITE_API bool is_chain(const layout& net);

/// The operations of a network, given its parameters in its own order. A linear activation is left out.
/// @pre The layout is a type's, and has no dynamic width.
NEURITE_API graph_definition definition_of(const layout& net, const std::vector<double>& parameters);

/// Whether a network of the first has the layers of the second, whatever their scalars.
NEURITE_API bool admits(const layout& wanted, const layout& found);

/// What a network is made from.
struct network_numbers {
    /// Of the input and of each layer.
    std::vector<std::size_t> widths{};
    std::vector<double> parameters{};
};

/// Those of a graph that must have the layers of a type, and its scalar too unless `any_scalar`.
NEURITE_API network_numbers numbers_for(const layout& wanted, const graph_definition& function, bool any_scalar);

/// As a program that has `namespace nn = neurite` would write it.
NEURITE_API std::string type_name(const layout& net);

/// As in 8-5-1, or 8-5-(2|1) with branches. A width that is dynamic is n.
NEURITE_API std::string widths_text(const layout& net);

/// Why a graph has no network type.
inline constexpr const char* not_one_network =
    "this is not one network of layers, so it has no static type: a model of several networks gets one from fit with "
    ".units = N (fit_table --units N)";

} // namespace neurite::detail::graphs

#ifndef NEURITE_COMPILED
#include <neurite/graph/layout-inl.hpp>
#endif
