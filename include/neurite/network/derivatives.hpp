#pragma once

// A network's derivatives at one sample, by reverse accumulation.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/sample_pass.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace neurite {

/// The gradient of one number by a network's inputs and by its parameters, each a one-dimensional tensor.
template <tensor ByInputs, tensor ByParameters>
struct gradients {
    ByInputs inputs;
    ByParameters parameters; ///< in the order of `network::parameters()`
};

namespace detail {

/// The most bytes that a network's parameters, or a derivative, take inside their own object.
inline constexpr std::size_t inline_bytes = 16384;

/// A tensor of these extents, which needs no allocation where they are static and small.
template <scalar T, std::size_t... Extents>
using small_tensor =
    std::conditional_t<((Extents <= inline_bytes) && ...) && (Extents * ...) <= inline_bytes / sizeof(T),
                       fixed_tensor<T, Extents...>, xt::xtensor<T, sizeof...(Extents), xt::layout_type::row_major>>;

/// Stands for a derivative that is not asked for.
struct unwanted {};

inline namespace NEURITE_TARGET {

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

/// Sets each table, a pointer or `unwanted`, to a Jacobian with a row for each output.
template <class Architecture, scalar T, sample S, class ByInputs, class ByParameters>
void jacobians(const Architecture& shape, const T* w, const S& x, ByInputs by_inputs, ByParameters by_parameters) {
    const auto one_output = [&](std::size_t k, T* dy) {
        std::fill_n(dy, std::size_t{shape.outputs()}, T(0.0));
        dy[k] = T(1.0);
    };
    with_sample_pass<true>(shape, [&](auto pass) {
        const T* const at = read_sample(x, shape.inputs(), pass.input(), "a sample");
        pull_back(pass, shape, w, at, shape.outputs(), one_output, by_inputs, by_parameters);
    });
}

/// Sets the gradients of v · outputs.
template <class Architecture, scalar T, sample S, sample Vector>
void vector_jacobian_products(const Architecture& shape, const T* w, const S& x, const Vector& v, T* by_inputs,
                              T* by_parameters) {
    with_sample_pass<true>(shape, [&](auto pass) {
        const T* const at = read_sample(x, shape.inputs(), pass.input(), "a sample");
        const T* const start = read_sample(v, shape.outputs(), pass.output_gradient(), "the vector");
        const auto given = [&](std::size_t /*k*/, T* dy) {
            if (start != dy) {
                std::copy_n(start, std::size_t{shape.outputs()}, dy);
            }
        };
        pull_back(pass, shape, w, at, 1, given, by_inputs, by_parameters);
    });
}

} // namespace NEURITE_TARGET
} // namespace detail
} // namespace neurite
