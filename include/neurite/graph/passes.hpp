#pragma once

// Small functions from graph to graph. None reads or writes the columns or the head.

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/operations.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail::graphs {

/// The values that an operation reads, by their numbers in a graph that is made from its own.
inline std::vector<std::size_t> looked_up(std::vector<std::size_t> values, const std::vector<std::size_t>& renamed) {
    for (std::size_t& value : values) {
        value = renamed[value];
    }
    return values;
}

/// The parameters of an operation that is a network's layer, to be changed.
NEURITE_API op::layer_parameters& parameters_of(operation& step);

/// Calls `visit(number)` for each weight, bias, scale and value of a graph, which it may change. Knots are left alone.
template <std::invocable<double&> Visit>
void for_each_parameter(graph_definition& function, Visit visit) {
    const auto visit_all = [&](std::vector<double>& numbers) { std::for_each(numbers.begin(), numbers.end(), visit); };
    for (operation& step : function.operations) {
        if (step.layer() != nullptr) {
            visit_all(parameters_of(step).weights);
            visit_all(parameters_of(step).biases);
        } else if (auto* const pieces = std::get_if<op::piecewise_linear>(&step.what)) {
            visit_all(pieces->values);
        } else if (auto* const map = std::get_if<op::affine>(&step.what)) {
            visit_all(map->scales);
            visit_all(map->offsets);
        } else if (auto* const sum = std::get_if<op::sum>(&step.what)) {
            visit_all(sum->weights);
        }
    }
}

/// The operations that a value needs, as a graph that ends in it.
NEURITE_API graph_definition up_to(graph_definition function, std::size_t value);

/// Multiplies the outputs of a graph that ends in a dense layer.
NEURITE_API void scale_outputs(graph_definition& function, double factor);

/// The sum of some members of the same inputs, each times its weight. One member stays one network.
NEURITE_API graph_definition weighted_sum(std::vector<graph_definition> members, std::vector<double> weights);

/// The mean of networks that each have one hidden layer under a dense one, as one network with all their hidden units.
NEURITE_API graph_definition merged(std::vector<graph_definition> members);

/// The place of the last layer's operation, which only its activation may follow.
NEURITE_API std::size_t top_layer_of(const graph_definition& net);

/// Removes a hidden unit from a network of one hidden layer under a dense one. The other units take over its outgoing
/// weights in the shares of `imitation`, which has a place for each unit and ends in a constant.
NEURITE_API graph_definition without_unit(graph_definition net, std::size_t unit, std::span<const double> imitation);

/// The same function of inputs in another order: the new input k is the old input `order[k]`. Only dense, RBF and
/// piecewise-linear layers may read the inputs, directly or through an affine map.
NEURITE_API graph_definition with_inputs_reordered(graph_definition function, std::span<const std::size_t> order);

} // namespace neurite::detail::graphs

#ifndef NEURITE_COMPILED
#include <neurite/graph/passes-inl.hpp>
#endif
