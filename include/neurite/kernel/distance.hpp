#pragma once

// From one sample to many points, which are stored input by input so that each lane holds another point.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/dispatch.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/tile.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <type_traits>

namespace neurite::kernel::inline NEURITE_TARGET {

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

/// zⱼ = (bⱼ |x - cⱼ|)² for one sample. The parameters w are the centres c, input by input, and then b. It reads w and
/// writes z by whole packs, and so past their ends.
template <pack V>
NEURITE_INLINE void scaled_distances(const element<V>* w, std::size_t inputs, std::size_t units, const element<V>* x,
                                     element<V>* z) {
    detail::for_each_block<4>(detail::groups_of<lanes<V>>(units), [=](auto packs, std::size_t first) NEURITE_LAMBDA {
        const std::size_t j = first * lanes<V>;
        std::array<V, packs> sums;
        NEURITE_UNROLL
        for (std::size_t p = 0; p < decltype(packs)::value; ++p) {
            sums[p] = simd::splat<V>(0);
        }
        for (std::size_t i = 0; i < inputs; ++i) {
            const V input(x[i]);
            NEURITE_UNROLL
            for (std::size_t p = 0; p < decltype(packs)::value; ++p) {
                const V gap = input - simd::load<V>(w + (i * units) + j + (p * lanes<V>));
                sums[p] = simd::fma(gap, gap, sums[p]);
            }
        }
        NEURITE_UNROLL
        for (std::size_t p = 0; p < decltype(packs)::value; ++p) {
            const V sharpness = simd::load<V>(w + (inputs * units) + j + (p * lanes<V>));
            simd::store<V>(z + j + (p * lanes<V>), sums[p] * sharpness * sharpness);
        }
    });
}

/// The same for a tile.
template <pack V>
void scaled_distances_in_tile(const element<V>* w, std::size_t inputs, std::size_t units, const element<V>* x,
                              element<V>* z) {
    simd::run<V>([=]() NEURITE_LAMBDA {
        constexpr std::size_t packs = std::min<std::size_t>(8, tile_rows / lanes<V>); // Enough sums to hide a latency.
        for (std::size_t j = 0; j < units; ++j) {
            const V sharpness(w[(inputs * units) + j]);
            NEURITE_ROLLED
            for (std::size_t row = 0; row < tile_rows; row += packs * lanes<V>) {
                std::array<V, packs> sums;
                NEURITE_UNROLL
                for (std::size_t p = 0; p < packs; ++p) {
                    sums[p] = simd::splat<V>(0);
                }
                for (std::size_t i = 0; i < inputs; ++i) {
                    const V centre(w[(i * units) + j]);
                    NEURITE_UNROLL
                    for (std::size_t p = 0; p < packs; ++p) {
                        const V gap = centre - simd::load<V>(x + (i * tile_rows) + row + (p * lanes<V>));
                        sums[p] = simd::fma(gap, gap, sums[p]);
                    }
                }
                NEURITE_UNROLL
                for (std::size_t p = 0; p < packs; ++p) {
                    simd::store<V>(z + (j * tile_rows) + row + (p * lanes<V>), sums[p] * sharpness * sharpness);
                }
            }
        }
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

} // namespace neurite::kernel::inline NEURITE_TARGET
