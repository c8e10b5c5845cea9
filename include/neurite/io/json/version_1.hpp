#pragma once

// The parts of format version 1 that version 2 lays out otherwise. The rest only gained members: see values.hpp.

#include <neurite/base/compiler.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/io/json/json.hpp>
#include <neurite/io/json/operations.hpp>
#include <neurite/io/json/values.hpp>
#include <neurite/io/json/version_2.hpp>

#include <string>
#include <utility>

namespace neurite::detail::json::version_1 {

/// A list of layers that each hold their activation becomes a list of operations.
NEURITE_COLD inline graph_definition read_network(const json_place& place) {
    graph_definition function;
    read_value(place["scalar"], function.scalar);
    read_value(place["inputs"], function.inputs);
    for (const json_place& layer : place["layers"].items()) {
        op::layer_parameters parameters = read_layer(layer, function.scalar);
        if (const std::string& name = layer["layer"].string(); name == "dense") {
            function.add(op::dense{std::move(parameters)});
        } else if (name == "rbf") {
            function.add(op::rbf{std::move(parameters)});
        } else {
            function.add(op::custom_layer{std::move(parameters), name});
        }
        const op::activation f{layer["activation"].string(), layer["gain"].number()};
        if (f.name != "linear" || f.gain != 1) {
            function.add(f);
        }
    }
    return function;
}

/// A model's columns, network and targets become one graph. A target could be any number.
NEURITE_COLD inline graph_definition read_model(const json_place& place) {
    graph_definition function = read_network(place["network"]);
    read_value(place["inputs"], function.columns);
    place.expect(!function.columns.empty(), "with columns and a head");
    const json_place targets = place["targets"];
    head& outputs = function.head.emplace();
    read_value(targets["names"], outputs.names);
    read_value(targets["classes"], outputs.classes);
    read_value(targets["scales"], outputs.scales);
    outputs.kinds.assign(outputs.scales.size(), target_kind::number);
    check_loaded(function);
    version_2::state_origins(function);
    return function;
}

} // namespace neurite::detail::json::version_1
