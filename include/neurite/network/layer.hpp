#pragma once

// Layers are descriptions: the network owns their parameters, and applies their activations to their sums.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/values.hpp>
#include <neurite/kernel/weight_form.hpp>
#include <neurite/network/activations.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace neurite {

/// What a layer takes as its activation. Any class is let in, so that one that is not written for every pack stops the
/// build at one sentence, and not deep in a kernel.
template <class A>
concept activation_argument = activation<A> || std::is_class_v<A>;

namespace detail {

template <class A, class V>
concept takes_pack = requires(V x) {
    { A::value(x) } -> std::same_as<V>;
} && (!requires(double x) { A::slope(x, x); } || requires(V x) {
    { A::slope(x, x) } -> std::same_as<V>;
});

/// A, or the build stops.
template <activation_argument A>
struct checked_activation {
    static constexpr bool valid = takes_pack<A, float> && takes_pack<A, double>;
    static_assert(valid, "neurite: write an activation for any pack, as template <nn::pack V> static V value(V x), "
                         "and likewise any static V slope(V x, V y)");
    using type = std::conditional_t<valid, A, act::linear>;
};

} // namespace detail

/// The width of a sample. It comes first in a network's list.
template <std::size_t Width>
struct input {
    static_assert(Width > 0, "neurite: give the network at least one input, or nn::dynamic");
    static constexpr std::size_t units = Width;
};

/// A layer's parameters are two blocks: its weights, and then any biases. This says which of them weight decay acts on.
/// A layer that differs from the default declares a static `decays`.
struct decaying_blocks {
    bool weights = true;
    bool biases = false;
};

/// A layer's parameters, each the same in every lane.
template <pack V>
class layer_weights {
public:
    /// From a layer's parameters, in a network's order.
    constexpr layer_weights(const simd::element<V>* first, std::size_t units, std::size_t per_unit)
        : m_first{first}, m_units{units}, m_per_unit{per_unit} {}

    /// Weight k of a unit.
    NEURITE_INLINE constexpr V operator()(std::size_t unit, std::size_t k) const {
        return V(m_first[(k * m_units) + unit]);
    }
    /// A unit's bias.
    [[nodiscard]] NEURITE_INLINE constexpr V bias(std::size_t unit) const { return (*this)(unit, m_per_unit); }

private:
    const simd::element<V>* m_first;
    std::size_t m_units;
    std::size_t m_per_unit;
};

/// The gradient by a layer's parameters, to be added to.
template <pack V>
class layer_gradient {
public:
    /// From the gradients by a layer's parameters, in a network's order.
    layer_gradient(results<V> all, std::size_t units, std::size_t per_unit)
        : m_all{all}, m_units{units}, m_per_unit{per_unit} {}

    /// Adds to the gradient by weight k of a unit.
    NEURITE_INLINE void add(std::size_t unit, std::size_t k, V slope) const { m_all.add((k * m_units) + unit, slope); }
    /// Adds to the gradient by a unit's bias.
    NEURITE_INLINE void add_bias(std::size_t unit, V slope) const { add(unit, m_per_unit, slope); }

private:
    results<V> m_all;
    std::size_t m_units;
    std::size_t m_per_unit;
};

/// A layer that says what it computes, for any pack: `forward(w, x, z)` sets the sums z, and
/// `backward(w, x, dz, dx, dw)` adds to the gradients by the inputs and by the parameters.
template <class L>
concept defined_by_formula =
    requires(layer_weights<double> w, values<double> x, results<double> out, layer_gradient<double> dw) {
        L::forward(w, x, out);
        L::backward(w, x, x, out, dw);
    };

/// A layer that brings kernels of its own, as `dense` does.
template <class L>
concept defined_by_kernels = requires {
    typename L::template tile_kernel<double, std::size_t, std::size_t>;
    typename L::template sample_kernel<double, std::size_t, std::size_t>;
};

/// To be saved a layer needs a `name`. To be exported it needs C statements for one unit, whose weight k is
/// `w[k * units]`: `c_sum` adds to z from `in[i]`, and `c_tangent` adds to dz from the inputs' changes `d_in[i]`.
template <class L>
concept layer = activation<typename L::activation> && requires(std::size_t inputs) {
    { L::units } -> std::convertible_to<std::size_t>;
    { L::biased } -> std::convertible_to<bool>;
    { L::weights_per_unit(inputs) } -> std::convertible_to<std::size_t>;
} && (defined_by_formula<L> || defined_by_kernels<L>);

/// Which of a layer's blocks decay.
template <layer L>
inline constexpr decaying_blocks decay_of = [] {
    if constexpr (requires { L::decays; }) {
        return decaying_blocks{L::decays};
    } else {
        return decaying_blocks{};
    }
}();

/// Any `increasing` layer.
template <class L>
concept increasing_layer = layer<L> && L::form == kernel::weight_form::magnitude;

namespace detail {

/// A layer that has as many units as inputs.
template <class L>
concept width_keeping = layer<L> && L::keeps_width;

} // namespace detail

/// Any `input`.
template <class L>
concept input_layer = std::same_as<L, input<L::units>>;

} // namespace neurite
