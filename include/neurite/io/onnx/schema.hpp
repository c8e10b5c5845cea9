#pragma once

// The numbers that onnx.proto gives to the fields and the types that we read or write.

#include <cstddef>
#include <cstdint>
#include <vector>

namespace neurite::detail::onnx {

// NOLINTBEGIN(performance-enum-size): protozero takes a field's number in 32 bits
enum class model_field : std::uint32_t { ir_version = 1, producer = 2, graph = 7, opset = 8, metadata = 14 };
enum class opset_field : std::uint32_t { domain = 1, version = 2 };
enum class entry_field : std::uint32_t { key = 1, value = 2 };
enum class graph_field : std::uint32_t { node = 1, name = 2, initializer = 5, input = 11, output = 12 };
enum class node_field : std::uint32_t { input = 1, output = 2, name = 3, op_type = 4, attribute = 5, domain = 7 };
enum class attribute_field : std::uint32_t {
    name = 1,
    f = 2,
    i = 3,
    s = 4,
    t = 5,
    floats = 7,
    ints = 8,
    strings = 9,
    type = 20
};
enum class tensor_field : std::uint32_t {
    dims = 1,
    data_type = 2,
    float_data = 4,
    int32_data = 5,
    string_data = 6,
    int64_data = 7,
    name = 8,
    raw_data = 9,
    double_data = 10,
    uint64_data = 11,
    external_data = 13,
    data_location = 14,
};
enum class port_field : std::uint32_t { name = 1, type = 2 };
enum class type_field : std::uint32_t { tensor = 1 };
enum class tensor_type_field : std::uint32_t { element = 1, shape = 2 };
enum class shape_field : std::uint32_t { dim = 1 };
enum class dim_field : std::uint32_t { value = 1, param = 2 };

enum class attribute_type : std::int64_t { real = 1, integer = 2, string = 3, tensor = 4, reals = 6, integers = 7 };

enum class data_type : std::int64_t {
    undefined = 0,
    float32 = 1,
    uint8 = 2,
    int8 = 3,
    uint16 = 4,
    int16 = 5,
    int32 = 6,
    int64 = 7,
    string = 8,
    boolean = 9,
    float16 = 10,
    float64 = 11,
    uint32 = 12,
    uint64 = 13,
    bfloat16 = 16,
};
// NOLINTEND(performance-enum-size)

constexpr bool is_real(data_type type) {
    return type == data_type::float32 || type == data_type::float64 || type == data_type::float16 ||
           type == data_type::bfloat16;
}

/// Whether it is a type of integers, which truths are not.
constexpr bool is_integer(data_type type) {
    return !is_real(type) && type != data_type::undefined && type != data_type::boolean && type != data_type::string;
}

using dimensions = std::vector<std::size_t>;
using integers = std::vector<std::int64_t>;

} // namespace neurite::detail::onnx
