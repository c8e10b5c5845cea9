#pragma once

// Elementwise formulas over the values of a graph. They are kept as they are until a layer reads them, since only then
// is an activation that takes several nodes complete.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/evaluation.hpp>
#include <neurite/io/onnx/document.hpp>

#include <cmath>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::onnx {

/// An operator that works on each element alone, and has no attribute. Its value is for constants.
struct scalar_function {
    std::size_t arity;
    std::function<double(double, double, double)> value;
};

inline double truth(bool condition) { return condition ? 1 : 0; }

/// All the formulas that stand for an activation in a file.
inline std::vector<std::string_view> formulas_of(const graphs::activation_description& activation) {
    std::vector<std::string_view> all{activation.onnx};
    if (activation.onnx_in_double != activation.onnx) {
        all.push_back(activation.onnx_in_double);
    }
    all.insert(all.end(), activation.spellings.begin(), activation.spellings.end());
    return all;
}

/// The plain operators, and those that are a whole activation's formula.
inline std::map<std::string_view, scalar_function> scalar_functions() {
    std::map<std::string_view, scalar_function> all{
        {"Add", {2, [](double a, double b, double) { return a + b; }}},
        {"Sub", {2, [](double a, double b, double) { return a - b; }}},
        {"Mul", {2, [](double a, double b, double) { return a * b; }}},
        {"Div", {2, [](double a, double b, double) { return a / b; }}},
        {"Pow", {2, [](double a, double b, double) { return std::pow(a, b); }}},
        {"Max", {2, [](double a, double b, double) { return is_nan(b) || a < b ? b : a; }}},
        {"Min", {2, [](double a, double b, double) { return is_nan(b) || b < a ? b : a; }}},
        {"Equal", {2, [](double a, double b, double) { return truth(a == b); }}},
        {"Less", {2, [](double a, double b, double) { return truth(a < b); }}},
        {"LessOrEqual", {2, [](double a, double b, double) { return truth(a <= b); }}},
        {"Greater", {2, [](double a, double b, double) { return truth(a > b); }}},
        {"GreaterOrEqual", {2, [](double a, double b, double) { return truth(a >= b); }}},
        {"And", {2, [](double a, double b, double) { return truth(a != 0 && b != 0); }}},
        {"Or", {2, [](double a, double b, double) { return truth(a != 0 || b != 0); }}},
        {"Not", {1, [](double x, double, double) { return truth(x == 0); }}},
        {"Where", {3, [](double condition, double a, double b) { return condition != 0 ? a : b; }}},
        {"Neg", {1, [](double x, double, double) { return -x; }}},
        {"Abs", {1, [](double x, double, double) { return std::abs(x); }}},
        {"Reciprocal", {1, [](double x, double, double) { return 1 / x; }}},
        {"Sqrt", {1, [](double x, double, double) { return std::sqrt(x); }}},
        {"Exp", {1, [](double x, double, double) { return std::exp(x); }}},
        {"Log", {1, [](double x, double, double) { return std::log(x); }}},
        {"Erf", {1, [](double x, double, double) { return std::erf(x); }}},
    };
    for (const graphs::activation_description& each : graphs::activation_descriptions) {
        for (const std::string_view words : formulas_of(each)) {
            const std::string_view op = words.substr(0, words.find('('));
            if (!each.alpha && words.substr(op.size()) == "(x)" && op.find(' ') == std::string_view::npos) {
                const auto value = graphs::library_functions::of({std::string{each.name}});
                all.emplace(op, scalar_function{1, [value](double x, double, double) { return value(x); }});
            }
        }
    }
    return all;
}

inline const scalar_function* scalar_function_named(std::string_view name) {
    static const std::map<std::string_view, scalar_function> all = scalar_functions();
    const auto found = all.find(name);
    return found == all.end() ? nullptr : &found->second;
}

inline bool is_comparison(std::string_view op) {
    return is_one_of(op, {"Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"});
}

/// A list of numbers: a constant, a value of the graph, or a function of earlier terms.
struct term {
    std::size_t width = 0;
    /// Those of a constant. As an argument, a constant may have one number for all elements.
    std::vector<double> numbers{};
    /// What a constant would be with `many_rows`, or none if that makes no difference. It does to a shape.
    std::vector<double> for_many_rows{};
    /// The graph's value that holds it, once there is one.
    std::optional<std::size_t> value{};
    /// One of `scalar_functions`, or none.
    std::string_view op{};
    std::vector<std::size_t> arguments{};
    const node* origin = nullptr;
    /// Whether the file computes it in double.
    bool in_double = false;

    [[nodiscard]] bool is_constant() const { return !value && op.empty(); }
    [[nodiscard]] double at(std::size_t k) const { return numbers[numbers.size() == 1 ? 0 : k]; }
};

/// Each term has its place for a name. Adding one moves no other.
using term_list = std::deque<term>;

} // namespace neurite::detail::onnx
