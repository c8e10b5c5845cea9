#pragma once

// A head as a graph's own operations, so that a back end need not know the kinds of target.

#include <neurite/base/compiler.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/network/activations.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <utility>
#include <vector>

namespace neurite::detail::graphs {

/// Applies an operation to the last value, for the targets of some kinds alone.
NEURITE_COLD inline void add_for_kinds(graph_definition& function, const head& targets,
                                       std::initializer_list<target_kind> kinds, operation::kind what) {
    const std::size_t width = targets.width();
    op::gather picks;
    std::size_t count = 0;
    for (std::size_t j = 0; j < width; ++j) {
        const bool applies = std::ranges::find(kinds, targets.kinds[j]) != kinds.end();
        picks.sources.push_back(applies ? width + j : j);
        count += applies ? 1 : 0;
    }
    const std::size_t before = function.last();
    if (count > 0) {
        function.add(std::move(what));
    }
    if (count > 0 && count < width) {
        function.add(std::move(picks), {before, function.last()});
    }
}

/// Appends the operations that do what `head::decode` does.
NEURITE_COLD inline void add_decoder(graph_definition& function, const head& targets) {
    if (targets.classifies()) {
        function.add(op::softmax{});
        return;
    }
    op::affine unscale;
    for (const column_scale& scale : targets.scales) {
        unscale.scales.push_back(scale.spread / scale.span);
        unscale.offsets.push_back(scale.invert(0));
    }
    using enum target_kind;
    add_for_kinds(function, targets, {probability}, op::activation{act::sigmoid::name});
    function.add(std::move(unscale));
    add_for_kinds(function, targets, {non_negative, fraction}, op::maximum{{std::vector(targets.width(), 0.0)}});
    add_for_kinds(function, targets, {fraction}, op::minimum{{std::vector(targets.width(), 1.0)}});
}

/// The same function with no head, whose last value is in raw units or probabilities.
NEURITE_COLD inline graph_definition with_decoder(graph_definition function) {
    if (function.head) {
        add_decoder(function, *function.head);
        function.head.reset();
    }
    return function;
}

} // namespace neurite::detail::graphs
