#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/graph/passes.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail::graphs {

NEURITE_API op::layer_parameters& parameters_of(operation& step) {
    require(step.layer() != nullptr, "this operation is not a layer");
    return const_cast<op::layer_parameters&>(*step.layer()); // NOLINT(cppcoreguidelines-pro-type-const-cast)
}

NEURITE_API graph_definition up_to(graph_definition function, std::size_t value) {
    std::vector<bool> needed(value + 1);
    needed[value] = true;
    for (std::size_t made = value; made > 0; --made) {
        for (const std::size_t source : function.operations[made - 1].from) {
            needed[source] = needed[source] || needed[made];
        }
    }
    graph_definition part{.scalar = function.scalar, .inputs = function.inputs};
    std::vector<std::size_t> renamed(value + 1);
    for (std::size_t made = 1; made <= value; ++made) {
        if (needed[made]) {
            operation& step = function.operations[made - 1];
            renamed[made] = part.add(std::move(step.what), looked_up(step.from, renamed));
        }
    }
    return part;
}

NEURITE_API void scale_outputs(graph_definition& function, double factor) {
    op::layer_parameters& top = parameters_of(function.operations.back());
    for (std::vector<double>* const part : {&top.weights, &top.biases}) {
        for (double& each : *part) {
            each *= factor;
        }
    }
}

NEURITE_API graph_definition weighted_sum(std::vector<graph_definition> members, std::vector<double> weights) {
    if (members.size() == 1) {
        if (weights.front() != 1) {
            scale_outputs(members.front(), weights.front());
        }
        return std::move(members.front());
    }
    graph_definition all{.scalar = members.front().scalar, .inputs = members.front().inputs};
    std::vector<std::size_t> results;
    for (graph_definition& member : members) {
        const std::size_t shift = all.last();
        for (operation& step : member.operations) {
            for (std::size_t& source : step.from) {
                source += source == 0 ? 0 : shift;
            }
            all.add(std::move(step.what), std::move(step.from));
        }
        results.push_back(all.last());
    }
    all.add(op::sum{std::move(weights)}, std::move(results));
    return all;
}

NEURITE_API graph_definition merged(std::vector<graph_definition> members) {
    graph_definition all = members.front();
    op::layer_parameters& hidden = parameters_of(all.operations.front());
    op::layer_parameters& top = parameters_of(all.operations.back());
    const std::size_t per_unit = hidden.weights.size() / hidden.units;
    hidden = {};
    top = {top.units, {}, std::vector<double>(top.units)};
    for (std::size_t k = 0; k < per_unit; ++k) {
        for (const graph_definition& member : members) {
            const op::layer_parameters& own = *member.operations.front().layer();
            const auto row = std::span{own.weights}.subspan(k * own.units, own.units);
            hidden.weights.insert(hidden.weights.end(), row.begin(), row.end());
        }
    }
    for (graph_definition& member : members) {
        scale_outputs(member, 1 / static_cast<double>(members.size()));
        const op::layer_parameters& own_hidden = *member.operations.front().layer();
        const op::layer_parameters& own_top = *member.operations.back().layer();
        hidden.units += own_hidden.units;
        hidden.biases.insert(hidden.biases.end(), own_hidden.biases.begin(), own_hidden.biases.end());
        top.weights.insert(top.weights.end(), own_top.weights.begin(), own_top.weights.end());
        for (std::size_t j = 0; j < top.units; ++j) {
            top.biases[j] += own_top.biases[j];
        }
    }
    return all;
}

NEURITE_API std::size_t top_layer_of(const graph_definition& net) {
    return net.last() - (net.operations.back().layer() != nullptr ? 1 : 2);
}

NEURITE_API graph_definition without_unit(graph_definition net, std::size_t unit, std::span<const double> imitation) {
    op::layer_parameters& hidden = parameters_of(net.operations.front());
    op::layer_parameters& top = parameters_of(net.operations[top_layer_of(net)]);
    const auto outgoing = top.weights.begin() + static_cast<std::ptrdiff_t>(unit * top.units);
    const std::vector<double> lost{outgoing, outgoing + static_cast<std::ptrdiff_t>(top.units)};
    for (std::size_t j = 0; j < top.units; ++j) {
        for (std::size_t k = 0; k < hidden.units; ++k) {
            top.weights[(k * top.units) + j] += imitation[k] * lost[j];
        }
        top.biases[j] += imitation.back() * lost[j];
    }
    top.weights.erase(outgoing, outgoing + static_cast<std::ptrdiff_t>(top.units));
    for (std::vector<double>* const part : {&hidden.weights, &hidden.biases}) {
        std::vector<double> kept;
        for (std::size_t k = 0; k < part->size(); ++k) {
            if (k % hidden.units != unit) {
                kept.push_back((*part)[k]);
            }
        }
        *part = std::move(kept);
    }
    --hidden.units;
    return net;
}

/// Rearranges a list that has a run of `lengths[k]` numbers for each input k, so that the run of `order[k]` comes k-th.
inline void reorder_runs(std::vector<double>& numbers, const std::vector<std::size_t>& lengths,
                         std::span<const std::size_t> order) {
    std::vector<std::size_t> starts{0};
    for (const std::size_t length : lengths) {
        starts.push_back(starts.back() + length);
    }
    const std::vector<double> old = numbers;
    double* to = numbers.data();
    for (const std::size_t k : order) {
        to = std::copy_n(old.data() + starts[k], lengths[k], to);
    }
}

NEURITE_API graph_definition with_inputs_reordered(graph_definition function, std::span<const std::size_t> order) {
    std::vector<bool> moved{true};
    for (operation& step : function.operations) {
        auto* const map = std::get_if<op::affine>(&step.what);
        const bool reads_moved = moved[step.from.front()];
        moved.push_back(reads_moved && map != nullptr);
        if (!reads_moved) {
            continue;
        }
        std::vector<std::size_t> lengths(order.size(), 1);
        if (map != nullptr) {
            reorder_runs(map->scales, lengths, order);
            reorder_runs(map->offsets, lengths, order);
        } else if (auto* const pieces = std::get_if<op::piecewise_linear>(&step.what)) {
            const auto knots = pieces->knots;
            for (std::size_t k = 0; k < order.size(); ++k) {
                lengths[k] = knots[k].size() * pieces->units;
                pieces->knots[k] = knots[order[k]];
            }
            reorder_runs(pieces->values, lengths, order);
        } else {
            op::layer_parameters& layer = parameters_of(step);
            lengths.assign(order.size(), layer.units);
            reorder_runs(layer.weights, lengths, order);
        }
    }
    return function;
}

} // namespace neurite::detail::graphs
