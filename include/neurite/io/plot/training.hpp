#pragma once

// Plots of how training went, and of what came out.

#include <neurite/fit/record.hpp>
#include <neurite/io/plot/chart.hpp>
#include <neurite/io/plot/plot.hpp>
#include <neurite/tensor/tensor.hpp>
#include <neurite/train/report.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

namespace neurite {

NEURITE_API plot plot_training(const report& run, std::optional<double> goal) {
    namespace svg = detail::svg;
    std::vector<double> epochs(run.history.size());
    std::iota(epochs.begin(), epochs.end(), 0.0);
    auto losses = svg::joined(run.history, run.validation_history);
    std::vector<svg::legend_entry> legend{{"training", svg::colour(0)},
                                          {detail::text("best epoch: ", run.best_epoch), svg::grey, true}};
    if (!run.validation_history.empty()) {
        legend.push_back({"validation", svg::colour(1)});
    }
    if (goal) {
        legend.push_back({"goal: " + detail::digits(*goal), svg::colour(2), true});
        losses.push_back(*goal);
    }
    const bool negative = std::ranges::any_of(losses, [](double loss) { return loss < 0; });
    svg::chart chart{"Training",
                     {"epoch", epochs, svg::spacing::whole},
                     {"loss", losses, negative ? svg::spacing::plain : svg::spacing::logarithmic},
                     legend};
    const double best = chart.x().share(static_cast<double>(run.best_epoch));
    chart.page.line(chart.at_shares({best, 0}), chart.at_shares({best, 1}), svg::grey, 1.3, true);
    if (goal) {
        chart.page.line(chart.at_shares({0, chart.y().share(*goal)}), chart.at_shares({1, chart.y().share(*goal)}),
                        svg::colour(2), 1.3, true);
    }
    chart.curve(epochs, run.history, svg::colour(0));
    if (!run.validation_history.empty()) {
        chart.curve(epochs, run.validation_history, svg::colour(1));
    }
    return std::move(chart).finish();
}

NEURITE_API plot detail::svg::draw_predictions(const std::vector<double>& y, const std::vector<double>& t,
                                               const std::string& name) {
    const auto both = svg::joined(y, t);
    svg::chart chart{"Predicted against observed", {"observed " + name, both}, {"predicted " + name, both}};
    const std::array ends{std::max<double>(chart.x().value_at(0), chart.y().value_at(0)),
                          std::min<double>(chart.x().value_at(1), chart.y().value_at(1))};
    chart.scatter(t, y, svg::colour(0));
    chart.curve(ends, ends, svg::ink, true);
    return std::move(chart).finish();
}

NEURITE_API plot detail::svg::draw_residuals(const std::vector<double>& y, std::vector<double> errors,
                                             const std::string& name) {
    detail::require_same_rows(y.size(), errors.size());
    std::ranges::transform(errors, y, errors.begin(), std::minus{});
    svg::chart chart{
        "Residuals", {"predicted " + name, y}, {"observed − predicted", svg::joined(errors, std::array{0.0})}};
    chart.scatter(y, errors, svg::colour(0));
    chart.curve(std::array{chart.x().value_at(0), chart.x().value_at(1)}, std::array{0.0, 0.0}, svg::ink, true);
    return std::move(chart).finish();
}

NEURITE_API plot plot_pruning(const std::vector<pruning_step>& path, std::size_t chosen) {
    namespace svg = detail::svg;
    std::vector<double> units;
    std::vector<double> losses;
    std::vector<double> ends;
    for (const pruning_step& step : path) {
        units.push_back(static_cast<double>(step.units));
        losses.push_back(step.loss);
        ends.insert(ends.end(), {step.loss - step.standard_error, step.loss + step.standard_error});
    }
    svg::chart chart{
        "Pruning",
        {"hidden units", units, svg::spacing::whole},
        {"validation loss", ends},
        {{"loss ± one standard error", svg::colour(0)}, {detail::text("chosen: ", chosen), svg::colour(1), true}}};
    const double at = chart.x().share(static_cast<double>(chosen));
    chart.page.line(chart.at_shares({at, 0}), chart.at_shares({at, 1}), svg::colour(1), 1.3, true);
    for (std::size_t k = 0; k < path.size(); ++k) {
        chart.page.line(chart.place({units[k], ends[2 * k]}), chart.place({units[k], ends[(2 * k) + 1]}),
                        svg::colour(0));
    }
    chart.curve(units, losses, svg::colour(0));
    chart.scatter(units, losses, svg::colour(0));
    return std::move(chart).finish();
}

NEURITE_API plot plot_curves(const std::string& title, const std::string& across, const std::string& up,
                             const std::vector<plot_series>& all) {
    namespace svg = detail::svg;
    detail::require(all.size() <= svg::palette.size(), "a plot has colours for ", svg::palette.size(),
                    " series, but there are ", all.size());
    std::vector<double> xs;
    std::vector<double> ys;
    std::vector<svg::legend_entry> legend;
    for (const plot_series& each : all) {
        xs = svg::joined(std::move(xs), each.x);
        ys = svg::joined(std::move(ys), each.y);
        legend.push_back({each.name, svg::colour(legend.size())});
    }
    svg::chart chart{title, {across, xs}, {up, ys}, legend};
    for (std::size_t k = 0; k < all.size(); ++k) {
        all[k].points ? chart.scatter(all[k].x, all[k].y, svg::colour(k))
                      : chart.curve(all[k].x, all[k].y, svg::colour(k));
    }
    return std::move(chart).finish();
}

} // namespace neurite
