#pragma once

// Whether two linear operations can be folded into one and lose no digits.
//
// An input less an origin near it is exact, and so is the difference of two near inputs. Folded, both become the
// difference of large products, which has the rounding of those products. So a fold is made only if each constant
// product that it brings is small beside what the result is rounded to anyway.

#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/graph/selection.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <variant>
#include <vector>

namespace neurite::detail::graphs {

/// For each element of each value, a size whose rounding does no harm there: the later operations do not magnify it
/// beyond the rounding of their own biases, or of an output of 1. It is at most 1.
inline std::vector<std::vector<double>> harmless_sizes(const graph_definition& graph,
                                                       const std::vector<std::size_t>& widths) {
    std::vector<std::vector<double>> sizes;
    for (const std::size_t width : widths) {
        sizes.emplace_back(width, 1.0);
    }
    for (std::size_t made = graph.last(); made > 0; --made) {
        const operation& step = graph.operations[made - 1];
        const std::vector<double>& after = sizes[made];
        const auto limit = [&](std::size_t source, std::size_t k, double size, double gain) {
            double& own = sizes[step.from[source]][k];
            own = size < own * std::abs(gain) ? size / std::abs(gain) : own;
        };
        const auto limit_all = [&](double share) {
            const double least = *std::min_element(after.begin(), after.end()) * share;
            for (std::size_t source = 0; source < step.from.size(); ++source) {
                for (std::size_t k = 0; k < widths[step.from[source]]; ++k) {
                    limit(source, k, least, step.as<op::sum>() != nullptr ? step.as<op::sum>()->weights[source] : 1);
                }
            }
        };
        const overloaded pass_back{
            [&](const op::dense& layer) {
                for (std::size_t at = 0; at < layer.weights.size(); ++at) {
                    const std::size_t j = at % layer.units;
                    const double bias = layer.biases.empty() ? 0 : std::abs(layer.biases[j]);
                    limit(0, at / layer.units, std::max<double>(after[j], bias), layer.weights[at]);
                }
            },
            [&](const op::affine& map) {
                for (std::size_t j = 0; j < after.size(); ++j) {
                    limit(0, j, std::max<double>(after[j], std::abs(map.offsets[j])), map.scales[j]);
                }
            },
            [&](const op::activation& f) {
                const bool compares = is_builtin<positive>(f) || is_builtin<non_negative>(f);
                for (std::size_t j = 0; j < after.size(); ++j) {
                    limit(0, j, compares ? 0 : after[j], f.gain);
                }
            },
            [&](const op::product&) { limit_all(0); },
            [&](const op::layer_norm& norm) { limit_all(std::sqrt(norm.epsilon)); },
            [&](const auto&) { limit_all(1); }};
        std::visit(pass_back, step.what);
    }
    return sizes;
}

/// Judges the folds that would make one value.
class fold_judge {
public:
    fold_judge(scalar_type scalar, const std::vector<double>& harmless) : m_scalar{scalar}, m_harmless{harmless} {}

    /// Whether unit j can take in `weight` times element k of a selection, if its bias goes from `before` to `after`.
    [[nodiscard]] bool absorbs(const selection& shift, std::size_t k, double weight, std::size_t j, double before,
                               double after) const {
        constexpr double once_rounded = 8; // A scaled input has been rounded before it is shifted.
        const double scale = std::abs(shift.scales[k]);
        const double product = shift.offsets[k] * weight / (scale == 1 ? 1 : once_rounded);
        return scale == 0 || is_small(product, j, std::min<double>(std::abs(before), std::abs(after)));
    }

    /// A selection, and then a dense layer or another selection, whose biases become `after`.
    [[nodiscard]] bool allows(const selection& first, const op::dense& second, const std::vector<double>& after) const {
        for (std::size_t at = 0; at < second.weights.size(); ++at) {
            const std::size_t j = at % second.units;
            if (!absorbs(first, at / second.units, second.weights[at], j, second.biases.empty() ? 0 : second.biases[j],
                         after[j])) {
                return false;
            }
        }
        return true;
    }
    [[nodiscard]] bool allows(const selection& first, const selection& second, const std::vector<double>& after) const {
        for (std::size_t j = 0; j < after.size(); ++j) {
            if (!is_exact(second, j) &&
                !absorbs(first, second.sources[j], second.scales[j], j, second.offsets[j], after[j])) {
                return false;
            }
        }
        return true;
    }

    /// A layer that mixes its inputs, and then a selection. Its sums have been rounded already, unless they are plain
    /// differences, so only an offset that cancels a bias changes much.
    [[nodiscard]] bool allows(const op::dense& first, const selection& second, const std::vector<double>& after) const {
        for (std::size_t j = 0; j < after.size(); ++j) {
            const double bias = first.biases.empty() ? 0 : first.biases[second.sources[j]] * second.scales[j];
            if (!is_exact(second, j) && (is_difference(first, second.sources[j]) || !is_small(bias, j, after[j]))) {
                return false;
            }
        }
        return true;
    }

    /// Whether the scalar holds some folded weights: none overflows, and the largest is far from underflowing.
    [[nodiscard]] bool holds(const std::vector<double>& weights) const {
        const double most = m_scalar == scalar_type::float32 ? 1e30 : 1e300;
        double largest = 0;
        for (const double weight : weights) {
            largest = std::max<double>(largest, std::abs(weight));
        }
        return largest == 0 || (largest < most && largest > 1 / most);
    }

private:
    /// Whether the rounding of a number is lost in that of unit j's bias, or else harmless.
    [[nodiscard]] bool is_small(double number, std::size_t j, double bias) const {
        constexpr double spare = 16; // An output has some bits to spare, which later weights may use up.
        const double most = m_scalar == scalar_type::float32 ? 16 : 1e4; // Errors of 1e-6 and of 1e-12.
        return std::abs(number) <= most * std::max<double>(std::abs(bias), std::min<double>(1, spare * m_harmless[j]));
    }

    /// Whether element j is its source, but for its sign.
    static bool is_exact(const selection& map, std::size_t j) {
        return map.offsets[j] == 0 && std::abs(map.scales[j]) == 1;
    }

    /// Whether a unit has weights of both signs and of one size.
    static bool is_difference(const op::dense& layer, std::size_t j) {
        double first = 0;
        bool opposed = false;
        for (std::size_t at = j; at < layer.weights.size(); at += layer.units) {
            const double weight = layer.weights[at];
            first = first == 0 ? weight : first;
            if (weight != 0 && std::abs(weight) != std::abs(first)) {
                return false;
            }
            opposed = opposed || weight * first < 0;
        }
        return opposed;
    }

    scalar_type m_scalar;
    const std::vector<double>& m_harmless;
};

} // namespace neurite::detail::graphs
