#pragma once

// How the dense kernels get a weight from the parameter that stores it.

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/elementary.hpp>
#include <neurite/kernel/simd.hpp>

namespace neurite::kernel {

enum class weight_form : unsigned char { as_stored, magnitude };

inline namespace NEURITE_TARGET {

template <weight_form Form, pack V>
NEURITE_INLINE constexpr V weight_from(V stored) {
    if constexpr (Form == weight_form::magnitude) {
        return math::abs(stored);
    } else {
        return stored;
    }
}

/// The gradient by a stored parameter, from that by its weight. A magnitude has the slope 1 at 0, so that it can grow.
template <weight_form Form, pack V>
NEURITE_INLINE V by_stored([[maybe_unused]] V stored, V by_weight) {
    if constexpr (Form == weight_form::magnitude) {
        return math::select<V>(stored < simd::splat<V>(0), -by_weight, by_weight);
    } else {
        return by_weight;
    }
}

} // namespace NEURITE_TARGET
} // namespace neurite::kernel
