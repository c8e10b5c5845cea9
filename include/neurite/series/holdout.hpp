#pragma once

// How models are judged: by free runs over the last rows of a record, which they were not trained on.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/series/blend.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/season.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace neurite::detail {

/// The error of a model that is unstable, or could not be made.
inline constexpr double rejected = std::numeric_limits<double>::max();

inline recording rows_between(const recording& record, const stretch& rows) {
    const auto part = [&](const matrix<double>& all) {
        auto made = make_matrix<double>(rows.size(), all.shape()[1]);
        std::copy_n(rows_of(all)[rows.first], made.size(), made.data());
        return made;
    };
    recording made;
    made.inputs = part(record.inputs);
    made.outputs = part(record.outputs);
    return made;
}

/// Whether a row has its output and its inputs.
inline bool is_measured(const recording& record, std::size_t row) {
    return !is_nan(record.outputs.data()[row]) && has_inputs(record, row);
}

inline std::size_t measured_rows(const recording& record) {
    std::size_t count = 0;
    for (std::size_t row = 0; row < record.rows(); ++row) {
        count += is_measured(record, row) ? 1U : 0U;
    }
    return count;
}

/// Free runs over a record of one standardised output. Before each, a model is shown the rows that lead up to it.
class holdout {
public:
    /// The runs start `spacing` rows apart from row `first`, and last `length` steps or until the next break.
    holdout(const recording& record, std::size_t first, std::size_t length, std::size_t spacing) : m_record{record} {
        constexpr std::size_t least_history = 20; // After a break.
        for (const stretch& rows : unbroken_stretches(record)) {
            const std::size_t ready = rows.first + std::min<std::size_t>(least_history, rows.size() / 2);
            for (std::size_t start = std::max<std::size_t>(first, ready); start < rows.end; start += spacing) {
                m_runs.push_back({start, std::min<std::size_t>(start + length, rows.end)});
                m_truth.insert(m_truth.end(), record.outputs.data() + start, record.outputs.data() + m_runs.back().end);
            }
        }
        require(std::ranges::any_of(m_truth, [](double y) { return !is_nan(y); }),
                "the last rows of the series have too many gaps to judge a model on");
        for (const double y : std::span{record.outputs.data(), record.rows()}) {
            m_largest = is_nan(y) ? m_largest : std::max<double>(m_largest, std::abs(y));
        }
    }

    [[nodiscard]] const std::vector<stretch>& runs() const { return m_runs; }
    /// The measured outputs of the runs, end to end.
    [[nodiscard]] const std::vector<double>& truth() const { return m_truth; }

    /// What a blend predicts for those.
    [[nodiscard]] std::vector<double> predictions(std::span<const series_member> members) const {
        std::vector<double> all;
        blend_simulator shown{members};
        std::size_t row = m_runs.front().first - std::min<std::size_t>(m_runs.front().first, longest_history);
        for (const stretch& run : m_runs) {
            shown.observe(m_record, {row, run.first});
            row = run.first;
            blend_simulator free = shown;
            for (std::size_t t = run.first; t < run.end; ++t) {
                all.push_back(free.step(m_record, t));
            }
        }
        return all;
    }

    /// Predictions less the truth, where that is known.
    [[nodiscard]] std::vector<double> residuals(std::span<const double> predicted) const {
        std::vector<double> all;
        for (std::size_t k = 0; k < m_truth.size(); ++k) {
            if (!is_nan(m_truth[k])) {
                all.push_back(predicted[k] - m_truth[k]);
            }
        }
        return all;
    }

    /// The mean squared error, or `rejected` if a prediction ran away.
    [[nodiscard]] double error(std::span<const double> predicted) const {
        if (!std::ranges::all_of(predicted, [&](double y) { return is_bounded(y, runaway); })) {
            return rejected;
        }
        const std::vector<double> all = residuals(predicted);
        double squares = 0;
        for (const double each : all) {
            squares += each * each;
        }
        return squares / static_cast<double>(all.size());
    }

    /// Whether a model stays bounded in a long free run on from the record's end. Its inputs are the record's,
    /// backwards and a little larger, which no model has been fitted to.
    [[nodiscard]] bool is_stable(const series_member& member) const {
        constexpr double larger = 1.2;
        constexpr std::size_t longest_run = 20'000;
        blend_simulator run{{&member, 1}};
        const std::size_t rows = m_record.rows();
        run.observe(m_record, {rows - std::min<std::size_t>(rows, longest_history), rows});
        const auto u = rows_of(m_record.inputs);
        std::vector<double> inputs(u.columns);
        const std::size_t steps = std::min<std::size_t>(rows, u.columns == 0 ? longest_history : longest_run);
        for (std::size_t row = rows; row-- > rows - steps;) {
            if (has_inputs(m_record, row)) {
                std::transform(u[row], u[row] + u.columns, inputs.begin(), [](double each) { return larger * each; });
            }
            if (!is_bounded(run.step(inputs), 2 * runaway)) {
                return false;
            }
        }
        return true;
    }

    /// The most rows that a model is shown before it runs.
    static constexpr std::size_t longest_history = 4000;

private:
    /// So many times the largest output is more than a trend or an integrator would reach in one more record.
    static constexpr double runaway = 5;

    [[nodiscard]] bool is_bounded(double y, double times) const {
        return is_finite(y) && std::abs(y) <= times * m_largest;
    }

    const recording& m_record;
    std::vector<stretch> m_runs;
    std::vector<double> m_truth;
    double m_largest = 1;
};

} // namespace neurite::detail
