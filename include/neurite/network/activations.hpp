#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/simd.hpp>

#include <concepts>

namespace neurite {

/// A function of a unit's sum: `value(x)`, for any pack. To be saved it needs a `name`. To be exported it needs
/// `c_value` and `c_slope`: C expressions in x and y, where $ ends the name of a function of <math.h> and becomes f for
/// floats.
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
    static constexpr const char* name = "step";
    static constexpr const char* c_value = "x < 0 ? 0 : 1";

    template <pack V>
    NEURITE_INLINE static V value(V x) {
        const V zero = math::splat<V>(0);
        return math::select<V>(x < zero, zero, math::clamp(x, 1, 1)); // The clamp is 1 for all but a NaN.
    }
};

/// 1 if x ≥ 0, else -1.
struct sign {
    static constexpr const char* name = "sign";
    static constexpr const char* c_value = "x < 0 ? -1 : 1";

    template <pack V>
    NEURITE_INLINE static V value(V x) {
        return math::fma(step::value(x), math::splat<V>(2), math::splat<V>(-1));
    }
};

/// x, clamped to [-1, 1].
struct saturating {
    static constexpr const char* name = "saturating";
    static constexpr const char* c_value = "x < -1 ? -1 : x > 1 ? 1 : x";
    static constexpr const char* c_slope = "x < -1 || x > 1 ? 0 : 1";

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
    static constexpr const char* name = "tanh";
    static constexpr const char* c_value = "tanh$(x)";
    static constexpr const char* c_slope = "1 - y * y";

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
    static constexpr const char* name = "sigmoid";
    static constexpr const char* c_value = "1 / (1 + exp$(-x))";
    static constexpr const char* c_slope = "y * (1 - y)";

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
    static constexpr const char* name = "gaussian";
    static constexpr const char* c_value = "exp$(-x * x)";
    static constexpr const char* c_slope = "-2 * x * y";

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
    static constexpr const char* name = "linear";
    static constexpr const char* c_value = "x";
    static constexpr const char* c_slope = "1";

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
    static constexpr const char* name = "relu";
    static constexpr const char* c_value = "x < 0 ? 0 : x";
    static constexpr const char* c_slope = "x > 0 ? 1 : 0";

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
