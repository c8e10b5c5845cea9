#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/assessment.hpp>
#include <neurite/series/column_choice.hpp>
#include <neurite/series/model.hpp>
#include <neurite/series/search.hpp>
#include <neurite/series/transform_choice.hpp>
#include <neurite/series/uncertainty.hpp>
#include <neurite/tensor/blas.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace neurite::detail::series {

/// The steps of `fit_series`, from a table to a model.
class series_fitting {
public:
    series_fitting(const table& rows, const std::vector<std::string>& targets, const series_options& asked)
        : m_asked{asked} {
        constexpr double most_effort = 1000;
        require(is_finite(asked.effort) && asked.effort >= 0 && asked.effort <= most_effort,
                "the effort must be from 0 to ", most_effort, ", but it is ", asked.effort);
        require(asked.horizon.value_or(1) > 0, "the horizon must be at least 1 step");
        require(asked.members > 0, "a model needs at least 1 member");
        columns() = series_column_choice{rows, asked, m_record.notes}.choose(targets);
        m_inputs = columns().raw_inputs(rows);
        m_targets = columns().raw_targets(rows);
        arrange(rows);
        scale_inputs(rows);
        cut_at_gaps(rows);
        scale_targets();
        hold_out_rows();
    }

    /// A number that processes share if they were given the same signals and options.
    [[nodiscard]] double fingerprint() const {
        checksum sum;
        sum.add(m_asked.effort);
        for (const auto option : {static_cast<std::size_t>(m_asked.seed.value), m_asked.members,
                                  m_asked.season.value_or(1), m_asked.horizon.value_or(0)}) {
            sum.add(static_cast<double>(option));
        }
        for (const matrix<double>* values : {&m_inputs, &m_targets}) {
            std::for_each_n(values->data(), values->size(), [&](double x) { sum.add(x); });
        }
        return sum.value();
    }

    series_model fit(const series_workers& workers) && {
        const blas::one_thread single;
        const std::size_t calendar = columns().time.calendar.season();
        const series_search_result found =
            series_search{m_records, columns().targets, calendar, m_asked, workers, m_record.notes}.run();
        m_model.members = found.all.final;
        m_record.season = (std::ranges::max)(found.seasons);
        m_record.networks = found.all.networks;
        m_record.form = found.all.form;
        const uncertainty errors{m_records, found.all, found.horizon};
        for (std::size_t k = 0; k < columns().targets.size(); ++k) {
            target_signal& target = columns().targets[k];
            target.smearing = smearing_of(m_model.members, longest_of(m_records.all), target, k);
            // A plant that integrates its inputs goes wherever they take it.
            target.non_negative = target.non_negative && (columns().inputs.empty() || !found.by_target[k].integrates);
            m_model.errors.push_back(errors.of_target(k, found.by_target[k]));
        }
        assess(m_records, found, columns().targets, m_record);
        for (std::size_t k = 0; k < m_model.ends.size(); ++k) {
            const recording& last = m_records.all[m_last_parts[k]];
            blend_stepper run{m_model.members};
            run.observe(last,
                        {last.rows() - std::min<std::size_t>(last.rows(), free_runs::longest_history), last.rows()});
            m_model.ends[k].state = run.state();
        }
        workers.require_same(checksum_of_result(), series_workers::rounding_differs);
        std::vector<std::vector<double>> latest = latest_values();
        return {std::move(m_model), std::move(m_record), std::move(latest)};
    }

private:
    static constexpr std::size_t least_rows = 10;

    series_columns& columns() { return m_model.columns; }

    /// Of all that a process works out for itself after the last exchange.
    [[nodiscard]] double checksum_of_result() const {
        checksum result;
        const auto add = [&](std::span<const double> numbers) {
            for (const double each : numbers) {
                result.add(each);
            }
        };
        for (const series_member& each : m_model.members) {
            add({each.system.net().data(), each.system.net().size()});
            add({each.system.bypass().data(), each.system.bypass().size()});
            add(each.weights);
        }
        for (const record_end& each : m_model.ends) {
            add(each.state);
        }
        for (const error_curve& each : m_model.errors) {
            add(each.spreads);
        }
        for (const horizon_errors& each : m_record.errors) {
            add(std::array{each.model, each.linear});
        }
        return result.value();
    }

    [[nodiscard]] bool has_target(std::size_t row) const {
        const auto y = rows_of(m_targets);
        return std::any_of(y[row], y[row] + y.columns, [](double each) { return !is_nan(each); });
    }

    /// Finds each record's rows in order of time, from the first that has a target to the last.
    void arrange(const table& rows) {
        for (std::size_t k = 0; k < columns().targets.size(); ++k) {
            const std::vector<double> values = tables::column_of(rows_of(m_targets), k, rows.rows());
            const auto count =
                static_cast<std::size_t>(std::ranges::count_if(values, [](double y) { return !is_nan(y); }));
            require(count >= least_rows, "a series needs at least ", least_rows, " values, but ",
                    cited(columns().targets[k].name), " has ", count);
        }
        const std::vector<double> times = columns().time.clock.times(rows);
        m_timed = tables::rows_by_group(rows, columns().groups);
        for (tables::timed_rows& each : m_timed) {
            std::erase_if(each.rows, [&](std::size_t row) { return is_nan(times[row]) && !has_target(row); });
        }
        std::erase_if(m_timed, [&](const tables::timed_rows& each) {
            return std::ranges::none_of(each.rows, [&](std::size_t row) { return has_target(row); });
        });
        columns().time = tables::timeline::of(rows, columns().time.clock, m_timed);
        m_timed = columns().time.arranged(rows, std::move(m_timed));
        bool sorted = true;
        for (tables::timed_rows& each : m_timed) {
            sorted = sorted && std::ranges::is_sorted(each.rows);
            const auto measured = [&](std::size_t row) { return has_target(row); };
            each.keep(static_cast<std::size_t>(std::ranges::find_if(each.rows, measured) - each.rows.begin()),
                      static_cast<std::size_t>(each.rows.rend() -
                                               std::find_if(each.rows.rbegin(), each.rows.rend(), measured)));
        }
        if (!sorted) {
            m_record.notes.push_back(text("The rows were put in the order of ", listed(columns().time.clock.names())));
        }
    }

    void scale_inputs(const table& rows) {
        for (input_signal& each : columns().signals) {
            std::vector<double> values = tables::column_of(rows_of(m_inputs), each.column, rows.rows());
            std::ranges::transform(values, values.begin(),
                                   [&](double x) { return each.scaled(x); }); // A category's 0 or 1.
            std::tie(each.mean, each.spread) = mean_and_spread(values);
            if (!each.presence && !columns().inputs[each.column].categorical()) {
                std::vector<double> learned;
                for (const tables::timed_rows& record : m_timed) {
                    for (const std::size_t row : record.rows) {
                        learned.push_back(each.scaled(values[row]));
                    }
                }
                each.learn_ranges(std::move(learned));
            }
        }
    }

    /// The records hold raw targets until now. One that the inputs drive is not transformed.
    void scale_targets() {
        const std::size_t calendar = columns().time.calendar.season();
        for (std::size_t k = 0; k < columns().targets.size(); ++k) {
            target_signal& target = columns().targets[k];
            const std::vector<double> values = tables::column_of(rows_of(m_targets), k, m_targets.shape()[0]);
            const std::vector<recording> raw = m_records.of_output(k).all;
            target.standardise(values, series_transform::none);
            const std::vector<recording> plain = scaled_records(raw, target);
            if (m_records.inputs() == 0 ||
                !inputs_help(plain, dead_times(plain), m_asked.season ? *m_asked.season : season_of(plain, calendar))) {
                target.standardise(values, likeliest_transform(raw, m_asked.season, calendar));
            }
            for (recording& each : m_records.all) {
                for (std::size_t row = 0; row < each.rows(); ++row) {
                    each.outputs(row, k) = target.scaled(each.outputs(row, k));
                }
            }
        }
    }

    /// A long gap in the inputs parts a record in two.
    void cut_at_gaps(const table& rows) {
        std::size_t steps = 0;
        const tables::table_clock& clock = columns().time.clock;
        for (const tables::timed_rows& each : m_timed) {
            const auto [signals, places] = columns().on_steps(rows, each, m_inputs, m_targets);
            const std::vector<stretch> parts = unbroken_stretches(signals);
            for (const stretch& part : parts) {
                m_records.all.push_back(rows_between(signals, part));
                steps += part.size();
                for (std::size_t row = part.first; row < part.end; ++row) {
                    m_record.rows += is_measured(signals, row) ? 1U : 0U;
                }
            }
            if (parts.empty()) {
                continue;
            }
            const auto last =
                static_cast<std::size_t>(std::ranges::lower_bound(places, parts.back().end) - places.begin()) - 1;
            record_end& end = m_model.ends.emplace_back(record_end{each.label});
            if (!clock.parts.empty()) {
                end.time = columns().time.calendar.after(each.times[last], parts.back().end - 1 - places[last]);
                end.utc_offset = rows[clock.parts.front().name].source.utc_offset(each.rows[last]);
            }
            m_last_parts.push_back(m_records.all.size() - 1);
        }
        const std::size_t needed = least_rows + (2 * columns().signals.size());
        require(m_record.rows >= needed && longest_of(m_records.all).rows() >= least_rows / 2,
                "a series needs at least ", needed, " rows that have a target and all the inputs, and ", least_rows / 2,
                " of them together, but there are ", m_record.rows);
        if (const std::size_t cuts = m_records.all.size() - m_model.ends.size(); cuts > 0) {
            m_record.notes.push_back(text("The record is cut at ", counted(cuts, "long gap"), " in the inputs"));
        }
        if (steps > m_record.rows) {
            m_record.notes.push_back(
                text("The model runs on through ", counted(steps - m_record.rows, "step"), " with no value"));
        }
    }

    /// The last quarter of each record, or as many rows as judge a model well enough. Of several experiments the last
    /// are held out whole, since the next will be a new one too.
    void hold_out_rows() {
        constexpr std::size_t most_held_out = 16'000;
        constexpr std::size_t several = 4;
        const std::size_t wanted = std::min<std::size_t>(m_record.rows / 4, most_held_out);
        const bool whole = !columns().inputs.empty() && m_records.all.size() >= several;
        m_records.splits.resize(m_records.all.size());
        for (std::size_t k = m_records.all.size(); k-- > 0;) {
            const recording& record = m_records.all[k];
            const std::size_t share =
                whole ? wanted - m_record.held_out
                      : ((measured_rows({&record, 1}) * wanted) + (m_record.rows / 2)) / m_record.rows;
            std::size_t& split = m_records.splits[k] = record.rows();
            const std::size_t goal = m_record.held_out + (whole || share > 0 ? share : record.rows() / 4);
            while (split > 0 && m_record.held_out < goal) {
                m_record.held_out += is_measured(record, --split) ? 1U : 0U;
            }
        }
        require(!free_runs{m_records, {1, 1, 1}}.runs().empty(), "the last records are too short to judge a model on");
        const std::size_t room = 2 * longest_of(m_records.all).rows() / 3;
        require(m_asked.season.value_or(0) != 1 && m_asked.season.value_or(0) <= room,
                "a season must be 0, or from 2 steps to the ", room, " that this series has room for");
    }

    /// Of the last record, with its gaps filled.
    std::vector<std::vector<double>> latest_values() {
        constexpr std::size_t most_shown = 1200;
        const recording& last = m_records.all.back();
        const matrix<double> y = interpolated(
            rows_between(last, {last.rows() - std::min<std::size_t>(last.rows(), most_shown), last.rows()}).outputs);
        std::vector<std::vector<double>> all;
        for (const target_signal& target : columns().targets) {
            std::vector<double> values = tables::column_of(rows_of(y), all.size(), y.shape()[0]);
            std::ranges::transform(values, values.begin(), [&](double scaled) { return target.raw(scaled); });
            all.push_back(std::move(values));
        }
        return all;
    }

    const series_options& m_asked;
    series_definition m_model;
    series_record m_record;
    matrix<double> m_inputs; // Raw, for each row of the table.
    matrix<double> m_targets;
    std::vector<tables::timed_rows> m_timed;
    split_records m_records;
    std::vector<std::size_t> m_last_parts; // Of each group, among those.
};

NEURITE_API series_model fit_series_on(const table& rows, const name_list& targets, const series_options& asked,
                                       const series_workers& workers) {
    std::optional<series_fitting> fitting;
    workers.together([&] { fitting.emplace(rows, targets.names, asked); });
    workers.require_same(fitting->fingerprint(), "every process must give fit_series the same table and options");
    return std::move(*fitting).fit(workers);
}

} // namespace neurite::detail::series
