#pragma once

// Linear operations in which each result reads one input, and their compositions with dense layers.

#include <neurite/graph/operations.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace neurite::detail::graphs {

/// yⱼ = scaleⱼ · x[sourceⱼ] + offsetⱼ: an affine operation, a gather from one value, or a dense layer whose units each
/// read one input at most.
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

/// An operation as a selection, given the width of the first value that it reads.
inline std::optional<selection> as_selection(const operation& step, std::size_t inputs) {
    if (const auto* const picks = step.as<op::gather>()) {
        selection found = selection::identity(picks->sources.size());
        found.sources = picks->sources;
        const bool from_first = std::ranges::all_of(found.sources, [=](std::size_t at) { return at < inputs; });
        return from_first ? std::optional{std::move(found)} : std::nullopt;
    }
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

} // namespace neurite::detail::graphs
