#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/model.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <numbers>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite {
namespace detail {

/// A model's scaled outputs for some rows, and how many steps each is past the last that was measured.
struct trajectory {
    std::vector<double> scaled;
    std::vector<std::size_t> ahead;
    /// The leading rows, as they were given.
    std::vector<double> history;
};

/// The members as they stood at the end of the rows that they learned from.
inline blend_simulator resumed(const series_definition& model) {
    blend_simulator run{model.members};
    const auto latest = rows_of(model.latest);
    for (std::size_t row = 0; row < latest.count; ++row) {
        run.step({latest[row], latest.columns - 1}, latest[row][latest.columns - 1]);
    }
    return run;
}

inline trajectory simulated(const series_model& model, const table& rows, std::size_t history) {
    const series_columns& columns = model.definition().columns;
    trajectory path;
    if (const std::size_t known = std::min<std::size_t>(model.history_in(rows), history); known > 0) {
        path.history = series_columns::numbers_of(rows, model.target());
        path.history.resize(known);
    }
    const auto [signals, places] = columns.read(rows, path.history);
    blend_simulator run =
        path.history.empty() ? resumed(model.definition()) : blend_simulator{model.definition().members};
    std::size_t ahead = 0;
    for (std::size_t step = 0; step < signals.rows(); ++step) {
        const std::size_t row = path.scaled.size();
        if (!has_inputs(signals, step) && row >= path.history.size()) {
            fail(rows.place(row), ": the inputs are missing for more than ", series_columns::longest_bridge,
                 " steps here, which is too long to simulate across");
        }
        const double measured = signals.outputs.data()[step];
        const double predicted = run.step(signals, step, measured);
        ahead = is_nan(measured) ? ahead + 1 : 0;
        if (step == places[row]) {
            path.scaled.push_back(predicted);
            path.ahead.push_back(ahead);
        }
    }
    return path;
}

inline trajectory simulated(const series_model& model, std::size_t steps) {
    require(model.inputs().empty(), "this model needs the future of ", listed(model.inputs()),
            ": simulate rows that have it, or fit a model with no inputs");
    require(steps <= series_model::longest_forecast, "a forecast may have ", series_model::longest_forecast,
            " steps, not ", steps);
    blend_simulator run = resumed(model.definition());
    trajectory path;
    for (std::size_t step = 1; step <= steps; ++step) {
        path.scaled.push_back(run.step({}));
        path.ahead.push_back(step);
    }
    return path;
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

/// A trajectory in the target's units, moved by so many standard deviations of its error.
inline matrix<double> in_units(const series_definition& model, const trajectory& path, double deviations = 0) {
    auto out = make_matrix<double>(path.scaled.size(), 1);
    std::ranges::copy(path.history, out.data());
    for (std::size_t row = path.history.size(); row < path.scaled.size(); ++row) {
        const std::size_t known = std::min<std::size_t>(path.ahead[row], model.spreads.size());
        const double variance = std::pow(model.spreads[known - 1], 2) +
                                (model.variance_growth * static_cast<double>(path.ahead[row] - known));
        out(row, 0) = model.columns.target.raw(path.scaled[row] + (deviations * std::sqrt(variance)));
        require(is_finite(out(row, 0)), "the model's output overflows ", path.ahead[row], " steps ahead");
    }
    return out;
}

inline prediction_intervals intervals_about(const series_definition& model, const trajectory& path, double level) {
    const double width = normal_width(level);
    return {.low = in_units(model, path, -width), .high = in_units(model, path, width)};
}

inline table with_predictions(table made, const series_definition& model, const trajectory& path, double level) {
    const auto add = [&](const char* suffix, const matrix<double>& values) {
        made.add_numbers(model.columns.target.name + suffix, {values.data(), values.data() + values.size()});
    };
    const auto [low, high] = intervals_about(model, path, level);
    add("", in_units(model, path));
    add("_low", low);
    add("_high", high);
    return made;
}

inline std::string right_aligned(const std::string& words, std::size_t width) {
    return std::string(width - std::min<std::size_t>(width, words.size()), ' ') + words;
}

} // namespace detail

NEURITE_API std::vector<std::string> series_model::inputs() const {
    std::vector<std::string> names;
    for (const detail::signal_column& each : m_definition.columns.inputs) {
        names.push_back(each.name);
    }
    return names;
}

NEURITE_API bool series_model::is_linear() const {
    return std::ranges::all_of(m_definition.members, &detail::series_member::is_linear);
}

NEURITE_API std::string series_model::summary() const {
    using detail::counted;
    using detail::text;
    const auto& members = m_definition.members;
    const auto transform = m_definition.columns.target.transform;
    std::string out =
        text("A model of ", detail::cited(target()), " from its past",
             inputs().empty() ? "" : " and " + detail::listed(inputs()), ", on ", counted(m_record.rows, "row"), ".\n");
    if (m_record.season > 0) {
        out += text("The season is ", m_record.season, " steps.\n");
    }
    if (transform != detail::series_transform::none) {
        out += text("It is learned as its ",
                    transform == detail::series_transform::logarithm ? "logarithm" : "square root", ".\n");
    }
    if (is_linear()) {
        out += m_record.networks > 0 ? "No network did clearly better, so the linear model is kept.\n"
                                     : "It is linear, as the rows or the effort allowed no stable network.\n";
    }
    out += text(
        members.size() == 1 ? "Form: " : text("The mean of ", members.size(), " models, led by: "), m_record.form,
        members[0].is_linear() ? "" : text(", and ", counted(members[0].system.net().widths()[1], "tanh unit")), ".\n");
    for (const std::string& note : m_record.notes) {
        out += note + '\n';
    }
    const auto line = [&](std::initializer_list<std::string> cells) {
        constexpr std::size_t width = 13;
        for (const std::string& cell : cells) {
            out += detail::right_aligned(cell, width);
        }
        out += '\n';
    };
    out += text("RMSE on the last ", counted(m_record.held_out, "row"),
                ", which chose the model before it learned them:\n");
    line({"steps ahead", "model", "linear", m_record.season > 0 ? "last season" : "last value"});
    for (const horizon_errors& each : m_record.errors) {
        line({each.steps == 0 ? "free run" : text(each.steps), detail::digits(each.model), detail::digits(each.linear),
              detail::digits(each.naive)});
    }
    return out;
}

NEURITE_API csv_options series_model::reading(csv_options given) const {
    given.trained = m_definition.columns.format;
    for (const std::string& name : inputs()) {
        given.types.emplace(name, column_type::number);
    }
    return given;
}

NEURITE_API std::size_t series_model::history_in(const table& rows) const {
    const auto is_target = [&](const column& each) { return detail::folded(each.name) == detail::folded(target()); };
    if (std::ranges::none_of(rows.columns(), is_target)) {
        return 0;
    }
    const column& measured = rows[target()];
    std::size_t known = 0;
    while (known < rows.rows() && !measured.missing(known)) {
        ++known;
    }
    return known;
}

NEURITE_API matrix<double> series_model::simulate(const table& rows, std::size_t history) const {
    return detail::in_units(m_definition, detail::simulated(*this, rows, history));
}

NEURITE_API matrix<double> series_model::forecast(std::size_t steps) const {
    return detail::in_units(m_definition, detail::simulated(*this, steps));
}

NEURITE_API prediction_intervals series_model::intervals(const table& rows, double level, std::size_t history) const {
    return detail::intervals_about(m_definition, detail::simulated(*this, rows, history), level);
}

NEURITE_API prediction_intervals series_model::intervals(std::size_t steps, double level) const {
    return detail::intervals_about(m_definition, detail::simulated(*this, steps), level);
}

NEURITE_API table series_model::predictions(const table& rows, double level, std::size_t history) const {
    const detail::series_clock& clock = m_definition.columns.clock;
    table times;
    for (const std::string& name : {clock.name, clock.part_name}) {
        if (clock.is_in(rows) && !name.empty()) {
            times.add(rows[name]);
        }
    }
    return detail::with_predictions(std::move(times), m_definition, detail::simulated(*this, rows, history), level);
}

NEURITE_API table series_model::predictions(std::size_t steps, double level) const {
    const detail::series_clock& clock = m_definition.columns.clock;
    const detail::trajectory path = detail::simulated(*this, steps);
    return detail::with_predictions(clock.following(clock.last, steps), m_definition, path, level);
}

NEURITE_API void series_model::check() const {
    using detail::require;
    const auto& [columns, members, spreads, variance_growth, latest] = m_definition;
    require(!members.empty() && !spreads.empty(), "a series model needs members, and the spreads of their errors");
    for (const detail::series_member& each : members) {
        each.system.check();
        require(each.system.inputs() == columns.inputs.size() && each.system.outputs() == 1,
                "each member must have the model's inputs, and one output");
    }
    require(latest.shape()[1] == columns.inputs.size() + 1, "the latest rows must have the inputs and the target");
    require(m_record.free_run.size() == 0 || m_record.free_run.shape()[1] == 4, "the free run must have 4 columns");
    require(columns.target.spread > 0 && columns.clock.step > 0 && columns.clock.parts >= 1 && variance_growth >= 0 &&
                std::ranges::all_of(columns.inputs, [](const auto& each) { return each.spread > 0; }),
            "the spreads and the time step must be positive");
}

} // namespace neurite
