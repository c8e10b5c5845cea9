#pragma once

// Between the doubles that a graph takes and gives, and the scalar that it computes in.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/simd.hpp>

#include <cstddef>
#include <cstring>
#include <type_traits>

namespace neurite::detail::graphs::inline NEURITE_TARGET {

/// Calls `f(type, start)` for packs of up to four that cover one or more elements, and adds up what it returns. The
/// last pack may overlap the one before it, which is quicker than a tail of narrower ones.
template <pack V, extent Count, class F>
NEURITE_INLINE simd::element<V> sum_over_packs(Count count, F f) {
    using P = std::conditional_t<(simd::lanes<V> > 8), simd::narrowest<V>,
                                 std::conditional_t<(simd::lanes<V> > 4), simd::half<V>, V>>;
    if constexpr (simd_vector<V>) {
        if (!may_reach<Count, simd::lanes<P>> || count < simd::lanes<P>) {
            return sum_over_packs<simd::element<V>>(count, f);
        }
    }
    const std::size_t last = count - simd::lanes<P>;
    P total = f(std::type_identity<P>{}, last);
    NEURITE_ROLLED
    for (std::size_t k = 0; k < last; k += simd::lanes<P>) {
        total = total + f(std::type_identity<P>{}, k);
    }
    return simd::sum(total);
}

/// Stores a pack as T.
template <machine_float T, pack P>
NEURITE_INLINE void store_as(T* to, P values) {
    if constexpr (simd_vector<P>) {
        using lanes [[gnu::vector_size(simd::lanes<P> * sizeof(T))]] = T;
        const lanes converted = __builtin_convertvector(values.data, lanes);
        std::memcpy(to, &converted, sizeof converted);
    } else {
        *to = static_cast<T>(values);
    }
}

/// Copies numbers to an array of another type, in packs as wide as V allows.
template <pack V, extent Count, machine_float To>
NEURITE_INLINE void convert_in(const simd::element<V>* from, Count count, To* to) {
    if (count > 0) {
        sum_over_packs<V>(count, [=]<pack P>(std::type_identity<P>, std::size_t k) NEURITE_LAMBDA {
            store_as(to + k, simd::load<P>(from + k));
            return simd::splat<P>(0);
        });
    }
}

/// The same with the compiler's flags.
template <machine_float From, extent Count, machine_float To>
NEURITE_INLINE void convert(const From* from, Count count, To* to) {
    convert_in<simd::widest<From>>(from, count, to);
}

} // namespace neurite::detail::graphs::inline NEURITE_TARGET
