#pragma once

// Srivastava, Hinton, Krizhevsky, Sutskever and Salakhutdinov (2014), "Dropout: a simple way to prevent neural networks
// from overfitting". The units that are kept are scaled up in training, so that prediction needs no change.

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/dispatch.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/tile.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>

namespace neurite::detail {

/// Leaves out a share of the units in a tile. A random number for each row and unit would cost more than the layer
/// does, so one shuffled ring of masks is made, and each unit reads its rows' masks from a random place in it.
template <scalar T>
class NEURITE_TAGGED dropout {
public:
    /// With a share of 0 it does nothing.
    dropout(double share, seed start) : m_random{start} {
        if (share == 0) {
            return;
        }
        const auto dropped = std::clamp<std::size_t>(static_cast<std::size_t>(std::round(share * ring)), 1, ring - 1);
        const auto scale = static_cast<T>(double{ring} / static_cast<double>(ring - dropped));
        auto ranks = indices(ring);
        m_random.shuffle(ranks);
        m_masks = buffer<T>{ring + kernel::tile_rows};
        for (std::size_t k = 0; k < m_masks.size(); ++k) {
            m_masks[k] = ranks[k % ring] < dropped ? T(0.0) : scale;
        }
    }

    /// Multiplies the `size` outputs of a layer's tile, and their slopes, by fresh masks.
    void operator()(T* outputs, T* slopes, std::size_t size) {
        if (m_masks.size() == 0) {
            return;
        }
        simd::dispatch<T>([=, this]<pack V>(std::type_identity<V>) NEURITE_LAMBDA {
            for (std::size_t unit = 0; unit < size; unit += kernel::tile_rows) {
                const T* const masks = m_masks.data() + m_random.below(ring);
                NEURITE_UNROLL
                for (std::size_t row = 0; row < kernel::tile_rows; row += simd::lanes<V>) {
                    const V mask = simd::load<V>(masks + row);
                    simd::store<V>(outputs + unit + row, mask * simd::load<V>(outputs + unit + row));
                    simd::store<V>(slopes + unit + row, mask * simd::load<V>(slopes + unit + row));
                }
            }
        });
    }

private:
    /// Small enough to stay in the first cache, and large enough that two units seldom share their masks.
    static constexpr std::size_t ring = 2048;

    generator m_random;
    buffer<T> m_masks;
};

} // namespace neurite::detail
