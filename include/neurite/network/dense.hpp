#pragma once

#include <neurite/base/extent.hpp>
#include <neurite/kernel/dense_sample.hpp>
#include <neurite/kernel/dense_tile.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/activations.hpp>
#include <neurite/network/layer.hpp>

#include <concepts>
#include <cstddef>

namespace neurite {

/// Says that each unit has a bias, which is the default.
struct with_bias {};
/// Says that the units have no biases.
struct no_bias {};

/// `with_bias` or `no_bias`.
template <class B>
concept bias_choice = std::same_as<B, with_bias> || std::same_as<B, no_bias>;

/// Units that each compute f(w · x + b).
template <std::size_t Units, activation_argument Activation = act::linear, bias_choice Bias = with_bias>
struct dense {
    static_assert(Units > 0, "neurite: give the layer at least one unit, or nn::dynamic");

    using activation = typename detail::checked_activation<Activation>::type;
    static constexpr std::size_t units = Units;
    static constexpr bool biased = std::same_as<Bias, with_bias>;
    static constexpr std::size_t weights_per_unit(std::size_t inputs) { return inputs; }

    static constexpr const char* name = "dense";
    static constexpr const char* c_sum = "for (i = 0; i < inputs; ++i) z += w[i * units] * in[i];";
    static constexpr const char* c_tangent = "for (i = 0; i < inputs; ++i) dz += w[i * units] * d_in[i];";

    /// @private
    static constexpr kernel::weight_form form = kernel::weight_form::as_stored;
    template <pack V, detail::extent In, detail::extent Out>
    using tile_kernel = kernel::dense_tile<V, In, Out, biased>;
    template <pack V, detail::extent In, detail::extent Out>
    using sample_kernel = kernel::dense_sample<V, In, Out, biased>;
};

namespace detail {

template <class L>
inline constexpr bool is_dense = false;
template <std::size_t Units, class Activation, class Bias>
inline constexpr bool is_dense<dense<Units, Activation, Bias>> = true;

} // namespace detail

/// Any `dense` layer.
template <class L>
concept dense_layer = detail::is_dense<L>;

} // namespace neurite
