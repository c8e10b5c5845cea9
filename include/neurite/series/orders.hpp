#pragma once

// Choices that linear regression settles in an instant: the order of an autoregression, and each input's dead time.

#include <neurite/series/holdout.hpp>
#include <neurite/series/linear_start.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/wiring.hpp>
#include <neurite/tensor/linear_solve.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail::series {

/// For so many signals.
inline std::vector<std::vector<std::size_t>> no_lags(std::size_t count) {
    return std::vector<std::vector<std::size_t>>(count);
}

/// Compares ARX models on the same rows.
class arx_comparison {
public:
    /// No lag will be longer than `reach`.
    arx_comparison(std::span<const recording> records, std::size_t reach)
        : m_outputs{records.front().outputs.shape()[1]},
          m_data{records,
                 {{.outputs = {m_outputs, {reach}}, .inputs = no_lags(records.front().inputs.shape()[1])}, 0},
                 {}} {
        constexpr std::size_t most_rows = 3000;
        if (measured_rows(records, reach) > 0) {
            m_rows = regression_rows(m_data, m_outputs, 0, 0, most_rows);
        }
    }

    [[nodiscard]] std::size_t rows() const { return m_rows.size(); }

    /// Minus twice the log likelihood, up to a constant, plus `penalty` for each weight: 2 gives Akaike's criterion.
    /// @pre There are rows.
    [[nodiscard]] double criterion(const lags& read, double penalty) const {
        const wiring wires{read, 0};
        const regression fit = arx_regression(m_data, wires, m_rows);
        const auto left = linear_residuals(fit.inputs(), fit.targets(), fit.solve());
        const auto count = static_cast<double>(rows());
        double sum = 0;
        for (std::size_t k = 0; k < m_outputs; ++k) {
            double squares = 0;
            for (std::size_t row = 0; row < rows(); ++row) {
                squares += left(row, k) * left(row, k);
            }
            sum += (count * std::log((squares / count) + exact)) + (penalty * static_cast<double>(wires.network_taps));
        }
        return sum;
    }

private:
    std::size_t m_outputs;
    windowed_records m_data;
    std::vector<std::size_t> m_rows;
};

/// The order, up to `most`, of the autoregression with the least Akaike criterion.
inline std::size_t autoregression_order(std::span<const recording> records, std::size_t most) {
    const arx_comparison models{records, std::max<std::size_t>(most, 1)};
    std::size_t best = 1;
    double least = 0;
    for (std::size_t order = 1; order <= most && 3 * order < models.rows(); order += 1 + (order / 6)) {
        const double now = models.criterion({.outputs = {lags_from(1, order)}}, 2);
        if (order == 1 || now < least) {
            best = order;
            least = now;
        }
    }
    return best;
}

/// For each input in turn, slides a few lags to where they predict best, and then drops the first of them while they
/// add nothing by the Bayesian information criterion.
inline std::vector<std::size_t> dead_times(std::span<const recording> records) {
    const recording& record = longest_of(records);
    constexpr std::size_t longest_delay = 200;
    constexpr std::size_t order = 4;
    const std::size_t inputs = record.inputs.shape()[1];
    const std::size_t most =
        std::min<std::size_t>(longest_delay / std::max<std::size_t>(inputs / 4, 1), record.rows() / 8);
    const arx_comparison models{records, most + order};
    std::vector<std::size_t> delays(inputs);
    if (models.rows() < 3 * order * (inputs + 1)) {
        return delays;
    }
    const double penalty = std::log(static_cast<double>(models.rows()));
    // Other inputs are read at one lag each where there are many, which keeps the regressions small.
    const std::size_t others = inputs <= order ? order : 1;
    lags read{.outputs = {record.outputs.shape()[1], lags_from(1, order)}, .inputs = {inputs, lags_from(0, others)}};
    for (std::size_t turn = 0; turn < (inputs == 1 || others == 1 ? inputs : 2 * inputs); ++turn) {
        const std::size_t k = turn % inputs;
        const auto score = [&](std::size_t first, std::size_t end) {
            read.inputs[k] = lags_from(first, end - first);
            return models.criterion(read, penalty);
        };
        std::size_t first = 0;
        double least = score(0, order);
        for (std::size_t delay = order / 2; delay <= most; delay += order / 2) {
            if (const double now = score(delay, delay + order); now < least - penalty) {
                first = delay;
                least = now;
            }
        }
        const std::size_t end = first + order;
        while (first > 0 && score(first - 1, end) < score(first, end)) {
            --first;
        }
        while (first + 1 < end && score(first + 1, end) < score(first, end)) {
            ++first;
        }
        delays[k] = first;
        read.inputs[k] = lags_from(std::min<std::size_t>(first, most), others); // Within the rows' reach.
    }
    return delays;
}

/// Whether some input helps to predict a record's one output a step ahead, beyond what its own past does, by the
/// Bayesian information criterion (Granger 1969). Signals that only drift together fail this, however well one fits
/// the other.
inline bool inputs_help(std::span<const recording> records, const std::vector<std::size_t>& delays,
                        std::size_t season) {
    const std::size_t order = std::clamp<std::size_t>(longest_of(records).rows() / 16, 1, 4);
    lags own{.outputs = {lags_from(1, order)}, .inputs = no_lags(delays.size())};
    if (season > order && longest_of(records).rows() > 3 * season) {
        own.outputs[0].insert(own.outputs[0].end(), {season, season + 1});
    }
    const arx_comparison models{records,
                                std::max<std::size_t>(own.outputs[0].back(), (std::ranges::max)(delays) + order)};
    if (models.rows() == 0) {
        return true;
    }
    const double penalty = std::log(static_cast<double>(models.rows() * delays.size()));
    const double alone = models.criterion(own, penalty);
    for (std::size_t k = 0; k < delays.size(); ++k) {
        lags read = own;
        read.inputs[k] = lags_from(delays[k], std::min<std::size_t>(order + 1, 3));
        if (models.criterion(read, penalty) < alone) {
            return true;
        }
    }
    return false;
}

} // namespace neurite::detail::series
