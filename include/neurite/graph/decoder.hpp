#pragma once

// A head as a graph's own operations, for the back ends that take it so.

#include <neurite/base/compiler.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/network/activations.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace neurite::detail::graphs {

/// Applies an operation to those elements of the last value that are marked.
NEURITE_COLD inline void add_for_some(graph_definition& function, const std::vector<bool>& marked,
                                      operation::kind what) {
    op::gather picks;
    std::size_t count = 0;
    for (std::size_t j = 0; j < marked.size(); ++j) {
        picks.sources.push_back(marked[j] ? marked.size() + j : j);
        count += marked[j] ? 1U : 0U;
    }
    const std::size_t before = function.last();
    if (count > 0) {
        function.add(std::move(what));
    }
    if (count > 0 && count < marked.size()) {
        function.add(std::move(picks), {before, function.last()});
    }
}

/// Appends the operations of a head.
NEURITE_COLD inline void add_decoder(graph_definition& function, const head& targets) {
    if (targets.classifies()) {
        function.add(op::softmax{});
        return;
    }
    std::vector<bool> logistic;
    std::vector<bool> has_least;
    std::vector<bool> has_greatest;
    op::affine unscale;
    op::maximum at_least;
    op::minimum at_most;
    for (std::size_t k = 0; k < targets.width(); ++k) {
        const decoder target = targets.decoder_of(k);
        logistic.push_back(target.logistic);
        unscale.scales.push_back(target.gain());
        unscale.offsets.push_back(target.offset());
        has_least.push_back(target.least.has_value());
        at_least.limits.push_back(target.least.value_or(0));
        has_greatest.push_back(target.greatest.has_value());
        at_most.limits.push_back(target.greatest.value_or(1));
    }
    add_for_some(function, logistic, op::activation{act::sigmoid::name});
    function.add(std::move(unscale));
    add_for_some(function, has_least, std::move(at_least));
    add_for_some(function, has_greatest, std::move(at_most));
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
