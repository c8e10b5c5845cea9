#pragma once

// Orthogonal least squares (Chen, Cowan and Grant 1991): of some candidate centres, take next the one that explains
// most of what is left of the targets. The search works on their Gram matrix, so its memory does not grow with the
// rows. The weights of those that it takes come from `solve_linear`.

#include <neurite/base/target.hpp>
#include <neurite/classic/rbf_interpolation.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/linear_solve.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::inline NEURITE_TARGET {

class centre_selection {
public:
    centre_selection(const rbf_problem& given, const codebook<double, dynamic>& candidates, double spread)
        : m_given{given}, m_candidates{candidates}, m_spread{spread}, m_count{candidates.count()},
          m_n{m_count + given.t.columns + 1}, m_errors{static_cast<double>(given.t.size())}, m_gram{m_n * m_n},
          m_left(m_n), m_least(m_n), m_ridges(m_n), m_cross(m_count * given.t.columns) {
        matrix<double> targets = transposed(given.t);
        for (std::size_t j = 0; j < outputs(); ++j) {
            m_means.push_back(centre({&targets(j, 0), given.t.count}));
        }
        accumulate(given);
        // Wide units are nearly alike. Without a ridge above the rounding, huge weights would seem to cancel any error.
        const double least_ridge = std::max<double>(gram_rounding, std::pow(8 * given.rounding, 2));
        for (std::size_t k = 0; k < m_n; ++k) {
            m_ridges[k] = k < m_count ? given.ridge + (least_ridge * gram(k, k)) : 0;
            m_gram[k * (m_n + 1)] += m_ridges[k];
            m_left[k] = gram(k, k);
            m_least[k] = 10 * std::max<double>(given.rounding, gram_rounding) * m_left[k];
        }
        for (std::size_t k = 0; k < m_cross.size(); ++k) {
            m_cross[k] = gram(k / outputs(), m_count + (k % outputs()));
        }
        take(m_n - 1);
    }

    [[nodiscard]] std::size_t chosen() const { return m_order.size() - 1; }

    /// The mean squared error, with any ridge's penalty.
    [[nodiscard]] double loss() const {
        double sum = 0;
        for (std::size_t k = m_count; k + 1 < m_n; ++k) {
            sum += std::max<double>(m_left[k], least_loss * gram(k, k));
        }
        return sum / m_errors;
    }

    /// Takes the best candidate, unless those that were taken determine all the others.
    bool grow() {
        std::size_t best = m_count;
        double most = -1;
        for (std::size_t k = 0; k < m_count; ++k) {
            if (!(m_left[k] > m_least[k])) {
                continue;
            }
            const double* const c = &m_cross[k * outputs()];
            if (const double gain = kernel::dot(c, c, outputs()) / m_left[k]; gain > most) {
                best = k;
                most = gain;
            }
        }
        if (best < m_count) {
            take(best);
        }
        return best < m_count;
    }

    /// The first `used` centres that were taken, and then others with weights of zero up to `count` in all.
    [[nodiscard]] rbf_solution solution(std::size_t used, std::size_t count) const {
        rbf_solution made{{count, m_candidates.inputs()}, m_spread, make_matrix<double>(count + 1, outputs())};
        made.weights.fill(0);
        std::vector<std::size_t> places{m_order.begin() + 1, m_order.end()};
        std::ranges::copy_if(indices(m_count), std::back_inserter(places),
                             [&](std::size_t k) { return std::ranges::count(m_order, k) == 0; });
        for (std::size_t k = 0; k < count; ++k) {
            made.centres.set(k, m_candidates.point(places[k % m_count]).data());
        }
        solve_outputs(made, used);
        return made;
    }

private:
    /// Relative to a column's square, what summing its products leaves uncertain.
    static constexpr double gram_rounding = 1e-13;
    /// The least share of a target's squares that subtraction can be trusted to leave.
    static constexpr double least_loss = 1e-15;

    /// Each unit's response is divided by the root of its own ridge, so that one ridge of 1 serves them all.
    void solve_outputs(rbf_solution& made, std::size_t used) const {
        const std::size_t count = made.centres.count();
        std::vector<double> gains(used);
        for (std::size_t k = 0; k < used; ++k) {
            gains[k] = 1 / std::sqrt(m_ridges[m_order[k + 1]]);
        }
        std::vector<double> responses(count);
        const auto read = [&](std::size_t row, double* to) {
            respond(made.centres, m_given.x[row], m_spread, responses.data());
            to = std::transform(gains.begin(), gains.end(), responses.begin(), to, std::multiplies{});
            std::copy_n(m_given.t[row], outputs(), to);
        };
        const matrix<double> w = solve_linear({m_given.x.count, used, outputs(), read}, {.ridge = 1});
        for (std::size_t j = 0; j < outputs(); ++j) {
            for (std::size_t k = 0; k < used; ++k) {
                made.weights(k, j) = gains[k] * w(k, j);
            }
            made.weights(count, j) = w(used, j);
        }
    }

    [[nodiscard]] std::size_t outputs() const { return m_n - m_count - 1; }
    [[nodiscard]] double gram(std::size_t i, std::size_t j) const {
        return i < j ? m_gram[(i * m_n) + j] : m_gram[(j * m_n) + i];
    }

    /// The columns are the candidates' responses, the centred targets, and ones for the bias.
    void accumulate(const rbf_problem& given) {
        constexpr std::size_t block = 128;
        buffer<double> columns{block * m_n};
        std::vector<double> line(m_n, 1.0);
        for (std::size_t first = 0; first < given.x.count; first += block) {
            const std::size_t rows = std::min<std::size_t>(block, given.x.count - first);
            for (std::size_t row = 0; row < rows; ++row) {
                respond(m_candidates, given.x[first + row], m_spread, line.data());
                std::transform(given.t[first + row], given.t[first + row + 1], m_means.begin(), &line[m_count],
                               std::minus{});
                for (std::size_t k = 0; k < m_n; ++k) {
                    columns[(k * block) + row] = line[k];
                }
            }
            blas::add_gram(m_gram.data(), m_n, columns.data(), rows, block);
        }
    }

    /// One step of Cholesky's factorisation, which makes every column orthogonal to this one.
    void take(std::size_t pivot) {
        std::vector<double> q(m_n);
        std::ranges::transform(indices(m_n), q.begin(), [&](std::size_t k) { return gram(k, pivot); });
        for (const auto& earlier : m_factor) {
            kernel::add(q, q, -earlier[pivot], earlier);
        }
        kernel::scale(q, 1 / std::sqrt(m_left[pivot]), q);
        for (std::size_t k = 0; k < m_n; ++k) {
            m_left[k] = k == pivot ? 0 : m_left[k] - (q[k] * q[k]);
        }
        for (std::size_t k = 0; k < m_cross.size(); ++k) {
            m_cross[k] -= q[k / outputs()] * q[m_count + (k % outputs())];
        }
        m_order.push_back(pivot);
        m_factor.push_back(std::move(q));
    }

    rbf_problem m_given;
    const codebook<double, dynamic>& m_candidates;
    double m_spread;
    std::size_t m_count;
    std::size_t m_n;
    double m_errors;
    buffer<double> m_gram;
    /// Each column's squared length apart from those taken, and the least that is more than rounding.
    std::vector<double> m_left;
    std::vector<double> m_least;
    std::vector<double> m_ridges;
    /// The same part of each candidate, times each target.
    std::vector<double> m_cross;
    std::vector<double> m_means;
    std::vector<std::size_t> m_order;
    std::vector<std::vector<double>> m_factor;
};

} // namespace neurite::detail::inline NEURITE_TARGET
