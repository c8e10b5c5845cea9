#pragma once

// Before version 3 of the format, a file told a user's activations and layers from the library's by their names alone.

#include <neurite/base/compiler.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/operations.hpp>

#include <cstddef>
#include <variant>
#include <vector>

namespace neurite::detail::json::version_2 {

/// Says whose each activation is, and makes the layer `nn::piecewise_linear` an operation of its own.
/// @pre The definition has been checked.
NEURITE_COLD inline void state_origins(graph_definition& function) {
    const std::vector<std::size_t> widths = function.widths();
    for (operation& step : function.operations) {
        if (auto* const f = std::get_if<op::activation>(&step.what)) {
            const bool was_built_in =
                is_one_of(f->name, {"linear", "tanh", "relu", "silu", "sigmoid", "gelu", "softplus", "elu",
                                    "leaky_relu", "gaussian", "saturating", "step", "sign", "halving", "laplacian"});
            f->origin = was_built_in ? op::origin::unstated : op::origin::own;
        } else if (const auto* const layer = step.as<op::custom_layer>()) {
            const std::size_t per_unit = layer->weights.size() / layer->units;
            const std::size_t inputs = widths[step.from[0]];
            if (layer->name == "piecewise_linear" && !layer->biases.empty() && per_unit > 0 && per_unit % inputs == 0) {
                step.what = op::ramps{*step.layer(), per_unit / inputs, op::origin::unstated};
            }
        }
    }
}

} // namespace neurite::detail::json::version_2
