#pragma once

// The operators that work on each element alone.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/io/onnx/tracer.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <tuple>
#include <vector>

namespace neurite::detail::onnx {

inline traced read_identity(tracer& t, const node& at) { return t.input(at, 0); }

inline traced read_dropout(tracer& t, const node& at) {
    require(!at.has_input(2) || t.numbers(t.input(at, 2)) == std::vector{0.0},
            "it was exported in training mode, where it drops units at random");
    return t.input(at, 0);
}

/// A graph has one scalar, which is double if anything that depends on the input is. A cast from double to float then
/// does not round.
inline traced cast(tracer& t, traced x, data_type type) {
    if (type == x.type) {
        return x;
    }
    if (type == data_type::boolean) {
        x.type = is_integer(x.type) ? data_type::float32 : x.type;
        return t.formula("Not(Equal(x, 0))", {{"x", x}});
    }
    require(!is_real(type) || size_of(type) > 2 || x.type == data_type::boolean,
            "it rounds to 16 bits, which a graph cannot: export the model in float");
    if (t.is_constant(x)) {
        const auto converted = [&](std::vector<double> all) {
            std::ranges::transform(all, all.begin(), [=](double each) { return held_as(each, type); });
            return all;
        };
        x.term = t.constant({}, converted(t.numbers_for(x, false)), {}, converted(t.terms[x.term].for_many_rows)).term;
    } else if (is_integer(type) && x.type != data_type::boolean) {
        require(is_integer(x.type) && span_of(type).least <= span_of(x.type).least &&
                    span_of(type).end >= span_of(x.type).end,
                varying_integers);
    } else if (type == data_type::float64) {
        t.graph.scalar = scalar_type::float64;
    }
    x.type = type;
    return x;
}

inline traced read_cast(tracer& t, const node& at) {
    const data_type type{at.integer("to", 0)};
    static_cast<void>(size_of(type));
    return cast(t, t.input(at, 0), type);
}

inline traced read_cast_like(tracer& t, const node& at) { return cast(t, t.input(at, 0), t.input(at, 1).type); }

/// Before operator set 7, an attribute could say at which axis of the first input the second starts.
inline traced aligned_at(const traced& first, traced second, std::int64_t axis) {
    const std::size_t rank = first.shape.size() - axis_of(axis, first.shape.size());
    require(second.shape.size() <= rank, "its shapes do not fit");
    second.shape.resize(rank, 1);
    return second;
}

/// An operator of `scalar_functions` whose arguments are all inputs.
inline traced read_function(tracer& t, const node& at) {
    std::vector<traced> arguments;
    for (std::size_t k = 0; k < scalar_function_named(at.op)->arity; ++k) {
        arguments.push_back(t.input(at, k));
    }
    if (arguments.size() == 2 && at.has("axis")) {
        arguments[1] = aligned_at(arguments[0], arguments[1], at.integer("axis", 1));
    }
    return t.apply(at.op, arguments);
}

/// Sum, Mean, Max or Min of any number of tensors.
inline traced read_combination(tracer& t, const node& at) {
    traced result = t.input(at, 0);
    for (std::size_t k = 1; k < at.inputs.size(); ++k) {
        result = t.apply(at.op == "Sum" || at.op == "Mean" ? "Add" : at.op, {result, t.input(at, k)});
    }
    return at.op == "Mean" ? t.apply("Div", {result, t.number(static_cast<double>(at.inputs.size()))}) : result;
}

inline traced read_clip(tracer& t, const node& at) {
    traced x = t.input(at, 0);
    for (const auto& [k, attribute, op] : {std::tuple{1U, "min", "Max"}, std::tuple{2U, "max", "Min"}}) {
        if (at.has_input(k) || at.has(attribute)) {
            x = t.apply(op, {x, at.has_input(k) ? t.input(at, k) : t.number(at.real(attribute, 0))});
        }
    }
    return x;
}

inline constexpr std::string_view leaky_formula = "x > 0 ? x : x * alpha";

/// With a slope for each unit, it rectifies both signs in one layer of twice the units.
inline traced read_parametric_relu(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    const traced slopes = t.opset() < 7 && x.shape.size() > 1 ? aligned_at(x, t.input(at, 1), 1) : t.input(at, 1);
    const std::vector<double>& given = t.numbers(slopes);
    if (t.is_constant(x) || std::adjacent_find(given.begin(), given.end(), std::not_equal_to{}) == given.end()) {
        return t.formula(leaky_formula, {{"x", x}, {"alpha", slopes}});
    }
    const traced row{{count_of(x.shape)}, x.term, x.type};
    const traced both = t.apply("Mul", {row, t.constant({2, 1}, {1, -1})});
    const traced rectified = t.apply("Relu", {both});
    const auto half = [&](std::int64_t which) {
        return t.picked({rectified}, t.places(row.shape, {1}, which * static_cast<std::int64_t>(row.shape[0])), x);
    };
    return t.formula("above - below * alpha", {{"above", half(0)}, {"below", half(1)}, {"alpha", slopes}});
}

/// An operator that the standard defines by a formula of its input and its attributes.
struct defined_operator {
    std::string_view op;
    std::string_view formula;
    /// The defaults of the attributes of these names.
    double alpha = 1;
    double beta = 0.5;
    double gamma = 1.05070102214813232421875;
};

inline constexpr std::array<defined_operator, 7> defined_operators{{
    {"LeakyRelu", leaky_formula, 0.01},
    {"Elu", "x > 0 ? x : alpha * (Exp(x) - 1)"},
    {"Selu", "gamma * (x > 0 ? x : alpha * (Exp(x) - 1))", 1.67326319217681884765625},
    {"Celu", "x > 0 ? x : alpha * (Exp(x / alpha) - 1)"},
    {"HardSigmoid", "Min(Max(alpha * x + beta, 0), 1)", 0.2},
    {"HardSwish", "x * Min(Max(x / 6 + 0.5, 0), 1)"},
    {"Swish", "x * Sigmoid(alpha * x)"},
}};

inline const defined_operator* definition_of(std::string_view op) {
    const auto* const end = defined_operators.data() + defined_operators.size();
    const auto* const found = std::ranges::find(defined_operators.data(), end, op, &defined_operator::op);
    return found == end ? nullptr : found;
}

inline traced read_defined(tracer& t, const node& at) {
    const defined_operator& known = *definition_of(at.op);
    return t.formula(known.formula, {{"x", t.input(at, 0)},
                                     {"alpha", t.number(at.real("alpha", known.alpha))},
                                     {"beta", t.number(at.real("beta", known.beta))},
                                     {"gamma", t.number(at.real("gamma", known.gamma))}});
}

inline traced read_gelu(tracer& t, const node& at) {
    const std::string_view form = at.word("approximate");
    require(is_one_of(form, {"", "none", "tanh"}), "its approximation ", cited(form), " is not known");
    return t.formula(form == "tanh" ? "0.5 * x * (1 + Tanh(0.797884560802865 * (x + 0.044715 * Pow(x, 3))))"
                                    : "Gelu(x)",
                     {{"x", t.input(at, 0)}});
}

/// The input of an operator of ai.onnx.ml, which computes in reals whatever it is given.
inline traced real_input(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    return is_real(x.type) ? x : cast(t, x, data_type::float32);
}

inline traced read_scaler(tracer& t, const node& at) {
    traced x = real_input(t, at);
    if (at.has("offset")) {
        x = t.apply("Sub", {x, t.list(at.real_list("offset"))});
    }
    return at.has("scale") ? t.apply("Mul", {x, t.list(at.real_list("scale"))}) : x;
}

/// A list with a number for each channel, shaped to broadcast along axis 1 of a tensor of a rank.
inline traced along_channels(traced list, std::size_t rank) {
    if (list.shape.size() == 1 && rank > 2) {
        list.shape.resize(rank - 1, 1);
    }
    return list;
}

inline traced read_batch_normalisation(tracer& t, const node& at) {
    require(at.integer("training_mode", 0) == 0 && at.outputs.size() == 1,
            "it was exported in training mode, where it works across the rows of a batch");
    const traced x = t.input(at, 0);
    const auto parameter = [&](std::size_t k) { return along_channels(t.input(at, k), x.shape.size()); };
    return t.formula("(x - mean) * (scale / Sqrt(variance + epsilon)) + bias",
                     {{"x", x},
                      {"scale", parameter(1)},
                      {"bias", parameter(2)},
                      {"mean", parameter(3)},
                      {"variance", parameter(4)},
                      {"epsilon", t.number(at.real("epsilon", 1e-5))}});
}

} // namespace neurite::detail::onnx
