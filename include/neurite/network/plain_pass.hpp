#pragma once

// One sample through the layers in plain loops, for constant expressions and for numbers of any type.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/architecture.hpp>
#include <neurite/network/dense.hpp>
#include <neurite/network/formula_kernels.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>

namespace neurite::detail::inline NEURITE_TARGET {

/// A number as another type.
template <number_like To, class From>
NEURITE_INLINE constexpr To number_cast(const From& x) {
    if constexpr (std::is_arithmetic_v<From> && !std::floating_point<To>) {
        return simd::splat<To>(static_cast<double>(x));
    } else {
        return static_cast<To>(x);
    }
}

/// Sets the sums z of a layer whose parameters are w.
template <layer Layer, std::size_t Inputs, class W, number_like U>
constexpr void plain_sums(const W* w, const U* x, U* z) {
    constexpr std::size_t units = Layer::units;
    if constexpr (dense_layer<Layer>) {
        for (std::size_t j = 0; j < units; ++j) {
            U sum = Layer::biased ? number_cast<U>(w[(Inputs * units) + j]) : simd::splat<U>(0);
            for (std::size_t i = 0; i < Inputs; ++i) {
                sum = sum + (number_cast<U>(w[(i * units) + j]) * x[i]);
            }
            z[j] = sum;
        }
    } else {
        constexpr formula<Layer, U, 1> layer{Inputs, units};
        std::array<U, layer.size()> converted{};
        for (std::size_t k = 0; k < converted.size(); ++k) {
            converted[k] = number_cast<U>(w[k]);
        }
        layer.forward(converted.data(), x, z);
    }
}

/// The outputs of a static architecture with parameters w, at x.
template <class Architecture, class W, number_like U>
constexpr std::array<U, Architecture::declared.back()> plain_pass(const W* w, const U* x) {
    constexpr std::size_t depth = Architecture::depth;
    std::array<U, Architecture{}.template units_below<depth + 1>()> memory{};
    const auto level = [&](auto i) { return memory.data() + Architecture{}.template units_below<i>(); };

    for (std::size_t k = 0; k < Architecture::declared.front(); ++k) {
        memory[k] = x[k];
    }
    for_each_index<depth>([&](auto i) {
        using L = typename Architecture::template layer_at<i>;
        U* const y = level(fixed<i + 1>{});
        plain_sums<L, Architecture::declared[i]>(w + Architecture{}.template offset<i>(), level(i), y);
        for (std::size_t j = 0; j < L::units; ++j) {
            y[j] = L::activation::value(y[j]);
            Architecture::template for_each_skip_to<i + 1>([&](auto from) { y[j] = y[j] + level(from)[j]; });
        }
    });
    std::array<U, Architecture::declared.back()> y{};
    for (std::size_t j = 0; j < y.size(); ++j) {
        y[j] = level(fixed<depth>{})[j];
    }
    return y;
}

} // namespace neurite::detail::inline NEURITE_TARGET
