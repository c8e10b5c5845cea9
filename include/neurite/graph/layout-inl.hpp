#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/layout.hpp>
#include <neurite/graph/layout_finder.hpp>
#include <neurite/graph/layout_text.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::graphs {

NEURITE_API void block_type::add(block_type part) {
    const bool has_brackets = part.is == kind::sequence || part.is == kind::branches;
    const bool same_list = part.is == (is == kind::skip ? kind::sequence : is);
    if (!has_brackets || (part.parts.size() != 1 && !same_list)) {
        parts.push_back(std::move(part));
        return;
    }
    for (block_type& inner : part.parts) {
        add(std::move(inner));
    }
}

NEURITE_API std::optional<layout> layout_of(const graph_definition& function) {
    return layout_finder{function}.result();
}

inline bool is_serial(const block_type& block) {
    return block.is != block_type::kind::branches && block.is != block_type::kind::slice &&
           std::all_of(block.parts.begin(), block.parts.end(), is_serial);
}

NEURITE_API bool is_chain(const layout& net) {
    const auto normalises = [](const layer_type& layer) { return layer.is("layer_norm"); };
    return is_serial(net.blocks) && std::none_of(net.layers.begin(), net.layers.end(), normalises);
}

/// Makes the operations of blocks whose layers and parameters begin at `next` and `parameters`.
struct graph_builder {
    graph_definition function;
    const layer_type* next;
    const double* parameters;
    std::vector<std::size_t> widths{function.inputs};

    /// Each `add` returns the value that it ends in.
    NEURITE_COLD std::size_t add(operation::kind what, std::vector<std::size_t> from, std::size_t width) {
        widths.push_back(width);
        return function.add(std::move(what), std::move(from));
    }

    NEURITE_COLD std::size_t add(const block_type& block, std::size_t source) {
        using enum block_type::kind;
        if (block.is == layer) {
            return add(*next++, source);
        }
        std::vector<std::size_t> ends;
        std::size_t end = source;
        std::size_t count = block.count;
        for (const block_type& part : block.parts) {
            end = ends.emplace_back(add(part, block.is == branches ? source : end));
            count += widths[end];
        }
        if (block.is == sequence || block.is == skip) {
            return block.is == skip ? add(op::sum{{1, 1}}, {source, end}, widths[end]) : end;
        }
        op::gather picks{std::vector<std::size_t>(count)};
        std::iota(picks.sources.begin(), picks.sources.end(), block.first);
        return add(std::move(picks), block.is == slice ? std::vector{source} : ends, count);
    }

    NEURITE_COLD std::size_t add(const layer_type& type, std::size_t source) {
        const double* const biases = parameters + (type.units * type.weights_per_unit(widths[source]));
        const double* const end = biases + (type.biased ? type.units : 0);
        op::layer_parameters own{type.units, {std::exchange(parameters, end), biases}, {biases, end}};
        operation::kind what;
        if (type.origin == op::origin::own) {
            what = op::custom_layer{std::move(own), type.name, std::string{type.c_sum}, std::string{type.c_tangent}};
        } else if (type.is("layer_norm")) {
            source = add(op::layer_norm{layer_norm::epsilon}, {source}, type.units);
            what = op::affine{std::move(own.weights), std::move(own.biases)};
        } else if (type.is("piecewise_linear")) {
            what = op::ramps{std::move(own), type.pieces};
        } else if (type.is("rbf")) {
            what = op::rbf{std::move(own)};
        } else {
            const bool increasing = type.is("increasing");
            for (double& weight : own.weights) {
                weight = increasing ? std::abs(weight) : weight;
            }
            what = op::dense{std::move(own), increasing};
        }
        const std::size_t sums = add(std::move(what), {source}, type.units);
        return is_identity(type.activation) ? sums : add(type.activation, {sums}, type.units);
    }
};

NEURITE_API graph_definition definition_of(const layout& net, const std::vector<double>& parameters) {
    graph_builder builder{{.scalar = net.scalar, .inputs = net.inputs}, net.layers.data(), parameters.data()};
    builder.add(net.blocks, 0);
    return std::move(builder.function);
}

/// A name is not enough: both must be built in, or neither.
NEURITE_COLD inline bool admits(const op::activation& wanted, const op::activation& found) {
    const bool same_origin =
        found.origin == op::origin::unstated || (builtin(wanted) == nullptr) == (builtin(found) == nullptr);
    return same_origin && wanted.name == found.name && wanted.gain == found.gain && wanted.alpha == found.alpha;
}

/// Dense and increasing layers stand for each other, as far as the signs of the weights allow.
NEURITE_COLD inline bool admits(const layer_type& wanted, const layer_type& found) {
    const auto is_dense = [](const layer_type& each) { return each.is("dense") || each.is("increasing"); };
    const bool same_origin = found.origin == op::origin::unstated || wanted.origin == found.origin;
    return same_origin && (wanted.name == found.name || (is_dense(wanted) && is_dense(found))) &&
           may_match(wanted.units, found.units) && wanted.biased == found.biased &&
           (wanted.origin == op::origin::own || wanted.pieces == found.pieces) &&
           admits(wanted.activation, found.activation);
}

NEURITE_COLD inline bool is_same(const block_type& a, const block_type& b) {
    return a.is == b.is && a.first == b.first && a.count == b.count &&
           std::equal(a.parts.begin(), a.parts.end(), b.parts.begin(), b.parts.end(), is_same);
}

NEURITE_API bool admits(const layout& wanted, const layout& found) {
    return may_match(wanted.inputs, found.inputs) && is_same(wanted.blocks, found.blocks) &&
           std::equal(wanted.layers.begin(), wanted.layers.end(), found.layers.begin(),
                      [](const layer_type& a, const layer_type& b) { return admits(a, b); });
}

NEURITE_API network_numbers numbers_for(const layout& wanted, const graph_definition& function, bool any_scalar) {
    constexpr std::size_t longest_type = 2000;
    const std::optional<layout> found = layout_of(function);
    require(found.has_value(), not_one_network);
    if (!admits(wanted, *found) || (!any_scalar && wanted.scalar != found->scalar)) {
        fail("expected a network of ", widths_text(wanted), ", ", type_name(wanted), ", but found ",
             shortened(text(widths_text(*found), ", ", type_name(*found)), longest_type));
    }
    network_numbers made{{found->inputs}};
    const auto append = [&](const std::vector<double>& weights, const std::vector<double>& biases) {
        made.parameters.insert(made.parameters.end(), weights.begin(), weights.end());
        made.parameters.insert(made.parameters.end(), biases.begin(), biases.end());
    };
    for (std::size_t k = 0; k < wanted.layers.size(); ++k) {
        const layer_type& layer = found->layers[k];
        const operation& step = function.operations[layer.value - 1];
        made.widths.push_back(layer.units);
        if (const op::layer_parameters* const own = step.layer()) {
            require(has_shape(own->weights, wanted.layers[k].weights_per_unit(layer.inputs), layer.units),
                    "the weights of layer ", k, " do not fit its widths");
            require(!wanted.layers[k].is("increasing") || !has_negative_weight(*own), "layer ", k,
                    " has a negative weight, so it cannot be an nn::increasing: make it an nn::dense");
            append(own->weights, own->biases);
        } else if (const auto* const gains = step.as<op::affine>()) {
            append(gains->scales, gains->offsets);
        } else {
            append(std::vector(layer.units, 1.0), std::vector(layer.units, 0.0));
        }
    }
    return made;
}

NEURITE_API std::string type_name(const layout& net) {
    return text("nn::network<", names_of(net.scalar).at(static_cast<std::size_t>(net.scalar)), ", nn::input<",
                width_text(net.inputs, "nn::dynamic"), ">, ",
                layout_speller{net.layers.data()}.parts(net.blocks, &layout_speller::type, ", "), ">");
}

NEURITE_API std::string widths_text(const layout& net) {
    return text(width_text(net.inputs, "n"), "-", layout_speller{net.layers.data()}.widths(net.blocks));
}

} // namespace neurite::detail::graphs
