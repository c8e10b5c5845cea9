#pragma once

// Each built-in operation and activation, alone in a small graph, beside its formula.

#include <neurite/graph/definition.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

namespace test {

/// An operation reads value 0, which has three elements x, and perhaps value 1, which is 0.5 - x.
struct operation_case {
    std::string name;
    neurite::operation step;
    /// Element j of its result.
    std::function<double(const double* x, std::size_t j)> formula;

    [[nodiscard]] neurite::graph_definition graph(neurite::scalar_type scalar) const {
        neurite::graph_definition made{.scalar = scalar, .inputs = 3};
        if (step.from.size() > 1) {
            made.add(neurite::op::affine{{-1, -1, -1}, {0.5, 0.5, 0.5}});
        }
        made.add(step.what, step.from);
        return made;
    }
};

inline std::vector<operation_case> cases_of_layers() {
    namespace op = neurite::op;
    using row = const double*;
    using unit = std::size_t;
    const auto ramp = [](double x) { return std::clamp(x, 0.0, 1.0); };
    const std::vector limits{-0.5, 0.25, 0.75};
    return {
        {"dense",
         {{0}, op::dense{{2, {1, 2, -3, 4, 0.5, -6}, {0.25, -1}}}},
         [](row x, unit j) {
             return j == 0 ? x[0] - (3 * x[1]) + (x[2] / 2) + 0.25 : (2 * x[0]) + (4 * x[1]) - (6 * x[2]) - 1;
         }},
        {"piecewise_linear",
         {{0}, op::piecewise_linear{1, {{-0.5, 0.5}, {0}, {-1, 0, 0.25}}, {1, 3, 7, 0, 2, -1}}},
         [=](row x, unit) { return 8 + (2 * ramp(x[0] + 0.5)) + (2 * ramp(x[2] + 1)) - (3 * ramp(4 * x[2])); }},
        {"ramps",
         {{0}, op::ramps{{1, {1, -2, 0, 0, 4, 0.5}, {3}}, 2}},
         [=](row x, unit) { return 3 + ramp(x[0] + 1) - (2 * ramp(x[0])) + (4 * ramp(x[2] + 1)) + (ramp(x[2]) / 2); }},
        {"rbf",
         {{0}, op::rbf{{1, {0.5, 0, -0.25}, {0.75}}}},
         [](row x, unit) { return std::pow(0.75 * std::hypot(x[0] - 0.5, x[1], x[2] + 0.25), 2); }},
        {"affine",
         {{0}, op::affine{{2, -3, 0.5}, limits}},
         [=](row x, unit j) { return (std::vector{2.0, -3.0, 0.5}[j] * x[j]) + limits[j]; }},
        {"sum", {{0, 1}, op::sum{{2, -0.5}}}, [](row x, unit j) { return (2.5 * x[j]) - 0.25; }},
        {"softmax",
         {{0}, op::softmax{}},
         [](row x, unit j) { return std::exp(x[j]) / (std::exp(x[0]) + std::exp(x[1]) + std::exp(x[2])); }},
        {"minimum", {{0, 1}, op::minimum{}}, [](row x, unit j) { return std::fmin(x[j], 0.5 - x[j]); }},
        {"minimum_with_limits",
         {{0}, op::minimum{{limits}}},
         [=](row x, unit j) { return std::fmin(x[j], limits[j]); }},
        {"maximum",
         {{1, 0}, op::maximum{{limits}}},
         [=](row x, unit j) { return std::fmax(std::fmax(x[j], 0.5 - x[j]), limits[j]); }},
        {"product", {{0, 1}, op::product{}}, [](row x, unit j) { return x[j] * (0.5 - x[j]); }},
        {"gather",
         {{1, 0}, op::gather{{5, 6, 0, 5}, {0.125}}},
         [](row x, unit j) { return std::vector{x[2], 0.125, 0.5 - x[0], x[2]}[j]; }},
        {"layer_norm",
         {{0}, op::layer_norm{0.01}},
         [](row x, unit j) {
             const double mean = (x[0] + x[1] + x[2]) / 3;
             return (x[j] - mean) /
                    std::sqrt((std::pow(std::hypot(x[0] - mean, x[1] - mean, x[2] - mean), 2) / 3) + 0.01);
         }},
    };
}

inline std::vector<operation_case> cases_of_activations() {
    std::vector<operation_case> all;
    const auto add = [&](const char* name, double (*f)(double), double alpha = 0) {
        all.push_back({name, {{0}, neurite::op::activation{name, 3, alpha}}, [=](const double* x, std::size_t j) {
                           return f(3 * x[j]);
                       }});
    };
    add("linear", [](double x) { return x; });
    add("tanh", [](double x) { return std::tanh(x); });
    add("relu", [](double x) { return std::fmax(x, 0); });
    add("silu", [](double x) { return x / (1 + std::exp(-x)); });
    add("sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); });
    add("gelu", [](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; });
    add("softplus", [](double x) { return std::log1p(std::exp(x)); });
    add("mish", [](double x) { return x * std::tanh(std::log1p(std::exp(x))); });
    add("sine", [](double x) { return std::sin(x); });
    add("elu", [](double x) { return x > 0 ? x : std::expm1(x) / 2; }, 0.5);
    add("leaky_relu", [](double x) { return x > 0 ? x : x / 4; }, 0.25);
    add("gaussian", [](double x) { return std::exp(-x * x); });
    add("saturating", [](double x) { return std::clamp(x, -1.0, 1.0); });
    add("step", [](double x) { return x < 0 ? 0.0 : 1.0; });
    add("sign", [](double x) { return x < 0 ? -1.0 : 1.0; });
    add("positive", [](double x) { return x > 0 ? 1.0 : 0.0; });
    add("non_negative", [](double x) { return x >= 0 ? 1.0 : 0.0; });
    return all;
}

/// Each graph with its formula. An RBF layer comes under each of the two activations that are made for it.
inline std::vector<std::pair<operation_case, neurite::graph_definition>> operation_table(neurite::scalar_type scalar) {
    std::vector<std::pair<operation_case, neurite::graph_definition>> all;
    for (const auto& cases : {cases_of_layers(), cases_of_activations()}) {
        for (const operation_case& each : cases) {
            if (each.name != "rbf") {
                all.emplace_back(each, each.graph(scalar));
                continue;
            }
            for (const std::string kernel : {"halving", "laplacian"}) {
                const auto formula = [=](const double* x, std::size_t j) {
                    const double z = each.formula(x, j);
                    return kernel == "halving" ? std::exp2(-z) : std::exp(-std::sqrt(z + 1e-6));
                };
                all.emplace_back(operation_case{kernel, each.step, formula}, each.graph(scalar));
                all.back().second.add(neurite::op::activation{kernel});
            }
        }
    }
    return all;
}

} // namespace test
