#pragma once

// Functions of packs, for policies to be written in. All of them hand a NaN on, and work on the built-in scalars in
// constant expressions too. A type of your own supplies exp, log and the like beside it, where argument-dependent
// lookup finds them.

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/batch_math.hpp>
#include <neurite/kernel/constant_math.hpp>
#include <neurite/kernel/elementary.hpp>
#include <neurite/kernel/simd.hpp>

#include <cmath>
#include <concepts>
#include <numbers>
#include <type_traits>

namespace neurite::math::inline NEURITE_TARGET {

/// The square root.
template <pack V>
NEURITE_INLINE constexpr V sqrt(V x) {
    if constexpr (simd_vector<V>) {
        return simd::set_of<V>::sqrt(x);
    } else if constexpr (std::floating_point<V>) {
        return std::is_constant_evaluated() ? static_cast<V>(constant::sqrt(x)) : std::sqrt(x);
    } else {
        using std::sqrt;
        return sqrt(x);
    }
}

/// eˣ.
template <pack V>
NEURITE_INLINE constexpr V exp(V x) {
    if constexpr (simd_vector<V>) {
        return batched::exp(x);
    } else if constexpr (std::floating_point<V>) {
        return std::is_constant_evaluated() ? static_cast<V>(constant::exp(x)) : std::exp(x);
    } else {
        using std::exp;
        return exp(x);
    }
}

/// eˣ for x ≤ 0, which is quicker. In a vector, what would be subnormal is 0.
template <pack V>
NEURITE_INLINE constexpr V exp_of_negative(V x) {
    if constexpr (simd_vector<V>) {
        return batched::exp_of_negative(x);
    } else {
        return math::exp(x);
    }
}

/// eˣ - 1 for x ≤ 0, accurate near zero for the built-in types.
template <pack V>
NEURITE_INLINE constexpr V exp_m1_of_negative(V x) {
    if constexpr (simd_vector<V>) {
        return batched::exp_m1_of_negative(x);
    } else if constexpr (std::floating_point<V>) {
        return std::is_constant_evaluated() ? static_cast<V>(constant::expm1(x)) : std::expm1(x);
    } else {
        return math::exp(x) - splat<V>(1);
    }
}

/// The natural logarithm.
template <pack V>
NEURITE_INLINE constexpr V log(V x) {
    if constexpr (simd_vector<V>) {
        return batched::log(x);
    } else if constexpr (std::floating_point<V>) {
        return std::is_constant_evaluated() ? static_cast<V>(constant::log(x)) : std::log(x);
    } else {
        using std::log;
        return log(x);
    }
}

/// log(1 + x), accurate near zero for the built-in types.
template <pack V>
NEURITE_INLINE constexpr V log_1p(V x) {
    if constexpr (simd_vector<V>) {
        return batched::log_1p(x);
    } else if constexpr (std::floating_point<V>) {
        return std::is_constant_evaluated() ? static_cast<V>(constant::log1p(x)) : std::log1p(x);
    } else {
        return math::log<V>(splat<V>(1) + x);
    }
}

/// Φ(x), the standard normal distribution function. A type of your own supplies erf.
template <pack V>
NEURITE_INLINE constexpr V normal_cdf(V x) {
    if constexpr (simd_vector<V>) {
        return batched::normal_cdf(x);
    } else if constexpr (std::floating_point<V>) {
        const V u = x * (-std::numbers::sqrt2_v<V> / 2);
        return (std::is_constant_evaluated() ? static_cast<V>(constant::erfc(u)) : std::erfc(u)) / 2;
    } else {
        using std::erf;
        return splat<V>(0.5) * (splat<V>(1) + erf(V(x * splat<V>(std::numbers::sqrt2 / 2))));
    }
}

/// The hyperbolic tangent.
template <pack V>
NEURITE_INLINE constexpr V tanh(V x) {
    if constexpr (simd_vector<V>) {
        return batched::tanh(x);
    } else if constexpr (std::floating_point<V>) {
        return std::is_constant_evaluated() ? static_cast<V>(constant::tanh(x)) : std::tanh(x);
    } else {
        using std::tanh;
        return tanh(x);
    }
}

/// The sine. In a vector it is as near as the other functions up to |x| = 10⁴ in float and 10⁸ in double, and beyond
/// that about as near as x is to its neighbours.
template <pack V>
NEURITE_INLINE constexpr V sin(V x) {
    if constexpr (simd_vector<V>) {
        return batched::sin(x);
    } else if constexpr (std::floating_point<V>) {
        return std::is_constant_evaluated() ? static_cast<V>(constant::sin(x)) : std::sin(x);
    } else {
        using std::sin;
        return sin(x);
    }
}

/// The cosine, likewise.
template <pack V>
NEURITE_INLINE constexpr V cos(V x) {
    if constexpr (simd_vector<V>) {
        return batched::cos(x);
    } else if constexpr (std::floating_point<V>) {
        return std::is_constant_evaluated() ? static_cast<V>(constant::cos(x)) : std::cos(x);
    } else {
        using std::cos;
        return cos(x);
    }
}

/// 1 / (1 + e⁻ˣ), which keeps its relative accuracy in the lower tail.
template <pack V>
NEURITE_INLINE constexpr V sigmoid(V x) {
    const V one = splat<V>(1);
    const V tail = exp_of_negative<V>(-math::abs(x));
    return select<V>(x < splat<V>(0), tail, one) / (one + tail);
}

} // namespace neurite::math::inline NEURITE_TARGET
