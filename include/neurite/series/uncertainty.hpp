#pragma once

// How a model's error grows with the steps ahead. The shape of the curve comes from runs over the whole record, and the
// held-out rows say how much worse new rows are.

#include <neurite/base/scalar.hpp>
#include <neurite/series/blend.hpp>
#include <neurite/series/error_curve.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/season.hpp>
#include <neurite/series/selection.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail::series {

/// The sequence that never falls and is nearest to some weighted values, by pooling adjacent violators.
inline std::vector<double> isotonic(const std::vector<double>& values, const std::vector<double>& weights) {
    struct pool {
        double sum, weight;
        std::size_t size;
    };
    std::vector<pool> pools;
    for (std::size_t k = 0; k < values.size(); ++k) {
        pool last{weights[k] * values[k], weights[k], 1};
        for (; !pools.empty() && pools.back().sum * last.weight >= last.sum * pools.back().weight; pools.pop_back()) {
            last = {last.sum + pools.back().sum, last.weight + pools.back().weight, last.size + pools.back().size};
        }
        pools.push_back(last);
    }
    std::vector<double> fitted;
    for (const pool& each : pools) {
        fitted.insert(fitted.end(), each.size, each.weight > 0 ? each.sum / each.weight : 0);
    }
    return fitted;
}

class uncertainty {
public:
    /// It refers to all that it is given. `found` has the members of all the targets.
    uncertainty(const split_records& records, const search_result& found, std::size_t horizon)
        : m_records{records}, m_found{found} {
        constexpr double farthest = 1e7;
        constexpr double spacing = 1.3;
        constexpr std::size_t short_run = 32;
        constexpr std::size_t longest_run = 4000;
        while (m_steps.back() < farthest) {
            m_steps.push_back(std::ceil(spacing * m_steps.back()));
        }
        std::size_t history = 1;
        for (const series_member& each : found.final) {
            history = std::max<std::size_t>(history, each.least_history() + (each.system.filter() ? short_run / 4 : 0));
        }
        const std::size_t length = std::clamp<std::size_t>(longest_of(records.all).rows() / 2, 1, longest_run);
        for (const run_plan& plan :
             {run_plan{std::min<std::size_t>(short_run, length), 1, 400, history}, run_plan{length, 1, 16, history}}) {
            tally(free_runs{records.all, plan}, found.final, m_seen);
        }
        const run_plan held =
            records.inputs() == 0 ? run_plan{horizon, 1, 400, history} : run_plan{length, 1, 16, history};
        tally(free_runs{records, held}, found.chosen, m_held);
        m_history = history;
    }

    /// `own` is what was found for that target.
    [[nodiscard]] error_curve of_target(std::size_t k, const search_result& own) const {
        constexpr double trust =
            0.6; // In the held-out errors, which are few, and of a model that had learned from less.
        constexpr double most_parameters = 8; // Weight decay holds the rest of a network's.
        constexpr double students_widening = 1.25;
        const auto rows = static_cast<double>(measured_rows(m_records.all, m_history) + 2);
        std::vector<double> variances = own.has_innovations ? from_innovations(k, own, rows) : from_runs(k, own, rows);
        double held = 0;
        double expected = 0;
        for (std::size_t band = 0; band < m_steps.size(); ++band) {
            held += m_held[k][band].squares / variances[band];
            expected += m_held[k][band].count;
        }
        const double errors = independent_errors(k, own, rows);
        const double parameters = std::min<double>(own.parameters, std::min<double>(most_parameters, errors / 2));
        const double optimism = (errors + parameters) / (errors - parameters);
        const double worse = std::max<double>(optimism, 1 + (trust * ((held / std::max<double>(expected, 1)) - 1)));
        const std::vector<double> apart = own.has_innovations ? disagreement(k) : std::vector<double>(m_steps.size());
        // A spread from few errors is widened, as Student's t is.
        const double widening = 1 + (students_widening / std::max<double>(errors, 2));
        error_curve curve{.steps = m_steps};
        for (std::size_t band = 0; band < m_steps.size(); ++band) {
            curve.spreads.push_back(std::max<double>(widening * std::sqrt((worse * variances[band]) + apart[band]),
                                                     curve.spreads.empty() ? 0 : curve.spreads.back()));
        }
        return curve;
    }

private:
    /// The steps over which a linear model is run on, before its line is taken to go on as it is.
    static constexpr std::size_t simulated = 3000;

    /// The errors from one of `m_steps` to the next.
    struct band_errors {
        double squares = 0;
        double count = 0;

        [[nodiscard]] double mean() const { return (squares / std::max<double>(count, 1)) + exact; }
    };
    using errors_by_target = std::vector<std::vector<band_errors>>;

    void tally(const free_runs& runs, std::span<const series_member> members, errors_by_target& into) const {
        into.resize(runs.outputs(), std::vector<band_errors>(m_steps.size()));
        const std::vector<double> predicted = runs.predictions(members);
        std::size_t at = 0;
        for (const free_runs::run& run : runs.runs()) {
            for (std::size_t ahead = 1, band = 0; ahead <= run.rows.size(); ++ahead) {
                band += static_cast<double>(ahead) > m_steps[band] ? 1U : 0U;
                for (std::size_t k = 0; k < runs.outputs(); ++k, ++at) {
                    if (!is_nan(runs.truth()[at])) {
                        into[k][band].squares += std::pow(predicted[at] - runs.truth()[at], 2);
                        ++into[k][band].count;
                    }
                }
            }
        }
    }

    /// Those of a free run are alike from one step to the next.
    [[nodiscard]] double independent_errors(std::size_t k, const search_result& own, double rows) const {
        if (own.has_innovations || m_records.inputs() == 0) {
            return rows;
        }
        constexpr std::size_t long_run = 4000;
        const free_runs runs{m_records.all, {long_run, long_run, 4, m_history}};
        const std::vector<double> residuals = runs.residuals(runs.predictions(m_found.final), k);
        return std::max<double>(effective_count(residuals), 1) * rows / static_cast<double>(residuals.size() + 1);
    }

    /// How much of one step's news is in each later forecast: the ψ of Box and Jenkins, from ψ₀ = 1.
    [[nodiscard]] std::vector<double> response_to_news(std::size_t k, std::size_t steps) const {
        blend_stepper plain{m_found.final};
        const std::vector<double> inputs(m_records.inputs());
        std::vector<double> measured(m_records.outputs());
        plain.set_state(plain.state().data());
        blend_stepper surprised = plain;
        std::ranges::copy(plain.advance(inputs.data(), nullptr), measured.begin());
        ++measured[k];
        surprised.advance(inputs.data(), measured.data());
        std::vector<double> psi{1};
        while (psi.size() < steps) {
            psi.push_back(surprised.advance(inputs.data(), nullptr)[k] - plain.advance(inputs.data(), nullptr)[k]);
        }
        return psi;
    }

    /// The variance among the members' forecasts from the end of the longest record, at each of `m_steps`.
    [[nodiscard]] std::vector<double> disagreement(std::size_t k) const {
        const recording& record = longest_of(m_records.all);
        const double* const inputs = rows_of(record.inputs)[record.rows() - 1];
        blend_stepper run{m_found.final};
        run.observe(record,
                    {record.rows() - std::min<std::size_t>(record.rows(), free_runs::longest_history), record.rows()});
        std::vector<double> variances;
        for (std::size_t step = 1; m_steps[variances.size()] <= simulated; ++step) {
            const double mean = run.advance(inputs, nullptr)[k];
            if (static_cast<double>(step) == m_steps[variances.size()]) {
                variances.push_back(run.variance_about(mean, k));
            }
        }
        const std::size_t last = variances.size() - 1;
        const double slope =
            std::max<double>(std::sqrt(variances[last]) - std::sqrt(variances[last / 2]), 0) / m_steps[last];
        while (variances.size() < m_steps.size()) {
            variances.push_back(
                std::pow(std::sqrt(variances[last]) + (slope * (m_steps[variances.size()] - m_steps[last])), 2));
        }
        return variances;
    }

    /// σ² Σ ψ² for the news, and σ² (Σ ψ)² / n for the estimate of the constant. Where the runs have errors enough to
    /// say otherwise, they prevail.
    [[nodiscard]] std::vector<double> from_innovations(std::size_t k, const search_result& own, double rows) const {
        constexpr double prior_errors = 30; // What the formula is worth.
        const std::vector<double> psi = response_to_news(k, simulated);
        double last_sum = 0;
        double last_squares = 0;
        for (const double each : std::span{psi}.last(simulated / 4)) {
            last_sum += each / (simulated / 4.0);
            last_squares += each * each / (simulated / 4.0);
        }
        std::vector<double> variances;
        double sum = 0;
        double squares = 0;
        double scale = m_seen[k][0].mean();
        std::size_t summed = 0;
        for (std::size_t band = 0; band < m_steps.size(); ++band) {
            for (; summed < psi.size() && static_cast<double>(summed) < m_steps[band]; ++summed) {
                sum += psi[summed];
                squares += psi[summed] * psi[summed];
            }
            const double beyond = m_steps[band] - static_cast<double>(summed);
            const double news = squares + (beyond * last_squares);
            const double constant = own.constant_share * (sum + (beyond * last_sum));
            const double errors = m_seen[k][band].count > 0 ? rows / m_steps[band] : 0;
            scale = ((errors * m_seen[k][band].mean() / news) + (prior_errors * scale)) / (errors + prior_errors);
            variances.push_back(scale * (news + (constant * constant / rows)));
        }
        return variances;
    }

    /// The runs' errors, which are taken never to fall. Past the longest run they stay as they are, unless the model
    /// integrates: then they go on growing as they did, and the error of its drift adds up too.
    [[nodiscard]] std::vector<double> from_runs(std::size_t k, const search_result& own, double rows) const {
        std::vector<double> means;
        std::vector<double> counts;
        for (std::size_t band = 0; band == 0 || m_seen[k][band].count > 0; ++band) {
            means.push_back(m_seen[k][band].mean());
            counts.push_back(m_seen[k][band].count + 1);
        }
        std::vector<double> variances = isotonic(means, counts);
        const std::size_t last = variances.size() - 1;
        const double settled = variances[last];
        const double growth = own.integrates ? (settled - variances[last * 3 / 4]) / m_steps[last] : 0;
        variances.resize(m_steps.size(), settled);
        const double errors = independent_errors(k, own, rows);
        const double slope_variance = 12 * settled / errors / (rows * rows); // Of a line that is fitted to the errors.
        const double drift = own.integrates ? 3 * slope_variance : 0;        // The gain and the lag are unsure too.
        for (std::size_t band = 0; band < m_steps.size(); ++band) {
            const double beyond = std::max<double>(m_steps[band] - m_steps[last], 0);
            variances[band] += (growth * beyond) + (drift * m_steps[band] * m_steps[band]);
        }
        return variances;
    }

    const split_records& m_records;
    const search_result& m_found;
    std::vector<double> m_steps{1};
    std::size_t m_history = 1;
    errors_by_target m_seen;
    errors_by_target m_held;
};

} // namespace neurite::detail::series
