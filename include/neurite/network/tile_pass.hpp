#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/dispatch.hpp>
#include <neurite/kernel/elementwise.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/network/architecture.hpp>
#include <neurite/network/layer_set.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>

namespace neurite::detail {

/// How much a tile pass is to be ready for.
enum class pass_kind : unsigned char {
    forward,
    gradient, ///< one backward pass for each forward pass, which writes its deltas over the slopes
    jacobian, ///< several
};

inline namespace NEURITE_TARGET {

/// Replaces sums by an activation's values.
template <activation A, pack V>
void activate(simd::element<V>* z, std::size_t size) {
    kernel::over_packs<V>(size,
                          [=](std::size_t k) NEURITE_LAMBDA { simd::store<V>(z + k, A::value(simd::load<V>(z + k))); });
}

/// The same, keeping the slopes.
template <activation A, pack V>
void activate(simd::element<V>* z, std::size_t size, simd::element<V>* slopes) {
    kernel::over_packs<V>(size, [=](std::size_t k) NEURITE_LAMBDA {
        const V x = simd::load<V>(z + k);
        const V y = A::value(x);
        simd::store<V>(z + k, y);
        simd::store<V>(slopes + k, slope_of<A>(x, y));
    });
}

/// One tile of samples, forward and back through the layers while it is in the cache. Each thread has its own. It keeps
/// to the instruction set that the process used when it was made, since the running sums are laid out by lanes.
/// `Memory` is a buffer of its own, or a span that it is lent.
template <class Architecture, class Memory = buffer<typename Architecture::value_type>>
class tile_pass {
    using T = typename Architecture::value_type;
    static constexpr std::size_t depth = Architecture::depth;
    static constexpr std::size_t rows = kernel::tile_rows;

public:
    /// The elements that going forward needs.
    static constexpr std::size_t forward_size(const Architecture& shape) {
        return (shape.template units_below<depth + 1>() * rows) +
               kernel::padded_tile(std::max<std::size_t>(shape.inputs(), shape.outputs()));
    }

    /// To go forward only, in `forward_size` elements that it is lent.
    tile_pass(const Architecture& shape, T* memory)
        : m_shape{shape}, m_memory{memory, forward_size(shape)},
          m_input{(shape.template units_below<depth + 1>() - shape.inputs()) * rows},
          m_spare{shape.template units_below<depth + 1>() * rows} {}

    /// With more than one of `tiles`, each keeps what it computed until it is selected again.
    tile_pass(const Architecture& shape, pass_kind kind, std::size_t tiles = 1) : m_shape{shape} {
        const bool backward = kind != pass_kind::forward;
        const std::size_t plane = (shape.template units_below<depth + 1>() - shape.inputs()) * rows;
        const std::size_t skip_plane = backward && !Architecture::skips.empty() ? plane : 0;
        std::size_t spare = kernel::padded_tile(std::max<std::size_t>(shape.inputs(), shape.outputs()));
        if (backward) {
            for_each_layer([&](auto i, auto type) {
                spare = std::max<std::size_t>(spare, layer(i, type).spare_size());
                m_sums_at[i + 1] = m_sums_at[i] + round_up<padding>(layer(i, type).sums_size());
            });
        }
        m_slopes = plane;
        m_deltas = kind == pass_kind::jacobian ? 2 * plane : plane;
        m_carried = m_deltas + (backward ? plane : 0);
        m_input = m_carried + skip_plane;
        m_tile_size = m_input + (shape.inputs() * rows);
        m_ones = tiles * m_tile_size;
        m_target = m_ones + skip_plane;
        m_sums = m_target + (shape.outputs() * rows);
        m_spare = m_sums + m_sums_at[depth];
        m_memory = buffer<T>{m_spare + spare, uninitialised{}};
        std::fill_n(memory(m_ones), skip_plane, T(1.0));
    }

    /// Makes one of the tiles the one that all other members work on.
    void select(std::size_t tile) { m_selected = tile * m_tile_size; }

    /// The tile of the `count` inputs that start at `first`, or of the first 64 of them.
    const T* read_inputs(const T* first, std::size_t count) { return read(first, count, m_shape.inputs(), inputs()); }
    const T* read_targets(const T* first, std::size_t count) {
        return read(first, count, m_shape.outputs(), memory(m_target));
    }

    /// Sets the gradient by the outputs from such rows, and to zero past them.
    void read_output_gradient(const T* first, std::size_t count) {
        T* const dy = output_gradient();
        std::copy_n(read_targets(first, count), size_of<depth>(), dy);
        for (std::size_t k = 0; count < rows && k < m_shape.outputs(); ++k) {
            std::fill(dy + (k * rows) + count, dy + ((k + 1) * rows), T(0.0));
        }
    }

    void write_outputs(T* first, std::size_t count) { write(output(), count, m_shape.outputs(), first); }

    /// After a backward pass, writes each row's gradient by its inputs. `ones` and `tile` are as large as the inputs'.
    void write_input_gradient(const T* w, const T* ones, T* tile, T* first, std::size_t count) {
        simd::with_widest<T>(m_level, [&]<pack V>(std::type_identity<V>) {
            m_shape.template tile_kernel<0, V>().backward(w, inputs(), at<1>(m_deltas), ones, tile, memory(m_spare));
            Architecture::template for_each_skip_from<0>(
                [&](auto to) { kernel::add_tiles<V>(tile, at<to>(m_carried), size_of<to>(), tile); });
        });
        write(tile, count, m_shape.inputs(), first);
    }

    /// The tile that `read_inputs` fills.
    [[nodiscard]] T* inputs() { return memory(m_selected + m_input); }
    [[nodiscard]] const T* output() { return at<depth>(0); }

    /// Where the gradient by the outputs goes before a backward pass.
    [[nodiscard]] T* output_gradient() { return linear<depth - 1> ? at<depth>(m_deltas) : memory(m_spare); }

    /// If given, `hidden(values, slopes, size)` may change each hidden layer's tiles after its activation.
    template <bool KeepSlopes, class Hidden = std::nullptr_t>
    void forward(const T* w, const T* x, [[maybe_unused]] Hidden hidden = {}) {
        for_each_layer([&]<std::size_t I, pack V>(fixed<I> i, std::type_identity<V> type) NEURITE_LAMBDA {
            using f = typename Architecture::template activation_at<I>;
            T* const z = at<I + 1>(0);
            layer(i, type).forward(w + m_shape.template offset<I>(), level<I>(x), z);
            if constexpr (KeepSlopes && !(linear<I> && I + 1 == depth)) {
                activate<f, V>(z, size_of<I + 1>(), at<I + 1>(m_slopes));
            } else if constexpr (!linear<I>) {
                activate<f, V>(z, size_of<I + 1>());
            }
            if constexpr (!std::is_null_pointer_v<Hidden> && I + 1 < depth) {
                hidden(z, at<I + 1>(m_slopes), size_of<I + 1>());
            }
            Architecture::template for_each_skip_to<I + 1>(
                [&](auto from) { kernel::add_tiles<V>(z, level<from>(x), size_of<from>(), z); });
        });
    }

    void clear_gradient(layer_set held = {}) {
        for (std::size_t i = 0; i < depth; ++i) {
            std::fill_n(memory(m_sums + m_sums_at[i]), held.contains(i) ? 0 : m_sums_at[i + 1] - m_sums_at[i], T(0.0));
        }
    }

    /// Adds this tile's gradient by the parameters to the running sums. That of the held layers is not computed.
    void add_gradient(const T* w, const T* x, layer_set held = {}) {
        backward(w, x, held, [&](auto i, auto type, const T* weights, const T* below, const T* dz) NEURITE_LAMBDA {
            layer(i, type).accumulate(weights, below, dz, memory(m_sums + m_sums_at[i]), memory(m_spare));
        });
    }

    /// The gradient of all tiles since `clear_gradient`. What belongs to the held layers is left as it is.
    void read_gradient(T* gradient, layer_set held = {}) {
        for_each_layer([&](auto i, auto type) {
            if (!held.contains(i)) {
                layer(i, type).total(memory(m_sums + m_sums_at[i]), gradient + m_shape.template offset<i>());
            }
        });
    }

    /// Each row's own gradient, as a tile with a column for each parameter that is not held.
    void row_gradients(const T* w, const T* x, T* gradients, layer_set held = {}) {
        backward(w, x, held, [&](auto i, auto type, const T* weights, const T* below, const T* dz) NEURITE_LAMBDA {
            layer(i, type).row_gradients(weights, below, dz, gradients + (m_shape.template free_offset<i>(held) * rows),
                                         memory(m_spare));
        });
    }

private:
    template <std::size_t I>
    static constexpr bool linear = std::same_as<typename Architecture::template activation_at<I>, act::linear>;

    /// Calls `f(i, type)` for each layer i from the first, with `type` a std::type_identity of the pack.
    template <class F>
    NEURITE_INLINE void for_each_layer(F f) const {
        simd::with_widest<T>(m_level, [&](auto type) NEURITE_LAMBDA {
            for_each_index<depth>([&](auto i) NEURITE_LAMBDA { f(i, type); });
        });
    }

    /// Takes the output gradient down the layers, and calls `visit(i, type, weights, inputs, dz)` for each that is not
    /// held. It stops at the lowest of those.
    template <class Visit>
    NEURITE_INLINE void backward(const T* w, const T* x, layer_set held, Visit visit) {
        const std::size_t lowest = held.first_absent();
        if constexpr (Architecture::skip_ends_at(depth)) {
            std::copy_n(output_gradient(), size_of<depth>(), at<depth>(m_carried));
        }
        for_each_layer([&]<std::size_t FromTop, pack V>(fixed<FromTop>, std::type_identity<V> type) NEURITE_LAMBDA {
            constexpr std::size_t i = depth - 1 - FromTop;
            const T* const weights = w + m_shape.template offset<i>();
            T* const dz = at<i + 1>(m_deltas);
            if constexpr (FromTop == 0 && !linear<i>) {
                kernel::multiply_tiles<V>(output_gradient(), at<depth>(m_slopes), size_of<depth>(), dz);
            }
            if constexpr (i > 0) {
                if (i > lowest) {
                    propagate<i, V>(weights, dz);
                }
            }
            if (!held.contains(i)) {
                visit(fixed<i>{}, type, weights, level<i>(x), dz);
            }
        });
    }

    /// From the deltas of layer I, sets those of the layer below.
    template <std::size_t I, pack V>
    NEURITE_INLINE void propagate(const T* weights, const T* dz) {
        const auto above = m_shape.template tile_kernel<I, V>();
        if constexpr (Architecture::skip_ends_at(I) || Architecture::skip_starts_at(I)) {
            T* const by_level = at<I>(m_carried); // The skips carry the gradient as it is before the slopes.
            above.backward(weights, at<I>(0), dz, memory(m_ones), by_level, memory(m_spare));
            Architecture::template for_each_skip_from<I>(
                [&](auto to) { kernel::add_tiles<V>(by_level, at<to>(m_carried), size_of<to>(), by_level); });
            kernel::multiply_tiles<V>(by_level, at<I>(m_slopes), size_of<I>(), at<I>(m_deltas));
        } else {
            above.backward(weights, at<I>(0), dz, at<I>(m_slopes), at<I>(m_deltas), memory(m_spare));
        }
    }

    template <extent Columns>
    const T* read(const T* first, std::size_t count, Columns columns, T* into) {
        simd::with_widest<T>(m_level, [&]<pack V>(std::type_identity<V>) {
            kernel::read_tile<V>(first, count, columns, memory(m_spare), into);
        });
        return into;
    }

    template <extent Columns>
    void write(const T* tile, std::size_t count, Columns columns, T* first) {
        simd::with_widest<T>(m_level, [&]<pack V>(std::type_identity<V>) {
            kernel::write_tile<V>(tile, count, columns, memory(m_spare), first);
        });
    }

    template <std::size_t I, pack V>
    [[nodiscard]] auto layer(fixed<I> /*i*/, std::type_identity<V> /*type*/) const {
        return m_shape.template tile_kernel<I, V>();
    }

    /// A level's tile, given the inputs' x.
    template <std::size_t Level>
    const T* level(const T* x) {
        if constexpr (Level == 0) {
            return x;
        } else {
            return at<Level>(0);
        }
    }

    template <std::size_t Level>
    [[nodiscard]] std::size_t size_of() const {
        return m_shape.template width<Level>() * rows;
    }

    template <std::size_t Level>
    T* at(std::size_t plane) {
        return memory(m_selected + plane + ((m_shape.template units_below<Level>() - m_shape.inputs()) * rows));
    }

    T* memory(std::size_t offset) { return m_memory.data() + offset; }

    Architecture m_shape;
    simd::level m_level = simd::current_level();
    Memory m_memory;
    // Where each part starts within a tile's memory. The outputs are at 0. Only a network with skips has the carried.
    std::size_t m_slopes = 0;
    std::size_t m_deltas = 0;
    std::size_t m_carried = 0;
    std::size_t m_input = 0;
    std::size_t m_tile_size = 0;
    std::size_t m_selected = 0;
    // Where each part that the tiles share starts. Only a network with skips has the ones.
    std::size_t m_ones = 0;
    std::size_t m_target = 0;
    std::size_t m_sums = 0;
    std::size_t m_spare = 0;
    std::array<std::size_t, depth + 1> m_sums_at{};
};

} // namespace NEURITE_TARGET
} // namespace neurite::detail
