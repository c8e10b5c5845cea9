#pragma once

// On a map, a row pulls on each unit by h = exp(-d² / 2r²), with d the distance on the grid to the row's best unit.

#include <neurite/base/random.hpp>
#include <neurite/base/target.hpp>
#include <neurite/classic/codebook.hpp>
#include <neurite/classic/k_means.hpp>
#include <neurite/classic/kohonen_map.hpp>
#include <neurite/kernel/distance.hpp>
#include <neurite/kernel/vector.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <numbers>
#include <span>
#include <vector>

namespace neurite::detail::inline NEURITE_TARGET {

/// Replaces each d² by h.
template <machine_float T>
void to_pulls(std::vector<T>& squares, double radius) {
    constexpr double least_radius = 1e-3;              // Already no neighbour is pulled.
    constexpr auto least_pull = static_cast<T>(1e-20); // Less could make subnormal numbers, which are slow.
    const double half_way = std::max<double>(radius, least_radius) * std::sqrt(2 * std::numbers::ln2);
    kernel::to_responses(squares.data(), squares.size(), T{0}, 1 / half_way);
    for (T& pull : squares) {
        pull = pull < least_pull ? T{0} : pull;
    }
}

/// h for every unit, one row at a time.
template <machine_float T>
class neighbourhood {
public:
    template <std::size_t Inputs, map_grid Grid>
    explicit neighbourhood(const kohonen_map<T, Inputs, Grid>& map) : m_places{map.units(), 2}, m_pull(map.units()) {
        for (std::size_t unit = 0; unit < map.units(); ++unit) {
            const auto [x, y] = Grid::position(map.cell(unit));
            m_places.set(unit, std::array{static_cast<T>(x), static_cast<T>(y)}.data());
        }
    }

    const std::vector<T>& around(std::size_t unit, double radius) {
        m_places.distances(std::array{m_places(unit, 0), m_places(unit, 1)}.data(), m_pull.data());
        to_pulls(m_pull, radius);
        return m_pull;
    }

private:
    codebook<T, 2> m_places;
    std::vector<T> m_pull;
};

/// Spreads the sums of all rows over their neighbourhoods at once. h is a factor for x times a factor for y, so the
/// sums are spread first along each line of the grid and then across the lines. Only units that have rows are read.
class grid_smoother {
public:
    template <machine_float T, std::size_t Inputs, map_grid Grid>
    explicit grid_smoother(const kohonen_map<T, Inputs, Grid>& map) {
        for (std::size_t unit = 0; unit < map.units(); ++unit) {
            m_places.push_back(Grid::position(map.cell(unit)));
            m_units_at_x[m_places.back()[0]].push_back(unit);
        }
    }

    [[nodiscard]] cell_sums smoothed(const cell_sums& own, double radius) const {
        const sources from = sources_in(own);
        const std::size_t units = own.counts.size();
        cell_sums all = own;
        std::vector<double> pulls;
        std::vector<double> on_lines(from.channels * from.ys.size());
        std::vector<double> total(from.channels);
        for (const auto& [x, units_here] : m_units_at_x) {
            pulls_on(x, from.xs, radius, pulls);
            kernel::clear(on_lines);
            add_weighted(from.values, from.channels, pulls, from.lines, on_lines);
            for (const std::size_t unit : units_here) {
                pulls_on(m_places[unit][1], from.ys, radius, pulls);
                kernel::clear(total);
                add_weighted(on_lines, from.channels, pulls, {}, total);
                all.counts[unit] = total[0];
                for (std::size_t channel = 1; channel < from.channels; ++channel) {
                    all.sums[((channel - 1) * units) + unit] = total[channel];
                }
            }
        }
        return all;
    }

private:
    /// The units that have rows, and the lines of equal y that they lie on.
    struct sources {
        std::size_t channels = 0;
        std::vector<double> values; ///< for each unit, its count and then its sums
        std::vector<double> xs;
        std::vector<std::size_t> lines;
        std::vector<double> ys; ///< for each line
    };

    [[nodiscard]] sources sources_in(const cell_sums& own) const {
        const std::size_t units = own.counts.size();
        sources found;
        found.channels = own.origin.size() + 1;
        std::map<double, std::size_t> line_at_y;
        for (std::size_t unit = 0; unit < units; ++unit) {
            if (own.counts[unit] == 0) {
                continue;
            }
            const auto [x, y] = m_places[unit];
            if (line_at_y.emplace(y, found.ys.size()).second) {
                found.ys.push_back(y);
            }
            found.xs.push_back(x);
            found.lines.push_back(line_at_y[y]);
            found.values.push_back(own.counts[unit]);
            for (std::size_t k = unit; k < own.sums.size(); k += units) {
                found.values.push_back(own.sums[k]);
            }
        }
        return found;
    }

    static void pulls_on(double here, const std::vector<double>& others, double radius, std::vector<double>& pulls) {
        pulls.resize(others.size());
        for (std::size_t k = 0; k < others.size(); ++k) {
            pulls[k] = (others[k] - here) * (others[k] - here);
        }
        to_pulls(pulls, radius);
    }

    /// Adds each row of `from`, times its pull, to the row of `to` that `places` gives, or to the first if it is empty.
    static void add_weighted(const std::vector<double>& from, std::size_t width, const std::vector<double>& pulls,
                             std::span<const std::size_t> places, std::vector<double>& to) {
        for (std::size_t row = 0; row < pulls.size(); ++row) {
            const double pull = pulls[row];
            if (pull == 0) {
                continue;
            }
            double* const sum = &to[places.empty() ? 0 : places[row] * width];
            const double* const values = &from[row * width];
            for (std::size_t k = 0; k < width; ++k) {
                sum[k] += pull * values[k];
            }
        }
    }

    std::vector<std::array<double, 2>> m_places;
    std::map<double, std::vector<std::size_t>> m_units_at_x;
};

} // namespace neurite::detail::inline NEURITE_TARGET
