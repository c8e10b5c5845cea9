#pragma once

// A graph's operations as standard nodes.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/formula.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/io/onnx/writer.hpp>

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::onnx {

/// The name of the tensor that holds some parameters of operation k.
inline std::string parameter_name(std::size_t k, std::string_view part) { return text("operation_", k, "_", part); }

/// 1 + exp(-x).
inline std::string write_one_plus_exp_of_minus(writer& out, const std::string& x) {
    return out.node("Add", {out.node("Exp", {out.node("Neg", {x})}), out.number(1)});
}

/// One step of an activation's formula, given the tensors of its arguments.
inline std::string write_formula_step(writer& out, const graphs::formula_step& step,
                                      const std::vector<std::string>& arguments,
                                      const std::vector<std::string>& attributes) {
    if (step.name == "Erf" && out.type != data_type::float32) { // ONNX Runtime has it only for floats.
        return out.cast(out.node("Erf", {out.cast(arguments[0], data_type::float32)}), out.type);
    }
    return out.node(step.name, arguments, attributes);
}

inline std::string write_activation(writer& out, const op::activation& f, const std::string& sums) {
    const graphs::activation_description* const known = graphs::builtin(f);
    require(known != nullptr, "ONNX has no operator for your own activation ", cited(f.name));
    const std::string x = f.gain == 1 ? sums : out.node("Mul", {sums, out.number(f.gain)});
    const std::string_view words = out.type == data_type::float32 ? known->onnx : known->onnx_in_double;
    std::vector<std::string> attributes;
    if (known->alpha && words.find("alpha") == std::string_view::npos) {
        attributes.push_back(real_attribute("alpha", f.alpha));
    }
    std::vector<std::string> tensors;
    for (const graphs::formula_step& step : graphs::parse_formula(words)) {
        std::vector<std::string> arguments;
        for (const std::size_t k : step.arguments) {
            arguments.push_back(tensors[k]);
        }
        if (!arguments.empty()) {
            tensors.push_back(write_formula_step(out, step, arguments, attributes));
        } else {
            tensors.push_back(step.name == "x" ? x : out.number(step.name == "alpha" ? f.alpha : step.number));
        }
    }
    return tensors.back();
}

/// |x - c|² = |x|² - 2 x · c + |c|² needs no tensor of rows × inputs × units. It is taken in double, from the mean of
/// the centres, so that the difference keeps its digits.
inline std::string write_rbf(writer& out, const std::string& x, const std::vector<std::string>& parameters,
                             std::size_t units) {
    const data_type scalar = out.type;
    out.type = data_type::float64;
    const std::string stored = out.cast(parameters[0], out.type);
    const std::string mean = out.node("Div", {out.sum_along(stored, 1), out.number(static_cast<double>(units))});
    const std::string centres = out.node("Sub", {stored, mean});
    const std::string points = out.node("Sub", {out.cast(x, out.type), out.node("Transpose", {mean})});
    const std::string squares = out.node("Add", {out.sum_along(out.node("Mul", {points, points}), 1),
                                                 out.sum_along(out.node("Mul", {centres, centres}), 0)});
    const std::string twice = out.node("MatMul", {points, out.node("Add", {centres, centres})});
    const std::string distances = out.cast(out.node("Relu", {out.node("Sub", {squares, twice})}), scalar);
    out.type = scalar;
    return out.node("Mul", {distances, out.node("Mul", {parameters[1], parameters[1]})});
}

/// Each knot has a ramp that rises from 0 at the knot before it to 1, times the change of the values between the two.
inline std::string write_pieces(writer& out, const op::piecewise_linear& layer, const std::string& x,
                                const std::string& values) {
    std::vector<std::size_t> inputs;
    std::vector<std::size_t> firsts;
    std::vector<std::size_t> previous;
    std::vector<double> starts;
    std::vector<double> lengths;
    for (const std::vector<double>& knots : layer.knots) {
        firsts.push_back(inputs.size());
        for (std::size_t k = 0; k < knots.size(); ++k) {
            const std::size_t before = k > 0 ? k - 1 : 0; // A first knot's ramp changes nothing.
            inputs.push_back(firsts.size() - 1);
            previous.push_back(firsts.back() + before);
            starts.push_back(knots[before]);
            lengths.push_back(k > 0 ? knots[k] - knots[before] : 1);
        }
    }
    const std::string along =
        out.node("Div", {out.node("Sub", {out.gather(x, 1, inputs), out.list(starts)}), out.list(lengths)});
    return out.node("Gemm", {out.clamp(along, 0, 1), out.node("Sub", {values, out.gather(values, 0, previous)}),
                             out.sum_along(out.gather(values, 0, firsts), 0)});
}

/// Writes operation k, given the tensor of each value before it, and returns the tensor of its own.
struct operation_writer {
    writer& out;
    const std::vector<std::string>& values;
    const std::vector<std::size_t>& widths;
    const std::vector<std::size_t>& from;
    std::size_t k = values.size() - 1;
    /// The first value that it reads.
    const std::string& x = values[from[0]];

    [[nodiscard]] std::string matrix(const std::vector<double>& numbers, std::size_t units) const {
        return out.tensor(parameter_name(k, "weights"), out.type, {numbers.size() / units, units}, numbers);
    }
    [[nodiscard]] std::string biases(const op::layer_parameters& layer) const {
        return out.tensor(parameter_name(k, "biases"), out.type, {layer.units}, layer.biases);
    }
    [[nodiscard]] std::vector<std::string> sources() const {
        std::vector<std::string> all;
        for (const std::size_t value : from) {
            all.push_back(values[value]);
        }
        return all;
    }

    std::string operator()(const op::dense& layer) const {
        const std::string weights = matrix(layer.weights, layer.units);
        return layer.biases.empty() ? out.node("MatMul", {x, weights}) : out.node("Gemm", {x, weights, biases(layer)});
    }
    std::string operator()(const op::rbf& layer) const {
        return write_rbf(out, x, {matrix(layer.weights, layer.units), biases(layer)}, layer.units);
    }
    std::string operator()(const op::custom_layer& layer) const {
        fail("ONNX has no operator for your own layer ", cited(layer.name));
    }
    std::string operator()(const op::piecewise_linear& layer) const {
        return write_pieces(out, layer, x, matrix(layer.values, layer.units));
    }
    std::string operator()(const op::activation& f) const { return write_activation(out, f, x); }
    std::string operator()(const op::affine& map) const {
        return out.node("Add", {out.node("Mul", {x, out.list(map.scales)}), out.list(map.offsets)});
    }
    std::string operator()(const op::sum& sum) const {
        std::string total;
        for (std::size_t i = 0; i < from.size(); ++i) {
            const std::string& value = values[from[i]];
            const std::string part = sum.weights[i] == 1 ? value : out.node("Mul", {value, out.number(sum.weights[i])});
            total = i == 0 ? part : out.node("Add", {total, part});
        }
        return total;
    }
    std::string operator()(const op::softmax& /*softmax*/) const { return out.node("Softmax", {x}); }

    template <graphs::extreme_operation Kind>
    std::string operator()(const Kind& extreme) const {
        std::vector<std::string> all = sources();
        if (!extreme.limits.empty()) {
            all.push_back(out.list(extreme.limits));
        }
        return out.node(std::same_as<Kind, op::minimum> ? "Min" : "Max", all);
    }
    std::string operator()(const op::product& /*product*/) const { return out.node("Mul", sources()); }

    /// Each constant takes the place of an element that is gathered for it.
    std::string operator()(const op::gather& picks) const {
        std::vector<std::size_t> places = picks.sources;
        std::vector<double> is_constant;
        std::vector<double> constants;
        for (const auto [source, place] : graphs::elements_of(picks, from, widths)) {
            const bool varies = source < from.size();
            places[constants.size()] *= varies ? 1 : 0;
            is_constant.push_back(varies ? 0 : 1);
            constants.push_back(varies ? 0 : picks.constants[place]);
        }
        std::string all = from.size() == 1 ? x : out.node("Concat", sources(), {integer_attribute("axis", 1)});
        all = out.gather(all, 1, places);
        return picks.constants.empty()
                   ? all
                   : out.node("Where", {out.cast(out.list(is_constant), data_type::boolean), out.list(constants), all});
    }

    /// LayerNormalization would round ε to a float, and ONNX Runtime's loses digits to a large mean.
    std::string operator()(const op::layer_norm& norm) const {
        const auto mean_of = [&](const std::string& all) {
            return out.node("Div", {out.sum_along(all, 1), out.number(static_cast<double>(widths[from[0]]))});
        };
        const std::string near_zero = out.node("Sub", {x, out.gather(x, 1, {0})});
        const std::string centred = out.node("Sub", {near_zero, mean_of(near_zero)});
        const std::string variance = mean_of(out.node("Mul", {centred, centred}));
        return out.node("Div", {centred, out.node("Sqrt", {out.node("Add", {variance, out.number(norm.epsilon)})})});
    }
};

} // namespace neurite::detail::onnx
