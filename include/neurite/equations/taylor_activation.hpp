#pragma once

// An activation y = f(z) on every channel, where a, b and ab are derivatives by inputs:
//
//     y_a = f′ z_a,    y_ab = f′ z_ab + f″ z_a z_b,
//
// and the gradient back through those.

#include <neurite/base/compiler.hpp>
#include <neurite/equations/channels.hpp>
#include <neurite/kernel/elementwise.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/network/slopes.hpp>

#include <cstddef>
#include <span>

namespace neurite::detail::inline NEURITE_TARGET {

/// Sets the values y from the sums z, and f′, f″ and f‴ as the three channels of `slopes`.
template <differentiable A, pack V, class T = simd::element<V>>
void activate_with_slopes(const T* z, std::size_t units, T* y, channel_tiles<T> slopes) {
    kernel::over_packs<V>(units * kernel::tile_rows, [=](std::size_t k) NEURITE_LAMBDA {
        const V sum = simd::load<V>(z + k);
        const V value = A::value(sum);
        const auto [first, second, third] = slopes_of<A>(sum, value);
        simd::store<V>(y + k, value);
        simd::store<V>(slopes.at(0) + k, first);
        simd::store<V>(slopes.at(1) + k, second);
        simd::store<V>(slopes.at(2) + k, third);
    });
}

/// One pack of one unit, in any channel.
template <pack V>
struct unit_pack {
    using tiles = channel_tiles<simd::element<V>>;

    std::size_t place;

    [[nodiscard]] NEURITE_INLINE V operator()(tiles all, std::size_t channel) const {
        return simd::load<V>(all.at(channel) + place);
    }
    NEURITE_INLINE void set(tiles all, std::size_t channel, V value) const {
        simd::store<V>(all.at(channel) + place, value);
    }
    NEURITE_INLINE void add(tiles all, std::size_t channel, V a, V b) const {
        set(all, channel, simd::fma(a, b, (*this)(all, channel)));
    }
};

/// Calls `f(pack)` for each pack of a unit.
template <pack V, class F>
NEURITE_INLINE void for_each_pack_of_unit(std::size_t unit, F f) {
    NEURITE_UNROLL_BY(2)
    for (std::size_t row = 0; row < kernel::tile_rows; row += simd::lanes<V>) {
        f(unit_pack<V>{(unit * kernel::tile_rows) + row});
    }
}

/// Sets the derivatives of y. A unit's channels are done together, while its slopes are in the first cache.
template <pack V, class T = simd::element<V>>
void derivatives_forward(const channel_set& channels, std::size_t units, channel_tiles<T> slopes, channel_tiles<T> z,
                         channel_tiles<T> y) {
    simd::run<V>([=, &channels]() NEURITE_LAMBDA {
        for (std::size_t unit = 0; unit < units; ++unit) {
            for (std::size_t c = 1; c < channels.size(); ++c) {
                if (!channels.is_second(c)) {
                    for_each_pack_of_unit<V>(unit, [&](unit_pack<V> at)
                                                       NEURITE_LAMBDA { at.set(y, c, at(slopes, 0) * at(z, c)); });
                    continue;
                }
                const channel_set::pair parts = channels.parts(c);
                for_each_pack_of_unit<V>(unit, [&](unit_pack<V> at) NEURITE_LAMBDA {
                    const V bent = at(slopes, 1) * at(z, parts.a) * at(z, parts.b);
                    at.set(y, c, simd::fma(at(slopes, 0), at(z, c), bent));
                });
            }
        }
    });
}

/// Turns g from the gradient by y into that by z. Each channel adds only to earlier ones, which have had their turn.
template <pack V, class T = simd::element<V>>
void derivatives_backward(const channel_set& channels, std::span<const std::size_t> active, std::size_t units,
                          channel_tiles<T> slopes, channel_tiles<T> z, channel_tiles<T> g) {
    simd::run<V>([=, &channels]() NEURITE_LAMBDA {
        for (std::size_t unit = 0; unit < units; ++unit) {
            for_each_pack_of_unit<V>(unit,
                                     [&](unit_pack<V> at) NEURITE_LAMBDA { at.set(g, 0, at(g, 0) * at(slopes, 0)); });
            for (const std::size_t c : active.subspan(1)) {
                if (channels.is_second(c)) {
                    const channel_set::pair parts = channels.parts(c);
                    for_each_pack_of_unit<V>(unit, [&](unit_pack<V> at) NEURITE_LAMBDA {
                        const V by_y = at(g, c);
                        const V by_product = by_y * at(slopes, 1);
                        at.add(g, 0, by_y * at(slopes, 2), at(z, parts.a) * at(z, parts.b));
                        at.add(g, parts.a, by_product, at(z, parts.b));
                        at.add(g, parts.b, by_product, at(z, parts.a));
                    });
                }
                for_each_pack_of_unit<V>(unit, [&](unit_pack<V> at) NEURITE_LAMBDA {
                    const V by_y = at(g, c);
                    at.add(g, 0, by_y * at(slopes, 1), at(z, c));
                    at.set(g, c, by_y * at(slopes, 0));
                });
            }
        }
    });
}

} // namespace neurite::detail::inline NEURITE_TARGET
