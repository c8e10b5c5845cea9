#pragma once

// Orthogonal least squares (Chen, Cowan and Grant 1991): of some candidate centres, take next the one that explains
// most of what is left of the targets. It works on their Gram matrix, so its memory does not grow with the rows.

#include <neurite/classic/rbf_interpolation.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/tensor/blas.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail {

class centre_selection {
public:
    centre_selection(const rbf_problem& given, const codebook<double, dynamic>& candidates, double spread)
        : m_candidates{candidates}, m_spread{spread}, m_count{candidates.count()}, m_n{m_count + given.t.columns + 1},
          m_errors{static_cast<double>(given.t.size())}, m_gram{m_n * m_n}, m_left(m_n), m_least(m_n),
          m_cross(m_count * given.t.columns) {
        const auto standard = scaling::standard(given.t.as_tensor());
        for (const column_scale& each : standard.columns()) {
            m_means.push_back(each.origin);
        }
        accumulate(given);
        // Wide units are nearly alike. Without a ridge above the rounding, huge weights would seem to cancel any error.
        const double least_ridge = std::max<double>(1e-13, std::pow(8 * given.rounding, 2));
        for (std::size_t k = 0; k < m_n; ++k) {
            m_left[k] = m_gram[k * (m_n + 1)] += k < m_count ? given.ridge + (least_ridge * gram(k, k)) : 0;
            m_least[k] = std::max<double>(given.rounding * 10, 1e-12) * m_left[k];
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
            sum += std::max<double>(m_left[k], 1e-15 * gram(k, k));
        }
        return sum / m_errors;
    }

    /// Takes the best candidate, unless those that were taken determine all the others.
    bool grow() {
        std::size_t best = m_count;
        double most = -1;
        for (std::size_t k = 0; k < m_count; ++k) {
            const double* const c = &m_cross[k * outputs()];
            if (const double gain = m_left[k] > m_least[k] ? kernel::dot(c, c, outputs()) / m_left[k] : -1;
                gain > most) {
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
        std::vector<double> w(used + 1);
        for (std::size_t j = 0; j < outputs(); ++j) {
            for (std::size_t k = used + 1; k-- > 0;) {
                w[k] = m_factor[k][m_count + j];
                for (std::size_t later = k + 1; later <= used; ++later) {
                    w[k] -= m_factor[k][m_order[later]] * w[later];
                }
                w[k] /= m_factor[k][m_order[k]];
                made.weights(k == 0 ? count : k - 1, j) = w[k] + (k == 0 ? m_means[j] : 0);
            }
        }
        return made;
    }

private:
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
                m_candidates.distances(given.x[first + row], line.data());
                kernel::to_responses(line.data(), m_count, 0.0, 1 / m_spread);
                std::transform(given.t[first + row], given.t[first + row + 1], m_means.begin(), &line[m_count],
                               std::minus{});
                for (std::size_t k = 0; k < m_n; ++k) {
                    columns[(k * block) + row] = k < m_count && line[k] < 1e-30 ? 0 : line[k]; // No subnormals.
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

    const codebook<double, dynamic>& m_candidates;
    double m_spread;
    std::size_t m_count;
    std::size_t m_n;
    double m_errors;
    buffer<double> m_gram;
    /// Each column's squared length apart from those taken, and the least that is more than rounding.
    std::vector<double> m_left;
    std::vector<double> m_least;
    /// The same part of each candidate, times each target.
    std::vector<double> m_cross;
    std::vector<double> m_means;
    std::vector<std::size_t> m_order;
    std::vector<std::vector<double>> m_factor;
};

} // namespace neurite::detail
