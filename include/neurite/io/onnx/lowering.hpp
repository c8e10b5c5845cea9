#pragma once

// From terms to the operations of a graph.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/io/onnx/recognise.hpp>
#include <neurite/io/onnx/terms.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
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
        const std::string_view op = made.op;
        const auto varies = [&](std::size_t k) {
            return k < made.arguments.size() && !terms[made.arguments[k]].is_constant();
        };
        const bool both_vary = varies(0) && varies(1);
        if (op == "Neg" || op == "Not") {
            return mapped(argument(made, 0), made.width, -1, op == "Not" ? 1 : 0);
        }
        const std::optional<activation_match> match = recognise(terms, place);
        if (((op == "Mul" && !both_vary) || (op == "Div" && !varies(1))) && (!match || match->scale != 1)) {
            return lower_scaling(made, varies(0));
        }
        if (match) {
            mapped(value_of(match->source), made.width, match->gain, 0);
            return mapped(graph.add(op::activation{std::string{match->name}, 1, match->alpha}), made.width,
                          match->scale, 0);
        }
        if (op == "Add" || op == "Sub") {
            return lower_sum(made, 1, op == "Add" ? 1 : -1);
        }
        if (op == "Mul") {
            return graph.add(op::product{}, {argument(made, 0), argument(made, 1)});
        }
        if (is_one_of(op, {"Max", "Min", "Or", "And"})) {
            return lower_extreme(made, op == "Max" || op == "Or");
        }
        if (is_comparison(op)) {
            return lower_comparison(made);
        }
        if (op == "Where" && !varies(1) && !varies(2)) {
            return lower_choice_of_constants(made);
        }
        if (const std::vector<double>& power = terms[made.arguments.back()].numbers;
            op == "Pow" && power.size() == 1 && (power[0] == 1 || power[0] == 2 || power[0] == 3)) {
            return lower_power(argument(made, 0), static_cast<int>(power[0]));
        }
        blamed = made.origin;
        fail("it is not supported here: it is no operation of a graph, and completes no built-in activation",
             op == "Where" ? ". A choice must hand a NaN on, as Max, Min and Relu do" : "");
    }

    std::size_t argument(const term& made, std::size_t k) { return value_of(made.arguments[k]); }

    /// An argument that is constant, times a factor, with a number for each element.
    [[nodiscard]] std::vector<double> constants(const term& made, std::size_t k, double factor = 1) const {
        std::vector<double> all;
        for (std::size_t j = 0; j < made.width; ++j) {
            all.push_back(factor * terms[made.arguments[k]].at(j));
        }
        return all;
    }

    std::size_t mapped(std::size_t value, std::size_t width, double scale, double offset) {
        return graph.add(op::affine{std::vector(width, scale), std::vector(width, offset)}, {value});
    }

    std::size_t lower_scaling(const term& made, bool first_varies) {
        std::vector<double> scales = constants(made, first_varies ? 1 : 0);
        if (made.op == "Div") {
            std::ranges::transform(scales, scales.begin(), [](double divisor) { return 1 / divisor; });
        }
        return graph.add(op::affine{std::move(scales), std::vector(made.width, 0.0)},
                         {argument(made, first_varies ? 0 : 1)});
    }

    /// The two arguments, each times its sign. A constant that is added to a product of matrices is that layer's
    /// biases.
    std::size_t lower_sum(const term& made, double first_sign, double second_sign) {
        const bool first_varies = !terms[made.arguments[0]].is_constant();
        if (first_varies && !terms[made.arguments[1]].is_constant()) {
            return graph.add(op::sum{{first_sign, second_sign}}, {argument(made, 0), argument(made, 1)});
        }
        const std::size_t source = argument(made, first_varies ? 0 : 1);
        const double sign = first_varies ? first_sign : second_sign;
        std::vector<double> offsets = first_varies ? constants(made, 1, second_sign) : constants(made, 0, first_sign);
        const auto* const layer = source > 0 ? graph.operations[source - 1].as<op::dense>() : nullptr;
        if (layer != nullptr && layer->biases.empty() && made.op == "Add") {
            spend(layer->weights.size());
            return graph.add(op::dense{{layer->units, layer->weights, std::move(offsets)}},
                             graph.operations[source - 1].from);
        }
        return graph.add(op::affine{std::vector(made.width, sign), std::move(offsets)}, {source});
    }

    /// An infinite limit becomes the largest number, and one that no number can pass is dropped.
    std::size_t lower_extreme(const term& made, bool greatest) {
        const double largest =
            made.in_double ? (std::numeric_limits<double>::max)() : (std::numeric_limits<float>::max)();
        op::extreme limited;
        std::vector<std::size_t> from;
        for (std::size_t k = 0; k < 2; ++k) {
            if (terms[made.arguments[k]].is_constant()) {
                limited.limits = constants(made, k);
            } else {
                from.push_back(argument(made, k));
            }
        }
        for (double& limit : limited.limits) {
            require(!is_nan(limit) && (is_finite(limit) || (limit < 0) == greatest),
                    "a limit is infinite or not a number");
            limit = std::clamp(limit, -largest, largest);
        }
        if (std::cmp_equal(std::ranges::count(limited.limits, greatest ? -largest : largest), made.width)) {
            return from[0];
        }
        return greatest ? graph.add(op::maximum{limited}, from) : graph.add(op::minimum{limited}, from);
    }

    /// It is 1 or 0, by the sign of a difference.
    std::size_t lower_comparison(const term& made) {
        const auto exceeds = [&](double sign) {
            const char* const test = made.op.ends_with("Equal") ? non_negative::name : positive::name;
            return graph.add(op::activation{test}, {lower_sum(made, sign, -sign)});
        };
        if (made.op == "Equal") {
            return graph.add(op::minimum{}, {exceeds(1), exceeds(-1)});
        }
        return exceeds(made.op.starts_with("Less") ? -1 : 1);
    }

    /// c · a + (1 - c) · b, in which one term is always 0.
    std::size_t lower_choice_of_constants(const term& made) {
        const std::size_t holds = argument(made, 0);
        const std::size_t first = graph.add(op::affine{constants(made, 1), std::vector(made.width, 0.0)}, {holds});
        return graph.add(op::sum{{1, 1}},
                         {first, graph.add(op::affine{constants(made, 2, -1), constants(made, 2)}, {holds})});
    }

    std::size_t lower_power(std::size_t x, int power) {
        return power == 1 ? x : graph.add(op::product{}, {lower_power(x, power - 1), x});
    }

    std::size_t m_allowance = std::size_t{1} << 23U;
    std::size_t m_depth = 0;
};

} // namespace neurite::detail::onnx
