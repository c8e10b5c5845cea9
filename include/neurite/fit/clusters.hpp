#pragma once

#include <neurite/base/random.hpp>
#include <neurite/classic/codebook.hpp>
#include <neurite/classic/k_means.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace neurite::detail {

/// At most so many of some rows' numbers, in random order.
inline std::vector<std::size_t> sample_of(std::vector<std::size_t> rows, std::size_t most, generator& random) {
    random.shuffle(rows);
    rows.resize(std::min<std::size_t>(rows.size(), most));
    return rows;
}

/// Radial units of a sharpness, at the means of at most `count` clusters of rows that are in random order. A cluster of
/// fewer than `least_rows` gets no unit, so that no row can be read from a model. Two passes of Lloyd's algorithm are
/// enough, since the centres need only cover the rows.
inline op::rbf units_at_clusters(const rows_view<float>& x, std::size_t count, std::size_t least_rows,
                                 double sharpness) {
    codebook<float, dynamic> centres{x, indices(std::clamp<std::size_t>(count, 1, x.count))};
    cell_sums{centres, x}.move_to_means(centres);
    const cell_sums clusters{centres, x};
    clusters.move_to_means(centres);
    const double least = std::min<double>(static_cast<double>(least_rows),
                                          *std::max_element(clusters.counts.begin(), clusters.counts.end()));
    op::rbf layer;
    for (std::size_t k = 0; k < clusters.sums.size(); ++k) {
        if (clusters.counts[k % centres.count()] >= least) {
            layer.weights.push_back(centres.all()[k]);
        }
    }
    layer.units = layer.weights.size() / x.columns;
    layer.biases.assign(layer.units, static_cast<float>(sharpness));
    return layer;
}

} // namespace neurite::detail
