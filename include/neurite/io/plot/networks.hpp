#pragma once

// Plots of networks themselves.

#include <neurite/graph/layout.hpp>
#include <neurite/io/plot/chart.hpp>
#include <neurite/io/plot/plot.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace neurite {
namespace detail::svg {

/// Each layer's weights, units × inputs, between the names of the first level and of the last.
inline plot wiring(const std::string& title, const std::vector<matrix<double>>& layers,
                   const std::vector<std::string>& inputs, const std::vector<std::string>& outputs) {
    constexpr std::size_t most = 20;
    std::vector<std::size_t> widths{layers.front().shape()[1]};
    std::ranges::transform(layers, std::back_inserter(widths), [](const matrix<double>& w) { return w.shape()[0]; });
    const auto shown = [&](std::size_t level) { return std::min<std::size_t>(widths[level], most); };
    const double height =
        std::max<double>(20 * static_cast<double>(std::min<std::size_t>(*std::ranges::max_element(widths), most)), 120);
    const double left = inputs.empty() ? 50 : 140;
    const double right =
        left + (std::max<double>(130, 260 / static_cast<double>(layers.size())) * static_cast<double>(layers.size()));
    canvas page{right + (outputs.empty() ? 50 : 120), height + 100, title};
    const auto place = [&](std::size_t level, std::size_t unit) {
        return point{std::lerp(left, right, static_cast<double>(level) / static_cast<double>(layers.size())),
                     34 + (height * (static_cast<double>(unit) + 0.5) / static_cast<double>(shown(level)))};
    };
    for (std::size_t level = 0; level < layers.size(); ++level) {
        const matrix<double>& w = layers[level];
        rows_of(w).require_finite("the weights");
        const auto largest = std::max<double>({*std::ranges::max_element(w), -*std::ranges::min_element(w), 1e-300});
        for (std::size_t k = 0; k < shown(level) * shown(level + 1); ++k) {
            const double weight = w(k / shown(level), k % shown(level));
            page.line(place(level, k % shown(level)), place(level + 1, k / shown(level)), colour(weight < 0 ? 1 : 0),
                      0.1 + (3 * std::abs(weight) / largest));
        }
    }
    for (std::size_t level = 0; level < widths.size(); ++level) {
        const auto& names = level == 0 ? inputs : outputs;
        for (std::size_t unit = 0; unit < shown(level); ++unit) {
            const point at = place(level, unit);
            page.dots({&at, 1}, ink, 11);
            if (unit < names.size() && level % layers.size() == 0) {
                page.write({at[0] + (level == 0 ? -10 : 10), at[1]}, names[unit],
                           {.anchor = level == 0 ? "end" : "start", .room = level == 0 ? 126.0 : 106.0});
            }
        }
        page.write({place(level, 0)[0], height + 46},
                   widths[level] > most ? text("and ", widths[level] - most, " more") : "", {.fill = grey});
    }
    page.write({(left + right) / 2, height + 68}, "blue is positive and orange negative;", {.fill = grey});
    page.write({(left + right) / 2, height + 84}, "thicker is larger within a layer", {.fill = grey});
    return std::move(page).finish();
}

/// A cell at each place, shaded by its height, over a scale.
NEURITE_API plot relief(const std::vector<point>& places, const matrix<double>& heights, bool hexagons) {
    point extent{0, 0};
    for (const auto& [x, y] : places) {
        extent = {std::max<double>(extent[0], x + 1), std::max<double>(extent[1], y + 1)};
    }
    const auto side = std::min<double>({420 / extent[0], 420 / extent[1], 80});
    const double bottom = 44 + (side * extent[1]);
    canvas page{460, bottom + 74, "U-matrix"};
    axis scale{"mean distance to the neighbours", std::span{heights.data(), heights.size()}};
    const auto ticks = scale.ticks(340, true);
    const std::vector<point> outline =
        hexagons ? std::vector<point>{{0, -0.58}, {0.51, -0.29}, {0.51, 0.29}, {0, 0.58}, {-0.51, 0.29}, {-0.51, -0.29}}
                 : std::vector<point>{{-0.51, -0.51}, {0.51, -0.51}, {0.51, 0.51}, {-0.51, 0.51}};
    const auto stride =
        static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(places.size()) / 5000))); // To stay small.
    for (std::size_t k = 0; k < places.size(); ++k) {
        if (k / heights.shape()[1] % stride == 0 && k % heights.shape()[1] % stride == 0) {
            std::vector<point> corners = outline;
            const double reach = static_cast<double>(stride) * (stride > 1 ? 1.3 : 1);
            for (auto& [x, y] : corners) {
                x = 230 + (side * (places[k][0] + (x * reach) + 0.5 - (extent[0] / 2)));
                y = 40 + (side * (places[k][1] + (y * reach) + 0.5));
            }
            page.polygon(corners, shade(scale.share(heights.data()[k])));
        }
    }
    for (int k = 0; k < 34; ++k) {
        page.box({60 + (10.0 * k), bottom + 14}, {10, 12}, shade((k + 0.5) / 34));
    }
    for (const auto& [value, label] : ticks) {
        page.write({60 + (340 * scale.share(value)), bottom + 38}, label);
    }
    page.write({230, bottom + 58}, scale.title);
    return std::move(page).finish();
}

} // namespace detail::svg

NEURITE_API plot detail::svg::draw_network(const graph_definition& function, const std::vector<std::string>& inputs,
                                           const std::vector<std::string>& outputs) {
    const std::optional<graphs::layout> net = graphs::layout_of(function);
    require(net.has_value(), graphs::not_one_network);
    require(graphs::is_chain(*net), "a network with branches, slices or a layer_norm cannot be drawn");
    std::vector<matrix<double>> layers;
    for (const graphs::layer_type& each : net->layers) {
        const op::layer_parameters& layer = *function.operations[each.value - 1].layer();
        require(graphs::has_shape(layer.weights, each.inputs, layer.units),
                "only a layer with one weight for each input can be drawn");
        matrix<double>& w = layers.emplace_back(make_matrix<double>(layer.units, each.inputs));
        for (std::size_t k = 0; k < w.size(); ++k) {
            w.data()[k] = layer.weights[(k % each.inputs * layer.units) + (k / each.inputs)];
        }
    }
    return svg::wiring("Network " + graphs::widths_text(*net), layers, inputs, outputs);
}

} // namespace neurite
