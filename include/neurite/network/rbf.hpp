#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/random.hpp>
#include <neurite/kernel/distance.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/values.hpp>
#include <neurite/network/initialisers.hpp>
#include <neurite/network/internal_activations.hpp>
#include <neurite/network/layer.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace neurite {
/// Units that each compute 2^(-(|x - c| / spread)²). A unit's weights are its centre c, and its bias is 1 / spread,
/// which training may move anywhere without harm.
template <std::size_t Units>
struct rbf {
    static_assert(Units > 0, "neurite: give the layer at least one unit, or nn::dynamic");

    using activation = detail::halving;
    static constexpr std::size_t units = Units;
    static constexpr bool biased = true;
    static constexpr std::size_t weights_per_unit(std::size_t inputs) { return inputs; }

    /// A centre is a place and its sharpness a scale, so neither is simpler for being near zero.
    static constexpr decaying_blocks decays{.weights = false, .biases = false};
    static constexpr bool weights_are_centres = true;

    static constexpr const char* name = "rbf";
    static constexpr const char* c_sum =
        "for (x = z * z, z = 0, i = 0; i < inputs; ++i) z += x * (in[i] - w[i * units]) * (in[i] - w[i * units]);";
    static constexpr const char* c_tangent = "for (i = 0; i < inputs; ++i) dz += 2 * w[inputs * units] * w[inputs * "
                                             "units] * (in[i] - w[i * units]) * d_in[i];";

    /// Centres all over [-1, 1], each reaching about to its neighbours.
    template <scalar T>
    static void initialise(blank_layer<T> layer, generator& random) {
        init::uniform{-1, 1}(layer, random);
        const auto inputs = static_cast<double>(layer.inputs);
        std::ranges::fill(layer.biases, static_cast<T>(0.7 * std::pow(static_cast<double>(layer.units), 1 / inputs) /
                                                       std::sqrt(inputs)));
    }

    template <pack V>
    NEURITE_INLINE static constexpr void forward(layer_weights<V> w, values<V> x, results<V> z) {
        for (std::size_t j = 0; j < z.size(); ++j) {
            V sum = math::splat<V>(0);
            for (std::size_t i = 0; i < x.size(); ++i) {
                const V gap = x[i] - w(j, i);
                sum = math::fma(gap, gap, sum);
            }
            z.set(j, sum * w.bias(j) * w.bias(j));
        }
    }

    /// The same for one sample, with the units across the lanes.
    template <pack V, class T = simd::element<V>>
    NEURITE_INLINE static void forward_one(const T* w, const T* x, std::size_t inputs, std::size_t count, T* z) {
        kernel::scaled_distances<V>(w, inputs, count, x, z);
    }

    template <pack V>
    NEURITE_INLINE static void backward(layer_weights<V> w, values<V> x, values<V> dz, results<V> dx,
                                        layer_gradient<V> dw) {
        for (std::size_t j = 0; j < dz.size(); ++j) {
            const V pull = (dz[j] + dz[j]) * w.bias(j);
            V by_bias = math::splat<V>(0);
            for (std::size_t i = 0; i < x.size(); ++i) {
                const V gap = x[i] - w(j, i);
                by_bias = math::fma<V>(pull * gap, gap, by_bias);
                dx.add(i, pull * gap * w.bias(j));
                dw.add(j, i, -(pull * gap * w.bias(j)));
            }
            dw.add_bias(j, by_bias);
        }
    }
};

} // namespace neurite
