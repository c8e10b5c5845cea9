#pragma once

// A network's second derivatives at one sample: the Jacobian's reverse pass, on dual numbers.

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/kernel/dual.hpp>
#include <neurite/network/architecture.hpp>
#include <neurite/network/derivatives.hpp>
#include <neurite/network/predict.hpp>
#include <neurite/tensor/sample.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite {

/// The second derivatives of some outputs by some inputs.
template <scalar T>
class hessians {
public:
    using value_type = T;

    /// Of zeros.
    hessians(std::size_t outputs, std::size_t inputs) : m_values(outputs * inputs * inputs), m_inputs{inputs} {}

    /// Outputs × inputs × inputs.
    [[nodiscard]] std::array<std::size_t, 3> shape() const {
        return {m_values.size() / (m_inputs * m_inputs), m_inputs, m_inputs};
    }

    /// The derivative of an output by the inputs i and j.
    /// @pre All three are within the shape.
    T& operator()(std::size_t output, std::size_t i, std::size_t j) { return m_values[place(output, i, j)]; }
    const T& operator()(std::size_t output, std::size_t i, std::size_t j) const {
        return m_values[place(output, i, j)];
    }

    /// All of them, with j running fastest.
    [[nodiscard]] const T* data() const { return m_values.data(); }
    /// How many there are.
    [[nodiscard]] std::size_t size() const { return m_values.size(); }

private:
    [[nodiscard]] std::size_t place(std::size_t output, std::size_t i, std::size_t j) const {
        return (((output * m_inputs) + i) * m_inputs) + j;
    }

    std::vector<T> m_values;
    std::size_t m_inputs;
};

namespace detail::inline NEURITE_TARGET {

template <class Architecture, scalar T, sample S>
hessians<T> hessians_at(const Architecture& shape, const T* w, const S& x) {
    require_derivative<Architecture, S>();
    require_second_derivative<Architecture>();
    const std::size_t inputs = shape.inputs();
    buffer<T> spare{inputs};
    const T* const at = read_sample(x, inputs, spare.data(), "a sample");

    const in_other_numbers<Architecture, dual<T>> net{shape, w};
    buffer<dual<T>> point{inputs};
    buffer<dual<T>> slopes{shape.outputs() * inputs};
    hessians<T> all{shape.outputs(), inputs};
    for (std::size_t j = 0; j < inputs; ++j) {
        for (std::size_t i = 0; i < inputs; ++i) {
            point[i] = {at[i], T(i == j ? 1.0 : 0.0)};
        }
        jacobians(net.shape, net.parameters.data(), std::span<const dual<T>>{point}, slopes.data(), unwanted{});
        for (std::size_t output = 0; output < shape.outputs(); ++output) {
            for (std::size_t i = 0; i <= j; ++i) {
                all(output, i, j) = all(output, j, i) = slopes[(output * inputs) + i].slopes[0];
            }
        }
    }
    return all;
}

} // namespace detail::inline NEURITE_TARGET
} // namespace neurite
