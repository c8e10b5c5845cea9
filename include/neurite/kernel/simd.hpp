#pragma once

// Packs: one vocabulary for a SIMD vector and for a plain scalar, which is a pack of one lane.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/scalar.hpp>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#if defined(__GNUC__) && !defined(__clang__) // GCC 12 warns falsely inside its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop
#else
#include <xsimd/xsimd.hpp>
#endif
#pragma pop_macro("max")
#pragma pop_macro("min")

namespace neurite {

template <class V>
concept simd_vector = xsimd::is_batch<V>::value;

/// A scalar, or a SIMD vector of them. Policies are written once, for any pack.
template <class V>
concept pack = simd_vector<V> || scalar<V>;

namespace simd {
namespace detail {

template <class V>
struct traits {
    using element = V;
    using half = V;
    static constexpr std::size_t lanes = 1;
};

/// The architecture with half the lanes of one of this many bytes.
template <std::size_t Bytes>
struct half_architecture {};
#if XSIMD_WITH_AVX512F
template <>
struct half_architecture<64> {
    using type = std::conditional_t<XSIMD_WITH_FMA3_AVX2 != 0, xsimd::fma3<xsimd::avx2>, xsimd::avx2>;
};
#endif
#if XSIMD_WITH_AVX
template <>
struct half_architecture<32> {
    using type = std::conditional_t<XSIMD_WITH_FMA3_SSE != 0, xsimd::fma3<xsimd::sse4_2>, xsimd::sse4_2>;
};
#endif

/// The vector of T on the architecture that `Holder` names, or T itself where there is none.
template <class T, class Holder>
struct vector_on {
    using type = T;
};
template <machine_float T, class Holder>
    requires xsimd::types::has_simd_register<T, typename Holder::type>::value
struct vector_on<T, Holder> {
    using type = xsimd::batch<T, typename Holder::type>;
};

template <class T, class Architecture>
struct traits<xsimd::batch<T, Architecture>> {
    using element = T;
    static constexpr std::size_t lanes = xsimd::batch<T, Architecture>::size;
    using half = typename vector_on<T, half_architecture<lanes * sizeof(T)>>::type;
};

} // namespace detail

template <pack V>
using element = typename detail::traits<V>::element;

template <pack V>
inline constexpr std::size_t lanes = detail::traits<V>::lanes;

/// The next narrower pack. Below the narrowest vector comes the scalar.
template <pack V>
using half = typename detail::traits<V>::half;

/// The narrowest vector, or V if it is a scalar.
template <pack V>
using narrowest =
    std::conditional_t<simd_vector<half<half<V>>>, half<half<V>>, std::conditional_t<simd_vector<half<V>>, half<V>, V>>;

/// The widest pack of T that the compiler's flags allow.
template <scalar T>
using widest = typename detail::vector_on<T, std::type_identity<xsimd::default_arch>>::type;

/// How many packs the processor holds in registers.
template <pack V>
inline constexpr std::size_t registers = sizeof(V) == 64 || XSIMD_WITH_NEON64 != 0 ? 32 : 16;

template <pack V>
NEURITE_INLINE V load(const element<V>* from) {
    if constexpr (simd_vector<V>) {
        return V::load_unaligned(from);
    } else {
        return *from;
    }
}

/// Loads a pack from numbers that may be of a narrower type.
template <simd_vector V, machine_float T>
NEURITE_INLINE V widen(const T* from) {
#if XSIMD_WITH_AVX512F // GCC would convert in halves, and stall on joining them in memory.
    if constexpr (sizeof(V) == 64 && sizeof(T) < sizeof(element<V>)) {
        return _mm512_cvtps_pd(_mm256_loadu_ps(from));
    }
#endif
    if constexpr (std::same_as<T, element<V>>) {
        return load<V>(from);
    } else {
        std::array<element<V>, lanes<V>> widened;
        for (std::size_t k = 0; k < lanes<V>; ++k) {
            widened[k] = from[k];
        }
        return load<V>(widened.data());
    }
}

template <pack V>
NEURITE_INLINE void store(element<V>* to, V value) {
    if constexpr (simd_vector<V>) {
        value.store_unaligned(to);
    } else {
        *to = value;
    }
}

/// A number in every lane.
template <pack V>
NEURITE_INLINE V splat(double number) {
    return V(static_cast<element<V>>(number));
}

/// a * b + c, in one instruction where there is one.
template <pack V>
NEURITE_INLINE V fma(V a, V b, V c) {
    if constexpr (!simd_vector<V>) {
        return (a * b) + c;
#if XSIMD_WITH_AVX512F // xsimd 8 has no fused form here, and Clang does not fuse across its operators.
    } else if constexpr (sizeof(V) == 64 && std::same_as<element<V>, float>) {
        return _mm512_fmadd_ps(a, b, c);
    } else if constexpr (sizeof(V) == 64) {
        return _mm512_fmadd_pd(a, b, c);
#endif
    } else {
        return xsimd::fma(a, b, c);
    }
}

/// Lane k of the result is lane `From[k]` of a followed by b. xsimd 8 has no shuffle of two vectors.
template <std::size_t... From, simd_vector V>
NEURITE_INLINE V shuffle(V a, V b) {
#if defined(__clang__) || __GNUC__ >= 12
    return V(__builtin_shufflevector(a.data, b.data, From...));
#else
    const std::array picked{(From < lanes<V> ? a : b).get(From % lanes<V>)...};
    return load<V>(picked.data());
#endif
}

/// Swaps the odd groups of `Group` lanes in a with the even groups in b: one step of a transposition.
template <std::size_t Group, simd_vector V>
NEURITE_INLINE void butterfly(V& a, V& b) {
    [&]<std::size_t... K>(std::index_sequence<K...>) NEURITE_LAMBDA {
        const V even = shuffle<((K & Group) != 0 ? lanes<V> + K - Group : K)...>(a, b);
        b = shuffle<((K & Group) != 0 ? lanes<V> + K : K + Group)...>(a, b);
        a = even;
    }(std::make_index_sequence<lanes<V>>{});
}

/// As many packs as one has lanes.
template <pack V>
using square = std::array<V, lanes<V>>;

template <pack V, std::size_t Group = lanes<V> / 2>
NEURITE_INLINE void transpose(square<V>& rows) {
    if constexpr (Group > 0) {
        NEURITE_UNROLL
        for (std::size_t k = 0; k < lanes<V> / 2; ++k) {
            const std::size_t upper = (k / Group * 2 * Group) + (k % Group);
            butterfly<Group>(rows[upper], rows[upper + Group]);
        }
        transpose<V, Group / 2>(rows);
    }
}

/// Lane k of the result is the sum of the lanes of `rows[k]`.
template <pack V, std::size_t Group = lanes<V> / 2>
NEURITE_INLINE V sum_each(square<V>& rows) {
    if constexpr (Group > 0) {
        NEURITE_UNROLL
        for (std::size_t k = 0; k < Group; ++k) {
            butterfly<Group>(rows[k], rows[k + Group]);
            rows[k] += rows[k + Group];
        }
        sum_each<V, Group / 2>(rows);
    }
    return rows[0];
}

/// The sum of the lanes. xsimd's own changed its name, and uses x86's slow horizontal additions.
template <pack V, std::size_t Group = lanes<V> / 2>
NEURITE_INLINE element<V> sum(V value) {
    if constexpr (Group > 0) {
        return [&]<std::size_t... K>(std::index_sequence<K...>) NEURITE_LAMBDA {
            return sum<V, Group / 2>(value + shuffle<(K ^ Group)...>(value, value));
        }(std::make_index_sequence<lanes<V>>{});
    } else {
        std::array<element<V>, lanes<V>> each;
        store<V>(each.data(), value);
        return each[0];
    }
}

/// Covers n elements exactly, by the widest packs that fit: `f(type, start, packs)` is called for each width, with
/// `type` a std::type_identity of the pack.
template <pack V, neurite::detail::extent N, class F>
NEURITE_INLINE void for_each_width(N n, F f, std::size_t first = 0) {
    if constexpr (neurite::detail::may_reach<N, lanes<V>>) {
        if (n >= lanes<V>) {
            f(std::type_identity<V>{}, first, neurite::detail::quotient<lanes<V>>(n));
        }
    }
    if constexpr (simd_vector<V>) {
        for_each_width<half<V>>(neurite::detail::remainder<lanes<V>>(n), f, first + (n / lanes<V> * lanes<V>));
    }
}

/// Covers n elements exactly by calls `f(type, start)`, one for each pack.
template <pack V, neurite::detail::extent N, class F>
NEURITE_INLINE void for_each_pack(N n, F f) {
    for_each_width<V>(n, [&]<pack P>(std::type_identity<P> type, std::size_t first, auto packs) NEURITE_LAMBDA {
        for (std::size_t k = 0; k < packs; ++k) {
            f(type, first + (k * lanes<P>));
        }
    });
}

} // namespace simd
} // namespace neurite
