#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/random.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/train/batch_source.hpp>
#include <neurite/train/objective.hpp>
#include <neurite/train/rule.hpp>
#include <neurite/train/trainer.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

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
    using T = typename F::value_type;
    using source = detail::batch_source<F>;
    using batching = detail::batching;
    static constexpr bool may_go_by_rows = ByRows && source::goes_row_by_row;

public:
    /// @throws error if a setting is out of its range, or does not apply.
    descent(const Trainer& trainer, F& f, std::span<T> w, seed start)
        : m_trainer{trainer}, m_f{&f}, m_accepted{w}, m_w{w.size() + detail::padding}, m_random{start},
          m_rule{trainer.template rule<T>(), w.size()} {
        detail::together(f.executor(), [&] {
            m_plan = detail::checked_plan(trainer, false);
            m_source = std::make_unique<source>(f, m_plan, way(), generator{start}.bits());
            detail::require(m_source->count() == f.rows() || way() == batching::all_at_once,
                            "rows that are spread over processes can be trained on only with .batch = nn::all_rows, "
                            "and no dropout");
        });
        m_rate = m_plan.rate ? *m_plan.rate : trainer.safe_rate(m_source->evidence(m_plan.batch, decay()));
        if (way() != batching::row_by_row) {
            m_gradient = detail::buffer<T>{w.size()};
        }
        refresh();
    }

    /// For an objective, or weights, that have changed since the last epoch.
    void refresh() {
        kernel::copy(m_w, m_accepted);
        m_gradient_known = false;
        if (!m_plan.rate) {
            m_least = m_value = static_cast<double>(m_f->value(m_accepted));
        }
    }

    /// Trains for an epoch.
    step_result step() {
        double scheduled = m_trainer.schedule(m_rate, ++m_epoch);
        m_f->executor().share(std::span<double>{&scheduled, 1}); // Machines may round a power or a cosine differently.
        const auto rate = static_cast<T>(scheduled);
        if (way() == batching::all_at_once) {
            return all_at_once(rate);
        }
        if (m_plan.shuffle) {
            m_source->shuffle(m_random);
        }
        if (way() == batching::by_batches) {
            by_batches(rate);
        } else if constexpr (may_go_by_rows) {
            m_losses_met = m_source->learn_each(m_w.data(), m_rule, rate, m_plan.normalised, slope_of(decay()));
        }
        if (m_plan.running_loss) {
            const double mean = m_f->scale() * m_losses_met / static_cast<double>(m_source->count());
            return settle(mean + static_cast<double>(m_f->penalty(weights())));
        }
        return settle(static_cast<double>(m_f->value(weights())));
    }

    /// The sum of the losses that the rows had when their turns came, in the last epoch of more than one step.
    [[nodiscard]] double losses_met() const { return m_losses_met; }

private:
    /// Dropout is applied to tiles, so with it a batch of any size is gathered into them.
    [[nodiscard]] batching way() const {
        if (m_plan.dropout == 0 && m_plan.batch > 1 && m_plan.batch >= m_f->rows()) {
            return batching::all_at_once;
        }
        return may_go_by_rows && m_plan.dropout == 0 && m_plan.batch == 1 ? batching::row_by_row : batching::by_batches;
    }

    std::span<T> weights() { return {m_w.data(), m_accepted.size()}; }
    /// What a weight is multiplied by in the gradient of the mean of the rows' losses.
    [[nodiscard]] double decay() const { return 2 * m_f->weight_decay() / m_f->scale(); }

    [[nodiscard]] detail::penalty_slope<T> slope_of(double factor) const {
        const auto anchor = m_f->start().anchor();
        return {static_cast<T>(factor), anchor.empty() ? nullptr : anchor.data()};
    }

    void by_batches(T rate) {
        m_losses_met = 0;
        for (std::size_t first = 0, count = 0; first < m_source->count(); first += count) {
            count = std::min<std::size_t>(m_plan.batch, m_source->count() - first);
            m_losses_met += m_source->sum(m_w.data(), first, count, m_gradient.data());
            move_all(rate, 1 / static_cast<double>(count), decay());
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
                            m_gradient.data(), multiple, m_accepted.size() - m_f->shape().size());
    }

    /// Accepts an epoch that ended at this value, or undoes it.
    step_result settle(double value) {
        const bool guarded = !m_plan.rate && std::remove_cvref_t<decltype(m_f->shape())>::is_differentiable;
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
    rule_plan m_plan;
    std::unique_ptr<source> m_source;
    detail::buffer<T> m_gradient;
    std::size_t m_epoch = 0;
    double m_rate = 0;
    double m_value = 0;
    double m_least = 0;
    double m_losses_met = 0;
    bool m_gradient_known = false;
};

} // namespace neurite
