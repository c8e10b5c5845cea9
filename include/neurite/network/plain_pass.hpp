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
template <layer Layer, std::size_t Inputs, std::size_t Units, class W, number_like U>
constexpr void plain_sums(const W* w, const U* x, U* z) {
    if constexpr (dense_layer<Layer> || increasing_layer<Layer>) {
        for (std::size_t j = 0; j < Units; ++j) {
            U sum = Layer::biased ? number_cast<U>(w[(Inputs * Units) + j]) : simd::splat<U>(0);
            for (std::size_t i = 0; i < Inputs; ++i) {
                sum = sum + (number_cast<U>(kernel::weight_from<Layer::form>(w[(i * Units) + j])) * x[i]);
            }
            z[j] = sum;
        }
    } else {
        constexpr formula<Layer, U, 1> layer{Inputs, Units};
        std::array<U, layer.size()> converted{};
        for (std::size_t k = 0; k < converted.size(); ++k) {
            converted[k] = number_cast<U>(w[k]);
        }
        layer.forward(converted.data(), x, z);
    }
}

/// The outputs of a static architecture with parameters w, at x.
template <class Architecture, class W, number_like U>
constexpr std::array<U, Architecture::declared_outputs> plain_pass(const W* w, const U* x) {
    std::array<U, Architecture{}.template units_below<Architecture::levels>()> memory{};
    const auto level = [&](auto i) { return memory.data() + Architecture{}.template units_below<i>(); };

    for (std::size_t k = 0; k < Architecture::declared.front(); ++k) {
        memory[k] = x[k];
    }
    for_each_index<Architecture::levels - 1>([&](auto step) {
        constexpr Architecture shape;
        constexpr std::size_t to = Architecture::wires.order[step + 1];
        U* const y = level(fixed<to>{});
        if constexpr (!Architecture::wires.is_junction(to)) {
            using L = typename Architecture::template layer_at<to - 1>;
            constexpr std::size_t source = Architecture::wires.sources[to - 1];
            plain_sums<L, Architecture::level_widths[source], Architecture::level_widths[to]>(
                w + shape.template offset<to - 1>(), level(fixed<source>{}), y);
            for (std::size_t j = 0; j < Architecture::level_widths[to]; ++j) {
                y[j] = value_of<typename L::activation>(y[j]);
            }
        }
        Architecture::template for_each_link_to<to>([&](auto k) {
            constexpr link each = Architecture::wires.links[k];
            const U* const from = level(fixed<each.from>{}) + each.first;
            U* const into = y + Architecture{}.template link_place<k>();
            for (std::size_t j = 0; j < Architecture{}.template link_count<k>(); ++j) {
                into[j] = each.adds ? U(into[j] + from[j]) : from[j];
            }
        });
    });
    std::array<U, Architecture::declared_outputs> y{};
    for (std::size_t j = 0; j < y.size(); ++j) {
        y[j] = level(fixed<Architecture::output_level>{})[j];
    }
    return y;
}

} // namespace neurite::detail::inline NEURITE_TARGET
