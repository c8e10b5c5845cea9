#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/graph/chain.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::graphs {

/// Whether each two skips lie apart or one within the other, as the types can write them.
NEURITE_COLD inline bool skips_nest(const chain& net) {
    for (const auto& [from, to] : net.skips) {
        for (const auto& [other_from, other_to] : net.skips) {
            if (from < other_from && other_from < to && to < other_to) {
                return false;
            }
        }
    }
    return true;
}

NEURITE_API chain::link link_of(const operation& step) {
    chain::link made{step.as<op::rbf>() != nullptr ? "rbf" : "dense", !step.layer()->biases.empty()};
    if (const auto* const custom = step.as<op::custom_layer>()) {
        made.layer = custom->name;
        made.origin = op::origin::own;
    } else if (const auto* const ramps = step.as<op::ramps>()) {
        made.layer = "piecewise_linear";
        made.origin = ramps->origin;
        made.pieces = ramps->pieces;
    }
    return made;
}

NEURITE_API std::optional<chain> chain_of(const graph_definition& function) {
    chain net{function.scalar, {function.inputs}};
    std::vector<std::size_t> levels{0}; // The value that each level ends in.
    for (std::size_t k = 0; k < function.operations.size(); ++k) {
        const operation& step = function.operations[k];
        const auto* const sum = step.as<op::sum>();
        if (*std::max_element(step.from.begin(), step.from.end()) != k) {
            return std::nullopt;
        }
        if (const op::layer_parameters* const layer = step.layer()) {
            net.links.push_back(link_of(step));
            net.widths.push_back(layer->units);
            levels.push_back(0);
        } else if (step.as<op::activation>() != nullptr && k > 0 && function.operations[k - 1].layer() != nullptr) {
            net.links.back().activation = *step.as<op::activation>();
        } else if (sum != nullptr && sum->weights == std::vector{1.0, 1.0}) {
            const auto start =
                std::find(levels.begin(), levels.end() - 1, std::min<std::size_t>(step.from[0], step.from[1]));
            if (start == levels.end() - 1) {
                return std::nullopt;
            }
            net.skips.emplace_back(start - levels.begin(), net.links.size());
        } else {
            return std::nullopt;
        }
        levels.back() = k + 1;
    }
    std::sort(net.skips.begin(), net.skips.end());
    const auto can_be_typed = [](const chain::link& each) {
        if (each.is("rbf")) {
            return is_builtin<halving>(each.activation) && each.activation.gain == 1;
        }
        return builtin(each.activation) == nullptr || !builtin(each.activation)->internal;
    };
    const bool typed = skips_nest(net) && std::all_of(net.links.begin(), net.links.end(), can_be_typed);
    return typed ? std::optional{net} : std::nullopt;
}

NEURITE_API bool admits(const op::activation& wanted, const op::activation& found) {
    const bool same_origin =
        found.origin == op::origin::unstated || (builtin(wanted) == nullptr) == (builtin(found) == nullptr);
    return same_origin && wanted.name == found.name && wanted.gain == found.gain && wanted.alpha == found.alpha;
}

NEURITE_API bool admits(const chain::link& wanted, const chain::link& found) {
    const bool same_origin = found.origin == op::origin::unstated || wanted.origin == found.origin;
    return same_origin && wanted.layer == found.layer && wanted.biased == found.biased &&
           (wanted.origin == op::origin::own || wanted.pieces == found.pieces) &&
           admits(wanted.activation, found.activation);
}

NEURITE_API bool admits(const chain& wanted, const chain& found) {
    const auto same_width = [](std::size_t a, std::size_t b) { return a == b || a == dynamic; };
    const auto same_link = [](const chain::link& a, const chain::link& b) { return admits(a, b); };
    return std::equal(wanted.widths.begin(), wanted.widths.end(), found.widths.begin(), found.widths.end(),
                      same_width) &&
           std::equal(wanted.links.begin(), wanted.links.end(), found.links.begin(), same_link) &&
           wanted.skips == found.skips;
}

/// A number that C++ reads as a double.
NEURITE_COLD inline std::string double_literal(double number) {
    const std::string spelt = text(number);
    return spelt.find_first_of(".e") == std::string::npos ? spelt + ".0" : spelt;
}

NEURITE_API std::string type_name(const op::activation& f) {
    constexpr std::size_t longest_name = 60;
    const activation_description* const known = builtin(f);
    std::string plain = (known != nullptr ? "nn::act::" : "") + shortened(f.name, longest_name);
    if (known != nullptr && known->alpha && f.alpha != *known->alpha) {
        plain = text("nn::act::", known->template_name, "<", double_literal(f.alpha), ">");
    }
    return f.gain == 1 ? plain : "nn::act::gain<" + plain + ", " + double_literal(f.gain) + ">";
}

inline std::string width_name(std::size_t width) { return width == dynamic ? "nn::dynamic" : text(width); }

NEURITE_API std::string type_name(const chain::link& link, std::size_t units) {
    constexpr std::size_t longest_name = 60;
    std::string last;
    if (link.is("dense") && !link.biased) {
        last = ", nn::no_bias";
    } else if (link.is("piecewise_linear") && link.pieces != piecewise_linear<1>::weights_per_unit(1)) {
        last = text(", ", link.pieces);
    }
    std::string out = link.origin == op::origin::own ? "" : "nn::";
    out += shortened(link.layer, longest_name) + "<" + width_name(units);
    if (!link.is("rbf") && (!last.empty() || !is_identity(link.activation))) {
        out += ", " + type_name(link.activation);
    }
    return out + last + ">";
}

NEURITE_API std::string type_name(const chain& net) {
    std::string out = text("nn::network<", names_of(net.scalar).at(static_cast<std::size_t>(net.scalar)),
                           ", nn::input<", width_name(net.widths.front()), ">");
    for (std::size_t k = 0; k < net.links.size(); ++k) {
        out += ", ";
        std::string closing;
        for (const auto& [from, to] : net.skips) {
            out += from == k ? "nn::skip<" : "";
            closing += to == k + 1 ? ">" : "";
        }
        out += type_name(net.links[k], net.widths[k + 1]) + closing;
    }
    return out + ">";
}

NEURITE_API std::string widths_text(const chain& net) {
    std::string out;
    for (const std::size_t width : net.widths) {
        out += text(out.empty() ? "" : "-", width == dynamic ? "n" : text(width));
    }
    return out;
}

NEURITE_API chain matching_chain(const graph_definition& function, const chain& wanted, bool any_scalar) {
    constexpr std::size_t longest_type = 2000;
    const std::optional<chain> found = chain_of(function);
    require(found.has_value(), not_one_network);
    if (!admits(wanted, *found) || (!any_scalar && wanted.scalar != found->scalar)) {
        fail("expected a network of ", widths_text(wanted), ", ", type_name(wanted), ", but found ",
             shortened(widths_text(*found) + ", " + type_name(*found), longest_type));
    }
    return *found;
}

NEURITE_API graph_definition definition_of(const chain& net, std::size_t inputs, std::vector<operation::kind> layers) {
    graph_definition function{.scalar = net.scalar, .inputs = inputs};
    std::vector<std::size_t> levels{0};
    for (const chain::link& link : net.links) {
        function.add(std::move(layers[levels.size() - 1]));
        if (!is_identity(link.activation)) {
            function.add(link.activation);
        }
        for (std::size_t left = net.skips.size(); left > 0; --left) {
            if (const auto [from, to] = net.skips[left - 1]; to == levels.size()) {
                function.add(op::sum{{1, 1}}, {levels[from], function.last()});
            }
        }
        levels.push_back(function.last());
    }
    return function;
}

} // namespace neurite::detail::graphs
