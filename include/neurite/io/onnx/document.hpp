#pragma once

// The parts of an ONNX file, as views of its bytes.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/io/onnx/schema.hpp>
#include <neurite/io/onnx/wire.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::onnx {

/// The most nodes, initializers, inputs or outputs that a file may have, and inputs or attributes that a node may.
inline constexpr std::size_t max_entries = 20'000;

template <class Field>
std::vector<std::string_view> entries_of(std::string_view message, Field field, std::string_view what) {
    std::vector<std::string_view> all = repeated(message, field);
    require(all.size() <= max_entries, "there are more ", what, " than the limit of ", max_entries);
    return all;
}

/// One use of an operator.
struct node {
    std::string_view bytes;
    std::string_view op = single(bytes, node_field::op_type);
    std::string_view domain = single(bytes, node_field::domain);
    std::vector<std::string_view> inputs = entries_of(bytes, node_field::input, "inputs to a node");
    std::vector<std::string_view> outputs = entries_of(bytes, node_field::output, "outputs of a node");

    /// The operator and the node, for a message. A node with no name goes by its output.
    [[nodiscard]] std::string title() const {
        const std::string_view name = single(bytes, node_field::name);
        const std::string of = is_standard() ? "" : " of the domain " + cited(domain);
        if (name.empty() && !outputs.empty()) {
            return text("operator ", cited(op), of, " in the node that makes ", cited(outputs[0]));
        }
        return text("operator ", cited(op), of, " in node ", cited(name));
    }

    [[nodiscard]] bool is_standard() const { return is_one_of(domain, {"", "ai.onnx", "ai.onnx.ml"}); }
    /// Whether input k is given. An optional one may be left out, or have no name.
    [[nodiscard]] bool has_input(std::size_t k) const { return k < inputs.size() && !inputs[k].empty(); }

    /// The message of an attribute, which is empty if there is none.
    [[nodiscard]] std::string_view attribute(std::string_view name) const {
        for (const std::string_view each : repeated(bytes, node_field::attribute)) {
            if (single(each, attribute_field::name) == name) {
                return each;
            }
        }
        return {};
    }
    /// The same, if it has this type. The oldest files state none, and have only the field.
    [[nodiscard]] std::string_view attribute(std::string_view name, attribute_type type, std::string_view what) const {
        const std::string_view found = attribute(name);
        attribute_type stated{single<std::int64_t>(found, attribute_field::type)};
        if (stated == attribute_type{} && !repeated<std::int64_t>(found, attribute_field::i).empty()) {
            stated = attribute_type::integer;
        } else if (stated == attribute_type{} && !repeated<float>(found, attribute_field::f).empty()) {
            stated = attribute_type::real;
        }
        require(stated == type || stated == attribute_type{}, "its attribute ", cited(name), " must be ", what);
        return found;
    }

    [[nodiscard]] bool has(std::string_view name) const { return !attribute(name).empty(); }

    [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t otherwise) const {
        return has(name)
                   ? single<std::int64_t>(attribute(name, attribute_type::integer, "an integer"), attribute_field::i)
                   : otherwise;
    }
    [[nodiscard]] double real(std::string_view name, double otherwise) const {
        return has(name) ? single<float>(attribute(name, attribute_type::real, "a float"), attribute_field::f)
                         : otherwise;
    }
    [[nodiscard]] std::string_view word(std::string_view name) const {
        return single(attribute(name, attribute_type::string, "text"), attribute_field::s);
    }
    [[nodiscard]] integers integer_list(std::string_view name) const {
        return repeated<std::int64_t>(attribute(name, attribute_type::integers, "a list of integers"),
                                      attribute_field::ints);
    }
    [[nodiscard]] std::vector<double> real_list(std::string_view name) const {
        const std::vector<float> floats =
            repeated<float>(attribute(name, attribute_type::reals, "a list of floats"), attribute_field::floats);
        return {floats.begin(), floats.end()};
    }
};

/// An input or an output of the whole graph.
struct port {
    std::string_view name;
    /// It is undefined for what is no tensor, such as a list of maps.
    data_type type = data_type::undefined;
    /// A length that is left open is 0.
    integers shape{};
};

inline port port_of(std::string_view message) {
    const std::string_view tensor = single(single(message, port_field::type), type_field::tensor);
    port made{single(message, port_field::name), data_type{single<std::int64_t>(tensor, tensor_type_field::element)}};
    for (const std::string_view dim : repeated(single(tensor, tensor_type_field::shape), shape_field::dim)) {
        const auto length = single<std::int64_t>(dim, dim_field::value);
        made.shape.push_back(length > 0 ? length : 0);
    }
    return made;
}

/// A whole file. Its bytes must outlive it.
struct document {
    /// The version of the standard operators.
    std::int64_t opset = 0;
    std::vector<node> nodes;
    std::map<std::string_view, std::string_view> initializers;
    /// Without those that an initializer gives, which old files list too.
    std::vector<port> inputs;
    std::vector<port> outputs;
    std::vector<std::string_view> metadata;

    explicit document(std::string_view bytes) : metadata{entries_of(bytes, model_field::metadata, "metadata")} {
        for (const std::string_view each : entries_of(bytes, model_field::opset, "operator sets")) {
            if (is_one_of(single(each, opset_field::domain), {"", "ai.onnx"})) {
                opset = single<std::int64_t>(each, opset_field::version);
            }
        }
        const std::string_view graph = single(bytes, model_field::graph);
        require(!graph.empty() && !repeated(bytes, model_field::opset).empty(), damaged);
        for (const std::string_view each : entries_of(graph, graph_field::node, "nodes")) {
            nodes.push_back({each});
        }
        for (const std::string_view each : entries_of(graph, graph_field::initializer, "initializers")) {
            const std::string_view name = single(each, tensor_field::name);
            require(initializers.emplace(name, each).second, "two tensors are named ", cited(name));
        }
        for (const std::string_view each : entries_of(graph, graph_field::input, "inputs")) {
            if (!initializers.contains(single(each, port_field::name))) {
                inputs.push_back(port_of(each));
            }
        }
        for (const std::string_view each : entries_of(graph, graph_field::output, "outputs")) {
            outputs.push_back(port_of(each));
        }
        require(!inputs.empty() && !outputs.empty(), "the graph needs an input and an output");
    }
};

} // namespace neurite::detail::onnx
