#pragma once

// The derivatives of a graph's operations at one sample, by reverse-mode differentiation in double.

#include <neurite/base/error.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/moments.hpp>
#include <neurite/graph/operations.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace neurite::detail::graphs {

/// Adds to the gradients by what an operation read, given its result y and the gradient dy by that.
struct pullback {
    const std::vector<std::size_t>& from;
    const std::vector<std::size_t>& widths;
    const std::vector<std::vector<double>>& values;
    std::vector<std::vector<double>>& gradients;
    std::span<const double> y;
    std::span<const double> dy;
    /// The first value that it read, and the gradient by that.
    std::span<const double> x = values[from[0]];
    std::span<double> dx = gradients[from[0]];

    void operator()(const op::dense& layer) const {
        for (std::size_t i = 0; i < x.size(); ++i) {
            for (std::size_t j = 0; j < layer.units; ++j) {
                dx[i] += layer.weights[(i * layer.units) + j] * dy[j];
            }
        }
    }

    void operator()(const op::rbf& layer) const {
        for (std::size_t i = 0; i < x.size(); ++i) {
            for (std::size_t j = 0; j < layer.units; ++j) {
                const double sharpness = layer.biases[j];
                dx[i] += 2 * sharpness * sharpness * (x[i] - layer.weights[(i * layer.units) + j]) * dy[j];
            }
        }
    }

    /// At a knot it takes the piece that starts there.
    void operator()(const op::piecewise_linear& layer) const {
        const double* heights = layer.values.data();
        for (std::size_t i = 0; i < x.size(); ++i) {
            const std::vector<double>& knots = layer.knots[i];
            const auto end =
                static_cast<std::size_t>(std::upper_bound(knots.begin(), knots.end(), x[i]) - knots.begin());
            if (end > 0 && end < knots.size()) {
                for (std::size_t j = 0; j < layer.units; ++j) {
                    const double rise = heights[(end * layer.units) + j] - heights[((end - 1) * layer.units) + j];
                    dx[i] += rise / (knots[end] - knots[end - 1]) * dy[j];
                }
            }
            heights += knots.size() * layer.units;
        }
    }

    void operator()(const op::activation& f) const {
        with_activation(f, [&]<activation A>(A /*type*/) {
            if constexpr (differentiable<A>) {
                for (std::size_t i = 0; i < x.size(); ++i) {
                    dx[i] += f.gain * slope_with<A>(f.gain * x[i], y[i], f.alpha) * dy[i];
                }
            } else {
                fail("step and sign units have no derivative");
            }
        });
    }

    void operator()(const op::affine& map) const {
        for (std::size_t i = 0; i < x.size(); ++i) {
            dx[i] += map.scales[i] * dy[i];
        }
    }

    void operator()(const op::sum& sum) const {
        for (std::size_t k = 0; k < from.size(); ++k) {
            for (std::size_t i = 0; i < x.size(); ++i) {
                gradients[from[k]][i] += sum.weights[k] * dy[i];
            }
        }
    }

    /// In a tie it takes the first value.
    void operator()(const op::extreme& /*either*/) const {
        for (std::size_t i = 0; i < x.size(); ++i) {
            const auto taken = std::ranges::find_if(from, [&](std::size_t value) { return values[value][i] == y[i]; });
            if (taken != from.end()) {
                gradients[*taken][i] += dy[i];
            }
        }
    }

    void operator()(const op::product& /*product*/) const {
        for (std::size_t i = 0; i < x.size(); ++i) {
            dx[i] += values[from[1]][i] * dy[i];
            gradients[from[1]][i] += x[i] * dy[i];
        }
    }

    void operator()(const op::gather& picks) const {
        const std::vector<gathered_element> elements = elements_of(picks, from, widths);
        for (std::size_t j = 0; j < elements.size(); ++j) {
            if (elements[j].source < from.size()) {
                gradients[from[elements[j].source]][elements[j].place] += dy[j];
            }
        }
    }

    void operator()(const op::layer_norm& norm) const {
        const auto count = static_cast<double>(x.size());
        const double deviation = moments_of(x, norm.epsilon).deviation;
        const double mean = std::accumulate(dy.begin(), dy.end(), 0.0) / count;
        const double along_y = std::inner_product(y.begin(), y.end(), dy.begin(), 0.0) / count;
        for (std::size_t i = 0; i < x.size(); ++i) {
            dx[i] += (dy[i] - mean - (y[i] * along_y)) / deviation;
        }
    }

    void operator()(const op::softmax& /*softmax*/) const {
        double mean = 0;
        for (std::size_t i = 0; i < x.size(); ++i) {
            mean += y[i] * dy[i];
        }
        for (std::size_t i = 0; i < x.size(); ++i) {
            dx[i] += y[i] * (dy[i] - mean);
        }
    }

    [[noreturn]] void operator()(const op::custom_layer& /*layer*/) const {
        fail("only its type can run a custom layer");
    }
};

/// Writes the derivatives of the last value by the first, with a row for each output, given every value.
inline void differentiate(const graph_definition& function, const std::vector<std::vector<double>>& values,
                          double* slopes) {
    const std::vector<std::size_t> widths = function.widths();
    std::vector<std::vector<double>> gradients = values;
    for (std::size_t output = 0; output < values.back().size(); ++output) {
        for (std::vector<double>& each : gradients) {
            std::fill(each.begin(), each.end(), 0.0);
        }
        gradients.back()[output] = 1;
        for (std::size_t made = function.last(); made > 0; --made) {
            const operation& step = function.operations[made - 1];
            visit_operation(pullback{step.from, widths, values, gradients, values[made], gradients[made]}, step);
        }
        slopes = std::copy(gradients.front().begin(), gradients.front().end(), slopes);
    }
}

} // namespace neurite::detail::graphs
