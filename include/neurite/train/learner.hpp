#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/losses.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/tensor/sample.hpp>
#include <neurite/train/rule.hpp>
#include <neurite/train/train.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace neurite {

/// The targets of one sample, or a bare number where there is one output.
template <class S, class T>
concept sample_target = sample<S> || std::convertible_to<S, T>;

/// Whether a `learner` trains a network that lies elsewhere, or one inside itself.
enum class ownership : unsigned char { refers, owns };

namespace detail {

/// A network that lies elsewhere. A copy of its holder would go on training the original's, and a move would leave it
/// behind, so there is neither.
template <any_network Net>
class network_reference {
public:
    explicit network_reference(Net& net) : m_net{&net} {}
    network_reference(const network_reference&) = delete;
    network_reference(network_reference&&) = delete;
    network_reference& operator=(const network_reference&) = delete;
    network_reference& operator=(network_reference&&) = delete;
    ~network_reference() = default;

    operator Net&() const { return *m_net; } // NOLINT(google-explicit-constructor): it stands for the network

private:
    Net* m_net;
};

} // namespace detail

/// Trains a network from a stream, a sample at a time. Made from an rvalue it owns the network, and is a plain value.
/// Otherwise it refers to the network, and cannot be copied or moved. It allocates only when it is made, and not at all
/// if the network's own parameters need no heap.
template <any_network Net, online_trainer Trainer, loss_function Loss = squared_error,
          ownership Holding = ownership::refers>
class NEURITE_TAGGED learner {
    using T = typename Net::value_type;
    static constexpr bool owns = Holding == ownership::owns;

public:
    /// @throws error if a setting is out of its range or applies only to batches, or a weight is not finite.
    learner(std::conditional_t<owns, Net, Net&> given, Trainer trainer, Loss loss = {})
        : m_net{std::forward<decltype(given)>(given)}, m_trainer{std::move(trainer)},
          m_plan{detail::checked_plan(m_trainer, true)}, m_rule{m_trainer.template rule<T>(), net().size()},
          m_rule_before{m_rule}, m_row{net().shape(), std::move(loss)}, m_input{net().inputs()},
          m_target{net().outputs()}, m_output{net().outputs()}, m_weights_before{net().size()} {
        detail::require_trainable<Trainer, Net, Loss>();
        detail::require(m_plan.batch == 1, "a learner steps after every sample, so its batch must be 1");
        detail::require(m_plan.dropout == 0 && !m_plan.running_loss,
                        "dropout and running_loss apply to nn::train, not to a learner");
        detail::require_settings(m_row.loss());
        detail::require_finite_weights(net());
    }

    /// Learns from one sample, and returns the outputs that the network gave for it beforehand. They last until the
    /// next update.
    /// @throws error, and learns nothing, if the sample is not finite or its step would overflow or swamp the weights.
    /// Without exceptions, it returns an empty span instead.
    template <sample X, sample_target<T> Y>
    std::span<const T> update(const X& x, const Y& target) {
        if constexpr (!sample<Y>) {
            return update(x, std::array{detail::converted<T>(target)});
        } else {
            static_cast<void>(detail::fits<X, Net::static_inputs>::value &&
                              detail::fits<Y, Net::static_outputs>::value);
            const auto& shape = m_row.shape();
            if constexpr (!Net::is_inline) {
                detail::require(m_output.size() > 0, "this learner has been moved from");
            }
            if constexpr (!Net::architecture::is_static) {
                detail::require(net().widths() == shape.widths(),
                                "the network's widths have changed under its learner");
            }
#ifndef NEURITE_EXCEPTIONS
            if (std::size(x) != shape.inputs() || std::size(target) != shape.outputs()) {
                return {};
            }
#endif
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
    [[nodiscard]] std::size_t updates() const { return m_seen.updates; }

    /// The network that it trains.
    [[nodiscard]] Net& net() { return m_net; }
    [[nodiscard]] const Net& net() const { return m_net; }

private:
    /// A static length where the network needs no heap, and else `dynamic`.
    template <std::size_t Length>
    static constexpr std::size_t if_inline = Net::is_inline ? Length : dynamic;

    /// What the rate of the next step depends on.
    struct history {
        std::size_t updates = 0;
        double mean_power = 0;
    };

    /// A sample's size is (1 + |x|²) (1 + loss), which bounds its squared gradient but for the gain of the weights. The
    /// step of a large one is checked, and can be undone. While such steps pass, the size that needs it goes up.
    static constexpr double first_size_to_check = 1e6;
    static constexpr double last_size_to_check = 1e24;
    /// A step that multiplies the weights by this, or a mean of squared gradients by its square, would not be lived
    /// down.
    static constexpr double swamping = 1e6;
    /// Unless that is the scale of the data, as it is taken to be in the first samples, or when it keeps coming.
    static constexpr std::size_t samples_to_set_scale = 16;

    std::span<const T> learn(const T* x, const T* t) {
        const T power = m_row.power(x);
        bool checked = false;
        const auto accept = [&](T loss) {
            checked = is_large(power, loss);
            if (checked && !detail::is_finite(size_of(power, loss))) [[unlikely]] {
                refuse(x, t);
                return false;
            }
            return targets_pass({t, 1, net().outputs()});
        };
        const auto decide = [&](T* w, T loss, values<T> y, results<T> /*dy*/) {
            for (std::size_t k = 0; k < y.size(); ++k) {
                m_output[k] = y[k];
            }
            if (checked) [[unlikely]] {
                remember(static_cast<double>(loss));
            }
            ++m_seen.updates;
            const double chosen = m_plan.rate ? *m_plan.rate : safe_rate(power);
            const auto rate = static_cast<T>(m_trainer.schedule(chosen, m_seen.updates));
            return m_rule.begin(w, m_plan.normalised ? detail::normalise(rate, power) : rate);
        };
        if (!m_row.learn_if(net().data(), x, t, accept, decide)) [[unlikely]] {
            return {};
        }
        detail::store_magnitudes(m_row.shape(), net().data());
        if (!checked) [[likely]] {
            m_swamping_in_a_row = 0;
        } else if (!keep_step(x, t)) {
            return {};
        }
        return m_output;
    }

    [[nodiscard]] bool targets_pass(const detail::rows_view<T>& targets) const {
        if (!detail::targets_pass(m_row.loss(), targets)) {
            return false;
        }
        if constexpr (requires { Trainer::template targets_pass<Net>(targets); }) {
            return Trainer::template targets_pass<Net>(targets);
        } else if constexpr (requires { Trainer::template require_targets<Net>(targets); }) {
            Trainer::template require_targets<Net>(targets);
        }
        return true;
    }

    static double size_of(T power, T loss) {
        return (1 + static_cast<double>(power)) * (1 + std::abs(static_cast<double>(loss)));
    }

    /// Whether a sample's size is past the one to check, or is not finite. A small network's next step waits for this,
    /// so it is one comparison of bits, among which a NaN comes after every positive number.
    [[nodiscard]] NEURITE_INLINE bool is_large(T power, T loss) const {
        if constexpr (machine_float<T>) {
            using bits = std::conditional_t<std::same_as<T, float>, std::uint32_t, std::uint64_t>;
            const T factor = 1 + power;
            return std::bit_cast<bits>(T{(factor * std::abs(loss)) + factor}) >
                   std::bit_cast<bits>(static_cast<T>(m_size_to_check));
        } else {
            return !detail::is_finite(size_of(power, loss)) || size_of(power, loss) > m_size_to_check;
        }
    }

    /// From the samples of late, or from this one if it is larger.
    double safe_rate(T power) {
        constexpr std::size_t window = 100;
        const auto now = static_cast<double>(power);
        double& mean = m_seen.mean_power;
        const double counted = mean > 0 ? std::min<double>(now, window * mean) : now; // So a spike is soon forgotten.
        mean += (counted - mean) / static_cast<double>(std::min<std::size_t>(m_seen.updates, window));
        const double bound = std::max<double>(mean, now);
        return m_trainer.safe_rate({.mean_power = bound,
                                    .largest_power = bound,
                                    .hidden_units = m_row.hidden_units(),
                                    .batch = 1,
                                    .rows = static_cast<double>(all_rows)});
    }

    [[gnu::noinline]] void remember(double loss) {
        kernel::copy(m_weights_before, std::span{net().data(), net().size()});
        m_rule_before.copy_from(m_rule);
        m_seen_before = m_seen;
        m_loss_before = loss;
    }

    /// Undoes the step since `remember`, and refuses its sample, unless it left the learner able to go on.
    [[gnu::noinline]] bool keep_step(const T* x, const T* t) {
        std::span<T> weights{net().data(), net().size()};
        const auto loss = static_cast<double>(m_row.loss_of(weights.data(), x, t));
        const bool overflowed = !detail::is_finite(loss) || !all_finite(weights) || !all_finite(m_rule.averages());
        const bool swamped = largest(weights) > swamping * largest(m_weights_before) ||
                             largest(m_rule.averages()) > swamping * swamping * largest(m_rule_before.averages()) ||
                             loss > swamping * swamping * (1 + std::abs(m_loss_before));
        m_swamping_in_a_row = swamped ? m_swamping_in_a_row + 1 : 0;
        const bool sets_scale = m_seen.updates <= samples_to_set_scale || m_swamping_in_a_row > samples_to_set_scale;
        if (overflowed || (swamped && !sets_scale && !m_plan.normalised)) {
            kernel::copy(weights, m_weights_before);
            m_rule.copy_from(m_rule_before);
            m_seen = m_seen_before;
            return detail::passes(
                false, "learning would have diverged on this sample, so its step was not taken: leave it out, lower "
                       "the rate, or scale the data");
        }
        m_size_to_check = std::min<double>(2 * m_size_to_check, last_size_to_check);
        return true;
    }

    static bool all_finite(std::span<const T> all) {
        return detail::first_non_finite(all.data(), all.size()) == all.size();
    }

    /// The largest size, or 1 if that is more.
    static double largest(std::span<const T> all) {
        T most(1.0);
        for (const T& each : all) {
            most = math::at_least(math::abs(each), most);
        }
        return static_cast<double>(most);
    }

    /// Throws the reason why a sample's size is not finite, where there are exceptions.
    [[gnu::cold, gnu::noinline]] void refuse([[maybe_unused]] const T* x, [[maybe_unused]] const T* t) const {
#ifdef NEURITE_EXCEPTIONS
        detail::require(all_finite({x, net().inputs()}), "the sample holds a NaN or an infinity");
        detail::require(all_finite({t, net().outputs()}), "the target holds a NaN or an infinity");
        detail::fail("this sample is too large, or learning has diverged after ", m_seen.updates,
                     " updates: lower the rate, or scale the data");
#endif
    }

    std::conditional_t<owns, Net, detail::network_reference<Net>> m_net;
    Trainer m_trainer;
    rule_plan m_plan;
    detail::rule_state_of<T, Trainer, if_inline<Net::static_size>> m_rule;
    detail::rule_state_of<T, Trainer, if_inline<Net::static_size>> m_rule_before;
    detail::row_step<typename Net::architecture, Loss> m_row;
    detail::storage<T, if_inline<Net::static_inputs>> m_input;
    detail::storage<T, if_inline<Net::static_outputs>> m_target;
    detail::storage<T, if_inline<Net::static_outputs>> m_output;
    detail::storage<T, if_inline<Net::static_size>> m_weights_before;
    history m_seen;
    history m_seen_before;
    double m_loss_before = 0;
    double m_size_to_check = first_size_to_check;
    std::size_t m_swamping_in_a_row = 0;
};

template <any_network Net, online_trainer Trainer, loss_function Loss = squared_error>
learner(Net&, Trainer, Loss = {}) -> learner<Net, Trainer, Loss>;
template <any_network Net, online_trainer Trainer, loss_function Loss = squared_error>
learner(Net&&, Trainer, Loss = {}) -> learner<Net, Trainer, Loss, ownership::owns>;

/// The type of a `learner` that owns its network, for a member of a class.
template <any_network Net, online_trainer Trainer, loss_function Loss = squared_error>
using owning_learner = learner<Net, Trainer, Loss, ownership::owns>;

} // namespace neurite
