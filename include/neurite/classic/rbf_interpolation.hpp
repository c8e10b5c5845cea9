#pragma once

// A centre on every row: Φ w = t, where Φ holds each centre's response to each other.

#include <neurite/base/target.hpp>
#include <neurite/classic/codebook.hpp>
#include <neurite/classic/spread.hpp>
#include <neurite/data/split.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/linear_solve.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace neurite::detail::inline NEURITE_TARGET {

/// An RBF network in double, whatever type it will have.
struct rbf_solution {
    codebook<double, dynamic> centres;
    double spread = 1;
    /// A row for each centre, and then the biases.
    matrix<double> weights;
};

/// What the solvers share. `rounding` is that of the scalar which will hold the result.
struct rbf_problem {
    rows_view<double> x;
    rows_view<double> t;
    double ridge = 0;
    double rounding = 0;
};

/// Each centre's response to a row.
inline void respond(const codebook<double, dynamic>& centres, const double* x, double spread, double* responses) {
    constexpr double least = 1e-30; // Products of less would be subnormal numbers, which are slow.
    centres.distances(x, responses);
    kernel::to_responses(responses, centres.count(), 0.0, 1 / spread);
    std::replace_if(responses, responses + centres.count(), [](double each) { return each < least; }, 0.0);
}

class interpolation {
public:
    interpolation(const rbf_problem& given, double spread) : m_n{given.x.count}, m_factor{m_n * m_n} {
        solution = {{given.x, indices(m_n)}, spread, make_matrix<double>(m_n + 1, given.t.columns)};
        // Wide units are alike to within rounding. Raising the diagonal by as much keeps the weights from growing huge.
        double jitter = given.rounding * std::sqrt(static_cast<double>(m_n));
        while (!factor(given, given.ridge + jitter)) {
            jitter *= 10;
        }
        std::vector<double> w(m_n);
        for (std::size_t j = 0; j < given.t.columns; ++j) {
            std::ranges::transform(indices(m_n), w.begin(), [&](std::size_t row) { return given.t[row][j]; });
            solution.weights(m_n, j) = centre(w);
            const double size = kernel::norm(w) / std::sqrt(static_cast<double>(m_n));
            blas::solve(m_factor.data(), m_n, w.data());
            for (std::size_t row = 0; row < m_n; ++row) {
                solution.weights(row, j) = w[row];
            }
            // A row's target is missed by the rounding of the whole sum, and by the jitter times the row's own weight.
            const double missed = kernel::norm(w) * (given.rounding + (jitter / std::sqrt(static_cast<double>(m_n))));
            passes_through = passes_through && missed <= size * std::sqrt(given.rounding) * slack;
        }
    }

    rbf_solution solution;
    /// Whether the weights are small enough for the outputs to meet the targets to half their digits.
    bool passes_through = true;

    /// The sum of the squared errors at each row when it is left out, which are w / diag(Φ⁻¹) (Rippa 1999).
    double left_out_error() && {
        blas::invert_factor(m_factor.data(), m_n);
        double sum = 0;
        for (std::size_t k = 0; k < m_n; ++k) {
            const double* const column = &m_factor[k * (m_n + 1)];
            const double* const w = &solution.weights(k, 0);
            sum += kernel::dot(w, w, solution.weights.shape()[1]) / std::pow(kernel::dot(column, column, m_n - k), 2);
        }
        return sum;
    }

private:
    /// The estimate of what is missed is a bound, and a few times the truth.
    static constexpr double slack = 2;

    bool factor(const rbf_problem& given, double ridge) {
        for (std::size_t k = 0; k < m_n; ++k) {
            respond(solution.centres, given.x[k], solution.spread, &m_factor[k * m_n]);
            m_factor[k * (m_n + 1)] = 1 + ridge;
        }
        return blas::factor(m_factor.data(), m_n);
    }

    std::size_t m_n;
    buffer<double> m_factor;
};

/// The distinct rows of the inputs, each with the mean of its targets.
inline std::array<matrix<double>, 2> merged_duplicates(const rbf_problem& given) {
    std::map<std::vector<double>, std::size_t> places;
    std::vector<std::size_t> firsts;
    std::vector<double> counts;
    matrix<double> means = take_rows(given.t, indices(given.t.count));
    for (std::size_t row = 0; row < given.x.count; ++row) {
        const auto [at, fresh] = places.emplace(std::vector<double>{given.x[row], given.x[row + 1]}, firsts.size());
        if (fresh) {
            firsts.push_back(row);
            counts.push_back(0);
        }
        const double count = ++counts[at->second];
        for (std::size_t j = 0; j < given.t.columns; ++j) {
            double& mean = means(firsts[at->second], j);
            mean += (given.t[row][j] - mean) / count;
        }
    }
    return {take_rows(given.x, firsts), take_rows(rows_of(means), firsts)};
}

/// The spread is chosen on the 400 rows around one, which are as dense as all, and narrowed if all prove to need it.
inline rbf_solution interpolate(const rbf_problem& given, std::optional<double> spread, seed start) {
    const auto [x, t] = merged_duplicates(given);
    const rbf_problem all{rows_of(x), rows_of(t), given.ridge, given.rounding};
    if (spread) {
        return interpolation{all, *spread}.solution;
    }
    auto close = indices(all.x.count);
    std::vector<double> squares(close.size());
    codebook<double, dynamic>{all.x, close}.distances(all.x[generator{start}.below(close.size())], squares.data());
    constexpr std::size_t most_close = 400;
    std::ranges::stable_sort(close, {}, [&](std::size_t row) { return squares[row]; });
    close.resize(std::min<std::size_t>(close.size(), most_close));
    const matrix<double> near_x = take_rows(all.x, close);
    const matrix<double> near_t = take_rows(all.t, close);
    const auto [gap, extent] = spacing_of(codebook<double, dynamic>{all.x, close});
    double chosen = best_spread(gap / 2, extent, [&](double trial) {
        interpolation made{{rows_of(near_x), rows_of(near_t), given.ridge, given.rounding}, trial};
        return made.passes_through ? std::move(made).left_out_error() : (std::numeric_limits<double>::max)();
    });
    constexpr int most_tries = 12;
    constexpr double narrowing =
        1.15; // Raised to the number of tries, so that the last have a ten-thousandth of the spread.
    for (int tries = 1;; ++tries) {
        if (interpolation made{all, chosen}; made.passes_through || tries == most_tries) {
            return std::move(made.solution);
        }
        chosen /= std::pow(narrowing, tries);
    }
}

} // namespace neurite::detail::inline NEURITE_TARGET
