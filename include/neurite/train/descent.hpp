#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/random.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/train/minibatch.hpp>
#include <neurite/train/objective.hpp>
#include <neurite/train/rule.hpp>
#include <neurite/train/trainer.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

namespace neurite {

/// The run of an online trainer: it applies the rule after each row, each batch or each epoch. It descends the mean of
/// the rows' losses, which for squared error is ½ Σ e², as the textbooks do. A row's loss is multiplied by its weight
/// over the mean weight.
///
/// A rate that it chose itself is also kept safe: an epoch that doubles the least loss so far is undone, and the rate
/// is halved.
///
/// Without `ByRows` a batch of one is a batch like any other, and the kernels that go row by row are not compiled.
template <objective_function F, online_trainer Trainer, bool ByRows = true>
class descent {
    static_assert(network_objective<F>, "neurite: this trainer learns from rows, so minimise a function of your own "
                                        "with nn::scaled_conjugate_gradient or nn::lbfgs");
    using T = typename F::value_type;
    using architecture = typename F::network_type::architecture;

public:
    /// @throws error if a setting is out of its range, or does not apply.
    descent(const Trainer& trainer, F& f, std::span<T> w, seed start)
        : m_trainer{trainer}, m_f{&f}, m_accepted{w}, m_w{w.size() + detail::padding}, m_random{start},
          m_rule{trainer.template rule<T>(), w.size()}, m_row{f.shape(), f.loss()} {
        std::tie(m_x, m_t) = f.by_rows();
        detail::together(f.executor(), [&] {
            m_plan = detail::checked_plan(trainer, false);
            detail::require(m_plan.dropout == 0 || f.shape().hidden_units() > 0, "dropout needs a hidden layer");
            detail::require(m_x.count == f.rows() || whole(), "rows that are spread over processes can be trained on "
                                                              "only with .batch = nn::all_rows, and no dropout");
        });
        kernel::copy(m_w, w);
        m_rate = m_plan.rate ? *m_plan.rate : trainer.safe_rate(evidence());
        if (!m_plan.rate) {
            m_least = m_value = static_cast<double>(f.value(w));
        }
        if (!whole()) {
            m_order = detail::indices(m_x.count);
        }
        if (!row_by_row()) {
            m_gradient = detail::buffer<T>{w.size()};
        }
        if (!row_by_row() && !whole()) {
            m_batches.emplace(f, m_plan.dropout, generator{start}.bits());
        }
    }

    /// Trains for an epoch.
    step_result step() {
        double scheduled = m_trainer.schedule(m_rate, ++m_epoch);
        m_f->executor().share(std::span<double>{&scheduled, 1}); // Machines may round a power or a cosine differently.
        const auto rate = static_cast<T>(scheduled);
        if (whole()) {
            return all_at_once(rate);
        }
        if (m_plan.shuffle) {
            m_random.shuffle(m_order);
        }
        m_losses_met = 0;
        if (!row_by_row()) {
            by_batches(rate);
        } else if constexpr (ByRows) {
            by_rows(rate);
        }
        if (m_plan.running_loss) {
            const double mean = m_f->scale() * m_losses_met / static_cast<double>(m_x.count);
            return settle(mean + static_cast<double>(m_f->penalty(weights())));
        }
        return settle(static_cast<double>(m_f->value(weights())));
    }

    /// The sum of the losses that the rows had when their turns came, in the last epoch of more than one step.
    [[nodiscard]] double losses_met() const { return m_losses_met; }

private:
    // Dropout is applied to tiles, so with it a batch of any size is gathered into them.
    [[nodiscard]] bool row_by_row() const { return ByRows && m_plan.dropout == 0 && m_plan.batch == 1; }
    [[nodiscard]] bool whole() const { return m_plan.dropout == 0 && m_plan.batch > 1 && m_plan.batch >= m_f->rows(); }

    std::span<T> weights() { return {m_w.data(), m_accepted.size()}; }
    /// What a weight is multiplied by in the gradient of the mean of the rows' losses.
    [[nodiscard]] double decay() const { return 2 * m_f->weight_decay() / m_f->scale(); }

    [[nodiscard]] detail::penalty_slope<T> slope_of(double factor) const {
        const auto anchor = m_f->start().anchor();
        return {static_cast<T>(factor), anchor.empty() ? nullptr : anchor.data()};
    }

    [[nodiscard]] rate_evidence evidence() const {
        const auto row_weights = m_f->row_weights();
        double sum = 0;
        double largest = 0;
        for (std::size_t row = 0; row < m_x.count; ++row) {
            const double weight = row_weights.empty() ? 1 : static_cast<double>(row_weights[row]);
            const double power = weight * static_cast<double>(m_row.power(m_x[row]));
            sum += power;
            largest = std::max<double>(largest, power);
        }
        const auto rows = static_cast<double>(m_f->rows());
        const double mean = (detail::total(m_f->executor(), sum) / rows) + decay();
        return {.mean_power = mean > 0 ? mean : 1,
                .largest_power = largest > 0 ? largest + decay() : 1,
                .hidden_units = m_row.hidden_units(),
                .batch = std::min<double>(static_cast<double>(m_plan.batch), rows),
                .rows = rows};
    }

    void by_rows(T rate) {
        const detail::penalty_slope<T> penalty = slope_of(decay());
        const detail::layer_set held = m_f->start().held();
        const auto row_weights = m_f->row_weights();
        if (m_plan.normalised && !row_weights.empty()) { // The heaviest row takes the full step, so all are stable.
            rate = rate / *std::max_element(row_weights.begin(), row_weights.end());
        }
        for (const std::size_t row : m_order) {
            const T step =
                m_plan.normalised ? detail::normalise<T>(rate, m_row.power(m_x[row]) + penalty.factor) : rate;
            m_row.learn(
                m_w.data(), m_x[row], m_t[row],
                [&](T* w, T loss, values<T> /*y*/, results<T> dy) {
                    if (!row_weights.empty()) {
                        loss = loss * row_weights[row];
                        for (std::size_t k = 0; k < dy.size(); ++k) {
                            dy.set(k, dy[k] * row_weights[row]);
                        }
                    }
                    m_losses_met += static_cast<double>(loss);
                    return m_rule.begin(w, step, penalty);
                },
                held.first_absent());
            if (!held.empty()) { // One kernel takes the gradient through a layer and moves it, so the move is undone.
                m_f->start().restore_held(m_f->shape(), m_w.data(), held.first_absent());
            }
        }
    }

    void by_batches(T rate) {
        for (std::span<const std::size_t> left{m_order}; !left.empty();) {
            const std::size_t count = std::min<std::size_t>(m_plan.batch, left.size());
            m_losses_met += m_batches->sum(m_w.data(), left.first(count), m_gradient.data());
            move_all(rate, 1 / static_cast<double>(count), decay());
            left = left.subspan(count);
        }
    }

    /// The gradient that judges an epoch is the one that the next epoch steps along. It has the penalty's in it.
    step_result all_at_once(T rate) {
        if (!m_gradient_known) {
            m_f->gradient(weights(), m_gradient);
        }
        move_all(rate, 1 / m_f->scale(), 0);
        m_gradient_known = true;
        return settle(static_cast<double>(m_f->gradient(weights(), m_gradient)));
    }

    /// Steps along a multiple of the gradient, to which `penalty` times each weight is added.
    void move_all(T rate, double multiple, double penalty) {
        detail::move_layers(m_rule.begin(m_w.data(), rate, slope_of(penalty)), m_f->shape(), m_f->start().held(),
                            m_gradient.data(), multiple);
    }

    /// Accepts an epoch that ended at this value, or undoes it.
    step_result settle(double value) {
        const bool guarded = !m_plan.rate && architecture::is_differentiable;
        if (guarded && (!detail::is_finite(value) || value > m_least + std::abs(m_least))) {
            kernel::copy(m_w, m_accepted);
            m_rule.reset();
            m_gradient_known = false;
            m_rate /= 2;
        } else {
            kernel::copy(m_accepted, weights());
            m_value = value;
            m_least = std::min<double>(m_least, value);
        }
        return {.value = m_value};
    }

    Trainer m_trainer;
    F* m_f;
    std::span<T> m_accepted;
    detail::buffer<T> m_w; // The weights during an epoch, with the padding that one sample's kernels read.
    generator m_random;
    detail::rule_state_of<T, Trainer> m_rule;
    detail::row_step<architecture, typename F::loss_type> m_row;
    rule_plan m_plan;
    detail::rows_view<T> m_x;
    detail::rows_view<T> m_t;
    std::vector<std::size_t> m_order;
    detail::buffer<T> m_gradient;
    std::optional<detail::minibatch<F>> m_batches;
    std::size_t m_epoch = 0;
    double m_rate = 0;
    double m_value = 0;
    double m_least = 0;
    double m_losses_met = 0;
    bool m_gradient_known = false;
};

} // namespace neurite
