#pragma once

#include <neurite/base/random.hpp>
#include <neurite/classic/codebook.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace neurite::detail {

/// The rows that each point is nearest to, summed up. Sums start from the first row, so that an offset costs no digits.
struct cell_sums {
    std::vector<double> origin;
    std::vector<double> counts;
    std::vector<double> sums; ///< input by input
    double distance = 0;      ///< the mean, from a row to its point

    template <machine_float T, std::size_t Inputs>
    cell_sums(const codebook<T, Inputs>& points, const rows_view<T>& x)
        : origin{x[0], x[1]}, counts(points.count()), sums(points.count() * x.columns) {
        for (std::size_t row = 0; row < x.count; ++row) {
            const auto [j, square] = points.nearest(x[row]);
            distance += std::sqrt(square) / static_cast<double>(x.count);
            ++counts[j];
            for (std::size_t i = 0; i < x.columns; ++i) {
                sums[(i * counts.size()) + j] += static_cast<double>(x[row][i]) - origin[i];
            }
        }
    }

    /// Moves each point that has any rows to their mean, and returns whether that changed one.
    template <machine_float T, std::size_t Inputs>
    bool move_to_means(codebook<T, Inputs>& points) const {
        bool moved = false;
        for (std::size_t k = 0; k < sums.size(); ++k) {
            if (const double count = counts[k % counts.size()]; count > 1e-200) {
                const auto mean = static_cast<T>(origin[k / counts.size()] + (sums[k] / count));
                moved = std::exchange(points.all()[k], mean) != mean || moved;
            }
        }
        return moved;
    }
};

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
        double left = random.uniform() * std::accumulate(nearest.begin(), nearest.end(), 0.0);
        for (row = 0; row + 1 < x.count && left >= static_cast<double>(nearest[row]); ++row) {
            left -= static_cast<double>(nearest[row]);
        }
    }
    for (std::size_t pass = 0; pass < 30 && cell_sums{centres, x}.move_to_means(centres);) {
        ++pass;
    }
    return centres;
}

} // namespace neurite::detail
