#pragma once

// The built-in activations that no dense layer names: the kernels of radial units, and an import's comparisons.

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/simd.hpp>

#include <numbers>

namespace neurite::detail {

/// 2⁻ˣ, for x ≥ 0.
struct halving {
    static constexpr const char* name = "halving";
    static constexpr const char* c_value = "exp2$(-x)";
    static constexpr const char* c_slope = "-log$(2) * y";
    static constexpr const char* onnx = "Exp(x * -ln2)";
    static constexpr double level_beyond = 16;
    static constexpr bool internal = true;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return math::exp_of_negative<V>(x * math::splat<V>(-std::numbers::ln2));
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V /*x*/, V y) {
        return y * math::splat<V>(-std::numbers::ln2);
    }
};

/// exp(-√(x + 1e-6)), for x ≥ 0: the Laplacian kernel of a squared distance. The 1e-6 keeps the slope finite at a
/// centre.
struct laplacian {
    static constexpr const char* name = "laplacian";
    static constexpr const char* c_value = "exp$(-sqrt$(x + 1e-6$))";
    static constexpr const char* c_slope = "-y / (2 * sqrt$(x + 1e-6$))";
    static constexpr double softening = 1e-6;
    static constexpr const char* onnx = "Exp(-Sqrt(x + 1e-6))";
    static constexpr double level_beyond = 256;
    static constexpr bool internal = true;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return math::exp_of_negative<V>(-math::sqrt<V>(x + math::splat<V>(softening)));
    }
    template <pack V>
    NEURITE_INLINE static constexpr V slope(V x, V y) {
        return math::splat<V>(-0.5) * y / math::sqrt<V>(x + math::splat<V>(softening));
    }
};

/// 1 if x > 0, and else 0: a comparison in an imported graph, which a NaN fails.
struct positive {
    static constexpr const char* name = "positive";
    static constexpr const char* c_value = "x > 0 ? 1 : 0";
    static constexpr const char* onnx = "x > 0 ? 1 : 0";
    static constexpr double least = 0, greatest = 1;
    static constexpr bool internal = true;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        return math::select<V>(math::splat<V>(0) < x, math::splat<V>(1), math::splat<V>(0));
    }
};

/// The same for x ≥ 0.
struct non_negative {
    static constexpr const char* name = "non_negative";
    static constexpr const char* c_value = "x >= 0 ? 1 : 0";
    static constexpr const char* onnx = "x >= 0 ? 1 : 0";
    static constexpr double least = 0, greatest = 1;
    static constexpr bool internal = true;

    template <pack V>
    NEURITE_INLINE static constexpr V value(V x) {
        const V zero = math::splat<V>(0);
        return math::select<V>(x < zero, zero,
                               positive::value(math::clamp(x, 1, 1))); // The clamp is 1 for all but a NaN.
    }
};

} // namespace neurite::detail
