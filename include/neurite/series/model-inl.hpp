#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/model.hpp>
#include <neurite/series/trajectory.hpp>
#include <neurite/table/raw_rows.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <numbers>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite {
namespace detail::series {

inline trajectory checked_forecast(const series_model& model, std::size_t steps) {
    require(model.inputs().empty(), "this model needs the future of ", listed(model.inputs()),
            ": simulate rows that have it, or fit a model with no inputs");
    require(steps <= series_model::longest_forecast / model.definition().ends.size(), "a forecast may have ",
            series_model::longest_forecast, " steps over all its groups, not ", steps, " for each");
    return forecast_of(model.definition(), steps);
}

/// The z for which a standard normal is within ±z with this probability.
inline double normal_width(double level) {
    require(is_finite(level) && level > 0 && level < 1, "the level of an interval must be between 0 and 1, but it is ",
            level);
    constexpr int halvings = 60;
    double low = 0;
    double high = 10;
    for (int k = 0; k < halvings; ++k) {
        const double middle = (low + high) / 2;
        (std::erf(middle / std::numbers::sqrt2) < level ? low : high) = middle;
    }
    return low;
}

/// A trajectory in the targets' units, or one end of its intervals, so many standard deviations off.
inline matrix<double> in_units(const series_definition& model, const trajectory& path, double deviations = 0) {
    matrix<double> out = path.measured;
    for (std::size_t at = 0; at < out.size(); ++at) {
        if (!is_nan(out.data()[at])) {
            continue;
        }
        const target_signal& target = model.columns.targets[at % out.shape()[1]];
        const double predicted = target.predicted(path.scaled.data()[at]);
        const double end = target.raw(path.scaled.data()[at] + (deviations * std::sqrt(path.variances.data()[at])));
        out.data()[at] = deviations == 0 ? predicted : deviations < 0 ? end : std::max<double>(end, predicted);
        require(is_finite(out.data()[at]), "the model's output overflows in row ", at / out.shape()[1],
                " (counting from 0)");
    }
    return out;
}

inline prediction_intervals intervals_about(const series_definition& model, const trajectory& path, double level) {
    const double width = normal_width(level);
    return {.low = in_units(model, path, -width), .high = in_units(model, path, width)};
}

inline table with_predictions(table made, const series_definition& model, const trajectory& path, double level) {
    const matrix<double> predicted = in_units(model, path);
    const prediction_intervals band = intervals_about(model, path, level);
    for (std::size_t k = 0; k < model.columns.targets.size(); ++k) {
        const auto add = [&](const char* suffix, const matrix<double>& values) {
            made.add_numbers(model.columns.targets[k].name + suffix,
                             tables::column_of(rows_of(values), k, values.shape()[0]));
        };
        add("", predicted);
        add("_low", band.low);
        add("_high", band.high);
    }
    return made;
}

inline std::string errors_table(const series_record& record, std::size_t target) {
    std::string out;
    const auto line = [&](std::initializer_list<std::string> cells) {
        constexpr std::size_t width = 13;
        for (const std::string& cell : cells) {
            out += std::string(width - std::min<std::size_t>(width, cell.size()), ' ') + cell;
        }
        out += '\n';
    };
    line({"steps ahead", "model", "linear", record.season > 0 ? "last season" : "last value"});
    for (const horizon_errors& each : record.errors) {
        if (each.target == target) {
            line({each.steps == 0 ? "free run" : text(each.steps), digits(each.model), digits(each.linear),
                  digits(each.naive)});
        }
    }
    return out;
}

} // namespace detail::series

NEURITE_API std::vector<std::string> series_model::targets() const {
    std::vector<std::string> names(m_definition.columns.targets.size());
    std::ranges::transform(m_definition.columns.targets, names.begin(), &detail::series::target_signal::name);
    return names;
}

NEURITE_API std::vector<std::string> series_model::inputs() const {
    std::vector<std::string> names(m_definition.columns.inputs.size());
    std::ranges::transform(m_definition.columns.inputs, names.begin(), &input_column::name);
    return names;
}

NEURITE_API double series_model::code(std::string_view input, const std::string& category) const {
    return detail::tables::code_of(m_definition.columns.inputs, input, category);
}

NEURITE_API bool series_model::is_linear() const {
    return std::ranges::all_of(m_definition.members, &detail::series::series_member::is_linear);
}

NEURITE_API std::string series_model::summary() const {
    using detail::counted;
    using detail::text;
    const auto& members = m_definition.members;
    const auto& scales = m_definition.columns.targets;
    std::string out =
        text("A model of ", detail::listed(targets()), scales.size() == 1 ? " from its past" : " from their past",
             inputs().empty() ? "" : " and " + detail::listed(inputs()), ", on ", counted(m_record.rows, "row"),
             m_definition.ends.size() > 1 ? text(" in ", m_definition.ends.size(), " records") : "", ".\n");
    if (m_record.season > 0) {
        out += text("The season is ", m_record.season, " steps.\n");
    }
    for (const detail::series::target_signal& each : scales) {
        if (each.transform != detail::series::series_transform::none) {
            out += text(detail::cited(each.name), " is learned as its ",
                        each.transform == detail::series::series_transform::logarithm ? "logarithm" : "square root",
                        ".\n");
        }
    }
    if (is_linear()) {
        out +=
            m_record.networks > 0 ? "No network did clearly better, so the linear model is kept.\n" : "It is linear.\n";
    }
    out += text(
        members.size() == 1 ? "Form: " : text("The mean of ", members.size(), " models, led by: "), m_record.form,
        members[0].is_linear() ? "" : text(", and ", counted(members[0].system.net().widths()[1], "tanh unit")), ".\n");
    for (const std::string& note : m_record.notes) {
        out += note + (note.ends_with('.') ? "\n" : ".\n");
    }
    for (std::size_t k = 0; k < scales.size(); ++k) {
        out += text("RMSE", scales.size() == 1 ? "" : " of " + detail::cited(scales[k].name), " on the last ",
                    counted(m_record.held_out, "row"), ", which chose the model before it learned them:\n",
                    detail::series::errors_table(m_record, k));
    }
    return out;
}

NEURITE_API csv_options series_model::reading(csv_options given) const {
    const csv_format& format = m_definition.columns.format;
    given.trained = format;
    given.missing.insert(given.missing.end(), format.missing.begin(), format.missing.end());
    given.keep_na = given.keep_na || format.keep_na;
    for (const input_column& each : m_definition.columns.inputs) {
        given.types.emplace(each.name, each.type);
    }
    return given;
}

NEURITE_API std::size_t series_model::history_in(const table& rows, std::size_t history) const {
    const detail::series::simulation read{m_definition, rows, history};
    return std::accumulate(read.histories().begin(), read.histories().end(), std::size_t{0});
}

NEURITE_API matrix<double> series_model::simulate(const table& rows, std::size_t history) const {
    return detail::series::in_units(m_definition, detail::series::simulation{m_definition, rows, history}.run());
}

NEURITE_API matrix<double> series_model::forecast(std::size_t steps) const {
    return detail::series::in_units(m_definition, detail::series::checked_forecast(*this, steps));
}

NEURITE_API std::vector<std::size_t> series_model::unusual_rows(const table& rows) const {
    const matrix<double> raw = m_definition.columns.raw_inputs(rows);
    std::vector<std::size_t> found = detail::indices(rows.rows());
    std::erase_if(found, [&](std::size_t row) {
        return std::ranges::all_of(m_definition.columns.signals, [&](const detail::series::input_signal& each) {
            const double scaled = each.scaled(raw(row, each.column));
            return detail::is_nan(scaled) || each.nearest_familiar(scaled) == scaled;
        });
    });
    return found;
}

NEURITE_API prediction_intervals series_model::intervals(const table& rows, double level, std::size_t history) const {
    return detail::series::intervals_about(m_definition, detail::series::simulation{m_definition, rows, history}.run(),
                                           level);
}

NEURITE_API prediction_intervals series_model::intervals(std::size_t steps, double level) const {
    return detail::series::intervals_about(m_definition, detail::series::checked_forecast(*this, steps), level);
}

NEURITE_API table series_model::predictions(const table& rows, double level, std::size_t history) const {
    const detail::series::series_columns& columns = m_definition.columns;
    std::vector<std::string> names = columns.time.clock.names();
    names.insert(names.begin(), columns.groups);
    table times;
    for (const std::string& name : names) {
        if (!name.empty() && detail::tables::has_column(rows, name)) {
            times.add(rows[name]);
        }
    }
    return detail::series::with_predictions(std::move(times), m_definition,
                                            detail::series::simulation{m_definition, rows, history}.run(), level);
}

NEURITE_API table series_model::predictions(std::size_t steps, double level) const {
    const detail::series::series_columns& columns = m_definition.columns;
    const detail::series::trajectory path = detail::series::checked_forecast(*this, steps);
    std::vector<std::string> labels;
    std::vector<double> times;
    std::vector<double> offsets;
    for (const detail::series::record_end& end : m_definition.ends) {
        labels.insert(labels.end(), columns.groups.empty() ? 0 : steps, end.label);
        offsets.insert(offsets.end(), steps, end.utc_offset);
        for (std::size_t step = 1; step <= steps; ++step) {
            times.push_back(columns.time.calendar.after(end.time, step));
        }
    }
    table made;
    if (!columns.groups.empty()) {
        made.add_texts(columns.groups, std::move(labels));
    }
    for (column& each : columns.time.clock.columns(times, offsets)) {
        made.add(std::move(each));
    }
    return detail::series::with_predictions(std::move(made), m_definition, path, level);
}

NEURITE_API void series_model::check() const {
    m_definition.check();
    const std::size_t width = 1 + (3 * m_definition.columns.targets.size());
    detail::require(m_record.free_run.size() == 0 || m_record.free_run.shape()[1] == width, "the free run must have ",
                    width, " columns");
}

} // namespace neurite
