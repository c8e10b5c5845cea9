#pragma once

// Each built-in activation is described once, here, and graph/activations.hpp makes every back end's table from these
// descriptions. It says what their members mean.

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/activation_concepts.hpp>
#include <neurite/network/internal_activations.hpp>

#include <array>
#include <numbers>

namespace neurite {

namespace detail {

/// Past this a sigmoid or a normal tail is 0 in double. A factor x is clamped to it, since ∞ · 0 would be NaN.
inline constexpr double tail_end = 1e3;

} // namespace detail

namespace act {

/// 1 if x ≥ 0, else 0.
struct step {
    static constexpr const char* name = "step";
    static constexpr bool increasing = true;
    static constexpr const char* c_value = "x < 0 ? 0 : x >= 0 ? 1 : x";
    static constexpr const char* onnx = "x < 0 ? 0 : Clip(x, 1, 1)";
    static constexpr double least = 0, greatest = 1;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        const V zero = math::splat<V>(0);
        return math::select<V>(x < zero, zero, math::clamp(x, 1, 1)); // The clamp is 1 for all but a NaN.
    }
};

/// 1 if x ≥ 0, else -1.
struct sign {
    static constexpr const char* name = "sign";
    static constexpr bool increasing = true;
    static constexpr const char* c_value = "x < 0 ? -1 : x >= 0 ? 1 : x";
    static constexpr const char* onnx = "x < 0 ? -1 : Clip(x, 1, 1)";
    static constexpr double least = -1, greatest = 1;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return math::fma(step::value(x), math::splat<V>(2), math::splat<V>(-1));
    }
};

/// x, clamped to [-1, 1].
struct saturating {
    static constexpr const char* name = "saturating";
    static constexpr bool kinked = true;
    static constexpr bool increasing = true;
    static constexpr const char* c_value = "x < -1 ? -1 : x > 1 ? 1 : x";
    static constexpr const char* c_slope = "x < -1 || x > 1 ? 0 : 1";
    static constexpr const char* onnx = "Clip(x, -1, 1)";
    static constexpr double least = -1, greatest = 1;
    static constexpr double level_beyond = 2;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return math::clamp(x, -1, 1);
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V x, V /*y*/) {
        return step::value<V>(math::splat<V>(1) - math::abs(x));
    }
};

/// The hyperbolic tangent.
struct tanh {
    static constexpr const char* name = "tanh";
    static constexpr bool increasing = true;
    static constexpr const char* c_value = "tanh$(x)";
    static constexpr const char* c_slope = "1 - y * y";
    static constexpr const char* onnx = "Tanh(x)";
    static constexpr const char* spellings[] = {"2 / (1 + Exp(-2 * x)) - 1", "(Exp(2 * x) - 1) / (Exp(2 * x) + 1)",
                                                "(Exp(x) - Exp(-x)) / (Exp(x) + Exp(-x))"};
    static constexpr double least = -1, greatest = 1;
    static constexpr double level_beyond = 8;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return math::tanh(x);
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V /*x*/, V y) {
        return math::fma<V>(-y, y, math::splat<V>(1));
    }
};

/// 1 / (1 + exp(-x)).
struct sigmoid {
    static constexpr const char* name = "sigmoid";
    static constexpr bool increasing = true;
    static constexpr const char* c_value = "1 / (1 + exp$(-x))";
    static constexpr const char* c_slope = "y * (1 - y)";
    static constexpr const char* onnx = "Sigmoid(x)";
    static constexpr const char* spellings[] = {"1 / (1 + Exp(-x))", "Exp(x) / (1 + Exp(x))"};
    static constexpr double least = 0, greatest = 1;
    static constexpr double level_beyond = 16;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return math::sigmoid(x);
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V /*x*/, V y) {
        return y * (math::splat<V>(1) - y);
    }
};

/// exp(-x²).
struct gaussian {
    static constexpr const char* name = "gaussian";
    static constexpr const char* c_value = "exp$(-x * x)";
    static constexpr const char* c_slope = "-2 * x * y";
    static constexpr const char* onnx = "Exp(-(x * x))";
    static constexpr double least = 0, greatest = 1;
    static constexpr double level_beyond = 4;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return math::exp_of_negative<V>(-(x * x));
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V x, V y) {
        return math::splat<V>(-2) * math::clamp(x, -detail::tail_end, detail::tail_end) * y;
    }
};

/// x itself.
struct linear {
    static constexpr const char* name = "linear";
    static constexpr bool increasing = true;
    static constexpr const char* c_value = "x";
    static constexpr const char* c_slope = "1";
    static constexpr const char* onnx = "x";

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return x;
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V /*x*/, V /*y*/) {
        return math::splat<V>(1);
    }
};

/// max(x, 0). Its slope at 0 is 0.
struct relu {
    static constexpr const char* name = "relu";
    static constexpr bool kinked = true;
    static constexpr bool increasing = true;
    static constexpr const char* c_value = "x < 0 ? 0 : x";
    static constexpr const char* c_slope = "x > 0 ? 1 : 0";
    static constexpr const char* onnx = "Relu(x)";
    static constexpr const char* spellings[] = {"x * (x > 0)", "x * (x >= 0)"};
    static constexpr double least = 0;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return math::at_least(x, math::splat<V>(0));
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V x, V /*y*/) {
        return math::splat<V>(1) - step::value<V>(-x);
    }
};

/// x Φ(x), with Φ the standard normal distribution function: the exact GELU (Hendrycks and Gimpel 2016).
struct gelu {
    static constexpr const char* name = "gelu";
    static constexpr const char* c_value = "x < -40 ? 0 : x * (erfc$(-x / sqrt$(2)) / 2)";
    static constexpr const char* c_slope =
        "x < -40 ? 0 : x > 40 ? 1 : erfc$(-x / sqrt$(2)) / 2 + x * exp$(-x * x / 2) / sqrt$(8 * atan$(1))";
    static constexpr const char* onnx = "x * (Erf(x / sqrt2) + 1) * 0.5";
    static constexpr const char* spellings[] = {"Gelu(x)"};

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return math::at_least(x, math::splat<V>(-detail::tail_end)) * math::normal_cdf(x);
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V x, V /*y*/) {
        const V u = math::clamp(x, -detail::tail_end, detail::tail_end);
        const V peak = math::splat<V>(std::numbers::inv_sqrtpi / std::numbers::sqrt2);
        return math::fma<V>(u * peak, math::exp_of_negative<V>(math::splat<V>(-0.5) * u * u), math::normal_cdf(x));
    }
};

/// x / (1 + exp(-x)), also called swish (Elfwing, Uchibe and Doya 2018).
struct silu {
    static constexpr const char* name = "silu";
    static constexpr const char* c_value = "x < -1000 ? 0 : x / (1 + exp$(-x))";
    static constexpr const char* c_slope = "x < -1000 ? 0 : x > 1000 ? 1 : (1 + x - y) / (1 + exp$(-x))";
    static constexpr const char* onnx = "x * Sigmoid(x)";
    static constexpr const char* onnx_in_double = "x / (Exp(-x) + 1)";

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return math::at_least(x, math::splat<V>(-detail::tail_end)) * math::sigmoid(x);
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V x, V /*y*/) {
        const V s = math::sigmoid(x);
        return math::fma<V>(math::clamp(x, -detail::tail_end, detail::tail_end) * s, math::splat<V>(1) - s, s);
    }
};

/// log(1 + exp(x)).
struct softplus {
    static constexpr const char* name = "softplus";
    static constexpr bool increasing = true;
    static constexpr const char* c_value = "(x > 0 ? x : 0) + log1p$(exp$(-fabs$(x)))";
    static constexpr const char* c_slope = "1 / (1 + exp$(-x))";
    static constexpr const char* onnx = "Softplus(x)";
    static constexpr const char* onnx_in_double = "tail = Log(Exp(-Abs(x)) + 1); Relu(x) + tail";
    static constexpr const char* spellings[] = {"Log(1 + Exp(x))", "x > 20 ? x : Softplus(x)"};
    static constexpr double least = 0;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return relu::value(x) + math::log_1p(math::exp_of_negative<V>(-math::abs(x)));
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V x, V /*y*/) {
        return math::sigmoid(x);
    }
};

/// x tanh(log(1 + exp(x))) (Misra 2019).
struct mish {
    static constexpr const char* name = "mish";
    static constexpr const char* c_value = "x < -1000 ? 0 : x > 20 ? x : x * tanh$(log1p$(exp$(x)))";
    static constexpr const char* c_slope =
        "x < -1000 ? 0 : x > 20 ? 1 : tanh$(log1p$(exp$(x))) + (x - y * tanh$(log1p$(exp$(x)))) / (1 + exp$(-x))";
    static constexpr const char* onnx = "x * Tanh(Softplus(x))";
    static constexpr const char* onnx_in_double = "x * Tanh(Relu(x) + Log(Exp(-Abs(x)) + 1))";
    static constexpr const char* spellings[] = {"Mish(x)", "x * Tanh(Log(1 + Exp(x)))"};

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return math::at_least(x, math::splat<V>(-detail::tail_end)) * gate(x);
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V x, V /*y*/) {
        const V t = gate(x);
        return math::fma<V>(math::clamp(x, -detail::tail_end, detail::tail_end) * math::sigmoid(x), tanh::slope(x, t),
                            t);
    }

private:
    /// tanh(log(1 + exp(x))) is (1 - s²) / (1 + s²) for s = sigmoid(-x), and 1 - s is sigmoid(x).
    template <pack V>
    NEURITE_INLINE static constexpr V gate(V x) {
        const V one = math::splat<V>(1);
        const V rising = math::sigmoid(x);
        const V s = one - rising;
        return rising * (one + s) / math::fma(s, s, one);
    }
};

/// sin x (Sitzmann, Martel, Bergman, Lindell and Wetzstein 2020).
struct sine {
    static constexpr const char* name = "sine";
    static constexpr const char* c_value = "sin$(x)";
    static constexpr const char* c_slope = "cos$(x)";
    static constexpr const char* onnx = "Sin(x)";
    static constexpr double least = -1, greatest = 1;
    static constexpr bool periodic = true;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return math::sin(x);
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V x, V /*y*/) {
        return math::cos(x);
    }
};

/// A number as a template argument. Not every compiler takes a bare double there.
struct number {
    double value;
    /// From a literal.
    constexpr number(double given) : value{given} {} // NOLINT(google-explicit-constructor): for `gain<f, 5.0>`
};

/// x if x > 0, else α x (Maas, Hannun and Ng 2013). A last argument gives another α, at run time.
template <number Alpha>
struct leaky {
    static constexpr const char* name = "leaky_relu";
    static constexpr bool kinked = true;
    static constexpr bool increasing = Alpha.value >= 0;
    static constexpr const char* c_value = "x > 0 ? x : alpha * x";
    static constexpr const char* c_slope = "x > 0 ? 1 : alpha";
    static constexpr double alpha = Alpha.value;
    static constexpr const char* template_name = "leaky";
    static constexpr const char* onnx = "LeakyRelu(x)";
    static constexpr const char* onnx_in_double = "x > 0 ? x : x * alpha";
    static constexpr const char* spellings[] = {"Relu(x) + alpha * Min(x, 0)"};

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x, V a = math::splat<V>(alpha)) {
        return math::select<V>(math::splat<V>(0) < x, x, a * x);
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V x, V /*y*/, V a = math::splat<V>(alpha)) {
        return math::select<V>(math::splat<V>(0) < x, math::splat<V>(1), a);
    }
};

/// The leaky ReLU with the usual α.
using leaky_relu = leaky<0.01>;

/// x if x > 0, else α (exp(x) - 1) (Clevert, Unterthiner and Hochreiter 2016). A last argument gives another α, at run
/// time.
template <number Alpha>
struct exponential_linear {
    static constexpr const char* name = "elu";
    static constexpr bool kinked = Alpha.value != 1;
    static constexpr bool increasing = Alpha.value >= 0;
    static constexpr const char* c_value = "x > 0 ? x : alpha * expm1$(x)";
    static constexpr const char* c_slope = "x > 0 ? 1 : y + alpha";
    static constexpr double alpha = Alpha.value;
    static constexpr const char* template_name = "exponential_linear";
    static constexpr const char* onnx = "Elu(x)";
    static constexpr const char* onnx_in_double = "below = Exp(x) - 1; x > 0 ? x : below * alpha";
    static constexpr const char* spellings[] = {"Relu(x) + Min(alpha * (Exp(x) - 1), 0)"};

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x, V a = math::splat<V>(alpha)) {
        const V zero = math::splat<V>(0);
        return math::select<V>(zero < x, x, a * math::exp_m1_of_negative(math::at_most(x, zero)));
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V x, V y, V a = math::splat<V>(alpha)) {
        return math::select<V>(math::splat<V>(0) < x, math::splat<V>(1), y + a);
    }
};

/// The ELU with the usual α.
using elu = exponential_linear<1.0>;

/// f(g x): the slope of a saturating or sigmoid unit, or the inverse width of a Gaussian one.
template <activation F, number G>
struct gain {
    static_assert(G.value > 0, "neurite: a gain must be positive, as in act::gain<act::sigmoid, 5.0>");
    static constexpr bool increasing = detail::is_increasing<F>;
    static constexpr bool kinked = detail::is_kinked<F>;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return F::template value<V>(math::splat<V>(G.value) * x);
    }
    template <pack V>
        requires differentiable<F>
    NEURITE_INLINE static constexpr V slope(V x, V y) {
        return math::splat<V>(G.value) * F::template slope<V>(math::splat<V>(G.value) * x, y);
    }
    template <pack V>
        requires detail::gives_higher_slopes<F>
    NEURITE_INLINE static constexpr std::array<V, 2> higher_slopes(V x, V y) {
        const std::array<V, 2> inner = F::template higher_slopes<V>(math::splat<V>(G.value) * x, y);
        return {math::splat<V>(G.value * G.value) * inner[0], math::splat<V>(G.value * G.value * G.value) * inner[1]};
    }
};

} // namespace act

namespace detail {

template <activation... All>
struct activation_list {};

/// A type is built in if it is listed here, with any α and any gain. The interpreter tries them in this order.
using builtin_activations =
    activation_list<act::linear, act::tanh, act::relu, act::silu, act::sigmoid, act::gelu, act::softplus, act::elu,
                    act::leaky_relu, act::gaussian, act::saturating, act::step, act::sign, halving, laplacian, positive,
                    non_negative, act::mish, act::sine>;

} // namespace detail
} // namespace neurite
