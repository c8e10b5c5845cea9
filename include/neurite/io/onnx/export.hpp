#pragma once

// From a graph to a file, and back from such a file. The nodes alone compute the function. They do not hold names,
// categories and ranges, so the metadata has an outline: the definition as JSON, less the weights.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/passes.hpp>
#include <neurite/io/json/json.hpp>
#include <neurite/io/json/operations.hpp>
#include <neurite/io/json/tree.hpp>
#include <neurite/io/json/values.hpp>
#include <neurite/io/onnx/document.hpp>
#include <neurite/io/onnx/stored_tensor.hpp>
#include <neurite/io/onnx/write_columns.hpp>
#include <neurite/io/onnx/write_operations.hpp>
#include <neurite/io/onnx/writer.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail::onnx {

inline constexpr std::string_view outline_key = "neurite";

/// Whether an operation's weights are read back from the file's tensors, and so are left out of the outline.
inline bool has_tensors(const operation& step) {
    return step.as<op::dense>() != nullptr || step.as<op::rbf>() != nullptr ||
           step.as<op::piecewise_linear>() != nullptr;
}

inline std::string outline_of(const graph_definition& graph) {
    json::json_writer out;
    out.open('{');
    json::write_value(out.key("version"), file_format::version);
    json::write_value(out.key("scalar"), graph.scalar);
    json::write_value(out.key("columns"), graph.columns);
    json::write_value(out.key("inputs"), graph.inputs);
    json::write_value(out.key("head"), graph.head);
    out.key("operations").open('[');
    for (const operation& step : graph.operations) {
        if (!has_tensors(step)) {
            json::write_operation(out, step, scalar_type::float64);
            continue;
        }
        out.open('{');
        out.key("op").string(json::saved_name(step));
        json::write_value(out.key("from"), step.from);
        if (const auto* const pieces = step.as<op::piecewise_linear>()) {
            json::write_value(out.key("knots"), pieces->knots);
        }
        out.close();
    }
    out.close();
    out.close();
    return out.finish();
}

/// A whole file. A bare network takes and gives its scalar, and a model doubles, as `predict` does.
/// @pre The definition has been checked.
inline std::string exported(const graph_definition& graph) {
    const data_type scalar = graph.scalar == scalar_type::float32 ? data_type::float32 : data_type::float64;
    const data_type outer = graph.columns.empty() ? scalar : data_type::float64;
    writer out;
    const auto converted = [&](const std::string& x, data_type to) {
        return std::exchange(out.type, to) == to ? x : out.cast(x, to);
    };
    out.type = outer;
    std::optional<column_writer> columns;
    if (!graph.columns.empty()) {
        columns.emplace(out, graph.columns, "input");
    }
    std::vector<std::string> values{converted(columns ? columns->encoded() : "input", scalar)};
    const std::vector<std::size_t> widths = graph.widths();
    for (const operation& step : graph.operations) {
        values.push_back(graphs::visit_operation(operation_writer{out, values, widths, step.from}, step));
    }
    std::string y = converted(values.back(), outer);
    if (graph.head) {
        y = write_head(out, *graph.head, y);
    }
    if (columns) {
        out.node("Add", {y, columns->refusal()}, {}, "output");
    } else {
        out.node("Identity", {y}, {}, "output");
    }
    return out.file({port_message("input", outer, {0, columns ? graph.columns.size() : graph.inputs})},
                    {port_message("output", outer, {0, widths.back()})},
                    {entry_message(outline_key, outline_of(graph))});
}

/// Operation k of an outline, with the weights that the file has for it.
inline operation outlined_operation(const json::json_place& place, std::size_t k, const document& file,
                                    tensor_reader& reader) {
    operation step = json::blank_operation(place["op"]);
    if (!has_tensors(step)) {
        return json::read_operation(place, scalar_type::float64);
    }
    const auto stored = [&](std::string_view part) {
        const auto found = file.initializers.find(parameter_name(k, part));
        stored_tensor tensor = found == file.initializers.end() ? stored_tensor{} : reader.read(found->second);
        require(std::ranges::all_of(tensor.numbers, is_finite<double>), "a weight is infinite or not a number");
        return tensor;
    };
    stored_tensor weights = stored("weights");
    require(weights.shape.size() == 2, damaged);
    op::layer_parameters layer{weights.shape[1], std::move(weights.numbers), stored("biases").numbers};
    json::read_value(place["from"], step.from);
    if (auto* const pieces = std::get_if<op::piecewise_linear>(&step.what)) {
        *pieces = {.units = layer.units, .values = std::move(layer.weights)};
        json::read_value(place["knots"], pieces->knots);
    } else {
        graphs::parameters_of(step) = std::move(layer);
    }
    return step;
}

inline graph_definition outlined(std::string_view outline, const document& file, tensor_reader reader) {
    json::json_tree tree = json::parse_json(outline);
    const json::json_place all{tree};
    const std::optional<json::json_place> version = all.find("version"); // An outline of version 2 does not say so.
    tree.version = version ? version->count(file_format::version) : 2;
    graph_definition graph;
    json::read_value(all["scalar"], graph.scalar);
    json::read_value(all["columns"], graph.columns);
    json::read_value(all["inputs"], graph.inputs);
    json::read_value(all["head"], graph.head);
    for (const json::json_place& place : all["operations"].items()) {
        graph.operations.push_back(outlined_operation(place, graph.operations.size(), file, reader));
    }
    require(graph.inputs <= max_numbers, "there are more inputs than the limit of ", max_numbers);
    graph.check();
    return graph;
}

/// Whether a file has the nodes, the tensors and the ports of one that we wrote.
inline bool computes_the_same(const document& ours, const document& file, tensor_reader reader) {
    tensor_reader our_reader{std::nullopt};
    const auto same_tensor = [&](const auto& a, const auto& b) {
        const stored_tensor x = our_reader.read(a.second);
        const stored_tensor y = reader.read(b.second);
        // A constant that we derive may differ in its last bits between two builds.
        const double rounding = x.type == data_type::float32 ? 2e-7 : 1e-15;
        const auto same = [=](double p, double q) {
            return is_nan(p) || is_nan(q) ? is_nan(p) && is_nan(q)
                                          : p == q || std::abs(p - q) <= rounding * std::abs(p);
        };
        return a.first == b.first && x.type == y.type && x.shape == y.shape &&
               std::ranges::equal(x.numbers, y.numbers, same);
    };
    const auto same_port = [](const port& a, const port& b) {
        return a.name == b.name && a.type == b.type && b.shape.size() == 2 && a.shape[1] == b.shape[1];
    };
    return std::ranges::equal(ours.nodes, file.nodes, {}, &node::bytes, &node::bytes) &&
           std::ranges::equal(ours.initializers, file.initializers, same_tensor) &&
           std::ranges::equal(ours.inputs, file.inputs, same_port) &&
           std::ranges::equal(ours.outputs, file.outputs, same_port);
}

/// The graph that a file was exported from. The outline is believed only if it leads to the same nodes again, since
/// another tool may have changed them and kept the metadata. So the nodes that we write are a format: to change them,
/// the old ones must still be recognised.
inline std::optional<graph_definition> restored(const document& file, const tensor_reader& reader) {
    const std::string_view outline = value_of(file.metadata, outline_key);
    if (outline.empty()) {
        return std::nullopt;
    }
    try {
        graph_definition graph = outlined(outline, file, reader);
        const std::string again = exported(graph);
        return computes_the_same(document{again}, file, reader) ? std::optional{std::move(graph)} : std::nullopt;
    } catch (const error&) {
        return std::nullopt;
    }
}

} // namespace neurite::detail::onnx
