#pragma once

// Writing an ONNX file, node by node. Fields go in the order of their numbers, as ONNX's own tools write them.

#include <neurite/io/onnx/schema.hpp>

#if __has_include(<protozero/pbf_message.hpp>)
#include <protozero/pbf_builder.hpp>
#else
#include "neurite: this header needs protozero, so install libprotozero-dev"
#endif

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::onnx {

/// The bytes of one message.
template <class Field>
class message_writer {
public:
    message_writer& bytes(Field field, std::string_view value) {
        protozero::pbf_builder<Field>{m_bytes}.add_bytes(field, value.data(), value.size());
        return *this;
    }
    message_writer& each(Field field, const std::vector<std::string>& values) {
        for (const std::string& value : values) {
            bytes(field, value);
        }
        return *this;
    }
    template <class Integer>
    message_writer& integer(Field field, Integer value) {
        protozero::pbf_builder<Field>{m_bytes}.add_int64(field, static_cast<std::int64_t>(value));
        return *this;
    }
    message_writer& real(Field field, double value) {
        protozero::pbf_builder<Field>{m_bytes}.add_float(field, static_cast<float>(value));
        return *this;
    }
    [[nodiscard]] std::string done() { return std::move(m_bytes); }

private:
    std::string m_bytes;
};

inline std::string integer_attribute(std::string_view name, std::int64_t value) {
    return message_writer<attribute_field>{}
        .bytes(attribute_field::name, name)
        .integer(attribute_field::i, value)
        .integer(attribute_field::type, attribute_type::integer)
        .done();
}

inline std::string real_attribute(std::string_view name, double value) {
    return message_writer<attribute_field>{}
        .bytes(attribute_field::name, name)
        .real(attribute_field::f, value)
        .integer(attribute_field::type, attribute_type::real)
        .done();
}

/// Little-endian.
/// @pre The type is float32, float64 or int64.
inline std::string raw_data(const std::vector<double>& numbers, data_type type) {
    std::string raw;
    for (const double x : numbers) {
        auto bits = std::bit_cast<std::uint64_t>(x);
        if (type == data_type::float32) {
            bits = std::bit_cast<std::uint32_t>(static_cast<float>(x));
        } else if (type == data_type::int64) {
            bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(x));
        }
        for (int left = type == data_type::float32 ? 4 : 8; left > 0; --left, bits >>= 8U) {
            raw += static_cast<char>(bits & 0xffU);
        }
    }
    return raw;
}

/// An input or an output. A length of 0 is that of the rows, which is left open.
inline std::string port_message(std::string_view name, data_type type, const dimensions& shape) {
    message_writer<shape_field> dims;
    for (const std::size_t length : shape) {
        message_writer<dim_field> dim;
        dims.bytes(shape_field::dim,
                   (length == 0 ? dim.bytes(dim_field::param, "rows") : dim.integer(dim_field::value, length)).done());
    }
    const std::string tensor = message_writer<tensor_type_field>{}
                                   .integer(tensor_type_field::element, type)
                                   .bytes(tensor_type_field::shape, dims.done())
                                   .done();
    return message_writer<port_field>{}
        .bytes(port_field::name, name)
        .bytes(port_field::type, message_writer<type_field>{}.bytes(type_field::tensor, tensor).done())
        .done();
}

inline std::string entry_message(std::string_view key, std::string_view value) {
    return message_writer<entry_field>{}.bytes(entry_field::key, key).bytes(entry_field::value, value).done();
}

/// A file as it is being written. Tensors go by their names, which are numbered as they are made: so a call makes one
/// at most among its arguments, unless they are in braces, whose order is fixed.
class writer {
public:
    /// Those of ONNX 1.12, which old runtimes know too.
    static constexpr std::int64_t ir_version = 8;
    static constexpr std::int64_t opset = 17;

    /// The type of the constants that are made next.
    data_type type = data_type::float32;

    /// Appends a node, and returns its output.
    std::string node(std::string_view op, const std::vector<std::string>& inputs,
                     const std::vector<std::string>& attributes = {}, std::string output = {}) {
        const std::string name = std::string{op} + "_" + std::to_string(m_nodes.size());
        if (output.empty()) {
            output = name + "_output";
        }
        using field = node_field;
        m_nodes.push_back(message_writer<field>{}
                              .each(field::input, inputs)
                              .bytes(field::output, output)
                              .bytes(field::name, name)
                              .bytes(field::op_type, op)
                              .each(field::attribute, attributes)
                              .done());
        return output;
    }

    std::string cast(const std::string& x, data_type to) {
        return node("Cast", {x}, {integer_attribute("to", static_cast<std::int64_t>(to))});
    }

    std::string tensor(std::string name, data_type of, const dimensions& shape, const std::vector<double>& numbers) {
        message_writer<tensor_field> out;
        for (const std::size_t length : shape) {
            out.integer(tensor_field::dims, length);
        }
        out.integer(tensor_field::data_type, of).bytes(tensor_field::name, name);
        m_initializers.push_back(out.bytes(tensor_field::raw_data, raw_data(numbers, of)).done());
        return name;
    }
    std::string number(double x) { return tensor(next_constant(), type, {}, {x}); }
    std::string list(const std::vector<double>& numbers) {
        return tensor(next_constant(), type, {numbers.size()}, numbers);
    }
    std::string indices(const std::vector<std::size_t>& all) {
        return tensor(next_constant(), data_type::int64, {all.size()}, {all.begin(), all.end()});
    }

    /// Some rows (axis 0) or columns (axis 1) of a matrix.
    std::string gather(const std::string& x, std::int64_t axis, const std::vector<std::size_t>& places) {
        return node("Gather", {x, indices(places)}, {integer_attribute("axis", axis)});
    }
    /// The sum along an axis, which keeps a length of 1.
    std::string sum_along(const std::string& x, std::size_t axis) { return node("ReduceSum", {x, indices({axis})}); }
    std::string clamp(const std::string& x, double low, double high) {
        return node("Clip", {x, number(low), number(high)});
    }

    /// The whole file, given the messages of its inputs, outputs and metadata.
    [[nodiscard]] std::string file(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs,
                                   const std::vector<std::string>& metadata = {}) const {
        const std::string graph = message_writer<graph_field>{}
                                      .each(graph_field::node, m_nodes)
                                      .bytes(graph_field::name, "neurite")
                                      .each(graph_field::initializer, m_initializers)
                                      .each(graph_field::input, inputs)
                                      .each(graph_field::output, outputs)
                                      .done();
        const std::string operators =
            message_writer<opset_field>{}.bytes(opset_field::domain, "").integer(opset_field::version, opset).done();
        return message_writer<model_field>{}
            .integer(model_field::ir_version, ir_version)
            .bytes(model_field::producer, "neurite")
            .bytes(model_field::graph, graph)
            .bytes(model_field::opset, operators)
            .each(model_field::metadata, metadata)
            .done();
    }

private:
    [[nodiscard]] std::string next_constant() const { return "constant_" + std::to_string(m_initializers.size()); }

    std::vector<std::string> m_nodes;
    std::vector<std::string> m_initializers;
};

} // namespace neurite::detail::onnx
