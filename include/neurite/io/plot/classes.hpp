#pragma once

#include <neurite/data/classes.hpp>
#include <neurite/data/labels.hpp>
#include <neurite/data/split.hpp>
#include <neurite/io/plot/chart.hpp>
#include <neurite/io/plot/plot.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

namespace neurite {
namespace detail::svg {

/// The names that were given, or else numbers.
inline std::vector<std::string> class_names(std::vector<std::string> names, std::size_t count) {
    require(names.empty() || names.size() == count, "there are ", count, " classes, but ", names.size(), " names");
    while (names.size() < count) {
        names.push_back(text(names.size()));
    }
    return names;
}

/// The class of each row: its largest column, or whether a single one is above the cut.
inline xt::xtensor<std::size_t, 1> classes_in(const matrix<double>& y, double cut) {
    auto labels = likeliest(y);
    for (std::size_t row = 0; row < labels.size() && y.shape()[1] == 1; ++row) {
        labels(row) = y(row, 0) > cut ? 1 : 0;
    }
    return labels;
}

} // namespace detail::svg

NEURITE_API plot plot_confusion(const matrix<std::size_t>& counts, const std::vector<std::string>& classes) {
    namespace svg = detail::svg;
    const std::size_t all = counts.shape()[0];
    detail::require(all > 0 && counts.shape()[1] == all, "a confusion matrix must be square");
    const auto names = svg::class_names(classes, all);
    const auto total = [&](std::size_t row) { return std::accumulate(&counts(row, 0), &counts(row, 0) + all, 0.0); };
    auto shown = detail::indices(all);
    std::ranges::stable_sort(shown, std::greater{}, total);
    shown.resize(std::min<std::size_t>(all, 20));
    std::ranges::sort(shown);
    double margin = 20;
    for (const std::size_t k : shown) {
        margin = std::clamp(svg::width_of(names[k]) + 10, margin, 150.0);
    }
    const auto n = static_cast<double>(shown.size());
    const auto side = std::max<double>(
        {svg::width_of(detail::text(*std::ranges::max_element(counts))) + 6, 24, std::min<double>(240 / n, 110)});
    const double left = margin + 28;
    const double bottom = 34 + (n * side);
    svg::canvas page{std::max<double>(left + (n * side) + 16, 260), bottom + margin + 30,
                     shown.size() < all ? detail::text("Confusion among 20 of ", all, " classes") : "Confusion"};
    for (std::size_t i = 0; i < shown.size(); ++i) {
        const double along = (static_cast<double>(i) + 0.5) * side;
        page.write({left - 6, 34 + along}, names[shown[i]], {.anchor = "end", .room = margin - 8});
        page.write({left + along, bottom + 6}, names[shown[i]], {.anchor = "end", .room = margin - 8, .upright = true});
        for (std::size_t j = 0; j < shown.size(); ++j) {
            const std::size_t count = counts(shown[i], shown[j]);
            const double share = static_cast<double>(count) / std::max<double>(total(shown[i]), 1);
            const svg::point middle{left + ((static_cast<double>(j) + 0.5) * side), 34 + along};
            page.box({middle[0] - (side / 2), middle[1] - (side / 2)}, {side - 1, side - 1}, svg::shade(0.04 + share));
            page.write(middle, detail::text(count), {.fill = share > 0.55 ? "#fff" : svg::ink});
        }
    }
    page.write({13, (34 + bottom) / 2}, "true class", {.upright = true});
    page.write({left + (n * side / 2), bottom + margin + 16}, "predicted class");
    return std::move(page).finish();
}

NEURITE_API plot detail::svg::draw_calibration(const matrix<double>& p, const matrix<double>& t) {
    constexpr std::size_t bins = 10;
    require(p.shape() == t.shape(), "the probabilities and the targets must have one shape");
    rows_of(p).require_usable("the probabilities");
    std::vector<double> counts(bins);
    std::vector<double> predicted(bins);
    std::vector<double> observed(bins);
    for (std::size_t k = 0; k < p.size(); ++k) {
        require(p.data()[k] >= 0 && p.data()[k] <= 1, "a probability must be from 0 to 1, but one is ", p.data()[k]);
        const std::size_t bin = std::min<std::size_t>(static_cast<std::size_t>(p.data()[k] * bins), bins - 1);
        ++counts[bin];
        predicted[bin] += p.data()[k];
        observed[bin] += t.data()[k];
    }
    const std::array whole{0.0, 1.0};
    svg::chart chart{
        "Calibration", {"predicted probability", whole}, {"share that were true, ± one standard error", whole}};
    chart.curve(whole, whole, svg::ink, true);
    for (std::size_t bin = 0; bin < bins; ++bin) {
        predicted[bin] = counts[bin] > 0 ? predicted[bin] / counts[bin] : not_a_number();
        if (counts[bin] > 0) {
            observed[bin] /= counts[bin];
            const double error = std::sqrt(predicted[bin] * (1 - predicted[bin]) / counts[bin]);
            chart.page.line(chart.place({predicted[bin], observed[bin] - error}),
                            chart.place({predicted[bin], observed[bin] + error}), svg::colour(0));
        }
    }
    chart.curve(predicted, observed, svg::colour(0));
    chart.scatter(predicted, observed, svg::colour(0));
    return std::move(chart).finish();
}

NEURITE_API plot detail::svg::draw_boundary(const rows_function& predict, const matrix<double>& x,
                                            const matrix<double>& t, const boundary_options& options) {
    constexpr std::size_t cells = 90;
    require_examples(rows_of(x), 2, rows_of(t), t.shape()[1]);
    const std::size_t outputs = predict(x).shape()[1];
    const auto labels =
        outputs > 1 && t.shape()[1] == 1 ? likeliest(one_hot(t, outputs)) : svg::classes_in(t, options.cut);
    const std::size_t count = std::max<std::size_t>(outputs, 2);
    require(count <= svg::palette.size(), "a plot has colours for ", svg::palette.size(), " classes, but there are ",
            count);
    std::vector<svg::legend_entry> legend;
    for (const std::string& name : svg::class_names(options.classes, count)) {
        legend.push_back({name, svg::colour(legend.size())});
    }
    svg::chart chart{options.title,
                     {options.across, svg::column_of(rows_of(x), 0)},
                     {options.up, svg::column_of(rows_of(x), 1)},
                     legend,
                     {460, 400}};
    const auto share = [](std::size_t k) { return static_cast<double>(k) / cells; };
    auto grid = make_matrix<double>(cells * cells, 2);
    for (std::size_t k = 0; k < cells * cells; ++k) {
        grid(k, 0) = chart.x().value_at(share(k % cells) + (0.5 / cells));
        grid(k, 1) = chart.y().value_at(share(k / cells) + (0.5 / cells));
    }
    const auto regions = svg::classes_in(predict(grid), options.cut);
    for (std::size_t first = 0, end = 1; first < regions.size(); ++end) { // A box for each run of one class.
        if (end % cells == 0 || regions(end) != regions(first)) {
            const svg::point from = chart.at_shares({share(first % cells), share((first / cells) + 1)});
            const svg::point to = chart.at_shares({share(((end - 1) % cells) + 1), share(first / cells)});
            chart.page.box({std::round(from[0]), std::round(from[1])},
                           {std::round(to[0]) - std::round(from[0]), std::round(to[1]) - std::round(from[1])},
                           svg::colour(regions(first)), 0.2);
            first = end;
        }
    }
    for (std::size_t label = 0; label < count; ++label) {
        auto rows = indices(labels.size());
        std::erase_if(rows, [&](std::size_t row) { return labels(row) != label; });
        const auto own = take_rows(rows_of(x), rows);
        chart.scatter(svg::column_of(rows_of(own), 0), svg::column_of(rows_of(own), 1), svg::colour(label),
                      label % 2 == 1, 6000 / count);
    }
    return std::move(chart).finish();
}

} // namespace neurite
