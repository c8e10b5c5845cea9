#pragma once

// Elementwise formulas over the values of a graph. They are kept as they are until a layer reads them, since only then
// is an activation that takes several nodes complete.

#include <neurite/io/onnx/document.hpp>
#include <neurite/io/onnx/identify.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

namespace neurite::detail::onnx {

/// An operator that works on each element alone. Its attributes come as further arguments.
struct scalar_function {
    std::string_view name;
    std::size_t arity;
    double (*value)(double, double, double);
};

inline double truth(bool condition) { return condition ? 1 : 0; }

inline constexpr std::array<scalar_function, 33> scalar_functions{{
    {"Add", 2, [](double a, double b, double) { return a + b; }},
    {"Sub", 2, [](double a, double b, double) { return a - b; }},
    {"Mul", 2, [](double a, double b, double) { return a * b; }},
    {"Div", 2, [](double a, double b, double) { return a / b; }},
    {"Pow", 2, [](double a, double b, double) { return std::pow(a, b); }},
    {"Max", 2, [](double a, double b, double) { return std::fmax(a, b); }},
    {"Min", 2, [](double a, double b, double) { return std::fmin(a, b); }},
    {"Clip", 3, [](double x, double low, double high) { return std::fmin(std::fmax(x, low), high); }},
    {"Equal", 2, [](double a, double b, double) { return truth(a == b); }},
    {"Less", 2, [](double a, double b, double) { return truth(a < b); }},
    {"LessOrEqual", 2, [](double a, double b, double) { return truth(a <= b); }},
    {"Greater", 2, [](double a, double b, double) { return truth(a > b); }},
    {"GreaterOrEqual", 2, [](double a, double b, double) { return truth(a >= b); }},
    {"And", 2, [](double a, double b, double) { return truth(a != 0 && b != 0); }},
    {"Or", 2, [](double a, double b, double) { return truth(a != 0 || b != 0); }},
    {"Not", 1, [](double x, double, double) { return truth(x == 0); }},
    {"Where", 3, [](double condition, double a, double b) { return condition != 0 ? a : b; }},
    {"Abs", 1, [](double x, double, double) { return std::abs(x); }},
    {"Trunc", 1, [](double x, double, double) { return std::trunc(x); }},
    {"Reciprocal", 1, [](double x, double, double) { return 1 / x; }},
    {"Sqrt", 1, [](double x, double, double) { return std::sqrt(x); }},
    {"Exp", 1, [](double x, double, double) { return std::exp(x); }},
    {"Log", 1, [](double x, double, double) { return std::log(x); }},
    {"Erf", 1, [](double x, double, double) { return std::erf(x); }},
    {"Tanh", 1, [](double x, double, double) { return std::tanh(x); }},
    {"Sigmoid", 1, [](double x, double, double) { return logistic(x); }},
    {"Relu", 1, [](double x, double, double) { return std::fmax(x, 0); }},
    {"Softplus", 1, [](double x, double, double) { return softplus(x); }},
    {"Gelu", 1, [](double x, double, double) { return gelu(x); }},
    {"Swish", 2, [](double x, double alpha, double) { return x * logistic(alpha * x); }},
    {"PRelu", 2, [](double x, double slope, double) { return x > 0 ? x : slope * x; }},
    {"Selu", 3, [](double x, double alpha, double gamma) { return gamma * (x > 0 ? x : alpha * std::expm1(x)); }},
    {"Celu", 2, [](double x, double alpha, double) { return x > 0 ? x : alpha * std::expm1(x / alpha); }},
}};

inline const scalar_function* scalar_function_named(std::string_view name) {
    const auto* const end = scalar_functions.data() + scalar_functions.size();
    const auto* const found = std::ranges::find(scalar_functions.data(), end, name, &scalar_function::name);
    return found == end ? nullptr : found;
}

/// A list of numbers: a constant, a value of the graph, or a function of earlier terms.
struct term {
    std::size_t width = 0;
    /// Those of a constant. As an argument, a constant may have one number for all elements.
    std::vector<double> numbers{};
    /// The graph's value that holds it, once there is one.
    std::optional<std::size_t> value{};
    const scalar_function* function = nullptr;
    std::vector<std::size_t> arguments{};
    const node* origin = nullptr;

    [[nodiscard]] bool is_constant() const { return !value && function == nullptr; }
    [[nodiscard]] double at(std::size_t k) const { return numbers[numbers.size() == 1 ? 0 : k]; }
};

/// Each term has its place for a name. Adding one moves no other.
using term_list = std::deque<term>;

/// The value of the last of some terms, which rise, where the term `source` is x.
inline double evaluated(const term_list& terms, const std::set<std::size_t>& steps, std::size_t source, double x) {
    std::map<std::size_t, double> known{{source, x}};
    for (const std::size_t step : steps) {
        std::array<double, 3> given{};
        std::ranges::transform(terms[step].arguments, given.begin(), [&](std::size_t argument) {
            return terms[argument].is_constant() ? terms[argument].at(0) : known.at(argument);
        });
        known[step] = terms[step].function->value(given[0], given[1], given[2]);
    }
    return known.rbegin()->second;
}

/// A term as an activation of an earlier one.
struct recognised_activation {
    std::size_t source;
    activation_match match;
};

/// Walks back from a term, and tries it as a function of each term that all of its paths pass through. The first that
/// gives a bare activation wins, and else the first that gives any.
inline std::optional<recognised_activation> recognise(const term_list& terms, std::size_t last) {
    constexpr std::size_t longest_formula = 12; // The longest in use take eight nodes.
    std::optional<recognised_activation> first;
    std::set<std::size_t> steps;
    std::set<std::size_t> sources{last};
    std::vector<double> constants;
    while (steps.size() < longest_formula && !terms[*sources.rbegin()].value) {
        const std::size_t step = *sources.rbegin();
        sources.erase(step);
        steps.insert(step);
        for (const std::size_t argument : terms[step].arguments) {
            if (!terms[argument].is_constant()) {
                sources.insert(argument);
            } else if (terms[argument].numbers.size() == 1) {
                constants.push_back(terms[argument].at(0));
            } else {
                return first;
            }
        }
        if (sources.size() == 1) {
            const std::size_t source = *sources.begin();
            const auto f = [&](double x) { return evaluated(terms, steps, source, x); };
            const std::optional<activation_match> match = activation_finder{f, constants}.best();
            if (match && match->extras() == 0) {
                return recognised_activation{source, *match};
            }
            if (match && !first) {
                first = {source, *match};
            }
        }
    }
    return first;
}

} // namespace neurite::detail::onnx
