#pragma once

// Packs: one vocabulary for a SIMD vector and for a plain scalar, which is a pack of one lane.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/batch.hpp>
#include <neurite/kernel/instruction_sets.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace neurite {

/// One of neurite's own SIMD vectors.
template <class V>
concept simd_vector =
    requires { requires std::same_as<V, simd::batch<typename V::value_type, sizeof(V), typename V::instruction_set>>; };

/// Any `dual`.
template <class V>
concept dual_number = requires { typename V::dual_part; };

/// A number, a SIMD vector of them, or a `dual` of either. Policies are written once, for any pack.
template <class V>
concept pack = requires { requires simd_vector<V> || dual_number<V> || number_like<V>; };

namespace simd::inline NEURITE_TARGET {
namespace detail {

/// `Bytes` of T as a batch, or T itself where there is no such batch.
template <class T, std::size_t Bytes, class Set>
struct batch_or_scalar {
    using type = T;
};
template <machine_float T, std::size_t Bytes, class Set>
    requires(Bytes >= 16)
struct batch_or_scalar<T, Bytes, Set> {
    using type = batch<T, Bytes, Set>;
};

template <class V>
struct traits {
    using element = V;
    using half = V;
    using set = scalars;
    static constexpr std::size_t lanes = 1;
};

template <class T, std::size_t Bytes, class Set>
struct traits<batch<T, Bytes, Set>> {
    using element = T;
    using half = typename batch_or_scalar<T, Bytes / 2, Set>::type;
    using set = Set;
    static constexpr std::size_t lanes = Bytes / sizeof(T);
};

} // namespace detail

template <pack V>
using element = typename detail::traits<V>::element;

template <pack V>
inline constexpr std::size_t lanes = detail::traits<V>::lanes;

/// The instruction set that computes on a pack.
template <pack V>
using set_of = typename detail::traits<V>::set;

/// The next narrower pack. Below the narrowest vector comes the scalar.
template <pack V>
using half = typename detail::traits<V>::half;

/// The narrowest vector, or V if it is a scalar.
template <pack V>
using narrowest =
    std::conditional_t<simd_vector<half<half<V>>>, half<half<V>>, std::conditional_t<simd_vector<half<V>>, half<V>, V>>;

/// The widest pack of T in an instruction set, by default the one that the compiler's flags allow.
template <number_like T, class Set = compiled_set>
using widest = typename detail::batch_or_scalar<T, Set::bytes, Set>::type;

/// How many packs the processor holds in registers.
template <pack V>
inline constexpr std::size_t registers = set_of<V>::registers;

/// Runs `f(arguments...)` as a kernel: a function of its own, compiled for V's instruction set with all that it calls
/// inlined. Arguments travel in registers, and what f has captured through memory, which a very short kernel feels.
template <pack V, class F, class... Arguments>
NEURITE_INLINE auto run(const F& f, Arguments... arguments) {
    return set_of<V>::run(f, arguments...);
}

template <pack V>
NEURITE_INLINE constexpr V load(const element<V>* from) {
    if constexpr (simd_vector<V>) {
        V loaded;
        loaded.data = *reinterpret_cast<const typename V::unaligned*>(from);
        return loaded;
    } else {
        return *from;
    }
}

/// Loads a widest pack from numbers that may be of a narrower type.
template <simd_vector V, machine_float T>
NEURITE_INLINE V widen(const T* from) {
    if constexpr (std::same_as<T, element<V>>) {
        return load<V>(from);
    } else {
        return set_of<V>::template widen<V>(from);
    }
}

template <pack V>
NEURITE_INLINE constexpr void store(element<V>* to, V value) {
    if constexpr (simd_vector<V>) {
        *reinterpret_cast<typename V::unaligned*>(to) = value.data;
    } else {
        *to = value;
    }
}

/// A number in every lane.
template <pack V>
NEURITE_INLINE constexpr V splat(double number) {
    if constexpr (data_parallel<V>) {
        return V(static_cast<typename V::value_type>(number));
    } else {
        return V(static_cast<element<V>>(number));
    }
}

/// a * b + c, in one instruction where there is one.
template <pack V>
NEURITE_INLINE constexpr V fma(V a, V b, V c) {
    if constexpr (simd_vector<V>) {
        return set_of<V>::fma(a, b, c);
    } else {
        return (a * b) + c;
    }
}

/// Lane k of the result is lane `From[k]` of a followed by b.
template <std::size_t... From, simd_vector V>
NEURITE_INLINE V shuffle(V a, V b) {
#ifdef __clang__
    return V{__builtin_shufflevector(a.data, b.data, From...)};
#else
    return V{__builtin_shuffle(a.data, b.data, typename V::words{From...})};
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

/// The sum of the lanes.
template <pack V, std::size_t Group = lanes<V> / 2>
NEURITE_INLINE element<V> sum(V value) {
    if constexpr (Group > 0) {
        return [&]<std::size_t... K>(std::index_sequence<K...>) NEURITE_LAMBDA {
            return sum<V, Group / 2>(value + shuffle<(K ^ Group)...>(value, value));
        }(std::make_index_sequence<lanes<V>>{});
    } else if constexpr (simd_vector<V>) {
        return value.get(0);
    } else {
        return value;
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

} // namespace simd::inline NEURITE_TARGET
} // namespace neurite
