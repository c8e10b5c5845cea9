#pragma once

// The functions of <cmath> for constant expressions, which C++20 lacks. They are plain series in long double, and are
// never called at run time.

#include <limits>
#include <numbers>

namespace neurite::math::constant {

using real = long double;
using limits = std::numeric_limits<real>;

/// Enough terms of each series and continued fraction below, for a long double of 113 bits.
inline constexpr int most_terms = 300;

constexpr real size_of(real x) { return x < 0 ? -x : x; }
constexpr bool is_finite(real x) { return size_of(x) <= (limits::max)(); }

/// The sum of a series, given its first term and `ratio(n)`, which is term n over the one before.
template <class Ratio>
constexpr real series(real term, Ratio ratio) {
    real sum = 0;
    for (int n = 1; n < most_terms && sum + term != sum; ++n) {
        sum += term;
        term *= ratio(static_cast<real>(n));
    }
    return sum;
}

constexpr real exp(real x) {
    constexpr real ln2 = std::numbers::ln2_v<real>;
    if (x < limits::min_exponent * ln2) {
        return 0;
    }
    if (!is_finite(x)) {
        return x;
    }
    const auto twos = static_cast<long>(x / ln2);
    const real rest = x - (static_cast<real>(twos) * ln2);
    real result = series(1, [=](real n) { return rest / n; });
    real power = twos < 0 ? 0.5L : 2;
    for (long left = twos < 0 ? -twos : twos; left > 0; left /= 2) {
        result *= left % 2 == 1 ? power : 1;
        power *= left > 1 ? power : 1;
    }
    return result;
}

constexpr real expm1(real x) {
    return size_of(x) < 1 ? series(x, [=](real n) { return x / (n + 1); }) : exp(x) - 1;
}

/// log((1 + s) / (1 - s)), for a small s.
constexpr real twice_atanh(real s) {
    return series(2 * s, [=](real n) { return s * s * ((2 * n) - 1) / ((2 * n) + 1); });
}

constexpr real log(real x) {
    if (x <= 0) {
        return x == 0 ? -limits::infinity() : limits::quiet_NaN();
    }
    if (!is_finite(x)) {
        return x;
    }
    int twos = 0;
    for (; x > 1.5L; ++twos) {
        x /= 2;
    }
    for (; x < 0.75L; --twos) {
        x *= 2;
    }
    return (static_cast<real>(twos) * std::numbers::ln2_v<real>)+twice_atanh((x - 1) / (x + 1));
}

constexpr real log1p(real x) { return size_of(x) < 0.5L ? twice_atanh(x / (2 + x)) : log(1 + x); }

constexpr real sqrt(real x) {
    if (x == 0 || !is_finite(x)) {
        return x;
    }
    const real guess = exp(log(x) / 2);
    return (guess + (x / guess)) / 2; // One step of Newton's method.
}

constexpr real tanh(real x) {
    constexpr real saturated = 50;
    const real e = size_of(x) > saturated ? -1 : expm1(-2 * size_of(x));
    return (x < 0 ? e : -e) / (2 + e);
}

/// x, less the nearest whole number of turns.
constexpr real within_a_turn(real x) {
    constexpr real turn = 2 * std::numbers::pi_v<real>;
    constexpr real most_turns = 0x1p62L;
    const real turns = (x / turn) + (x < 0 ? -0.5L : 0.5L);
    return size_of(turns) < most_turns ? x - (static_cast<real>(static_cast<long long>(turns)) * turn) : 0;
}

constexpr real sin(real x) {
    const real r = within_a_turn(x);
    return is_finite(x) ? series(r, [=](real n) { return -r * r / (2 * n * ((2 * n) + 1)); }) : limits::quiet_NaN();
}

constexpr real cos(real x) {
    const real r = within_a_turn(x);
    return is_finite(x) ? series(1, [=](real n) { return -r * r / (2 * n * ((2 * n) - 1)); }) : limits::quiet_NaN();
}

/// By Abramowitz and Stegun's 7.1.6 below 2, and 7.1.14 above.
constexpr real erfc(real x) {
    constexpr real vanished = 110;
    if (x < 0) {
        return 2 - erfc(-x);
    }
    if (!(x < vanished)) {
        return x >= vanished ? 0 : x;
    }
    const real scale = exp(-x * x) * std::numbers::inv_sqrtpi_v<real>;
    if (x < 2) {
        return 1 - (2 * scale * series(x, [=](real n) { return 2 * x * x / ((2 * n) + 1); }));
    }
    real fraction = 0;
    for (int n = most_terms; n > 0; --n) {
        fraction = static_cast<real>(n) / 2 / (x + fraction);
    }
    return scale / (x + fraction);
}

} // namespace neurite::math::constant
