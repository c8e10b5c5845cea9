#pragma once

// What `transition` does for one step, for a step in each SIMD lane.

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/target.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/dense.hpp>
#include <neurite/network/network.hpp>
#include <neurite/series/transition.hpp>

#include <cstddef>

namespace neurite::detail::series {

/// Whether a network is a plain list of dense layers with biases.
template <any_network Net>
inline constexpr bool is_dense_chain = [] {
    bool all = Net::architecture::is_chain;
    for_each_index<Net::depth>([&](auto i) {
        using layer_type = typename Net::architecture::template layer_at<i>;
        all = all && dense_layer<layer_type> && layer_type::biased;
    });
    return all;
}();

/// The lanes of the widest pack in any instruction set.
template <scalar T>
inline constexpr std::size_t most_lanes = alignment / sizeof(T);

inline namespace NEURITE_TARGET {

/// Packs that lie `Stride` numbers apart.
template <pack V, class Number = simd::element<V>, std::size_t Stride = simd::lanes<V>>
struct pack_array {
    Number* first;

    NEURITE_INLINE V operator[](std::size_t k) const { return simd::load<V>(first + (k * Stride)); }
    NEURITE_INLINE void set(std::size_t k, V value) const { simd::store<V>(first + (k * Stride), value); }
    NEURITE_INLINE void add(std::size_t k, V value) const { set(k, (*this)[k] + value); }
    [[nodiscard]] NEURITE_INLINE pack_array from(std::size_t k) const { return {first + (k * Stride)}; }

    NEURITE_INLINE void clear(std::size_t count) const {
        NEURITE_ROLLED
        for (std::size_t k = 0; k < count; ++k) {
            set(k, simd::splat<V>(0));
        }
    }
};

/// A dense layer, with the same parameters w in every lane.
template <pack V>
struct lane_layer {
    const simd::element<V>* w;
    std::size_t inputs;
    std::size_t units;

    [[nodiscard]] NEURITE_INLINE V sum(std::size_t unit, pack_array<V> x) const {
        V made(w[(inputs * units) + unit]);
        NEURITE_ROLLED
        for (std::size_t i = 0; i < inputs; ++i) {
            made = simd::fma(V(w[(i * units) + unit]), x[i], made);
        }
        return made;
    }

    /// Given the gradient by its sums, adds that by its parameters to dw, and calls `visit(i, gradient by input i)`.
    template <class Visit>
    NEURITE_INLINE void backward(pack_array<V> x, pack_array<V> by_sums, pack_array<V> dw, Visit visit) const {
        NEURITE_ROLLED
        for (std::size_t i = 0; i < inputs; ++i) {
            const V input = x[i];
            V by_input = simd::splat<V>(0);
            NEURITE_ROLLED
            for (std::size_t unit = 0, k = i * units; unit < units; ++unit, ++k) {
                const V by_sum = by_sums[unit];
                dw.set(k, simd::fma(input, by_sum, dw[k]));
                by_input = simd::fma(V(w[k]), by_sum, by_input);
            }
            visit(i, by_input);
        }
        NEURITE_ROLLED
        for (std::size_t unit = 0; unit < units; ++unit) {
            dw.add((inputs * units) + unit, by_sums[unit]);
        }
    }
};

/// It works in memory that it is lent. @pre `is_dense_chain<Net>`
template <any_network Net, pack V>
class lane_step {
    using T = typename Net::value_type;
    using architecture = typename Net::architecture;
    static constexpr std::size_t depth = Net::depth;

public:
    /// The packs that are kept of each step: the regressors, and the units' outputs and slopes.
    static std::size_t kept_size(const architecture& shape, std::size_t taps) { return taps + (2 * units_in(shape)); }

    /// The memory has room for `kept_size` packs for each step, and for as many before those.
    NEURITE_INLINE lane_step(const architecture& shape, std::size_t taps, model_parts parts, const T* w, T* memory)
        : m_shape{shape}, m_parts{parts}, m_w{w}, m_bypass{w + shape.size(), taps, shape.outputs()}, m_deltas{memory} {}

    /// Makes step t the one that the other members work on.
    NEURITE_INLINE void select(std::size_t t) {
        m_z = m_deltas.from((t + 1) * kept_size(m_shape, m_bypass.inputs));
        m_units = m_z.from(m_bypass.inputs);
        m_slopes = m_units.from(units_in(m_shape));
    }

    /// Takes regressor j from `tape[offsets[j]]`, and runs the network on them.
    NEURITE_INLINE void forward(pack_array<V> tape, const std::size_t* offsets) const {
        NEURITE_ROLLED
        for (std::size_t j = 0; j < m_bypass.inputs; ++j) {
            m_z.set(j, tape[offsets[j]]);
        }
        for_each_index<depth>([&](auto i) NEURITE_LAMBDA {
            using f = typename architecture::template activation_at<i>;
            const lane_layer<V> layer = layer_at<i>();
            NEURITE_ROLLED
            for (std::size_t unit = 0, end = m_parts.network ? layer.units : 0; unit < end; ++unit) {
                const V sum = layer.sum(unit, inputs_of<i>());
                const V value = value_of<f>(sum);
                level<i + 1>(m_units).set(unit, value);
                level<i + 1>(m_slopes).set(unit, slope_of<f>(sum, value));
            }
        });
    }

    /// What the step computes for a channel, after `forward`.
    [[nodiscard]] NEURITE_INLINE V result(std::size_t k) const {
        const V linear = m_parts.bypass ? m_bypass.sum(k, m_z) : simd::splat<V>(0);
        return m_parts.network ? V(linear + level<depth>(m_units)[k]) : linear;
    }

    /// After `forward`, adds to the gradient dw, and calls `visit(j, term)` for the terms of that by regressor j.
    template <class Visit>
    NEURITE_INLINE void backward(pack_array<V> dv, pack_array<V> dw, Visit visit) const {
        if (m_parts.bypass) {
            m_bypass.backward(m_z, dv, dw.from(m_shape.size()), visit);
        }
        if (!m_parts.network) {
            return;
        }
        NEURITE_ROLLED
        for (std::size_t k = 0; k < m_bypass.units; ++k) {
            set_delta<depth>(k, dv[k]);
        }
        for_each_index<depth>([&](auto from_top) NEURITE_LAMBDA {
            constexpr std::size_t i = depth - 1 - decltype(from_top)::value;
            const auto pass_on = [&](std::size_t k, V gradient) NEURITE_LAMBDA {
                if constexpr (i == 0) {
                    visit(k, gradient);
                } else {
                    this->template set_delta<i>(k, gradient);
                }
            };
            layer_at<i>().backward(inputs_of<i>(), level<i + 1>(m_deltas), dw.from(m_shape.template offset<i>()),
                                   pass_on);
        });
    }

private:
    static NEURITE_INLINE std::size_t units_in(const architecture& shape) {
        return shape.template units_below<depth + 1>() - shape.inputs();
    }

    template <std::size_t I>
    [[nodiscard]] NEURITE_INLINE lane_layer<V> layer_at() const {
        return {m_w + m_shape.template offset<I>(), m_shape.template width<I>(), m_shape.template width<I + 1>()};
    }

    template <std::size_t Level>
    [[nodiscard]] NEURITE_INLINE pack_array<V> level(pack_array<V> all) const {
        return all.from(m_shape.template units_below<Level>() - m_shape.inputs());
    }

    template <std::size_t I>
    [[nodiscard]] NEURITE_INLINE pack_array<V> inputs_of() const {
        if constexpr (I == 0) {
            return m_z;
        } else {
            return level<I>(m_units);
        }
    }

    template <std::size_t Level>
    NEURITE_INLINE void set_delta(std::size_t unit, V by_output) const {
        level<Level>(m_deltas).set(unit, level<Level>(m_slopes)[unit] * by_output);
    }

    architecture m_shape;
    model_parts m_parts;
    const T* m_w;
    lane_layer<V> m_bypass;
    pack_array<V> m_deltas;
    pack_array<V> m_z{};
    pack_array<V> m_units{};
    pack_array<V> m_slopes{};
};

} // namespace NEURITE_TARGET
} // namespace neurite::detail::series
