#pragma once

// Passes that give the same function in fewer or plainer operations.

#include <neurite/graph/definition.hpp>
#include <neurite/graph/digits.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/graph/passes.hpp>
#include <neurite/graph/selection.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail::graphs {

/// Drops the operations that the result does not depend on, and those that copy a value.
inline graph_definition without_idle_operations(graph_definition graph) {
    const std::vector<std::size_t> widths = graph.widths();
    std::vector<std::size_t> renamed{0};
    for (operation& step : std::exchange(graph.operations, {})) {
        const std::size_t inputs = widths[step.from[0]];
        const auto map = step.layer() == nullptr ? as_selection(step, inputs) : std::nullopt; // A layer spreads a NaN.
        const bool copies = map && map->is_identity(inputs);
        renamed.push_back(copies ? renamed[step.from[0]]
                                 : graph.add(std::move(step.what), looked_up(step.from, renamed)));
    }
    graph.operations =
        up_to({.inputs = graph.inputs, .operations = std::move(graph.operations)}, renamed.back()).operations;
    if (graph.operations.empty()) {
        graph.add(op::affine{selection::identity(graph.inputs)});
    }
    return graph;
}

inline bool is_linear(const operation& step) {
    return step.as<op::dense>() != nullptr || step.as<op::affine>() != nullptr || step.as<op::gather>() != nullptr;
}

/// How each value of a graph is used.
struct usage {
    std::vector<std::size_t> widths;
    std::vector<std::size_t> readers = std::vector<std::size_t>(widths.size());
    /// Those of the readers that are dense, affine or gathers.
    std::vector<std::size_t> linear_readers = readers;

    explicit usage(const graph_definition& graph) : widths{graph.widths()} {
        for (const operation& step : graph.operations) {
            for (const std::size_t source : step.from) {
                ++readers[source];
                linear_readers[source] += is_linear(step) ? 1U : 0U;
            }
        }
    }
};

/// A gather that reads what other gathers do, and nothing that it leaves out.
inline std::optional<operation> fused_gather(const graph_definition& graph, const usage& used, const operation& step) {
    const op::gather& picks = *step.as<op::gather>();
    std::vector<std::vector<gathered_element>> inner(step.from.size());
    operation made{{}, op::gather{}};
    auto& all = std::get<op::gather>(made.what);
    std::map<std::size_t, std::size_t> starts; // Of each value that is read, among them all.
    std::size_t end = 0;
    std::vector<std::size_t> constant_places;
    const auto take = [&](const operation& from, gathered_element element) {
        if (element.source == from.from.size()) {
            constant_places.push_back(all.sources.size());
            all.sources.push_back(all.constants.size());
            all.constants.push_back(from.as<op::gather>()->constants[element.place]);
            return;
        }
        const auto [start, is_new] = starts.emplace(from.from[element.source], end);
        if (is_new) {
            made.from.push_back(start->first);
            end += used.widths[start->first];
        }
        all.sources.push_back(start->second + element.place);
    };
    for (const gathered_element element : elements_of(picks, step.from, used.widths)) {
        const std::size_t value = element.source < step.from.size() ? step.from[element.source] : 0;
        const operation* const before = value > 0 ? &graph.operations[value - 1] : nullptr;
        if (before == nullptr || before->as<op::gather>() == nullptr) {
            take(step, element);
            continue;
        }
        if (inner[element.source].empty()) {
            inner[element.source] = elements_of(*before->as<op::gather>(), before->from, used.widths);
        }
        take(*before, inner[element.source][element.place]);
    }
    for (const std::size_t j : constant_places) {
        all.sources[j] += end;
    }
    return made.from.empty() || made.from == step.from ? std::nullopt : std::optional{std::move(made)};
}

/// Whether an operation reads every input, so that a dense layer in its place would take in no more NaNs than it does.
inline bool reads_all(const operation& step, std::size_t inputs) {
    const auto* const picks = step.as<op::gather>();
    return picks == nullptr ||
           (step.from.size() == 1 && std::set(picks->sources.begin(), picks->sources.end()).size() == inputs);
}

/// Whether an operation has the gains and the biases of a layer normalisation, which a network keeps in that layer.
inline bool has_gains_of_norm(const graph_definition& graph, const operation& step) {
    return step.as<op::affine>() != nullptr && step.from[0] > 0 &&
           graph.operations[step.from[0] - 1].as<op::layer_norm>() != nullptr;
}

/// An operation and the one before it as one, where both are linear and either is a selection.
inline std::optional<operation> fused_pair(const graph_definition& graph, const usage& used, const operation& second,
                                           const fold_judge& judge) {
    const std::size_t between = second.from[0];
    if (between == 0 || second.from.size() > 1 || used.linear_readers[between] < used.readers[between]) {
        return std::nullopt;
    }
    const operation& first = graph.operations[between - 1];
    const std::size_t inputs = used.widths[first.from[0]];
    const std::optional<selection> before = as_selection(first, inputs);
    const std::optional<selection> after = as_selection(second, used.widths[between]);
    if (first.as<op::affine>() != nullptr && second.as<op::affine>() != nullptr) {
        op::affine both = composed(*before, *second.as<op::affine>());
        const bool sound = judge.holds(both.scales) && judge.allows(*before, *after, both.offsets);
        return sound ? std::optional{operation{first.from, std::move(both)}} : std::nullopt;
    }
    const auto* const first_layer = first.as<op::dense>();
    const auto* const second_layer = second.as<op::dense>();
    const bool into_second =
        before && second_layer != nullptr && reads_all(first, inputs) && !has_gains_of_norm(graph, first);
    const bool into_first = after && first_layer != nullptr && (before || used.readers[between] == 1);
    if (!into_second && !into_first) {
        return std::nullopt;
    }
    const std::size_t outputs = into_second ? second_layer->units : after->sources.size();
    constexpr std::size_t most_growth = 16;
    if (inputs * outputs > most_growth * used.widths[between] * (inputs + outputs)) {
        return std::nullopt;
    }
    op::dense both = into_second ? composed(*before, *second_layer, inputs) : composed(*first_layer, *after, inputs);
    bool sound = judge.holds(both.weights);
    if (!before) {
        sound = sound && judge.allows(*first_layer, *after, both.biases);
    } else {
        sound = sound && (after ? judge.allows(*before, *after, both.biases)
                                : judge.allows(*before, *second_layer, both.biases));
    }
    return sound ? std::optional{operation{first.from, std::move(both)}} : std::nullopt;
}

/// A sum of dense layers that all read one value, as one layer.
inline std::optional<operation> fused_sum(const graph_definition& graph, const usage& used, const operation& sum,
                                          const fold_judge& judge) {
    const auto is_term = [&](std::size_t term) {
        return term > 0 && used.readers[term] == 1 && graph.operations[term - 1].as<op::dense>() != nullptr &&
               graph.operations[term - 1].from == graph.operations[sum.from[0] - 1].from;
    };
    if (!std::ranges::all_of(sum.from, is_term)) {
        return std::nullopt;
    }
    const std::size_t source = graph.operations[sum.from[0] - 1].from[0];
    const std::size_t units = used.widths[sum.from[0]];
    op::dense all{{units, std::vector(used.widths[source] * units, 0.0), std::vector(units, 0.0)}};
    const std::vector<double>& weights = sum.as<op::sum>()->weights;
    for (std::size_t k = 0; k < weights.size(); ++k) {
        const op::dense& term = *graph.operations[sum.from[k] - 1].as<op::dense>();
        const auto add = [weight = weights[k]](double x, double to) { return to + (weight * x); };
        std::transform(term.weights.begin(), term.weights.end(), all.weights.begin(), all.weights.begin(), add);
        std::transform(term.biases.begin(), term.biases.end(), all.biases.begin(), all.biases.begin(), add);
    }
    for (std::size_t k = 0; k < weights.size(); ++k) {
        const auto shift = as_selection(graph.operations[sum.from[k] - 1], used.widths[source]);
        for (std::size_t j = 0; shift && j < units; ++j) {
            const double others = all.biases[j] - (weights[k] * shift->offsets[j]);
            bool alone = others == 0 && weights[k] == 1;
            for (std::size_t i = 0; alone && i < used.widths[source]; ++i) {
                alone = all.weights[(i * units) + j] == (i == shift->sources[j] ? shift->scales[j] : 0);
            }
            if (!alone && !judge.absorbs(*shift, j, weights[k], j, others, all.biases[j])) {
                return std::nullopt;
            }
        }
    }
    return operation{{source}, std::move(all)};
}

/// The same function, with nothing idle, and with affine operations and gathers folded into the dense layers beside
/// them wherever that loses no digits and spreads no NaN. Fused layers have biases.
inline graph_definition simplified(graph_definition graph) {
    for (bool changed = true; changed;) {
        changed = false;
        graph = without_idle_operations(std::move(graph));
        const usage used{graph};
        const std::vector<std::vector<double>> harmless = harmless_sizes(graph, used.widths);
        for (std::size_t value = 1; value <= graph.last(); ++value) {
            operation& step = graph.operations[value - 1];
            const fold_judge judge{graph.scalar, harmless[value]};
            std::optional<operation> fused =
                step.as<op::gather>() != nullptr ? fused_gather(graph, used, step) : std::nullopt;
            if (!fused) {
                fused = step.as<op::sum>() != nullptr ? fused_sum(graph, used, step, judge)
                                                      : fused_pair(graph, used, step, judge);
            }
            if (fused) {
                step = std::move(*fused);
                changed = true;
            }
        }
    }
    graph = without_idle_operations(std::move(graph));
    if (graph.scalar == scalar_type::float32) {
        for_each_parameter(graph, [](double& each) { each = static_cast<float>(each); });
    }
    return graph;
}

} // namespace neurite::detail::graphs
