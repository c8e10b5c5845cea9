#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/transition.hpp>
#include <neurite/series/wiring.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

namespace neurite {

/// For small changes about a state and an input: Δx(t + 1) = a Δx(t) + b Δu(t), and Δy(t) = c Δx(t) + d Δu(t).
template <scalar T>
struct linearisation {
    matrix<T> a;
    matrix<T> b;
    matrix<T> c;
    matrix<T> d;
};

/// Runs a copy of a dynamic model, a step at a time and with no allocation. It starts with its states at zero, and as
/// if the first inputs and outputs that it is given had always held.
template <recurrent_network Net>
class simulator {
    using T = typename Net::value_type;

public:
    /// @throws error if the model's parts do not fit together.
    explicit simulator(const recurrent<Net>& model)
        : m_wires{model.wiring()}, m_step{model.net(), model.bypass(), {.bypass = model.lags().bypass}},
          m_w{detail::joined_parameters(model)}, m_past{m_wires.starts.back()}, m_now{m_wires.channels()},
          m_z{m_wires.taps.size() + detail::padding}, m_predicted{m_wires.outputs}, m_measured{m_wires.outputs},
          m_blind{m_wires.reach(m_wires.outputs)} {
        model.check();
    }

    /// The outputs for these inputs, in free run. The span holds until the next step.
    /// @throws error if the number of inputs is wrong.
    template <sample U>
    std::span<const T> step(const U& inputs) {
        read(inputs, m_wires.inputs, now(m_wires.computed()), "the inputs");
        return advance(false);
    }
    /// The same for a braced list.
    template <std::size_t N>
    std::span<const T> step(const T (&inputs)[N]) {
        return step(std::span<const T, N>{inputs});
    }
    /// For a model with no inputs.
    std::span<const T> step() { return step(std::span<const T>{}); }

    /// Takes a step whose outputs were measured, and returns what it had predicted for them. A NaN is an output that
    /// was not measured.
    /// @throws error if the number of inputs or of outputs is wrong.
    template <sample U, sample Y>
    std::span<const T> observe(const U& inputs, const Y& outputs) {
        read(inputs, m_wires.inputs, now(m_wires.computed()), "the inputs");
        read(outputs, m_wires.outputs, m_measured.data(), "the outputs");
        return advance(true);
    }
    /// The same for braced lists.
    template <std::size_t N, std::size_t M>
    std::span<const T> observe(const T (&inputs)[N], const T (&outputs)[M]) {
        return observe(std::span<const T, N>{inputs}, std::span<const T, M>{outputs});
    }

    /// The past of each output, the hidden states, and the past of each input. A past runs from lag 1 to the longest.
    [[nodiscard]] std::span<const T> state() const { return {m_past.data(), m_wires.starts[m_wires.first_error()]}; }

    /// Goes on from this state, with no past errors.
    /// @throws error if its length is not that of `state()`.
    template <sample S>
    void set_state(const S& x) {
        const std::size_t size = state().size();
        read(x, size, m_past.data(), "the state");
        std::fill(m_past.begin() + size, m_past.end(), T{0});
        m_steps = m_blind + 1;
    }

    /// Starts again.
    void reset() {
        std::fill(m_past.begin(), m_past.end(), T{0});
        m_steps = 0;
    }

    /// The derivatives of a step of free run from `state()` with these inputs. It takes no step.
    /// @throws error if the number of inputs is wrong.
    template <sample U>
    [[nodiscard]] linearisation<T> linearise(const U& inputs) const {
        detail::require_gradient<typename Net::architecture>();
        simulator copy = *this;
        read(inputs, m_wires.inputs, copy.now(m_wires.computed()), "the inputs");
        return copy.differentiate();
    }
    /// The same for a braced list.
    template <std::size_t N>
    [[nodiscard]] linearisation<T> linearise(const T (&inputs)[N]) const {
        return linearise(std::span<const T, N>{inputs});
    }

private:
    template <sample S>
    static void read(const S& values, std::size_t count, T* to, const char* name) {
        if (const T* const from = detail::read_sample(values, count, to, name); from != to) {
            std::copy_n(from, count, to);
        }
    }

    T* now(std::size_t channel) { return m_now.data() + channel; }
    T* past(std::size_t channel) { return m_past.data() + m_wires.starts[channel]; }

    void gather_regressors() {
        for (std::size_t j = 0; j < m_wires.taps.size(); ++j) {
            const auto& tap = m_wires.taps[j];
            m_z[j] = tap.lag == 0 ? m_now[tap.channel] : m_past[m_wires.place(tap)];
        }
    }

    void fill_past(bool measured) {
        for (std::size_t channel = 0; channel < m_wires.first_error(); ++channel) {
            if (m_wires.is_input(channel)) {
                std::fill_n(past(channel), m_wires.depth(channel), m_now[channel]);
            } else if (measured && channel < m_wires.outputs && !detail::is_nan(m_measured[channel])) {
                std::fill_n(past(channel), m_wires.depth(channel), m_measured[channel]);
            }
        }
    }

    std::span<const T> advance(bool measured) {
        if (m_steps == 0) {
            fill_past(measured);
        }
        gather_regressors();
        m_step.forward(m_w.data(), m_z.data(), m_now.data());
        for (std::size_t k = 0; k < m_wires.outputs; ++k) {
            m_predicted[k] = m_now[k];
            if (measured && !detail::is_nan(m_measured[k])) {
                m_now[k] = m_measured[k];
            }
            m_now[m_wires.first_error() + k] = m_steps < m_blind ? T{0} : m_now[k] - m_predicted[k];
        }
        for (std::size_t channel = 0; channel < m_wires.channels(); ++channel) {
            if (const std::size_t depth = m_wires.depth(channel); depth > 0) {
                std::copy_backward(past(channel), past(channel) + depth - 1, past(channel) + depth);
                *past(channel) = m_now[channel];
            }
        }
        m_steps = std::min<std::size_t>(m_steps, m_blind) + 1;
        return m_predicted;
    }

    linearisation<T> differentiate() {
        const auto zeros = [](std::size_t rows, std::size_t columns) {
            auto made = detail::make_matrix<T>(rows, columns);
            std::fill_n(made.data(), made.size(), T{0});
            return made;
        };
        const std::size_t n = state().size();
        linearisation<T> slopes{zeros(n, n), zeros(n, m_wires.inputs), zeros(m_wires.outputs, n),
                                zeros(m_wires.outputs, m_wires.inputs)};
        detail::buffer<T> dv{m_wires.computed()};
        detail::buffer<T> dz{m_z.size()};
        detail::buffer<T> unwanted{m_w.size()};
        const auto add_row = [&](matrix<T>& by_state, matrix<T>& by_input, std::size_t row) {
            for (std::size_t j = 0; j < m_wires.network_taps; ++j) {
                const auto& tap = m_wires.taps[j];
                (tap.lag == 0 ? by_input(row, tap.channel - m_wires.computed()) : by_state(row, m_wires.place(tap))) +=
                    dz[j];
            }
        };
        gather_regressors();
        m_step.prepare(m_w.data(), m_z.data());
        for (std::size_t channel = 0; channel < m_wires.first_error(); ++channel) {
            const std::size_t newest = m_wires.starts[channel];
            for (std::size_t older = 1; older < m_wires.depth(channel); ++older) {
                slopes.a(newest + older, newest + older - 1) = 1;
            }
            if (m_wires.is_input(channel)) {
                if (m_wires.depth(channel) > 0) {
                    slopes.b(newest, channel - m_wires.computed()) = 1;
                }
                continue;
            }
            dv[channel] = 1;
            m_step.backward(m_w.data(), m_z.data(), dv.data(), dz.data(), unwanted.data());
            dv[channel] = 0;
            if (m_wires.depth(channel) > 0) {
                add_row(slopes.a, slopes.b, newest);
            }
            if (channel < m_wires.outputs) {
                add_row(slopes.c, slopes.d, channel);
            }
        }
        return slopes;
    }

    detail::wiring m_wires;
    detail::transition<Net> m_step;
    detail::buffer<T> m_w;
    detail::buffer<T> m_past;
    detail::buffer<T> m_now;
    detail::buffer<T> m_z;
    detail::buffer<T> m_predicted;
    detail::buffer<T> m_measured;
    std::size_t m_blind; // The first steps lack some of their past outputs, so their errors count as zero.
    std::size_t m_steps = 0;
};

/// A `narx` or a `state_space` gives its network's type.
template <recurrent_network Net>
simulator(const recurrent<Net>&) -> simulator<Net>;

/// The outputs for each row of inputs. The first rows, whose outputs `history` gives, set the state and are returned as
/// they were measured; the rest are simulated. For a model with no inputs, give rows of no columns.
/// @throws error if the columns do not suit the model, an input is not finite, or the history is the longer.
template <recurrent_network Net, rows_argument U, rows_argument Y>
matrix<typename Net::value_type> simulate(const recurrent<Net>& model, const U& inputs, const Y& history) {
    using T = typename Net::value_type;
    const detail::rows<T> u{inputs, "the inputs"};
    const detail::rows<T> y{history, "the outputs of the history"};
    u.require_columns(model.inputs(), "the inputs");
    y.require_columns(model.outputs(), "the outputs of the history");
    u.require_finite("the inputs");
    detail::require(y.count <= u.count, "the history has ", y.count, " rows, but the inputs, which include it, have ",
                    u.count);
    simulator<Net> run{model};
    auto out = detail::make_matrix<T>(u.count, y.columns);
    for (std::size_t t = 0; t < u.count; ++t) {
        const std::span<const T> now{u[t], u.columns};
        const auto predicted = t < y.count ? run.observe(now, std::span<const T>{y[t], y.columns}) : run.step(now);
        for (std::size_t k = 0; k < y.columns; ++k) {
            out(t, k) = t < y.count && !detail::is_nan(y[t][k]) ? y[t][k] : predicted[k];
        }
    }
    return out;
}

/// The same with no history.
template <recurrent_network Net, rows_argument U>
matrix<typename Net::value_type> simulate(const recurrent<Net>& model, const U& inputs) {
    return simulate(model, inputs, detail::make_matrix<typename Net::value_type>(0, model.outputs()));
}

} // namespace neurite
