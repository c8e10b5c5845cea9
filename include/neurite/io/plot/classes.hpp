#pragma once

#include <neurite/data/classes.hpp>
#include <neurite/data/split.hpp>
#include <neurite/io/plot/chart.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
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

/// A row for each true class, shaded by shares of that row. Of more than 20 classes it shows the commonest.
inline plot plot_confusion(const matrix<std::size_t>& counts, const std::vector<std::string>& classes = {}) {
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

struct boundary_options {
    /// Where a single output turns from class 0 to class 1: 0.5 for targets of 0 and 1, and 0 for logits or signs.
    double cut = 0.5;
    std::vector<std::string> classes{};
    std::string across = "x₁";
    std::string up = "x₂";
    std::string title = "Decision boundary";
};

/// Whatever has a `predict` of rows: a network, a model, a GRNN or a PNN.
template <class P>
concept batch_predictor = requires(const P& p, const matrix<double>& x) {
    { p.predict(x) } -> tensor;
};

/// The class that is given to each place in the plane of two inputs, under the rows. Targets are one-hot, or one
/// column.
template <batch_predictor Predictor, tensor X, tensor Y>
plot plot_boundary(const Predictor& fitted, const X& inputs, const Y& targets, const boundary_options& options = {}) {
    namespace svg = detail::svg;
    constexpr std::size_t cells = 90;
    const auto x = detail::to_matrix<double>(inputs, "the inputs");
    const auto t = detail::to_matrix<double>(targets, "the targets");
    detail::require_examples(detail::rows_of(x), 2, detail::rows_of(t), t.shape()[1]);
    const std::size_t outputs = fitted.predict(x).shape()[1];
    const auto labels =
        outputs > 1 && t.shape()[1] == 1 ? detail::likeliest(one_hot(t, outputs)) : svg::classes_in(t, options.cut);
    const std::size_t count = std::max<std::size_t>(outputs, 2);
    detail::require(count <= svg::palette.size(), "a plot has colours for ", svg::palette.size(),
                    " classes, but there are ", count);
    std::vector<svg::legend_entry> legend;
    for (const std::string& name : svg::class_names(options.classes, count)) {
        legend.push_back({name, svg::colour(legend.size())});
    }
    svg::chart chart{options.title,
                     {options.across, svg::column_of(xt::view(x, xt::all(), 0))},
                     {options.up, svg::column_of(xt::view(x, xt::all(), 1))},
                     legend,
                     {460, 400}};
    const auto share = [](std::size_t k) { return static_cast<double>(k) / cells; };
    auto grid = detail::make_matrix<double>(cells * cells, 2);
    for (std::size_t k = 0; k < cells * cells; ++k) {
        grid(k, 0) = chart.x().value_at(share(k % cells) + (0.5 / cells));
        grid(k, 1) = chart.y().value_at(share(k / cells) + (0.5 / cells));
    }
    const auto regions = svg::classes_in(detail::to_matrix<double>(fitted.predict(grid), "the outputs"), options.cut);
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
        auto rows = detail::indices(labels.size());
        std::erase_if(rows, [&](std::size_t row) { return labels(row) != label; });
        const auto own = detail::take_rows(detail::rows_of(x), rows);
        chart.scatter(svg::column_of(xt::view(own, xt::all(), 0)), svg::column_of(xt::view(own, xt::all(), 1)),
                      svg::colour(label), label % 2 == 1, 6000 / count);
    }
    return std::move(chart).finish();
}

} // namespace neurite
