#pragma once

// From a network to the definition of its graph, and back.

#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/chain.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/network_form.hpp>
#include <neurite/network/network.hpp>
#include <neurite/network/piecewise_linear.hpp>
#include <neurite/network/rbf.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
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
concept builtin_layer = dense_layer<L> || rbf_layer<L> || is_piecewise_layer<L>;

/// Whether a graph can run a network with no help from its type.
template <any_network Net>
inline constexpr bool is_builtin_network = [] {
    bool all = true;
    for_each_index<Net::depth>([&](auto i) {
        using L = typename Net::architecture::template layer_at<i>;
        all = all && builtin_layer<L> && is_builtin_activation<typename L::activation>;
    });
    return all;
}();

/// A user's layer as an operation, with whichever of the name and the C statements it gives.
template <layer L>
op::custom_layer custom_operation(op::layer_parameters parameters) {
    op::custom_layer made{std::move(parameters)};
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

template <layer L>
operation::kind layer_operation(op::layer_parameters parameters) {
    if constexpr (dense_layer<L>) {
        return op::dense{std::move(parameters)};
    } else if constexpr (rbf_layer<L>) {
        return op::rbf{std::move(parameters)};
    } else if constexpr (is_piecewise_layer<L>) {
        return op::ramps{std::move(parameters), L::weights_per_unit(1)};
    } else {
        return custom_operation<L>(std::move(parameters));
    }
}

/// What a network's type says.
template <any_network Net>
chain chain_of() {
    using architecture = typename Net::architecture;
    static_assert(machine_float<typename Net::value_type>,
                  "neurite: graphs and files hold floats and doubles, so convert the network to one of those");
    chain net{scalar_type_of<typename Net::value_type>, {architecture::declared.begin(), architecture::declared.end()}};
    for_each_index<Net::depth>([&](auto i) {
        using L = typename architecture::template layer_at<i>;
        chain::link& made = net.links.emplace_back(link_of({{}, layer_operation<L>({})}));
        made.biased = L::biased;
        made.activation = activation_operation<typename L::activation>();
    });
    for (const auto& each : architecture::wires.links) {
        net.skips.emplace_back(each.from, each.to);
    }
    std::sort(net.skips.begin(), net.skips.end());
    return net;
}

template <any_network Net>
graph_definition definition_of(const Net& net) {
    std::vector<operation::kind> layers;
    for_each_index<Net::depth>([&](auto i) {
        using L = typename Net::architecture::template layer_at<i>;
        const auto own = net.template layer_parameters<i>();
        layers.push_back(layer_operation<L>(
            {net.widths()[i + 1], {own.weights.begin(), own.weights.end()}, {own.biases.begin(), own.biases.end()}}));
    });
    return definition_of(chain_of<Net>(), net.inputs(), std::move(layers));
}

/// The network that has a graph's operations, leaving out its columns and its head. The scalars must match too, unless
/// `any_scalar`. Every size is checked against the numbers that the graph holds before the network is made.
template <any_network Net>
Net network_from(const graph_definition& given, bool any_scalar = false) {
    using T = typename Net::value_type;
    const graph_definition function = network_form(given);
    const chain found = matching_chain(function, chain_of<Net>(), any_scalar);
    std::vector<const op::layer_parameters*> layers;
    for (const operation& step : function.operations) {
        if (step.layer() != nullptr) {
            layers.push_back(step.layer());
        }
    }
    for_each_index<Net::depth>([&](auto i) {
        using L = typename Net::architecture::template layer_at<i>;
        require(has_shape(layers[i]->weights, L::weights_per_unit(found.widths[i]), layers[i]->units),
                "the weights of layer ", std::size_t{i}, " do not fit its widths");
    });
    std::array<std::size_t, Net::depth + 1> all{};
    std::copy(found.widths.begin(), found.widths.end(), all.begin());
    Net net{widths<Net::depth + 1>{all}, init::zeros{}};
    T* to = net.data();
    for (const op::layer_parameters* const layer : layers) {
        for (const std::vector<double>* const part : {&layer->weights, &layer->biases}) {
            to = std::transform(part->begin(), part->end(), to, [](double w) { return static_cast<T>(w); });
        }
    }
    return net;
}

} // namespace detail::graphs

/// The type with this network's widths, to paste into a program that has `namespace nn = neurite`.
template <any_network Net>
std::string static_type(const Net& net) {
    detail::graphs::chain layers = detail::graphs::chain_of<Net>();
    for (std::size_t level = 0; level <= Net::depth; ++level) {
        layers.widths[level] = net.widths()[level];
    }
    return detail::graphs::type_name(layers);
}

} // namespace neurite
