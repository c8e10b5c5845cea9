#pragma once

// Normalised conformal intervals (Papadopoulos, Gammerman and Vovk 2008; Lei et al. 2018): a quantile of the held-out
// errors over the noise that was expected, times the noise expected of a new row. They widen away from the data.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/fit/error_model.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <vector>

namespace neurite::detail::fitting::inline NEURITE_TARGET {

/// The value at a share of the way through a sorted list.
inline double quantile_of(std::span<const double> sorted, double share) {
    const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(sorted[below], sorted[std::min<std::size_t>(below + 1, sorted.size() - 1)],
                     place - static_cast<double>(below));
}

/// The size that a new error stays within with this probability, given the quantiles of so many. A new one passes the
/// k-th least of n with a chance of 1 - k / (n + 1). Beyond the largest, the tail is taken to be exponential.
inline double conformal_quantile(std::span<const double> quantiles, std::size_t count, double level) {
    const auto n = static_cast<double>(count);
    const double rank = level * (n + 1);
    if (rank >= n) {
        return quantiles.back() * std::log(1 - level) / std::log(1 / (n + 1));
    }
    return quantile_of(quantiles, (rank - 1) / std::max<double>(n - 1, 1));
}

/// The highest level that so many errors, kept as so many quantiles, can give.
inline double highest_level(std::size_t quantiles, std::size_t count) {
    const std::size_t resolution = quantiles >= count ? count + 1 : quantiles - 1;
    return std::max<double>(1 - (1 / static_cast<double>(resolution)), recipe::noise::extrapolated_level);
}

/// For each encoded row, its distance from the nearest cluster of training rows.
inline std::vector<double> nearest_distances(const graph_definition& distances, const rows_view<double>& x) {
    const matrix<double> squares = graphs::float_graph(distances).run_rows(x);
    std::vector<double> nearest(x.count);
    for (std::size_t row = 0; row < x.count; ++row) {
        nearest[row] = std::sqrt(*std::min_element(rows_of(squares)[row], rows_of(squares)[row + 1]));
    }
    return nearest;
}

/// For each encoded row, by what share its distance from the training rows passes the usual one, or 0.
inline std::vector<double> excess_distances(const error_model& errors, const rows_view<double>& x) {
    constexpr double farthest = 1e6; // Further out, a float's squares may have overflowed.
    if (!errors.novelty) {
        return std::vector<double>(x.count);
    }
    std::vector<double> excess = nearest_distances(errors.novelty->distances, x);
    for (double& each : excess) {
        each = is_finite(each) ? std::clamp((each / errors.novelty->usual) - 1, 0.0, farthest) : farthest;
    }
    return excess;
}

/// What the noise is a function of: the encoded inputs, and then the predictions in standard units.
inline matrix<double> noise_inputs(const head& targets, const rows_view<double>& x, const rows_view<double>& y) {
    auto both = make_matrix<double>(x.count, x.columns + y.columns);
    double* to = both.data();
    for (std::size_t row = 0; row < x.count; ++row) {
        to = std::copy_n(x[row], x.columns, to);
        for (std::size_t k = 0; k < y.columns; ++k) {
            *to++ = targets.scales[k].apply(y[row][k]);
        }
    }
    return both;
}

/// Intervals around the predictions y of the encoded rows x. At twice the usual distance from the training rows, the
/// noise is doubled and half of the targets' own spread is added to it.
inline prediction_intervals intervals_around(const error_model& errors, const head& targets, const rows_view<double>& x,
                                             const matrix<double>& y, double level) {
    const std::size_t width = targets.width();
    const std::vector<double> excess = excess_distances(errors, x);
    std::vector<double> log_noise(y.size());
    if (errors.noise) {
        const matrix<double> logs =
            graphs::float_graph(*errors.noise).run_rows(rows_of(noise_inputs(targets, x, rows_of(y))));
        std::copy_n(logs.data(), logs.size(), log_noise.data());
    }
    const double spreads = -std::log(1 - level) / std::numbers::sqrt2; // The quantile of a Laplace distribution.
    prediction_intervals made{y, y};
    for (std::size_t k = 0; k < width; ++k) {
        const double usual = conformal_quantile(errors.quantiles[k], errors.rows, level);
        for (std::size_t row = 0; row < x.count; ++row) {
            const std::size_t at = (row * width) + k;
            const double beyond = excess[row];
            const double half = (usual * std::exp(log_noise[at]) * (1 + beyond)) +
                                (spreads * targets.scales[k].spread * beyond * beyond / (1 + beyond));
            made.low.data()[at] = targets.bounded(k, y.data()[at] - half);
            made.high.data()[at] = targets.bounded(k, y.data()[at] + half);
        }
    }
    return made;
}

} // namespace neurite::detail::fitting::inline NEURITE_TARGET
