#pragma once

// Kernels that take the columns of a tile element by element. Each size is a whole number of columns.

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/simd.hpp>

#include <algorithm>
#include <cstddef>

namespace neurite::kernel::inline NEURITE_TARGET {

/// Calls `f(k)` for the first element k of each pack.
template <pack V, class F>
void over_packs(std::size_t size, F f) {
    simd::run<V>(
        [](std::size_t end, F each) NEURITE_LAMBDA {
            NEURITE_ROLLED
            for (std::size_t k = 0; k < end; k += 2 * simd::lanes<V>) {
                each(k);
                each(k + simd::lanes<V>);
            }
        },
        size, f);
}

/// out = a + b, where out may be a or b.
template <pack V>
void add_tiles(const simd::element<V>* a, const simd::element<V>* b, std::size_t size, simd::element<V>* out) {
    over_packs<V>(size, [=](std::size_t k)
                            NEURITE_LAMBDA { simd::store<V>(out + k, simd::load<V>(a + k) + simd::load<V>(b + k)); });
}

/// Copies some columns to others, or adds them to those.
template <pack V>
void pass_on_tiles(const simd::element<V>* from, std::size_t size, bool adds, simd::element<V>* to) {
    if (adds) {
        add_tiles<V>(to, from, size, to);
    } else {
        std::copy_n(from, size, to);
    }
}

/// out = a ∘ b, where out may be a or b.
template <pack V>
void multiply_tiles(const simd::element<V>* a, const simd::element<V>* b, std::size_t size, simd::element<V>* out) {
    over_packs<V>(size, [=](std::size_t k)
                            NEURITE_LAMBDA { simd::store<V>(out + k, simd::load<V>(a + k) * simd::load<V>(b + k)); });
}

} // namespace neurite::kernel::inline NEURITE_TARGET
