#pragma once

#include <neurite/base/file.hpp>
#include <neurite/fit/importance.hpp>
#include <neurite/fit/model.hpp>
#include <neurite/fit/targets.hpp>
#include <neurite/io/plot/classes.hpp>
#include <neurite/io/plot/inputs.hpp>
#include <neurite/io/plot/networks.hpp>
#include <neurite/io/plot/training.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

namespace neurite {
namespace detail {

inline constexpr const char* page_head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 sans-serif; color: #222; background: #fff; max-width: 1080px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
pre { white-space: pre-wrap; background: #f5f5f5; padding: 1em }
svg { max-width: 100%; height: auto; vertical-align: top; margin: 0 8px 16px 0 }
</style>
)";

/// The plots of held-out rows: for numbers, those of the first three targets.
inline std::string held_out_plots(const fit_record& record, const target_columns& targets) {
    if (targets.classifies()) {
        return record.confusion.size() > 0 ? plot_confusion(record.confusion, targets.classes).svg : "";
    }
    std::string out;
    for (std::size_t k = 0; k < record.observed.shape()[1] && k < 3; ++k) {
        const auto y = xt::view(record.predicted, xt::all(), k);
        const auto t = xt::view(record.observed, xt::all(), k);
        out += plot_predictions(y, t, targets.names[k]).svg + plot_residuals(y, t, targets.names[k]).svg;
    }
    return out;
}

/// The twelve most important inputs' curves, each for the output that it moves most.
inline std::string response_plots(const std::vector<response_curve>& curves, const fit_record& record,
                                  const target_columns& targets) {
    auto order = indices(curves.size());
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t k) {
        return k < record.importance.size() ? record.importance[k].share : 0;
    });
    order.resize(std::min<std::size_t>(order.size(), 12));
    std::string out;
    for (const std::size_t k : order) {
        const auto outputs = indices(targets.width());
        const std::size_t j = *std::ranges::max_element(outputs, {}, [&](std::size_t output) {
            const auto [low, high] =
                std::ranges::minmax(svg::column_of(xt::view(curves[k].outputs, xt::all(), output)));
            return (high - low) / (targets.classifies() ? 1 : std::max<double>(targets.scales[output].spread, 1e-300));
        });
        out += plot_response(curves[k],
                             targets.classifies() ? "probability of " + targets.classes[j] : targets.names[j], j)
                   .svg;
    }
    return out;
}

/// A name for each of the network's inputs.
inline std::vector<std::string> encoded_names(const encoding& columns) {
    std::vector<std::string> names;
    for (const input_column& each : columns) {
        for (std::size_t k = 0; k < each.width(); ++k) {
            names.push_back(each.input_name(k));
        }
    }
    return names;
}

} // namespace detail

/// One HTML page that needs no other file and runs no script: the summary, and the plots that suit the model.
template <any_network Net>
void save_report(const model<Net>& fitted, const std::filesystem::path& path) {
    const fit_record& record = fitted.record();
    const std::string title = detail::svg::escaped("A model of " + detail::listed(fitted.targets(), 3), 300);
    std::string page = detail::text(detail::page_head, "<title>", title, "</title>\n<h1>", title, "</h1>\n<pre>");
    std::istringstream lines{fitted.summary()};
    for (std::string line; std::getline(lines, line);) {
        page += page.size() < 100'000 || lines.peek() == EOF ? detail::svg::escaped(line, 8000) + '\n' : "";
    }
    page += "</pre>\n";
    const auto section = [&](const char* heading, const std::string& plots) {
        page += plots.empty() ? "" : detail::text("<h2>", heading, "</h2>\n", plots);
    };
    section("On rows that it did not train on", detail::held_out_plots(record, fitted.target_columns()));
    section("Which inputs matter", record.importance.empty() ? "" : plot_importance(record.importance).svg);
    section("Each input, with the others at their typical values",
            detail::response_plots(response_curves(fitted), record, fitted.target_columns()));
    report run;
    run.history = record.history;
    run.best_epoch = std::max<std::size_t>(run.history.size(), 1) - 1;
    section("The network",
            plot_network(fitted.net(), detail::encoded_names(fitted.columns()),
                         fitted.classes().empty() ? fitted.targets() : fitted.classes())
                    .svg +
                plot_training(run).svg +
                (record.pruning.empty() ? "" : plot_pruning(record.pruning, fitted.net().widths()[1]).svg));
    detail::replace_file(path, page + "</html>\n");
}

} // namespace neurite
