#pragma once

// Arithmetic on whole vectors, for the trainers. Sums are kept in `wide<T>`.

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/dispatch.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/simd.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <ranges>
#include <type_traits>

namespace neurite::kernel::inline NEURITE_TARGET {

/// A span, a buffer or any other array of scalars.
template <class R>
concept vector = requires { requires std::ranges::contiguous_range<R> && scalar<std::ranges::range_value_t<R>>; };

template <vector R>
using scalar_of = std::ranges::range_value_t<R>;

/// a · b in the precision of the elements.
template <pack V, detail::extent N>
NEURITE_INLINE simd::element<V> short_dot(const simd::element<V>* a, const simd::element<V>* b, N n) {
    simd::element<V> total(0.0);
    simd::for_each_width<V>(n, [&]<pack P>(std::type_identity<P>, std::size_t first, auto packs) NEURITE_LAMBDA {
        P sum = simd::load<P>(a + first) * simd::load<P>(b + first);
        for (std::size_t k = simd::lanes<P>; k < packs * simd::lanes<P>; k += simd::lanes<P>) {
            sum = simd::fma(simd::load<P>(a + first + k), simd::load<P>(b + first + k), sum);
        }
        total = first == 0 ? simd::sum(sum) : total + simd::sum(sum);
    });
    return total;
}

/// The first `count` lanes of a vector, and zeros in the others.
template <simd_vector V>
NEURITE_INLINE V first_lanes(V all, std::size_t count) {
    static constexpr auto ones_then_zeros = [] {
        std::array<typename V::word, 2 * simd::lanes<V>> bits{};
        std::fill_n(bits.begin(), simd::lanes<V>, ~typename V::word{0});
        return bits;
    }();
    typename V::words kept;
    std::memcpy(&kept, ones_then_zeros.data() + simd::lanes<V> - count, sizeof kept);
    return all & V{kept};
}

/// a · b, for arrays that may be read to the end of their last pack.
template <simd_vector V>
NEURITE_INLINE simd::element<V> padded_dot(const simd::element<V>* a, const simd::element<V>* b, std::size_t n) {
    const std::size_t last = (n - 1) / simd::lanes<V> * simd::lanes<V>;
    V sum = first_lanes<V>(simd::load<V>(a + last) * simd::load<V>(b + last), n - last);
    NEURITE_ROLLED
    for (std::size_t k = 0; k < last; k += simd::lanes<V>) {
        sum = simd::fma(simd::load<V>(a + k), simd::load<V>(b + k), sum);
    }
    return simd::sum(sum);
}

/// a · b. Floats are widened first, since the squares of a gradient leave their range at both ends.
template <scalar T>
wide<T> dot(const T* a, const T* b, std::size_t size) {
    using W = wide<T>;
    return simd::dispatch<W>([=]<pack V>(std::type_identity<V>) NEURITE_LAMBDA {
        constexpr std::size_t step = 2 * simd::lanes<V>;
        W total(0.0);
        std::size_t k = 0;
        if constexpr (simd_vector<V>) {
            std::array<V, 2> sums{V(0.0), V(0.0)};
            for (; k + step <= size; k += step) {
                sums[0] = simd::fma(simd::widen<V>(a + k), simd::widen<V>(b + k), sums[0]);
                sums[1] =
                    simd::fma(simd::widen<V>(a + k + simd::lanes<V>), simd::widen<V>(b + k + simd::lanes<V>), sums[1]);
            }
            total = simd::sum(sums[0] + sums[1]);
        }
        NEURITE_ROLLED
        for (; k < size; ++k) {
            total = total + (static_cast<W>(a[k]) * static_cast<W>(b[k]));
        }
        return total;
    });
}

template <vector A, vector B>
auto dot(const A& a, const B& b) {
    return dot(a.data(), b.data(), a.size());
}

template <vector A>
auto norm(const A& a) {
    return math::sqrt(dot(a, a));
}

/// out = α a + β b, where out may be a or b.
template <scalar T>
void combine(T* out, T alpha, const T* a, T beta, const T* b, std::size_t size) {
    simd::dispatch_each_pack<T>(size, [=]<pack P>(std::type_identity<P>, std::size_t k) NEURITE_LAMBDA {
        simd::store<P>(out + k, simd::fma(P(beta), simd::load<P>(b + k), P(alpha) * simd::load<P>(a + k)));
    });
}

template <vector Out, vector A, vector B>
void combine(Out& out, wide<scalar_of<A>> alpha, const A& a, wide<scalar_of<A>> beta, const B& b) {
    using T = scalar_of<A>;
    combine(out.data(), static_cast<T>(alpha), a.data(), static_cast<T>(beta), b.data(), a.size());
}

/// out = a + β b.
template <vector Out, vector A, vector B>
void add(Out& out, const A& a, wide<scalar_of<A>> beta, const B& b) {
    combine(out, wide<scalar_of<A>>(1.0), a, beta, b);
}

/// out = α a.
template <vector Out, vector A>
void scale(Out& out, wide<scalar_of<A>> alpha, const A& a) {
    combine(out, alpha, a, wide<scalar_of<A>>(0.0), a);
}

/// out = a, where the two lie apart.
template <vector Out, vector A>
void copy(Out& out, const A& a) {
    if constexpr (std::floating_point<scalar_of<A>> && std::same_as<scalar_of<A>, scalar_of<Out>>) {
        if (a.size() > 0) { // std::copy would bring memmove too into a microcontroller's flash.
            std::memcpy(out.data(), a.data(), a.size() * sizeof(scalar_of<A>));
        }
    } else {
        std::copy(a.begin(), a.end(), out.begin());
    }
}

template <vector Out>
void clear(Out& out) {
    std::fill(out.begin(), out.end(), scalar_of<Out>(0.0));
}

/// Whether two vectors hold the same values.
template <vector A, vector B>
bool same(const A& a, const B& b) {
    return std::equal(a.begin(), a.end(), b.begin(), [](const auto& x, const auto& y) { return !(x < y || y < x); });
}

} // namespace neurite::kernel::inline NEURITE_TARGET
