#pragma once

// Training a map (Kohonen 2001). A row pulls on each unit by h = exp(-d² / 2r²), with d the distance on the grid to the
// row's best unit. The radius r shrinks geometrically from the first epoch to the last.

#include <neurite/base/random.hpp>
#include <neurite/classic/epochs.hpp>
#include <neurite/classic/k_means.hpp>
#include <neurite/classic/kohonen_map.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/linear_solve.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numbers>
#include <optional>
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

template <class R>
concept map_rule = std::same_as<R, batch_map> || std::same_as<R, online_map>;

namespace detail {

/// Lays the grid over the plane of the first two principal components, with its longer side along the first.
template <machine_float T, std::size_t Inputs, map_grid Grid>
void lay_on_components(kohonen_map<T, Inputs, Grid>& map, const rows_view<T>& x) {
    const std::size_t n = x.columns;
    auto columns = to_matrix<double>(xt::transpose(x.as_tensor()), "the inputs");
    std::vector<double> means(n);
    for (std::size_t i = 0; i < n; ++i) {
        means[i] = centre({&columns(i, 0), x.count});
    }
    buffer<double> axes{n * n};
    const blas::one_thread calm;
    blas::add_gram(axes.data(), n, columns.data(), x.count, x.count);
    const buffer<double> variances = blas::eigen(axes.data(), n);
    const std::array sides{map.columns(), map.rows()};
    for (std::size_t unit = 0; unit < map.units(); ++unit) {
        const std::array steps{map.cell(unit).column, map.cell(unit).row};
        std::vector<double> w = means;
        for (std::size_t k = 0; k < 2 && k < n; ++k) {
            const std::size_t side = (k == 0) == (sides[0] >= sides[1]) ? 0 : 1;
            const double along =
                (((2 * static_cast<double>(steps.at(side))) + 1) / static_cast<double>(sides.at(side))) - 1;
            const std::span axis{&axes[(n - 1 - k) * n], n};
            const double lead = *std::ranges::max_element(
                axis, {}, [](double v) { return std::abs(v); }); // Libraries differ in its sign.
            const double deviation = std::sqrt(std::abs(variances[n - 1 - k]) / static_cast<double>(x.count));
            kernel::add(w, w, along * std::copysign(std::numbers::sqrt3 * deviation, lead), axis);
        }
        map.codebook().set(unit, std::vector<T>(w.begin(), w.end()).data());
    }
}

/// h for every unit.
template <machine_float T>
class neighbourhood {
public:
    template <machine_float U, std::size_t Inputs, map_grid Grid>
    explicit neighbourhood(const kohonen_map<U, Inputs, Grid>& map) : m_places{map.units(), 2}, m_pull(map.units()) {
        for (std::size_t unit = 0; unit < map.units(); ++unit) {
            const auto [x, y] = Grid::position(map.cell(unit));
            m_places.set(unit, std::array{static_cast<T>(x), static_cast<T>(y)}.data());
        }
    }

    const std::vector<T>& around(std::size_t unit, double radius) {
        m_places.distances(std::array{m_places(unit, 0), m_places(unit, 1)}.data(), m_pull.data());
        kernel::to_responses(m_pull.data(), m_pull.size(), T{0},
                             1 / (std::max<double>(radius, 1e-3) * std::sqrt(2 * std::numbers::ln2)));
        std::ranges::transform(m_pull, m_pull.begin(), [](T h) { return h < T(1e-20) ? T{0} : h; }); // No subnormals.
        return m_pull;
    }

private:
    codebook<T, 2> m_places;
    std::vector<T> m_pull;
};

/// Each unit's sums, spread over its neighbourhood.
inline cell_sums smoothed(const cell_sums& own, neighbourhood<double>& grid, double radius) {
    cell_sums all = own;
    const std::size_t units = own.counts.size();
    for (std::size_t unit = 0; unit < units; ++unit) {
        const std::vector<double>& h = grid.around(unit, radius);
        all.counts[unit] = kernel::dot(h, own.counts);
        for (std::size_t first = 0; first < own.sums.size(); first += units) {
            all.sums[first + unit] = kernel::dot(h.data(), &own.sums[first], units);
        }
    }
    return all;
}

} // namespace detail

/// Trains a map from the weights that it has. The loss is the quantisation error.
template <machine_float T, std::size_t Inputs, map_grid Grid, tensor X, map_rule Rule = batch_map>
report train(kohonen_map<T, Inputs, Grid>& map, const X& inputs, const Rule& rule = {},
             const options& limits = {.epochs = 50}) {
    constexpr bool online = std::same_as<Rule, online_map>;
    const detail::rows<T> x{inputs, "the inputs"};
    auto& units = map.codebook();
    const double radius = rule.radius.value_or(
        std::max<double>(static_cast<double>(std::max<std::size_t>(map.rows(), map.columns())) / 4, rule.last_radius));
    units.require_fits(x);
    detail::require_measurable(x);
    detail::require_plain(limits);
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
        detail::lay_on_components(map, x);
    }
    detail::neighbourhood<std::conditional_t<online, T, double>> grid{map};
    detail::cell_sums cells{units, x};
    auto order = detail::indices(x.count);
    generator random{limits.seed};
    return detail::run_epochs(limits, cells.distance, [&](std::size_t epoch) {
        const double done = static_cast<double>(epoch) / std::max<double>(static_cast<double>(limits.epochs) - 1, 1);
        const double r = radius * std::pow(rule.last_radius / radius, done);
        if constexpr (online) {
            random.shuffle(std::span{order}.first(rule.shuffle ? x.count : 0));
            const auto rate = static_cast<T>(rule.rate * std::pow(rule.last_rate / rule.rate, done));
            for (const std::size_t row : order) {
                kernel::move_towards(units.all().data(), units.count(), units.inputs(), x[row], rate,
                                     grid.around(units.nearest(x[row]).index, r).data());
            }
        } else {
            detail::smoothed(cells, grid, r).move_to_means(units);
        }
        cells = {units, x};
        return step_result{.value = cells.distance};
    });
}

} // namespace neurite
