#pragma once

// Plots of a series model's forecasts, and its report.

#include <neurite/base/file.hpp>
#include <neurite/io/plot/chart.hpp>
#include <neurite/io/plot/page.hpp>
#include <neurite/series/model.hpp>
#include <neurite/series/trajectory.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite {
namespace detail::svg {

inline void require_target(const series_model& model, std::size_t target) {
    require(target < model.targets().size(), "the model has ", counted(model.targets().size(), "target"),
            ", so there is no target ", target, " (counting from 0)");
}

/// One column of some rows of a matrix.
inline std::vector<double> cells_of(const matrix<double>& all, std::span<const std::size_t> rows, std::size_t column) {
    std::vector<double> values(rows.size());
    std::ranges::transform(rows, values.begin(), [&](std::size_t row) { return all(row, column); });
    return values;
}

/// Measured values, and then some rows of `predicted` in their band. Step 0 is the last measured.
inline plot plot_outlook(const char* title, const series_model& model, std::size_t target,
                         const std::vector<double>& measured, const matrix<double>& predicted,
                         const prediction_intervals& band, std::span<const std::size_t> rows, double level) {
    const auto rest = [&](const matrix<double>& all) { return cells_of(all, rows, target); };
    const std::string name = model.targets()[target];
    const std::vector<double> low = rest(band.low);
    const std::vector<double> high = rest(band.high);
    std::vector<double> before(measured.size());
    std::iota(before.begin(), before.end(), 1 - static_cast<double>(before.size()));
    std::vector<double> after(low.size());
    std::iota(after.begin(), after.end(), 1.0);
    constexpr const char* pale = "#d1e6f1"; // As the band looks on white.
    chart chart{title,
                {"steps ahead", joined(before, after), spacing::whole},
                {name, joined(joined(measured, low), high)},
                {{"measured", ink}, {"model", colour(0)}, {digits(100 * level) + "% interval", pale}},
                {780, 360}};
    chart.band(after, low, high, colour(0));
    chart.curve(before, measured, ink);
    chart.curve(after, rest(predicted), colour(0));
    return std::move(chart).finish();
}

inline plot plot_free_run(const series_model& model, std::size_t target) {
    const auto column = [&](std::size_t k) {
        return column_of(rows_of(model.record().free_run), k == 0 ? 0 : (3 * target) + k);
    };
    chart chart{"A free run on the held-out rows",
                {"steps ahead", column(0), spacing::whole},
                {model.targets()[target], joined(joined(column(1), column(2)), column(3))},
                {{"measured", ink}, {"model", colour(0)}, {"linear model", colour(1), true}},
                {780, 360}};
    chart.curve(column(0), column(1), ink);
    chart.curve(column(0), column(3), colour(1), true);
    chart.curve(column(0), column(2), colour(0));
    return std::move(chart).finish();
}

inline plot plot_horizons(const series_record& record, std::size_t target) {
    std::vector<double> steps;
    std::vector<double> model;
    std::vector<double> linear;
    std::vector<double> naive;
    for (const horizon_errors& each : record.errors) {
        if (each.steps > 0 && each.target == target) {
            steps.push_back(static_cast<double>(each.steps));
            model.push_back(each.model);
            linear.push_back(each.linear);
            naive.push_back(each.naive);
        }
    }
    chart chart{"Error by horizon",
                {"steps ahead", steps, spacing::whole},
                {"RMSE", joined(joined(joined({0}, model), linear), naive)},
                {{"model", colour(0)},
                 {"linear model", colour(1), true},
                 {record.season > 0 ? "last season" : "last value", grey, true}}};
    chart.curve(steps, naive, grey, true);
    chart.curve(steps, linear, colour(1), true);
    chart.curve(steps, model, colour(0));
    return std::move(chart).finish();
}

} // namespace detail::svg

/// A target's forecast with intervals of this level, after the last values that the model learned from if it has just
/// been fitted. Of several groups it shows the last.
/// @throws error as `series_model::intervals` does, or if there is no such target.
inline plot plot_forecast(const series_model& model, std::size_t steps, double level = 0.9, std::size_t target = 0) {
    constexpr std::size_t least_shown = 48;
    detail::svg::require_target(model, target);
    const auto band = model.intervals(steps, level);
    std::vector<double> latest = model.latest().empty() ? std::vector<double>{} : model.latest()[target];
    const std::size_t shown = std::min<std::size_t>(latest.size(), std::max<std::size_t>(3 * steps, least_shown));
    latest.erase(latest.begin(), latest.end() - static_cast<std::ptrdiff_t>(shown));
    const std::vector<std::size_t> rows = detail::indices(band.low.shape()[0]);
    return detail::svg::plot_outlook("Forecast", model, target, latest, model.forecast(steps), band,
                                     std::span{rows}.last(steps), level);
}

/// A target's history in some rows, and the simulation of the rest with intervals of this level. Of several groups it
/// shows the last.
/// @throws error as `series_model::intervals` does, or if there is no such target.
inline plot plot_simulation(const series_model& model, const table& rows, double level = 0.9,
                            std::size_t history = series_model::whole_history, std::size_t target = 0) {
    detail::svg::require_target(model, target);
    detail::require(rows.rows() > 0, "there are no rows to plot");
    const matrix<double> all = model.simulate(rows, history);
    const detail::series::simulation read{model.definition(), rows, history};
    const std::span<const std::size_t> in_order{read.records().back().rows};
    const std::size_t known = read.histories().back();
    return detail::svg::plot_outlook("Simulation", model, target,
                                     detail::svg::cells_of(all, in_order.first(known), target), all,
                                     model.intervals(rows, level, history), in_order.subspan(known), level);
}

/// One HTML page that needs no other file and runs no script: the summary, how the model did on held-out rows and, if
/// it has no inputs, a forecast. Only that of a model that has just been fitted shows any of its record.
/// @throws error if the file cannot be written.
inline void save_report(const series_model& model, const std::filesystem::path& path) {
    constexpr std::size_t least_steps = 12;
    detail::svg::html_page page{"A dynamic model of " + detail::listed(model.targets()), model.summary()};
    std::string judged;
    std::string forecasts;
    for (std::size_t k = 0; k < model.targets().size(); ++k) {
        judged += (model.record().free_run.size() > 0 ? detail::svg::plot_free_run(model, k).svg : "") +
                  detail::svg::plot_horizons(model.record(), k).svg;
        if (model.inputs().empty()) {
            forecasts +=
                plot_forecast(model, std::max<std::size_t>(least_steps, 2 * model.record().season), 0.9, k).svg;
        }
    }
    page.add("On rows that it had not trained on", judged);
    if (!forecasts.empty()) {
        page.add("What comes next", forecasts);
    }
    detail::replace_file(path, std::move(page).finish());
}

} // namespace neurite
