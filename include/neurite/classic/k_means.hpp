#pragma once

#include <neurite/base/random.hpp>
#include <neurite/base/target.hpp>
#include <neurite/classic/codebook.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/tensor/row_weights.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace neurite::detail::inline NEURITE_TARGET {

/// The rows that each point is nearest to, summed up. Sums start from the first row, so that an offset costs no digits.
struct cell_sums {
    std::vector<double> origin;
    std::vector<double> counts;
    std::vector<double> sums; ///< input by input
    double distance = 0;      ///< the mean, from a row to its point

    template <machine_float T, std::size_t Inputs>
    cell_sums(const codebook<T, Inputs>& points, const rows_view<T>& x, const row_weights& weights = {})
        : origin{x[0], x[1]}, counts(points.count()), sums(points.count() * x.columns) {
        const double total = weights.positive_sum(x.count);
        for (std::size_t row = 0; row < x.count; ++row) {
            const double share = weights[row] / total;
            const auto [j, square] = points.nearest(x[row]);
            distance += share * std::sqrt(square);
            counts[j] += weights[row];
            for (std::size_t i = 0; i < x.columns; ++i) {
                sums[(i * counts.size()) + j] += weights[row] * (static_cast<double>(x[row][i]) - origin[i]);
            }
        }
    }

    /// Moves each point that has any rows to their mean, and returns whether that changed one.
    template <machine_float T, std::size_t Inputs>
    bool move_to_means(codebook<T, Inputs>& points) const {
        constexpr double least_count = 1e-200; // Dividing by less might overflow.
        bool moved = false;
        for (std::size_t k = 0; k < sums.size(); ++k) {
            if (const double count = counts[k % counts.size()]; count > least_count) {
                const auto mean = static_cast<T>(origin[k / counts.size()] + (sums[k] / count));
                moved = std::exchange(points.all()[k], mean) != mean || moved;
            }
        }
        return moved;
    }
};

/// A place in some weights, drawn in proportion to them. It is the last if they are all 0.
template <machine_float T>
std::size_t draw_by_weight(const std::vector<T>& weights, generator& random) {
    double left = random.uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t k = 0; k + 1 < weights.size(); ++k) {
        if (left < static_cast<double>(weights[k])) {
            return k;
        }
        left -= static_cast<double>(weights[k]);
    }
    return weights.size() - 1;
}

/// k-means++ (Arthur and Vassilvitskii 2007): each centre is a row drawn in proportion to its squared distance from
/// those before, and then Lloyd's iterations. Where the rows have too few values, centres repeat.
template <machine_float T>
codebook<T, dynamic> k_means_of(const rows_view<T>& x, std::size_t count, generator& random) {
    codebook<T, dynamic> centres{count, x.columns};
    const codebook<T, dynamic> all{x, indices(x.count)};
    std::vector<T> nearest(x.count, (std::numeric_limits<T>::max)());
    std::vector<T> latest(x.count);
    for (std::size_t j = 0, row = random.below(x.count); j < count; ++j) {
        centres.set(j, x[row]);
        all.distances(x[row], latest.data());
        std::ranges::transform(nearest, latest, nearest.begin(), [](T a, T b) { return a < b ? a : b; });
        row = draw_by_weight(nearest, random);
    }
    constexpr std::size_t most_passes =
        30; // Later ones move the centres too little to matter to what is built on them.
    for (std::size_t pass = 0; pass < most_passes; ++pass) {
        if (!cell_sums{centres, x}.move_to_means(centres)) {
            break;
        }
    }
    return centres;
}

} // namespace neurite::detail::inline NEURITE_TARGET
