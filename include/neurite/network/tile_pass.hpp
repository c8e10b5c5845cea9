#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/network/architecture.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>

namespace neurite::detail {

/// Replaces sums by an activation's values.
template <activation A, pack V>
NEURITE_KERNEL void activate(simd::element<V>* z, std::size_t size) {
    NEURITE_UNROLL_BY(2)
    for (std::size_t k = 0; k < size; k += simd::lanes<V>) {
        simd::store<V>(z + k, A::value(simd::load<V>(z + k)));
    }
}

/// The same, keeping the slopes.
template <activation A, pack V>
NEURITE_KERNEL void activate(simd::element<V>* z, std::size_t size, simd::element<V>* slopes) {
    NEURITE_UNROLL_BY(2)
    for (std::size_t k = 0; k < size; k += simd::lanes<V>) {
        const V x = simd::load<V>(z + k);
        const V y = A::value(x);
        simd::store<V>(z + k, y);
        simd::store<V>(slopes + k, slope_of<A>(x, y));
    }
}

/// How much a tile pass is to be ready for.
enum class pass_kind : unsigned char {
    forward,
    gradient, ///< one backward pass for each forward pass, which writes its deltas over the slopes
    jacobian, ///< several
};

/// One tile of samples, forward and back through the layers while it is in the cache. Each thread has its own.
template <class Architecture, pack V = simd::widest<typename Architecture::value_type>>
class tile_pass {
    using T = simd::element<V>;
    static constexpr std::size_t depth = Architecture::depth;
    static constexpr std::size_t rows = kernel::tile_rows;

public:
    tile_pass(const Architecture& shape, pass_kind kind) : m_shape{shape} {
        const std::size_t plane = (shape.template units_below<depth + 1>() - shape.inputs()) * rows;
        std::size_t spare = kernel::padded_tile(std::max<std::size_t>(shape.inputs(), shape.outputs()));
        if (kind != pass_kind::forward) {
            for_each_index<depth>([&](auto i) {
                spare = std::max<std::size_t>(spare, layer<i>().spare_size());
                m_sums_at[i + 1] = m_sums_at[i] + layer<i>().sums_size();
            });
        }
        m_slopes = plane;
        m_deltas = kind == pass_kind::jacobian ? 2 * plane : plane;
        m_input = m_deltas + (kind == pass_kind::forward ? 0 : plane);
        m_target = m_input + (shape.inputs() * rows);
        m_sums = m_target + (shape.outputs() * rows);
        m_spare = m_sums + m_sums_at[depth];
        m_memory = buffer<T>{m_spare + spare, uninitialised{}};
    }

    /// The tile of the `count` inputs that start at `first`, or of the first 64 of them.
    const T* read_inputs(const T* first, std::size_t count) {
        kernel::read_tile<V>(first, count, m_shape.inputs(), memory(m_spare), memory(m_input));
        return memory(m_input);
    }
    const T* read_targets(const T* first, std::size_t count) {
        kernel::read_tile<V>(first, count, m_shape.outputs(), memory(m_spare), memory(m_target));
        return memory(m_target);
    }
    void write_outputs(T* first, std::size_t count) {
        kernel::write_tile<V>(output(), count, m_shape.outputs(), memory(m_spare), first);
    }

    [[nodiscard]] const T* output() { return at<depth>(0); }

    /// Where the gradient by the outputs goes before a backward pass.
    [[nodiscard]] T* output_gradient() { return linear<depth - 1> ? at<depth>(m_deltas) : memory(m_spare); }

    /// If given, `hidden(values, slopes, size)` may change each hidden layer's tiles after its activation.
    template <bool KeepSlopes, class Hidden = std::nullptr_t>
    void forward(const T* w, const T* x, [[maybe_unused]] Hidden hidden = {}) {
        for_each_index<depth>([&](auto i) NEURITE_LAMBDA {
            using f = typename Architecture::template activation_at<i>;
            T* const z = at<i + 1>(0);
            const std::size_t size = m_shape.template width<i + 1>() * rows;
            layer<i>().forward(w + m_shape.template offset<i>(), input_of<i>(x), z);
            if constexpr (KeepSlopes && !(linear<i> && i + 1 == depth)) {
                activate<f, V>(z, size, at<i + 1>(m_slopes));
            } else if constexpr (!linear<i>) {
                activate<f, V>(z, size);
            }
            if constexpr (!std::is_null_pointer_v<Hidden> && i + 1 < depth) {
                hidden(z, at<i + 1>(m_slopes), size);
            }
        });
    }

    void clear_gradient() { std::fill_n(memory(m_sums), m_sums_at[depth], T(0.0)); }

    /// Adds this tile's gradient by the parameters to the running sums.
    void add_gradient(const T* w, const T* x) {
        backward(w, x, [&](auto i, const T* weights, const T* inputs, const T* dz) NEURITE_LAMBDA {
            layer<i>().accumulate(weights, inputs, dz, memory(m_sums + m_sums_at[i]), memory(m_spare));
        });
    }

    /// The gradient of all tiles since `clear_gradient`.
    void read_gradient(T* gradient) {
        for_each_index<depth>(
            [&](auto i) { layer<i>().total(memory(m_sums + m_sums_at[i]), gradient + m_shape.template offset<i>()); });
    }

    /// Each row's own gradient, as a tile with a column for each parameter.
    void row_gradients(const T* w, const T* x, T* gradients) {
        backward(w, x, [&](auto i, const T* weights, const T* inputs, const T* dz) NEURITE_LAMBDA {
            layer<i>().row_gradients(weights, inputs, dz, gradients + (m_shape.template offset<i>() * rows),
                                     memory(m_spare));
        });
    }

private:
    template <std::size_t I>
    static constexpr bool linear = std::same_as<typename Architecture::template activation_at<I>, act::linear>;

    /// Takes the output gradient down the layers, and calls `visit(i, weights, inputs, dz)` for each.
    template <class Visit>
    NEURITE_INLINE void backward(const T* w, const T* x, Visit visit) {
        if constexpr (!linear<depth - 1>) {
            const T* const dy = output_gradient();
            const T* const slopes = at<depth>(m_slopes);
            T* const dz = at<depth>(m_deltas);
            for (std::size_t k = 0; k < m_shape.outputs() * rows; k += simd::lanes<V>) {
                simd::store<V>(dz + k, simd::load<V>(dy + k) * simd::load<V>(slopes + k));
            }
        }
        for_each_index<depth>([&](auto from_top) NEURITE_LAMBDA {
            constexpr std::size_t i = depth - 1 - from_top;
            const T* const weights = w + m_shape.template offset<i>();
            const T* const dz = at<i + 1>(m_deltas);
            if constexpr (i > 0) {
                layer<i>().backward(weights, at<i>(0), dz, at<i>(m_slopes), at<i>(m_deltas), memory(m_spare));
            }
            visit(fixed<i>{}, weights, input_of<i>(x), dz);
        });
    }

    template <std::size_t I>
    [[nodiscard]] auto layer() const {
        return m_shape.template tile_kernel<I, V>();
    }

    template <std::size_t I>
    const T* input_of(const T* x) {
        if constexpr (I == 0) {
            return x;
        } else {
            return at<I>(0);
        }
    }

    template <std::size_t Level>
    T* at(std::size_t plane) {
        return memory(plane + ((m_shape.template units_below<Level>() - m_shape.inputs()) * rows));
    }

    T* memory(std::size_t offset) { return m_memory.data() + offset; }

    Architecture m_shape;
    buffer<T> m_memory;
    // Where each part starts in the memory. The outputs are at 0.
    std::size_t m_slopes = 0;
    std::size_t m_deltas = 0;
    std::size_t m_input = 0;
    std::size_t m_target = 0;
    std::size_t m_sums = 0;
    std::size_t m_spare = 0;
    std::array<std::size_t, depth + 1> m_sums_at{};
};

} // namespace neurite::detail
