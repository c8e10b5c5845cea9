#pragma once

// Gorishniy, Rubachev and Babenko (2022), "On embeddings for numerical features in tabular deep learning".

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/values.hpp>
#include <neurite/network/activations.hpp>
#include <neurite/network/layer.hpp>

#include <cstddef>

namespace neurite {
/// Units that each compute f(b + Σᵢ gᵢ(xᵢ)). Each gᵢ is straight on each of `Pieces` equal parts of [-1, 1], and level
/// beyond them. Weight `i * Pieces + k` of a unit is how much gᵢ rises over part k.
template <std::size_t Units, activation_argument Activation = act::linear, std::size_t Pieces = 16>
struct piecewise_linear {
    static_assert(Units > 0, "neurite: give the layer at least one unit, or nn::dynamic");
    static_assert(Pieces > 0 && Pieces <= 256, "neurite: give a piecewise-linear layer from 1 to 256 pieces");

    using activation = typename detail::checked_activation<Activation>::type;
    static constexpr std::size_t units = Units;
    static constexpr bool biased = true;
    static constexpr const char* name = "piecewise_linear";
    static constexpr bool kinked = true;
    /// One for each part of each input.
    static constexpr std::size_t weights_per_unit(std::size_t inputs) { return inputs * Pieces; }

    /// Sets the sums.
    template <pack V>
    NEURITE_INLINE static constexpr void forward(layer_weights<V> w, values<V> x, results<V> z) {
        for (std::size_t j = 0; j < z.size(); ++j) {
            z.set(j, w.bias(j));
        }
        for (std::size_t i = 0; i < x.size(); ++i) {
            for (std::size_t k = 0; k < Pieces; ++k) {
                const V ramp = math::clamp(along(x[i], k), 0, 1);
                for (std::size_t j = 0; j < z.size(); ++j) {
                    z.set(j, math::fma<V>(w(j, (i * Pieces) + k), ramp, z[j]));
                }
            }
        }
    }

    /// Adds to the gradients by the inputs and by the parameters.
    template <pack V>
    NEURITE_INLINE static void backward(layer_weights<V> w, values<V> x, values<V> dz, results<V> dx,
                                        layer_gradient<V> dw) {
        const V zero = math::splat<V>(0);
        for (std::size_t j = 0; j < dz.size(); ++j) {
            dw.add_bias(j, dz[j]);
        }
        for (std::size_t i = 0; i < x.size(); ++i) {
            for (std::size_t k = 0; k < Pieces; ++k) {
                const V share = along(x[i], k);
                const V ramp = math::clamp(share, 0, 1);
                V by_ramp = zero;
                for (std::size_t j = 0; j < dz.size(); ++j) {
                    dw.add(j, (i * Pieces) + k, dz[j] * ramp);
                    by_ramp = math::fma<V>(dz[j], w(j, (i * Pieces) + k), by_ramp);
                }
                const V before_end =
                    math::select<V>(share < math::splat<V>(1), by_ramp * math::splat<V>(pieces_per_unit), zero);
                dx.add(i, math::select<V>(share < zero, zero, before_end));
            }
        }
    }

private:
    static constexpr double pieces_per_unit = Pieces / 2.0;

    /// How far x is along part k: 0 at its start, and 1 at its end.
    template <pack V>
    NEURITE_INLINE static constexpr V along(V x, std::size_t k) {
        return ((x + math::splat<V>(1)) * math::splat<V>(pieces_per_unit)) - math::splat<V>(static_cast<double>(k));
    }
};

} // namespace neurite
