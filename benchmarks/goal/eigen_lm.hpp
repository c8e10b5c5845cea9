#pragma once

// Levenberg-Marquardt written by hand in Eigen, for one tanh layer and one linear output.

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include <utility>

namespace by_hand {

class levenberg_marquardt {
public:
    /// The inputs have a row for each sample. The weights are in neurite's order.
    levenberg_marquardt(const Eigen::MatrixXf& inputs, Eigen::VectorXf targets, Eigen::VectorXf weights, int units)
        : m_x(inputs.rows(), inputs.cols() + 1), m_t{std::move(targets)}, m_w{std::move(weights)},
          m_hidden(inputs.rows(), units), m_slope(inputs.rows()), m_j(inputs.rows(), m_w.size()),
          m_jj(m_w.size(), m_w.size()), m_factor{m_w.size()} {
        m_x << inputs, Eigen::VectorXf::Ones(inputs.rows());
        m_loss = evaluate(m_w);
    }

    [[nodiscard]] double loss() const { return m_loss; }

    /// One epoch. It returns false if no step lowers the loss.
    bool step() {
        const Eigen::Index units = m_hidden.cols();
        const Eigen::Index top = units * m_x.cols();
        for (Eigen::Index j = 0; j < units; ++j) {
            m_slope = m_w[top + j] * (1 - m_hidden.col(j).array().square());
            for (Eigen::Index i = 0; i < m_x.cols(); ++i) {
                m_j.col((i * units) + j) = m_slope.cwiseProduct(m_x.col(i));
            }
        }
        m_j.middleCols(top, units) = m_hidden;
        m_j.rightCols<1>().setOnes();
        m_jj.setZero();
        m_jj.selfadjointView<Eigen::Lower>().rankUpdate(m_j.transpose());
        m_je.noalias() = m_j.transpose() * m_e;
        while (m_mu <= 1e10F) {
            m_factor.compute(m_jj + (m_mu * Eigen::MatrixXf::Identity(m_w.size(), m_w.size())));
            if (m_factor.info() == Eigen::Success) {
                m_trial = m_w + m_factor.solve(m_je);
                if (const double loss = evaluate(m_trial); loss < m_loss) {
                    m_w.swap(m_trial);
                    m_loss = loss;
                    m_mu /= 10;
                    return true;
                }
            }
            m_mu *= 10;
        }
        return false;
    }

private:
    double evaluate(const Eigen::VectorXf& w) {
        const Eigen::Index units = m_hidden.cols();
        m_hidden.noalias() = m_x * Eigen::Map<const Eigen::MatrixXf>{w.data(), units, m_x.cols()}.transpose();
        m_hidden = m_hidden.array().tanh();
        m_e = m_t.array() - w[w.size() - 1];
        m_e.noalias() -= m_hidden * w.segment(units * m_x.cols(), units);
        return m_e.squaredNorm() / static_cast<double>(m_e.size());
    }

    Eigen::MatrixXf m_x; // With a column of ones for the biases.
    Eigen::VectorXf m_t;
    Eigen::VectorXf m_w;
    Eigen::MatrixXf m_hidden;
    Eigen::VectorXf m_slope;
    Eigen::MatrixXf m_j;
    Eigen::MatrixXf m_jj;
    Eigen::LLT<Eigen::MatrixXf> m_factor;
    Eigen::VectorXf m_e;
    Eigen::VectorXf m_je;
    Eigen::VectorXf m_trial;
    double m_loss = 0;
    float m_mu = 1e-3F;
};

} // namespace by_hand
