#pragma once

// A graph computes in float or in double. A file's other types are followed exactly, or refused.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/io/onnx/schema.hpp>
#include <neurite/io/onnx/stored_tensor.hpp>

#include <cmath>
#include <string_view>

namespace neurite::detail::onnx {

inline constexpr std::string_view varying_integers =
    "it computes with integers that depend on the input, which a graph cannot: cast them to float first";

/// Integers from `least` up to, but not including, `end`.
struct integer_span {
    double least;
    double end;
};

/// @pre It is a type of integers.
inline integer_span span_of(data_type type) {
    using enum data_type;
    const double count = std::ldexp(1.0, 8 * static_cast<int>(size_of(type)));
    const bool is_signed = type == int8 || type == int16 || type == int32 || type == int64;
    return is_signed ? integer_span{-count / 2, count / 2} : integer_span{0, count};
}

/// Refuses an integer that a double may have rounded.
inline void require_exact(double integer) {
    require(std::abs(integer) < 0x1p53, "it computes with an integer of more than 53 bits");
}

/// The result of an operator on constants, as a type holds it.
inline double held_as(double x, data_type type) {
    if (!is_integer(type)) {
        return type == data_type::float32 ? static_cast<float>(x) : x;
    }
    const auto [least, end] = span_of(type);
    const double whole = std::trunc(x);
    const bool is_greatest = type == data_type::int64 && whole == end; // A double rounds it up.
    require(is_finite(x) && whole >= least && (whole < end || is_greatest), "the number ", x,
            " does not fit its type of integer");
    return whole;
}

} // namespace neurite::detail::onnx
