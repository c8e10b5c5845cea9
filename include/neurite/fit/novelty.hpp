#pragma once

// Learns how far a sample is from the training rows: its Mahalanobis distance from the nearest of their clusters.

#include <neurite/base/compiler.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/target.hpp>
#include <neurite/classic/codebook.hpp>
#include <neurite/classic/k_means.hpp>
#include <neurite/fit/error_model.hpp>
#include <neurite/fit/fold.hpp>
#include <neurite/fit/intervals.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/fit/training_set.hpp>
#include <neurite/graph/passes.hpp>
#include <neurite/table/row_list.hpp>
#include <neurite/tensor/blas.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

namespace neurite::detail::fitting::inline NEURITE_TARGET {

/// Radial units that give the squared distance, at the means of at most `count` clusters of rows that are in random
/// order. A cluster of fewer than `least_rows` gets no unit. One person may have a cluster's rows, so the means are
/// rounded to a coarse grid. Two passes of Lloyd's algorithm are enough, since the centres need only cover the rows.
NEURITE_COLD inline op::rbf units_at_clusters(const rows_view<float>& x, std::size_t count, std::size_t least_rows) {
    codebook<float, dynamic> centres{x, indices(std::clamp<std::size_t>(count, 1, x.count))};
    cell_sums{centres, x}.move_to_means(centres);
    const cell_sums clusters{centres, x};
    clusters.move_to_means(centres);
    const double least = std::min<double>(static_cast<double>(least_rows),
                                          *std::max_element(clusters.counts.begin(), clusters.counts.end()));
    const double step = recipe::novelty::grid * std::sqrt(static_cast<double>(x.columns));
    op::rbf layer;
    for (std::size_t k = 0; k < clusters.sums.size(); ++k) {
        if (clusters.counts[k % centres.count()] >= least) {
            layer.weights.push_back(static_cast<float>(step * std::round(centres.all()[k] / step)));
        }
    }
    layer.units = layer.weights.size() / x.columns;
    layer.biases.assign(layer.units, 1);
    return layer;
}

/// From the inputs to the principal components of the numbers among them, each over its deviation, so that a row which
/// breaks the columns' correlations lies far out. The numbers are standardised, and so have a mean of 0.
NEURITE_COLD inline op::dense whitening(const rows_view<double>& x, const std::vector<std::size_t>& numbers) {
    const std::size_t n = numbers.size();
    std::vector<double> columns;
    for (const std::size_t input : numbers) {
        for (std::size_t row = 0; row < x.count; ++row) {
            columns.push_back(x[row][input] / std::sqrt(static_cast<double>(x.count)));
        }
    }
    std::vector<double> axes(n * n);
    blas::add_gram(axes.data(), n, columns.data(), x.count, x.count);
    const auto variances = blas::eigen(axes.data(), n);
    op::dense layer{{n, std::vector<double>(x.columns * n)}};
    for (std::size_t j = 0; j < n; ++j) {
        const double deviation = std::sqrt(std::max<double>(variances[j], 0) + recipe::novelty::least_variance);
        for (std::size_t i = 0; i < n; ++i) {
            layer.weights[(numbers[i] * n) + j] = static_cast<float>(axes[(j * n) + i] / deviation);
        }
    }
    return layer;
}

/// From the encoded inputs to the squared distances of the clusters of some rows.
NEURITE_COLD inline graph_definition distances_from(const examples<double>& all, const tables::row_list& rows,
                                                    const tables::row_list& numbers, seed start) {
    using novelty = recipe::novelty;
    generator random{start};
    const matrix<double> x = all.take<double>(tables::sample_of(rows, novelty::most_rows, random)).x;
    graph_definition distances{.inputs = all.inputs()};
    distances.add(whitening(rows_of(x), numbers));
    const auto white = to_matrix<float>(graphs::float_graph(distances).run_rows(rows_of(x)), "the rows");
    const std::size_t clusters =
        std::min<std::size_t>(x.shape()[0] / novelty::rows_per_cluster, novelty::most_clusters);
    distances.add(units_at_clusters(rows_of(white), clusters, novelty::least_rows_in_cluster));
    return distances;
}

/// The usual distance is that of held-out rows, since rows lie nearer to clusters and axes that were fitted to them.
NEURITE_COLD inline std::optional<novelty_model> novelty_of(const training_set& rows, const fold_plan& plan,
                                                            seed start) {
    using novelty = recipe::novelty;
    tables::row_list numbers = rows.inputs_of([](const input_column& each) { return !each.categorical(); });
    numbers.resize(std::min<std::size_t>(numbers.size(), novelty::most_numbers));
    if (numbers.empty()) {
        return std::nullopt;
    }
    std::vector<double> nearest;
    for (const auto& [training, held] : plan.folds) {
        generator random{start};
        const matrix<double> x = rows.all.take<double>(tables::sample_of(held, novelty::most_rows, random)).x;
        const auto own = nearest_distances(distances_from(rows.all, training, numbers, start), rows_of(x));
        nearest.insert(nearest.end(), own.begin(), own.end());
    }
    std::sort(nearest.begin(), nearest.end());
    const double usual = novelty::margin * quantile_of(nearest, novelty::usual_share);
    return novelty_model{
        graphs::with_inputs_reordered(distances_from(rows.all, indices(rows.all.count()), numbers, start), rows.places),
        std::max<double>(usual, novelty::least_usual)};
}

} // namespace neurite::detail::fitting::inline NEURITE_TARGET
