#pragma once

// Plots of what a model makes of its inputs.

#include <neurite/fit/importance.hpp>
#include <neurite/fit/record.hpp>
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

/// A bar from zero for each of the first 25 names.
inline plot bars(std::string_view title, const std::string& measure, const std::vector<std::string>& names,
                 std::vector<double> values) {
    constexpr double width = 520;
    constexpr double top = 34;
    const std::size_t count = std::min<std::size_t>(names.size(), 25);
    values.resize(count);
    double left = 40;
    for (std::size_t k = 0; k < count; ++k) {
        left = std::clamp(width_of(names[k]) + 16, left, 200.0);
    }
    const double bottom = top + (20 * static_cast<double>(count));
    canvas page{width, bottom + (count < names.size() ? 64 : 46), title};
    axis across{measure, joined(values, std::array{0.0})};
    const auto ticks = across.ticks(width - left - 40, true);
    const auto place = [&](double value) { return std::lerp(left, width - 40, across.share(value)); };
    for (const auto& [value, label] : ticks) {
        page.line({place(value), top}, {place(value), bottom}, value == 0 ? grey : faint);
        page.write({place(value), bottom + 15}, label);
    }
    for (std::size_t k = 0; k < count; ++k) {
        const double y = top + (20 * static_cast<double>(k)) + 10;
        const double end = place(is_finite(values[k]) ? values[k] : 0);
        page.box({std::min<double>(place(0), end), y - 7}, {std::abs(end - place(0)), 14}, colour(0));
        page.write({left - 6, y}, names[k], {.anchor = "end", .room = left - 10});
    }
    page.write({(left + width - 40) / 2, bottom + 34}, measure, {.room = width - left - 40});
    page.write({width / 2, bottom + 52}, count < names.size() ? text("and ", names.size() - count, " more") : "",
               {.fill = grey});
    return std::move(page).finish();
}

inline constexpr point response_size{520, 260};

/// A dot for each of the first 20 categories, on a pale bar from its low to its high value. The scale lies as a chart's
/// of that size does.
inline plot by_category(std::string_view title, axis up, const std::vector<std::string>& names,
                        const std::array<std::vector<double>, 3>& middle_low_high) {
    constexpr std::size_t most = 20;
    constexpr double top = 36;
    constexpr double bottom = response_size[1] - 46;
    constexpr double right = response_size[0] - 18;
    constexpr double room_for_upright_names = 110;
    const auto& [middles, lows, highs] = middle_low_high;
    const auto ticks = up.ticks(bottom - top, false);
    double left = 0;
    for (const auto& tick : ticks) {
        left = std::max<double>(left, width_of(tick.label) + 34);
    }
    const std::size_t count = std::min<std::size_t>(names.size(), most);
    const double step = (right - left) / static_cast<double>(count);
    const bool upright =
        std::any_of(names.begin(), names.end(), [&](const auto& name) { return width_of(name) > step; });
    canvas page{response_size[0], upright ? bottom + room_for_upright_names + 12 : response_size[1],
                count < names.size() ? text(title, ": ", count, " of ", names.size()) : std::string{title}};
    const auto height = [&](double value) { return std::lerp(bottom, top, up.share(is_finite(value) ? value : 0)); };
    for (const auto& [value, label] : ticks) {
        page.line({left, height(value)}, {right, height(value)}, faint);
        page.write({left - 6, height(value)}, label, {.anchor = "end"});
    }
    page.write({13, (top + bottom) / 2}, up.title, {.room = bottom - top, .upright = true});
    for (std::size_t k = 0; k < count; ++k) {
        const point middle{left + (step * (static_cast<double>(k) + 0.5)), height(middles[k])};
        page.box({middle[0] - 7, height(highs[k])}, {14, height(lows[k]) - height(highs[k])}, colour(0), 0.18);
        page.dots({&middle, 1}, colour(0), 8);
        page.write({middle[0], bottom + (upright ? 6 : 15)}, names[k],
                   upright ? text_style{.anchor = "end", .room = room_for_upright_names, .upright = true}
                           : text_style{});
    }
    return std::move(page).finish();
}

} // namespace detail::svg

NEURITE_API plot plot_importance(std::vector<input_share> shares) {
    std::ranges::stable_sort(shares, std::greater{}, &input_share::share);
    std::vector<std::string> names;
    std::vector<double> percents;
    for (const auto& [name, share] : shares) {
        names.push_back(name);
        percents.push_back(100 * share);
    }
    return detail::svg::bars("Importance", "share of the rise in error, %", names, percents);
}

NEURITE_API plot plot_response(const response_curve& curve, const std::string& name, std::size_t output,
                               std::optional<column_range> scale) {
    namespace svg = detail::svg;
    detail::require(output < curve.outputs.shape()[1], "the curve has ", curve.outputs.shape()[1],
                    " outputs, so there is no output ", output);
    const auto y = svg::column_of(detail::rows_of(curve.outputs), output);
    const auto low = curve.bands ? svg::column_of(detail::rows_of(curve.bands->low), output) : y;
    const auto high = curve.bands ? svg::column_of(detail::rows_of(curve.bands->high), output) : y;
    const std::vector<double> shown = scale ? std::vector{scale->low, scale->high} : svg::joined(low, high);
    const std::string title = "Response to " + curve.column.name;
    if (curve.column.categorical()) {
        auto names = curve.column.categories;
        names.resize(y.size(), "(other)");
        return svg::by_category(title, {name, shown}, names, {y, low, high});
    }
    const auto kind = curve.column.type == column_type::date ? svg::spacing::dates : svg::spacing::plain;
    svg::chart chart{title, {curve.column.name, curve.values, kind}, {name, shown}, {}, svg::response_size};
    if (curve.bands) {
        chart.band(curve.values, low, high, svg::colour(0));
    }
    chart.curve(curve.values, y, svg::colour(0));
    return std::move(chart).finish();
}

} // namespace neurite
