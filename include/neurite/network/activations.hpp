#pragma once

#include <neurite/core/compiler.hpp>
#include <neurite/core/math.hpp>
#include <neurite/core/simd.hpp>

#include <concepts>

namespace neurite {

/// A function of a unit's sum: `value(x)`, for any pack.
template <class A>
concept activation = requires(double x) {
    { A::value(x) } -> std::same_as<double>;
};

/// An activation that gradients pass through: `slope(x, y)` is its derivative at x, given y = value(x).
template <class A>
concept differentiable = activation<A> && requires(double x) {
    { A::slope(x, x) } -> std::same_as<double>;
};

namespace act {

/// 1 if x ≥ 0, else 0.
struct step {
    template <pack V>
    NEURITE_INLINE static V value(V x) {
        const V zero = math::splat<V>(0);
        return math::select<V>(x < zero, zero, math::clamp(x, 1, 1)); // The clamp is 1 for all but a NaN.
    }
};

/// 1 if x ≥ 0, else -1.
struct sign {
    template <pack V>
    NEURITE_INLINE static V value(V x) {
        return math::fma(step::value(x), math::splat<V>(2), math::splat<V>(-1));
    }
};

/// x, clamped to [-1, 1].
struct saturating {
    template <pack V>
    NEURITE_INLINE static V value(V x) {
        return math::clamp(x, -1, 1);
    }
    template <pack V>
    NEURITE_INLINE static V slope(V x, V /*y*/) {
        return step::value<V>(math::splat<V>(1) - math::abs(x));
    }
};

struct tanh {
    template <pack V>
    NEURITE_INLINE static V value(V x) {
        return math::tanh(x);
    }
    template <pack V>
    NEURITE_INLINE static V slope(V /*x*/, V y) {
        return math::fma<V>(-y, y, math::splat<V>(1));
    }
};

/// 1 / (1 + exp(-x)).
struct sigmoid {
    template <pack V>
    NEURITE_INLINE static V value(V x) {
        return math::sigmoid(x);
    }
    template <pack V>
    NEURITE_INLINE static V slope(V /*x*/, V y) {
        return y * (math::splat<V>(1) - y);
    }
};

/// exp(-x²).
struct gaussian {
    template <pack V>
    NEURITE_INLINE static V value(V x) {
        return math::exp_of_negative<V>(-(x * x));
    }
    template <pack V>
    NEURITE_INLINE static V slope(V x, V y) {
        return math::splat<V>(-2) * math::clamp(x, -1e3, 1e3) * y; // Out there y is 0, and x may be infinite.
    }
};

struct linear {
    template <pack V>
    NEURITE_INLINE static V value(V x) {
        return x;
    }
    template <pack V>
    NEURITE_INLINE static V slope(V /*x*/, V /*y*/) {
        return math::splat<V>(1);
    }
};

/// max(x, 0). Its slope at 0 is 0.
struct relu {
    template <pack V>
    NEURITE_INLINE static V value(V x) {
        return math::at_least(x, math::splat<V>(0));
    }
    template <pack V>
    NEURITE_INLINE static V slope(V x, V /*y*/) {
        return math::splat<V>(1) - step::value<V>(-x);
    }
};

/// A number as a template argument. Not every compiler takes a bare double there.
struct number {
    double value;
    constexpr number(double given) : value{given} {} // NOLINT(google-explicit-constructor): for `gain<f, 5.0>`
};

/// f(g x): the slope of a saturating or sigmoid unit, or the inverse width of a Gaussian one.
template <activation F, number G>
struct gain {
    static_assert(G.value > 0, "neurite: a gain must be positive, as in act::gain<act::sigmoid, 5.0>");

    template <pack V>
    NEURITE_INLINE static V value(V x) {
        return F::template value<V>(math::splat<V>(G.value) * x);
    }
    template <pack V>
        requires differentiable<F>
    NEURITE_INLINE static V slope(V x, V y) {
        return math::splat<V>(G.value) * F::template slope<V>(math::splat<V>(G.value) * x, y);
    }
};

} // namespace act
} // namespace neurite
