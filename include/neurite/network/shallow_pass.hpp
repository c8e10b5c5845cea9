#pragma once

// One sample through the classic small network, a hidden layer and one linear output, at widths given at run time. The
// general pass spends longer on finding its way among the layers than such a network does on its arithmetic.

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/activations.hpp>
#include <neurite/network/dense.hpp>

#include <concepts>
#include <cstddef>

namespace neurite::detail {

/// Two dense layers with biases, of which the second is linear.
template <class Architecture>
concept shallow = Architecture::depth == 2 && Architecture::is_chain &&
                  std::same_as<typename Architecture::template layer_at<0>,
                               dense<Architecture::declared[1], typename Architecture::template activation_at<0>>> &&
                  std::same_as<typename Architecture::template layer_at<1>, dense<Architecture::declared[2]>>;

inline constexpr std::size_t most_shallow_inputs = 32;
inline constexpr std::size_t most_shallow_units = 16;

/// Whether `shallow_pass` takes these widths, and is the quicker way for them.
constexpr bool is_small_and_shallow(std::size_t inputs, std::size_t units, std::size_t outputs) {
    return outputs == 1 && units <= most_shallow_units && inputs <= most_shallow_inputs;
}

inline namespace NEURITE_TARGET {

template <activation A, simd_vector V, class T = simd::element<V>>
NEURITE_INLINE T shallow_kernel(const T* w, const T* x, std::size_t inputs, std::size_t units) {
    const T* const top = w + ((inputs + 1) * units);
    const auto weighted_outputs = [&](std::size_t j) NEURITE_LAMBDA {
        const T* row = w + j;
        V even = simd::load<V>(top - units + j);
        V odd = simd::splat<V>(0);
        std::size_t i = 0;
        NEURITE_ROLLED
        for (; i + 2 <= inputs; i += 2, row += 2 * units) {
            even = simd::fma(V(x[i]), simd::load<V>(row), even);
            odd = simd::fma(V(x[i + 1]), simd::load<V>(row + units), odd);
        }
        if (i < inputs) {
            odd = simd::fma(V(x[i]), simd::load<V>(row), odd);
        }
        return V(A::value(even + odd) * simd::load<V>(top + j));
    };
    const std::size_t last = (units - 1) / simd::lanes<V> * simd::lanes<V>;
    V sum = kernel::first_lanes(weighted_outputs(last), units - last);
    NEURITE_ROLLED
    for (std::size_t j = 0; j < last; j += simd::lanes<V>) {
        sum = sum + weighted_outputs(j);
    }
    return simd::sum(sum) + top[units];
}

/// The output at x. The parameters w are in a network's order, and are followed by `padding` readable elements.
template <activation A, simd_vector V, class T = simd::element<V>>
NEURITE_INLINE T shallow_pass(const T* w, const T* x, std::size_t inputs, std::size_t units) {
    return simd::run<V>([](auto... all) NEURITE_LAMBDA { return shallow_kernel<A, V>(all...); }, w, x, inputs, units);
}

} // namespace NEURITE_TARGET
} // namespace neurite::detail
