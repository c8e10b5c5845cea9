#pragma once

// Choices that linear regression settles in an instant: the order of an autoregression, and each input's dead time.

#include <neurite/series/linear_start.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/wiring.hpp>
#include <neurite/tensor/linear_solve.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail {

/// Compares ARX models of one output on the same rows.
class arx_comparison {
public:
    /// No lag will be longer than `reach`.
    arx_comparison(const recording& record, std::size_t reach)
        : m_data{{&record, 1}, {reaching(reach, record.inputs.shape()[1]), 0}, {}} {
        constexpr std::size_t most_rows = 3000;
        if (m_data.errors > 0) {
            m_rows = regression_rows(m_data, 1, 0, 0, most_rows);
        }
    }

    [[nodiscard]] std::size_t rows() const { return m_rows.size(); }

    /// Minus twice the log likelihood, up to a constant, plus `penalty` for each regressor: 2 gives Akaike's criterion.
    /// @pre There are rows.
    [[nodiscard]] double criterion(const lags& read, double penalty) const {
        constexpr double rounding = 1e-24;
        const wiring wires{read, 0};
        const regression fit = arx_regression(m_data, wires, m_rows);
        const auto left = linear_residuals(fit.inputs(), fit.targets(), fit.solve());
        const auto count = static_cast<double>(rows());
        const double mean_square = kernel::dot(left.data(), left.data(), left.size()) / count;
        return (count * std::log(mean_square + rounding)) + (penalty * static_cast<double>(wires.network_taps));
    }

private:
    static lags reaching(std::size_t reach, std::size_t inputs) {
        return {.outputs = {{reach}}, .inputs = std::vector<std::vector<std::size_t>>(inputs)};
    }

    windowed_records m_data;
    std::vector<std::size_t> m_rows;
};

/// The order, up to `most`, of the autoregression with the least Akaike criterion.
inline std::size_t autoregression_order(const recording& record, std::size_t most) {
    const arx_comparison models{record, std::max<std::size_t>(most, 1)};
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
inline std::vector<std::size_t> dead_times(const recording& record) {
    constexpr std::size_t longest_delay = 200;
    constexpr std::size_t order = 4;
    const std::size_t inputs = record.inputs.shape()[1];
    const std::size_t most =
        std::min<std::size_t>(longest_delay / std::max<std::size_t>(inputs / 4, 1), record.rows() / 8);
    const arx_comparison models{record, most + order};
    std::vector<std::size_t> delays(inputs);
    if (models.rows() < 3 * order * (inputs + 1)) {
        return delays;
    }
    const double penalty = std::log(static_cast<double>(models.rows()));
    // Other inputs are read at one lag each where there are many, which keeps the regressions small.
    const std::size_t others = inputs <= order ? order : 1;
    lags read{.outputs = {lags_from(1, order)}, .inputs = {inputs, lags_from(0, others)}};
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
        read.inputs[k] = lags_from(first, others);
    }
    return delays;
}

} // namespace neurite::detail
