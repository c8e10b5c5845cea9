#pragma once

// One step after another of a dynamic model, on inputs that have been checked.

#include <neurite/base/buffer.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/series/kalman.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/transition.hpp>
#include <neurite/series/wiring.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace neurite::detail::series {

/// With a Kalman filter, a measurement corrects the whole state. With none, it takes the place of the prediction among
/// the lagged outputs, and their difference joins the lagged errors.
template <recurrent_network Net>
class stepper {
    using T = typename Net::value_type;
    static constexpr bool differentiable = Net::architecture::is_differentiable;

public:
    using value_type = T;

    explicit stepper(const recurrent<Net>& model)
        : m_wires{model.wiring()}, m_step{model.net(), model.bypass(), {.bypass = model.lags().bypass}},
          m_bounds{model.bounds()}, m_w{joined_parameters(model)}, m_past{m_wires.starts.back()},
          m_now{m_wires.channels()}, m_z{m_wires.taps.size() + padding}, m_slopes{m_wires.computed() * m_z.size()},
          m_dv{m_wires.computed()}, m_unwanted{m_w.size()}, m_predicted{m_wires.outputs},
          m_blind{m_wires.reach(m_wires.outputs)}, m_settled{m_wires.settled_steps()} {
        model.check();
        if (model.filter() && differentiable) {
            m_filter.emplace(*model.filter(), m_wires);
        }
    }

    [[nodiscard]] std::size_t inputs() const { return m_wires.inputs; }
    [[nodiscard]] std::size_t outputs() const { return m_wires.outputs; }
    /// What the last step predicted.
    [[nodiscard]] std::span<const T> predicted() const { return m_predicted; }

    [[nodiscard]] std::span<const T> state() const {
        return {m_past.data(), m_filter ? m_wires.starts[m_wires.first_error()] : m_past.size()};
    }

    void set_state(const T* x) {
        if (m_steps == 0 || !std::equal(x, x + state().size(), m_past.data())) {
            std::copy_n(x, state().size(), m_past.data());
            m_steps = m_settled;
        }
    }

    void reset() {
        std::fill(m_past.begin(), m_past.end(), T{0});
        m_steps = 0;
        if (m_filter) {
            m_filter->reset();
        }
    }

    /// Returns what it predicted. `measured` is null in free run.
    std::span<const T> advance(const T* u, const T* measured) {
        std::copy_n(u, inputs(), m_now.data() + m_wires.computed());
        if (m_steps == 0) {
            fill_past(measured);
        }
        compute();
        std::copy_n(m_now.data(), outputs(), m_predicted.data());
        if (!m_filter) {
            feed_back(measured);
        } else if (measured != nullptr) {
            find_slopes();
            m_filter->correct(m_wires, m_slopes.data(), m_z.size(), m_steps, measured, m_now.data(), m_past.data());
        }
        for (std::size_t channel = 0; channel < m_wires.channels(); ++channel) {
            if (const std::size_t depth = m_wires.depth(channel); depth > 0) {
                std::copy_backward(past(channel), past(channel) + depth - 1, past(channel) + depth);
                *past(channel) = m_now[channel];
            }
        }
        m_steps = std::min<std::size_t>(m_steps + 1, m_settled);
        return m_predicted;
    }

    /// Prepares `for_each_slope`, and returns the outputs of a step of free run from `state()`, which it does not take.
    std::span<const T> differentiate(const T* u) {
        require_gradient<typename Net::architecture>();
        std::copy_n(u, inputs(), m_now.data() + m_wires.computed());
        compute();
        find_slopes();
        return {m_now.data(), outputs()};
    }

    /// Calls `add(row, column, slope)` for the terms of [a b; c d].
    template <std::invocable<std::size_t, std::size_t, T> Add>
    void for_each_slope(Add add) const {
        const std::size_t n = state().size();
        const auto column_of_input = [&](std::size_t channel) { return n + channel - m_wires.computed(); };
        const auto add_row = [&](std::size_t row, std::size_t channel) {
            for (std::size_t j = 0; j < (m_filter ? m_wires.network_taps : m_wires.taps.size()); ++j) {
                const wiring::tap& tap = m_wires.taps[j];
                add(row, tap.lag == 0 ? column_of_input(tap.channel) : m_wires.place(tap),
                    m_slopes[(channel * m_z.size()) + j]);
            }
        };
        for (std::size_t channel = 0; channel < (m_filter ? m_wires.first_error() : m_wires.channels()); ++channel) {
            const std::size_t newest = m_wires.starts[channel];
            for (std::size_t older = newest + 1; older < m_wires.starts[channel + 1]; ++older) {
                add(older, older - 1, T{1});
            }
            if (m_wires.depth(channel) > 0 && m_wires.is_input(channel)) {
                add(newest, column_of_input(channel), T{1});
            } else if (m_wires.depth(channel) > 0 && channel < m_wires.computed()) {
                add_row(newest, channel);
            }
            if (channel < outputs()) {
                add_row(n + channel, channel);
            }
        }
    }

private:
    T* past(std::size_t channel) { return m_past.data() + m_wires.starts[channel]; }

    void compute() {
        for (std::size_t j = 0; j < m_wires.taps.size(); ++j) {
            const auto& tap = m_wires.taps[j];
            m_z[j] = tap.lag == 0 ? m_now[tap.channel] : m_past[m_wires.place(tap)];
        }
        m_step.forward(m_w.data(), m_z.data(), m_now.data());
        for (const auto& [channel, low, high] : m_bounds) {
            m_now[channel] = std::clamp(m_now[channel], static_cast<T>(low), static_cast<T>(high));
        }
    }

    void find_slopes() {
        if constexpr (differentiable) {
            m_step.prepare(m_w.data(), m_z.data());
            for (std::size_t channel = 0; channel < m_wires.computed(); ++channel) {
                m_dv[channel] = 1;
                m_step.backward(m_w.data(), m_z.data(), m_dv.data(), m_slopes.data() + (channel * m_z.size()),
                                m_unwanted.data());
                m_dv[channel] = 0;
            }
            for (const auto& [channel, low, high] : m_bounds) {
                if (m_now[channel] == static_cast<T>(low) || m_now[channel] == static_cast<T>(high)) {
                    std::fill_n(m_slopes.data() + (channel * m_z.size()), m_z.size(), T{0});
                }
            }
        }
    }

    void fill_past(const T* measured) {
        if (m_filter) {
            m_filter->start(m_now.data() + m_wires.computed(), inputs(), m_past.data());
        }
        for (std::size_t channel = 0; channel < m_wires.first_error(); ++channel) {
            if (m_wires.is_input(channel)) {
                std::fill_n(past(channel), m_wires.depth(channel), m_now[channel]);
            } else if (measured != nullptr && channel < outputs() && !is_nan(measured[channel])) {
                std::fill_n(past(channel), m_wires.depth(channel), measured[channel]);
            }
        }
    }

    void feed_back(const T* measured) {
        for (std::size_t k = 0; k < outputs(); ++k) {
            if (measured != nullptr && !is_nan(measured[k])) {
                m_now[k] = measured[k];
            }
            m_now[m_wires.first_error() + k] = m_steps < m_blind ? T{0} : m_now[k] - m_predicted[k];
        }
    }

    wiring m_wires;
    transition<Net> m_step;
    std::optional<kalman_run<T>> m_filter;
    std::vector<channel_bounds> m_bounds;
    buffer<T> m_w;
    buffer<T> m_past;
    buffer<T> m_now;
    buffer<T> m_z;
    buffer<T> m_slopes; // Of each computed channel, by the regressors.
    buffer<T> m_dv;
    buffer<T> m_unwanted;
    buffer<T> m_predicted;
    std::size_t m_blind; // The first steps lack some of their past outputs, so their errors count as zero.
    std::size_t m_settled;
    std::size_t m_steps = 0;
};

} // namespace neurite::detail::series
