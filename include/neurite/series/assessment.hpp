#pragma once

// What the held-out rows say of the chosen model, beside the linear and the naive one, in the targets' units.

#include <neurite/base/scalar.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/record.hpp>
#include <neurite/series/search.hpp>
#include <neurite/series/signals.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace neurite::detail::series {

/// Some runs over the held-out rows, with what each kind of model predicts.
class assessment {
public:
    /// It refers to the records and the targets.
    assessment(const split_records& records, const run_plan& plan, const series_search_result& found,
               const std::vector<target_signal>& targets)
        : m_runs{records, plan}, m_targets{targets}, m_model{m_runs.predictions(found.all.chosen)},
          m_linear{m_runs.predictions(found.all.linear)} {
        for (const auto& [record, rows] : m_runs.runs()) {
            for (std::size_t ahead = 0; ahead < rows.size(); ++ahead) {
                for (std::size_t k = 0; k < targets.size(); ++k) {
                    m_naive.push_back(repeated(records.all[record].outputs, k, rows.first, ahead, found.seasons[k]));
                }
            }
        }
    }

    /// The errors so many steps ahead, or for 0 at all of them. There are none if no such step was measured.
    [[nodiscard]] std::optional<horizon_errors> errors(std::size_t steps, std::size_t k) const {
        const target_signal& target = m_targets[k];
        const double unit = std::max<double>(target.slope(0), target.spread); // In which no square overflows.
        horizon_errors sums{.steps = steps, .target = k};
        double count = 0;
        std::size_t at = k;
        for (const free_runs::run& run : m_runs.runs()) {
            for (std::size_t ahead = 1; ahead <= run.rows.size(); ++ahead, at += m_targets.size()) {
                if ((steps != 0 && ahead != steps) || is_nan(m_runs.truth()[at])) {
                    continue;
                }
                const double truth = target.raw(m_runs.truth()[at]);
                sums.model += std::pow((target.predicted(m_model[at]) - truth) / unit, 2);
                sums.linear += std::pow((target.predicted(m_linear[at]) - truth) / unit, 2);
                sums.naive += std::pow((target.raw(m_naive[at]) - truth) / unit, 2);
                ++count;
            }
        }
        for (double* const each : {&sums.model, &sums.linear, &sums.naive}) {
            *each = unit * std::sqrt(*each / std::max<double>(count, 1));
        }
        return count > 0 ? std::optional{sums} : std::nullopt;
    }

    /// The first run, as `series_record::free_run` has it.
    [[nodiscard]] matrix<double> first_run() const {
        constexpr std::size_t most_steps = 500;
        const std::size_t width = 1 + (3 * m_targets.size());
        std::vector<double> cells;
        for (std::size_t step = 0; step < std::min<std::size_t>(m_runs.runs().front().rows.size(), most_steps);
             ++step) {
            std::vector<double> row{static_cast<double>(step + 1)};
            for (std::size_t k = 0, at = step * m_targets.size(); k < m_targets.size(); ++k, ++at) {
                row.insert(row.end(), {m_targets[k].raw(m_runs.truth()[at]), m_targets[k].predicted(m_model[at]),
                                       m_targets[k].predicted(m_linear[at])});
            }
            if (first_non_finite(row.data(), width) == width) {
                cells.insert(cells.end(), row.begin(), row.end());
            }
        }
        auto made = make_matrix<double>(cells.size() / width, width);
        std::ranges::copy(cells, made.data());
        return made;
    }

private:
    /// The last value before a run, or that at the same step of the last season.
    static double repeated(const matrix<double>& y, std::size_t k, std::size_t first, std::size_t ahead,
                           std::size_t season) {
        const std::size_t period = std::clamp<std::size_t>(season, 1, first);
        std::size_t row = first - period + (ahead % period);
        while (is_nan(y(row, k)) && row >= period) {
            row -= period;
        }
        return is_nan(y(row, k)) ? 0 : y(row, k);
    }

    free_runs m_runs;
    const std::vector<target_signal>& m_targets;
    std::vector<double> m_model, m_linear, m_naive;
};

/// Fills in a record's errors and its free run.
inline void assess(const split_records& records, const series_search_result& found,
                   const std::vector<target_signal>& targets, series_record& into) {
    constexpr std::size_t most_origins = 400;
    constexpr std::size_t longest_table = 100;
    constexpr std::size_t longest_run = 16'000;
    const bool driven = records.inputs() > 0;
    const std::size_t farthest =
        std::max<std::size_t>(found.horizon, std::min<std::size_t>(longest_table, records.held_out() / 2));
    const assessment short_runs{records, {farthest, 1, most_origins}, found, targets};
    const assessment long_runs{records, {longest_run, longest_run, most_origins}, found, targets};
    std::vector<std::size_t> horizons{1, 3, driven ? 10 : found.horizon, 30, longest_table};
    std::ranges::sort(horizons);
    horizons.erase(std::unique(horizons.begin(), horizons.end()), horizons.end());
    for (std::size_t k = 0; k < targets.size(); ++k) {
        for (const std::size_t steps : horizons) {
            if (const auto errors = short_runs.errors(steps, k)) {
                into.errors.push_back(*errors);
            }
        }
        if (const auto errors = long_runs.errors(0, k); errors && driven) {
            into.errors.push_back(*errors);
        }
    }
    into.free_run = long_runs.first_run();
}

} // namespace neurite::detail::series
