#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/fit/error_model.hpp>
#include <neurite/series/blend.hpp>
#include <neurite/series/columns.hpp>
#include <neurite/series/options.hpp>
#include <neurite/table/csv/options.hpp>
#include <neurite/table/table.hpp>
#include <neurite/tensor/tensor.hpp>

#include <cstddef>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace neurite {

/// Root mean squared errors on held-out rows, in the target's units.
struct horizon_errors {
    /// How far ahead. 0 stands for all the steps of a long free run.
    std::size_t steps = 0;
    double model = 0;
    double linear = 0;
    /// Of repeating the last value, or the last season if there is one.
    double naive = 0;

    /// @private
    template <class Self, class Visit>
    static void fields(Self& self, Visit visit) {
        visit("steps", self.steps);
        visit("model", self.model);
        visit("linear", self.linear);
        visit("naive", self.naive);
    }
};

/// What `fit_series` chose, and how that did before it was trained on the held-out rows too.
struct series_record {
    std::size_t rows = 0;
    std::size_t held_out = 0;
    /// The steps in a season, or 0.
    std::size_t season = 0;
    /// How many stable networks were compared with the linear models.
    std::size_t networks = 0;
    /// The member of most weight, in words.
    std::string form;
    std::vector<std::string> notes;
    std::vector<horizon_errors> errors;
    /// A free run over held-out rows. Each row has its step, what was measured, the model's output and the linear
    /// one's.
    matrix<double> free_run;

    /// @private
    template <class Self, class Visit>
    static void fields(Self& self, Visit visit) {
        visit("rows", self.rows);
        visit("held_out", self.held_out);
        visit("season", self.season);
        visit("networks", self.networks);
        visit("form", self.form);
        visit("notes", self.notes);
        visit("errors", self.errors);
        visit("free_run", self.free_run);
    }
};

namespace detail {

/// All that a series model predicts from.
struct series_definition {
    series_columns columns;
    std::vector<series_member> members;
    /// The standard deviation of the scaled error, at 1, 2, ... steps ahead.
    std::vector<double> spreads;
    /// What its square grows by at each step after those.
    double variance_growth = 0;
    /// The last steps that were learned from, as the members see them: the scaled inputs, and then the target, which is
    /// the members' own prediction where it was not measured.
    matrix<double> latest;

    /// @private
    template <class Self, class Visit>
    static void fields(Self& self, Visit visit) {
        visit("columns", self.columns);
        visit("members", self.members);
        visit("spreads", self.spreads);
        visit("variance_growth", self.variance_growth);
        visit("latest", self.latest);
    }
};

} // namespace detail

/// A dynamic model of one column of a table, in that column's units, as `fit_series` returns it. Its const members may
/// be called from any number of threads.
class series_model {
public:
    /// What its files say that they hold.
    static constexpr const char* kind = "series_model";
    /// The most steps in a forecast.
    static constexpr std::size_t longest_forecast = 10'000'000;
    /// As a limit on the history: none.
    static constexpr std::size_t whole_history = (std::numeric_limits<std::size_t>::max)();

    /// @private
    series_model(detail::series_definition definition, series_record record)
        : m_definition{std::move(definition)}, m_record{std::move(record)} {}
    /// @private
    explicit series_model(unloaded /*tag*/) {}

    /// The name of the column that it predicts.
    [[nodiscard]] const std::string& target() const { return m_definition.columns.target.name; }
    /// The names of the columns that drive it.
    [[nodiscard]] NEURITE_API std::vector<std::string> inputs() const;
    /// Whether no network did better than the linear model, which was therefore kept.
    [[nodiscard]] NEURITE_API bool is_linear() const;
    /// What was chosen, and how it did on held-out rows.
    [[nodiscard]] const series_record& record() const { return m_record; }
    /// @private
    [[nodiscard]] const detail::series_definition& definition() const { return m_definition; }
    /// What was chosen, and its error at several horizons beside the linear model's and the naive forecast's.
    [[nodiscard]] NEURITE_API std::string summary() const;

    /// Options with which `read_csv` takes new rows as it took those that were learned from.
    [[nodiscard]] NEURITE_API csv_options reading(csv_options given = {}) const;

    /// How many of a table's leading rows have the target.
    [[nodiscard]] NEURITE_API std::size_t history_in(const table& rows) const;

    /// The target for each row, as one column. The leading rows that have it, up to `history` of them, are the history,
    /// and are returned as they are; the rest are simulated. With no history, the rows are taken to follow those that
    /// were learned from.
    /// @throws error, with the line, at uneven time steps or a long gap in an input.
    [[nodiscard]] NEURITE_API matrix<double> simulate(const table& rows, std::size_t history = whole_history) const;

    /// The steps that follow the rows that were learned from, as one column.
    /// @throws error if the model has inputs, whose future only `simulate` can be told.
    [[nodiscard]] NEURITE_API matrix<double> forecast(std::size_t steps) const;

    /// Intervals about `simulate(rows)` that should each hold the truth with this probability.
    /// @throws error as that does, or unless the level is between 0 and 1.
    [[nodiscard]] NEURITE_API prediction_intervals intervals(const table& rows, double level = 0.9,
                                                             std::size_t history = whole_history) const;
    /// The same about `forecast(steps)`.
    [[nodiscard]] NEURITE_API prediction_intervals intervals(std::size_t steps, double level = 0.9) const;

    /// The simulation as a table: any clock, the target, and its intervals as TARGET_low and TARGET_high.
    [[nodiscard]] NEURITE_API table predictions(const table& rows, double level = 0.9,
                                                std::size_t history = whole_history) const;
    /// The forecast likewise.
    [[nodiscard]] NEURITE_API table predictions(std::size_t steps, double level = 0.9) const;

    /// @private
    template <class Self, class Visit>
    static void fields(Self& self, Visit visit) {
        visit("definition", self.m_definition);
        visit("record", self.m_record);
    }

    /// @throws error if what was loaded does not hang together.
    NEURITE_API void check() const;

private:
    detail::series_definition m_definition;
    series_record m_record;
};

/// Learns how a column moves in time, from its own past and that of any inputs. The lags, dead times, season, form and
/// size are chosen by free run on the last rows, and the result is then trained on all. The rows must be in time order,
/// or its reverse.
/// @throws error, with the line, at uneven time steps; or if there are too few rows.
[[nodiscard]] NEURITE_API series_model fit_series(const table& rows, const std::string& target,
                                                  const series_options& asked = {});

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/series/fit_series-inl.hpp>
#include <neurite/series/model-inl.hpp>
#endif
