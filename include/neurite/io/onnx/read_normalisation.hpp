#pragma once

// Layer normalisation: the operator, and the nodes that exporters spell it in before operator set 17.

#include <neurite/base/error.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/io/onnx/read_elementwise.hpp>
#include <neurite/io/onnx/read_layers.hpp>
#include <neurite/io/onnx/tracer.hpp>

#include <cstddef>
#include <optional>
#include <string_view>

namespace neurite::detail::onnx {

inline traced normalised(tracer& t, const traced& x, double epsilon) {
    require_positive(epsilon, "its epsilon");
    return t.holding(t.graph.add(op::layer_norm{epsilon}, {t.value_of(x.term)}), x);
}

inline traced read_layer_normalisation(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    require_whole_sample(x, axis_of(at.integer("axis", -1), x.shape.size()), x.shape.size());
    const traced normal = normalised(t, x, at.real("epsilon", 1e-5));
    const traced scaled = t.apply("Mul", {normal, t.input(at, 1)});
    return at.has_input(2) ? t.apply("Add", {scaled, t.input(at, 2)}) : scaled;
}

/// A tensor's value, if it is one constant.
inline std::optional<double> lone_constant(tracer& t, std::string_view name) {
    const traced x = t.named(name);
    return t.is_constant(x) && count_of(x.shape) == 1 ? std::optional{t.numbers(x)[0]} : std::nullopt;
}

/// The tensor that this one is the mean of, over all of a sample. It is empty if there is none.
inline std::string_view mean_of(tracer& t, std::string_view name) {
    const node* reduction = t.maker_of(name, "ReduceMean", 1);
    if (const node* const quotient = t.maker_of(name, "Div", 2)) {
        const node* const sum = t.maker_of(quotient->inputs[0], "ReduceSum", 1);
        const bool by_count = sum != nullptr && lone_constant(t, quotient->inputs[1]) ==
                                                    static_cast<double>(count_of(t.input(*sum, 0).shape));
        reduction = by_count ? sum : nullptr;
    }
    return reduction != nullptr && count_of(t.named(name).shape) == 1 ? reduction->inputs[0] : "";
}

/// ε, if a tensor is √(mean(x²) + ε).
inline std::optional<double> epsilon_in(tracer& t, std::string_view deviation, std::string_view x) {
    const node* const root = t.maker_of(deviation, "Sqrt", 1);
    const node* const sum = root != nullptr ? t.maker_of(root->inputs[0], "Add", 2) : nullptr;
    for (std::size_t k = 0; sum != nullptr && k < 2; ++k) {
        const std::string_view squares = mean_of(t, sum->inputs[k]);
        const node* const power = t.maker_of(squares, "Pow", 2);
        const node* const product = t.maker_of(squares, "Mul", 2);
        if ((power != nullptr && power->inputs[0] == x && lone_constant(t, power->inputs[1]) == 2.0) ||
            (product != nullptr && product->inputs[0] == x && product->inputs[1] == x)) {
            return lone_constant(t, sum->inputs[1 - k]);
        }
    }
    return std::nullopt;
}

/// Div, which may end (x - mean(x)) / √(mean((x - mean(x))²) + ε).
inline traced read_quotient(tracer& t, const node& at) {
    const node* const centred = at.has_input(1) ? t.maker_of(at.inputs[0], "Sub", 2) : nullptr;
    if (centred == nullptr || t.is_constant(t.input(at, 0)) || mean_of(t, centred->inputs[1]) != centred->inputs[0]) {
        return read_function(t, at);
    }
    const std::optional<double> epsilon = epsilon_in(t, at.inputs[1], at.inputs[0]);
    if (!epsilon) {
        return read_function(t, at);
    }
    traced result = t.input(at, 0);
    result.shape = broadcast_shape(result.shape, t.input(at, 1).shape);
    result.row_axis = broadcast_rows({t.input(at, 0), t.input(at, 1)}, result.shape);
    // Our own files first subtract one of x's elements from all, which changes nothing.
    const node* const shift = t.maker_of(centred->inputs[0], "Sub", 2);
    const node* const element = shift != nullptr ? t.maker_of(shift->inputs[1], "Gather", 1) : nullptr;
    const bool shifted =
        element != nullptr && element->inputs[0] == shift->inputs[0] && count_of(t.input(*shift, 1).shape) == 1;
    result.term = t.input(shifted ? *shift : *centred, 0).term;
    return normalised(t, result, *epsilon);
}

} // namespace neurite::detail::onnx
