#pragma once

// Training a map (Kohonen 2001). A row pulls on each unit by h, which falls with the distance on the grid to the row's
// best unit. The radius of that neighbourhood shrinks geometrically from the first epoch to the last.

#include <neurite/base/random.hpp>
#include <neurite/base/target.hpp>
#include <neurite/classic/epochs.hpp>
#include <neurite/classic/k_means.hpp>
#include <neurite/classic/kohonen_map.hpp>
#include <neurite/classic/neighbourhood.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/linear_solve.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numbers>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

namespace neurite {

/// In each epoch every unit moves to the mean of all rows, weighted by h. It needs no rate and no seed.
struct batch_map {
    /// If it is absent, a quarter of the map's longer side.
    std::optional<double> radius{};
    double last_radius = 0.3;
};

/// After each row, w += rate · h · (x - w). The rate shrinks as the radius does.
struct online_map {
    std::optional<double> radius{};
    double last_radius = 0.3;
    double rate = 0.3;
    double last_rate = 0.03;
    bool shuffle = true;
};

/// A rule that trains a `kohonen_map`.
template <class R>
concept map_rule = std::same_as<R, batch_map> || std::same_as<R, online_map>;

namespace detail::inline NEURITE_TARGET {

/// The mean of some rows, and their first two principal components, each as long as the deviation along it.
struct principal_plane {
    std::vector<double> mean;
    std::array<std::vector<double>, 2> axes;

    principal_plane(const rows_view<double>& x, const row_weights& weights) {
        const std::size_t n = x.columns;
        const auto read = [&](std::size_t row, double* to) { std::copy_n(x[row], n, to); };
        reduced_columns reduced = reduce({x.count, n, 0, read}, {.weights = weights.values()});
        mean = reduced.means;
        for (std::size_t i = 0; i < n; ++i) {
            auto column = reduced[i];
            kernel::scale(column, reduced.units[i], column);
        }
        buffer<double> vectors{n * n};
        const blas::one_thread single_threaded;
        blas::add_gram(vectors.data(), n, reduced.values.data(), reduced.height, reduced.height);
        const buffer<double> squares = blas::eigen(vectors.data(), n);
        axes.fill(std::vector<double>(n));
        for (std::size_t k = 0; k < std::min<std::size_t>(n, 2); ++k) {
            const std::span axis{&vectors[(n - 1 - k) * n], n};
            const double deviation = std::sqrt(std::abs(squares[n - 1 - k]) / weights.positive_sum(x.count));
            // Libraries differ in an eigenvector's sign, so its largest element is made positive.
            const double largest = *std::ranges::max_element(axis, {}, [](double v) { return std::abs(v); });
            kernel::scale(axes.at(k), std::copysign(deviation, largest), axis);
        }
    }
};

/// Lays the grid evenly over that plane, with the rows' deviations, and with its longer side along the first component.
template <machine_float T, std::size_t Inputs, map_grid Grid>
void lay_on_components(kohonen_map<T, Inputs, Grid>& map, const principal_plane& plane) {
    const bool wide = map.columns() >= map.rows();
    const auto offset = [](std::size_t step, std::size_t side) { // Uniform on ±√3 has a deviation of 1.
        return std::numbers::sqrt3 * ((static_cast<double>((2 * step) + 1) / static_cast<double>(side)) - 1);
    };
    for (std::size_t unit = 0; unit < map.units(); ++unit) {
        std::vector<double> w = plane.mean;
        kernel::add(w, w, offset(map.cell(unit).column, map.columns()), plane.axes.at(wide ? 0 : 1));
        kernel::add(w, w, offset(map.cell(unit).row, map.rows()), plane.axes.at(wide ? 1 : 0));
        map.codebook().set(unit, std::vector<T>(w.begin(), w.end()).data());
    }
}

} // namespace detail::inline NEURITE_TARGET

inline namespace NEURITE_TARGET {

/// Trains a map from the weights that it has. The loss is the quantisation error.
/// @throws error if the rows do not fit the map or are not finite, or a setting is out of its range or does not apply.
template <machine_float T, std::size_t Inputs, map_grid Grid, rows_argument X, map_rule Rule = batch_map>
report train(kohonen_map<T, Inputs, Grid>& map, const X& inputs, const Rule& rule = {},
             const options& limits = {.epochs = 50}) {
    constexpr bool online = std::same_as<Rule, online_map>;
    const detail::rows<T> x{inputs, "the inputs"};
    auto& units = map.codebook();
    const double radius = rule.radius.value_or(
        std::max<double>(static_cast<double>(std::max<std::size_t>(map.rows(), map.columns())) / 4, rule.last_radius));
    units.require_fits(x);
    detail::require_measurable(x);
    limits.check_for("a Kohonen map", {"weights"});
    static_cast<void>(limits.weights.positive_sum(x.count));
    detail::require_positive(rule.last_radius, "last_radius");
    detail::require_positive(radius, "the radius");
    detail::require(detail::first_non_finite(units.all().data(), units.all().size()) == units.all().size(),
                    "the map's weights hold a NaN or an infinity");
    if constexpr (online) {
        detail::require_positive(rule.rate, "the rate");
        detail::require_positive(rule.last_rate, "last_rate");
        detail::require(rule.rate <= 1 && rule.last_rate <= 1, "a map's rates must be at most 1");
    }
    if (std::ranges::all_of(units.all(), [](T w) { return w == 0; })) {
        detail::lay_on_components(map, {detail::rows<double>{x, "the inputs"}, limits.weights});
    }
    std::conditional_t<online, detail::neighbourhood<T>, detail::grid_smoother> grid{map};
    detail::cell_sums cells{units, x, limits.weights};
    auto order = detail::indices(x.count);
    generator random{limits.seed};
    return detail::run_epochs(limits, cells.distance, [&](std::size_t epoch) {
        const double done = static_cast<double>(epoch) / std::max<double>(static_cast<double>(limits.epochs) - 1, 1);
        const double r = radius * std::pow(rule.last_radius / radius, done);
        if constexpr (online) {
            if (rule.shuffle) {
                random.shuffle(order);
            }
            const double rate =
                rule.rate * std::pow(rule.last_rate / rule.rate, done) / detail::heaviest(limits.weights);
            for (const std::size_t row : order) {
                kernel::move_towards(units.all().data(), units.count(), units.inputs(), x[row],
                                     static_cast<T>(rate * limits.weights[row]),
                                     grid.around(units.nearest(x[row]).index, r).data());
            }
        } else {
            grid.smoothed(cells, r).move_to_means(units);
        }
        cells = {units, x, limits.weights};
        return step_result{.value = cells.distance};
    });
}

} // namespace NEURITE_TARGET
} // namespace neurite
