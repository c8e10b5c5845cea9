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
#include <utility>

namespace neurite::detail {

/// How much a tile pass is to be ready for.
enum class pass_kind : unsigned char {
    forward,
    gradient, ///< one backward pass for each forward pass, which writes its deltas over the slopes
    jacobian, ///< several
    inputs,   ///< several, which may go on to the inputs
};

template <class Kernel>
concept prefers_rows = Kernel::prefers_rows;

inline namespace NEURITE_TARGET {

/// Replaces sums by an activation's values.
template <activation A, pack V>
void activate(simd::element<V>* z, std::size_t size) {
    kernel::over_packs<V>(size, [=](std::size_t k)
                                    NEURITE_LAMBDA { simd::store<V>(z + k, value_of<A>(simd::load<V>(z + k))); });
}

/// The same, keeping the slopes.
template <activation A, pack V>
void activate(simd::element<V>* z, std::size_t size, simd::element<V>* slopes) {
    kernel::over_packs<V>(size, [=](std::size_t k) NEURITE_LAMBDA {
        const V x = simd::load<V>(z + k);
        const V y = value_of<A>(x);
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
    static constexpr std::size_t levels = Architecture::levels;
    static constexpr std::size_t top = Architecture::output_level;
    static constexpr const auto& wires = Architecture::wires;
    static constexpr std::size_t rows = kernel::tile_rows;

public:
    /// The elements that going forward needs.
    static constexpr std::size_t forward_size(const Architecture& shape) {
        return (shape.template units_below<levels>() * rows) + forward_spare(shape);
    }

    /// To go forward only, in `forward_size` elements that it is lent.
    tile_pass(const Architecture& shape, T* memory)
        : m_shape{shape}, m_memory{memory, forward_size(shape)},
          m_input{(shape.template units_below<levels>() - shape.inputs()) * rows},
          m_spare{shape.template units_below<levels>() * rows} {}

    /// With more than one of `tiles`, each keeps what it computed until it is selected again.
    tile_pass(const Architecture& shape, pass_kind kind, std::size_t tiles = 1) : m_shape{shape} {
        const bool backward = kind != pass_kind::forward;
        const std::size_t plane = (shape.template units_below<levels>() - shape.inputs()) * rows;
        const std::size_t by_inputs = kind == pass_kind::inputs ? shape.inputs() * rows : 0;
        std::size_t gathered = by_inputs;
        for_each_index<levels - 1>([&](auto k) {
            gathered = std::max<std::size_t>(gathered, backward && is_shared<k + 1> ? size_of<k + 1>() : 0);
        });
        std::size_t spare = forward_spare(shape);
        if (backward) {
            for_each_layer([&](auto i, auto type) {
                spare = std::max<std::size_t>(spare, layer(i, type).spare_size());
                m_sums_at[i + 1] = m_sums_at[i] + round_up<padding>(layer(i, type).sums_size());
            });
        }
        m_slopes = plane;
        m_deltas = kind >= pass_kind::jacobian ? 2 * plane : plane;
        m_carried = m_deltas + (backward ? plane : 0);
        m_input = m_carried + (backward && !Architecture::is_chain ? plane : 0);
        m_tile_size = m_input + (shape.inputs() * rows);
        m_ones = tiles * m_tile_size;
        m_term = m_ones + gathered;
        m_by_inputs = m_term + gathered;
        m_target = m_by_inputs + by_inputs;
        m_sums = m_target + (shape.outputs() * rows);
        m_spare = m_sums + m_sums_at[depth];
        m_memory = buffer<T>{m_spare + spare, uninitialised{}};
        std::fill_n(memory(m_ones), gathered, T(1.0));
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
        std::copy_n(read_targets(first, count), size_of<top>(), dy);
        for (std::size_t k = 0; count < rows && k < m_shape.outputs(); ++k) {
            std::fill(dy + (k * rows) + count, dy + ((k + 1) * rows), T(0.0));
        }
    }

    void write_outputs(T* first, std::size_t count) { write(output(), count, m_shape.outputs(), first); }

    /// After a backward pass that held no layer, writes each row's gradient by its inputs.
    void write_input_gradient(const T* w, T* first, std::size_t count) {
        for_each_level([&]<std::size_t Step, pack V>(fixed<Step>, std::type_identity<V>) NEURITE_LAMBDA {
            constexpr std::size_t here = wires.order[levels - 1 - Step];
            if constexpr (wires.layers_behind(here) == 0) {
                gather<here, V>(w, inputs(), here == 0 ? memory(m_by_inputs) : at < here == 0 ? 1 : here > (m_carried));
            }
        });
        write(memory(m_by_inputs), count, m_shape.inputs(), first);
    }

    /// The tile that `read_inputs` fills.
    [[nodiscard]] T* inputs() { return memory(m_selected + m_input); }
    [[nodiscard]] const T* output() { return at<top>(0); }

    /// Where the gradient by the outputs goes before a backward pass.
    [[nodiscard]] T* output_gradient() {
        if constexpr (is_shared<top>) {
            return at<top>(m_carried);
        } else {
            return has_slopes<top - 1> ? memory(m_spare) : at<top>(m_deltas);
        }
    }

    /// If given, `hidden(values, slopes, size)` may change each hidden layer's tiles after its activation.
    template <bool KeepSlopes, class Hidden = std::nullptr_t>
    void forward(const T* w, const T* x, [[maybe_unused]] Hidden hidden = {}) {
        for_each_level([&]<std::size_t Step, pack V>(fixed<Step>, std::type_identity<V>) NEURITE_LAMBDA {
            constexpr std::size_t to = wires.order[Step];
            if constexpr (to > 0 && !wires.is_junction(to)) {
                forward_layer<to - 1, KeepSlopes, V>(w, x);
                // The units of a layer that keeps the width have been through `hidden` already.
                if constexpr (!std::is_null_pointer_v<Hidden> && wires.is_hidden(to) &&
                              !Architecture::keeps_width[to - 1]) {
                    hidden(at<to>(0), at<to>(m_slopes), size_of<to>());
                }
            }
            Architecture::template for_each_link_to<to>([&](auto k) NEURITE_LAMBDA {
                constexpr link each = wires.links[k];
                kernel::pass_on_tiles<V>(level<each.from>(x) + (each.first * rows),
                                         m_shape.template link_count<k>() * rows, each.adds,
                                         at<each.to>(0) + (m_shape.template link_place<k>() * rows));
            });
        });
    }

    /// Goes forward from the `count` rows that start at `first`, or from the first 64 of them, and keeps no slopes.
    void forward_from_rows(const T* w, const T* first, std::size_t count) {
        const bool summed = simd::with_widest<T>(m_level, [&]<pack V>(std::type_identity<V>) {
            if constexpr (takes_rows<V>) {
                if (count >= rows) {
                    m_shape.template tile_kernel<0, V>().forward_from_rows(w, first, at<1>(0), memory(m_spare));
                    return true;
                }
            }
            return false;
        });
        forward<false>(w, summed ? nullptr : read_inputs(first, count));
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
    void read_gradient(const T* w, T* gradient, layer_set held = {}) {
        for_each_layer([&](auto i, auto type) {
            if (!held.contains(i)) {
                const std::size_t first = m_shape.template offset<i>();
                layer(i, type).total(w + first, memory(m_sums + m_sums_at[i]), gradient + first);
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

    /// Whether the first layer, which alone reads the inputs, would rather have them as rows.
    template <pack V>
    static constexpr bool takes_rows =
        wires.sources[0] == 0 && !wires.is_shared(0) &&
        prefers_rows<decltype(std::declval<Architecture>().template tile_kernel<0, V>())>;

    static constexpr std::size_t forward_spare(const Architecture& shape) {
        const std::size_t ends = std::max<std::size_t>(shape.inputs(), shape.outputs());
        return kernel::padded_tile(
            std::max<std::size_t>(ends, takes_rows<simd::widest<T>> ? std::size_t{shape.template width<1>()} : 0));
    }

    /// A hidden layer keeps even slopes of 1, since dropout may change them.
    template <std::size_t I>
    static constexpr bool has_slopes = !linear<I> || wires.is_hidden(I + 1);
    template <std::size_t Level>
    static constexpr bool is_shared = wires.is_shared(Level);

    /// Calls `f(i, type)` for each layer i from the first, with `type` a std::type_identity of the pack.
    template <class F>
    NEURITE_INLINE void for_each_layer(F f) const {
        simd::with_widest<T>(m_level, [&](auto type) NEURITE_LAMBDA {
            for_each_index<depth>([&](auto i) NEURITE_LAMBDA { f(i, type); });
        });
    }

    /// The same with the number of each step in the wiring's order.
    template <class F>
    NEURITE_INLINE void for_each_level(F f) const {
        simd::with_widest<T>(m_level, [&](auto type) NEURITE_LAMBDA {
            for_each_index<levels>([&](auto step) NEURITE_LAMBDA { f(step, type); });
        });
    }

    template <std::size_t I, bool KeepSlopes, pack V>
    NEURITE_INLINE void forward_layer(const T* w, const T* x) {
        using f = typename Architecture::template activation_at<I>;
        T* const z = at<I + 1>(0);
        if (I > 0 || x != nullptr) { // Otherwise `forward_from_rows` has set the sums.
            m_shape.template tile_kernel<I, V>().forward(w + m_shape.template offset<I>(), level<wires.sources[I]>(x),
                                                         z);
        }
        if constexpr (KeepSlopes && has_slopes<I>) {
            activate<f, V>(z, size_of<I + 1>(), at<I + 1>(m_slopes));
        } else if constexpr (!linear<I>) {
            activate<f, V>(z, size_of<I + 1>());
        }
    }

    /// Takes the output gradient down the levels, and calls `visit(i, type, weights, inputs, dz)` for each layer that
    /// is not held. It stops at the lowest of those.
    template <class Visit>
    NEURITE_INLINE void backward(const T* w, const T* x, layer_set held, Visit visit) {
        const std::size_t lowest = held.first_absent();
        for_each_level([&]<std::size_t Step, pack V>(fixed<Step>, std::type_identity<V> type) NEURITE_LAMBDA {
            constexpr std::size_t here = wires.order[levels - 1 - Step];
            constexpr std::size_t behind = wires.layers_behind(here);
            if constexpr (behind > 0) {
                if (behind <= lowest) {
                    return;
                }
                set_deltas<here, V>(w, x);
                if constexpr (!wires.is_junction(here)) {
                    constexpr std::size_t i = here - 1;
                    if (!held.contains(i)) {
                        visit(fixed<i>{}, type, w + m_shape.template offset<i>(), level<wires.sources[i]>(x),
                              deltas_of<i>());
                    }
                }
            }
        });
    }

    /// Sets the gradient by a junction, or by the sums of a layer, from those of the later levels.
    template <std::size_t Level, pack V>
    NEURITE_INLINE void set_deltas(const T* w, const T* x) {
        if constexpr (Level != top && !is_shared<Level>) {
            pull_back<wires.first_reader(Level), V>(w, x, at<Level>(m_slopes), at<Level>(m_deltas));
        } else {
            if constexpr (Level != top) {
                gather<Level, V>(w, x, at<Level>(m_carried));
            }
            if constexpr (!wires.is_junction(Level)) {
                if constexpr (has_slopes<Level - 1>) {
                    kernel::multiply_tiles<V>(Level == top ? output_gradient() : at<Level>(m_carried),
                                              at<Level>(m_slopes), size_of<Level>(), at<Level>(m_deltas));
                }
            }
        }
    }

    /// Sets `sum` to the gradient by a level, from all the layers and links that read it.
    template <std::size_t Level, pack V>
    NEURITE_INLINE void gather(const T* w, const T* x, T* sum) {
        if constexpr (wires.readers(Level) == 0) {
            std::fill_n(sum, size_of<Level>(), T(0.0));
        }
        for_each_index<depth>([&](auto i) NEURITE_LAMBDA {
            if constexpr (wires.sources[i] == Level) {
                constexpr bool adds = wires.readers(Level, i) > 0;
                pull_back<i, V>(w, x, memory(m_ones), adds ? memory(m_term) : sum);
                if constexpr (adds) {
                    kernel::pass_on_tiles<V>(memory(m_term), size_of<Level>(), true, sum);
                }
            }
        });
        Architecture::template for_each_link_from<Level>([&](auto k) NEURITE_LAMBDA {
            constexpr link each = wires.links[k];
            kernel::pass_on_tiles<V>(at<each.to>(m_carried) + (m_shape.template link_place<k>() * rows),
                                     m_shape.template link_count<k>() * rows, true, sum + (each.first * rows));
        });
    }

    /// Sets dx to some slopes times the gradient by layer I's inputs.
    template <std::size_t I, pack V>
    NEURITE_INLINE void pull_back(const T* w, const T* x, const T* slopes, T* dx) {
        m_shape.template tile_kernel<I, V>().backward(w + m_shape.template offset<I>(), level<wires.sources[I]>(x),
                                                      deltas_of<I>(), slopes, dx, memory(m_spare));
    }

    /// The gradient by layer I's sums.
    template <std::size_t I>
    const T* deltas_of() {
        return at<I + 1>(is_shared<I + 1> && !has_slopes<I> ? m_carried : m_deltas);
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
    // Where each part starts within a tile's memory. The outputs are at 0. The carried, which a chain has none of, is
    // the gradient by a shared level as it is before the slopes.
    std::size_t m_slopes = 0;
    std::size_t m_deltas = 0;
    std::size_t m_carried = 0;
    std::size_t m_input = 0;
    std::size_t m_tile_size = 0;
    std::size_t m_selected = 0;
    // Where each part that the tiles share starts. The first three serve only `gather`.
    std::size_t m_ones = 0;
    std::size_t m_term = 0;
    std::size_t m_by_inputs = 0;
    std::size_t m_target = 0;
    std::size_t m_sums = 0;
    std::size_t m_spare = 0;
    std::array<std::size_t, depth + 1> m_sums_at{};
};

} // namespace NEURITE_TARGET
} // namespace neurite::detail
