#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/random.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/kernel/vector.hpp>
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
/// the rows' losses, which for squared error is ½ Σ e², as the textbooks do.
///
/// A rate that it chose itself is also kept safe: an epoch that doubles the least loss so far is undone, and the rate
/// is halved.
template <objective_function F, online_trainer Trainer>
class descent {
    static_assert(network_objective<F>, "neurite: this trainer learns from rows, so minimise a function of your own "
                                        "with nn::scaled_conjugate_gradient or nn::lbfgs");
    using T = typename F::value_type;
    using architecture = typename F::network_type::architecture;

public:
    descent(const Trainer& trainer, F& f, std::span<T> w, seed start)
        : m_trainer{trainer}, m_f{f}, m_accepted{w}, m_w{w.size() + detail::padding}, m_random{start},
          m_rule{trainer.template rule<T>(w.size())}, m_row{f.shape(), f.loss()} {
        std::tie(m_x, m_t) = f.by_rows();
        detail::together(f.executor(), [&] {
            m_plan = detail::checked_plan(trainer, false);
            detail::require(m_x.count == f.rows() || whole(),
                            "rows that are spread over processes can be trained on only with .batch = nn::all_rows");
        });
        kernel::copy(m_w, w);
        m_rate = m_plan.rate ? *m_plan.rate : trainer.safe_rate(evidence());
        if (!m_plan.rate) {
            m_least = m_value = static_cast<double>(f.value(w));
        }
        if (!whole()) {
            m_order = detail::indices(m_x.count);
        }
        if (m_plan.batch > 1) {
            m_gradient = detail::buffer<T>{w.size()};
        }
        if (m_plan.batch > 1 && !whole()) {
            m_tiles.emplace(f.shape(), detail::pass_kind::gradient);
            m_gathered = detail::buffer<T>{kernel::tile_rows * (m_x.columns + m_t.columns)};
        }
    }

    step_result step() {
        const auto rate = static_cast<T>(m_trainer.schedule(m_rate, ++m_epoch));
        if (m_plan.shuffle) {
            m_random.shuffle(m_order);
        }
        if (m_plan.batch == 1) {
            by_rows(rate);
        } else if (whole()) {
            return all_at_once(rate);
        } else {
            by_batches(rate);
        }
        return settle(static_cast<double>(m_f.value(weights())));
    }

    /// The sum of the losses that the rows had when their turns came, in the last epoch that went row by row.
    [[nodiscard]] double losses_met() const { return m_losses_met; }

private:
    [[nodiscard]] bool whole() const { return m_plan.batch > 1 && m_plan.batch >= m_f.rows(); }
    std::span<T> weights() { return {m_w.data(), m_accepted.size()}; }
    /// What a weight is multiplied by in the gradient of the mean of the rows' losses.
    [[nodiscard]] double decay() const { return 2 * m_f.weight_decay() / m_f.scale(); }

    [[nodiscard]] rate_evidence evidence() const {
        double sum = 0;
        double largest = 0;
        for (std::size_t row = 0; row < m_x.count; ++row) {
            const auto power = static_cast<double>(m_row.power(m_x[row]));
            sum += power;
            largest = std::max<double>(largest, power);
        }
        const auto rows = static_cast<double>(m_f.rows());
        const double mean = (detail::total(m_f.executor(), sum) / rows) + decay();
        return {.mean_power = mean > 0 ? mean : 1,
                .largest_power = largest > 0 ? largest + decay() : 1,
                .hidden_units = m_row.hidden_units(),
                .batch = std::min<double>(static_cast<double>(m_plan.batch), rows),
                .rows = rows};
    }

    void by_rows(T rate) {
        const auto shrink = static_cast<T>(decay());
        m_losses_met = 0;
        for (const std::size_t row : m_order) {
            const T step = m_plan.normalised ? detail::normalise<T>(rate, m_row.power(m_x[row]) + shrink) : rate;
            const auto decide = [&](T loss, values<T> /*outputs*/) {
                m_losses_met += static_cast<double>(loss);
                return m_rule.begin(step);
            };
            m_row.learn(m_w.data(), m_x[row], m_t[row], decide, shrink);
        }
    }

    void by_batches(T rate) {
        for (std::size_t first = 0; first < m_order.size(); first += m_plan.batch) {
            const std::size_t count = std::min<std::size_t>(m_plan.batch, m_order.size() - first);
            sum_gradients(std::span{m_order}.subspan(first, count));
            m_f.add_penalty_gradient(weights(), m_gradient, static_cast<double>(count) / m_f.scale());
            move_all(m_rule.begin(rate), 1 / static_cast<double>(count));
        }
    }

    /// The gradient that judges an epoch is the one that the next epoch steps along.
    step_result all_at_once(T rate) {
        if (!m_gradient_known) {
            m_f.gradient(weights(), m_gradient);
        }
        move_all(m_rule.begin(rate), 1 / m_f.scale());
        m_gradient_known = true;
        return settle(static_cast<double>(m_f.gradient(weights(), m_gradient)));
    }

    void sum_gradients(std::span<const std::size_t> batch) {
        auto& pass = *m_tiles; // NOLINT(bugprone-unchecked-optional-access): made for every plan that has batches
        T* const inputs = m_gathered.data();
        T* const targets = inputs + (kernel::tile_rows * m_x.columns);
        pass.clear_gradient();
        for (std::size_t first = 0; first < batch.size(); first += kernel::tile_rows) {
            const std::size_t count = std::min<std::size_t>(kernel::tile_rows, batch.size() - first);
            for (std::size_t k = 0; k < count; ++k) {
                std::copy_n(m_x[batch[first + k]], m_x.columns, inputs + (k * m_x.columns));
                std::copy_n(m_t[batch[first + k]], m_t.columns, targets + (k * m_t.columns));
            }
            const T* const x = pass.read_inputs(inputs, count);
            const T* const t = pass.read_targets(targets, count);
            pass.template forward<true>(m_w.data(), x);
            detail::tile_loss(m_f.loss(), pass.output(), t, pass.output_gradient(), m_f.shape().outputs(), count);
            pass.add_gradient(m_w.data(), x);
        }
        pass.read_gradient(m_gradient.data());
    }

    template <class Move>
    NEURITE_KERNEL void move_all(Move move, double multiple) {
        T* const w = m_w.data();
        const T* const g = m_gradient.data();
        simd::for_each_pack<simd::widest<T>>(m_gradient.size(), [=]<pack V>(std::type_identity<V>, std::size_t k) {
            simd::store<V>(w + k, move(k, simd::load<V>(w + k), simd::load<V>(g + k) * simd::splat<V>(multiple)));
        });
    }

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
    F& m_f;
    std::span<T> m_accepted;
    detail::buffer<T> m_w; // The weights during an epoch, with the padding that one sample's kernels read.
    generator m_random;
    decltype(std::declval<Trainer>().template rule<T>(0)) m_rule;
    detail::row_step<architecture, typename F::loss_type> m_row;
    rule_plan m_plan;
    detail::rows_view<T> m_x;
    detail::rows_view<T> m_t;
    std::vector<std::size_t> m_order;
    detail::buffer<T> m_gradient;
    detail::buffer<T> m_gathered;
    std::optional<typename F::pass_type> m_tiles;
    std::size_t m_epoch = 0;
    double m_rate = 0;
    double m_value = 0;
    double m_least = 0;
    double m_losses_met = 0;
    bool m_gradient_known = false;
};

} // namespace neurite
