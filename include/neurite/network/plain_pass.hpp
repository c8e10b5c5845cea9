#pragma once

// One sample through the layers in plain loops, for constant expressions, for numbers of any type, and for builds
// that are not optimised. For those, whatever the types settle is a constant, and no loop holds a call that it can
// spare.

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

/// The sums of `Count` units of a dense layer, side by side so that none waits for its last term. w and z start at the
/// first of them.
template <layer Layer, std::size_t Inputs, std::size_t Units, std::size_t Count, class W, number_like U>
NEURITE_INLINE constexpr void plain_block(const W* w, const U* x, U* z) {
    std::array<U, Count> sums{};
    NEURITE_UNROLL
    for (std::size_t j = 0; j < Count; ++j) {
        sums[j] = Layer::biased ? number_cast<U>(w[(Inputs * Units) + j]) : simd::splat<U>(0);
    }
    for (std::size_t i = 0; i < Inputs; ++i) {
        NEURITE_UNROLL
        for (std::size_t j = 0; j < Count; ++j) {
            sums[j] = sums[j] + (number_cast<U>(kernel::weight_from<Layer::form>(w[(i * Units) + j])) * x[i]);
        }
    }
    NEURITE_UNROLL
    for (std::size_t j = 0; j < Count; ++j) {
        z[j] = sums[j];
    }
}

/// The sums of a dense layer in the compiler's own vectors, with no call. It reads up to a vector past the parameters.
template <simd_vector V, std::size_t Inputs, std::size_t Units, bool Biased, class T = simd::element<V>>
void bare_sums(const T* w, const T* x, T* z) {
    using lanes = typename V::unaligned;
    for (std::size_t first = 0; first < Units; first += V::size) {
        typename V::native sums{};
        const T* row = w + first;
        for (const T* input = x; input != x + Inputs; ++input, row += Units) {
            sums += *input * *reinterpret_cast<const lanes*>(row);
        }
        if constexpr (Biased) {
            sums += *reinterpret_cast<const lanes*>(row);
        }
        for (std::size_t k = 0; k < V::size && first + k < Units; ++k) {
            z[first + k] = sums[k];
        }
    }
}

/// Sets the sums z of a layer whose parameters are w.
template <layer Layer, std::size_t Inputs, std::size_t Units, class W, number_like U>
constexpr void plain_sums(const W* w, const U* x, U* z) {
    if constexpr (dense_layer<Layer> && std::same_as<W, U> && simd_vector<simd::widest<U>>) {
        if (!std::is_constant_evaluated()) {
            bare_sums<simd::widest<U>, Inputs, Units, Layer::biased>(w, x, z);
            return;
        }
    }
    if constexpr (dense_layer<Layer> || increasing_layer<Layer>) {
        constexpr std::size_t block = 8;
        constexpr std::size_t whole = Units / block * block;
        for (std::size_t first = 0; first != whole; first += block) {
            plain_block<Layer, Inputs, Units, block>(w + first, x, z + first);
        }
        if constexpr (whole < Units) {
            plain_block<Layer, Inputs, Units, Units - whole>(w + whole, x, z + whole);
        }
    } else if constexpr (std::same_as<W, U>) {
        formula<Layer, U, 1>{Inputs, Units}.forward(w, x, z);
    } else {
        constexpr formula<Layer, U, 1> layer{Inputs, Units};
        std::array<U, layer.size()> converted{};
        for (std::size_t k = 0; k < converted.size(); ++k) {
            converted[k] = number_cast<U>(w[k]);
        }
        layer.forward(converted.data(), x, z);
    }
}

/// Where a level lies among all but the inputs.
template <class Architecture, std::size_t Level>
inline constexpr std::size_t plain_place =
    Level == 0 ? 0 : Architecture{}.template units_below<Level>() - Architecture::declared[0];

/// Computes the levels from this step of the wiring's order on.
template <class Architecture, std::size_t Step, class W, number_like U>
constexpr void plain_steps(const W* w, const U* x, U* memory) {
    constexpr std::size_t to = Architecture::wires.order[Step];
    constexpr std::size_t units = Architecture::level_widths[to];
    U* const y = memory + plain_place<Architecture, to>;
    if constexpr (!Architecture::wires.is_junction(to)) {
        using L = typename Architecture::template layer_at<to - 1>;
        constexpr std::size_t source = Architecture::wires.sources[to - 1];
        constexpr std::size_t offset = Architecture{}.template offset<to - 1>();
        plain_sums<L, Architecture::level_widths[source], units>(
            w + offset, source == 0 ? x : memory + plain_place<Architecture, source>, y);
        if constexpr (!std::same_as<typename L::activation, act::linear>) {
            for (std::size_t j = 0; j < units; ++j) {
                y[j] = value_of<typename L::activation>(y[j]);
            }
        }
    }
    if constexpr (Architecture::wires.is_linked_to(to)) {
        Architecture::template for_each_link_to<to>([&](auto k) {
            constexpr link each = Architecture::wires.links[k];
            constexpr std::size_t count = Architecture{}.template link_count<k>();
            const U* const from = (each.from == 0 ? x : memory + plain_place<Architecture, each.from>)+each.first;
            U* const into = y + Architecture{}.template link_place<k>();
            for (std::size_t j = 0; j < count; ++j) {
                into[j] = each.adds ? U(into[j] + from[j]) : from[j];
            }
        });
    }
    if constexpr (Step + 1 < Architecture::levels) {
        plain_steps<Architecture, Step + 1>(w, x, memory);
    }
}

/// Sets the outputs y of a static architecture with parameters w, at x.
template <class Architecture, class W, number_like U>
constexpr void plain_pass(const W* w, const U* x, U* y) {
    U memory[plain_place<Architecture, Architecture::levels>]{};
    plain_steps<Architecture, 1>(w, x, memory);
    for (std::size_t j = 0; j < Architecture::declared_outputs; ++j) {
        y[j] = memory[plain_place<Architecture, Architecture::output_level> + j];
    }
}

} // namespace neurite::detail::inline NEURITE_TARGET
