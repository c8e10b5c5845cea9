#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/file.hpp>
#include <neurite/fit/any_model.hpp>
#include <neurite/fit/importance.hpp>
#include <neurite/fit/summary.hpp>
#include <neurite/graph/layout.hpp>
#include <neurite/io/plot/page.hpp>
#include <neurite/io/plot/plot.hpp>
#include <neurite/table/row_list.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace neurite {
namespace detail::svg {

inline std::string held_out_plots(const fit_record& record, const head& targets) {
    constexpr std::size_t most_targets = 3;
    std::string out = record.confusion.size() > 0 ? plot_confusion(record.confusion, targets.classes).svg : "";
    if (targets.classifies()) {
        return record.observed.size() > 0 ? out + draw_calibration(record.predicted, record.observed).svg : out;
    }
    for (std::size_t k = 0; k < std::min<std::size_t>(record.observed.shape()[1], most_targets); ++k) {
        // The points are drawn in the order of their predictions, since that of the rows would tell whose they are.
        const rows_view<double> predicted = rows_of(record.predicted);
        std::vector<std::size_t> order = indices(predicted.count);
        tables::sort_by(order, [&](std::size_t row) { return predicted[row][k]; });
        std::vector<double> y;
        std::vector<double> t;
        for (const std::size_t row : order) {
            y.push_back(predicted[row][k]);
            t.push_back(rows_of(record.observed)[row][k]);
        }
        out += draw_predictions(y, t, targets.names[k]).svg + draw_residuals(y, t, targets.names[k]).svg;
    }
    return out;
}

inline column_range range_of(const matrix<double>& rows, std::size_t column) {
    const std::vector<double> values = column_of(rows_of(rows), column);
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    return {*low, *high};
}

/// The output that a column moves most, in standard units. Two classes move alike, so it is always the second.
inline std::size_t most_moved(const response_curve& curve, const head& targets) {
    if (targets.classes.size() == 2) {
        return 1;
    }
    std::vector<double> moves;
    for (std::size_t j = 0; j < targets.width(); ++j) {
        const auto [low, high] = range_of(curve.outputs, j);
        const column_scale scale = targets.classifies() ? column_scale{} : targets.scales[j];
        moves.push_back(scale.apply(high) - scale.apply(low));
    }
    return static_cast<std::size_t>(std::max_element(moves.begin(), moves.end()) - moves.begin());
}

/// What holds every curve of an output. Their bands may widen it by its own height at most, so that the curves are not
/// flattened by a band that flares at one end.
inline column_range shared_scale(const std::vector<response_curve>& curves, std::size_t output) {
    column_range lines = range_of(curves.front().outputs, output);
    column_range bands = lines;
    const auto widen = [&](column_range& range, const matrix<double>& rows) {
        const column_range own = range_of(rows, output);
        range = {std::min<double>(range.low, own.low), std::max<double>(range.high, own.high)};
    };
    double least_band = (std::numeric_limits<double>::max)();
    for (const response_curve& curve : curves) {
        widen(lines, curve.outputs);
        widen(bands, curve.bands ? curve.bands->low : curve.outputs);
        widen(bands, curve.bands ? curve.bands->high : curve.outputs);
        const std::size_t middle = curve.values.size() / 2;
        const double width =
            curve.bands ? rows_of(curve.bands->high)[middle][output] - rows_of(curve.bands->low)[middle][output] : 0;
        least_band = std::min<double>(least_band, width);
    }
    const double margin = std::max<double>((lines.high - lines.low) / 2, least_band);
    return {std::max<double>(bands.low, lines.low - margin), std::min<double>(bands.high, lines.high + margin)};
}

/// The most important inputs' curves, each for the output that it moves most.
inline std::string response_plots(const any_model& fitted) {
    constexpr std::size_t most_curves = 12;
    const std::vector<input_share>& shares = fitted.record().importance;
    const auto share = [&](std::size_t k) { return k < shares.size() ? shares[k].share : 0; };
    std::vector<std::size_t> order = indices(fitted.inputs());
    tables::sort_by(order, [&](std::size_t k) { return -share(k); });
    order.resize(std::min<std::size_t>(order.size(), most_curves));
    std::vector<response_curve> curves;
    for (const std::size_t k : order) {
        curves.push_back(response_curve_of(fitted, k));
    }
    const head& targets = fitted.head();
    std::string out;
    for (const response_curve& curve : curves) {
        const std::size_t j = most_moved(curve, targets);
        out += targets.classifies()
                   ? plot_response(curve, "probability of " + targets.classes[j], j, column_range{0, 1}).svg
                   : plot_response(curve, targets.names[j], j, shared_scale(curves, j)).svg;
    }
    const bool banded = curves.front().bands.has_value();
    return banded ? text("<p>The bands are ", 100 * response_curve::band_level, "% intervals.</p>\n", out) : out;
}

inline std::string network_plots(const any_model& fitted) {
    const fit_record& record = fitted.record();
    const graph_definition& function = fitted.as_graph().definition();
    std::string out;
    if (const auto net = graphs::layout_of(function); net && graphs::is_chain(*net)) {
        std::vector<std::string> inputs;
        for (const input_column& each : fitted.columns()) {
            for (std::size_t k = 0; k < each.width(); ++k) {
                inputs.push_back(each.input_name(k));
            }
        }
        out += draw_network(function, inputs, fitted.head().output_names()).svg;
        out += record.pruning.empty() ? "" : plot_pruning(record.pruning, net->layers[0].units).svg;
    }
    if (!record.history.empty()) {
        report run;
        run.history = record.history;
        run.best_epoch = run.history.size() - 1;
        out += plot_training(run).svg;
    }
    return out;
}

} // namespace detail::svg

NEURITE_API void save_report(const any_model& fitted, const std::filesystem::path& path) {
    constexpr std::size_t targets_in_title = 3;
    fit_record record = fitted.record();
    record.outlier_places.clear(); // They would say whose some of the plotted targets are.
    const bool ranked = std::any_of(record.importance.begin(), record.importance.end(),
                                    [](const input_share& each) { return each.share > 0; });
    detail::svg::html_page page{"A model of " + detail::listed(fitted.targets(), targets_in_title),
                                detail::fitting::summarise(fitted.as_graph().definition(), record)};
    page.add("On rows that it did not train on", detail::svg::held_out_plots(record, fitted.head()));
    page.add("Which inputs matter", ranked ? plot_importance(record.importance).svg : "");
    page.add("Each input, with the others at their typical values", detail::svg::response_plots(fitted));
    page.add("The network", detail::svg::network_plots(fitted));
    detail::replace_file(path, std::move(page).finish());
}

} // namespace neurite
