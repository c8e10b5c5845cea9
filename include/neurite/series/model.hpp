#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/fit/error_model.hpp>
#include <neurite/fit/options.hpp>
#include <neurite/series/definition.hpp>
#include <neurite/series/options.hpp>
#include <neurite/series/record.hpp>
#include <neurite/series/version_2.hpp>
#include <neurite/series/workers.hpp>
#include <neurite/table/csv/options.hpp>
#include <neurite/table/table.hpp>
#include <neurite/tensor/tensor.hpp>

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace neurite {

/// A dynamic model of some columns of a table, in their own units, as `fit_series` returns it. A `simulator` runs it a
/// step at a time. Its const members may be called from any number of threads.
class series_model {
public:
    /// What its files say that they hold.
    static constexpr const char* kind = "series_model";
    /// The most steps in a forecast.
    static constexpr std::size_t longest_forecast = 10'000'000;
    /// As a limit on the history: none.
    static constexpr std::size_t whole_history = (std::numeric_limits<std::size_t>::max)();

    /// @private
    series_model(detail::series::series_definition definition, series_record record,
                 std::vector<std::vector<double>> latest = {})
        : m_definition{std::move(definition)}, m_record{std::move(record)}, m_latest{std::move(latest)} {}
    /// @private
    explicit series_model(unloaded /*tag*/) {}

    /// The name of the first column that it predicts.
    [[nodiscard]] const std::string& target() const { return m_definition.columns.targets.front().name; }
    /// The names of all of them.
    [[nodiscard]] NEURITE_API std::vector<std::string> targets() const;
    /// The names of the columns that drive it.
    [[nodiscard]] NEURITE_API std::vector<std::string> inputs() const;
    /// The number that stands for a category of an input, in a `simulator` and in C.
    /// @throws error if that input has no such category.
    [[nodiscard]] NEURITE_API double code(std::string_view input, const std::string& category) const;
    /// Whether no network did better than the linear model, which was therefore kept.
    [[nodiscard]] NEURITE_API bool is_linear() const;
    /// The fewest rows of history from which it can find its state.
    [[nodiscard]] std::size_t least_history() const { return m_definition.least_history(); }
    /// What was chosen, and how it did on held-out rows.
    [[nodiscard]] const series_record& record() const { return m_record; }
    /// @private
    [[nodiscard]] const detail::series::series_definition& definition() const { return m_definition; }
    /// @private
    [[nodiscard]] const std::vector<std::vector<double>>& latest() const { return m_latest; }
    /// What was chosen, and its error at several horizons beside the linear model's and the naive forecast's.
    [[nodiscard]] NEURITE_API std::string summary() const;

    /// Options with which `read_csv` takes new rows as it took those that were learned from.
    [[nodiscard]] NEURITE_API csv_options reading(csv_options given = {}) const;

    /// How many of a table's rows are history: those of each record up to its last with a target, and at most
    /// `history`.
    [[nodiscard]] NEURITE_API std::size_t history_in(const table& rows, std::size_t history = whole_history) const;

    /// For each row, a column for each target. The history is returned as it is, and the rest are simulated. With no
    /// history, the rows go on from the record that was learned from. Rows are taken in the order of their times.
    /// @throws error, with the line, at uneven time steps or a long gap in an input; or if the history is too short.
    [[nodiscard]] NEURITE_API matrix<double> simulate(const table& rows, std::size_t history = whole_history) const;

    /// The steps that follow the rows that were learned from, with a column for each target. Where those were in
    /// groups, each group has so many rows in turn.
    /// @throws error if the model has inputs, whose future only `simulate` can be told.
    [[nodiscard]] NEURITE_API matrix<double> forecast(std::size_t steps) const;

    /// The rows, counted from 0, in which an input is outside what was learned from. Intervals are wider for as long as
    /// that acts on the outputs.
    [[nodiscard]] NEURITE_API std::vector<std::size_t> unusual_rows(const table& rows) const;

    /// Intervals about `simulate(rows)` that should each hold the truth with this probability.
    /// @throws error as that does, or unless the level is between 0 and 1.
    [[nodiscard]] NEURITE_API prediction_intervals intervals(const table& rows, double level = 0.9,
                                                             std::size_t history = whole_history) const;
    /// The same about `forecast(steps)`.
    [[nodiscard]] NEURITE_API prediction_intervals intervals(std::size_t steps, double level = 0.9) const;

    /// The simulation as a table: any groups and clock, and each target with its intervals as TARGET_low and
    /// TARGET_high.
    [[nodiscard]] NEURITE_API table predictions(const table& rows, double level = 0.9,
                                                std::size_t history = whole_history) const;
    /// The forecast likewise.
    [[nodiscard]] NEURITE_API table predictions(std::size_t steps, double level = 0.9) const;

    /// @private
    template <class Self, class Visit>
    static void fields(Self& self, Visit visit) {
        if (!detail::reads_format_before(visit, 3)) {
            visit("definition", self.m_definition);
        } else if constexpr (!std::is_const_v<Self>) {
            detail::series::version_2::series_definition old;
            visit("definition", old);
            self.m_definition = old.migrated();
            self.m_latest = {old.latest_targets()};
        }
        visit("record", self.m_record);
    }

    /// @throws error if what was loaded does not hang together.
    NEURITE_API void check() const;

private:
    detail::series::series_definition m_definition;
    series_record m_record;
    std::vector<std::vector<double>> m_latest; // Each target's last values, for plots. They are not saved.
};

namespace detail::series {

NEURITE_API series_model fit_series_on(const table& rows, const name_list& targets, const series_options& asked,
                                       const series_workers& workers);

} // namespace detail::series

/// Learns how some columns move in time, from their own past and that of any inputs. The lags, dead times, season, form
/// and size are chosen by free run on the last rows, and the result is then trained on all. An executor trains the
/// candidates side by side, to the same bits; each of its processes gives the whole table.
/// @throws error, with the line, at a time that repeats or falls between steps; or if there are too few rows.
template <executor Executor = serial>
[[nodiscard]] series_model fit_series(const table& rows, const name_list& targets, const series_options& asked = {},
                                      const Executor& executor = {}) {
    return detail::series::fit_series_on(rows, targets, asked, detail::series::series_workers{executor});
}

/// The same with no options.
template <executor Executor>
[[nodiscard]] series_model fit_series(const table& rows, const name_list& targets, const Executor& executor) {
    return fit_series(rows, targets, series_options{}, executor);
}

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/series/fit_series-inl.hpp>
#include <neurite/series/model-inl.hpp>
#endif
