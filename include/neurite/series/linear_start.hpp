#pragma once

// Linear models by least squares, for training to start from. Ljung (1999), "System Identification: Theory for the
// User": ARX models, and the subspace methods of chapter 10.

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/stability.hpp>
#include <neurite/series/tune_filter.hpp>
#include <neurite/series/wiring.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/linear_solve.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace neurite {
namespace detail::series {

/// A regression whose rows are appended a number at a time.
struct regression {
    std::vector<double> x;
    std::vector<double> t;
    std::size_t rows = 0;

    [[nodiscard]] rows_view<double> inputs() const { return {x.data(), rows, x.size() / rows}; }
    [[nodiscard]] rows_view<double> targets() const { return {t.data(), rows, t.size() / rows}; }
    [[nodiscard]] matrix<double> solve() const { return solve_linear(inputs(), targets()); }
};

/// More rows than this would take longer, and hardly change an ARX model.
inline constexpr std::size_t most_start_rows = 6000;

/// Up to `most` rows whose outputs were all measured, with `before` rows and `after` rows in the same stretch.
inline std::vector<std::size_t> regression_rows(const windowed_records& data, std::size_t outputs, std::size_t before,
                                                std::size_t after, std::size_t most = most_start_rows) {
    std::vector<std::size_t> rows;
    for (const window& whole : data.all) {
        for (std::size_t row = whole.first + before; row + after < whole.end; ++row) {
            if (first_non_finite(&data.outputs[row * outputs], outputs) == outputs) {
                rows.push_back(row);
            }
        }
    }
    require(!rows.empty(), "the records are too short for a linear model with these lags or states");
    if (rows.size() > most) { // At random, since even intervals could meet only some phases of a season.
        generator{}.shuffle(rows);
        rows.resize(most);
        std::ranges::sort(rows);
    }
    return rows;
}

/// A NARX model's regressors, errors aside, and its outputs.
inline regression arx_regression(const windowed_records& data, const wiring& wires, std::span<const std::size_t> rows) {
    regression made{.x = {}, .t = {}, .rows = rows.size()};
    for (const std::size_t row : rows) {
        for (const auto& [channel, lag] : std::span{wires.taps}.first(wires.network_taps)) {
            made.x.push_back(wires.is_input(channel)
                                 ? data.inputs[((row - lag) * wires.inputs) + channel - wires.computed()]
                                 : data.filled[((row - lag) * wires.outputs) + channel]);
        }
        made.t.insert(made.t.end(), &data.filled[row * wires.outputs],
                      data.filled.data() + ((row + 1) * wires.outputs));
    }
    return made;
}

/// The bypass's parameters for the least one-step error. Those of the lagged errors are zero.
inline std::vector<double> arx_start(const windowed_records& data, const wiring& wires) {
    const auto w = arx_regression(data, wires, regression_rows(data, wires.outputs, 0, 0)).solve();
    std::vector<double> bypass((wires.taps.size() + 1) * wires.outputs);
    const std::size_t weights = wires.network_taps * wires.outputs;
    std::copy_n(w.data(), weights, bypass.data());
    std::copy_n(w.data() + weights, wires.outputs, bypass.data() + bypass.size() - wires.outputs);
    return bypass;
}

/// Finds the states as the few combinations of the past that best predict the future, once the future inputs' share is
/// set aside. The model then follows by regression on them.
class subspace_start {
public:
    subspace_start(const windowed_records& data, const wiring& wires)
        : m_data{data}, m_wires{wires}, m_horizon{horizon(wires)},
          m_rows{regression_rows(data, wires.outputs, m_horizon, m_horizon, most_rows(wires))} {
        find_states();
    }

    /// The steps of past and of future.
    static std::size_t horizon(const wiring& wires) { return (2 * wires.states) + 4; }

    /// The bypass's parameters. The Kalman gain K corrects the state after a step, so the next reads the error by A K.
    [[nodiscard]] std::vector<double> bypass() const {
        const std::size_t outputs = m_wires.outputs;
        const std::size_t width = m_wires.computed();
        regression step{.x = {}, .t = {}, .rows = m_rows.size()};
        for (const std::size_t row : m_rows) {
            append_state(step.x, row);
            append_inputs(step.x, row, 1);
            append_outputs(step.t, row, 1);
            append_state(step.t, row + 1);
        }
        const auto w = step.solve();
        const auto left = linear_residuals(step.inputs(), step.targets(), w);
        regression correction{.x = {}, .t = {}, .rows = m_rows.size()};
        for (std::size_t row = 0; row < m_rows.size(); ++row) {
            const double* const residuals = left.data() + (row * width);
            correction.x.insert(correction.x.end(), residuals, residuals + outputs);
            correction.t.insert(correction.t.end(), residuals + outputs, residuals + width);
        }
        const auto gain = correction.solve();
        std::vector<double> all(w.data(), w.data() + (m_wires.network_taps * width));
        for (std::size_t error = 0; error < outputs; ++error) {
            for (std::size_t k = 0; k < width; ++k) {
                double sum = 0;
                for (std::size_t state = 0; state < m_wires.states; ++state) {
                    sum += gain(error, state) * w(state, k);
                }
                all.push_back(sum);
            }
        }
        all.insert(all.end(), w.data() + w.size() - width, w.data() + w.size());
        return all;
    }

private:
    /// The weak modes show only in many rows, and a network does not easily find those that the start has missed.
    static std::size_t most_rows(const wiring& wires) {
        constexpr std::size_t most = 30'000;
        constexpr std::size_t most_products = 120'000'000;
        const std::size_t columns = horizon(wires) * (wires.outputs + (2 * wires.inputs));
        return std::clamp(most_products / columns / columns, most_start_rows, most);
    }

    void append_outputs(std::vector<double>& to, std::size_t first, std::size_t count) const {
        const double* const from = m_data.filled.data() + (first * m_wires.outputs);
        to.insert(to.end(), from, from + (count * m_wires.outputs));
    }

    /// Each input is taken after its dead time.
    void append_inputs(std::vector<double>& to, std::size_t first, std::size_t count) const {
        for (std::size_t row = first; row < first + count; ++row) {
            for (std::size_t k = 0; k < m_wires.inputs; ++k) {
                to.push_back(m_data.inputs[((row - m_wires.depth(m_wires.computed() + k)) * m_wires.inputs) + k]);
            }
        }
    }

    void append_past(std::vector<double>& to, std::size_t row) const {
        append_outputs(to, row - m_horizon, m_horizon);
        append_inputs(to, row - m_horizon, m_horizon);
    }

    void append_state(std::vector<double>& to, std::size_t row) const {
        std::vector<double> past;
        append_past(past, row);
        for (std::size_t state = 0; state < m_wires.states; ++state) {
            to.push_back(std::inner_product(past.begin(), past.end(), &m_combinations[state * past.size()], 0.0));
        }
    }

    /// The states are the leading principal components of the past's share of the future, each of mean square 1.
    void find_states() {
        regression ahead{.x = {}, .t = {}, .rows = m_rows.size()};
        for (const std::size_t row : m_rows) {
            append_past(ahead.x, row);
            append_inputs(ahead.x, row, m_horizon);
            append_outputs(ahead.t, row, m_horizon);
        }
        const auto w = ahead.solve();
        const std::size_t past = m_horizon * (m_wires.outputs + m_wires.inputs);
        const std::size_t future = m_horizon * m_wires.outputs;
        std::vector<double> shares(future * ahead.rows);
        for (std::size_t row = 0; row < ahead.rows; ++row) {
            for (std::size_t j = 0; j < past; ++j) {
                for (std::size_t k = 0; k < future; ++k) {
                    shares[(k * ahead.rows) + row] += ahead.inputs()[row][j] * w(j, k);
                }
            }
        }
        std::vector<double> directions(future * future);
        const blas::one_thread single;
        blas::add_gram(directions.data(), future, shares.data(), ahead.rows, ahead.rows);
        const auto powers = blas::eigen(directions.data(), future);
        constexpr double rounding = 1e-14; // A component with less of the first one's power is not in the data.
        m_combinations.resize(m_wires.states * past);
        for (std::size_t state = 0; state < m_wires.states; ++state) {
            const std::size_t k = future - 1 - state;
            if (!(powers[k] > rounding * powers[future - 1])) {
                break;
            }
            const double size = std::sqrt(powers[k] / static_cast<double>(ahead.rows));
            for (std::size_t j = 0; j < past; ++j) {
                m_combinations[(state * past) + j] =
                    std::inner_product(&w(j, 0), &w(j, 0) + future, &directions[k * future], 0.0) / size;
            }
        }
    }

    const windowed_records& m_data;
    const wiring& m_wires;
    std::size_t m_horizon;
    std::vector<std::size_t> m_rows;
    std::vector<double> m_combinations;
};

/// Fits the bypass by least squares, with its poles within a radius, and silences the network.
template <recurrent_network Net>
void start_bypass(recurrent<Net>& model, std::span<const recording> records, double largest_pole) {
    using T = typename Net::value_type;
    const wiring wires = model.wiring();
    const windowed_records data{records, wires, {.warm_up = 0}};
    auto w = wires.states == 0 ? arx_start(data, wires) : subspace_start{data, wires}.bypass();
    stabilise(w, wires, largest_pole);
    std::transform(w.begin(), w.end(), model.bypass().data(), [](double each) { return static_cast<T>(each); });
    std::ranges::fill(model.net().template layer_parameters<Net::depth - 1>().all, T{0});
    model.filter().reset();
}

} // namespace detail::series

/// Makes a model linear, as a start for training: its bypass is fitted to the records by least squares and made
/// stable, and its network's last layer is set to zero.
/// @throws error if the model has no bypass, or the records do not suit it or are too short.
template <recurrent_network Net>
void start_linear(recurrent<Net>& model, std::span<const recording> records) {
    model.check();
    detail::require(model.lags().bypass, "a model with no bypass cannot start as a linear one");
    const detail::series::wiring wires = model.wiring();
    detail::require(wires.states == 0 || (wires.network_taps == wires.states + wires.inputs &&
                                          wires.taps.size() == wires.network_taps + wires.outputs),
                    "only a NARX or a state-space model can start as a linear one");
    detail::series::start_bypass(model, records, 1);
    if (wires.states > 0) {
        detail::series::tune_filter(model, records);
    }
}

/// The same on one record.
template <recurrent_network Net>
void start_linear(recurrent<Net>& model, const recording& record) {
    start_linear(model, std::span{&record, 1});
}

} // namespace neurite
