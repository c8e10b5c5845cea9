#pragma once

// A model that was trained in free run has learned nothing of what a measurement is worth. This gives it a Kalman
// filter, with the process noise under which it best predicts its records one step ahead. No process noise is among
// the choices, and that filter settles into the free run, so measurements can only help.

#include <neurite/base/scalar.hpp>
#include <neurite/series/kalman.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/stepper.hpp>
#include <neurite/tensor/linear_solve.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::series {

template <recurrent_network Net>
class filter_tuning {
    using T = typename Net::value_type;

public:
    filter_tuning(recurrent<Net> model, std::span<const recording> records)
        : m_model{std::move(model)}, m_wires{m_model.wiring()}, m_n{m_wires.computed_past()} {
        choose_pieces(records);
    }

    /// There is none if the model feeds nothing back, or its free run overflows.
    std::optional<kalman_filter> best() {
        // The variance that a step adds, over that of a measurement.
        constexpr std::array<double, 9> ratios{1e3, 30, 3, 0.3, 0.03, 3e-3, 3e-4, 1e-5, 0};
        constexpr double as_good = 1.01; // Less process noise leaves a better state for a long run.
        constexpr double hopeless = 1.5;
        if (m_n == 0 || !describe_free_run()) {
            return std::nullopt;
        }
        std::vector<double> errors(m_changes.begin(), m_changes.begin() + static_cast<std::ptrdiff_t>(m_wires.outputs));
        errors = one_step_errors(with_noise(1, errors));
        std::optional<kalman_filter> chosen;
        double least = (std::numeric_limits<double>::max)() / hopeless;
        for (const double ratio : ratios) {
            const kalman_filter filter = with_noise(ratio, errors);
            const std::vector<double> now = one_step_errors(filter);
            double mean = 1; // Geometric, so that each output counts alike.
            for (const double each : now) {
                mean *= std::pow(each, 1 / static_cast<double>(now.size()));
            }
            if (mean > hopeless * least) {
                break;
            }
            if (mean < as_good * least) {
                chosen = filter;
                errors = now;
                least = std::min<double>(least, mean);
            }
        }
        return chosen;
    }

private:
    struct piece {
        const recording* record;
        stretch rows;
    };

    static constexpr std::size_t piece_rows = 500;
    static constexpr std::size_t most_pieces = 6;
    /// Of a signal's own variance: what is added to each, so that none is zero.
    static constexpr double rounding = 1e-12;

    void choose_pieces(std::span<const recording> records) {
        std::vector<piece> all;
        std::size_t rows = 0;
        for (const recording& record : records) {
            for (const stretch& whole : unbroken_stretches(record)) {
                rows += whole.size();
                for (std::size_t first = whole.first; first < whole.end; first += piece_rows) {
                    all.push_back({&record, {first, std::min<std::size_t>(first + piece_rows, whole.end)}});
                }
            }
        }
        const std::size_t stride = 1 + (rows / (piece_rows * most_pieces));
        for (std::size_t k = 0; k < all.size(); k += stride) {
            m_pieces.push_back(all[k]);
        }
    }

    /// Runs each piece from a fresh start. It calls `visit(run, record, row, predicted)` after every step but the
    /// first few, in which the state is still being found. In free run only those few are shown their measurements.
    template <class Visit>
    void run_pieces(bool free, Visit visit) const {
        stepper<Net> run{m_model};
        std::vector<T> u(m_wires.inputs);
        std::vector<T> y(m_wires.outputs);
        const auto narrowed = [](double x) { return static_cast<T>(x); };
        for (const auto& [record, rows] : m_pieces) {
            const std::size_t unsettled =
                std::min<std::size_t>(m_wires.reach(m_wires.first_error()) + m_n, rows.size() / 2);
            run.reset();
            for (std::size_t row = rows.first; row < rows.end; ++row) {
                const bool settled = row >= rows.first + unsettled;
                std::transform(rows_of(record->inputs)[row], rows_of(record->inputs)[row] + u.size(), u.begin(),
                               narrowed);
                std::transform(rows_of(record->outputs)[row], rows_of(record->outputs)[row] + y.size(), y.begin(),
                               narrowed);
                const std::span<const T> predicted = run.advance(u.data(), free && settled ? nullptr : y.data());
                if (settled) {
                    visit(run, *record, row, predicted);
                }
            }
        }
    }

    /// Finds how the state is spread, and how far each signal moves in a step.
    bool describe_free_run() {
        m_model.filter().reset();
        std::vector<double> inputs;
        std::vector<double> states;
        std::vector<double> counts(m_wires.first_error());
        m_changes.assign(m_wires.first_error(), 0);
        const auto note_change = [&](std::size_t channel, double change) {
            if (!is_nan(change)) {
                m_changes[channel] += change * change;
                ++counts[channel];
            }
        };
        run_pieces(true, [&](const stepper<Net>& run, const recording& record, std::size_t row, auto /*predicted*/) {
            const std::size_t before = row > 0 ? row - 1 : 0;
            for (std::size_t k = 0; k < m_wires.outputs; ++k) {
                note_change(k, record.outputs(row, k) - record.outputs(before, k));
            }
            for (std::size_t k = m_wires.outputs; k < m_wires.computed() && !states.empty(); ++k) {
                const std::size_t place = m_wires.starts[k];
                note_change(k, static_cast<double>(run.state()[place]) - states[states.size() - m_n + place]);
            }
            for (std::size_t k = 0; k < m_wires.inputs; ++k) {
                note_change(m_wires.computed() + k, record.inputs(row, k) - record.inputs(before, k));
                inputs.push_back(record.inputs(row, k));
            }
            states.insert(states.end(), run.state().begin(), run.state().begin() + static_cast<std::ptrdiff_t>(m_n));
        });
        constexpr double overflowing = 1e100;
        if (states.empty() ||
            !std::ranges::all_of(states, [](double x) { return is_finite(x) && std::abs(x) < overflowing; })) {
            return false;
        }
        for (std::size_t channel = 0; channel < m_changes.size(); ++channel) {
            m_changes[channel] = (m_changes[channel] / std::max<double>(counts[channel], 1)) + rounding;
        }
        const std::size_t rows = states.size() / m_n;
        describe_start({inputs.data(), rows, m_wires.inputs}, {states.data(), rows, m_n});
        return true;
    }

    void describe_start(const rows_view<double>& inputs, const rows_view<double>& states) {
        constexpr double widening = 4;       // A new run may start where none of these went.
        constexpr double every_way = 1e-2;   // Of a step's change: no direction is certain.
        constexpr double longest_drift = 10; // In steps, over which an input is taken to move as a random walk.
        // The ridge is as much as one row of standardised inputs, and tames those that hardly vary.
        const matrix<double> w = solve_linear(inputs, states, {.ridge = 1});
        const matrix<double> left = linear_residuals(inputs, states, w);
        m_start.start.assign(w.data(), w.data() + w.size());
        m_start.covariance.assign(m_n * m_n, 0);
        for (std::size_t row = 0; row < states.count; ++row) {
            for (std::size_t i = 0; i < m_n; ++i) {
                for (std::size_t j = 0; j < m_n; ++j) {
                    m_start.covariance[(i * m_n) + j] +=
                        widening * left(row, i) * left(row, j) / static_cast<double>(states.count);
                }
            }
        }
        for (const wiring::tap& tap : std::span{m_wires.taps}.first(m_wires.network_taps)) {
            const bool is_input = m_wires.is_input(tap.channel);
            const double lag = std::min<double>(static_cast<double>(tap.lag), longest_drift);
            m_start.unseen.push_back(is_input ? lag * m_changes[tap.channel] : 0);
            if (!is_input) {
                m_start.covariance[m_wires.place(tap) * (m_n + 1)] += every_way * m_changes[tap.channel];
            }
        }
    }

    /// Shares some mean squared one-step errors between the process and the measurements. A hidden state's share is in
    /// proportion to how far it moves in a step.
    [[nodiscard]] kalman_filter with_noise(double ratio, const std::vector<double>& errors) const {
        kalman_filter filter = m_start;
        double of_change = 0;
        for (std::size_t k = 0; k < m_wires.outputs; ++k) {
            filter.noise.push_back(errors[k] / (1 + ratio));
            filter.process.push_back(ratio * filter.noise[k]);
            of_change += filter.process[k] / m_changes[k] / static_cast<double>(m_wires.outputs);
        }
        for (std::size_t k = m_wires.outputs; k < m_wires.computed(); ++k) {
            filter.process.push_back(of_change * m_changes[k]);
        }
        return filter;
    }

    /// The mean square of each output's.
    std::vector<double> one_step_errors(const kalman_filter& filter) {
        constexpr double diverged = 1e100;
        m_model.filter() = filter;
        std::vector<double> squares(m_wires.outputs);
        std::vector<double> counts(m_wires.outputs);
        run_pieces(false, [&](const stepper<Net>& /*run*/, const recording& record, std::size_t row, auto predicted) {
            for (std::size_t k = 0; k < squares.size(); ++k) {
                if (!is_nan(record.outputs(row, k))) {
                    squares[k] += std::pow(static_cast<double>(predicted[k]) - record.outputs(row, k), 2);
                    ++counts[k];
                }
            }
        });
        for (std::size_t k = 0; k < squares.size(); ++k) {
            const double mean = squares[k] / std::max<double>(counts[k], 1);
            squares[k] = is_finite(mean) ? std::min<double>(mean + (rounding * m_changes[k]), diverged) : diverged;
        }
        return squares;
    }

    recurrent<Net> m_model;
    wiring m_wires;
    std::size_t m_n;
    std::vector<piece> m_pieces;
    std::vector<double> m_changes; // The mean square of each channel's change in a step.
    kalman_filter m_start;         // With no noise yet.
};

/// Replaces a model's filter by the best for these records.
template <recurrent_network Net>
void tune_filter(recurrent<Net>& model, std::span<const recording> records) {
    model.filter() = filter_tuning<Net>{model, records}.best();
}

} // namespace neurite::detail::series
