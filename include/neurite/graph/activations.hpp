#pragma once

// The activations that a graph can choose among at run time.

#include <neurite/base/compiler.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/network/activations.hpp>
#include <neurite/network/rbf.hpp>

#include <string_view>
#include <type_traits>

namespace neurite::detail {

template <activation... All>
struct activation_list {
    /// Whether one of them has this name.
    static constexpr bool has(std::string_view name) { return ((name == All::name) || ...); }

    template <class F>
    static bool visit(std::string_view name, F f) {
        return ((name == All::name && (f(All{}), true)) || ...);
    }

    template <class A>
    static constexpr bool holds = (std::is_same_v<A, All> || ...);
};

using builtin_activations =
    activation_list<act::linear, act::tanh, act::relu, act::silu, act::sigmoid, act::gelu, act::softplus, act::elu,
                    act::leaky_relu, act::gaussian, act::saturating, act::step, act::sign, halving, laplacian>;

/// Calls `f(A{})` with the built-in activation of a name, and returns whether there is one.
template <class F>
bool with_activation(std::string_view name, F f) {
    return builtin_activations::visit(name, f);
}

template <class A>
concept takes_alpha = requires { A::alpha; };

/// A built-in activation's value, with `alpha` in place of its own if it has one.
template <activation A, pack V>
NEURITE_INLINE V value_with(V x, [[maybe_unused]] V alpha) {
    if constexpr (takes_alpha<A>) {
        return A::value(x, alpha);
    } else {
        return A::value(x);
    }
}

template <differentiable A, pack V>
NEURITE_INLINE V slope_with(V x, V y, [[maybe_unused]] V alpha) {
    if constexpr (takes_alpha<A>) {
        return A::slope(x, y, alpha);
    } else {
        return A::slope(x, y);
    }
}

/// An activation type as a plain one and a gain.
template <activation A>
struct without_gain {
    using type = A;
    static constexpr double gain = 1;
};

template <activation F, act::number G>
struct without_gain<act::gain<F, G>> {
    using type = typename without_gain<F>::type;
    static constexpr double gain = G.value * without_gain<F>::gain;
};

template <class A>
inline constexpr bool is_builtin_activation = builtin_activations::holds<A>;
template <act::number Alpha>
inline constexpr bool is_builtin_activation<act::leaky<Alpha>> = true;
template <act::number Alpha>
inline constexpr bool is_builtin_activation<act::exponential_linear<Alpha>> = true;
template <activation F, act::number G>
inline constexpr bool is_builtin_activation<act::gain<F, G>> = is_builtin_activation<F>;

/// An activation type as an operation. A user's own has whichever of the name and the C expressions it gives.
template <activation A>
op::activation activation_operation() {
    using plain = typename without_gain<A>::type;
    op::activation made{.gain = without_gain<A>::gain};
    if constexpr (requires { plain::name; }) {
        made.name = plain::name;
    }
    if constexpr (!is_builtin_activation<plain>) {
        if constexpr (requires { plain::c_value; }) {
            made.c_value = plain::c_value;
        }
        if constexpr (requires { plain::c_slope; }) {
            made.c_slope = plain::c_slope;
        }
    } else if constexpr (takes_alpha<plain>) {
        made.alpha = plain::alpha;
    }
    return made;
}

} // namespace neurite::detail
