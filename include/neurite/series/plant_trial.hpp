#pragma once

// How a model of a plant is trained, and judged by its free run.

#include <neurite/series/candidate.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/nonlinearity.hpp>
#include <neurite/series/season.hpp>
#include <neurite/series/tune_filter.hpp>
#include <neurite/series/workers.hpp>
#include <neurite/table/raw_rows.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace neurite::detail::series {

class plant_trial {
public:
    /// It refers to all that it is given. `known` is the part of the records that is not held out. With a `horizon`,
    /// runs last only so long.
    plant_trial(const split_records& records, std::span<const recording> known, std::optional<std::size_t> horizon,
                const series_workers& workers)
        : m_records{records}, m_known{known}, m_workers{workers},
          m_held{records, horizon ? run_plan{*horizon, 1, most_origins} : run_plan{longest_run, 1, held_runs}},
          m_seen{known, horizon ? run_plan{*horizon, 1, most_origins} : run_plan{seen_run, 1, seen_runs}} {
        choose_windows(horizon);
    }

    [[nodiscard]] const free_runs& held() const { return m_held; }

    /// A NARX model starts from its measured lags, and needs no warm-up. The changes of an output have a shorter memory
    /// than the output has.
    [[nodiscard]] windows windows_for(const candidate& each) const {
        return {.length = each.filter.integrates() ? std::min<std::size_t>(*m_windows.length, shortest_window)
                                                   : m_windows.length,
                .warm_up = each.system.states() > 0 ? m_windows.warm_up : 0};
    }

    /// The `last` training of a network has whole windows, so that what an integrator adds up over them counts.
    void train(candidate& each, std::span<const recording> records, const training_budget& budget,
               bool last = false) const {
        const std::vector<recording> signals = each.filter.of(records);
        windows cut = windows_for(each);
        if (last && each.rules.network) {
            cut.length = m_windows.length;
        }
        each.train(signals, cut, budget);
        if (each.filter.integrates()) {
            each.remove_drift(signals, *cut.warm_up);
        }
    }

    /// Makes each what a user would get, and runs that. Few held-out rows can favour a model by luck, so its error on
    /// the others counts too, as Akaike's final prediction error. The criterion is yet to be weighted by the evidence.
    void judge(std::span<candidate> all, std::span<const recording> trained_on) const {
        m_workers.run(all.size(), [&](std::size_t k) {
            candidate& each = all[k];
            each.member = {integration{each.system, each.filter, false}.system(),
                           std::vector<double>(m_records.outputs(), 1)};
            tune_filter(each.member.system, trained_on);
            each.predicted = m_held.predictions({&each.member, 1});
            each.error = m_held.error(each.predicted);
            const double seen = m_seen.error(m_seen.predictions({&each.member, 1}));
            const bool safe =
                !each.rules.network || stays_near(each.member, longest_of(m_records.all), each.filter.integrates());
            if (!safe || !(each.error < rejected && seen < rejected)) {
                each.criterion = each.error = rejected;
                return;
            }
            if (each.rules.network) {
                confine(each.member, m_records.all, each.filter.integrates());
            }
            const double optimism = 1 + (2 * static_cast<double>(each.size()) /
                                         static_cast<double>((measured_rows(m_known) + 1) * m_records.outputs()));
            each.criterion = each.doubt * (each.error + (optimism * seen));
        });
    }

    /// On the held-out rows, over which the runs overlap.
    [[nodiscard]] double independent_errors(const candidate& each) const {
        const std::vector<double> residuals = m_held.residuals(each.predicted);
        return effective_count(residuals) * static_cast<double>(m_records.held_out() * m_records.outputs()) /
               static_cast<double>(residuals.size() + 1);
    }

    /// Whether a linear model's errors on the known rows are rounding, or white noise that no network would explain.
    [[nodiscard]] bool leaves_only_noise(const candidate& linear, const std::vector<std::size_t>& delays) const {
        constexpr double coloured = 0.3;
        const std::vector<double> predicted = m_seen.predictions({&linear.member, 1});
        return linear.error < 2 * exact || (autocorrelation(m_seen.residuals(predicted), 1) < coloured &&
                                            !shows_nonlinearity(residual_regression(predicted, delays)));
    }

private:
    static constexpr std::size_t longest_run = 16'000;
    static constexpr std::size_t seen_run = 2000;
    static constexpr std::size_t most_origins = 300;
    static constexpr std::size_t held_runs = 4;
    static constexpr std::size_t seen_runs = 6;
    static constexpr std::size_t shortest_window = 200;

    /// A window must outlast the system's memory, for which the first output's autocorrelation stands.
    void choose_windows(std::optional<std::size_t> horizon) {
        constexpr std::size_t longest = 1600;
        constexpr std::size_t warm_up = 40;
        const matrix<double> y = interpolated(longest_of(m_known).outputs);
        const std::vector<double> first = tables::column_of(rows_of(y), 0, y.shape()[0]);
        std::size_t length = shortest_window;
        while (length < longest && autocorrelation(first, length / 4) > 0.5) {
            length *= 2;
        }
        m_windows = {.length = horizon.value_or(length), .warm_up = std::min<std::size_t>(warm_up, first.size() / 10)};
    }

    /// Of the residuals of some runs over the known rows, on the simulated outputs and the inputs.
    [[nodiscard]] regression residual_regression(const std::vector<double>& predicted,
                                                 const std::vector<std::size_t>& delays) const {
        const std::size_t outputs = m_records.outputs();
        regression left;
        const double* y = predicted.data();
        for (const auto& [record, rows] : m_seen.runs()) {
            for (std::size_t row = rows.first; row < rows.end; ++row, y += outputs) {
                const double* const measured = rows_of(m_known[record].outputs)[row];
                if (first_non_finite(measured, outputs) < outputs) {
                    continue;
                }
                for (std::size_t k = 0; k < outputs; ++k) {
                    left.x.push_back(y[k]);
                    left.t.push_back(y[k] - measured[k]);
                }
                for (std::size_t k = 0; k < delays.size(); ++k) {
                    left.x.push_back(m_known[record].inputs(row - std::min<std::size_t>(row, delays[k]), k));
                }
                ++left.rows;
            }
        }
        return left;
    }

    const split_records& m_records;
    std::span<const recording> m_known;
    const series_workers& m_workers;
    free_runs m_held;
    free_runs m_seen;
    windows m_windows;
};

} // namespace neurite::detail::series
