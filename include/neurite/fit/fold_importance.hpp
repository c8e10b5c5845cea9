#pragma once

// The importance of each column, on the held-out rows of a trial's folds.

#include <neurite/base/compiler.hpp>
#include <neurite/base/target.hpp>
#include <neurite/fit/permutation.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/fit/trial.hpp>
#include <neurite/table/row_list.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace neurite::detail::fitting::inline NEURITE_TARGET {

/// Shuffling every column of a wide table would cost the square of its width, so those with the least mean squared
/// slopes are emptied.
NEURITE_COLD inline void keep_steepest(std::vector<std::vector<std::size_t>>& groups, const graph& fitted,
                                       const rows_view<double>& x) {
    std::vector<double> by_input(x.columns);
    for (std::size_t row = 0; row < std::min<std::size_t>(x.count, recipe::importance::rows_for_slopes); ++row) {
        const matrix<double> slopes = fitted.jacobian(std::span{x[row], x.columns});
        for (std::size_t k = 0; k < slopes.size(); ++k) {
            by_input[k % x.columns] += slopes.data()[k] * slopes.data()[k];
        }
    }
    std::vector<double> steepness(groups.size());
    for (std::size_t k = 0; k < groups.size(); ++k) {
        for (const std::size_t input : groups[k]) {
            steepness[k] += by_input[input];
        }
    }
    const tables::row_list order =
        tables::sorted_places(groups.size(), [&](std::size_t a, std::size_t b) { return steepness[a] > steepness[b]; });
    for (const std::size_t k : std::span{order}.subspan(recipe::importance::most_columns)) {
        groups[k].clear();
    }
}

NEURITE_COLD inline std::vector<input_share> importance_in(const trial& done, const fit_request& asked) {
    using importance = recipe::importance;
    const training_set& rows = done.rows();
    const held_examples& held = done.held();
    std::vector<std::vector<std::size_t>> groups;
    const std::size_t* place = rows.places.data();
    for (const input_column& each : rows.columns) {
        groups.emplace_back(place, place + each.width());
        place += each.width();
    }
    if (groups.size() > importance::most_columns) {
        keep_steepest(groups, done.of_fold(0).leader(), rows_of(held.front().x));
    }
    const std::size_t shuffles =
        std::min<std::size_t>(groups.size(), importance::most_columns) * held.size() * importance::rounds;
    const std::size_t most_rows = std::max<std::size_t>(importance::predictions / shuffles, importance::least_rows);
    std::vector<std::vector<double>> by_fold(held.size());
    asked.runner(held.size(), [&](std::size_t fold) {
        generator random{asked.options.seed};
        const examples<double> some =
            held[fold].take<double>(tables::sample_of(indices(held[fold].count()), most_rows, random));
        const fold_model fitted = done.of_fold(fold);
        by_fold[fold] = rises_in_error(some.x, groups, importance::rounds, random.bits(), [&](const matrix<double>& x) {
            return squared_errors(rows.targets, fitted(x), some);
        });
    });
    std::vector<double> rises(groups.size());
    for (const std::vector<double>& each : by_fold) {
        kernel::add(rises, rises, 1, each);
    }
    return shares_from(rows.columns, rises);
}

} // namespace neurite::detail::fitting::inline NEURITE_TARGET
