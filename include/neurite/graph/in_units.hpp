#pragma once

#include <neurite/base/error.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/graph/definition.hpp>

#include <cstddef>
#include <limits>
#include <numeric>

namespace neurite::detail::graphs {

/// Gives a function that lacks them columns x1, x2 and targets y1, y2 with these scalings. An empty scaling changes
/// nothing, and a column whose range is not known is always in range.
inline graph_definition in_units(graph_definition function, const scaling& inputs = {}, const scaling& outputs = {}) {
    constexpr double largest = (std::numeric_limits<double>::max)();
    if (function.columns.empty()) {
        for (std::size_t k = 0; k < function.inputs; ++k) {
            const column_scale scale = inputs.columns().empty() ? column_scale{} : inputs.columns()[k];
            const auto [low, high] = inputs.ranges().empty() ? column_range{-largest, largest} : inputs.ranges()[k];
            function.columns.push_back({.name = text("x", k + 1),
                                        .low = low,
                                        .high = high,
                                        .typical = std::midpoint(low, high),
                                        .scale = scale});
        }
    }
    if (!function.head) {
        head& targets = function.head.emplace();
        for (std::size_t k = 0, count = function.widths().back(); k < count; ++k) {
            targets.names.push_back(text("y", k + 1));
            targets.scales.push_back(outputs.columns().empty() ? column_scale{} : outputs.columns()[k]);
            targets.kinds.push_back(target_kind::number);
        }
    }
    return function;
}

} // namespace neurite::detail::graphs
