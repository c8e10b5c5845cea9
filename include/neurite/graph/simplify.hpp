#pragma once

// Passes that give the same function in fewer or plainer operations.

#include <neurite/graph/definition.hpp>
#include <neurite/graph/operations.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail {

/// yⱼ = scaleⱼ · x[sourceⱼ] + offsetⱼ: an affine operation, or a dense layer whose units each read one input at most.
struct selection : op::affine {
    std::vector<std::size_t> sources{};

    /// The elements of a value as they are.
    static selection identity(std::size_t width) {
        selection all{{std::vector(width, 1.0), std::vector(width, 0.0)}, std::vector<std::size_t>(width)};
        std::iota(all.sources.begin(), all.sources.end(), std::size_t{0});
        return all;
    }

    [[nodiscard]] bool is_identity(std::size_t inputs) const {
        const selection same = identity(inputs);
        return sources == same.sources && scales == same.scales && offsets == same.offsets;
    }

    [[nodiscard]] op::dense as_dense(std::size_t inputs) const {
        op::dense layer{{sources.size(), std::vector(inputs * sources.size(), 0.0), offsets}};
        for (std::size_t j = 0; j < layer.units; ++j) {
            layer.weights[(sources[j] * layer.units) + j] = scales[j];
        }
        return layer;
    }
};

inline std::optional<selection> as_selection(const operation& step) {
    if (const auto* const map = step.as<op::affine>()) {
        return selection{*map, selection::identity(map->scales.size()).sources};
    }
    const auto* const layer = step.as<op::dense>();
    if (layer == nullptr) {
        return std::nullopt;
    }
    selection found{{std::vector(layer->units, 0.0), layer->biases}, std::vector<std::size_t>(layer->units)};
    found.offsets.resize(layer->units);
    for (std::size_t k = 0; k < layer->weights.size(); ++k) {
        if (layer->weights[k] != 0) {
            if (std::exchange(found.scales[k % layer->units], layer->weights[k]) != 0) {
                return std::nullopt;
            }
            found.sources[k % layer->units] = k / layer->units;
        }
    }
    return found;
}

/// `first` and then `second`, as one operation.
inline op::affine composed(const op::affine& first, op::affine second) {
    for (std::size_t j = 0; j < second.scales.size(); ++j) {
        second.offsets[j] += second.scales[j] * first.offsets[j];
        second.scales[j] *= first.scales[j];
    }
    return second;
}

inline op::dense composed(const op::dense& first, const selection& second, std::size_t inputs) {
    const std::size_t units = second.sources.size();
    op::dense both{{units, std::vector(inputs * units, 0.0), second.offsets}};
    for (std::size_t j = 0; j < units; ++j) {
        for (std::size_t k = 0; k < inputs; ++k) {
            both.weights[(k * units) + j] = second.scales[j] * first.weights[(k * first.units) + second.sources[j]];
        }
        both.biases[j] += first.biases.empty() ? 0 : second.scales[j] * first.biases[second.sources[j]];
    }
    return both;
}

inline op::dense composed(const selection& first, const op::dense& second, std::size_t inputs) {
    const std::size_t units = second.units;
    op::dense both{{units, std::vector(inputs * units, 0.0), second.biases}};
    both.biases.resize(units);
    for (std::size_t k = 0; k < first.sources.size(); ++k) {
        for (std::size_t j = 0; j < units; ++j) {
            both.weights[(first.sources[k] * units) + j] += first.scales[k] * second.weights[(k * units) + j];
            both.biases[j] += first.offsets[k] * second.weights[(k * units) + j];
        }
    }
    return both;
}

/// Whether folding a shift of the input into the next operation would lose digits. An input less an origin near it is
/// exact, whereas the difference of two large products is not. Later values have been rounded already.
inline bool loses_digits(const selection& shift, const operation& next, scalar_type scalar) {
    const double largest_product = scalar == scalar_type::float32 ? 16 : 1e4; // Errors of 1e-6 and of 1e-12.
    const auto too_large = [&](std::size_t k, double weight) {
        return shift.scales[k] == 1 && std::abs(shift.offsets[k] * weight) > largest_product;
    };
    if (const std::optional<selection> second = as_selection(next)) {
        for (std::size_t j = 0; j < second->sources.size(); ++j) {
            const bool copies = second->scales[j] == 1 && second->offsets[j] == 0;
            if (!copies && too_large(second->sources[j], second->scales[j])) {
                return true;
            }
        }
    } else if (const auto* const layer = next.as<op::dense>()) {
        for (std::size_t k = 0; k < layer->weights.size(); ++k) {
            if (too_large(k / layer->units, layer->weights[k])) {
                return true;
            }
        }
    }
    return false;
}

/// Drops the operations that the result does not depend on, and those that copy a value.
inline graph_definition without_idle_operations(graph_definition graph) {
    const std::vector<std::size_t> widths = graph.widths();
    std::vector<bool> needed(widths.size());
    needed.back() = true;
    for (std::size_t value = graph.last(); value > 0; --value) {
        for (const std::size_t source : graph.operations[value - 1].from) {
            needed[source] = needed[source] || needed[value];
        }
    }
    std::vector<std::size_t> renamed{0};
    for (operation& step : std::exchange(graph.operations, {})) {
        const std::optional<selection> map = as_selection(step);
        const bool copies = map && map->is_identity(widths[step.from[0]]);
        std::ranges::transform(step.from, step.from.begin(), [&](std::size_t source) { return renamed[source]; });
        const std::size_t source = step.from[0];
        const bool kept = needed[renamed.size()] && !copies;
        renamed.push_back(kept ? graph.add(std::move(step.what), std::move(step.from)) : source);
    }
    if (graph.operations.empty()) {
        graph.add(op::affine{selection::identity(graph.inputs)});
    }
    return graph;
}

/// How each value of a graph is used.
struct usage {
    std::vector<std::size_t> widths;
    std::vector<std::size_t> readers = std::vector<std::size_t>(widths.size());
    /// Those of the readers that are dense or affine.
    std::vector<std::size_t> linear_readers = readers;

    explicit usage(const graph_definition& graph) : widths{graph.widths()} {
        for (const operation& step : graph.operations) {
            for (const std::size_t source : step.from) {
                ++readers[source];
                linear_readers[source] += step.as<op::dense>() != nullptr || step.as<op::affine>() != nullptr ? 1U : 0U;
            }
        }
    }
};

/// An operation and the one before it as one, where both are linear and either is a selection.
inline std::optional<operation> fused_pair(const graph_definition& graph, const usage& used, std::size_t value) {
    const operation& second = graph.operations[value - 1];
    const std::size_t between = second.from[0];
    if (between == 0 || used.linear_readers[between] < used.readers[between]) {
        return std::nullopt;
    }
    const operation& first = graph.operations[between - 1];
    const std::size_t inputs = used.widths[first.from[0]];
    const std::optional<selection> before = as_selection(first);
    const std::optional<selection> after = as_selection(second);
    if (before && first.from[0] == 0 && loses_digits(*before, second, graph.scalar)) {
        return std::nullopt;
    }
    if (first.as<op::affine>() != nullptr && second.as<op::affine>() != nullptr) {
        return operation{first.from, composed(*before, *second.as<op::affine>())};
    }
    const std::size_t outputs = used.widths[value];
    const bool much_larger = inputs * outputs > 16 * used.widths[between] * (inputs + outputs);
    if (!much_larger && before && second.as<op::dense>() != nullptr) {
        return operation{first.from, composed(*before, *second.as<op::dense>(), inputs)};
    }
    if (!much_larger && after && first.as<op::dense>() != nullptr && (before || used.readers[between] == 1)) {
        return operation{first.from, composed(*first.as<op::dense>(), *after, inputs)};
    }
    return std::nullopt;
}

/// A sum of dense layers that all read one value, as one layer.
inline std::optional<operation> fused_sum(const graph_definition& graph, const usage& used, std::size_t value) {
    const operation& sum = graph.operations[value - 1];
    const auto is_term = [&](std::size_t term) {
        return term > 0 && used.readers[term] == 1 && graph.operations[term - 1].as<op::dense>() != nullptr &&
               graph.operations[term - 1].from == graph.operations[sum.from[0] - 1].from;
    };
    if (!std::ranges::all_of(sum.from, is_term)) {
        return std::nullopt;
    }
    const std::size_t source = graph.operations[sum.from[0] - 1].from[0];
    const std::size_t units = used.widths[value];
    op::dense all{{units, std::vector(used.widths[source] * units, 0.0), std::vector(units, 0.0)}};
    const std::vector<double>& weights = sum.as<op::sum>()->weights;
    for (std::size_t k = 0; k < weights.size(); ++k) {
        const op::dense& term = *graph.operations[sum.from[k] - 1].as<op::dense>();
        const auto add = [weight = weights[k]](double x, double to) { return to + (weight * x); };
        std::transform(term.weights.begin(), term.weights.end(), all.weights.begin(), all.weights.begin(), add);
        std::transform(term.biases.begin(), term.biases.end(), all.biases.begin(), all.biases.begin(), add);
    }
    return operation{{source}, std::move(all)};
}

/// Rounds the parameters of dense and affine operations to floats.
inline void round_to_floats(graph_definition& graph) {
    const auto round = [](std::vector<double>& numbers) {
        std::ranges::transform(numbers, numbers.begin(), [](double x) { return static_cast<float>(x); });
    };
    for (operation& step : graph.operations) {
        if (auto* const layer = std::get_if<op::dense>(&step.what)) {
            round(layer->weights);
            round(layer->biases);
        } else if (auto* const map = std::get_if<op::affine>(&step.what)) {
            round(map->scales);
            round(map->offsets);
        }
    }
}

/// The same function, with affine operations and selections folded into the dense layers beside them, and nothing
/// idle. A shift of the input by a large origin stays apart, to keep its digits. Fused layers have biases.
inline graph_definition simplified(graph_definition graph) {
    for (bool changed = true; changed;) {
        changed = false;
        graph = without_idle_operations(std::move(graph));
        const usage used{graph};
        for (std::size_t value = 1; value <= graph.last(); ++value) {
            const bool adds = graph.operations[value - 1].as<op::sum>() != nullptr;
            if (auto fused = adds ? fused_sum(graph, used, value) : fused_pair(graph, used, value)) {
                graph.operations[value - 1] = std::move(*fused);
                changed = true;
            }
        }
    }
    if (graph.scalar == scalar_type::float32) {
        round_to_floats(graph);
    }
    return graph;
}

/// The same function as layers, which a static network can hold: an affine operation becomes a diagonal layer, and an
/// activation with no layer of its own gets an identity. Those that would take too many weights stay as they are.
inline graph_definition as_layers(graph_definition graph) {
    std::size_t spare_weights = std::size_t{1} << 20U;
    const usage used{graph};
    std::vector<std::size_t> renamed{0};
    for (operation& step : std::exchange(graph.operations, {})) {
        const std::size_t width = used.widths[step.from[0]];
        const bool sole_reader = used.readers[step.from[0]] == 1;
        std::ranges::transform(step.from, step.from.begin(), [&](std::size_t source) { return renamed[source]; });
        const bool has_layer = sole_reader && step.from[0] > 0 && graph.operations[step.from[0] - 1].layer() != nullptr;
        if (width <= spare_weights / width && step.as<op::affine>() != nullptr) {
            spare_weights -= width * width;
            step.what = as_selection(step)->as_dense(width);
        } else if (width <= spare_weights / width && step.as<op::activation>() != nullptr && !has_layer) {
            spare_weights -= width * width;
            step.from = {graph.add(selection::identity(width).as_dense(width), step.from)};
        }
        renamed.push_back(graph.add(std::move(step.what), std::move(step.from)));
    }
    return graph;
}

} // namespace neurite::detail
