#pragma once

// What `window_pass` does for one window, for several at once, with a window in each SIMD lane. Each step of a small
// model must wait for the last, and so leaves the processor mostly idle unless other windows fill it.

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/dispatch.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/series/lane_step.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/wiring.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

namespace neurite::detail::series {

/// Up to `most_lanes` windows, side by side. Each has a row for each step of the past that it starts from, and then for
/// each of its own steps. A flag is 1 or 0, and a lane with no more steps holds zeros.
template <machine_float T>
struct window_group {
    // The places in a row, which ends with the inputs.
    static constexpr std::size_t running = 0;
    static constexpr std::size_t root_weight = 1;
    static constexpr std::size_t measured(std::size_t output) { return 2 + (3 * output); }
    static constexpr std::size_t scored(std::size_t output) { return measured(output) + 1; }
    static constexpr std::size_t shown(std::size_t output) { return measured(output) + 2; }

    std::size_t count;
    std::size_t past;
    std::size_t steps = 0;
    std::size_t row_size;
    buffer<T> numbers;

    window_group(const windowed_records& data, std::span<const window> some, const wiring& wires)
        : count{some.size()}, past{wires.reach(wires.first_error())}, row_size{measured(wires.outputs) + wires.inputs} {
        for (const window& rows : some) {
            steps = std::max<std::size_t>(steps, rows.end - rows.first);
        }
        numbers = buffer<T>{(past + steps) * row_size * most_lanes<T>};
        for (std::size_t lane = 0; lane < count; ++lane) {
            for (std::size_t row = some[lane].first - past; row < some[lane].end; ++row) {
                T* const to = numbers.data() + ((row + past - some[lane].first) * row_size * most_lanes<T>)+lane;
                const auto put = [to](std::size_t place, double x) { to[place * most_lanes<T>] = static_cast<T>(x); };
                put(running, 1);
                put(root_weight, data.root_weights[row]);
                for (std::size_t k = 0; k < wires.outputs; ++k) {
                    const output_use use = data.use_of(some[lane], row, k);
                    put(measured(k), data.filled[(row * wires.outputs) + k]);
                    put(scored(k), use.scored ? 1 : 0);
                    put(shown(k), use.shown ? 1 : 0);
                }
                for (std::size_t k = 0; k < wires.inputs; ++k) {
                    put(measured(wires.outputs) + k, data.inputs[(row * wires.inputs) + k]);
                }
            }
        }
    }
};

/// Each thread has its own. Its tape, adjoints and sums are those of a `window_pass`, in packs.
template <recurrent_network Net>
class lane_pass {
    using T = typename Net::value_type;
    using group = window_group<T>;

public:
    /// Is given the derivatives of some errors by all parameters, in packs of `lanes`, and how many of the lanes count.
    using slopes_visitor = std::function<void(const T* slopes, std::size_t lanes, std::size_t count)>;

    /// It takes what a `window_pass` does.
    lane_pass(const recurrent<Net>& model, model_parts parts, std::size_t longest, double carried)
        : m_shape{model.net().shape()}, m_wires{model.wiring()}, m_parts{parts}, m_carried{static_cast<T>(carried)},
          m_channels{m_wires.channels()}, m_reach{m_wires.reach(m_channels)},
          m_size{model.net().size() + model.bypass().size()}, m_offsets{m_wires.offsets_on_tape()},
          m_tape{packs((m_reach + longest) * m_channels)}, m_adjoints{m_tape.size()},
          m_residuals{packs(longest * m_wires.outputs)},
          m_steps{packs((longest + 1) * lane_step<Net, T>::kept_size(m_shape, m_offsets.size())), uninitialised{}},
          m_sums{packs(m_wires.outputs)}, m_gradient{packs(m_size)} {}

    /// Returns the sum of the windows' squared errors. Unless g is null, it adds the gradient of half that sum to g.
    NEURITE_TAGGED double add_gradient(const T* w, const group& windows, T* g) {
        return for_each_pack(w, windows, [&]<pack V>(std::type_identity<V>, std::size_t /*count*/, const T* given) {
            if (g != nullptr) {
                simd::run<V>([&]() NEURITE_LAMBDA { this->template go_back<V>(w, windows, {given}, g); });
            }
        });
    }

    /// Makes room for `for_each_error`.
    void prepare_sensitivities() {
        if (m_sensitivities.size() == 0) {
            m_sensitivities = buffer<T>{packs((m_reach + 1) * m_wires.computed() * m_size)};
            m_slope_sums = buffer<T>{packs(m_wires.outputs * m_size)};
        }
    }

    /// The derivatives are times the roots of the rows' weights, and are 0 for an error that does not count.
    NEURITE_TAGGED void for_each_error(const T* w, const group& windows, const slopes_visitor& visit) {
        for_each_pack(w, windows, [&]<pack V>(std::type_identity<V>, std::size_t count, const T* given) {
            simd::run<V>([&]() NEURITE_LAMBDA { this->template carry_forward<V>(w, windows, {given}, count, visit); });
        });
    }

private:
    template <pack V>
    using given_rows = pack_array<V, const T, most_lanes<T>>;

    static std::size_t packs(std::size_t count) { return count * most_lanes<T>; }

    template <pack V>
    static NEURITE_INLINE V where(V flag, V then, V otherwise) {
        return math::select<V>(flag > simd::splat<V>(0), then, otherwise);
    }

    template <pack V>
    NEURITE_INLINE lane_step<Net, V> step_with(const T* w) {
        return {m_shape, m_offsets.size(), m_parts, w, m_steps.data()};
    }

    /// Simulates a pack of windows at a time, and after each calls `then(type, windows in it, its rows from step 0)`.
    template <class Then>
    NEURITE_TAGGED double for_each_pack(const T* w, const group& windows, Then then) {
        return simd::with_widest<T>(simd::current_level(), [&]<pack V>(std::type_identity<V> type) {
            double squares = 0;
            for (std::size_t lane = 0; lane < windows.count; lane += simd::lanes<V>) {
                const T* const given = windows.numbers.data() + packs(windows.past * windows.row_size) + lane;
                squares += this->template simulate<V>(w, windows, given);
                then(type, std::min<std::size_t>(simd::lanes<V>, windows.count - lane), given);
            }
            return squares;
        });
    }

    template <pack V>
    NEURITE_TAGGED double simulate(const T* w, const group& windows, const T* given) {
        return simd::run<V>([&]() NEURITE_LAMBDA { return this->template go_forward<V>(w, windows, {given}); });
    }

    template <pack V>
    NEURITE_INLINE void load_inputs(given_rows<V> row, pack_array<V> now) const {
        NEURITE_ROLLED
        for (std::size_t k = 0; k < m_wires.inputs; ++k) {
            now.set(m_wires.computed() + k, row[group::measured(m_wires.outputs) + k]);
        }
    }

    template <pack V>
    NEURITE_INLINE double go_forward(const T* w, const group& windows, given_rows<V> given) {
        lane_step<Net, V> step = step_with<V>(w);
        const pack_array<V> tape{m_tape.data()};
        const pack_array<V> sums{m_sums.data()};
        const V zero = simd::splat<V>(0);
        const std::size_t outputs = m_wires.outputs;
        sums.clear(outputs);
        tape.clear(m_reach * m_channels);
        for (std::size_t lag = 1; lag <= windows.past; ++lag) {
            const given_rows<V> row{given.first - packs(lag * windows.row_size)};
            const pack_array<V> then = tape.from((m_reach - lag) * m_channels);
            load_inputs(row, then);
            for (std::size_t k = 0; k < outputs; ++k) {
                then.set(k, row[group::measured(k)]);
            }
        }
        double squares = 0;
        for (std::size_t t = 0; t < windows.steps; ++t) {
            const given_rows<V> row = given.from(t * windows.row_size);
            const pack_array<V> now = tape.from((m_reach + t) * m_channels);
            load_inputs(row, now);
            step.select(t);
            step.forward(tape.from(t * m_channels), m_offsets.data());
            NEURITE_ROLLED
            for (std::size_t k = 0, end = m_wires.computed(); k < end; ++k) {
                now.set(k, where(row[group::running], step.result(k), zero));
            }
            NEURITE_ROLLED
            for (std::size_t k = 0; k < outputs; ++k) {
                const V error = now[k] - row[group::measured(k)];
                sums.set(k, where<V>(row[group::scored(k)], (V(m_carried) * sums[k]) + error, sums[k]));
                const V residual = where<V>(row[group::scored(k)], row[group::root_weight] * sums[k], zero);
                pack_array<V>{m_residuals.data()}.set((t * outputs) + k, row[group::root_weight] * residual);
                squares += static_cast<double>(simd::sum<V>(residual * residual));
                now.set(m_channels - outputs + k, where<V>(row[group::shown(k)], -error, zero));
                now.set(k, where(row[group::shown(k)], row[group::measured(k)], now[k]));
            }
        }
        return squares;
    }

    template <pack V>
    NEURITE_INLINE void go_back(const T* w, const group& windows, given_rows<V> given, T* g) {
        lane_step<Net, V> step = step_with<V>(w);
        const pack_array<V> sums{m_sums.data()};
        const pack_array<V> dw{m_gradient.data()};
        const std::size_t outputs = m_wires.outputs;
        const std::size_t* const offsets = m_offsets.data();
        sums.clear(outputs);
        dw.clear(m_size);
        pack_array<V>{m_adjoints.data()}.from(windows.steps * m_channels).clear(m_reach * m_channels);
        for (std::size_t t = windows.steps; t-- > 0;) {
            const given_rows<V> row = given.from(t * windows.row_size);
            const pack_array<V> adjoints = pack_array<V>{m_adjoints.data()}.from(t * m_channels);
            const pack_array<V> dv = adjoints.from(m_reach * m_channels);
            adjoints.clear(m_channels); // No later step reaches back to these.
            NEURITE_ROLLED
            for (std::size_t k = 0; k < outputs; ++k) {
                const V residual = pack_array<V>{m_residuals.data()}[(t * outputs) + k];
                sums.set(k, where<V>(row[group::scored(k)], (V(m_carried) * sums[k]) + residual, sums[k]));
                dv.set(k, where<V>(row[group::shown(k)], -dv[m_channels - outputs + k], dv[k]) +
                              where(row[group::scored(k)], sums[k], simd::splat<V>(0)));
            }
            step.select(t);
            step.backward(dv, dw, [&](std::size_t j, V term) NEURITE_LAMBDA { adjoints.add(offsets[j], term); });
        }
        for (std::size_t k = 0; k < m_size; ++k) {
            g[k] += simd::sum<V>(dw[k]);
        }
    }

    template <pack V>
    NEURITE_INLINE void carry_forward(const T* w, const group& windows, given_rows<V> given, std::size_t count,
                                      const slopes_visitor& visit) {
        lane_step<Net, V> step = step_with<V>(w);
        const pack_array<V> dv{m_adjoints.data()};
        const pack_array<V> dz{m_dz.data()};
        const pack_array<V> weighted{m_gradient.data()};
        pack_array<V>{m_slope_sums.data()}.clear(m_wires.outputs * m_size);
        for (std::size_t t = 0; t < windows.steps; ++t) {
            const given_rows<V> row = given.from(t * windows.row_size);
            step.select(t);
            for (std::size_t k = 0; k < m_wires.computed(); ++k) {
                const pack_array<V> slopes = sensitivity<V>(t, k);
                slopes.clear(m_size);
                dz.clear(m_offsets.size());
                dv.clear(m_wires.computed());
                dv.set(k, simd::splat<V>(1));
                step.backward(dv, slopes, [&](std::size_t j, V term) NEURITE_LAMBDA { dz.add(j, term); });
                add_feedback<V>(windows, given, t, slopes);
                if (k >= m_wires.outputs || simd::sum<V>(row[group::scored(k)]) == 0) {
                    continue;
                }
                const pack_array<V> sums = pack_array<V>{m_slope_sums.data()}.from(k * m_size);
                const V scored = row[group::scored(k)];
                NEURITE_ROLLED
                for (std::size_t p = 0; p < m_size; ++p) {
                    sums.set(p, where(scored, simd::fma(V(m_carried), sums[p], slopes[p]), sums[p]));
                    weighted.set(p, where<V>(scored, row[group::root_weight] * sums[p], simd::splat<V>(0)));
                }
                visit(weighted.first, simd::lanes<V>, count);
            }
        }
    }

    /// The chain rule through each regressor that the model itself computed. A measurement is a constant, and so is the
    /// error of a step of free run.
    template <pack V>
    NEURITE_INLINE void add_feedback(const group& windows, given_rows<V> given, std::size_t t, pack_array<V> slopes) {
        const V zero = simd::splat<V>(0);
        for (std::size_t j = 0; j < m_offsets.size(); ++j) {
            const wiring::tap tap = m_wires.taps[j];
            if (tap.lag > t || m_wires.is_input(tap.channel)) {
                continue;
            }
            const bool is_error = tap.channel >= m_wires.first_error();
            const std::size_t source = is_error ? tap.channel - m_wires.first_error() : tap.channel;
            const V shown =
                source < m_wires.outputs ? given[((t - tap.lag) * windows.row_size) + group::shown(source)] : zero;
            const V slope = pack_array<V>{m_dz.data()}[j];
            const V factor = is_error ? where<V>(shown, -slope, zero) : where(shown, zero, slope);
            const pack_array<V> earlier = sensitivity<V>(t - tap.lag, source);
            NEURITE_ROLLED
            for (std::size_t p = 0; p < m_size; ++p) {
                slopes.set(p, simd::fma(factor, earlier[p], slopes[p]));
            }
        }
    }

    template <pack V>
    NEURITE_INLINE pack_array<V> sensitivity(std::size_t t, std::size_t channel) {
        return pack_array<V>{m_sensitivities.data()}.from(((t % (m_reach + 1) * m_wires.computed()) + channel) *
                                                          m_size);
    }

    typename Net::architecture m_shape;
    wiring m_wires;
    model_parts m_parts;
    T m_carried;
    std::size_t m_channels;
    std::size_t m_reach;
    std::size_t m_size;
    std::vector<std::size_t> m_offsets;
    buffer<T> m_tape;
    buffer<T> m_adjoints;
    buffer<T> m_residuals;
    buffer<T> m_steps;
    buffer<T> m_sums;
    buffer<T> m_gradient;
    buffer<T> m_dz{packs(m_offsets.size())};
    buffer<T> m_sensitivities;
    buffer<T> m_slope_sums;
};

} // namespace neurite::detail::series
