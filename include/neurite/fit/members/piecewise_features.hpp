#pragma once

// Each number as several features: itself, softly clipped (Holzmüller, Grinsztajn and Steinwart 2024), and a ramp
// between each two of its quantiles (Gorishniy, Rubachev and Babenko 2022). All are straight between the same knots, so
// a dense layer over them is one piecewise-linear operation, whose cost does not grow with the knots.

#include <neurite/fit/recipe.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace neurite::detail::fitting {

class piecewise_features {
public:
    piecewise_features(const rows_view<double>& x, std::size_t pieces, double ramp_height) : m_height{ramp_height} {
        std::vector<double> values(x.count);
        for (std::size_t i = 0; i < x.columns; ++i) {
            for (std::size_t row = 0; row < x.count; ++row) {
                values[row] = x[row][i];
            }
            std::sort(values.begin(), values.end());
            m_inputs.push_back(input_from(values, pieces));
            m_width += m_inputs.back().width();
        }
    }

    [[nodiscard]] std::size_t width() const { return m_width; }

    [[nodiscard]] matrix<float> of_rows(const rows_view<float>& x) const {
        auto features = make_matrix<float>(x.count, m_width);
        float* to = features.data();
        for (std::size_t k = 0; k < x.size(); ++k) {
            to = m_inputs[k % x.columns].write(x.data[k], m_height, to);
        }
        return features;
    }

    /// The same sums as a dense layer over the features gives, from the inputs themselves.
    [[nodiscard]] op::piecewise_linear folded_into(const op::layer_parameters& dense) const {
        op::piecewise_linear layer{dense.units};
        const double* weights = dense.weights.data();
        for (const input& each : m_inputs) {
            std::vector<float> features(each.width());
            for (const double knot : each.knots) {
                each.write(knot, m_height, features.data());
                std::vector<double> sums = layer.knots.empty() ? dense.biases : std::vector<double>(dense.units);
                for (std::size_t k = 0; k < features.size() * dense.units; ++k) {
                    sums[k % dense.units] += features[k / dense.units] * weights[k];
                }
                layer.values.insert(layer.values.end(), sums.begin(), sums.end());
            }
            layer.knots.push_back(each.knots);
            weights += features.size() * dense.units;
        }
        return layer;
    }

private:
    struct input {
        std::vector<double> knots;
        /// The clipped number at each knot.
        std::vector<double> clipped{};
        /// The mean of each ramp, which is taken off it. With two knots the number is its own ramp, and there are none.
        std::vector<double> means{};

        [[nodiscard]] std::size_t width() const { return 1 + means.size(); }

        [[nodiscard]] double ramp(std::size_t k, double x) const {
            return std::clamp((x - knots[k]) / (knots[k + 1] - knots[k]), 0.0, 1.0);
        }

        float* write(double x, double ramp_height, float* to) const {
            double number = clipped.front();
            for (std::size_t k = 0; k + 1 < knots.size(); ++k) {
                const double height = ramp(k, x);
                number += height * (clipped[k + 1] - clipped[k]);
                if (!means.empty()) {
                    to[k + 1] = static_cast<float>(ramp_height * (height - means[k]));
                }
            }
            *to = static_cast<float>(number);
            return to + width();
        }
    };

    /// The quantiles, and one more within each end piece for its tail. They are rounded to a grid.
    static std::vector<double> knots_of(const std::vector<double>& sorted, std::size_t pieces) {
        constexpr std::size_t steps_per_piece = 4;
        const std::size_t steps = steps_per_piece * pieces;
        std::vector<double> knots;
        for (std::size_t step = 0; step <= steps; ++step) {
            const double quantile = sorted[(sorted.size() - 1) * step / steps];
            const double knot = recipe::deep::knot_grid * std::round(quantile / recipe::deep::knot_grid);
            const bool wanted = step % steps_per_piece == 0 || step == 1 || step + 1 == steps;
            if (wanted && (knots.empty() || knot > knots.back())) {
                knots.push_back(knot);
            }
        }
        return knots;
    }

    static input input_from(const std::vector<double>& sorted, std::size_t pieces) {
        input made{knots_of(sorted, pieces)};
        if (made.knots.size() <= 2) {
            made.clipped = made.knots;
            for (double& each : made.clipped) { // A rare value would otherwise stand far out.
                each /= std::max<double>(1, made.knots.back() - made.knots.front());
            }
            return made;
        }
        const double median = sorted[sorted.size() / 2];
        const double quartile_range = sorted[3 * sorted.size() / 4] - sorted[sorted.size() / 4];
        const double spread = quartile_range > 0 ? quartile_range : (sorted.back() - sorted.front()) / 2;
        for (const double knot : made.knots) {
            const double u = (knot - median) / spread;
            made.clipped.push_back(u / std::hypot(1, u / recipe::deep::clip));
        }
        made.means.resize(made.knots.size() - 1);
        for (std::size_t k = 0; k < made.means.size(); ++k) {
            for (const double x : sorted) {
                made.means[k] += made.ramp(k, x) / static_cast<double>(sorted.size());
            }
        }
        return made;
    }

    double m_height;
    std::vector<input> m_inputs;
    std::size_t m_width = 0;
};

} // namespace neurite::detail::fitting
