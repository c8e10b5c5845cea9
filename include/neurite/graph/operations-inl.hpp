#pragma once

#include <neurite/base/api.hpp>
#include <neurite/graph/operations.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <variant>
#include <vector>

namespace neurite {
namespace detail::graphs {

NEURITE_API bool has_negative_weight(const op::layer_parameters& layer) {
    return std::any_of(layer.weights.begin(), layer.weights.end(), [](double weight) { return weight < 0; });
}

NEURITE_API bool is_increasing_layer(const operation& step) {
    const auto* const layer = step.as<op::dense>();
    return layer != nullptr && layer->increasing && !layer->biases.empty() && !has_negative_weight(*layer);
}

NEURITE_API op::piecewise_linear at_knots(const op::ramps& layer) {
    std::vector<double> knots;
    for (std::size_t k = 0; k <= layer.pieces; ++k) {
        knots.push_back((2 * static_cast<double>(k) / static_cast<double>(layer.pieces)) - 1);
    }
    op::piecewise_linear made{layer.units, std::vector(layer.weights.size() / layer.units / layer.pieces, knots)};
    const double* rise = layer.weights.data();
    for (std::size_t i = 0; i < made.knots.size(); ++i) {
        for (std::size_t j = 0; j < layer.units; ++j) {
            made.values.push_back(i == 0 ? layer.biases[j] : 0);
        }
        for (std::size_t left = layer.pieces * layer.units; left > 0; --left) {
            made.values.push_back(made.values[made.values.size() - layer.units] + *rise++);
        }
    }
    return made;
}

NEURITE_API std::vector<gathered_element> elements_of(const op::gather& picks, const std::vector<std::size_t>& from,
                                                      const std::vector<std::size_t>& widths) {
    std::vector<std::size_t> starts{0};
    for (const std::size_t value : from) {
        starts.push_back(starts.back() + widths[value]);
    }
    std::vector<gathered_element> all;
    for (const std::size_t at : picks.sources) {
        const auto next = std::upper_bound(starts.begin(), starts.end(), at);
        all.push_back({static_cast<std::size_t>(next - starts.begin()) - 1, at - *(next - 1)});
    }
    return all;
}

} // namespace detail::graphs

NEURITE_API const op::layer_parameters* operation::layer() const {
    return std::visit(
        []<class Kind>(const Kind& each) -> const op::layer_parameters* {
            if constexpr (std::derived_from<Kind, op::layer_parameters>) {
                return &each;
            } else {
                return nullptr;
            }
        },
        what);
}

} // namespace neurite
