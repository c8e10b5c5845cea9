#pragma once

// Ridge regression of many columns at several strengths. A ridge bounds the condition number, so the normal equations
// keep more digits than a float holds, and one Gram matrix serves every strength. For exact least squares, or columns
// of unlike sizes, use `solve_linear`.

#include <neurite/base/error.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/linear_solve.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail {

class ridge_path {
public:
    /// There may be no weights.
    ridge_path(const rows_view<double>& x, const rows_view<double>& t, std::span<const double> weights)
        : m_inputs{x.columns}, m_width{x.columns + t.columns}, m_means(m_width), m_gram(m_width * m_width) {
        const linear_rows rows = side_by_side(x, t);
        const auto weight = [&](std::size_t row) { return weights.empty() ? 1 : weights[row]; };
        std::vector<double> values(m_width);
        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            rows.read(row, values.data());
            kernel::add(m_means, m_means, weight(row), values);
            total += weight(row);
        }
        kernel::scale(m_means, 1 / total, m_means);
        std::vector<double> block(m_width * block_rows);
        for (std::size_t first = 0; first < rows.count; first += block_rows) {
            const std::size_t count = std::min<std::size_t>(block_rows, rows.count - first);
            for (std::size_t row = 0; row < count; ++row) {
                rows.read(first + row, values.data());
                const double root = std::sqrt(weight(first + row));
                for (std::size_t k = 0; k < m_width; ++k) {
                    block[(k * block_rows) + row] = root * (values[k] - m_means[k]);
                }
            }
            blas::add_gram(m_gram.data(), m_width, block.data(), count, block_rows);
        }
    }

    /// Of the inputs and then the targets.
    [[nodiscard]] const std::vector<double>& means() const { return m_means; }
    /// The weighted sum of the products of two of those columns, each less its mean.
    [[nodiscard]] double product(std::size_t i, std::size_t j) const {
        return m_gram[i < j ? (i * m_width) + j : (j * m_width) + i];
    }

    /// The weights as `solve_linear` gives them with this ridge.
    [[nodiscard]] matrix<double> solve(double ridge) const {
        const std::size_t targets = m_width - m_inputs;
        std::vector<double> factor(m_inputs * m_inputs);
        for (std::size_t k = 0; k < m_inputs; ++k) {
            std::copy_n(&m_gram[k * m_width], m_inputs, &factor[k * m_inputs]);
            factor[k * (m_inputs + 1)] += ridge;
        }
        require(blas::factor(factor.data(), m_inputs), "a ridge of ", ridge, " is too weak for these columns");
        auto w = make_matrix<double>(m_inputs + 1, targets);
        std::vector<double> column(m_inputs);
        for (std::size_t j = 0; j < targets; ++j) {
            for (std::size_t k = 0; k < m_inputs; ++k) {
                column[k] = m_gram[(k * m_width) + m_inputs + j];
            }
            blas::solve(factor.data(), m_inputs, column.data());
            for (std::size_t k = 0; k < m_inputs; ++k) {
                w.data()[(k * targets) + j] = column[k];
            }
            w.data()[(m_inputs * targets) + j] = m_means[m_inputs + j] - kernel::dot(column, m_means);
        }
        return w;
    }

private:
    static constexpr std::size_t block_rows = 200;

    std::size_t m_inputs;
    std::size_t m_width;
    std::vector<double> m_means;
    /// Of the centred inputs and then targets.
    std::vector<double> m_gram;
};

} // namespace neurite::detail
