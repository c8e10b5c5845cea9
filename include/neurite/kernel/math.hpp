#pragma once

// Functions of packs, for policies to be written in. All of them hand a NaN on. A scalar type of your own supplies
// exp, log and the like beside it, where argument-dependent lookup finds them.

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/simd.hpp>

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <numbers>

namespace neurite::math {

using simd::fma;
using simd::splat;

/// `yes` in the lanes where the comparison holds, `no` in the others.
template <pack V>
NEURITE_INLINE V select(decltype(std::declval<V>() < std::declval<V>()) holds, V yes, V no) {
    if constexpr (simd_vector<V>) {
        return xsimd::select(holds, yes, no);
    } else {
        return holds ? yes : no;
    }
}

// x86's min and max return their second operand when either is NaN, and xsimd keeps that order only up to 13.

template <pack V>
NEURITE_INLINE V at_most(V x, V limit) {
    if constexpr (simd_vector<V> && XSIMD_VERSION_MAJOR < 14) {
        return (xsimd::min)(limit, x);
    } else {
        return select<V>(limit < x, limit, x);
    }
}

template <pack V>
NEURITE_INLINE V at_least(V x, V limit) {
    if constexpr (simd_vector<V> && XSIMD_VERSION_MAJOR < 14) {
        return (xsimd::max)(limit, x);
    } else {
        return select<V>(x < limit, limit, x);
    }
}

template <pack V>
NEURITE_INLINE V clamp(V x, double low, double high) {
    return at_least(at_most(x, splat<V>(high)), splat<V>(low));
}

template <pack V>
NEURITE_INLINE V abs(V x) {
    if constexpr (simd_vector<V>) {
        return xsimd::abs(x);
    } else {
        return x < splat<V>(0) ? -x : x;
    }
}

template <pack V>
NEURITE_INLINE V sqrt(V x) {
    using std::sqrt;
    return sqrt(x);
}

template <pack V>
NEURITE_INLINE V exp(V x) {
    using std::exp;
    return exp(x);
}

template <pack V>
NEURITE_INLINE V log(V x) {
    using std::log;
    return log(x);
}

/// log(1 + x), accurate near zero for the built-in types.
template <pack V>
NEURITE_INLINE V log_1p(V x) {
    if constexpr (simd_vector<V> || std::floating_point<V>) {
        using std::log1p;
        return log1p(x);
    } else {
        return math::log<V>(splat<V>(1) + x);
    }
}

/// c0 + c1 x + c2 x² + ..., by Horner's rule.
template <pack V, std::convertible_to<double>... Higher>
NEURITE_INLINE V polynomial(V x, double c0, Higher... higher) {
    if constexpr (sizeof...(Higher) == 0) {
        return splat<V>(c0);
    } else {
        return simd::fma(polynomial(x, higher...), x, splat<V>(c0));
    }
}

namespace detail {

template <simd_vector V>
struct reduced {
    V power; ///< 2ⁿ
    V rest;  ///< x - n ln 2, at most (ln 2) / 2 in size
};

/// Cody and Waite's reduction, for an x whose 2ⁿ is a normal number.
template <simd_vector V>
NEURITE_INLINE reduced<V> reduce(V x) {
    using T = simd::element<V>;
    using integers = xsimd::batch<xsimd::as_unsigned_integer_t<T>, typename V::arch_type>;
    constexpr int mantissa = std::numeric_limits<T>::digits - 1;
    constexpr bool single = std::same_as<T, float>;
    // Adding this rounds to a whole number and leaves the exponent of 2ⁿ in the low bits. The abs changes no value,
    // and keeps -ffast-math from cancelling the sum against the difference.
    const V shifter = splat<V>(single ? 0x1.8p23 + 127 : 0x1.8p52 + 1023);
    const V shifted = simd::fma(x, splat<V>(1.4426950408889634), shifter);
    const V n = math::abs(shifted) - shifter;
    const V rest = simd::fma(n, splat<V>(single ? -0.693359375 : -0x1.62e42fee00000p-1), x);
    return {std::bit_cast<V>(std::bit_cast<integers>(shifted) << mantissa),
            simd::fma(n, splat<V>(single ? 2.121944400546905827679e-4 : -0x1.a39ef35793c76p-33), rest)};
}

/// eʳ = (even + odd) / (even - odd) for a reduced r, to 1e-18: the Padé approximant of degree 6.
template <simd_vector V>
struct pade {
    V even;
    V odd;

    NEURITE_INLINE explicit pade(V r)
        : even{polynomial(r * r, 665280, 75600, 840, 1)}, odd{r * polynomial(r * r, 332640, 10080, 42)} {}
};

} // namespace detail

/// eˣ for x ≤ 0, with no branch. What would be subnormal is 0.
template <pack V>
NEURITE_INLINE V exp_of_negative(V x) {
    if constexpr (!simd_vector<V>) {
        return math::exp(x);
    } else {
        constexpr bool single = std::same_as<simd::element<V>, float>;
        const V least = splat<V>(single ? -86.9 : -707.9);
        const auto [power, r] = detail::reduce(at_least(x, least));
        V growth;
        if constexpr (single) { // A minimax fit, 3e-9 off at worst.
            growth = polynomial(r, 1, 1, 0.49999993, 0.1666652, 0.041668394, 0.00836878, 0.0013814467);
        } else {
            const detail::pade<V> parts{r};
            growth = splat<V>(1) + ((parts.odd + parts.odd) / (parts.even - parts.odd));
        }
        return select<V>(x < least, splat<V>(0), growth * power);
    }
}

/// eˣ - 1 for x ≤ 0, accurate near zero for the built-in types.
template <pack V>
NEURITE_INLINE V exp_m1_of_negative(V x) {
    if constexpr (std::floating_point<V>) {
        return std::expm1(x);
    } else if constexpr (!simd_vector<V>) {
        return math::exp(x) - splat<V>(1);
    } else {
        const auto [power, r] = detail::reduce(at_least(x, splat<V>(-40)));
        const detail::pade<V> parts{r};
        return simd::fma(power, (parts.odd + parts.odd) / (parts.even - parts.odd), power - splat<V>(1));
    }
}

/// Φ(x), the standard normal distribution function. A scalar type of your own supplies erf.
template <pack V>
NEURITE_INLINE V normal_cdf(V x) {
    const V half = splat<V>(0.5);
    if constexpr (std::floating_point<V>) {
        return half * std::erfc(x * -std::numbers::sqrt2_v<V> * half);
    } else if constexpr (!simd_vector<V>) {
        return half + (half * erf(x * splat<V>(std::numbers::sqrt2 / 2)));
    } else {
        // Φ(-a) = exp(-a² / 2) P(u) / (k + a) with u = (k - a) / (k + a). P interpolates at Chebyshev's nodes, and is
        // 1e-7 off in float and 3e-16 in double.
        constexpr bool single = std::same_as<simd::element<V>, float>;
        const V k = splat<V>(single ? 3 : 5);
        const V a = at_most(math::abs(x), splat<V>(40));
        const V share = splat<V>(1) / (k + a);
        const V u = (k - a) * share;
        V p;
        if constexpr (single) {
            p = polynomial(u, 0.729083669, 0.509331887, 0.23001929, 0.0472631688, -0.0104811575, -0.006955823,
                           0.00109129162, 0.00094567661, -0.00029800838);
        } else {
            p = polynomial(
                u, 0.7691930497500629, 0.6653825028900532, 0.4953056159699918, 0.3135331566716345, 0.16502036616960858,
                0.06911863869719144, 0.020795066816008307, 0.0029933768844306627, -0.0007978695759211338,
                -0.0005448998296287098, -5.937457653279944e-05, 4.976578594502411e-05, 1.667659918227133e-05,
                -3.987657085047354e-06, -2.7577389482876457e-06, 3.450039396239512e-07, 4.156628714931972e-07,
                -4.635490334285604e-08, -5.1171580951733586e-08, 7.804094655867853e-09, 2.199585960303494e-09);
        }
        const V tail = exp_of_negative<V>(-half * a * a) * (p * share);
        return select<V>(x < splat<V>(0), tail, splat<V>(1) - tail);
    }
}

/// tanh x, with no branch and one division. xsimd's own branches, and is three times slower beyond 0.6.
template <pack V>
NEURITE_INLINE V tanh(V x) {
    if constexpr (!simd_vector<V>) {
        using std::tanh;
        return tanh(x);
    } else if constexpr (std::same_as<simd::element<V>, float>) {
#ifdef __FAST_MATH__ // Its division turns an overflow into a NaN.
        x = clamp(x, -10, 10);
#endif
        // A minimax fit of tanh(x) / x on [0, 9], 2e-8 off at worst. Beyond 9 it is constant, and the clamp takes over.
        const V s = at_most(x * x, splat<V>(81));
        const V above = polynomial(s, 1, 0.1338398, 0.0034989964, 2.0661268e-05, 1.3419828e-08);
        const V below = polynomial(s, 1, 0.467173, 0.025890207, 0.00032910387, 7.804732e-07);
        return clamp(x * above / below, -1, 1);
    } else {
        // (e²ˣ - 1) / (e²ˣ + 1) with e²ˣ = 2ⁿ eʳ. Near zero n is 0, and odd / even is left with nothing to cancel.
        const V size = math::abs(x);
        const auto [power, r] = detail::reduce(at_most(size + size, splat<V>(40)));
        const detail::pade<V> parts{r};
        const V shared = simd::fma(power, splat<V>(0.5), splat<V>(-0.5)) * (parts.even + parts.odd);
        return ((shared + parts.odd) / (shared + parts.even)) | (x ^ size);
    }
}

/// 1 / (1 + e⁻ˣ), which keeps its relative accuracy in the lower tail.
template <pack V>
NEURITE_INLINE V sigmoid(V x) {
    const V one = splat<V>(1);
    const V tail = exp_of_negative(-math::abs(x));
    return select<V>(x < splat<V>(0), tail, one) / (one + tail);
}

} // namespace neurite::math
