#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/equations/objective.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/train/batch_source.hpp>
#include <neurite/train/rule.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail {

/// A batch has so many rows of each equation, or all that it has. An epoch goes once through the equation that has most
/// rows, and round and round the others.
template <any_network Net, executor Executor>
class batch_source<equation_objective<Net, Executor>> {
    using F = equation_objective<Net, Executor>;
    using T = typename F::value_type;

public:
    static constexpr bool goes_row_by_row = false;

    batch_source(F& f, const rule_plan& plan, batching /*way*/, seed /*masks*/)
        : m_f{&f}, m_pass{f.shape(), f.terms(), f.unknowns()}, m_orders(f.terms().size()) {
        require(plan.dropout == 0 && !plan.normalised, "dropout and normalised do not apply to equations");
    }

    /// It is 0 if any row is in another process.
    [[nodiscard]] std::size_t count() const {
        for (std::size_t e = 0; e < m_orders.size(); ++e) {
            if (m_f->terms()[e].count() != m_f->rows_of(e)) {
                return 0;
            }
        }
        return m_f->rows();
    }

    void shuffle(generator& random) {
        for (std::size_t e = 0; e < m_orders.size(); ++e) {
            random.shuffle(order_of(e));
        }
    }

    /// The rows say nothing of how a residual curves.
    [[nodiscard]] rate_evidence evidence(std::size_t batch, double /*decay*/) const {
        const auto rows = static_cast<double>(m_f->rows());
        return {1, 1, 1, std::min<double>(static_cast<double>(batch), rows), rows};
    }

    /// Sets g to `size` times the gradient of the batch's loss, and returns as many times that loss.
    /// @throws error if a residual is not finite.
    double sum(const T* parameters, std::size_t first, std::size_t size, T* g) {
        const std::span w{parameters, m_f->shape().size() + m_f->unknowns()};
        double loss = 0;
        m_pass.clear_gradient();
        for (std::size_t e = 0; e < m_orders.size(); ++e) {
            const planned_term<T>& at = m_f->terms()[e];
            const std::vector<std::size_t>& order = order_of(e);
            const std::size_t rows = std::min<std::size_t>(size, order.size());
            const double share =
                at.options.weight * static_cast<double>(size) / static_cast<double>(rows * at.residuals);
            for (std::size_t done = 0; done < rows; done += kernel::tile_rows) {
                const auto row_at = [&](std::size_t k) { return order[(first + done + k) % order.size()]; };
                const std::size_t count = std::min<std::size_t>(kernel::tile_rows, rows - done);
                m_pass.select(at, count, row_at);
                if (const auto bad = m_pass.forward(w)) {
                    m_f->refuse(e, *bad);
                }
                loss += share * m_pass.squares();
                m_pass.add_gradient(w, m_f->start().held(), share);
            }
        }
        m_pass.read_gradient(w, {g, w.size()});
        return loss;
    }

private:
    /// Rows that have been drawn again may be more or fewer.
    std::vector<std::size_t>& order_of(std::size_t e) {
        if (m_orders[e].size() != m_f->terms()[e].count()) {
            m_orders[e] = indices(m_f->terms()[e].count());
        }
        return m_orders[e];
    }

    F* m_f;
    typename F::pass_type m_pass;
    std::vector<std::vector<std::size_t>> m_orders;
};

} // namespace neurite::detail
