#pragma once

// A network's derivatives at one sample, by reverse accumulation.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/architecture.hpp>
#include <neurite/network/sample_pass.hpp>
#include <neurite/tensor/plain.hpp>
#include <neurite/tensor/sample.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>

namespace neurite {

/// The gradient of one number by a network's inputs and by its parameters, each a one-dimensional tensor.
template <sample ByInputs, sample ByParameters>
struct gradients {
    ByInputs inputs;
    ByParameters parameters; ///< in the order of `network::parameters()`
};

namespace detail {

/// The most bytes that a network's parameters, or a derivative, take inside their own object.
inline constexpr std::size_t inline_bytes = 16384;

/// The first of a result's extents if they are all static and small, so that it needs no allocation, and else
/// `dynamic`.
template <scalar T, std::size_t Extent, std::size_t Other = 1>
inline constexpr std::size_t if_small =
    Extent <= inline_bytes && Other <= inline_bytes && Extent * Other <= inline_bytes / sizeof(T) ? Extent : dynamic;

/// Stands for a derivative that is not asked for.
struct unwanted {};

inline namespace NEURITE_TARGET {

/// Room for a Jacobian.
template <result_family Results, scalar T, std::size_t Rows, std::size_t Columns>
auto make_jacobian(std::size_t rows, std::size_t columns) {
    return Results::template make_matrix<T, if_small<T, Rows, Columns>, if_small<T, Columns, Rows>>(rows, columns);
}

/// Goes forward from x, and then back once for each k below `count`, from the gradient by the outputs that
/// `set_start(k, dy)` writes. Row k of each table, a pointer or `unwanted`, gets the result.
template <class Pass, class Architecture, scalar T, class SetStart, class ByInputs, class ByParameters>
void pull_back(const Pass& memory, const Architecture& shape, const T* w, const T* x, std::size_t count,
               SetStart set_start, ByInputs by_inputs, ByParameters by_parameters) {
    constexpr bool to_inputs = !std::same_as<ByInputs, unwanted>;
    memory.run([&](auto pass) NEURITE_LAMBDA {
        pass.template forward<true>(w, x);
        for (std::size_t k = 0; k < count; ++k) {
            set_start(k, pass.output_gradient());
            pass.template backward<to_inputs>(
                w, x,
                [&]<pack V>([[maybe_unused]] std::size_t place, [[maybe_unused]] V gradient, auto /*decays*/)
                    NEURITE_LAMBDA {
                        if constexpr (!std::same_as<ByParameters, unwanted>) {
                            simd::store<V>(by_parameters + (k * shape.size()) + place, gradient);
                        }
                    });
            if constexpr (to_inputs) {
                std::copy_n(pass.input_gradient(), std::size_t{shape.inputs()}, by_inputs + (k * shape.inputs()));
            }
        }
    });
}

/// Stops the build where a sample cannot fit, or the units have no gradient.
template <class Architecture, sample S>
constexpr void require_derivative() {
    static_cast<void>(fits<S, Architecture::declared[0]>::value);
    require_gradient<Architecture>();
}

/// Sets each table, a pointer or `unwanted`, to a Jacobian with a row for each output.
template <class Architecture, scalar T, sample S, class ByInputs, class ByParameters>
void jacobians(const Architecture& shape, const T* w, const S& x, ByInputs by_inputs, ByParameters by_parameters) {
    require_derivative<Architecture, S>();
    const auto one_output = [&](std::size_t k, T* dy) {
        std::fill_n(dy, std::size_t{shape.outputs()}, T(0.0));
        dy[k] = T(1.0);
    };
    with_sample_pass<true>(shape, [&](auto pass) {
        const T* const at = read_sample(x, shape.inputs(), pass.input(), "a sample");
        pull_back(pass, shape, w, at, shape.outputs(), one_output, by_inputs, by_parameters);
    });
}

/// The `gradients` of v · outputs, for a network of `Size` parameters.
template <result_family Results, std::size_t Size, class Architecture, scalar T, sample S, sample Vector>
auto vector_jacobian_products(const Architecture& shape, const T* w, const S& x, const Vector& v) {
    require_derivative<Architecture, S>();
    static_cast<void>(fits<Vector, Architecture::declared_outputs>::value);
    constexpr std::size_t inputs = if_small<T, Architecture::declared[0]>;
    constexpr std::size_t size = if_small<T, Size>;
    gradients<typename Results::template vector<T, inputs>, typename Results::template vector<T, size>> by{
        Results::template make_vector<T, inputs>(shape.inputs()), Results::template make_vector<T, size>(shape.size())};
    with_sample_pass<true>(shape, [&](auto pass) {
        const T* const at = read_sample(x, shape.inputs(), pass.input(), "a sample");
        const T* const start = read_sample(v, shape.outputs(), pass.output_gradient(), "the vector");
        const auto given = [&](std::size_t /*k*/, T* dy) {
            if (start != dy) {
                std::copy_n(start, std::size_t{shape.outputs()}, dy);
            }
        };
        pull_back(pass, shape, w, at, 1, given, by.inputs.data(), by.parameters.data());
    });
    return by;
}

} // namespace NEURITE_TARGET
} // namespace detail
} // namespace neurite
