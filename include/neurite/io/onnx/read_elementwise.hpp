#pragma once

// The operators that work on each element alone.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/io/onnx/tracer.hpp>

#include <cstddef>
#include <limits>
#include <string_view>
#include <vector>

namespace neurite::detail::onnx {

inline traced read_identity(tracer& t, const node& at) { return t.input(at, 0); }

inline traced read_dropout(tracer& t, const node& at) {
    require(!at.has_input(2) || t.numbers(t.input(at, 2)) == std::vector{0.0},
            "it was exported in training mode, where it drops units at random");
    return t.input(at, 0);
}

/// A graph has one scalar, so a cast between kinds of real number changes nothing.
inline traced cast(tracer& t, traced x, bool whole) {
    if (whole && !x.whole) {
        x = t.apply("Trunc", {x});
    }
    x.whole = whole;
    return x;
}

inline traced read_cast(tracer& t, const node& at) {
    const data_type type{at.integer("to", 0)};
    static_cast<void>(size_of(type));
    traced x = t.input(at, 0);
    if (type == data_type::boolean) {
        x = t.apply("Not", {t.apply("Not", {x})});
    }
    return cast(t, x, !is_real(type));
}

inline traced read_cast_like(tracer& t, const node& at) { return cast(t, t.input(at, 0), t.input(at, 1).whole); }

/// An operator of `scalar_functions` whose arguments are all inputs.
inline traced read_function(tracer& t, const node& at) {
    std::vector<traced> arguments;
    for (std::size_t k = 0; k < scalar_function_named(at.op)->arity; ++k) {
        arguments.push_back(t.input(at, k));
    }
    // Before operator set 7, an attribute could say where the second shape starts. For PRelu it was the channels.
    const bool by_channel = at.op == "PRelu" && t.opset() < 7 && arguments[0].shape.size() > 1;
    if (arguments.size() == 2 && (at.has("axis") || by_channel)) {
        const std::size_t rank = arguments[0].shape.size() - axis_of(at.integer("axis", 1), arguments[0].shape.size());
        require(arguments[1].shape.size() <= rank, "its shapes do not fit");
        arguments[1].shape.resize(rank, 1);
    }
    traced result = t.apply(at.op, arguments);
    return at.op == "Div" && result.whole ? t.apply("Trunc", {result}) : result;
}

inline traced read_negation(tracer& t, const node& at) {
    return t.apply("Mul", {t.input(at, 0), t.constant({}, {-1}, true)});
}

inline constexpr double no_bound = (std::numeric_limits<double>::max)();

/// Sum, Mean, Max or Min of any number of tensors. A bound by a constant is a clamp.
inline traced read_combination(tracer& t, const node& at) {
    traced result = t.input(at, 0);
    for (std::size_t k = 1; k < at.inputs.size(); ++k) {
        const traced next = t.input(at, k);
        if (at.op == "Sum" || at.op == "Mean") {
            result = t.apply("Add", {result, next});
        } else if (t.is_constant(result) == t.is_constant(next)) {
            result = t.apply(at.op, {result, next});
        } else {
            const traced x = t.is_constant(next) ? result : next;
            const traced bound = t.is_constant(next) ? next : result;
            result = at.op == "Max" ? t.apply("Clip", {x, bound, t.number(no_bound)})
                                    : t.apply("Clip", {x, t.number(-no_bound), bound});
        }
    }
    return at.op == "Mean" ? t.apply("Div", {result, t.number(static_cast<double>(at.inputs.size()))}) : result;
}

inline traced read_clip(tracer& t, const node& at) {
    return t.apply("Clip", {t.input(at, 0), at.has_input(1) ? t.input(at, 1) : t.number(at.real("min", -no_bound)),
                            at.has_input(2) ? t.input(at, 2) : t.number(at.real("max", no_bound))});
}

/// The activations that have attributes, with the defaults of the standard.
inline traced read_activation(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    const auto given = [&](std::string_view name, double otherwise) { return t.number(at.real(name, otherwise)); };
    if (at.op == "LeakyRelu") {
        return t.apply("PRelu", {x, given("alpha", 0.01)});
    }
    if (at.op == "Elu") {
        return t.apply("Selu", {x, given("alpha", 1), t.number(1)});
    }
    if (at.op == "Selu") {
        return t.apply("Selu",
                       {x, given("alpha", 1.67326319217681884765625), given("gamma", 1.05070102214813232421875)});
    }
    if (at.op == "HardSigmoid") {
        const traced line = t.apply("Add", {t.apply("Mul", {x, given("alpha", 0.2)}), given("beta", 0.5)});
        return t.apply("Clip", {line, t.number(0), t.number(1)});
    }
    if (at.op == "Gelu") {
        require(is_one_of(at.word("approximate"), {"", "none"}),
                "it is supported only in its exact form, which the approximation by tanh misses by up to 5e-4");
        return t.apply("Gelu", {x});
    }
    return t.apply(at.op, {x, given("alpha", 1)});
}

inline traced read_scaler(tracer& t, const node& at) {
    traced x = t.input(at, 0);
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

/// (x - mean) / √(variance + ε) · scale + bias.
inline traced read_batch_normalisation(tracer& t, const node& at) {
    require(at.integer("training_mode", 0) == 0 && at.outputs.size() == 1,
            "it was exported in training mode, where it works across the rows of a batch");
    const traced x = t.input(at, 0);
    const auto parameter = [&](std::size_t k) { return along_channels(t.input(at, k), x.shape.size()); };
    const traced deviation = t.apply("Sqrt", {t.apply("Add", {parameter(4), t.number(at.real("epsilon", 1e-5))})});
    const traced scale = t.apply("Div", {parameter(1), deviation});
    return t.apply("Add", {t.apply("Mul", {t.apply("Sub", {x, parameter(3)}), scale}), parameter(2)});
}

} // namespace neurite::detail::onnx
