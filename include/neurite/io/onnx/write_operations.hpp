#pragma once

// A graph's operations as standard nodes.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/io/onnx/writer.hpp>
#include <neurite/network/rbf.hpp>

#include <cstddef>
#include <numbers>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace neurite::detail::onnx {

/// The name of the tensor that holds some parameters of operation k.
inline std::string parameter_name(std::size_t k, std::string_view part) { return text("operation_", k, "_", part); }

/// 1 + exp(-x).
inline std::string write_one_plus_exp_of_minus(writer& out, const std::string& x) {
    return out.node("Add", {out.node("Exp", {out.node("Neg", {x})}), out.number(1)});
}

inline std::string write_gelu(writer& out, const std::string& x) {
    const std::string scaled = out.node("Div", {x, out.number(std::numbers::sqrt2)});
    // ONNX Runtime has Erf only for floats.
    const std::string erf = out.type == data_type::float32
                                ? out.node("Erf", {scaled})
                                : out.cast(out.node("Erf", {out.cast(scaled, data_type::float32)}), out.type);
    return out.node("Mul", {out.node("Mul", {x, out.node("Add", {erf, out.number(1)})}), out.number(0.5)});
}

/// Softplus, Elu and LeakyRelu are spelt out for doubles, which ONNX Runtime and an attribute lack.
inline std::string write_rectifier(writer& out, const op::activation& f, const std::string& x) {
    const bool floats = out.type == data_type::float32;
    if (f.name == "softplus") {
        if (floats) {
            return out.node("Softplus", {x});
        }
        const std::string tail = out.node("Log", {write_one_plus_exp_of_minus(out, out.node("Abs", {x}))});
        return out.node("Add", {out.node("Relu", {x}), tail});
    }
    if (floats) {
        return out.node(f.name == "elu" ? "Elu" : "LeakyRelu", {x}, {real_attribute("alpha", f.alpha)});
    }
    const std::string below = f.name == "elu" ? out.node("Sub", {out.node("Exp", {x}), out.number(1)}) : x;
    return out.node("Where",
                    {out.node("Greater", {x, out.number(0)}), x, out.node("Mul", {below, out.number(f.alpha)})});
}

inline std::string write_activation(writer& out, const op::activation& f, const std::string& sums) {
    std::string x = f.gain == 1 ? sums : out.node("Mul", {sums, out.number(f.gain)});
    if (f.name == "linear") {
        return x;
    }
    if (f.name == "tanh") {
        return out.node("Tanh", {x});
    }
    if (f.name == "sigmoid") {
        return out.node("Sigmoid", {x});
    }
    if (f.name == "relu") {
        return out.node("Relu", {x});
    }
    if (f.name == "silu") { // ONNX Runtime fuses the usual form into an operator that it has only for floats.
        return out.type == data_type::float32 ? out.node("Mul", {x, out.node("Sigmoid", {x})})
                                              : out.node("Div", {x, write_one_plus_exp_of_minus(out, x)});
    }
    if (f.name == "gelu") {
        return write_gelu(out, x);
    }
    if (is_one_of(f.name, {"softplus", "elu", "leaky_relu"})) {
        return write_rectifier(out, f, x);
    }
    if (f.name == "saturating") {
        return out.clamp(x, -1, 1);
    }
    if (f.name == "step" || f.name == "sign") { // The clamp is 1 for all but a NaN.
        return out.node(
            "Where", {out.node("Less", {x, out.number(0)}), out.number(f.name == "step" ? 0 : -1), out.clamp(x, 1, 1)});
    }
    if (f.name == "gaussian") {
        return out.node("Exp", {out.node("Neg", {out.node("Mul", {x, x})})});
    }
    if (f.name == halving::name) {
        return out.node("Exp", {out.node("Mul", {x, out.number(-std::numbers::ln2)})});
    }
    require(f.name == laplacian::name, "ONNX has no operator for your own activation ", cited(f.name));
    return out.node("Exp",
                    {out.node("Neg", {out.node("Sqrt", {out.node("Add", {x, out.number(laplacian::softening)})})})});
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
inline std::string write_step(writer& out, const operation& step, std::size_t k,
                              const std::vector<std::string>& values) {
    const std::string& x = values[step.from[0]];
    const auto matrix = [&](const std::vector<double>& numbers, std::size_t units) {
        return out.tensor(parameter_name(k, "weights"), out.type, {numbers.size() / units, units}, numbers);
    };
    const auto biases = [&](const op::layer_parameters& layer) {
        return out.tensor(parameter_name(k, "biases"), out.type, {layer.units}, layer.biases);
    };
    const overloaded write{
        [&](const op::dense& layer) {
            const std::string weights = matrix(layer.weights, layer.units);
            return layer.biases.empty() ? out.node("MatMul", {x, weights})
                                        : out.node("Gemm", {x, weights, biases(layer)});
        },
        [&](const op::rbf& layer) {
            return write_rbf(out, x, {matrix(layer.weights, layer.units), biases(layer)}, layer.units);
        },
        [&](const op::custom_layer& layer) -> std::string {
            fail("ONNX has no operator for your own layer ", cited(layer.name));
        },
        [&](const op::piecewise_linear& layer) {
            return write_pieces(out, layer, x, matrix(layer.values, layer.units));
        },
        [&](const op::activation& f) { return write_activation(out, f, x); },
        [&](const op::affine& map) {
            return out.node("Add", {out.node("Mul", {x, out.list(map.scales)}), out.list(map.offsets)});
        },
        [&](const op::sum& sum) {
            std::string total;
            for (std::size_t i = 0; i < step.from.size(); ++i) {
                const std::string& value = values[step.from[i]];
                const std::string part =
                    sum.weights[i] == 1 ? value : out.node("Mul", {value, out.number(sum.weights[i])});
                total = i == 0 ? part : out.node("Add", {total, part});
            }
            return total;
        },
        [&](const op::softmax& /*none*/) { return out.node("Softmax", {x}); },
    };
    return std::visit(write, step.what);
}

} // namespace neurite::detail::onnx
