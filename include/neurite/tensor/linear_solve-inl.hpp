#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/linear_solve.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace neurite::detail {

inline namespace NEURITE_TARGET {

/// Calls `visit(values, weight)` for each row that has any weight.
template <class Visit>
void for_each_weighted(const linear_rows& rows, std::span<const double> weights, Visit visit) {
    std::vector<double> values(rows.inputs + rows.targets);
    for (std::size_t row = 0; row < rows.count; ++row) {
        if (const double weight = weights.empty() ? 1 : weights[row]; weight > 0) {
            rows.read(row, values.data());
            visit(values, weight);
        }
    }
}

/// Finds each column's mean, and as its unit a power of two near its range, by which to divide rounds nothing.
inline reduced_columns measure_columns(const linear_rows& rows, const linear_problem& kind) {
    const std::size_t width = rows.inputs + rows.targets;
    std::vector<double> first(width); // Measured from here, a constant becomes exactly zero.
    std::vector<double> sums(width);
    std::vector<double> ranges(width);
    double total = 0;
    for_each_weighted(rows, kind.weights, [&](const std::vector<double>& values, double weight) {
        if (kind.biased && total == 0) {
            first = values;
        }
        total += weight;
        for (std::size_t k = 0; k < width; ++k) {
            sums[k] += weight * (values[k] - first[k]);
            ranges[k] = std::max<double>(ranges[k], std::abs(values[k] - first[k]));
        }
    });
    reduced_columns measured;
    for (std::size_t k = 0; k < width; ++k) {
        const double size = std::max<double>(ranges[k], k < rows.inputs ? std::sqrt(kind.ridge) : 0);
        measured.means.push_back(kind.biased ? first[k] + (sums[k] / total) : 0);
        require(is_finite(size) && is_finite(measured.means[k]), "the range of a column overflows: scale the data");
        measured.units.push_back(size > 0 ? std::ldexp(1.0, std::ilogb(size)) : 1);
    }
    return measured;
}

/// Takes in rows, and whenever its room is full puts in their place the triangle R that has the same products.
class row_stack {
public:
    row_stack(std::size_t rows, std::size_t width)
        : m_width{width}, m_room{std::min<std::size_t>(rows, width + std::max<std::size_t>(width, least_block))},
          m_values{m_room * width} {}

    /// Adds the row whose value in column k is `value(k)`.
    template <class Value>
    void push(Value value) {
        if (m_height == m_room) {
            compact();
        }
        for (std::size_t k = 0; k < m_width; ++k) {
            m_values[(k * m_room) + m_height] = value(k);
        }
        ++m_height;
    }

    void move_into(reduced_columns& reduced) {
        compact();
        reduced.height = m_height;
        reduced.values = buffer<double>{m_height * m_width};
        for (std::size_t k = 0; k < m_width; ++k) {
            std::copy_n(&m_values[k * m_room], m_height, reduced[k].data());
        }
    }

private:
    /// Enough new rows that factoring the triangle again with them costs little more.
    static constexpr std::size_t least_block = 500;

    void compact() {
        if (m_height > m_width) {
            blas::triangularise(m_values.data(), m_height, m_width, m_room);
            m_height = m_width;
        }
    }

    std::size_t m_width;
    std::size_t m_room;
    std::size_t m_height = 0;
    buffer<double> m_values;
};

/// Divides by the length, and returns it. A column of zeros stays, and gives 1.
inline double normalise_column(std::span<double> column) {
    double squares = 0;
    for (const double value : column) {
        squares += value * value;
    }
    const double length = squares > 0 ? std::sqrt(squares) : 1;
    for (double& value : column) {
        value /= length;
    }
    return length;
}

} // namespace NEURITE_TARGET

NEURITE_TAGGED_API linear_rows side_by_side(const rows_view<double>& x, const rows_view<double>& t) {
    return {x.count, x.columns, t.columns, [x, t](std::size_t row, double* to) {
                std::copy_n(t[row], t.columns, std::copy_n(x[row], x.columns, to));
            }};
}

NEURITE_TAGGED_API reduced_columns reduce(const linear_rows& rows, const linear_problem& kind) {
    const blas::one_thread single_threaded;
    const std::size_t width = rows.inputs + rows.targets;
    const std::size_t ridge_rows = kind.ridge > 0 ? rows.inputs : 0;
    reduced_columns reduced = measure_columns(rows, kind);
    row_stack stack{rows.count + ridge_rows, width};
    for_each_weighted(rows, kind.weights, [&](const std::vector<double>& values, double weight) {
        const double root = std::sqrt(weight);
        stack.push([&](std::size_t k) { return (values[k] - reduced.means[k]) / reduced.units[k] * root; });
    });
    for (std::size_t i = 0; i < ridge_rows; ++i) {
        stack.push([&](std::size_t k) { return k == i ? std::sqrt(kind.ridge) / reduced.units[k] : 0; });
    }
    stack.move_into(reduced);
    for (std::size_t k = 0; k < width; ++k) {
        reduced.units[k] *= normalise_column(reduced[k]);
        require(is_finite(reduced.units[k]), "the range of a column overflows: scale the data");
    }
    return reduced;
}

inline namespace NEURITE_TARGET {

/// With more columns than rows, a ridge λ is added as columns: the shortest solution of [X, √λ I] (w, r) = t has the
/// least |X w - t|² + λ |w|². For that, all the inputs must have one unit.
inline buffer<double> with_ridge_columns(reduced_columns& reduced, std::size_t inputs, double ridge) {
    const std::size_t height = reduced.height;
    const double common =
        std::max<double>(*std::max_element(reduced.units.data(), &reduced.units[inputs]), std::sqrt(ridge));
    buffer<double> widened{height * (inputs + height)};
    for (std::size_t i = 0; i < inputs; ++i) {
        for (std::size_t row = 0; row < height; ++row) {
            widened[(i * height) + row] = reduced[i][row] * (reduced.units[i] / common);
        }
        reduced.units[i] = common;
    }
    for (std::size_t row = 0; row < height; ++row) {
        widened[((inputs + row) * height) + row] = std::sqrt(ridge) / common;
    }
    return widened;
}

inline matrix<double> solve_once(const linear_rows& rows, const linear_problem& kind) {
    const std::size_t n = rows.inputs;
    const bool ridge_as_columns = kind.ridge > 0 && n > rows.count;
    linear_problem as_rows = kind;
    as_rows.ridge = ridge_as_columns ? 0 : kind.ridge;
    reduced_columns reduced = reduce(rows, as_rows);

    const std::size_t unknowns = n + (ridge_as_columns ? reduced.height : 0);
    const std::size_t room = std::max<std::size_t>(reduced.height, unknowns);
    buffer<double> solutions{room * rows.targets};
    for (std::size_t j = 0; j < rows.targets; ++j) {
        std::copy_n(reduced[n + j].data(), reduced.height, &solutions[j * room]);
    }
    if (ridge_as_columns) {
        reduced.values = with_ridge_columns(reduced, n, kind.ridge);
    }
    if (n > 0) {
        constexpr double margin = 4;
        const double own_rounding =
            std::numeric_limits<double>::epsilon() * std::sqrt(static_cast<double>(rows.count + n));
        const blas::one_thread single_threaded;
        blas::minimum_norm(reduced.values.data(), reduced.height, unknowns, solutions.data(), rows.targets,
                           margin * std::max<double>(kind.rounding, own_rounding));
    }

    auto w = make_matrix<double>(n + (kind.biased ? 1 : 0), rows.targets);
    for (std::size_t j = 0; j < rows.targets; ++j) {
        long double bias = reduced.means[n + j];
        for (std::size_t i = 0; i < n; ++i) {
            double& weight = w.data()[(i * rows.targets) + j];
            weight = solutions[(j * room) + i] * reduced.units[n + j] / reduced.units[i];
            bias -= static_cast<long double>(weight) * reduced.means[i];
        }
        if (kind.biased) {
            w.data()[(n * rows.targets) + j] = static_cast<double>(bias);
        }
    }
    require(first_non_finite(w.data(), w.size()) == w.size(), "the solution overflows: scale the data");
    return w;
}

} // namespace NEURITE_TARGET

NEURITE_TAGGED_API double linear_residual(const matrix<double>& w, const double* row, std::size_t inputs,
                                          std::size_t j) {
    const rows_view<double> weights = rows_of(w);
    long double rest = row[inputs + j];
    for (std::size_t i = 0; i < weights.count; ++i) {
        rest -= static_cast<long double>(weights[i][j]) * (i < inputs ? row[i] : 1);
    }
    return static_cast<double>(rest);
}

NEURITE_TAGGED_API matrix<double> linear_residuals(const rows_view<double>& x, const rows_view<double>& t,
                                                   const matrix<double>& w) {
    auto left = make_matrix<double>(t.count, t.columns);
    double* to = left.data();
    for_each_weighted(side_by_side(x, t), {}, [&](const std::vector<double>& values, double /*weight*/) {
        for (std::size_t j = 0; j < t.columns; ++j) {
            *to++ = linear_residual(w, values.data(), x.columns, j);
        }
    });
    return left;
}

NEURITE_TAGGED_API matrix<double> solve_linear(const linear_rows& rows, const linear_problem& kind) {
    matrix<double> w = solve_once(rows, kind);
    if (kind.refined && kind.ridge == 0) {
        const auto read_residuals = [&](std::size_t row, double* to) {
            rows.read(row, to);
            for (std::size_t j = 0; j < rows.targets; ++j) {
                to[rows.inputs + j] = linear_residual(w, to, rows.inputs, j);
            }
        };
        const matrix<double> more = solve_once({rows.count, rows.inputs, rows.targets, read_residuals}, kind);
        for (std::size_t k = 0; k < w.size(); ++k) {
            w.data()[k] += more.data()[k];
        }
    }
    return w;
}

} // namespace neurite::detail
