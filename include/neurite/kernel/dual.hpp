#pragma once

// Forward-mode differentiation (Wengert 1964).

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/simd.hpp>

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numbers>
#include <type_traits>

namespace neurite {

/// A built-in number.
template <class T>
concept plain_number = std::is_arithmetic_v<T>;

/// A value with its derivatives by N variables. It has arithmetic, with plain numbers too, and comparisons of its
/// value. It works with `math::`, and with these functions if they are called without `std::`: abs, fmin, fmax, sqrt,
/// cbrt, hypot, pow, exp, expm1, log, log2, log10, log1p, sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, erf
/// and erfc. A dual of duals gives second derivatives.
template <pack V, std::size_t N = 1>
struct dual {
    using dual_part = V;

    V value = simd::splat<V>(0);
    std::array<V, N> slopes = zeros();

    /// Zero.
    dual() = default;

    /// A constant.
    template <plain_number Number>
    NEURITE_INLINE constexpr dual(Number constant) // NOLINT(google-explicit-constructor): it is a number
        : value{simd::splat<V>(static_cast<double>(constant))} {}

    /// From a value and its derivatives.
    NEURITE_INLINE constexpr dual(const V& at, const std::array<V, N>& derivatives) : value{at}, slopes{derivatives} {}
    NEURITE_INLINE constexpr dual(const V& at, const V& derivative)
        requires(N == 1)
        : value{at}, slopes{derivative} {}

    /// Variable k, at this value.
    /// @pre k is below N.
    NEURITE_INLINE static constexpr dual variable(const V& at, std::size_t k = 0) {
        dual made{at, zeros()};
        made.slopes[k] = simd::splat<V>(1);
        return made;
    }

    /// f of this, given f and f′ at its value: the chain rule, for a function of your own.
    [[nodiscard]] NEURITE_INLINE constexpr dual through(const V& result, const V& slope) const {
        return with(result, [&](std::size_t k) NEURITE_LAMBDA { return V(slope * slopes[k]); });
    }

    /// The value alone.
    template <plain_number Number>
        requires scalar<V>
    NEURITE_INLINE constexpr explicit operator Number() const {
        return static_cast<Number>(value);
    }

    /// @private
    template <class Mask>
    NEURITE_INLINE static constexpr dual select(const Mask& holds, const dual& yes, const dual& no) {
        return with(math::select<V>(holds, yes.value, no.value),
                    [&](std::size_t k) NEURITE_LAMBDA { return math::select<V>(holds, yes.slopes[k], no.slopes[k]); });
    }

    /// @cond
    NEURITE_INLINE friend constexpr dual operator+(const dual& a) { return a; }
    NEURITE_INLINE friend constexpr dual operator-(const dual& a) {
        return with(-a.value, [&](std::size_t k) NEURITE_LAMBDA { return V(-a.slopes[k]); });
    }
    NEURITE_INLINE friend constexpr dual operator+(const dual& a, const dual& b) {
        return with(a.value + b.value, [&](std::size_t k) NEURITE_LAMBDA { return V(a.slopes[k] + b.slopes[k]); });
    }
    NEURITE_INLINE friend constexpr dual operator-(const dual& a, const dual& b) {
        return with(a.value - b.value, [&](std::size_t k) NEURITE_LAMBDA { return V(a.slopes[k] - b.slopes[k]); });
    }
    NEURITE_INLINE friend constexpr dual operator*(const dual& a, const dual& b) {
        return combined(a.value * b.value, b.value, a, a.value, b);
    }
    NEURITE_INLINE friend constexpr dual operator/(const dual& a, const dual& b) {
        const V quotient = a.value / b.value;
        const V inverse = constant(1) / b.value;
        return combined(quotient, inverse, a, -(quotient * inverse), b);
    }

    // A plain factor has no derivatives to multiply by.
    template <plain_number Number>
    NEURITE_INLINE friend constexpr dual operator*(const dual& a, Number b) {
        return a.through(a.value * constant(b), constant(b));
    }
    template <plain_number Number>
    NEURITE_INLINE friend constexpr dual operator*(Number a, const dual& b) {
        return b * a;
    }
    template <plain_number Number>
    NEURITE_INLINE friend constexpr dual operator/(const dual& a, Number b) {
        return a.through(a.value / constant(b), constant(1) / constant(b));
    }

    NEURITE_INLINE constexpr dual& operator+=(const dual& b) { return *this = *this + b; }
    NEURITE_INLINE constexpr dual& operator-=(const dual& b) { return *this = *this - b; }
    NEURITE_INLINE constexpr dual& operator*=(const dual& b) { return *this = *this * b; }
    NEURITE_INLINE constexpr dual& operator/=(const dual& b) { return *this = *this / b; }

    NEURITE_INLINE friend constexpr auto operator<(const dual& a, const dual& b) { return a.value < b.value; }
    NEURITE_INLINE friend constexpr auto operator>(const dual& a, const dual& b) { return b.value < a.value; }
    NEURITE_INLINE friend constexpr auto operator<=(const dual& a, const dual& b) { return a.value <= b.value; }
    NEURITE_INLINE friend constexpr auto operator>=(const dual& a, const dual& b) { return b.value <= a.value; }
    NEURITE_INLINE friend constexpr auto operator==(const dual& a, const dual& b) { return a.value == b.value; }
    NEURITE_INLINE friend constexpr auto operator!=(const dual& a, const dual& b) { return a.value != b.value; }

    // Those that `math::` has, and so any pack.
    NEURITE_INLINE friend constexpr dual abs(const dual& x) { return math::abs(x); }
    NEURITE_INLINE friend constexpr dual fabs(const dual& x) { return math::abs(x); }
    NEURITE_INLINE friend constexpr dual fmin(const dual& a, const dual& b) { return math::at_most(a, b); }
    NEURITE_INLINE friend constexpr dual fmax(const dual& a, const dual& b) { return math::at_least(a, b); }
    NEURITE_INLINE friend constexpr dual sqrt(const dual& x) {
        const V y = math::sqrt(x.value);
        return x.through(y, constant(0.5) / y);
    }
    NEURITE_INLINE friend constexpr dual hypot(const dual& x, const dual& y) { return sqrt((x * x) + (y * y)); }
    NEURITE_INLINE friend constexpr dual exp(const dual& x) {
        const V y = math::exp(x.value);
        return x.through(y, y);
    }
    NEURITE_INLINE friend constexpr dual log(const dual& x) {
        return x.through(math::log(x.value), constant(1) / x.value);
    }
    NEURITE_INLINE friend constexpr dual log2(const dual& x) { return log(x) * std::numbers::log2e; }
    NEURITE_INLINE friend constexpr dual log10(const dual& x) { return log(x) * std::numbers::log10e; }
    NEURITE_INLINE friend constexpr dual log1p(const dual& x) {
        return x.through(math::log_1p(x.value), constant(1) / (constant(1) + x.value));
    }
    NEURITE_INLINE friend constexpr dual sin(const dual& x) {
        return x.through(math::sin(x.value), math::cos(x.value));
    }
    NEURITE_INLINE friend constexpr dual cos(const dual& x) {
        return x.through(math::cos(x.value), -math::sin(x.value));
    }
    NEURITE_INLINE friend constexpr dual tan(const dual& x) { return sin(x) / cos(x); }
    NEURITE_INLINE friend constexpr dual tanh(const dual& x) {
        const V y = math::tanh(x.value);
        return x.through(y, constant(1) - (y * y));
    }
    NEURITE_INLINE friend constexpr dual erfc(const dual& x) {
        const V tail = math::normal_cdf<V>(x.value * constant(-std::numbers::sqrt2));
        return x.through(tail + tail,
                         constant(-2 * std::numbers::inv_sqrtpi) * math::exp_of_negative<V>(-(x.value * x.value)));
    }
    NEURITE_INLINE friend constexpr dual erf(const dual& x) { return 1 - erfc(x); }

    // Those of <cmath> alone.
    NEURITE_INLINE friend dual cbrt(const dual& x) {
        using std::cbrt;
        const V y = cbrt(x.value);
        return x.through(y, constant(1) / (constant(3) * y * y));
    }
    template <plain_number Number>
    NEURITE_INLINE friend dual pow(const dual& x, Number power) {
        using std::pow;
        const auto n = static_cast<double>(power);
        return n == 0 ? dual{1} : x.through(V(pow(x.value, n)), constant(n) * V(pow(x.value, n - 1)));
    }
    NEURITE_INLINE friend dual pow(const dual& x, const dual& power) { return exp(power * log(x)); }
    NEURITE_INLINE friend dual expm1(const dual& x) {
        using std::expm1;
        return x.through(expm1(x.value), math::exp(x.value));
    }
    NEURITE_INLINE friend dual asin(const dual& x) {
        using std::asin;
        return x.through(asin(x.value), constant(1) / math::sqrt<V>(constant(1) - (x.value * x.value)));
    }
    NEURITE_INLINE friend dual acos(const dual& x) {
        using std::acos;
        return x.through(acos(x.value), constant(-1) / math::sqrt<V>(constant(1) - (x.value * x.value)));
    }
    NEURITE_INLINE friend dual atan2(const dual& y, const dual& x) {
        using std::atan2;
        const V square = (x.value * x.value) + (y.value * y.value);
        return combined(atan2(y.value, x.value), x.value / square, y, -y.value / square, x);
    }
    NEURITE_INLINE friend dual atan(const dual& x) { return atan2(x, dual{1}); }
    NEURITE_INLINE friend dual sinh(const dual& x) { return (expm1(x) - expm1(-x)) / 2; }
    NEURITE_INLINE friend dual cosh(const dual& x) { return (exp(x) + exp(-x)) / 2; }
    /// @endcond

private:
    template <plain_number Number>
    NEURITE_INLINE static constexpr V constant(Number number) {
        return simd::splat<V>(static_cast<double>(number));
    }

    NEURITE_INLINE static constexpr std::array<V, N> zeros() {
        std::array<V, N> all{};
        for (V& each : all) {
            each = constant(0);
        }
        return all;
    }

    template <class Slope>
    NEURITE_INLINE static constexpr dual with(const V& result, Slope slope) {
        dual made{result, zeros()};
        NEURITE_UNROLL
        for (std::size_t k = 0; k < N; ++k) {
            made.slopes[k] = slope(k);
        }
        return made;
    }

    /// f(a, b), given its value and its derivatives by a and by b.
    NEURITE_INLINE static constexpr dual combined(const V& result, const V& by_a, const dual& a, const V& by_b,
                                                  const dual& b) {
        return with(result,
                    [&](std::size_t k) NEURITE_LAMBDA { return simd::fma<V>(by_a, a.slopes[k], by_b * b.slopes[k]); });
    }
};

} // namespace neurite
