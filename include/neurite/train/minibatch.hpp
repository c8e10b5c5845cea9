#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/random.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/network/tile_pass.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/train/dropout.hpp>
#include <neurite/train/objective.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

namespace neurite::detail {

/// The loss and its gradient on a few of an objective's rows, which are gathered into tiles.
template <network_objective F>
class minibatch {
    using T = typename F::value_type;
    static constexpr std::size_t rows = kernel::tile_rows;

public:
    minibatch(F& f, double dropout_share, seed masks)
        : m_f{&f}, m_x{f.by_rows().first}, m_t{f.by_rows().second}, m_pass{f.shape(), pass_kind::gradient},
          m_dropout{dropout_share, masks}, m_inputs{rows * m_x.columns}, m_targets{rows * m_t.columns},
          m_weights{f.row_weights().empty() ? 0 : rows} {}

    /// Sets g to the sum of the gradients of these rows' losses, but for any held layers, and returns the sum of the
    /// losses.
    double sum(const T* w, std::span<const std::size_t> batch, T* g) {
        double loss = 0;
        const layer_set held = m_f->start().held();
        m_pass.clear_gradient(held);
        for (std::size_t first = 0; first < batch.size(); first += rows) {
            const tile<T> next = gather(batch.subspan(first, std::min<std::size_t>(rows, batch.size() - first)));
            m_pass.template forward<true>(
                w, next.inputs, [&](T* outputs, T* slopes, std::size_t size) { m_dropout(outputs, slopes, size); });
            loss += static_cast<double>(
                tile_loss(m_f->loss(), m_pass.output(), next, m_pass.output_gradient(), m_f->shape().outputs()));
            m_pass.add_gradient(w, next.inputs, held);
        }
        m_pass.read_gradient(w, g, held);
        return loss;
    }

private:
    tile<T> gather(std::span<const std::size_t> which) {
        const auto inputs = m_f->shape().inputs();
        const auto outputs = m_f->shape().outputs();
        const bool weighted = m_weights.size() > 0;
        for (std::size_t k = 0; k < which.size(); ++k) {
            std::copy_n(m_x[which[k]], std::size_t{inputs}, &m_inputs[k * inputs]);
            std::copy_n(m_t[which[k]], std::size_t{outputs}, &m_targets[k * outputs]);
            if (weighted) {
                m_weights[k] = m_f->row_weights()[which[k]];
            }
        }
        return {m_pass.read_inputs(m_inputs.data(), which.size()), m_pass.read_targets(m_targets.data(), which.size()),
                weighted ? m_weights.data() : nullptr, which.size()};
    }

    const F* m_f;
    rows_view<T> m_x;
    rows_view<T> m_t;
    typename F::pass_type m_pass;
    dropout<T> m_dropout;
    buffer<T> m_inputs;
    buffer<T> m_targets;
    buffer<T> m_weights;
};

} // namespace neurite::detail
