#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/base/target.hpp>
#include <neurite/classic/codebook.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <numbers>
#include <span>
#include <string>
#include <vector>

namespace neurite {

/// A unit's place on a map, counted from 0.
struct map_cell {
    std::size_t row = 0;
    std::size_t column = 0;

    friend bool operator==(const map_cell&, const map_cell&) = default;
};

/// Where each cell lies in the plane, as x and y. Neighbours are 1 apart.
template <class G>
concept map_grid = requires(map_cell cell) {
    { G::name } -> std::convertible_to<std::string>;
    { G::position(cell) } -> std::same_as<std::array<double, 2>>;
};

/// Each unit has four neighbours.
struct rectangular {
    static constexpr const char* name = "rectangular";
    NEURITE_TAGGED static std::array<double, 2> position(map_cell at) {
        return {static_cast<double>(at.column), static_cast<double>(at.row)};
    }
};

/// Each unit has six. The odd rows lie half a step to the right.
struct hexagonal {
    static constexpr const char* name = "hexagonal";
    NEURITE_TAGGED static std::array<double, 2> position(map_cell at) {
        return {static_cast<double>(at.column) + (at.row % 2 == 0 ? 0 : 0.5),
                static_cast<double>(at.row) * std::numbers::sqrt3 / 2};
    }
};

/// A self-organising map (Kohonen 1982). Its units are numbered by rows. With one row, it clusters.
template <machine_float T = float, std::size_t Inputs = dynamic, map_grid Grid = rectangular>
class kohonen_map {
public:
    static constexpr std::size_t max_units = 1'000'000;

    /// Its weights are zero, and training starts such a map on the data's principal components.
    /// @throws error unless there are from 1 to `max_units` units, and the number of inputs is known.
    NEURITE_TAGGED kohonen_map(std::size_t rows, std::size_t columns, std::size_t inputs = Inputs)
        : m_columns{columns} {
        detail::require(rows >= 1 && columns >= 1 && rows <= max_units / columns, "a map may have from 1 to ",
                        max_units, " units, but ", rows, " × ", columns, " were asked for");
        m_units = {rows * columns, inputs};
    }

    explicit kohonen_map(unloaded /*tag*/) {}

    /// The height of the grid.
    [[nodiscard]] std::size_t rows() const { return units() / m_columns; }
    /// The width of the grid.
    [[nodiscard]] std::size_t columns() const { return m_columns; }
    /// Rows times columns.
    [[nodiscard]] std::size_t units() const { return m_units.count(); }
    /// The length of a sample.
    [[nodiscard]] std::size_t inputs() const { return m_units.inputs(); }
    /// Where the unit of this number lies.
    [[nodiscard]] map_cell cell(std::size_t unit) const { return {unit / m_columns, unit % m_columns}; }

    /// An assignable view, units × inputs.
    [[nodiscard]] auto weights() & { return m_units.view(); }
    [[nodiscard]] auto weights() const& { return m_units.view(); }
    void weights() && = delete;

    /// @private
    [[nodiscard]] detail::codebook<T, Inputs>& codebook() { return m_units; }

    /// The cell whose weights are nearest to a sample. With static inputs it does not allocate.
    /// @throws error if the sample has the wrong length or is not finite. So do the functions of rows below.
    template <sample S>
    [[nodiscard]] NEURITE_TAGGED map_cell best_unit(const S& x) const {
        return cell(m_units.nearest_to(x));
    }
    template <std::size_t N>
    [[nodiscard]] NEURITE_TAGGED map_cell best_unit(const T (&x)[N]) const {
        return best_unit(std::span{x});
    }

    /// The number of each row's best unit, which is its cluster.
    template <rows_argument E>
    [[nodiscard]] NEURITE_TAGGED xt::xtensor<std::size_t, 1> best_units(const E& samples) const {
        auto found = detail::make_tensor<xt::xtensor<std::size_t, 1>>(detail::shape_of(samples, "the inputs")[0]);
        mean_over(samples,
                  [&, row = std::size_t{0}](const T* x) mutable { return found(row++) = m_units.nearest(x).index; });
        return found;
    }

    /// The mean distance from a row to its best unit.
    template <rows_argument E>
    [[nodiscard]] NEURITE_TAGGED double quantisation_error(const E& samples) const {
        return mean_over(samples, [&](const T* x) { return std::sqrt(m_units.nearest(x).squared_distance); });
    }

    /// The share of rows whose two best units are not neighbours.
    template <rows_argument E>
    [[nodiscard]] NEURITE_TAGGED double topographic_error(const E& samples) const {
        std::vector<T> squares(units());
        return mean_over(samples, [&](const T* x) {
            const std::size_t best = m_units.nearest(x).index;
            m_units.distances(x, squares.data());
            squares[best] = (std::numeric_limits<T>::max)();
            return !touch(best, static_cast<std::size_t>(std::ranges::min_element(squares) - squares.begin()));
        });
    }

    /// How many rows each cell is best for.
    template <rows_argument E>
    [[nodiscard]] NEURITE_TAGGED matrix<std::size_t> hits(const E& samples) const {
        auto counts = detail::make_matrix<std::size_t>(rows(), columns());
        counts.fill(0);
        mean_over(samples, [&](const T* x) { return ++counts.data()[m_units.nearest(x).index]; });
        return counts;
    }

    /// Each cell's mean distance to its neighbours' weights. Ridges in it part the clusters.
    [[nodiscard]] NEURITE_TAGGED matrix<double> u_matrix() const {
        auto heights = detail::make_matrix<double>(rows(), columns());
        for (std::size_t unit = 0; unit < units(); ++unit) {
            double sum = 0;
            double count = 0;
            for (const std::size_t other : neighbours(unit)) {
                sum += std::sqrt(
                    kernel::squared_distance<T>(&m_units.all()[other], units(), inputs(), m_units.point(unit).data()));
                ++count;
            }
            heights.data()[unit] = sum / std::max<double>(count, 1);
        }
        return heights;
    }

    static constexpr const char* kind = "kohonen_map";

    static void fields(auto& self, auto visit) {
        visit("grid", self.m_grid);
        visit("columns", self.m_columns);
        visit("units", self.m_units);
    }

    NEURITE_TAGGED void check() const {
        detail::require(m_grid == Grid::name, "expected a ", Grid::name, " map, but found another");
        detail::require(m_columns > 0 && units() % m_columns == 0, "the units do not fill the map's rows");
    }

private:
    [[nodiscard]] NEURITE_TAGGED bool touch(std::size_t a, std::size_t b) const {
        const auto p = Grid::position(cell(a));
        const auto q = Grid::position(cell(b));
        constexpr double one_step = 1.01; // With room for the rounding of √3.
        return std::hypot(p[0] - q[0], p[1] - q[1]) < one_step;
    }

    [[nodiscard]] NEURITE_TAGGED std::vector<std::size_t> neighbours(std::size_t unit) const {
        const map_cell at = cell(unit);
        const map_cell first{at.row == 0 ? 0 : at.row - 1, at.column == 0 ? 0 : at.column - 1};
        const map_cell end{std::min<std::size_t>(at.row + 2, rows()), std::min<std::size_t>(at.column + 2, columns())};
        std::vector<std::size_t> found;
        for (std::size_t row = first.row; row < end.row; ++row) {
            for (std::size_t column = first.column; column < end.column; ++column) {
                if (const std::size_t other = (row * columns()) + column; other != unit && touch(unit, other)) {
                    found.push_back(other);
                }
            }
        }
        return found;
    }

    template <rows_argument E, std::invocable<const T*> F>
    // NOLINTNEXTLINE(modernize-use-nodiscard): some callers only visit
    NEURITE_TAGGED double mean_over(const E& samples, F f) const {
        const detail::rows<T> x{samples, "the inputs"};
        m_units.require_fits(x);
        double sum = 0;
        for (std::size_t row = 0; row < x.count; ++row) {
            sum += static_cast<double>(f(x[row]));
        }
        return sum / static_cast<double>(x.count);
    }

    std::string m_grid = Grid::name;
    std::size_t m_columns = 1;
    detail::codebook<T, Inputs> m_units;
};

} // namespace neurite
