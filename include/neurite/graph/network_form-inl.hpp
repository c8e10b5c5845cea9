#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/layout.hpp>
#include <neurite/graph/layout_finder.hpp>
#include <neurite/graph/network_form.hpp>
#include <neurite/graph/selection.hpp>
#include <neurite/graph/simplify.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace neurite::detail::graphs {

/// Writes gathers, limits and comparisons as dense layers and activations, where that costs few weights and no digits.
class layer_spelling {
public:
    /// With `keep_branches`, values that are laid side by side stay so.
    layer_spelling(const graph_definition& function, bool keep_branches)
        : m_given{function}, m_keep_branches{keep_branches}, m_used{function},
          m_made{.scalar = function.scalar, .inputs = function.inputs} {
        for (const operation& step : function.operations) {
            const std::vector<std::size_t> from = looked_up(step.from, m_renamed);
            const std::optional<std::size_t> made = respelt(step, from);
            m_renamed.push_back(made ? *made : m_made.add(step.what, from));
        }
        m_made.add(op::affine{selection::identity(m_used.widths.back())}, {m_renamed.back()});
    }

    [[nodiscard]] const graph_definition& result() const { return m_made; }

private:
    /// A limit of this size stands for none: files give the largest float.
    static constexpr double unbounded = 1e30;
    /// Adding a limit this far away to a result near zero would cost the result its digits.
    static constexpr double distant = 128;

    std::optional<std::size_t> respelt(const operation& step, const std::vector<std::size_t>& from) {
        if (const auto* const picks = step.as<op::gather>()) {
            return m_keep_branches && from.size() > 1 ? after_branches(*picks, step, from)
                                                      : by_dense_layers(*picks, step.from, m_used.widths, from);
        }
        if (const auto* const norm = step.as<op::layer_norm>(); norm != nullptr && !has_usual_epsilon(*norm)) {
            mapped(from[0], step, std::sqrt(layer_norm::epsilon / norm->epsilon), 0); // Only ε has a scale.
            return m_made.add(op::layer_norm{layer_norm::epsilon});
        }
        if (const auto* const f = step.as<op::activation>(); f != nullptr && f->gain == 1) {
            if (is_builtin<positive>(*f)) {
                mapped(from[0], step, -1, 0);
                return mapped(m_made.add(op::activation{act::step::name}), step, -1, 1);
            }
            if (is_builtin<non_negative>(*f)) {
                return m_made.add(op::activation{act::step::name}, from);
            }
        }
        const bool from_below = step.as<op::maximum>() != nullptr;
        const std::vector<double> limits = limits_of(step, from_below);
        if (limits.empty()) {
            return std::nullopt;
        }
        const std::optional<std::size_t> both = by_saturation(step, limits, from_below);
        return both ? both : by_relu(from[0], limits, from_below ? 1 : -1);
    }

    std::size_t mapped(std::size_t value, const operation& step, double scale, double offset) {
        const std::size_t width = m_used.widths[step.from[0]];
        return m_made.add(op::affine{std::vector(width, scale), std::vector(width, offset)}, {value});
    }

    /// Branches have no constants, so a layer after them adds any.
    std::optional<std::size_t> after_branches(const op::gather& picks, const operation& step,
                                              const std::vector<std::size_t>& from) {
        if (picks.constants.empty()) {
            return std::nullopt;
        }
        const auto add_width = [&](std::size_t sum, std::size_t value) { return sum + m_used.widths[value]; };
        const std::size_t width = std::accumulate(step.from.begin(), step.from.end(), std::size_t{0}, add_width);
        return by_dense_layers(picks, {0}, {width}, {m_made.add(op::gather{selection::identity(width).sources}, from)});
    }

    /// The sum of a layer for each value that it reads. Those are `read` among the `widths`, and are now `from`.
    std::optional<std::size_t> by_dense_layers(const op::gather& picks, const std::vector<std::size_t>& read,
                                               const std::vector<std::size_t>& widths,
                                               const std::vector<std::size_t>& from) {
        const std::size_t units = picks.sources.size();
        std::vector<op::dense> layers;
        for (const std::size_t value : read) {
            if (widths[value] > m_spare_weights / units) {
                return std::nullopt;
            }
            m_spare_weights -= widths[value] * units;
            layers.push_back({{units, std::vector(widths[value] * units, 0.0), std::vector(units, 0.0)}});
        }
        std::size_t j = 0;
        for (const auto [source, place] : elements_of(picks, read, widths)) {
            if (source < layers.size()) {
                layers[source].weights[(place * units) + j++] = 1;
            } else {
                layers[0].biases[j++] = picks.constants[place];
            }
        }
        std::vector<std::size_t> terms;
        for (op::dense& layer : layers) {
            terms.push_back(m_made.add(std::move(layer), {from[terms.size()]}));
        }
        return terms.size() == 1 ? terms[0] : m_made.add(op::sum{std::vector(terms.size(), 1.0)}, terms);
    }

    /// The limits on that side that an operation sets to one value, if that is all it does.
    [[nodiscard]] std::vector<double> limits_of(const operation& step, bool from_below) const {
        const op::extreme* const limited =
            from_below ? static_cast<const op::extreme*>(step.as<op::maximum>()) : step.as<op::minimum>();
        if (limited != nullptr && step.from.size() == 1) {
            return limited->limits;
        }
        const auto* const f = step.as<op::activation>();
        const bool rectifies = from_below && f != nullptr && is_builtin<act::relu>(*f) && f->gain == 1;
        return rectifies ? std::vector(m_used.widths[step.from[0]], 0.0) : std::vector<double>{};
    }

    /// A limit straight after one on the other side is a saturating unit between two affine maps.
    std::optional<std::size_t> by_saturation(const operation& step, const std::vector<double>& limits,
                                             bool from_below) {
        if (step.from[0] == 0 || m_used.readers[step.from[0]] > 1) {
            return std::nullopt;
        }
        const operation& before = m_given.operations[step.from[0] - 1];
        const std::vector<double> others = limits_of(before, !from_below);
        if (others.empty()) {
            return std::nullopt;
        }
        op::affine inward;
        op::affine outward;
        for (std::size_t k = 0; k < limits.size(); ++k) {
            const double low = from_below ? limits[k] : others[k];
            const double high = from_below ? others[k] : limits[k];
            const double middle = outward.offsets.emplace_back((low / 2) + (high / 2));
            const double half = outward.scales.emplace_back((high / 2) - (low / 2));
            if (half <= 0 || half >= unbounded ||
                std::abs(middle) > distant * std::max<double>(1, std::abs(std::clamp(0.0, low, high)))) {
                return std::nullopt;
            }
            inward.scales.push_back(1 / half);
            inward.offsets.push_back(-middle / half);
        }
        m_made.add(std::move(inward), {m_renamed[before.from[0]]});
        m_made.add(op::activation{act::saturating::name});
        return m_made.add(std::move(outward));
    }

    /// limit + sign · relu(sign · (x - limit)).
    std::optional<std::size_t> by_relu(std::size_t x, const std::vector<double>& limits, double sign) {
        if (std::ranges::all_of(limits, [=](double limit) { return sign * limit <= -unbounded; })) {
            return x;
        }
        if (std::ranges::any_of(limits, [=](double limit) { return sign * limit < -distant; })) {
            return std::nullopt;
        }
        op::affine outward{std::vector(limits.size(), sign), limits};
        op::affine inward = outward;
        std::ranges::transform(limits, inward.offsets.begin(), [=](double limit) { return -sign * limit; });
        m_made.add(std::move(inward), {x});
        m_made.add(op::activation{act::relu::name});
        return m_made.add(std::move(outward));
    }

    const graph_definition& m_given;
    bool m_keep_branches;
    usage m_used;
    graph_definition m_made;
    std::vector<std::size_t> m_renamed{0};
    std::size_t m_spare_weights = std::size_t{1} << 23U;
};

/// An affine operation becomes a diagonal layer, and an activation with no layer of its own gets an identity. Those
/// that would take too many weights stay as they are, and so do the gains of a layer normalisation.
NEURITE_COLD inline graph_definition as_layers(graph_definition graph) {
    std::size_t spare_weights = std::size_t{1} << 20U;
    const usage used{graph};
    std::vector<std::size_t> renamed{0};
    for (operation& step : std::exchange(graph.operations, {})) {
        const std::size_t width = used.widths[step.from[0]];
        const bool sole_reader = used.readers[step.from[0]] == 1;
        step.from = looked_up(step.from, renamed);
        const bool has_layer = sole_reader && step.from[0] > 0 && graph.operations[step.from[0] - 1].layer() != nullptr;
        if (width <= spare_weights / width && step.as<op::affine>() != nullptr &&
            !(sole_reader && has_gains_of_norm(graph, step))) {
            spare_weights -= width * width;
            step.what = as_selection(step, width)->as_dense(width);
        } else if (width <= spare_weights / width && step.as<op::activation>() != nullptr && !has_layer) {
            spare_weights -= width * width;
            step.from = {graph.add(selection::identity(width).as_dense(width), step.from)};
        }
        renamed.push_back(graph.add(std::move(step.what), std::move(step.from)));
    }
    return graph;
}

NEURITE_API graph_definition network_form(const graph_definition& function, const std::optional<layout>& wanted) {
    std::optional<graph_definition> first;
    const auto is_wanted = [&](const graph_definition& form) {
        const std::optional<layout> found = layout_of(form);
        if (found && (!wanted || admits(*wanted, *found))) {
            return true;
        }
        if (found && !first) {
            first = form;
        }
        return false;
    };
    const auto has_no_layer = [](const operation& step) { return step.as<op::piecewise_linear>() != nullptr; };
    if (is_wanted(function) || std::ranges::any_of(function.operations, has_no_layer)) {
        return function;
    }
    for (const bool keep_branches : {false, true}) {
        graph_definition layers = as_layers(simplified(layer_spelling{function, keep_branches}.result()));
        layers.columns = function.columns;
        layers.head = function.head;
        if (is_wanted(layers)) {
            return layers;
        }
    }
    return first.value_or(function);
}

} // namespace neurite::detail::graphs
