#pragma once

// Plots of a series model's forecasts, and its report.

#include <neurite/base/file.hpp>
#include <neurite/io/plot/chart.hpp>
#include <neurite/io/plot/page.hpp>
#include <neurite/series/model.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace neurite {
namespace detail {

inline std::vector<double> column_at(const matrix<double>& all, std::size_t k) {
    std::vector<double> values(all.shape()[0]);
    for (std::size_t row = 0; row < values.size(); ++row) {
        values[row] = all(row, k);
    }
    return values;
}

/// Measured values, and then the rows of `predicted` from `first` in their band. Step 0 is the last measured.
inline plot plot_outlook(const char* title, const std::string& name, const std::vector<double>& measured,
                         const matrix<double>& predicted, const prediction_intervals& band, std::size_t first,
                         double level) {
    const auto rest = [&](const matrix<double>& all) {
        return std::vector<double>(all.data() + first, all.data() + all.size());
    };
    const std::vector<double> low = rest(band.low);
    const std::vector<double> high = rest(band.high);
    std::vector<double> before(measured.size());
    std::iota(before.begin(), before.end(), 1 - static_cast<double>(before.size()));
    std::vector<double> after(low.size());
    std::iota(after.begin(), after.end(), 1.0);
    constexpr const char* pale = "#d1e6f1"; // As the band looks on white.
    svg::chart chart{title,
                     {"steps ahead", svg::joined(before, after), svg::spacing::whole},
                     {name, svg::joined(svg::joined(measured, low), high)},
                     {{"measured", svg::ink}, {"model", svg::colour(0)}, {digits(100 * level) + "% interval", pale}},
                     {780, 360}};
    chart.band(after, low, high, svg::colour(0));
    chart.curve(before, measured, svg::ink);
    chart.curve(after, rest(predicted), svg::colour(0));
    return std::move(chart).finish();
}

inline plot plot_free_run(const series_model& model) {
    const auto column = [&](std::size_t k) { return column_at(model.record().free_run, k); };
    svg::chart chart{"A free run on the held-out rows",
                     {"steps ahead", column(0), svg::spacing::whole},
                     {model.target(), svg::joined(svg::joined(column(1), column(2)), column(3))},
                     {{"measured", svg::ink}, {"model", svg::colour(0)}, {"linear model", svg::colour(1), true}},
                     {780, 360}};
    chart.curve(column(0), column(1), svg::ink);
    chart.curve(column(0), column(3), svg::colour(1), true);
    chart.curve(column(0), column(2), svg::colour(0));
    return std::move(chart).finish();
}

inline plot plot_horizons(const series_record& record) {
    std::vector<double> steps;
    std::vector<double> model;
    std::vector<double> linear;
    std::vector<double> naive;
    for (const horizon_errors& each : record.errors) {
        if (each.steps > 0) {
            steps.push_back(static_cast<double>(each.steps));
            model.push_back(each.model);
            linear.push_back(each.linear);
            naive.push_back(each.naive);
        }
    }
    svg::chart chart{"Error by horizon",
                     {"steps ahead", steps, svg::spacing::whole},
                     {"RMSE", svg::joined(svg::joined(svg::joined({0}, model), linear), naive)},
                     {{"model", svg::colour(0)},
                      {"linear model", svg::colour(1), true},
                      {record.season > 0 ? "last season" : "last value", svg::grey, true}}};
    chart.curve(steps, naive, svg::grey, true);
    chart.curve(steps, linear, svg::colour(1), true);
    chart.curve(steps, model, svg::colour(0));
    return std::move(chart).finish();
}

} // namespace detail

/// The last values that a model learned from, and its forecast with intervals of this level.
/// @throws error as `series_model::intervals` does.
inline plot plot_forecast(const series_model& model, std::size_t steps, double level = 0.9) {
    constexpr std::size_t least_shown = 48;
    const auto band = model.intervals(steps, level);
    std::vector<double> latest = detail::column_at(model.definition().latest, 0);
    const std::size_t shown = std::min<std::size_t>(latest.size(), std::max<std::size_t>(3 * steps, least_shown));
    latest.erase(latest.begin(), latest.end() - static_cast<std::ptrdiff_t>(shown));
    for (double& value : latest) {
        value = model.definition().columns.target.raw(value);
    }
    return detail::plot_outlook("Forecast", model.target(), latest, model.forecast(steps), band, 0, level);
}

/// The history in some rows, and the simulation of the rest with intervals of this level.
/// @throws error as `series_model::intervals` does.
inline plot plot_simulation(const series_model& model, const table& rows, double level = 0.9,
                            std::size_t history = series_model::whole_history) {
    const matrix<double> all = model.simulate(rows, history);
    const std::size_t known = std::min<std::size_t>(model.history_in(rows), history);
    return detail::plot_outlook("Simulation", model.target(), {all.data(), all.data() + known}, all,
                                model.intervals(rows, level, history), known, level);
}

/// One HTML page that needs no other file and runs no script: the summary, how the model did on held-out rows and, if
/// it has no inputs, a forecast.
/// @throws error if the file cannot be written.
inline void save_report(const series_model& model, const std::filesystem::path& path) {
    constexpr std::size_t least_steps = 12;
    detail::html_page page{"A dynamic model of " + detail::cited(model.target()), model.summary()};
    page.add("On rows that it had not trained on",
             detail::plot_free_run(model).svg + detail::plot_horizons(model.record()).svg);
    if (model.inputs().empty()) {
        page.add("What comes next",
                 plot_forecast(model, std::max<std::size_t>(least_steps, 2 * model.record().season)).svg);
    }
    detail::replace_file(path, std::move(page).finish());
}

} // namespace neurite
