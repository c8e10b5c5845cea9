#pragma once

// A dynamic model over one window: its errors, their gradient by backpropagation through time (Werbos 1990), and each
// error's own derivatives by sensitivities that are carried forward (Williams and Zipser 1989).

#include <neurite/base/buffer.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/transition.hpp>
#include <neurite/series/wiring.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail::series {

/// Each thread has its own. Step t of a window is its row `first + t`.
template <recurrent_network Net>
class window_pass {
    using T = typename Net::value_type;

public:
    /// `longest` is the most steps that a window will have. Each error has `carried` times the one before added to it.
    window_pass(const recurrent<Net>& model, model_parts parts, std::size_t longest, double carried)
        : m_wires{model.wiring()}, m_step{model.net(), model.bypass(), parts}, m_carried{static_cast<T>(carried)},
          m_channels{m_wires.channels()}, m_reach{m_wires.reach(m_channels)},
          m_size{model.net().size() + model.bypass().size()}, m_tape{(m_reach + longest) * m_channels},
          m_adjoints{m_tape.size()}, m_residuals{longest * m_wires.outputs}, m_z{m_wires.taps.size() + padding},
          m_dz{m_z.size()}, m_dv{m_wires.computed()}, m_sums{m_wires.outputs} {}

    /// Simulates the window, and returns the sum of its squared errors.
    double simulate(const T* w, const windowed_records& data, const window& rows) {
        load_past(data, rows);
        kernel::clear(m_sums);
        double squares = 0;
        for (std::size_t t = 0; t < rows.end - rows.first; ++t) {
            const std::size_t row = rows.first + t;
            T* const now = at(m_tape, t);
            load(data.inputs, row, m_wires.inputs, now + m_wires.computed());
            gather_regressors(t);
            m_step.forward(w, m_z.data(), now);
            for (std::size_t k = 0; k < m_wires.outputs; ++k) {
                const auto measured = static_cast<T>(data.outputs[(row * m_wires.outputs) + k]);
                const auto [scored, shown] = data.use_of(rows, rows.first + t, k);
                const auto root_weight = static_cast<T>(data.root_weights[row]);
                if (scored) {
                    m_sums[k] = (m_carried * m_sums[k]) + (now[k] - measured);
                }
                const T residual = scored ? root_weight * m_sums[k] : T{0};
                m_residuals[(t * m_wires.outputs) + k] = root_weight * residual;
                squares += static_cast<double>(residual) * static_cast<double>(residual);
                now[m_wires.first_error() + k] = shown ? measured - now[k] : T{0};
                now[k] = shown ? measured : now[k];
            }
        }
        return squares;
    }

    /// After `simulate`, adds the gradient of half that sum to g.
    void add_gradient(const T* w, const windowed_records& data, const window& rows, T* g) {
        const std::size_t steps = rows.end - rows.first;
        std::fill_n(m_adjoints.data(), (m_reach + steps) * m_channels, T{0});
        kernel::clear(m_sums);
        for (std::size_t t = steps; t-- > 0;) {
            T* const dv = at(m_adjoints, t);
            for (std::size_t k = 0; k < m_wires.outputs; ++k) {
                // Where the measurement took a prediction's place, the prediction acts only through its error.
                const auto [scored, shown] = data.use_of(rows, rows.first + t, k);
                dv[k] = shown ? -dv[m_wires.first_error() + k] : dv[k];
                if (scored) {
                    m_sums[k] = (m_carried * m_sums[k]) + m_residuals[(t * m_wires.outputs) + k];
                    dv[k] += m_sums[k];
                }
            }
            repeat_step(w, t);
            m_step.backward(w, m_z.data(), dv, m_dz.data(), g);
            for (std::size_t j = 0; j < m_offsets.size(); ++j) {
                m_adjoints[(t * m_channels) + m_offsets[j]] += m_dz[j];
            }
        }
    }

    /// Makes room for `for_each_error`.
    void prepare_sensitivities() {
        if (m_sensitivities.size() == 0) {
            m_sensitivities = buffer<T>{(m_reach + 1) * m_wires.computed() * round_up<padding>(m_size)};
            m_slope_sums = buffer<T>{m_wires.outputs * m_size};
        }
    }

    /// After `simulate`, calls `visit(slopes, root_weight)` for each error that counts, with its derivatives by all
    /// parameters.
    template <std::invocable<std::span<const T>, T> Visit>
    void for_each_error(const T* w, const windowed_records& data, const window& rows, Visit visit) {
        kernel::clear(m_slope_sums);
        for (std::size_t t = 0; t < rows.end - rows.first; ++t) {
            repeat_step(w, t);
            for (std::size_t k = 0; k < m_wires.computed(); ++k) {
                std::span<T> slopes = sensitivity(t, k);
                kernel::clear(slopes);
                kernel::clear(m_dv);
                m_dv[k] = 1;
                m_step.backward(w, m_z.data(), m_dv.data(), m_dz.data(), slopes.data());
                add_feedback(data, rows, t, slopes);
                if (k < m_wires.outputs && data.use_of(rows, rows.first + t, k).scored) {
                    std::span<T> sum{m_slope_sums.data() + (k * m_size), m_size};
                    kernel::add(sum, slopes, m_carried, sum);
                    visit(std::span<const T>{sum}, static_cast<T>(data.root_weights[rows.first + t]));
                }
            }
        }
    }

private:
    /// The chain rule through each regressor that the model itself computed.
    void add_feedback(const windowed_records& data, const window& rows, std::size_t t, std::span<T> slopes) {
        for (std::size_t j = 0; j < m_wires.taps.size(); ++j) {
            const auto [channel, lag] = m_wires.taps[j];
            if (lag > t || m_wires.is_input(channel)) {
                continue;
            }
            const bool is_error = channel >= m_wires.first_error();
            const std::size_t source = is_error ? channel - m_wires.first_error() : channel;
            const bool shown = source < m_wires.outputs && data.use_of(rows, rows.first + t - lag, source).shown;
            if (shown == is_error) { // A measurement is a constant, and so is the error of a step of free run.
                kernel::add(slopes, slopes, is_error ? -m_dz[j] : m_dz[j], sensitivity(t - lag, source));
            }
        }
    }

    /// The derivatives of what step t computed for a channel. Only the latest steps are kept.
    std::span<T> sensitivity(std::size_t t, std::size_t channel) {
        const std::size_t slot = (t % (m_reach + 1) * m_wires.computed()) + channel;
        return {m_sensitivities.data() + (slot * round_up<padding>(m_size)), m_size};
    }

    T* at(buffer<T>& tape, std::size_t t) const { return tape.data() + ((m_reach + t) * m_channels); }

    static void load(const std::vector<double>& from, std::size_t row, std::size_t columns, T* to) {
        for (std::size_t k = 0; k < columns; ++k) {
            to[k] = static_cast<T>(from[(row * columns) + k]);
        }
    }

    /// The states and errors before a window are never written, and stay zero.
    void load_past(const windowed_records& data, const window& rows) {
        for (std::size_t lag = m_wires.reach(m_wires.first_error()); lag > 0; --lag) {
            T* const then = at(m_tape, 0) - (lag * m_channels);
            load(data.filled, rows.first - lag, m_wires.outputs, then);
            load(data.inputs, rows.first - lag, m_wires.inputs, then + m_wires.computed());
        }
    }

    void gather_regressors(std::size_t t) {
        for (std::size_t j = 0; j < m_offsets.size(); ++j) {
            m_z[j] = m_tape[(t * m_channels) + m_offsets[j]];
        }
    }

    /// The tape keeps only the signals, so the units' slopes are computed again when they are needed.
    void repeat_step(const T* w, std::size_t t) {
        gather_regressors(t);
        m_step.prepare(w, m_z.data());
    }

    wiring m_wires;
    transition<Net> m_step;
    T m_carried;
    std::size_t m_channels;
    std::size_t m_reach;
    std::size_t m_size;
    std::vector<std::size_t> m_offsets = m_wires.offsets_on_tape();
    buffer<T> m_tape;     // Every channel, at the steps before the window and in it.
    buffer<T> m_adjoints; // The gradient by each value on the tape.
    buffer<T> m_residuals;
    buffer<T> m_z;
    buffer<T> m_dz;
    buffer<T> m_dv;
    buffer<T> m_sums; // Of each output's errors, or on the way back of their gradients.
    buffer<T> m_sensitivities;
    buffer<T> m_slope_sums;
};

} // namespace neurite::detail::series
