#pragma once

// A trend, a season or an integrator is learned as differences, and the model of those is then turned into one of the
// signals themselves. Its poles on the unit circle are thus exact, and all the others can be held inside.

#include <neurite/series/blend.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/stability.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::series {

inline lag_polynomial product(const lag_polynomial& p, const lag_polynomial& q) {
    lag_polynomial made(p.size() + q.size() - 1);
    for (std::size_t j = 0; j < p.size(); ++j) {
        for (std::size_t k = 0; k < q.size() && p[j] != 0; ++k) {
            made[j + k] += p[j] * q[k];
        }
    }
    return made;
}

/// 1 - c Bˡᵃᵍ.
inline lag_polynomial difference(std::size_t lag, double c = 1) {
    lag_polynomial made(lag + 1);
    made.front() = 1;
    made.back() = -c;
    return made;
}

/// The filters through which a model sees the signals.
struct differencing {
    lag_polynomial outputs{1};
    lag_polynomial inputs{1};
    /// What the filtered outputs are divided by, to be of about unit size again.
    double unit = 1;

    [[nodiscard]] bool integrates() const { return outputs.size() > 1; }

    /// Where a term is missing, so is the result.
    [[nodiscard]] std::vector<recording> of(std::span<const recording> records) const {
        std::vector<recording> all;
        for (const recording& record : records) {
            const std::size_t lost = std::min<std::size_t>(outputs.size() - 1, record.rows());
            recording& made = all.emplace_back();
            made.inputs = filtered(record.inputs, inputs, 1, lost);
            made.outputs = filtered(record.outputs, outputs, unit, lost);
        }
        return all;
    }

private:
    static matrix<double> filtered(const matrix<double>& from, const lag_polynomial& filter, double unit,
                                   std::size_t lost) {
        const std::size_t columns = from.shape()[1];
        auto made = make_matrix<double>(from.shape()[0] - lost, columns);
        std::fill_n(made.data(), made.size(), 0.0);
        for (std::size_t lag = 0; lag < filter.size(); ++lag) {
            for (std::size_t k = 0; k < made.size() && filter[lag] != 0; ++k) {
                made.data()[k] += filter[lag] / unit * from.data()[k + ((lost - lag) * columns)];
            }
        }
        return made;
    }
};

/// The root of the mean square of some records' outputs, which is never quite 0.
inline double spread_of(std::span<const recording> records) {
    constexpr double least = 1e-9;
    double squares = 0;
    double count = 0;
    for (const recording& record : records) {
        for (const double y : std::span{record.outputs.data(), record.outputs.size()}) {
            squares += is_nan(y) ? 0 : y * y;
            count += is_nan(y) ? 0 : 1;
        }
    }
    return std::max<double>(std::sqrt(squares / std::max<double>(count, 1)), least);
}

/// Folds the filters into the weights of a model of differences. Taps that come to have no weight are left out.
class integration {
public:
    integration(const series_system& inner, const differencing& filter, bool keep_errors)
        : m_inner{inner}, m_wires{inner.wiring()}, m_filter{filter}, m_units{inner.net().widths()[1]} {
        for (std::size_t j = 0; j < (keep_errors ? m_wires.taps.size() : m_wires.network_taps); ++j) {
            const std::size_t channel = m_wires.taps[j].channel;
            const bool is_error = channel >= m_wires.first_error();
            const lag_polynomial plain{1};
            const lag_polynomial& through = channel < m_wires.outputs   ? filter.outputs
                                            : m_wires.is_input(channel) ? filter.inputs
                                                                        : plain;
            for (std::size_t lag = 0; lag < through.size(); ++lag) {
                add_tap(j, lag, through[lag] / (channel < m_wires.outputs || is_error ? filter.unit : 1));
            }
        }
        for (std::size_t k = 0; k < m_wires.outputs; ++k) {
            for (std::size_t lag = 1; lag < filter.outputs.size(); ++lag) {
                weights_of(k, lag)[m_units + k] -= filter.outputs[lag];
            }
        }
        std::erase_if(m_taps, [&](const auto& tap) {
            const bool is_state = tap.first.first >= m_wires.outputs && tap.first.first < m_wires.computed();
            return !is_state && std::ranges::all_of(tap.second, [](double w) { return w == 0; });
        });
        if (m_taps.empty() || m_taps.begin()->first.first >= m_wires.first_error()) {
            weights_of(0, 1); // A network needs an input.
        }
    }

    [[nodiscard]] series_system system() const {
        const lags read = outer_lags();
        const wiring wires{read, m_wires.states};
        series_system made{series_network{widths{wires.network_taps, m_units, wires.computed()}, init::zeros{}}, read,
                           wires.states};
        double* net = made.net().data();
        double* bypass = made.bypass().data();
        for (const auto& [tap, weights] : m_taps) {
            net = std::copy_n(weights.data(), tap.first < wires.first_error() ? m_units : 0, net);
            bypass = std::copy_n(weights.data() + m_units, wires.computed(), bypass);
        }
        net = std::ranges::copy(m_inner.net().layer_parameters<0>().biases, net).out;
        copy_in_units(m_inner.net().layer_parameters<1>().all, net);
        copy_in_units(m_inner.bypass().layer_parameters<0>().biases, bypass);
        return made;
    }

private:
    /// To each unit, and then to each computed channel.
    std::vector<double>& weights_of(std::size_t channel, std::size_t lag) {
        return m_taps.try_emplace({channel, lag}, m_units + m_wires.computed()).first->second;
    }

    [[nodiscard]] double unit_of(std::size_t channel) const { return channel < m_wires.outputs ? m_filter.unit : 1; }

    void add_tap(std::size_t j, std::size_t later, double factor) {
        if (factor == 0) {
            return;
        }
        std::vector<double>& weights = weights_of(m_wires.taps[j].channel, m_wires.taps[j].lag + later);
        for (std::size_t unit = 0; unit < m_units && j < m_wires.network_taps; ++unit) {
            weights[unit] += factor * m_inner.net().data()[(j * m_units) + unit];
        }
        for (std::size_t k = 0; k < m_wires.computed(); ++k) {
            weights[m_units + k] += factor * unit_of(k) * m_inner.bypass().data()[(j * m_wires.computed()) + k];
        }
    }

    /// Of rows that have a weight for each computed channel.
    void copy_in_units(std::span<const double> rows, double* to) const {
        for (std::size_t k = 0; k < rows.size(); ++k) {
            to[k] = unit_of(k % m_wires.computed()) * rows[k];
        }
    }

    [[nodiscard]] lags outer_lags() const {
        lags read;
        read.outputs.resize(m_wires.outputs);
        read.inputs.resize(m_wires.inputs);
        read.errors.resize(m_wires.outputs);
        for (const auto& each : m_taps) {
            const auto [channel, lag] = each.first;
            if (channel < m_wires.outputs) {
                read.outputs[channel].push_back(lag);
            } else if (m_wires.is_input(channel)) {
                read.inputs[channel - m_wires.computed()].push_back(lag);
            } else if (channel >= m_wires.first_error()) {
                read.errors[channel - m_wires.first_error()].push_back(lag);
            }
        }
        return read;
    }

    const series_system& m_inner;
    wiring m_wires;
    const differencing& m_filter;
    std::size_t m_units;
    std::map<std::pair<std::size_t, std::size_t>, std::vector<double>> m_taps; // By channel and lag.
};

} // namespace neurite::detail::series
