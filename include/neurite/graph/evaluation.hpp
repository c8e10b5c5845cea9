#pragma once

// Every value of a graph on some rows, by the plainest loops. Each sum is taken in the order of io/c/network.hpp, so in
// float, and with that file's functions, this is what an exported header computes.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/operations.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::graphs {

/// One value of a graph, row after row.
template <machine_float T>
struct value_rows {
    std::size_t width = 0;
    std::vector<T> numbers{};

    [[nodiscard]] std::size_t count() const { return numbers.size() / width; }
    [[nodiscard]] std::span<const T> operator[](std::size_t row) const { return {&numbers[row * width], width}; }
};

/// The library's own functions, in double.
struct library_functions {
    using scalar = double;

    static double exp(double x) { return std::exp(x); }
    static double sqrt(double x) { return std::sqrt(x); }
    /// @pre It is built in.
    static std::function<double(double)> of(const op::activation& f) {
        double (*value)(double, double) = nullptr;
        with_activation(f, [&]<activation A>(A /*builtin*/) { value = value_with<A, double>; });
        return [value, gain = f.gain, alpha = f.alpha](double x) { return value(gain * x, alpha); };
    }
};

/// Makes the value of one operation.
template <class Functions, machine_float T = typename Functions::scalar>
struct evaluation {
    using row = std::span<const T>;

    const std::vector<value_rows<T>>& values;
    const std::vector<std::size_t>& widths;
    const std::vector<std::size_t>& from;

    static T rounded(double x) { return static_cast<T>(x); }
    static std::vector<T> rounded(const std::vector<double>& all) { return {all.begin(), all.end()}; }

    /// Calls `f(x, y)` for each row x of the first value that is read, with its result y, which starts as zeros.
    template <class F>
    [[nodiscard]] value_rows<T> by_rows(F f) const {
        const value_rows<T>& x = values[from[0]];
        value_rows<T> y{widths[values.size()], std::vector<T>(x.count() * widths[values.size()])};
        for (std::size_t k = 0; k < x.count(); ++k) {
            f(x[k], std::span{&y.numbers[k * y.width], y.width});
        }
        return y;
    }

    /// The first value that is read, with each element changed to `f(it, its unit)`. Each further value's element
    /// then makes it `join(it, that element, which value that is)`.
    template <class F, class Join>
    [[nodiscard]] value_rows<T> by_elements(F f, Join join) const {
        value_rows<T> y = values[from[0]];
        for (std::size_t at = 0; at < y.numbers.size(); ++at) {
            y.numbers[at] = f(y.numbers[at], at % y.width);
            for (std::size_t k = 1; k < from.size(); ++k) {
                y.numbers[at] = join(y.numbers[at], values[from[k]].numbers[at], k);
            }
        }
        return y;
    }
    static T unchanged(T x, std::size_t /*unit*/) { return x; }
    static T first(T x, T /*other*/, std::size_t /*which*/) { return x; }

    value_rows<T> operator()(const op::dense& layer) const {
        const std::vector<T> weights = rounded(layer.weights);
        return by_rows([&](row x, std::span<T> z) {
            for (std::size_t i = 0; i < x.size(); ++i) {
                std::transform(z.begin(), z.end(), &weights[i * layer.units], z.begin(),
                               [input = x[i]](T sum, T weight) { return sum + (weight * input); });
            }
            for (std::size_t j = 0; j < layer.biases.size(); ++j) {
                z[j] += rounded(layer.biases[j]);
            }
        });
    }

    value_rows<T> operator()(const op::rbf& layer) const {
        const std::vector<T> centres = rounded(layer.weights);
        return by_rows([&](row x, std::span<T> z) {
            for (std::size_t i = 0; i < x.size(); ++i) {
                std::transform(z.begin(), z.end(), &centres[i * layer.units], z.begin(),
                               [input = x[i]](T sum, T centre) { return sum + ((input - centre) * (input - centre)); });
            }
            for (std::size_t j = 0; j < z.size(); ++j) {
                z[j] = z[j] * rounded(layer.biases[j]) * rounded(layer.biases[j]);
            }
        });
    }

    value_rows<T> operator()(const op::piecewise_linear& layer) const {
        const std::vector<T> heights = rounded(layer.values);
        return by_rows([&](row x, std::span<T> z) {
            const T* own = heights.data();
            for (std::size_t i = 0; i < x.size(); own += layer.knots[i++].size() * layer.units) {
                const std::vector<double>& knots = layer.knots[i];
                std::size_t k = 0;
                while (k + 1 < knots.size() && x[i] >= rounded(knots[k + 1])) {
                    ++k;
                }
                const bool within = k + 1 < knots.size() && !(x[i] < rounded(knots[k]));
                const T share = within ? (x[i] - rounded(knots[k])) / (rounded(knots[k + 1]) - rounded(knots[k])) : 0;
                const T* const left = own + (k * layer.units);
                const T* const right = within ? left + layer.units : left;
                for (std::size_t j = 0; j < z.size(); ++j) {
                    z[j] += left[j] + (share * (right[j] - left[j]));
                }
            }
        });
    }

    value_rows<T> operator()(const op::activation& f) const {
        require(builtin(f) != nullptr, "the activation ", cited(f.name), " is not built in");
        auto value = Functions::of(f);
        return by_elements([&](T x, std::size_t) { return value(x); }, first);
    }

    value_rows<T> operator()(const op::affine& map) const {
        return by_elements([&](T x, std::size_t j) { return (rounded(map.scales[j]) * x) + rounded(map.offsets[j]); },
                           first);
    }

    value_rows<T> operator()(const op::sum& sum) const {
        return by_elements([&](T x, std::size_t) { return rounded(sum.weights[0]) * x; },
                           [&](T total, T x, std::size_t k) { return total + (rounded(sum.weights[k]) * x); });
    }

    value_rows<T> operator()(const op::softmax& /*softmax*/) const {
        return by_rows([](row x, std::span<T> y) {
            const T top = *std::max_element(x.begin(), x.end());
            T total = 0;
            for (std::size_t j = 0; j < y.size(); ++j) {
                total += y[j] = Functions::exp(x[j] - top);
            }
            std::transform(y.begin(), y.end(), y.begin(), [=](T each) { return each / total; });
        });
    }

    template <extreme_operation Kind>
    value_rows<T> operator()(const Kind& extreme) const {
        const auto join = [](T a, T b, std::size_t) {
            return is_nan(b) || (std::same_as<Kind, op::minimum> ? b < a : a < b) ? b : a;
        };
        return by_elements(
            [&](T x, std::size_t j) { return extreme.limits.empty() ? x : join(x, rounded(extreme.limits[j]), 0); },
            join);
    }

    value_rows<T> operator()(const op::product& /*product*/) const {
        return by_elements(unchanged, [](T a, T b, std::size_t) { return a * b; });
    }

    value_rows<T> operator()(const op::gather& picks) const {
        const std::vector<gathered_element> elements = elements_of(picks, from, widths);
        value_rows<T> y{elements.size()};
        for (std::size_t k = 0; k < values[0].count(); ++k) {
            for (const auto [source, place] : elements) {
                y.numbers.push_back(source < from.size() ? values[from[source]][k][place]
                                                         : rounded(picks.constants[place]));
            }
        }
        return y;
    }

    value_rows<T> operator()(const op::layer_norm& norm) const {
        return by_rows([&](row x, std::span<T> y) {
            const auto count = static_cast<T>(x.size());
            T mean = 0;
            T squares = 0;
            for (const T each : x) {
                mean += each - x[0];
            }
            mean /= count;
            for (std::size_t j = 0; j < y.size(); ++j) {
                y[j] = (x[j] - x[0]) - mean;
                squares += y[j] * y[j];
            }
            const T deviation = Functions::sqrt((squares / count) + rounded(norm.epsilon));
            std::transform(y.begin(), y.end(), y.begin(), [=](T each) { return each / deviation; });
        });
    }

    value_rows<T> operator()(const op::custom_layer& layer) const {
        fail("the layer ", cited(layer.name), " is not built in");
    }
};

/// Every value of a graph, from the first. Its columns and head play no part.
template <class Functions, machine_float T>
std::vector<value_rows<T>> all_values(const graph_definition& function, value_rows<T> inputs) {
    const std::vector<std::size_t> widths = function.widths();
    std::vector<value_rows<T>> values;
    values.push_back(std::move(inputs));
    for (const operation& step : function.operations) {
        values.push_back(visit_operation(evaluation<Functions>{values, widths, step.from}, step));
    }
    return values;
}

} // namespace neurite::detail::graphs
