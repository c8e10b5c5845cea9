#pragma once

// An activation's value and its first three derivatives, for any pack.

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/dual.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/activations.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <type_traits>

namespace neurite::detail::inline NEURITE_TARGET {

/// Derivative number `Order` of an activation that has `higher_slopes`.
template <activation A, std::size_t Order, pack V>
NEURITE_INLINE constexpr V given_slope(V x, V y) {
    static_assert(Order <= 3, "neurite: higher_slopes ends at the third derivative, so nest fewer dual numbers");
    if constexpr (dual_number<V>) {
        return x.through(given_slope<A, Order>(x.value, y.value), given_slope<A, Order + 1>(x.value, y.value));
    } else if constexpr (Order == 1) {
        return A::slope(x, y);
    } else {
        return A::higher_slopes(x, y)[Order == 2 ? 0 : 1];
    }
}

/// The slope at x, where the value is y. The perceptron rule passes the error through a step unchanged.
template <activation A, pack V>
NEURITE_INLINE constexpr V slope_of(V x, V y) {
    if constexpr (gives_higher_slopes<A>) {
        return given_slope<A, 1>(x, y);
    } else if constexpr (differentiable<A>) {
        return A::slope(x, y);
    } else {
        return simd::splat<V>(1);
    }
}

/// The value in each lane of another library's vector, by our own vectors.
template <activation A, data_parallel V>
NEURITE_INLINE V value_of_lanes(V x) {
    using T = typename V::value_type;
    constexpr bool is_plain = std::is_trivially_copyable_v<V> && sizeof(V) == V::size() * sizeof(T);
    std::array<T, V::size()> lanes;
    if constexpr (is_plain) {
        lanes = std::bit_cast<decltype(lanes)>(x);
    } else {
        for (std::size_t k = 0; k < lanes.size(); ++k) {
            lanes[k] = x[k];
        }
    }
    simd::for_each_pack<simd::widest<T>>(
        fixed<V::size()>{}, [&]<pack P>(std::type_identity<P>, std::size_t k) NEURITE_LAMBDA {
            simd::store<P>(lanes.data() + k, A::value(simd::load<P>(lanes.data() + k)));
        });
    if constexpr (is_plain) {
        return std::bit_cast<V>(lanes);
    } else {
        return V([&](auto k) { return lanes[k]; });
    }
}

/// A `dual` takes the activation's own slope, which is quicker than the derivative of its formula, and always there.
template <activation A, pack V>
NEURITE_INLINE constexpr V value_of(V x) {
    if constexpr (dual_number<V> && differentiable<A>) {
        const auto y = value_of<A>(x.value);
        return x.through(y, slope_of<A>(x.value, y));
    } else if constexpr (data_parallel<V>) {
        return value_of_lanes<A>(x);
    } else {
        return A::value(x);
    }
}

/// The first three derivatives at x, where the value is y.
template <differentiable A, pack V>
NEURITE_INLINE std::array<V, 3> slopes_of(V x, V y) {
    using once = dual<V>;
    using twice = dual<once>;
    const V first = slope_of<A>(x, y);
    const once x_once = once::variable(x);
    const once y_once{y, first};
    const twice slope = slope_of<A>(twice::variable(x_once), twice{y_once, slope_of<A>(x_once, y_once)});
    return {first, slope.value.slopes[0], slope.slopes[0].slopes[0]};
}

} // namespace neurite::detail::inline NEURITE_TARGET
