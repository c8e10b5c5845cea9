#pragma once

// From one sample to many points, which are stored input by input so that each lane holds another point.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/dispatch.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/simd.hpp>

#include <array>
#include <cstddef>
#include <limits>
#include <type_traits>

namespace neurite::kernel {
inline namespace NEURITE_TARGET {

template <pack V, detail::extent Inputs>
NEURITE_INLINE V squared_distance(const simd::element<V>* points, std::size_t count, Inputs inputs,
                                  const simd::element<V>* x) {
    V sum = simd::splat<V>(0);
    for (std::size_t i = 0; i < inputs; ++i) {
        const V gap = simd::load<V>(points + (i * count)) - V(x[i]);
        sum = simd::fma(gap, gap, sum);
    }
    return sum;
}

template <scalar T, detail::extent Inputs>
void squared_distances(const T* points, std::size_t count, Inputs inputs, const T* x, T* out) {
    simd::dispatch_each_pack<T>(count, [=]<pack V>(std::type_identity<V>, std::size_t j) NEURITE_LAMBDA {
        simd::store(out + j, squared_distance<V>(points + j, count, inputs, x));
    });
}

struct nearest_point {
    std::size_t index = 0;
    double squared_distance = 0;
};

/// Of points that are equally near, the first. There are fewer than 2²⁴, so that a float can count them.
template <machine_float T, detail::extent Inputs>
nearest_point nearest(const T* points, std::size_t count, Inputs inputs, const T* x) {
    return simd::dispatch<T>([=]<pack Widest>(std::type_identity<Widest>) NEURITE_LAMBDA {
        constexpr T most = (std::numeric_limits<T>::max)();
        std::size_t winner = 0;
        T least = most;
        simd::for_each_width<Widest>(
            count, [&]<pack V>(std::type_identity<V>, std::size_t first, std::size_t packs) NEURITE_LAMBDA {
                V best(most);
                V best_pack = simd::splat<V>(0);
                V this_pack = best_pack;
                for (std::size_t k = 0; k < packs; ++k) {
                    const V gap = squared_distance<V>(points + first + (k * simd::lanes<V>), count, inputs, x);
                    best_pack = math::select<V>(gap < best, this_pack, best_pack);
                    best = math::select<V>(gap < best, gap, best);
                    this_pack = this_pack + simd::splat<V>(1);
                }
                std::array<T, simd::lanes<V>> gaps;
                std::array<T, simd::lanes<V>> places;
                simd::store(gaps.data(), best);
                simd::store(places.data(), best_pack);
                for (std::size_t lane = 0; lane < simd::lanes<V>; ++lane) {
                    if (gaps[lane] <= least) {
                        const std::size_t at = first + (static_cast<std::size_t>(places[lane]) * simd::lanes<V>)+lane;
                        winner = gaps[lane] < least || at < winner ? at : winner;
                        least = gaps[lane];
                    }
                }
            });
        return nearest_point{winner, least};
    });
}

/// Replaces each squared distance d by 2^(-(d - offset) · sharpness²).
template <machine_float T>
void to_responses(T* d, std::size_t count, T offset, double sharpness) {
    simd::dispatch_each_pack<T>(count, [=]<pack V>(std::type_identity<V>, std::size_t j) NEURITE_LAMBDA {
        const V scaled = (V(offset) - simd::load<V>(d + j)) * simd::splat<V>(sharpness) * simd::splat<V>(sharpness);
        simd::store(d + j, math::exp_of_negative<V>(scaled * simd::splat<V>(0.6931471805599453)));
    });
}

/// Moves each point by its own share of the way to x.
template <machine_float T, detail::extent Inputs>
void move_towards(T* points, std::size_t count, Inputs inputs, const T* x, T rate, const T* shares) {
    simd::dispatch_each_pack<T>(count, [=]<pack V>(std::type_identity<V>, std::size_t j) NEURITE_LAMBDA {
        const V share = simd::load<V>(shares + j) * V(rate);
        for (std::size_t i = 0; i < inputs; ++i) {
            const V point = simd::load<V>(points + (i * count) + j);
            simd::store(points + (i * count) + j, simd::fma(share, V(x[i]) - point, point));
        }
    });
}

} // namespace NEURITE_TARGET
} // namespace neurite::kernel
