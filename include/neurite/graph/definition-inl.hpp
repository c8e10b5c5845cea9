#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/definition.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <limits>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace neurite {
namespace detail::graphs {

NEURITE_COLD inline bool has_rising_knots(const op::piecewise_linear& layer, std::size_t inputs) {
    std::size_t count = 0;
    for (const std::vector<double>& knots : layer.knots) {
        if (knots.empty() || std::adjacent_find(knots.begin(), knots.end(), std::greater_equal{}) != knots.end()) {
            return false;
        }
        count += knots.size();
    }
    return layer.knots.size() == inputs && has_shape(layer.values, count, layer.units);
}

/// The width of an operation's result, or 0 if its parameters do not fit what it reads.
struct result_width {
    /// The width of the first value that it reads, and of all together.
    std::size_t inputs;
    std::size_t all_inputs;

    [[nodiscard]] static std::size_t of_layer(const op::layer_parameters& layer, std::size_t per_unit, bool biased) {
        const bool biases_fit = layer.biases.empty() ? !biased : layer.biases.size() == layer.units;
        return biases_fit && has_shape(layer.weights, per_unit, layer.units) ? layer.units : 0;
    }

    std::size_t operator()(const op::dense& layer) const { return of_layer(layer, inputs, false); }
    std::size_t operator()(const op::rbf& layer) const { return of_layer(layer, inputs, true); }
    std::size_t operator()(const op::custom_layer& layer) const {
        return layer.units > 0 ? of_layer(layer, layer.weights.size() / layer.units, false) : 0;
    }
    std::size_t operator()(const op::ramps& layer) const {
        const bool sound = layer.pieces > 0 && layer.pieces <= layer.weights.size() / inputs;
        return sound ? of_layer(layer, inputs * layer.pieces, true) : 0;
    }
    std::size_t operator()(const op::piecewise_linear& layer) const {
        return has_rising_knots(layer, inputs) ? layer.units : 0;
    }
    std::size_t operator()(const op::affine& map) const {
        return map.scales.size() == inputs && map.offsets.size() == inputs ? inputs : 0;
    }
    template <extreme_operation Kind>
    std::size_t operator()(const Kind& extreme) const {
        return extreme.limits.empty() || extreme.limits.size() == inputs ? inputs : 0;
    }
    std::size_t operator()(const op::gather& picks) const {
        const auto is_there = [&](std::size_t at) { return at < all_inputs + picks.constants.size(); };
        return std::all_of(picks.sources.begin(), picks.sources.end(), is_there) ? picks.sources.size() : 0;
    }
    std::size_t operator()(const op::layer_norm& norm) const { return norm.epsilon > 0 ? inputs : 0; }
    /// The others have no parameters that could fail to fit.
    template <class Kind>
    std::size_t operator()(const Kind& /*any*/) const {
        return inputs;
    }
};

NEURITE_COLD inline bool reads_right_number(const operation& step) {
    const std::size_t count = step.from.size();
    const overloaded is_right{[&](const op::sum& sum) { return count == sum.weights.size(); },
                              [&](const op::product&) { return count == 2; },
                              [&]<class Kind>(const Kind&) {
                                  return count == 1 || extreme_operation<Kind> || std::same_as<Kind, op::gather>;
                              }};
    return count > 0 && std::visit(is_right, step.what);
}

NEURITE_API graph_definition in_units(graph_definition function, const scaling& inputs, const scaling& outputs) {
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

} // namespace detail::graphs

NEURITE_API std::size_t graph_definition::add(operation::kind what, std::vector<std::size_t> from) {
    operations.push_back({std::move(from), std::move(what)});
    return last();
}

NEURITE_API std::size_t graph_definition::add(operation::kind what) { return add(std::move(what), {last()}); }

NEURITE_API std::vector<std::size_t> graph_definition::widths() const {
    std::vector<std::size_t> all{inputs};
    for (const operation& step : operations) {
        const std::size_t k = all.size() - 1;
        detail::require(detail::graphs::reads_right_number(step), "operation ", k, " reads the wrong number of values");
        std::size_t total = 0;
        for (const std::size_t source : step.from) {
            detail::require(source <= k, "operation ", k, " reads a value that is made later");
            detail::require(all[source] == all[step.from.front()] || step.as<op::gather>() != nullptr, "operation ", k,
                            " combines values of two widths");
            total += all[source];
        }
        all.push_back(total > 0 ? std::visit(detail::graphs::result_width{all[step.from.front()], total}, step.what)
                                : 0);
        detail::require(all.back() > 0, "the parameters of operation ", k, " do not fit its widths");
    }
    return all;
}

NEURITE_API void graph_definition::check() const {
    detail::require(inputs > 0 && !operations.empty(), "a graph needs an input and an operation");
    const std::size_t outputs = widths().back();
    std::set<std::string> names;
    for (const input_column& each : columns) {
        each.check();
        detail::require(names.insert(each.name).second, "two columns are named ", detail::cited(each.name));
    }
    detail::require(columns.empty() || detail::graphs::width_of(columns) == inputs, "the columns need ",
                    detail::graphs::width_of(columns), " inputs, but the network has ", inputs);
    if (head) {
        head->check();
        detail::require(head->width() == outputs, "the targets need ", head->width(), " outputs, but the network has ",
                        outputs);
    }
}

} // namespace neurite
