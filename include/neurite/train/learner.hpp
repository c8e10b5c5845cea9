#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/network/losses.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/tensor.hpp>
#include <neurite/train/rule.hpp>
#include <neurite/train/train.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>

namespace neurite {

/// The targets of one sample, or a bare number where there is one output.
template <class S, class T>
concept sample_target = sample<S> || std::convertible_to<S, T>;

/// Trains a network from a stream, a sample at a time. It refers to the network, and allocates only when it is made.
template <any_network Net, online_trainer Trainer, loss_function Loss = squared_error>
class learner {
    using T = typename Net::value_type;

public:
    learner(Net& net, Trainer trainer, Loss loss = {})
        : m_net{&net}, m_trainer{std::move(trainer)}, m_plan{detail::checked_plan(m_trainer, true)},
          m_rule{m_trainer.template rule<T>(), net.size()}, m_row{net.shape(), std::move(loss)}, m_input{net.inputs()},
          m_target{net.outputs()}, m_output{net.outputs()} {
        detail::require_trainable<Trainer, Net, Loss>();
        detail::require(m_plan.batch == 1, "a learner steps after every sample, so its batch must be 1");
        detail::require(m_plan.dropout == 0 && !m_plan.running_loss,
                        "dropout and running_loss apply to nn::train, not to a learner");
        detail::require_finite_weights(net);
    }

    /// Learns from one sample, and returns the outputs that the network gave for it beforehand. They last until the
    /// next update. A sample that is not finite, or a loss that has overflowed, throws and teaches nothing.
    template <sample X, sample_target<T> Y>
    std::span<const T> update(const X& x, const Y& target) {
        if constexpr (!sample<Y>) {
            return update(x, std::array{static_cast<T>(target)});
        } else {
            static_cast<void>(detail::fits<X, Net::static_inputs>::value &&
                              detail::fits<Y, Net::static_outputs>::value);
            const auto& shape = m_row.shape();
            if constexpr (!Net::architecture::is_static) {
                detail::require(m_net->widths() == shape.widths(),
                                "the network's widths have changed under its learner");
            }
            return learn(detail::read_sample(x, shape.inputs(), m_input.data(), "a sample"),
                         detail::read_sample(target, shape.outputs(), m_target.data(), "a target"));
        }
    }
    template <std::size_t N, sample_target<T> Y>
    std::span<const T> update(const T (&x)[N], const Y& target) {
        return update(std::span<const T, N>{x}, target);
    }
    template <sample X, std::size_t M>
    std::span<const T> update(const X& x, const T (&target)[M]) {
        return update(x, std::span<const T, M>{target});
    }
    template <std::size_t N, std::size_t M>
    std::span<const T> update(const T (&x)[N], const T (&target)[M]) {
        return update(std::span<const T, N>{x}, std::span<const T, M>{target});
    }

    /// How many samples it has learned from.
    [[nodiscard]] std::size_t updates() const { return m_updates; }

private:
    std::span<const T> learn(const T* x, const T* t) {
        const T power = m_row.power(x);
        m_row.learn(m_net->data(), x, t, [&](T loss, values<T> y, results<T> /*dy*/) {
            if (!detail::is_finite(power + loss)) [[unlikely]] {
                refuse(x, t);
            }
            const detail::rows_view<T> targets{t, 1, y.size()};
            detail::require_targets(m_row.loss(), targets);
            if constexpr (requires { Trainer::template require_targets<Net>(targets); }) {
                Trainer::template require_targets<Net>(targets);
            }
            for (std::size_t k = 0; k < y.size(); ++k) {
                m_output[k] = y[k];
            }
            ++m_updates;
            const double chosen = m_plan.rate ? *m_plan.rate : safe_rate(power);
            const auto rate = static_cast<T>(m_trainer.schedule(chosen, m_updates));
            return m_rule.begin(m_net->data(), m_plan.normalised ? detail::normalise(rate, power) : rate);
        });
        return m_output;
    }

    /// From the samples of late, or from this one if it is larger.
    double safe_rate(T power) {
        const auto now = static_cast<double>(power);
        m_mean_power += (now - m_mean_power) / static_cast<double>(std::min<std::size_t>(m_updates, 100));
        const double bound = std::max<double>(m_mean_power, now);
        return m_trainer.safe_rate({bound, bound, m_row.hidden_units(), 1, static_cast<double>(all_rows)});
    }

    [[noreturn, gnu::noinline]] void refuse(const T* x, const T* t) const {
        const auto finite = [](const T* values, std::size_t n) { return detail::first_non_finite(values, n) == n; };
        detail::require(finite(x, m_net->inputs()), "the sample holds a NaN or an infinity");
        detail::require(finite(t, m_net->outputs()), "the target holds a NaN or an infinity");
        detail::fail("learning has diverged after ", m_updates, " updates: lower the rate, or scale the data");
    }

    Net* m_net;
    Trainer m_trainer;
    rule_plan m_plan;
    detail::rule_state_of<T, Trainer> m_rule;
    detail::row_step<typename Net::architecture, Loss> m_row;
    detail::buffer<T> m_input;
    detail::buffer<T> m_target;
    detail::buffer<T> m_output;
    std::size_t m_updates = 0;
    double m_mean_power = 0;
};

} // namespace neurite
