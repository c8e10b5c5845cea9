#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/random.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/network/tile_pass.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/train/dropout.hpp>
#include <neurite/train/objective.hpp>
#include <neurite/train/rule.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace neurite::detail {

/// How `descent` goes through an objective's rows.
enum class batching : unsigned char { row_by_row, by_batches, all_at_once };

/// The rows of an objective, in the order of an epoch, as `descent` takes them. An objective of another kind than a
/// network's on examples specialises this, and may leave out `learn_each`.
template <class F>
class batch_source {
    static_assert(network_objective<F>, "neurite: this trainer learns from rows, so minimise a function of your own "
                                        "with nn::scaled_conjugate_gradient or nn::lbfgs");
    using T = typename F::value_type;
    static constexpr std::size_t rows = kernel::tile_rows;

public:
    /// Whether it has `learn_each`.
    static constexpr bool goes_row_by_row = true;

    /// @throws error if the plan does not apply.
    batch_source(F& f, const rule_plan& plan, batching way, seed masks)
        : m_f{&f}, m_x{f.by_rows().first}, m_t{f.by_rows().second}, m_row{f.shape(), f.loss()} {
        require(plan.dropout == 0 || f.shape().hidden_units() > 0, "dropout needs a hidden layer");
        if (way != batching::all_at_once) {
            m_order = indices(m_x.count);
        }
        if (way == batching::by_batches) {
            m_tiles.emplace(gathered{{f.shape(), pass_kind::gradient},
                                     {plan.dropout, masks},
                                     buffer<T>{rows * m_x.columns},
                                     buffer<T>{rows * m_t.columns},
                                     buffer<T>{f.row_weights().empty() ? 0 : rows}});
        }
    }

    /// The number of this process's rows.
    [[nodiscard]] std::size_t count() const { return m_x.count; }

    void shuffle(generator& random) { random.shuffle(m_order); }

    /// `decay` is what the penalty adds to the curvature.
    [[nodiscard]] rate_evidence evidence(std::size_t batch, double decay) const {
        const auto row_weights = m_f->row_weights();
        double sum = 0;
        double largest = 0;
        for (std::size_t row = 0; row < m_x.count; ++row) {
            const double weight = row_weights.empty() ? 1 : static_cast<double>(row_weights[row]);
            const double power = weight * static_cast<double>(m_row.power(m_x[row]));
            sum += power;
            largest = std::max<double>(largest, power);
        }
        const auto all = static_cast<double>(m_f->rows());
        const double mean = (total(m_f->executor(), sum) / all) + decay;
        return {.mean_power = mean > 0 ? mean : 1,
                .largest_power = largest > 0 ? largest + decay : 1,
                .hidden_units = m_row.hidden_units(),
                .batch = std::min<double>(static_cast<double>(batch), all),
                .rows = all};
    }

    /// Sets g to the sum of the gradients of the losses of `size` rows from the place `first` in the order, but for any
    /// held layers, and returns the sum of the losses.
    double sum(const T* w, std::size_t first, std::size_t size, T* g) {
        double loss = 0;
        const layer_set held = m_f->start().held();
        auto& pass = m_tiles->pass; // NOLINT(bugprone-unchecked-optional-access): made for batches
        auto& drop = m_tiles->drop; // NOLINT(bugprone-unchecked-optional-access)
        pass.clear_gradient(held);
        for (std::size_t done = 0; done < size; done += rows) {
            const tile<T> next = gather({&m_order[first + done], std::min<std::size_t>(rows, size - done)});
            pass.template forward<true>(
                w, next.inputs, [&](T* outputs, T* slopes, std::size_t count) { drop(outputs, slopes, count); });
            loss += static_cast<double>(
                tile_loss(m_f->loss(), pass.output(), next, pass.output_gradient(), m_f->shape().outputs()));
            pass.add_gradient(w, next.inputs, held);
        }
        pass.read_gradient(w, g, held);
        return loss;
    }

    /// Moves w by a rule after each row, and returns the sum of the losses that they had when their turns came.
    template <class Rule>
    double learn_each(T* w, Rule& rule, T rate, bool normalised, penalty_slope<T> penalty) {
        const layer_set held = m_f->start().held();
        const auto row_weights = m_f->row_weights();
        if (normalised && !row_weights.empty()) { // The heaviest row takes the full step, so all are stable.
            rate = rate / *std::max_element(row_weights.begin(), row_weights.end());
        }
        double losses = 0;
        for (const std::size_t row : m_order) {
            const T step = normalised ? normalise<T>(rate, m_row.power(m_x[row]) + penalty.factor) : rate;
            m_row.learn(
                w, m_x[row], m_t[row],
                [&](T* all, T loss, values<T> /*y*/, results<T> dy) {
                    if (!row_weights.empty()) {
                        loss = loss * row_weights[row];
                        for (std::size_t k = 0; k < dy.size(); ++k) {
                            dy.set(k, dy[k] * row_weights[row]);
                        }
                    }
                    losses += static_cast<double>(loss);
                    return rule.begin(all, step, penalty);
                },
                held);
        }
        return losses;
    }

private:
    /// What it takes to gather a batch into tiles.
    struct gathered {
        typename F::pass_type pass;
        dropout<T> drop;
        buffer<T> inputs;
        buffer<T> targets;
        buffer<T> weights;
    };

    tile<T> gather(std::span<const std::size_t> which) {
        gathered& into = *m_tiles; // NOLINT(bugprone-unchecked-optional-access): made for batches
        const auto inputs = m_f->shape().inputs();
        const auto outputs = m_f->shape().outputs();
        const bool weighted = into.weights.size() > 0;
        for (std::size_t k = 0; k < which.size(); ++k) {
            std::copy_n(m_x[which[k]], std::size_t{inputs}, &into.inputs[k * inputs]);
            std::copy_n(m_t[which[k]], std::size_t{outputs}, &into.targets[k * outputs]);
            if (weighted) {
                into.weights[k] = m_f->row_weights()[which[k]];
            }
        }
        return {into.pass.read_inputs(into.inputs.data(), which.size()),
                into.pass.read_targets(into.targets.data(), which.size()), weighted ? into.weights.data() : nullptr,
                which.size()};
    }

    const F* m_f;
    rows_view<T> m_x;
    rows_view<T> m_t;
    row_step<typename F::network_type::architecture, typename F::loss_type> m_row;
    std::vector<std::size_t> m_order;
    std::optional<gathered> m_tiles;
};

} // namespace neurite::detail
