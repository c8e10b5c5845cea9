#pragma once

#include <neurite/data/scaling.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/graph/simplify.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace neurite::detail {

/// Takes the scales out of some columns, as a map of their inputs. Each keeps its origin, to the nearest float: a date
/// less an origin near it is exact, whereas the difference of two large products is not.
inline op::affine take_scales(encoding& columns) {
    op::affine map;
    for (input_column& column : columns) {
        const std::size_t first = map.scales.size();
        map.scales.resize(first + column.width(), 1);
        map.offsets.resize(first + column.width(), 0);
        if (!column.categorical()) {
            const column_scale& scale = column.scale;
            const double origin = static_cast<float>(scale.origin);
            map.scales[first] = scale.spread == 0 ? 0 : scale.span / scale.spread;
            map.offsets[first] = scale.apply(origin);
            column.scale = {.origin = origin};
        }
    }
    return map;
}

/// Takes the scales out of a head of numbers, as a map of its outputs.
inline op::affine take_scales(head& targets) {
    op::affine map;
    for (std::size_t k = 0; k < targets.scales.size(); ++k) {
        const column_scale taken = std::exchange(targets.scales[k], {});
        const column_scale scale = targets.kinds[k] == target_kind::probability ? column_scale{} : taken;
        map.scales.push_back(scale.spread / scale.span);
        map.offsets.push_back(scale.invert(0));
    }
    return map;
}

/// The same function in float, whose columns only subtract an origin and whose head has no scale. What they did is
/// folded into the dense layers beside them, and elsewhere is an affine operation.
inline graph_definition with_scaling_folded(graph_definition function) {
    function.scalar = scalar_type::float32;
    if (!function.columns.empty()) {
        std::vector<operation> later = std::exchange(function.operations, {});
        function.add(take_scales(function.columns));
        for (operation& step : later) {
            for (std::size_t& source : step.from) {
                ++source;
            }
            function.operations.push_back(std::move(step));
        }
    }
    if (function.head && !function.head->classifies()) {
        function.add(take_scales(*function.head));
    }
    return simplified(std::move(function));
}

} // namespace neurite::detail
