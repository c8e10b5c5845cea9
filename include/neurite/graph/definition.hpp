#pragma once

#include <neurite/base/api.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/graph/operations.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {

/// The scalar that a graph's operations compute in.
enum class scalar_type : unsigned char { float32, float64 };

/// The names of the values, in order, for files and messages.
constexpr std::array<std::string_view, 2> names_of(scalar_type /*any*/) { return {"float", "double"}; }

namespace detail::graphs {

template <machine_float T>
inline constexpr scalar_type scalar_type_of = std::same_as<T, float> ? scalar_type::float32 : scalar_type::float64;

/// A number's shortest digits, with a point if C or JSON would otherwise read an integer.
template <machine_float T>
std::string real_literal(T number) {
    const std::string spelt = text(number);
    return spelt.find_first_of(".e") == std::string::npos ? spelt + ".0" : spelt;
}

/// Whether a list holds `rows` times `columns` numbers. It divides, so that no product can overflow.
inline bool has_shape(const std::vector<double>& numbers, std::size_t rows, std::size_t columns) {
    return columns > 0 && numbers.size() % columns == 0 && numbers.size() / columns == rows;
}

} // namespace detail::graphs

/// A trained function as plain data: encode the columns, run the operations, decode the last one's result. Value 0 is
/// the encoded input, and operation k makes value k + 1. Encoding and decoding are in double, whatever the scalar.
struct graph_definition {
    scalar_type scalar = scalar_type::float32;
    /// With none, a sample is value 0 as it is.
    std::vector<input_column> columns{};
    /// The width of value 0.
    std::size_t inputs = 0;
    std::vector<operation> operations{};
    /// With none, the last value is the result as it is.
    std::optional<neurite::head> head{};

    /// The value that the last operation makes.
    [[nodiscard]] std::size_t last() const { return operations.size(); }

    /// Appends an operation on some values, and returns the one that it makes.
    NEURITE_API std::size_t add(operation::kind what, std::vector<std::size_t> from);

    /// Appends an operation on the last value.
    NEURITE_API std::size_t add(operation::kind what);

    /// The width of each value.
    /// @throws error if an operation reads a value that is not yet made, or its parameters do not fit.
    [[nodiscard]] NEURITE_API std::vector<std::size_t> widths() const;

    /// @throws error if the parts do not fit each other.
    NEURITE_API void check() const;
};

namespace detail::graphs {

/// Gives a function that lacks them columns x1, x2 and targets y1, y2 with these scalings. An empty scaling changes
/// nothing, and a column whose range is not known is always in range.
NEURITE_API graph_definition in_units(graph_definition function, const scaling& inputs = {},
                                      const scaling& outputs = {});

} // namespace detail::graphs
} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/graph/definition-inl.hpp>
#endif
