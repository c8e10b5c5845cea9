#pragma once

// The derivatives of a graph's operations at one sample, by reverse-mode differentiation in double.

#include <neurite/base/error.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/operations.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <variant>
#include <vector>

namespace neurite::detail {

/// Adds to dx the gradient by what an operation read, x, given its result y and the gradient dy by that.
struct pullback {
    std::span<const double> x;
    std::span<const double> y;
    std::span<const double> dy;
    std::span<double> dx;
    /// Which of the operation's sources x is.
    std::size_t source;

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
        const double* values = layer.values.data();
        for (std::size_t i = 0; i < x.size(); ++i) {
            const std::vector<double>& knots = layer.knots[i];
            const auto end =
                static_cast<std::size_t>(std::upper_bound(knots.begin(), knots.end(), x[i]) - knots.begin());
            if (end > 0 && end < knots.size()) {
                for (std::size_t j = 0; j < layer.units; ++j) {
                    const double rise = values[(end * layer.units) + j] - values[((end - 1) * layer.units) + j];
                    dx[i] += rise / (knots[end] - knots[end - 1]) * dy[j];
                }
            }
            values += knots.size() * layer.units;
        }
    }

    void operator()(const op::activation& f) const {
        with_activation(f.name, [&]<activation A>(A /*type*/) {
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
        for (std::size_t i = 0; i < x.size(); ++i) {
            dx[i] += sum.weights[source] * dy[i];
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
    std::vector<std::vector<double>> gradients = values;
    for (std::size_t output = 0; output < values.back().size(); ++output) {
        for (std::vector<double>& each : gradients) {
            std::fill(each.begin(), each.end(), 0.0);
        }
        gradients.back()[output] = 1;
        for (std::size_t made = function.last(); made > 0; --made) {
            const operation& step = function.operations[made - 1];
            for (std::size_t k = 0; k < step.from.size(); ++k) {
                const std::size_t read = step.from[k];
                std::visit(pullback{values[read], values[made], gradients[made], gradients[read], k}, step.what);
            }
        }
        slopes = std::copy(gradients.front().begin(), gradients.front().end(), slopes);
    }
}

} // namespace neurite::detail
