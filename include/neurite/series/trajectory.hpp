#pragma once

// A series model's way through the rows of a table, or on from its records.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/blend.hpp>
#include <neurite/series/definition.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/stability.hpp>
#include <neurite/table/table.hpp>
#include <neurite/table/timeline.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace neurite::detail::series {

/// For each row and target.
struct trajectory {
    /// What the history gave, in raw units, and elsewhere NaN.
    matrix<double> measured;
    /// What was predicted, scaled, and the variance of its error.
    matrix<double> scaled;
    matrix<double> variances;

    trajectory(std::size_t rows, std::size_t targets)
        : measured{unmeasured(rows, targets)}, scaled{measured}, variances{measured} {}
};

/// Runs the members, and says how far they can be trusted. Where inputs are unfamiliar, so is their effect: a twin runs
/// on the nearest familiar ones, and a third of the difference counts as a further standard deviation.
class assessed_run {
public:
    /// It starts afresh, or at the end of a record. It refers to the model.
    assessed_run(const series_definition& model, const record_end* from)
        : m_model{model}, m_run{model.members}, m_ahead(model.errors.size(), from == nullptr ? never_measured : 0),
          m_familiar(model.columns.signals.size()) {
        constexpr double on_circle = 1.0001; // Rounding moves a repeated pole a long way.
        model.require_no_explosion();
        for (const series_member& each : model.members) {
            m_unstable = m_unstable || !poles_within(each.system.bypass().data(), each.system.wiring(), on_circle);
        }
        if (from != nullptr) {
            m_run.set_state(from->state.data());
        }
    }

    void restart() {
        m_run.reset();
        m_twin.reset();
    }

    /// Takes a step, and writes what it predicts to a row of a trajectory, if there is one.
    void advance(const double* u, const double* measured, trajectory& to, std::optional<std::size_t> row) {
        constexpr double doubted_share = 1.0 / 3;
        for (std::size_t k = 0; k < m_familiar.size(); ++k) {
            m_familiar[k] = m_model.columns.signals[k].nearest_familiar(u[k]);
            if (m_familiar[k] != u[k] && !m_twin) {
                m_twin = m_run;
            }
        }
        if (measured != nullptr && m_twin) { // Whatever brought the system here, it is now known to be here.
            m_twin.reset();
        }
        const std::span<const double> y = m_run.advance(u, measured);
        const std::span<const double> familiar = m_twin ? m_twin->advance(m_familiar.data(), nullptr) : y;
        for (std::size_t k = 0; k < y.size(); ++k) {
            require_bounded(y[k], ++m_ahead[k]);
            if (row) {
                to.scaled(*row, k) = y[k];
                to.variances(*row, k) =
                    m_model.errors[k].variance(m_ahead[k]) + std::pow(doubted_share * (y[k] - familiar[k]), 2);
            }
            m_ahead[k] = measured != nullptr && !is_nan(measured[k]) ? 0 : m_ahead[k];
        }
    }

private:
    static constexpr std::size_t never_measured = 1000;

    /// Only a file of version 2 can have a pole outside the unit circle.
    void require_bounded(double y, std::size_t ahead) const {
        constexpr double far_outside = 10; // Standard deviations of the record.
        require(!m_unstable || std::abs(y) < far_outside,
                "this model was saved by neurite 0.2, and its feedback explodes, ", ahead,
                " steps ahead: fit it again");
        require(is_finite(y), "the model's output overflows ", ahead, " steps ahead");
    }

    const series_definition& m_model;
    blend_stepper m_run;
    std::optional<blend_stepper> m_twin;
    std::vector<std::size_t> m_ahead;
    std::vector<double> m_familiar;
    bool m_unstable = false;
};

/// A table's rows as a model reads them. It refers to both.
class simulation {
public:
    /// At most `history` rows of each record are its history.
    simulation(const series_definition& model, const table& rows, std::size_t history)
        : m_model{model}, m_columns{model.columns}, m_rows{rows},
          m_grouped{!m_columns.groups.empty() && tables::has_column(rows, m_columns.groups)},
          m_records{m_columns.time.arranged(rows, tables::rows_by_group(rows, m_grouped ? m_columns.groups : ""))},
          m_targets{m_columns.raw_targets(rows)} {
        const std::size_t width = m_columns.targets.size();
        for (const tables::timed_rows& record : m_records) {
            std::size_t known = 0;
            for (std::size_t k = 0; k < record.rows.size(); ++k) {
                double* const y = &m_targets(record.rows[k], 0);
                if (k >= history) {
                    std::fill_n(y, width, not_measured);
                }
                known = std::all_of(y, y + width, [](double each) { return is_nan(each); }) ? known : k + 1;
            }
            m_histories.push_back(known);
        }
    }

    [[nodiscard]] const std::vector<tables::timed_rows>& records() const { return m_records; }
    /// How many rows of each record are history.
    [[nodiscard]] const std::vector<std::size_t>& histories() const { return m_histories; }

    [[nodiscard]] trajectory run() const {
        trajectory path{m_rows.rows(), m_columns.targets.size()};
        path.measured = m_targets;
        const matrix<double> inputs = m_columns.raw_inputs(m_rows);
        for (std::size_t r = 0; r < m_records.size(); ++r) {
            if (!m_records[r].rows.empty()) {
                run_record(m_records[r], m_histories[r], inputs, path);
            }
        }
        return path;
    }

private:
    [[nodiscard]] const record_end& end_before(const tables::timed_rows& record) const {
        if (!m_grouped) {
            require(m_model.ends.size() == 1, "these rows have no history, so they need the column ",
                    cited(m_columns.groups), " to say which record they go on from");
            return m_model.ends.front();
        }
        std::vector<std::string> labels(m_model.ends.size());
        std::ranges::transform(m_model.ends, labels.begin(), &record_end::label);
        const std::size_t found = tables::label_index{labels}(record.label);
        require(found < labels.size(), m_rows.place(record.rows.front()), ": the group ", cited(record.label),
                " was not learned from, so it needs ", counted(m_model.least_history(), "row"), " of history");
        return m_model.ends[found];
    }

    /// The steps between the end of a record and the first of some rows that go on from it. A count that is not past
    /// the record's has been started afresh.
    [[nodiscard]] std::size_t steps_skipped(const record_end& end, const tables::timed_rows& record) const {
        constexpr std::size_t longest_gap = 1'000'000;
        if (record.times.empty() || (!m_columns.time.clock.counts_days() && record.times.front() <= end.time)) {
            return 0;
        }
        const std::string place = m_rows.place(record.rows.front());
        require(record.times.front() > end.time, place,
                ": this time is not after the record that was learned from, so "
                "the rows need ",
                counted(m_model.least_history(), "row"), " of history with the target");
        const std::size_t skipped =
            m_columns.time.steps_between(end.time, record.times.front(), m_rows, record.rows.front()) - 1;
        require(
            skipped <= (m_columns.inputs.empty() ? longest_gap : series_columns::longest_bridge), place, ": ", skipped,
            " steps lie between the record that was learned from and this row, which is too many to simulate across: "
            "give their rows, or ",
            counted(m_model.least_history(), "row"), " of history with the target");
        return skipped;
    }

    void run_record(const tables::timed_rows& record, std::size_t history, const matrix<double>& inputs,
                    trajectory& path) const {
        const record_end* const from = history == 0 ? &end_before(record) : nullptr;
        const auto [signals, places] =
            m_columns.on_steps(m_rows, record, inputs, m_targets, from == nullptr ? 0 : steps_skipped(*from, record));
        assessed_run run{m_model, from};
        std::size_t shown = 0;
        for (std::size_t step = 0, k = 0; step < signals.rows(); ++step) {
            const std::size_t row = record.rows[k];
            if (!has_inputs(signals, step) && (k >= history || (step == places[k] && !is_complete(row)))) {
                fail(m_rows.place(row), ": the inputs are missing for more than ", series_columns::longest_bridge,
                     " steps here, which is too long to simulate across");
            }
            if (k >= history && from == nullptr && shown < m_model.least_history()) {
                fail(m_rows.place(row), ": the model needs ", counted(m_model.least_history(), "row"),
                     " of history to find its state, but has ", shown,
                     "; with none, it goes on from the record that it learned from");
            }
            if (has_inputs(signals, step)) {
                run.advance(rows_of(signals.inputs)[step], k < history ? rows_of(signals.outputs)[step] : nullptr, path,
                            step == places[k] ? std::optional{row} : std::nullopt);
                shown += shown > 0 || is_measured(signals, step) ? 1U : 0U;
            } else {
                run.restart();
                shown = 0;
            }
            for (; k < places.size() && places[k] == step; ++k) { // The hour that repeats has two rows for a step.
                for (std::size_t j = 0; j < m_columns.targets.size(); ++j) {
                    path.scaled(record.rows[k], j) = path.scaled(row, j);
                    path.variances(record.rows[k], j) = path.variances(row, j);
                }
            }
        }
    }

    [[nodiscard]] bool is_complete(std::size_t row) const {
        return first_non_finite(rows_of(m_targets)[row], m_columns.targets.size()) == m_columns.targets.size();
    }

    const series_definition& m_model;
    const series_columns& m_columns;
    const table& m_rows;
    bool m_grouped;
    std::vector<tables::timed_rows> m_records;
    matrix<double> m_targets;
    std::vector<std::size_t> m_histories;
};

/// So many steps on from the end of each record in turn. @pre The model has no inputs.
inline trajectory forecast_of(const series_definition& model, std::size_t steps) {
    trajectory path{steps * model.ends.size(), model.columns.targets.size()};
    for (std::size_t r = 0; r < model.ends.size(); ++r) {
        assessed_run run{model, &model.ends[r]};
        for (std::size_t step = 0; step < steps; ++step) {
            run.advance(nullptr, nullptr, path, (r * steps) + step);
        }
    }
    return path;
}

} // namespace neurite::detail::series
