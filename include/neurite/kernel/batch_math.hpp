#pragma once

// The transcendental functions of SIMD vectors, with no branch and no table.

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/elementary.hpp>
#include <neurite/kernel/simd.hpp>

#include <bit>
#include <limits>
#include <numbers>

namespace neurite::math::inline NEURITE_TARGET::batched {

/// How a vector's numbers are stored.
template <simd_vector V>
struct format {
    using word = typename V::word;
    using limits = std::numeric_limits<simd::element<V>>;

    static constexpr unsigned mantissa = limits::digits - 1;
    static constexpr int bias = limits::max_exponent - 1;
    /// From here on a number has no fraction.
    static constexpr double whole = static_cast<double>(word{1} << mantissa);
    /// Adding this rounds to a whole number n, and leaves the stored exponent of 2ⁿ in the low bits.
    static constexpr double shifter = (1.5 * whole) + bias;
    /// ln 2 in two parts, of which the first times any exponent is exact.
    static constexpr double ln2_high = V::single ? 0.693359375 : 0x1.62e42fee00000p-1;
    static constexpr double ln2_low = V::single ? -2.121944400546905827679e-4 : 0x1.a39ef35793c76p-33;
    static constexpr word infinity = word{(2 * bias) + 1} << mantissa;
    static constexpr word quiet_nan = infinity | (word{1} << (mantissa - 1));

    /// The number with these bits, in every lane.
    NEURITE_INLINE static V from_bits(word bits) { return V{typename V::words{} + bits}; }
    /// 2ⁿ, from n + `shifter`.
    NEURITE_INLINE static V power_of_two(V shifted) {
        return V{reinterpret_cast<typename V::words>(shifted.data) << mantissa};
    }
};

template <simd_vector V>
struct reduced {
    V power; ///< 2ⁿ
    V rest;  ///< x - n ln 2, at most (ln 2) / 2 in size
};

/// Cody and Waite's reduction, for an x whose 2ⁿ is a normal number. With an `offset` the power is 2^(n + offset).
template <simd_vector V>
NEURITE_INLINE reduced<V> reduce(V x, V offset) {
    const V shifter = splat<V>(format<V>::shifter) + offset;
    const V shifted = simd::fma(x, splat<V>(std::numbers::log2e), shifter);
    // Neither bound changes a value. They keep -ffast-math from cancelling the sum against the difference, and from
    // multiplying the difference out.
    const V n = at_most(math::abs(shifted) - shifter, splat<V>(format<V>::whole));
    const V rest = simd::fma(n, splat<V>(-format<V>::ln2_high), x);
    return {format<V>::power_of_two(shifted), simd::fma(n, splat<V>(-format<V>::ln2_low), rest)};
}

template <simd_vector V>
NEURITE_INLINE reduced<V> reduce(V x) {
    return reduce(x, splat<V>(0));
}

/// eʳ = (even + odd) / (even - odd) for a reduced r, to 1e-18: the Padé approximant of degree 6.
template <simd_vector V>
struct pade {
    V even;
    V odd;

    NEURITE_INLINE explicit pade(V r)
        : even{polynomial(r * r, 665280, 75600, 840, 1)}, odd{r * polynomial(r * r, 332640, 10080, 42)} {}
};

/// eʳ for a reduced r.
template <simd_vector V>
NEURITE_INLINE V exp_of_reduced(V r) {
    if constexpr (V::single) { // A minimax fit, 3e-9 off at worst.
        return polynomial(r, 1, 1, 0.49999993, 0.1666652, 0.041668394, 0.00836878, 0.0013814467);
    } else {
        const pade<V> parts{r};
        return splat<V>(1) + ((parts.odd + parts.odd) / (parts.even - parts.odd));
    }
}

template <simd_vector V>
NEURITE_INLINE V exp_of_negative(V x) {
    const V least = splat<V>(V::single ? -86.9 : -707.9); // Below this the result would be subnormal.
    const auto [power, r] = reduce(at_least(x, least));
    return select<V>(x < least, splat<V>(0), exp_of_reduced(r) * power);
}

/// The power is kept 2⁶⁴ nearer to 1 until the last product, which then overflows or underflows as eˣ does.
template <simd_vector V>
NEURITE_INLINE V exp(V x) {
    const double beyond = V::single ? 105 : 746; // e to this is infinite, and to minus this is 0.
    const auto negative = x < splat<V>(0);
    const auto [power, r] = reduce(clamp(x, -beyond, beyond), select<V>(negative, splat<V>(64), splat<V>(-64)));
    return exp_of_reduced(r) * power * select<V>(negative, splat<V>(0x1p-64), splat<V>(0x1p64));
}

template <simd_vector V>
NEURITE_INLINE V exp_m1_of_negative(V x) {
    const auto [power, r] = reduce(at_least(x, splat<V>(-40))); // From there on it rounds to -1.
    const pade<V> parts{r};
    return simd::fma(power, (parts.odd + parts.odd) / (parts.even - parts.odd), power - splat<V>(1));
}

/// With x = 2ⁿ (1 + f) and 1 + f between √½ and √2, log x = n ln 2 + 2 atanh s, where s = f / (2 + f).
template <simd_vector V>
NEURITE_INLINE V log(V x) {
    using T = simd::element<V>;
    using F = format<V>;
    using word = typename V::word;
    constexpr word one = std::bit_cast<word>(T{1});
    constexpr word root_half = std::bit_cast<word>(std::numbers::sqrt2_v<T> / 2);
    constexpr word fraction = (word{1} << F::mantissa) - 1;

    const V zero = splat<V>(0);
    const auto subnormal = x < V((F::limits::min)());
    const V normal = x * select<V>(subnormal, splat<V>(F::whole), splat<V>(1));
    const typename V::words bits = reinterpret_cast<typename V::words>(normal.data) + (one - root_half);
    const V stored_exponent = math::abs((V{bits >> F::mantissa} | splat<V>(F::whole)) - splat<V>(F::whole));
    const V n = stored_exponent - select<V>(subnormal, splat<V>(F::bias + F::limits::digits - 1), splat<V>(F::bias));
    const V f = V{(bits & fraction) + root_half} - splat<V>(1);
    const V s = f / (splat<V>(2) + f);

    // 2 atanh s = 2 s + s³ P(s²), and 2 s = f - s f. P interpolates at Chebyshev's nodes, to 3e-7 and 5e-16.
    const V z = s * s;
    V p;
    if constexpr (V::single) {
        p = polynomial(z, 0.66666685, 0.39988778, 0.29580046);
    } else {
        p = polynomial(z, 0.666666666666667, 0.3999999999989945, 0.28571428626001427, 0.22222211130560726,
                       0.18182889433757515, 0.15331711346672997, 0.14616576421644387);
    }
    const V correction = simd::fma(s, simd::fma(z, p, -f), n * splat<V>(F::ln2_low));
    const V result = simd::fma(n, splat<V>(F::ln2_high), f + correction);

    const V special =
        select<V>(x < zero, F::from_bits(F::quiet_nan), select<V>(x == zero, -F::from_bits(F::infinity), x));
    return select<V>(zero < x && x <= V((F::limits::max)()), result, special);
}

/// log u for u = 1 + x, plus the first-order correction for what that sum rounded away.
template <simd_vector V>
NEURITE_INLINE V log_1p(V x) {
    const V one = splat<V>(1);
    const V u = one + x;
    const auto ordinary = splat<V>(0) < u && u <= V((format<V>::limits::max)());
    return batched::log(u) + select<V>(ordinary, (x - (u - one)) / u, splat<V>(0));
}

template <simd_vector V>
NEURITE_INLINE V normal_cdf(V x) {
    // Φ(-a) = exp(-a² / 2) P(u) / (k + a) with u = (k - a) / (k + a). P interpolates at Chebyshev's nodes, and is
    // 1e-7 off in float and 3e-16 in double.

    const V k = splat<V>(V::single ? 3 : 5);
    const V a = at_most(math::abs(x), splat<V>(40));
    const V share = splat<V>(1) / (k + a);
    const V u = (k - a) * share;
    V p;
    if constexpr (V::single) {
        p = polynomial(u, 0.729083669, 0.509331887, 0.23001929, 0.0472631688, -0.0104811575, -0.006955823,
                       0.00109129162, 0.00094567661, -0.00029800838);
    } else {
        p = polynomial(u, 0.7691930497500629, 0.6653825028900532, 0.4953056159699918, 0.3135331566716345,
                       0.16502036616960858, 0.06911863869719144, 0.020795066816008307, 0.0029933768844306627,
                       -0.0007978695759211338, -0.0005448998296287098, -5.937457653279944e-05, 4.976578594502411e-05,
                       1.667659918227133e-05, -3.987657085047354e-06, -2.7577389482876457e-06, 3.450039396239512e-07,
                       4.156628714931972e-07, -4.635490334285604e-08, -5.1171580951733586e-08, 7.804094655867853e-09,
                       2.199585960303494e-09);
    }
    const V tail = exp_of_negative<V>(splat<V>(-0.5) * a * a) * (p * share);
    return select<V>(x < splat<V>(0), tail, splat<V>(1) - tail);
}

/// sin(x + π phase), as ± sin r for r = x - (n - phase) π, where n is the whole number that makes r least.
template <simd_vector V>
NEURITE_INLINE V shifted_sine(V x, double phase) {
    // π in three parts. The first two are short, so that their multiples are exact even with no fused multiply-add.
    constexpr double pi_high = V::single ? 3.140625 : 0x1.921fb5p+1;
    constexpr double pi_middle = V::single ? 0.0009679794311523438 : 0x1.110b460p-25;
    constexpr double pi_low = V::single ? -3.25841359e-07 : 1.2246467991473532e-16;
    constexpr double whole = format<V>::whole;

    // As in `reduce`, the bounds keep -ffast-math from undoing the rounding.
    const V shifter = splat<V>(1.5 * whole);
    const V shifted = at_most(simd::fma(x, splat<V>(std::numbers::inv_pi), splat<V>(phase)), splat<V>(whole)) + shifter;
    const V n = at_most(at_most(math::abs(shifted) - shifter, splat<V>(whole)) - splat<V>(phase), splat<V>(2 * whole));
    V r = simd::fma(n, splat<V>(-pi_high), x);
    r = simd::fma(n, splat<V>(-pi_middle), r);
    r = simd::fma(n, splat<V>(-pi_low), r);
    r = simd::fma(x, splat<V>(0), clamp(r, -2, 2)); // For an x that is too large to have a phase, or is infinite.

    // sin r = r + r³ P(r²). P interpolates at Chebyshev's nodes, and leaves 3e-08 and 1e-18.
    const V z = r * r;
    V p;
    if constexpr (V::single) {
        p = polynomial(z, -0.166666659, 0.00833324068, -0.000198225432, 2.63412212e-06);
    } else {
        p = polynomial(z, -0.16666666666666666, 0.008333333333333316, -0.00019841269841254492, 2.755731921903321e-06,
                       -2.5052107600482067e-08, 1.6058976244631178e-10, -7.643936294976748e-13, 2.7310219352648482e-15);
    }
    constexpr unsigned sign_bit = (8 * sizeof(typename V::word)) - 1;
    const V sign_if_odd{reinterpret_cast<typename V::words>(shifted.data) << sign_bit};
    return clamp(simd::fma(r * z, p, r), -1, 1) ^ sign_if_odd;
}

template <simd_vector V>
NEURITE_INLINE V sin(V x) {
    return shifted_sine(x, 0);
}

template <simd_vector V>
NEURITE_INLINE V cos(V x) {
    return shifted_sine(x, 0.5);
}

/// With one division.
template <simd_vector V>
NEURITE_INLINE V tanh(V x) {
    if constexpr (V::single) {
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
        const auto [power, r] = reduce(at_most(size + size, splat<V>(40)));
        const pade<V> parts{r};
        const V shared = simd::fma(power, splat<V>(0.5), splat<V>(-0.5)) * (parts.even + parts.odd);
        return ((shared + parts.odd) / (shared + parts.even)) | (x ^ size);
    }
}

} // namespace neurite::math::inline NEURITE_TARGET::batched
