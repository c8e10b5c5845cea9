#pragma once

// The functions of packs that need only comparison and arithmetic. All of them hand a NaN on.

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/simd.hpp>

#include <concepts>
#include <cstddef>
#include <utility>

namespace neurite::math::inline NEURITE_TARGET {

using simd::fma;
using simd::splat;

/// `yes` in the lanes where the comparison holds, `no` in the others.
template <pack V>
NEURITE_INLINE constexpr V select(decltype(std::declval<V>() < std::declval<V>()) holds, V yes, V no) {
    if constexpr (simd_vector<V>) {
        const V ones{holds.data};
        return (ones & yes) | (~ones & no);
    } else if constexpr (dual_number<V>) {
        return V::select(holds, yes, no);
    } else if constexpr (data_parallel<V>) {
        where(holds, no) = yes;
        return no;
    } else {
        return holds ? yes : no;
    }
}

/// The lesser of x and a limit.
template <pack V>
NEURITE_INLINE constexpr V at_most(V x, V limit) {
    if constexpr (simd_vector<V>) {
        return simd::set_of<V>::lesser(limit, x);
    } else {
        return select<V>(limit < x, limit, x);
    }
}

/// The greater of x and a limit.
template <pack V>
NEURITE_INLINE constexpr V at_least(V x, V limit) {
    if constexpr (simd_vector<V>) {
        return simd::set_of<V>::greater(limit, x);
    } else {
        return select<V>(x < limit, limit, x);
    }
}

/// x, brought within [low, high].
template <pack V>
NEURITE_INLINE constexpr V clamp(V x, double low, double high) {
    return at_least(at_most(x, splat<V>(high)), splat<V>(low));
}

/// |x|.
template <pack V>
NEURITE_INLINE constexpr V abs(V x) {
    if constexpr (simd_vector<V>) {
        constexpr auto all_but_sign = ~typename V::word{0} >> 1U;
        return V{reinterpret_cast<typename V::words>(x.data) & all_but_sign};
    } else {
        return select<V>(x < splat<V>(0), -x, x);
    }
}

/// A function of one number, such as `[](auto v) { return std::sin(v); }`, applied to each lane in turn. It is slower
/// than the other functions here, which take all lanes at once.
template <pack V, class F>
NEURITE_INLINE constexpr V each_lane(V x, F f) {
    if constexpr (simd_vector<V>) {
        for (std::size_t lane = 0; lane < simd::lanes<V>; ++lane) {
            x.data[lane] = static_cast<simd::element<V>>(f(x.get(lane)));
        }
        return x;
    } else if constexpr (data_parallel<V>) {
        return V([&](auto lane) { return static_cast<typename V::value_type>(f(x[lane])); });
    } else if constexpr (dual_number<V>) {
        static_assert(!dual_number<V>, "neurite: each_lane has no derivative, so give the activation its "
                                       "higher_slopes, or write the formula with the other functions of nn::math");
        return x;
    } else {
        return static_cast<V>(f(x));
    }
}

/// c0 + c1 x + c2 x² + ..., by Horner's rule.
template <pack V, std::convertible_to<double>... Higher>
NEURITE_INLINE constexpr V polynomial(V x, double c0, Higher... higher) {
    if constexpr (sizeof...(Higher) == 0) {
        return splat<V>(c0);
    } else {
        return simd::fma(polynomial(x, higher...), x, splat<V>(c0));
    }
}

} // namespace neurite::math::inline NEURITE_TARGET
