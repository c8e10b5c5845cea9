#pragma once

// From a network to the definition of its graph, and back.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/layout.hpp>
#include <neurite/graph/network_form.hpp>
#include <neurite/network/composition.hpp>
#include <neurite/network/increasing.hpp>
#include <neurite/network/layer_norm.hpp>
#include <neurite/network/network.hpp>
#include <neurite/network/piecewise_linear.hpp>
#include <neurite/network/rbf.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <string>
#include <vector>

namespace neurite {
namespace detail::graphs {

template <class L>
concept rbf_layer = std::same_as<L, rbf<L::units>>;

template <class L>
inline constexpr bool is_piecewise_layer = false;
template <std::size_t Units, activation F, std::size_t Pieces>
inline constexpr bool is_piecewise_layer<piecewise_linear<Units, F, Pieces>> = true;

/// A layer is built in by its type, whatever its name.
template <class L>
inline constexpr bool is_builtin_layer =
    dense_layer<L> || rbf_layer<L> || is_piecewise_layer<L> || std::same_as<L, layer_norm>;
template <std::size_t Units, class F>
inline constexpr bool is_builtin_layer<increasing<Units, F>> = true;

/// Whether a graph can run a network with no help from its type.
template <any_network Net>
inline constexpr bool is_builtin_network = [] {
    bool all = true;
    for_each_index<Net::depth>([&](auto i) {
        using L = typename Net::architecture::template layer_at<i>;
        all = all && is_builtin_layer<L> && is_builtin_activation<typename L::activation>;
    });
    return all;
}();

/// A user's layer has whichever of the name and the C statements it gives.
template <layer L>
NEURITE_COLD layer_type type_of_layer(std::size_t units) {
    layer_type made{.name = {},
                    .origin = is_builtin_layer<L> ? op::origin::built_in : op::origin::own,
                    .units = units,
                    .biased = L::biased,
                    .activation = activation_operation<typename L::activation>(),
                    .weights_per_unit = [](std::size_t inputs) -> std::size_t { return L::weights_per_unit(inputs); }};
    if constexpr (is_piecewise_layer<L>) {
        made.pieces = L::weights_per_unit(1);
    }
    if constexpr (requires { L::name; }) {
        made.name = L::name;
    }
    if constexpr (requires { L::c_sum; }) {
        made.c_sum = L::c_sum;
    }
    if constexpr (requires { L::c_tangent; }) {
        made.c_tangent = L::c_tangent;
    }
    return made;
}

/// Each `of` takes a null pointer, so that a type that derives from a block is taken as that block.
struct block_reader {
    using kind = block_type::kind;

    template <block... Blocks>
    NEURITE_COLD static block_type list(kind is) {
        block_type made{is};
        (made.add(of(static_cast<const Blocks*>(nullptr))), ...);
        return made;
    }

    template <layer L>
    static block_type of(const L* /*type*/) {
        return {kind::layer};
    }
    template <std::size_t First, std::size_t Count>
    static block_type of(const slice<First, Count>* /*type*/) {
        return {kind::slice, First, Count};
    }
    template <block... Blocks>
    static block_type of(const sequence<Blocks...>* /*type*/) {
        return list<Blocks...>(kind::sequence);
    }
    template <block First, block... Others>
    static block_type of(const branches<First, Others...>* /*type*/) {
        return list<First, Others...>(kind::branches);
    }
    template <block First, block... Others>
    static block_type of(const skip<First, Others...>* /*type*/) {
        return list<First, Others...>(kind::skip);
    }
    template <scalar T, input_layer Input, block... Blocks>
    static block_type of(const architecture<T, Input, Blocks...>* /*type*/) {
        return list<Blocks...>(kind::sequence);
    }
};

/// That of a network's type, with these widths for its input and its layers.
template <any_network Net, class Widths = decltype(Net::architecture::declared)>
NEURITE_COLD layout layout_of(const Widths& widths = Net::architecture::declared) {
    using architecture = typename Net::architecture;
    static_assert(machine_float<typename Net::value_type>,
                  "neurite: graphs and files hold floats and doubles, so convert the network to one of those");
    layout made{.scalar = scalar_type_of<typename Net::value_type>,
                .inputs = widths[0],
                .blocks = block_reader::of(static_cast<const architecture*>(nullptr))};
    for_each_index<Net::depth>([&](auto i) {
        made.layers.push_back(type_of_layer<typename architecture::template layer_at<i>>(widths[i + 1]));
    });
    return made;
}

template <any_network Net>
NEURITE_COLD graph_definition definition_of(const Net& net) {
    return definition_of(layout_of<Net>(net.widths()), {net.data(), net.data() + net.size()});
}

/// The network whose operations a graph has, leaving out its columns and its head. The scalars must match too, unless
/// `any_scalar`. Every size is checked against the numbers that the graph holds before the network is made.
template <any_network Net>
NEURITE_COLD Net network_of(const graph_definition& function, bool any_scalar = false) {
    const network_numbers found = numbers_for(layout_of<Net>(), function, any_scalar);
    std::array<std::size_t, Net::depth + 1> all{};
    std::copy_n(found.widths.begin(), all.size(), all.begin());
    Net net{widths<Net::depth + 1>{all}, init::zeros{}};
    std::transform(found.parameters.begin(), found.parameters.end(), net.data(),
                   [](double w) { return static_cast<typename Net::value_type>(w); });
    return net;
}

/// The same for a graph that may first have to be written as layers, as an imported one may.
template <any_network Net>
Net network_from(const graph_definition& function, bool any_scalar = false) {
    return network_of<Net>(network_form(function, layout_of<Net>()), any_scalar);
}

} // namespace detail::graphs

/// The type with this network's widths, to paste into a program that has `namespace nn = neurite`.
template <any_network Net>
std::string static_type(const Net& net) {
    return detail::graphs::type_name(detail::graphs::layout_of<Net>(net.widths()));
}

} // namespace neurite
