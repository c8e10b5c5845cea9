#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <numbers>
#include <span>

namespace neurite {

/// A layer whose parameters are to be set. They start at zero.
template <scalar T>
struct blank_layer {
    std::span<T> weights; ///< weight k of unit j is at `k * units + j`
    std::span<T> biases;  ///< empty if the layer has none
    std::size_t inputs;
    std::size_t units;
    bool hidden;        ///< whether another layer depends on it
    bool first = false; ///< whether it reads the network's inputs alone
};

/// Sets a `blank_layer` from a generator, and is called for each layer in turn.
template <class I>
concept initialiser = std::invocable<const I&, blank_layer<double>, generator&>;

namespace init::inline NEURITE_TARGET {

/// Leaves every parameter at zero.
struct zeros {
    template <scalar T>
    void operator()(blank_layer<T> /*layer*/, generator& /*random*/) const {}
};

/// Weights and biases uniform in [low, high).
struct uniform {
    double low = -0.5;
    double high = 0.5;

    template <scalar T>
    void operator()(blank_layer<T> layer, generator& random) const {
        detail::require(detail::is_finite(high - low) && low <= high,
                        "a uniform range must be finite and in order, but it is ", low, " to ", high);
        for (const std::span<T> block : {layer.weights, layer.biases}) {
            for (T& each : block) {
                each = static_cast<T>(random.uniform(low, high));
            }
        }
    }
};

/// Weights uniform within ±√(6 / (inputs + units)), and biases of zero (Glorot and Bengio 2010).
struct glorot {
    template <scalar T>
    NEURITE_INLINE void operator()(blank_layer<T> layer, generator& random) const {
        const double bound = std::sqrt(6.0 / static_cast<double>(layer.inputs + layer.units));
        layer.biases = {};
        uniform{-bound, bound}(layer, random);
    }
};

/// Spreads the active regions of the hidden units over inputs in [-1, 1] (Nguyen and Widrow 1990): each unit's weights
/// have the length 0.7 units^(1 / inputs), and its bias is uniform within that. The output layer is Glorot's.
struct nguyen_widrow {
    /// Of each hidden unit's weights.
    NEURITE_INLINE static double length(std::size_t inputs, std::size_t units) {
        return 0.7 * std::pow(static_cast<double>(units), 1 / static_cast<double>(inputs));
    }

    /// Inlined, static widths give their length at compile time, and a microcontroller needs no `pow`.
    template <scalar T>
    NEURITE_INLINE void operator()(blank_layer<T> layer, generator& random) const {
        if (layer.hidden) {
            spread(layer, random, length(layer.inputs, layer.units));
        } else {
            glorot{}(layer, random);
        }
    }

private:
    template <scalar T>
    static void spread(blank_layer<T> layer, generator& random, double reach) {
        for (std::size_t j = 0; j < layer.units; ++j) {
            generator again = random; // The same draws, once to measure and once to keep.
            double squares = 0;
            for (std::size_t k = j; k < layer.weights.size(); k += layer.units) {
                const double w = random.uniform(-1, 1);
                squares = std::fma(w, w, squares);
            }
            const double stretch = reach / std::sqrt(squares);
            for (std::size_t k = j; k < layer.weights.size(); k += layer.units) {
                layer.weights[k] = static_cast<T>(again.uniform(-1, 1) * stretch);
            }
        }
        layer.weights = {};
        uniform{-reach, reach}(layer, random);
    }
};

/// For `act::sine` (Sitzmann, Martel, Bergman, Lindell and Wetzstein 2020). A first layer's weights are uniform within
/// ±frequency / inputs, and a later one's within ±√(6 / inputs), which keeps the sums' variance from layer to layer.
/// The biases are any phase. An output layer's weights are smaller by the frequency, and its biases zero.
struct siren {
    /// ω₀: the radians that a unit may turn through as the inputs go from 0 to 1.
    double frequency = 30;

    template <scalar T>
    void operator()(blank_layer<T> layer, generator& random) const {
        detail::require_positive(frequency, "the frequency");
        const double bound = hidden_bound(layer.inputs);
        if (layer.hidden) {
            spread(layer, random, layer.first ? frequency / static_cast<double>(layer.inputs) : bound);
        } else {
            layer.biases = {};
            spread(layer, random, bound / frequency);
        }
    }

    /// @private
    static double hidden_bound(std::size_t inputs) { return std::sqrt(6 / static_cast<double>(inputs)); }

    /// @private
    template <scalar T>
    static void spread(blank_layer<T> layer, generator& random, double bound) {
        uniform{-std::numbers::pi, std::numbers::pi}(blank_layer<T>{{}, layer.biases, 0, 0, true}, random);
        layer.biases = {};
        uniform{-bound, bound}(layer, random);
    }
};

} // namespace init::inline NEURITE_TARGET
} // namespace neurite
