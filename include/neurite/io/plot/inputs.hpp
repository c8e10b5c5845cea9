#pragma once

// Plots of what a model makes of its inputs.

#include <neurite/fit/importance.hpp>
#include <neurite/fit/record.hpp>
#include <neurite/io/plot/chart.hpp>

#include <algorithm>
#include <cstddef>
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

} // namespace detail::svg

inline plot plot_importance(std::vector<input_share> shares) {
    std::ranges::stable_sort(shares, std::greater{}, &input_share::share);
    std::vector<std::string> names;
    std::vector<double> percents;
    for (const auto& [name, share] : shares) {
        names.push_back(name);
        percents.push_back(100 * share);
    }
    return detail::svg::bars("Importance", "share of the rise in error, %", names, percents);
}

/// One output of a response curve: a line for numbers, and bars for categories.
inline plot plot_response(const response_curve& curve, const std::string& name = "output", std::size_t output = 0) {
    namespace svg = detail::svg;
    detail::require(output < curve.outputs.shape()[1], "the curve has ", curve.outputs.shape()[1],
                    " outputs, so there is no output ", output);
    const auto y = svg::column_of(xt::view(curve.outputs, xt::all(), output));
    const std::string title = "Response to " + curve.column.name;
    if (curve.column.categorical()) {
        auto names = curve.column.categories;
        names.resize(y.size(), "(other)");
        return svg::bars(title, name, names, y);
    }
    const auto kind = curve.column.type == column_type::date ? svg::spacing::dates : svg::spacing::plain;
    svg::chart chart{title, {curve.column.name, curve.values, kind}, {name, y}, {}, {520, 260}};
    chart.curve(curve.values, y, svg::colour(0));
    return std::move(chart).finish();
}

} // namespace neurite
