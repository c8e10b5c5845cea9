#pragma once

// The kernels of a layer that only gives its formula. They answer the same calls as the dense ones in kernel/.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/product.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/kernel/values.hpp>
#include <neurite/network/layer.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace neurite::detail::inline NEURITE_TARGET {

/// A layer's formula on one pack of samples, whose numbers lie `Stride` apart.
template <layer Layer, pack V, std::size_t Stride>
struct formula {
    using T = simd::element<V>;

    std::size_t inputs;
    std::size_t units;

    [[nodiscard]] constexpr std::size_t per_unit() const { return Layer::weights_per_unit(inputs); }
    [[nodiscard]] constexpr std::size_t size() const { return units * (per_unit() + (Layer::biased ? 1 : 0)); }

    NEURITE_INLINE constexpr void forward(const T* w, const T* x, T* z) const {
        Layer::forward(layer_weights<V>{w, units, per_unit()}, values<V>{x, inputs, Stride},
                       results<V>{z, units, Stride});
    }

    NEURITE_INLINE void backward(const T* w, const T* x, const T* dz, T* dx, T* dw, std::size_t dw_stride) const {
        Layer::backward(layer_weights<V>{w, units, per_unit()}, values<V>{x, inputs, Stride},
                        values<V>{dz, units, Stride}, results<V>{dx, inputs, Stride},
                        layer_gradient<V>{{dw, size(), dw_stride}, units, per_unit()});
    }
};

template <layer Layer, pack V>
class formula_tile {
    using T = simd::element<V>;
    static constexpr std::size_t rows = kernel::tile_rows;

public:
    formula_tile(std::size_t inputs, std::size_t units) : m_layer{inputs, units} {}

    [[nodiscard]] std::size_t sums_size() const { return m_layer.size() * simd::lanes<V>; }
    [[nodiscard]] std::size_t spare_size() const { return (m_layer.inputs + 1) * rows; }

    void forward(const T* w, const T* x, T* z) const {
        simd::run<V>([=, *this]() NEURITE_LAMBDA {
            for (std::size_t row = 0; row < rows; row += simd::lanes<V>) {
                m_layer.forward(w, x + row, z + row);
            }
        });
    }

    void backward(const T* w, const T* x, const T* dz, const T* slopes, T* dx, T* spare) const {
        const std::size_t size = m_layer.inputs * rows;
        differentiate(w, x, dz, spare, spare + size, 0, 0); // The parameters' gradients all land on one unused pack.
        std::transform(spare, spare + size, slopes, dx, [](T sum, T slope) { return sum * slope; });
    }

    void accumulate(const T* w, const T* x, const T* dz, T* sums, T* spare) const {
        differentiate(w, x, dz, spare, sums, simd::lanes<V>, 0);
    }

    void total(const T* /*w*/, const T* sums, T* gradient) const {
        kernel::add_up_lanes<V>(sums, m_layer.size(), gradient);
    }

    void row_gradients(const T* w, const T* x, const T* dz, T* gradients, T* spare) const {
        std::fill_n(gradients, m_layer.size() * rows, T(0.0));
        differentiate(w, x, dz, spare, gradients, rows, 1);
    }

private:
    /// The gradient by parameter k for a row is added at `dw + k * stride + row * row_step`.
    void differentiate(const T* w, const T* x, const T* dz, T* spare, T* dw, std::size_t stride,
                       std::size_t row_step) const {
        std::fill_n(spare, spare_size(), T(0.0));
        simd::run<V>([=, *this]() NEURITE_LAMBDA {
            for (std::size_t row = 0; row < rows; row += simd::lanes<V>) {
                m_layer.backward(w, x + row, dz + row, spare + row, dw + (row * row_step), stride);
            }
        });
    }

    formula<Layer, V, rows> m_layer;
};

template <layer Layer, pack V>
class formula_sample {
    using T = simd::element<V>;

public:
    constexpr formula_sample(std::size_t inputs, std::size_t units) : m_layer{inputs, units} {}

    [[nodiscard]] constexpr std::size_t spare_size() const { return m_layer.size(); }

    template <class Finish, class Hints>
    NEURITE_INLINE void forward(const T* w, const T* x, T* z, Finish finish, Hints /*hints*/) const {
        std::fill_n(z, round_up<simd::lanes<V>>(m_layer.units), T(0.0));
        if constexpr (requires { Layer::template forward_one<V>(w, x, m_layer.inputs, m_layer.units, z); }) {
            Layer::template forward_one<V>(w, x, m_layer.inputs, m_layer.units, z);
        } else {
            m_layer.forward(w, x, z);
        }
        for (std::size_t j = 0; j < m_layer.units; j += simd::lanes<V>) {
            finish(j, simd::load<V>(z + j));
        }
    }

    template <bool Propagate, class Visit>
    NEURITE_INLINE void backward(const T* w, const T* x, const T* dz, T* dx, T* spare, Visit visit) const {
        std::fill_n(dx, m_layer.inputs, T(0.0));
        std::fill_n(spare, m_layer.size(), T(0.0));
        m_layer.backward(w, x, dz, dx, spare, 1);
        const std::size_t weights = m_layer.units * m_layer.per_unit();
        for (std::size_t k = 0; k < weights; ++k) {
            visit(k, spare[k], std::true_type{});
        }
        for (std::size_t k = weights; k < m_layer.size(); ++k) {
            visit(k, spare[k], std::false_type{});
        }
    }

private:
    formula<Layer, T, 1> m_layer;
};

} // namespace neurite::detail::inline NEURITE_TARGET
