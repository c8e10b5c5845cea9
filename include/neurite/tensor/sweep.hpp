#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/tensor/blas.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace neurite::detail {

/// Beaton's sweep operator on the Gram matrix of some columns, the last of which is a target. With a set S swept, its
/// block holds minus its inverse, its rows of the last column hold the coefficients, and the last corner holds the sum
/// of the squared residuals.
class swept_gram {
public:
    swept_gram(const double* columns, std::size_t rows, std::size_t n) : swept_gram{n} {
        const blas::one_thread calm;
        blas::add_gram(m_a.data(), n, columns, rows, rows);
        for (std::size_t i = 0; i < n; ++i) {
            m_least[i] = 1e-12 * (*this)(i, i);
            for (std::size_t j = 0; j < i; ++j) {
                m_a[(i * n) + j] = m_a[(j * n) + i];
            }
        }
    }

    double operator()(std::size_t i, std::size_t j) const { return m_a[(i * m_n) + j]; }
    [[nodiscard]] bool swept(std::size_t k) const { return m_swept[k]; }
    [[nodiscard]] std::size_t rank() const {
        return static_cast<std::size_t>(std::count(m_swept.begin(), m_swept.end(), true));
    }

    /// Takes a column out if it is in. Otherwise it brings it in, unless those that are in determine it.
    void sweep(std::size_t k) {
        const double pivot = (*this)(k, k);
        if (!m_swept[k] && !(pivot > m_least[k])) {
            return;
        }
        const std::vector<double> row{&m_a[k * m_n], &m_a[k * m_n] + m_n};
        for (std::size_t i = 0; i < m_n; ++i) {
            for (std::size_t j = 0; j < m_n; ++j) {
                m_a[(i * m_n) + j] -= row[i] / pivot * row[j];
            }
        }
        for (std::size_t i = 0; i < m_n; ++i) {
            m_a[(i * m_n) + k] = m_a[(k * m_n) + i] = (m_swept[k] ? -row[i] : row[i]) / pivot;
        }
        m_a[k * (m_n + 1)] = -1 / pivot;
        m_swept[k] = !m_swept[k];
    }

    /// The sum of the squared residuals if these columns were swept, or its rounding error if that is more.
    [[nodiscard]] double left_after(std::vector<std::size_t> columns) const {
        columns.push_back(m_n - 1);
        swept_gram part{columns.size()};
        for (std::size_t i = 0; i < part.m_n; ++i) {
            part.m_least[i] = m_least[columns[i]];
            part.m_swept[i] = m_swept[columns[i]];
            std::ranges::transform(columns, &part.m_a[i * part.m_n],
                                   [&](std::size_t j) { return (*this)(columns[i], j); });
        }
        for (std::size_t i = 0; i + 1 < part.m_n; ++i) {
            part.sweep(i);
        }
        return std::max<double>({part(part.m_n - 1, part.m_n - 1), m_least.back(), 1e-300});
    }

    /// xᵀ G⁻¹ x over the swept columns, for a row x whose numbers lie `stride` apart.
    [[nodiscard]] double leverage(const double* x, std::size_t stride) const {
        std::vector<double> row(m_n - 1);
        for (std::size_t k = 0; k < row.size(); ++k) {
            row[k] = m_swept[k] ? x[k * stride] : 0;
        }
        double sum = 0;
        for (std::size_t k = 0; k < row.size(); ++k) {
            sum -= row[k] * std::transform_reduce(row.begin(), row.end(), &m_a[k * m_n], 0.0);
        }
        return sum;
    }

private:
    explicit swept_gram(std::size_t n) : m_n{n}, m_a{n * n}, m_least(n), m_swept(n) {}

    std::size_t m_n;
    buffer<double> m_a;
    std::vector<double> m_least;
    std::vector<bool> m_swept;
};

} // namespace neurite::detail
