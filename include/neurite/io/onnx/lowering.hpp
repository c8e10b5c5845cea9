#pragma once

// From terms to the operations of a graph.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/simplify.hpp>
#include <neurite/io/onnx/identify.hpp>
#include <neurite/io/onnx/terms.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail::onnx {

/// A graph as it is being made, with the terms that may become its values.
class lowering {
public:
    graph_definition graph;
    term_list terms;
    /// The node that an error is about.
    const node* blamed = nullptr;

    /// Counts numbers that are about to be made. Only those that the file holds earn room beyond a fixed amount, so a
    /// small file cannot ask for much.
    void spend(std::size_t count, std::size_t times = 1) {
        require(times == 0 || count <= m_allowance / times, "it needs far more numbers than the file holds");
        m_allowance -= count * times;
    }
    void earn(std::size_t stored) { m_allowance += copies_of_each * stored; }

    std::size_t add(term made) {
        spend(term_cost);
        terms.push_back(std::move(made));
        return terms.size() - 1;
    }

    /// The value that holds a selection from a value of a width.
    std::size_t select(std::size_t value, std::size_t width, const selection& chosen) {
        spend(width + 1, chosen.sources.size());
        return graph.add(chosen.as_dense(width), {value});
    }

    /// The value of the graph that holds a term, which is made if need be.
    std::size_t value_of(std::size_t place) {
        term& wanted = terms[place];
        require(!wanted.is_constant(), "the result does not depend on the input");
        if (!wanted.value) {
            require(++m_depth <= deepest_formula, "more than ", deepest_formula,
                    " elementwise nodes follow each other");
            spend(wanted.width + recognition_cost, 4);
            wanted.value = lower(place);
            --m_depth;
        }
        return *wanted.value;
    }

private:
    static constexpr std::size_t copies_of_each = 12;
    static constexpr std::size_t term_cost = 16;
    /// Recognition takes time and no room, which is bounded by charging for it.
    static constexpr std::size_t recognition_cost = 1024;
    static constexpr std::size_t deepest_formula = 200;

    std::size_t lower(std::size_t place) {
        const term& made = terms[place];
        const std::string_view op = made.function->name;
        const auto constants =
            std::ranges::count_if(made.arguments, [&](std::size_t k) { return terms[k].is_constant(); });
        const bool first_varies = !terms[made.arguments[0]].is_constant();
        const bool affine = constants == 1 && (is_one_of(op, {"Add", "Sub", "Mul"}) || (op == "Div" && first_varies));
        const bool clamps = op == "Clip" && constants == 2 && first_varies;

        // Affine maps and clamps have exact forms of their own, but may be the last node of an activation.
        const std::optional<recognised_activation> found = recognise(terms, place);
        if (found && ((!affine && !clamps) || (found->match.extras() == 0 && found->match.name != "linear"))) {
            return lower_activation(*found, made.width);
        }
        if (affine) {
            return lower_affine(made, first_varies);
        }
        if (clamps) {
            return lower_clamp(made);
        }
        if (op == "PRelu" && constants == 1 && first_varies) {
            return lower_slopes(made);
        }
        if (constants == 0 && is_one_of(op, {"Add", "Sub", "Max", "Min"})) {
            return lower_pair(made);
        }
        blamed = made.origin;
        fail("it is not supported here: the function that it completes is neither linear nor a built-in activation");
    }

    std::size_t scaled(std::size_t value, std::size_t width, double scale, double offset) {
        return graph.add(op::affine{std::vector(width, scale), std::vector(width, offset)}, {value});
    }

    std::size_t lower_activation(const recognised_activation& found, std::size_t width) {
        const activation_match& match = found.match;
        std::size_t value = scaled(value_of(found.source), width, match.gain, 0);
        if (match.name != "linear") {
            const double rounding = graph.scalar == scalar_type::float32 ? 6e-8 : 1e-14;
            value = graph.add(
                op::activation{.name = std::string{match.name}, .alpha = shortest_near(match.alpha, rounding)},
                {value});
        }
        return scaled(value, width, match.scale, match.offset);
    }

    std::size_t lower_affine(const term& made, bool first_varies) {
        const std::size_t source = value_of(made.arguments[first_varies ? 0 : 1]);
        const term& constant = terms[made.arguments[first_varies ? 1 : 0]];
        const std::string_view op = made.function->name;
        op::affine map = selection::identity(made.width);
        for (std::size_t k = 0; k < made.width; ++k) {
            const double c = constant.at(k);
            if (op == "Mul" || op == "Div") {
                map.scales[k] = op == "Mul" ? c : 1 / c;
            } else {
                map.scales[k] = op == "Sub" && !first_varies ? -1 : 1;
                map.offsets[k] = op == "Sub" && first_varies ? -c : c;
            }
        }
        auto* const layer = source > 0 ? std::get_if<op::dense>(&graph.operations[source - 1].what) : nullptr;
        if (layer != nullptr && op == "Add") {
            layer->biases.resize(layer->units); // A layer whose biases are all zero still has them.
        }
        return graph.add(std::move(map), {source});
    }

    /// Appends sign · relu(sign · (x - edge)), the part of a value that lies past an edge.
    std::size_t beyond(std::size_t value, const std::vector<double>& edges, double sign) {
        op::affine from_edge{std::vector(edges.size(), sign), edges};
        std::ranges::transform(edges, from_edge.offsets.begin(), [=](double edge) { return -sign * edge; });
        graph.add(std::move(from_edge), {value});
        return scaled(graph.add(op::activation{"relu"}), edges.size(), sign, 0);
    }

    /// Adding an edge this far away to a result near zero would cost the result its digits.
    static constexpr double distant = 128;

    /// max(x, edge) for a sign of 1, and min(x, edge) for -1.
    std::size_t bounded(std::size_t value, const std::vector<double>& edges, double sign) {
        if (std::ranges::all_of(edges, [=](double edge) { return sign * edge <= -unbounded; })) {
            return value;
        }
        if (std::ranges::any_of(edges, [=](double edge) { return sign * edge < -distant; })) {
            return graph.add(op::sum{{1, -1}}, {value, beyond(value, edges, -sign)});
        }
        return graph.add(op::affine{std::vector(edges.size(), 1.0), edges}, {beyond(value, edges, sign)});
    }

    std::size_t lower_clamp(const term& made) {
        const std::size_t source = value_of(made.arguments[0]);
        std::vector<double> lows;
        std::vector<double> highs;
        op::affine inward;
        op::affine outward;
        bool saturates = true;
        for (std::size_t k = 0; k < made.width; ++k) {
            const double low = lows.emplace_back(std::clamp(terms[made.arguments[1]].at(k), -unbounded, unbounded));
            const double high = highs.emplace_back(std::clamp(terms[made.arguments[2]].at(k), -unbounded, unbounded));
            const double middle = outward.offsets.emplace_back((low + high) / 2);
            const double half = outward.scales.emplace_back((high - low) / 2);
            inward.scales.push_back(1 / half);
            inward.offsets.push_back(-middle / half);
            const double nearest = std::max<double>(1, std::abs(std::fmin(std::fmax(0, low), high)));
            saturates = saturates && half > 0 && half < unbounded && std::abs(middle) <= distant * nearest;
        }
        if (!saturates) {
            return bounded(bounded(source, lows, 1), highs, -1);
        }
        graph.add(std::move(inward), {source});
        graph.add(op::activation{"saturating"});
        return graph.add(std::move(outward));
    }

    /// With a slope for each unit, a leaky ReLU is relu(x) - slope · relu(-x), which takes twice the units.
    std::size_t lower_slopes(const term& made) {
        const std::size_t source = value_of(made.arguments[0]);
        const std::size_t width = made.width;
        spend(2 * width, width);
        selection both_signs = selection::identity(2 * width);
        op::dense joined{{width, std::vector(2 * width * width, 0.0)}};
        for (std::size_t k = 0; k < width; ++k) {
            both_signs.sources[width + k] = k;
            both_signs.scales[width + k] = -1;
            joined.weights[(k * width) + k] = 1;
            joined.weights[((width + k) * width) + k] = -terms[made.arguments[1]].at(k);
        }
        graph.add(op::activation{"relu"}, {select(source, width, both_signs)});
        return graph.add(std::move(joined));
    }

    /// A sum or a difference, or max(a, b) = b + relu(a - b), or min(a, b) = a - relu(a - b).
    std::size_t lower_pair(const term& made) {
        const std::string_view op = made.function->name;
        const std::size_t a = value_of(made.arguments[0]);
        const std::size_t b = value_of(made.arguments[1]);
        const std::size_t sum = graph.add(op::sum{{1, op == "Add" ? 1.0 : -1.0}}, {a, b});
        if (op == "Add" || op == "Sub") {
            return sum;
        }
        const std::size_t excess = graph.add(op::activation{"relu"});
        return op == "Max" ? graph.add(op::sum{{1, 1}}, {b, excess}) : graph.add(op::sum{{1, -1}}, {a, excess});
    }

    std::size_t m_allowance = std::size_t{1} << 23U;
    std::size_t m_depth = 0;
};

} // namespace neurite::detail::onnx
