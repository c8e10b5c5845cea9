#pragma once

// Ba, Kiros and Hinton (2016), "Layer normalization".

#include <neurite/base/compiler.hpp>
#include <neurite/base/random.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/values.hpp>
#include <neurite/network/activations.hpp>
#include <neurite/network/initialisers.hpp>
#include <neurite/network/layer.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace neurite {

/// As many units as it has inputs. Unit j computes g (xⱼ - μ) / √(σ² + ε) + b, where μ and σ² are the mean and the
/// variance of the sample's inputs. Its one weight is the gain g.
struct layer_norm {
    using activation = act::linear;
    static constexpr std::size_t units = dynamic;
    static constexpr bool keeps_width = true;
    static constexpr bool biased = true;
    static constexpr const char* name = "layer_norm";
    /// ε, as in PyTorch and ONNX.
    static constexpr double epsilon = 1e-5;
    /// The gain.
    static constexpr std::size_t weights_per_unit(std::size_t /*inputs*/) { return 1; }

    /// A gain is a scale, and is no simpler for being near zero.
    static constexpr decaying_blocks decays{.weights = false, .biases = false};
    /// Initialisers are made for the weights of sums.
    static constexpr bool initialises_itself = true;

    /// Gains of 1.
    template <scalar T>
    static void initialise(blank_layer<T> layer, generator& /*random*/) {
        std::ranges::fill(layer.weights, T(1.0));
    }

    /// Sets the units.
    template <pack V>
    NEURITE_INLINE static constexpr void forward(layer_weights<V> w, values<V> x, results<V> z) {
        const moments<V> of_x{x};
        for (std::size_t j = 0; j < z.size(); ++j) {
            z.set(j, math::fma<V>(w(j, 0), of_x.standard(x[j]), w.bias(j)));
        }
    }

    /// The same for one sample, with the units across the lanes.
    template <pack V, class T = simd::element<V>>
    NEURITE_INLINE static void forward_one(const T* w, const T* x, std::size_t /*inputs*/, std::size_t count, T* z) {
        const auto mean_of = [=](auto term) NEURITE_LAMBDA {
            T total(0.0);
            simd::for_each_width<V>(
                count, [&]<pack P>(std::type_identity<P>, std::size_t first, std::size_t packs) NEURITE_LAMBDA {
                    P sum = simd::splat<P>(0);
                    for (std::size_t k = 0; k < packs; ++k) {
                        sum = sum + term(simd::load<P>(x + first + (k * simd::lanes<P>)));
                    }
                    total = total + simd::sum(sum);
                });
            return T(total / static_cast<T>(static_cast<double>(count)));
        };
        const T mean = mean_of([]<pack P>(P value) NEURITE_LAMBDA { return value; });
        const T variance =
            mean_of([=]<pack P>(P value) NEURITE_LAMBDA { return P((value - P(mean)) * (value - P(mean))); });
        const T scale = T(1.0) / math::sqrt<T>(variance + static_cast<T>(epsilon));
        simd::for_each_pack<V>(count, [=]<pack P>(std::type_identity<P>, std::size_t j) NEURITE_LAMBDA {
            const P standard = (simd::load<P>(x + j) - P(mean)) * P(scale);
            simd::store<P>(z + j, math::fma<P>(simd::load<P>(w + j), standard, simd::load<P>(w + count + j)));
        });
    }

    /// Adds to the gradients by the inputs and by the parameters.
    template <pack V>
    NEURITE_INLINE static void backward(layer_weights<V> w, values<V> x, values<V> dz, results<V> dx,
                                        layer_gradient<V> dw) {
        const moments<V> of_x{x};
        V through_mean = math::splat<V>(0);
        V through_variance = math::splat<V>(0);
        for (std::size_t j = 0; j < x.size(); ++j) {
            const V by_gain = dz[j] * of_x.standard(x[j]);
            dw.add(j, 0, by_gain);
            dw.add_bias(j, dz[j]);
            through_mean = math::fma<V>(dz[j], w(j, 0), through_mean);
            through_variance = math::fma<V>(by_gain, w(j, 0), through_variance);
        }
        const V count = math::splat<V>(static_cast<double>(x.size()));
        through_mean = through_mean / count;
        through_variance = through_variance / count;
        for (std::size_t j = 0; j < x.size(); ++j) {
            dx.add(j, of_x.scale * ((dz[j] * w(j, 0)) - through_mean - (of_x.standard(x[j]) * through_variance)));
        }
    }

private:
    /// μ, and 1 / √(σ² + ε).
    template <pack V>
    struct moments {
        V mean = math::splat<V>(0);
        V scale = math::splat<V>(0);

        NEURITE_INLINE constexpr explicit moments(values<V> x) {
            const V count = math::splat<V>(static_cast<double>(x.size()));
            for (std::size_t j = 0; j < x.size(); ++j) {
                mean = mean + x[j];
            }
            mean = mean / count;
            V squares = math::splat<V>(0);
            for (std::size_t j = 0; j < x.size(); ++j) {
                squares = math::fma<V>(x[j] - mean, x[j] - mean, squares);
            }
            scale = math::splat<V>(1) / math::sqrt<V>((squares / count) + math::splat<V>(epsilon));
        }

        [[nodiscard]] NEURITE_INLINE constexpr V standard(V value) const { return (value - mean) * scale; }
    };
};

} // namespace neurite
