#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/assessment.hpp>
#include <neurite/series/column_roles.hpp>
#include <neurite/series/forecast_search.hpp>
#include <neurite/series/model.hpp>
#include <neurite/series/orders.hpp>
#include <neurite/series/plant_search.hpp>
#include <neurite/series/season.hpp>
#include <neurite/tensor/blas.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace neurite {
namespace detail {

/// The steps of `fit_series`, from a table to a model.
class series_fitting {
public:
    series_fitting(const table& rows, const std::string& target, const series_options& asked) : m_asked{asked} {
        constexpr double most_effort = 1000;
        require(is_finite(asked.effort) && asked.effort >= 0 && asked.effort <= most_effort,
                "the effort must be from 0 to ", most_effort, ", but it is ", asked.effort);
        require(asked.horizon.value_or(1) > 0, "the horizon must be at least 1 step");
        m_model.columns = choose_series_columns(rows, target, asked, m_record.notes);
        columns().format = rows.format();
        columns().format.targets = {rows.index(target)};
        m_rows = in_time_order(rows);
        m_measured = series_columns::numbers_of(m_rows, target);
        for (signal_column& each : columns().inputs) {
            each.standardise(series_columns::numbers_of(m_rows, each.name));
        }
        m_signals = read_as(series_transform::none);
        hold_out_rows();
        require(asked.season.value_or(0) != 1 && asked.season.value_or(0) <= m_split / 2,
                "a season must be 0, or from 2 steps to the ", m_split / 2, " that this series has room for");
    }

    series_model fit() && {
        const blas::one_thread single;
        const std::size_t calendar = columns().clock.calendar_season();
        if (columns().inputs.empty()) {
            const std::size_t season = choose_season_and_transform(calendar);
            m_horizon = forecast_horizon(season);
            assess(forecast_search{m_signals, m_split, m_asked, season, m_horizon}.run());
        } else {
            assess(plant_search{m_signals, m_split, m_asked, calendar}.run());
        }
        keep_latest_rows();
        return {std::move(m_model), std::move(m_record)};
    }

private:
    static constexpr std::size_t least_rows = 16;

    series_columns& columns() { return m_model.columns; }

    /// The rows from the first that has the target to the last, oldest first. It measures the clock on them.
    table in_time_order(const table& rows) {
        series_clock& clock = columns().clock;
        std::vector<std::size_t> order = indices(rows.rows());
        const column& target = rows[columns().target.name];
        const auto has_target = [&](std::size_t row) { return !target.missing(row); };
        const auto count = static_cast<std::size_t>(std::ranges::count_if(order, has_target));
        require(count >= least_rows, "a series needs at least ", least_rows, " values, but ", cited(target.name),
                " has ", count);
        order.erase(std::find_if(order.rbegin(), order.rend(), has_target).base(), order.end());
        order.erase(order.begin(), std::ranges::find_if(order, has_target));
        if (clock.name.empty()) {
            return rows.take_rows(order);
        }
        const std::vector<double> times = clock.times(rows);
        if (share_rising({times.rbegin(), times.rend()}) > 2 * share_rising(times) &&
            times[order.back()] < times[order[0]]) {
            std::ranges::reverse(order);
            m_record.notes.emplace_back("The newest row came first, so the rows were reversed.");
        }
        table ordered = rows.take_rows(order);
        clock.measure(ordered);
        return ordered;
    }

    recording read_as(series_transform transform) {
        columns().target.transform = transform;
        columns().target.standardise(m_measured);
        return columns().read(m_rows, m_measured).signals;
    }

    /// The last quarter of the measured rows, or as many as judge a model well enough.
    void hold_out_rows() {
        constexpr std::size_t most_held_out = 16'000;
        m_record.rows = measured_rows(m_signals);
        require(m_record.rows >= least_rows + columns().inputs.size(), "a series needs at least ",
                least_rows + columns().inputs.size(), " rows that have the target and all the inputs, but there are ",
                m_record.rows);
        m_record.held_out = std::min<std::size_t>(m_record.rows / 4, most_held_out);
        m_split = m_signals.rows();
        for (std::size_t left = m_record.held_out; left > 0;) {
            left -= is_measured(m_signals, --m_split) ? 1U : 0U;
        }
        const std::size_t breaks = unbroken_stretches(m_signals).size() - 1;
        if (breaks > 0) {
            m_record.notes.push_back(text("The record is cut at ", counted(breaks, "long gap"), " in the inputs."));
        } else if (const std::size_t gaps = m_signals.rows() - m_record.rows; gaps > 0) {
            m_record.notes.push_back(text("The model runs on through ", counted(gaps, "step"), " with no value."));
        }
    }

    /// The transform is the one under which an autoregression makes the values likeliest. The logarithm has a head
    /// start, since swings that grow with the level show more in a long forecast than in one step.
    std::size_t choose_season_and_transform(std::size_t calendar) {
        constexpr double head_start = 4; // Twice the log of a likelihood ratio that chance gives one time in twenty.
        std::vector<double> values = m_measured;
        std::erase_if(values, [](double value) { return is_nan(value); });
        const auto [lowest, highest] = std::ranges::minmax(values);
        const auto season_of = [&](const recording& record) {
            const matrix<double> y = interpolated(record.outputs);
            return m_asked.season ? *m_asked.season : find_season({y.data(), y.size()}, calendar);
        };
        if (lowest < 0 || lowest == highest) {
            return season_of(m_signals);
        }
        const std::size_t season =
            season_of(read_as(lowest > 0 ? series_transform::logarithm : series_transform::square_root));
        series_transform best = series_transform::none;
        double least = deviance(best, season, highest);
        for (const auto transform : {series_transform::square_root, series_transform::logarithm}) {
            if (transform == series_transform::logarithm && lowest == 0) {
                continue;
            }
            const double now =
                deviance(transform, season, highest) - (transform == series_transform::logarithm ? head_start : 0);
            if (now < least) {
                least = now;
                best = transform;
            }
        }
        m_signals = read_as(best);
        return season;
    }

    /// Minus twice the log likelihood of the values, up to a constant, with the Jacobian of their transform.
    double deviance(series_transform transform, std::size_t season, double highest) {
        constexpr std::size_t most_order = 8;
        constexpr double near_zero = 0.01; // Of the highest value: the slope of a root at zero is infinite.
        const recording record = read_as(transform);
        lags read{.outputs = {lags_from(1, std::min<std::size_t>(most_order, m_record.rows / 8))}};
        if (season > read.outputs[0].back()) {
            read.outputs[0].insert(read.outputs[0].end(), {season, season + 1});
        }
        const std::size_t reach = read.outputs[0].back();
        const signal_column& target = columns().target;
        double log_slopes = 0;
        double count = 0;
        for (std::size_t row = reach; row < record.rows(); ++row) {
            if (const double y = target.raw(record.outputs.data()[row]); !is_nan(y)) {
                const double root_slope = 0.5 / std::sqrt(std::max<double>(y, near_zero * highest));
                const double slope = transform == series_transform::logarithm ? 1 / y : root_slope;
                log_slopes += std::log((transform == series_transform::none ? 1 : slope) / target.spread);
                ++count;
            }
        }
        const arx_comparison models{record, reach};
        return models.criterion(read, 0) - (2 * static_cast<double>(models.rows()) * log_slopes / count);
    }

    [[nodiscard]] std::size_t forecast_horizon(std::size_t season) const {
        constexpr std::size_t usual = 12;
        constexpr std::size_t longest_usual = 48;
        constexpr std::size_t longest = 1000;
        const std::size_t wanted = m_asked.horizon.value_or(season > usual && season <= longest_usual ? season : usual);
        return std::min<std::size_t>({wanted, longest, m_record.held_out});
    }

    void assess(search_result found) {
        constexpr std::size_t most_origins = 400;
        constexpr std::size_t longest_table = 100;
        constexpr std::size_t longest_run = 2000;
        m_record.season = found.season;
        m_record.networks = found.networks;
        m_record.form = std::move(found.form);
        m_model.members = std::move(found.final);
        const std::size_t steps = m_signals.rows() - m_split;
        const std::size_t farthest = std::max<std::size_t>(m_horizon, std::min<std::size_t>(longest_table, steps / 2));
        const holdout short_runs{m_signals, m_split, farthest, (1 + (steps / most_origins)) | 1U};
        const holdout long_runs{m_signals, m_split, longest_run, longest_run};
        std::vector<std::size_t> horizons{1, 3, m_horizon > 0 ? m_horizon : 10, 30, longest_table};
        std::ranges::sort(horizons);
        horizons.erase(std::unique(horizons.begin(), horizons.end()), horizons.end());
        const std::vector<double> predicted = short_runs.predictions(found.chosen);
        const std::vector<double> run = long_runs.predictions(found.chosen);
        const std::vector<double> linear_run = long_runs.predictions(found.linear);
        tabulate(short_runs, predicted, short_runs.predictions(found.linear), horizons);
        m_record.free_run = first_run(long_runs, run, linear_run, columns().target);

        const errors_by_horizon scaled{short_runs, predicted, {}};
        const bool driven = !columns().inputs.empty();
        const double evidence = driven ? effective_count(long_runs.residuals(run))
                                       : 2 * static_cast<double>(steps) / static_cast<double>(m_horizon + 1);
        m_model.spreads = error_spreads(scaled, evidence);
        if (driven) { // The error settles at that of a free run.
            tabulate(long_runs, run, linear_run, {0});
            const double settled = errors_by_horizon{long_runs, run, {}}.rmse(0);
            m_model.spreads.push_back(std::max<double>(m_model.spreads.back(), settled));
        } else { // It goes on growing as it did over the second half of the steps.
            const std::size_t half = m_model.spreads.size() / 2;
            const double before = half == 0 ? 0 : m_model.spreads[half - 1];
            const double last = m_model.spreads.back();
            m_model.variance_growth =
                (last - before) * (last + before) / static_cast<double>(m_model.spreads.size() - half);
        }
    }

    void tabulate(const holdout& held, const std::vector<double>& predicted, const std::vector<double>& linear,
                  const std::vector<std::size_t>& horizons) {
        const errors_by_horizon ours{held, predicted, columns().target};
        const errors_by_horizon plain{held, linear, columns().target};
        const errors_by_horizon naive{held, naive_predictions(m_signals, held, m_record.season), columns().target};
        for (const std::size_t steps : horizons) {
            if (steps <= ours.longest() && ours.count(steps) > 0) {
                m_record.errors.push_back({steps, ours.rmse(steps), plain.rmse(steps), naive.rmse(steps)});
            }
        }
    }

    /// Enough for the members to find their state again, when they are to go on from the end.
    void keep_latest_rows() {
        constexpr std::size_t least_kept = 200;
        constexpr std::size_t seasons_kept = 20; // A seasonal moving average forgets slowly.
        const stretch last = unbroken_stretches(m_signals).back();
        const std::size_t wanted = std::clamp(seasons_kept * m_record.season, least_kept, holdout::longest_history);
        const std::size_t count =
            std::min<std::size_t>(last.size(), std::max<std::size_t>(wanted, 3 * m_record.season));
        const auto u = rows_of(m_signals.inputs);
        m_model.latest = make_matrix<double>(count, u.columns + 1);
        blend_simulator run{m_model.members};
        for (std::size_t k = 0; k < count; ++k) {
            const std::size_t row = last.end - count + k;
            const double measured = m_signals.outputs.data()[row];
            const double predicted = run.step(m_signals, row, measured);
            *std::copy_n(u[row], u.columns, &m_model.latest(k, 0)) = is_nan(measured) ? predicted : measured;
        }
    }

    const series_options& m_asked;
    series_definition m_model;
    series_record m_record;
    table m_rows;
    std::vector<double> m_measured;
    recording m_signals;
    std::size_t m_split = 0;   // The first held-out row of the signals.
    std::size_t m_horizon = 0; // Of a model with no inputs.
};

} // namespace detail

NEURITE_API series_model fit_series(const table& rows, const std::string& target, const series_options& asked) {
    return detail::series_fitting{rows, target, asked}.fit();
}

} // namespace neurite
