#pragma once

// How models are judged: by free runs through the calls that users make, on rows that they were not trained on.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/series/blend.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace neurite::detail::series {

/// The error of a model that ran away, or could not be made.
inline constexpr double rejected = (std::numeric_limits<double>::max)();
/// Of the variance of a standardised signal: a mean squared error that is only rounding.
inline constexpr double exact = 1e-22;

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

/// Whether a row has any of its outputs.
inline bool is_measured(const recording& record, std::size_t row) {
    const auto y = rows_of(record.outputs);
    return std::any_of(y[row], y[row] + y.columns, [](double each) { return !is_nan(each); });
}

/// Those that have all their outputs, after the first so many of each record.
inline std::size_t measured_rows(std::span<const recording> records, std::size_t skipped = 0) {
    std::size_t count = 0;
    for (const recording& record : records) {
        const auto y = rows_of(record.outputs);
        for (std::size_t row = skipped; row < y.count; ++row) {
            count += first_non_finite(y[row], y.columns) == y.columns ? 1U : 0U;
        }
    }
    return count;
}

inline const recording& longest_of(std::span<const recording> records) {
    return *std::ranges::max_element(records, {}, &recording::rows);
}

/// Standardised records with no gap in their inputs, and the rows of each that models learn from before they are
/// judged.
struct split_records {
    std::vector<recording> all{};
    /// For each, the first row that is held out.
    std::vector<std::size_t> splits{};

    [[nodiscard]] std::size_t inputs() const { return all.front().inputs.shape()[1]; }
    [[nodiscard]] std::size_t outputs() const { return all.front().outputs.shape()[1]; }

    [[nodiscard]] std::vector<recording> known() const {
        std::vector<recording> made;
        for (std::size_t k = 0; k < all.size(); ++k) {
            if (splits[k] > 0) {
                made.push_back(rows_between(all[k], {0, splits[k]}));
            }
        }
        return made;
    }

    [[nodiscard]] std::size_t held_out() const {
        std::size_t count = 0;
        for (std::size_t k = 0; k < all.size(); ++k) {
            count += all[k].rows() - splits[k];
        }
        return count;
    }

    /// With one of the outputs alone.
    [[nodiscard]] split_records of_output(std::size_t k) const {
        split_records one = *this;
        for (std::size_t r = 0; r < all.size(); ++r) {
            one.all[r].outputs = make_matrix<double>(all[r].rows(), 1);
            for (std::size_t row = 0; row < all[r].rows(); ++row) {
                one.all[r].outputs(row, 0) = all[r].outputs(row, k);
            }
        }
        return one;
    }
};

/// Where free runs start, and how long they last.
struct run_plan {
    std::size_t length;
    /// The steps from one start to the next, unless that would make more runs than `most_runs`.
    std::size_t spacing;
    std::size_t most_runs;
    /// The rows that go before a run at the least, where a record has twice as many.
    std::size_t least_history = 20;
};

/// Free runs over some records. Before each, a model is shown the rows that lead up to it.
class free_runs {
public:
    struct run {
        std::size_t record;
        stretch rows;
    };

    /// The most rows that a model is shown before it runs.
    static constexpr std::size_t longest_history = 4000;

    /// Over the held-out rows. It refers to the records.
    free_runs(const split_records& records, const run_plan& plan) : free_runs{records.all, records.splits, plan} {}
    /// Over all rows.
    free_runs(std::span<const recording> records, const run_plan& plan)
        : free_runs{records, std::vector<std::size_t>(records.size()), plan} {}

    [[nodiscard]] const std::vector<run>& runs() const { return m_runs; }
    [[nodiscard]] std::size_t outputs() const { return m_records.front().outputs.shape()[1]; }
    /// The measured outputs of the runs' rows, end to end.
    [[nodiscard]] const std::vector<double>& truth() const { return m_truth; }

    /// What a blend predicts for those.
    [[nodiscard]] std::vector<double> predictions(std::span<const series_member> members) const {
        constexpr std::size_t filters_history = 50; // Users seldom have more, and a filter should need no more.
        const bool filtered =
            std::ranges::all_of(members, [](const series_member& each) { return each.system.filter().has_value(); });
        const std::size_t history = filtered ? filters_history : longest_history;
        std::vector<double> all;
        blend_stepper shown{members};
        const run* before = nullptr;
        for (const run& next : m_runs) {
            const recording& record = m_records[next.record];
            const bool goes_on =
                before != nullptr && before->record == next.record && next.rows.first <= before->rows.first + history;
            if (!goes_on) {
                shown.reset();
            }
            const std::size_t from =
                goes_on ? before->rows.first : next.rows.first - std::min<std::size_t>(next.rows.first, history);
            shown.observe(record, {from, next.rows.first});
            blend_stepper free = shown;
            for (std::size_t row = next.rows.first; row < next.rows.end; ++row) {
                const std::span<const double> y = free.step(record, row);
                all.insert(all.end(), y.begin(), y.end());
            }
            before = &next;
        }
        return all;
    }

    /// Predictions less the truth, where that is known: of one output, or of each in turn.
    [[nodiscard]] std::vector<double> residuals(std::span<const double> predicted,
                                                std::optional<std::size_t> output = {}) const {
        std::vector<double> all;
        for (std::size_t k = output.value_or(0); k < (output ? *output + 1 : outputs()); ++k) {
            for (std::size_t at = k; at < m_truth.size(); at += outputs()) {
                if (!is_nan(m_truth[at])) {
                    all.push_back(predicted[at] - m_truth[at]);
                }
            }
        }
        return all;
    }

    /// The mean of their squares, which is never quite 0; or `rejected` if it overflows.
    [[nodiscard]] double error(std::span<const double> predicted, std::optional<std::size_t> output = {}) const {
        constexpr double overflowing = 1e100;
        const std::vector<double> all = residuals(predicted, output);
        double squares = 0;
        for (const double each : all) {
            squares += each * each;
        }
        const double mean = squares / static_cast<double>(std::max<std::size_t>(all.size(), 1));
        return is_finite(mean) && mean < overflowing ? mean + exact : rejected;
    }

private:
    free_runs(std::span<const recording> records, const std::vector<std::size_t>& firsts, const run_plan& plan)
        : m_records{records} {
        std::size_t rows = 0;
        for (std::size_t k = 0; k < records.size(); ++k) {
            rows += records[k].rows() - firsts[k];
        }
        const std::size_t spacing =
            std::max<std::size_t>(plan.spacing, rows / plan.most_runs) | 1U; // Odd, to meet every phase.
        for (std::size_t k = 0; k < records.size(); ++k) {
            const auto y = rows_of(records[k].outputs);
            const std::size_t ready = std::max<std::size_t>(std::min<std::size_t>(plan.least_history, y.count / 2), 1);
            for (std::size_t start = std::max<std::size_t>(firsts[k], ready); start < y.count; start += spacing) {
                m_runs.push_back({k, {start, std::min<std::size_t>(start + plan.length, y.count)}});
                m_truth.insert(m_truth.end(), y[start], y[m_runs.back().rows.end]);
            }
        }
    }

    std::span<const recording> m_records;
    std::vector<run> m_runs;
    std::vector<double> m_truth;
};

/// What a blend predicts one step ahead, less what was measured, for each output of each row after the first `skipped`
/// of a record's last `free_runs::longest_history`.
inline std::vector<double> one_step_residuals(std::span<const series_member> members, const recording& record,
                                              std::size_t skipped) {
    std::vector<double> all;
    blend_stepper shown{members};
    const std::size_t first = record.rows() - std::min<std::size_t>(record.rows(), free_runs::longest_history);
    for (std::size_t row = first; row < record.rows(); ++row) {
        const std::span<const double> y = shown.observe(record, row);
        for (std::size_t k = 0; k < y.size() && row >= first + skipped; ++k) {
            all.push_back(y[k] - record.outputs(row, k));
        }
    }
    return all;
}

} // namespace neurite::detail::series
