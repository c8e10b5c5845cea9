#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/equations/channels.hpp>
#include <neurite/equations/taylor_activation.hpp>
#include <neurite/equations/taylor_layers.hpp>
#include <neurite/kernel/dispatch.hpp>
#include <neurite/kernel/elementwise.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/network/architecture.hpp>
#include <neurite/network/layer_set.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

namespace neurite::detail::inline NEURITE_TARGET {

/// A tile of samples forward through the layers with some derivatives by the inputs, and a gradient by all of those
/// back to the parameters. Each thread has its own.
template <class Architecture>
class taylor_pass {
    using T = typename Architecture::value_type;
    static constexpr std::size_t depth = Architecture::depth;
    static constexpr std::size_t levels = Architecture::levels;
    static constexpr std::size_t top = Architecture::output_level;
    static constexpr const auto& wires = Architecture::wires;
    static constexpr std::size_t rows = kernel::tile_rows;

public:
    /// The most units, with the inputs, in all channels together. They then take about a gigabyte.
    static constexpr std::size_t max_units = std::size_t{1} << 19U;

    /// With room for so many channels.
    /// @throws error if that is past `max_units`.
    taylor_pass(const Architecture& shape, std::size_t channels)
        : m_shape{shape}, m_stride{(shape.template units_below<levels>() * rows) + padding},
          m_values{checked(channels) * m_stride}, m_sums{m_values.size()}, m_gradients{m_values.size()},
          m_slopes{3 * m_stride}, m_terms{Architecture::is_chain ? 0 : m_values.size()}, m_ones{m_stride} {
        std::size_t spare = 0;
        for_each_layer([&](auto i, const auto& layer) {
            spare = std::max<std::size_t>(spare, layer.spare_bytes());
            m_running_at[i + 1] = m_running_at[i] + round_up<padding>(layer.sums_size());
        });
        m_running = buffer<T>{m_running_at[depth]};
        m_spare = buffer<std::byte>{spare};
        std::fill(m_ones.begin(), m_ones.end(), T{1});
        m_active.reserve(channels);
    }

    /// Goes forward from `count` rows, each of which begins with the inputs. The channels must last until the next
    /// call.
    void forward(const channel_set& channels, const T* w, const double* const* samples, std::size_t count) {
        m_channels = &channels;
        read_inputs(samples, count);
        for_each_level([&]<std::size_t Step, pack V>(fixed<Step>, std::type_identity<V>) {
            constexpr std::size_t to = wires.order[Step];
            if constexpr (to > 0 && !wires.is_junction(to)) {
                forward_layer<to - 1, V>(w);
            }
            Architecture::template for_each_link_to<to>([&](auto k) {
                constexpr link each = wires.links[k];
                for (std::size_t c = 0; c < channels.size(); ++c) {
                    kernel::pass_on_tiles<V>(at<each.from>(m_values).at(c, each.first),
                                             m_shape.template link_count<k>() * rows, each.adds,
                                             at<each.to>(m_values).at(c, m_shape.template link_place<k>()));
                }
            });
        });
    }

    [[nodiscard]] channel_tiles<T> outputs() { return at<top>(m_values); }

    /// Zeros, to which the gradient by the outputs is to be added before a backward pass.
    [[nodiscard]] channel_tiles<T> cleared_output_gradient() {
        for (std::size_t c = 0; c < m_channels->size(); ++c) {
            std::fill_n(at<top>(m_gradients).at(c), size_of<top>(), T{0});
        }
        return at<top>(m_gradients);
    }

    void clear_gradient() { std::fill(m_running.begin(), m_running.end(), T{0}); }

    /// Adds this tile's gradient by the parameters that are not held to the running sums.
    void add_gradient(const T* w, layer_set held) { backward(w, held, gradient_form::summed, m_running.data()); }

    /// The gradient of all tiles since `clear_gradient`.
    void read_gradient(const T* w, T* gradient) {
        for_each_layer([&](auto i, const auto& layer) {
            const std::size_t first = m_shape.template offset<i>();
            layer.total(w + first, m_running.data() + m_running_at[i], gradient + first);
        });
    }

    /// Each row's own gradient, as a tile with a column for each parameter that is not held.
    void row_gradients(const T* w, layer_set held, T* gradients) {
        backward(w, held, gradient_form::by_rows, gradients);
    }

private:
    template <std::size_t I>
    static constexpr bool linear = std::same_as<typename Architecture::template activation_at<I>, act::linear>;

    [[nodiscard]] std::size_t checked(std::size_t channels) const {
        const std::size_t units = m_shape.template units_below<levels>();
        require(channels <= max_units / units, "an equation may carry ", max_units,
                " numbers for a row, but this needs ", channels - 1, " derivatives of each of ", units,
                " inputs and units");
        return channels;
    }

    /// Calls `f(i, kernels)` for each layer.
    template <class F>
    void for_each_layer(F f) const {
        simd::with_widest<T>(m_level, [&]<pack V>(std::type_identity<V>) {
            for_each_index<depth>([&](auto i) { f(i, taylor_kernel<i, V>(m_shape)); });
        });
    }

    /// Calls `f(step, type)` for each step in the wiring's order, with `type` a std::type_identity of the pack.
    template <class F>
    void for_each_level(F f) const {
        simd::with_widest<T>(m_level, [&](auto type) { for_each_index<levels>([&](auto step) { f(step, type); }); });
    }

    /// Where the rows do not fill the tile the last is repeated, so that every lane computes on real data.
    void read_inputs(const double* const* samples, std::size_t count) {
        const channel_tiles<T> x = at<0>(m_values);
        for (std::size_t i = 0; i < m_shape.inputs(); ++i) {
            for (std::size_t row = 0; row < rows; ++row) {
                x.at(0, i)[row] = static_cast<T>(samples[std::min<std::size_t>(row, count - 1)][i]);
            }
            for (std::size_t c = 1; c < m_channels->size(); ++c) {
                std::fill_n(x.at(c, i), rows, (*m_channels)[c] == derivative{i} ? T{1} : T{0});
            }
        }
    }

    template <std::size_t I, pack V>
    void forward_layer(const T* w) {
        const channel_tiles<T> y = at<I + 1>(m_values);
        const channel_tiles<T> z = linear<I> ? y : at<I + 1>(m_sums);
        taylor_kernel<I, V>(m_shape).forward(*m_channels, w + m_shape.template offset<I>(),
                                             at<wires.sources[I]>(m_values), z, spare());
        if constexpr (!linear<I>) {
            const std::size_t units = m_shape.template width<I + 1>();
            activate_with_slopes<typename Architecture::template activation_at<I>, V>(z.at(0), units, y.at(0),
                                                                                      at<I + 1>(m_slopes));
            derivatives_forward<V>(*m_channels, units, at<I + 1>(m_slopes), z, y);
        }
    }

    /// A channel takes part if it has a gradient, or a second derivative that is made of it has.
    void find_active() {
        const auto has_gradient = [&](std::size_t c) {
            const T* const first = at<top>(m_gradients).at(c);
            return std::any_of(first, first + size_of<top>(), [](T each) { return each != 0; });
        };
        m_active.assign(1, 0);
        const auto add = [&](std::size_t c) {
            const auto place = std::lower_bound(m_active.begin(), m_active.end(), c);
            if (place == m_active.end() || *place != c) {
                m_active.insert(place, c);
            }
        };
        for (std::size_t c = 1; c < m_channels->size(); ++c) {
            if (has_gradient(c)) {
                add(c);
                add(m_channels->is_second(c) ? m_channels->parts(c).a : c);
                add(m_channels->is_second(c) ? m_channels->parts(c).b : c);
            }
        }
    }

    /// Each level hands its gradient on to those that it is made of. A shared one collects its own from zero.
    void backward(const T* w, layer_set held, gradient_form form, T* into) {
        find_active();
        for_each_index<levels>([&](auto level) {
            if constexpr (level != top && wires.is_shared(level)) {
                for (const std::size_t c : m_active) {
                    std::fill_n(at<level>(m_gradients).at(c), size_of<level>(), T{0});
                }
            }
        });
        for_each_level([&]<std::size_t Step, pack V>(fixed<Step>, std::type_identity<V>) {
            constexpr std::size_t here = wires.order[levels - 1 - Step];
            constexpr std::size_t behind = wires.layers_behind(here);
            if (behind <= held.first_absent()) {
                return;
            }
            Architecture::template for_each_link_to<here>([&](auto k) {
                constexpr link each = wires.links[k];
                add_active<V>(at<each.to>(m_gradients).from(m_shape.template link_place<k>()),
                              m_shape.template link_count<k>(), at<each.from>(m_gradients).from(each.first));
            });
            if constexpr (here > 0 && !wires.is_junction(here)) {
                constexpr std::size_t i = here - 1;
                const std::size_t place =
                    form == gradient_form::summed ? m_running_at[i] : m_shape.template free_offset<i>(held) * rows;
                backward_layer<i, V>(w, held.first_absent(), form, held.contains(i) ? nullptr : into + place);
            }
        });
    }

    template <std::size_t I, pack V>
    void backward_layer(const T* w, std::size_t lowest, gradient_form form, T* dw) {
        constexpr std::size_t source = wires.sources[I];
        constexpr std::size_t behind = wires.layers_behind(source);
        constexpr bool shared = wires.is_shared(source);
        if constexpr (!linear<I>) {
            derivatives_backward<V>(*m_channels, m_active, m_shape.template width<I + 1>(), at<I + 1>(m_slopes),
                                    at<I + 1>(m_sums), at<I + 1>(m_gradients));
        }
        const channel_tiles<T> dx = behind > lowest ? at<source>(shared ? m_terms : m_gradients) : channel_tiles<T>{};
        taylor_kernel<I, V>(m_shape).template backward<(behind > 0)>(
            {m_channels, m_active, w + m_shape.template offset<I>(), at<source>(m_values), at<I + 1>(m_gradients), dx,
             dw, form},
            spare());
        if (shared && behind > lowest) {
            add_active<V>(dx, m_shape.template width<source>(), at<source>(m_gradients));
        }
    }

    template <pack V>
    void add_active(channel_tiles<T> from, std::size_t units, channel_tiles<T> to) const {
        for (const std::size_t c : m_active) {
            kernel::pass_on_tiles<V>(from.at(c), units * rows, true, to.at(c));
        }
    }

    template <std::size_t Level>
    [[nodiscard]] std::size_t size_of() const {
        return m_shape.template width<Level>() * rows;
    }

    template <std::size_t Level>
    channel_tiles<T> at(buffer<T>& planes) const {
        return {planes.data() + (m_shape.template units_below<Level>() * rows), m_stride};
    }

    taylor_spare<T> spare() { return {m_spare.data(), m_ones.data()}; }

    Architecture m_shape;
    simd::level m_level = simd::current_level();
    /// From one channel to the next. The padding keeps their tiles from all falling in the same sets of the cache.
    std::size_t m_stride;
    // Each of these has every level, in every channel.
    buffer<T> m_values;
    buffer<T> m_sums;
    buffer<T> m_gradients;
    buffer<T> m_slopes; // f′, f″ and f‴ in place of channels.
    buffer<T> m_terms;  // One layer's part of the gradient by a shared level.
    buffer<T> m_ones;
    buffer<T> m_running;
    buffer<std::byte> m_spare;
    std::array<std::size_t, depth + 1> m_running_at{};
    const channel_set* m_channels = nullptr;
    std::vector<std::size_t> m_active;
};

} // namespace neurite::detail::inline NEURITE_TARGET
