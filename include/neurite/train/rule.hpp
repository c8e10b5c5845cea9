#pragma once

// What the trainers that step after each row or batch have in common. Each gives a rule: an object whose
// `begin(rate)` starts a step and returns `move(k, w, g)`, the new value of the pack of parameters w at place k, given
// its gradient g. `reset()` forgets what earlier steps have left.

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/values.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/losses.hpp>
#include <neurite/network/sample_pass.hpp>
#include <neurite/train/trainer.hpp>

#include <concepts>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <utility>

namespace neurite {

/// As a trainer's `batch`: one step for each epoch.
inline constexpr std::size_t all_rows = (std::numeric_limits<std::size_t>::max)();

/// What a safe rate is chosen from.
struct rate_evidence {
    double mean_power;    ///< the mean of |x|², a bias counting as an input of 1
    double largest_power; ///< the greatest |x|²
    double hidden_units;
    double batch; ///< rows in a step
    double rows;  ///< rows in all
};

/// How a rule is to be applied.
struct rule_plan {
    std::optional<double> rate{};
    std::size_t batch = 1;
    bool shuffle = true;
    /// Divides each row's step by its |x|².
    bool normalised = false;
};

/// A trainer that can learn from a stream. `plan(streaming)` checks its settings, and `safe_rate` stands in for a rate
/// that was not given.
template <class T>
concept online_trainer = trainer<T> && requires(const T settings, std::size_t count, rate_evidence evidence) {
    { settings.plan(true) } -> std::same_as<rule_plan>;
    { settings.safe_rate(evidence) } -> std::convertible_to<double>;
    { settings.schedule(1.0, count) } -> std::convertible_to<double>;
    settings.template rule<double>(count).reset();
};

namespace detail {

/// w -= rate · g.
template <scalar T>
struct plain_rule {
    static auto begin(T rate) {
        return [=]<pack V>(std::size_t /*k*/, V w, V g) NEURITE_LAMBDA { return simd::fma(V(-rate), g, w); };
    }
    static void reset() {}
};

/// A running average for each parameter. Left without a gradient it would decay into the subnormal numbers, which are
/// slow and in which it can stay for ever, so now and then whatever is tiny becomes zero.
template <scalar T>
class running_average {
public:
    explicit running_average(std::size_t size) : m_values{size} {}

    /// The averages, for one more step.
    T* advance() {
        if (++m_steps % 64 == 0) {
            flush();
        }
        return m_values.data();
    }

    [[nodiscard]] std::span<const T> values() const { return m_values; }
    void reset() { kernel::clear(m_values); }

private:
    NEURITE_KERNEL void flush() {
        if constexpr (std::floating_point<T>) {
            constexpr T tiny = (std::numeric_limits<T>::min)() * T(0x1p40);
            T* const all = m_values.data();
            simd::for_each_pack<simd::widest<T>>(m_values.size(), [=]<pack V>(std::type_identity<V>, std::size_t k) {
                const V value = simd::load<V>(all + k);
                simd::store<V>(all + k, math::select<V>(math::abs(value) < V(tiny), math::splat<V>(0), value));
            });
        }
    }

    buffer<T> m_values;
    std::size_t m_steps = 0;
};

template <online_trainer Trainer>
rule_plan checked_plan(const Trainer& trainer, bool streaming) {
    const rule_plan plan = trainer.plan(streaming);
    require_positive(plan.rate.value_or(1), "the rate");
    require(plan.batch > 0, "a batch must have at least one row");
    require(!plan.normalised || plan.batch == 1, "normalised LMS works row by row, so its batch must be 1");
    require_non_negative(trainer.schedule(1.0, 1), "the scheduled rate");
    return plan;
}

/// Learns from one row at a time. Each parameter is moved as soon as its gradient is known, so none is stored.
template <class Architecture, loss_function Loss>
class row_step {
    using T = typename Architecture::value_type;
    using pass_type = sample_pass<Architecture>;

public:
    row_step(const Architecture& shape, Loss loss)
        : m_shape{shape}, m_loss{std::move(loss)}, m_memory{pass_type::backward_size(shape)} {}

    [[nodiscard]] const Architecture& shape() const { return m_shape; }
    [[nodiscard]] const Loss& loss() const { return m_loss; }

    /// |x|², a bias counting as an input of 1.
    [[nodiscard]] NEURITE_INLINE T power(const T* x) const {
        const T bias(Architecture::template layer_at<0>::biased ? 1.0 : 0.0);
        return kernel::short_dot<simd::widest<T>>(x, x, m_shape.inputs()) + bias;
    }

    [[nodiscard]] double hidden_units() const {
        return static_cast<double>(m_shape.template units_below<Architecture::depth>() - m_shape.inputs());
    }

    /// Goes forward, asks `decide(loss, outputs)` for a move, and applies that to the parameters, which are followed by
    /// `padding` elements. If there is a `decay`, that times each weight is added to its gradient.
    template <class Decide, std::same_as<T>... Decay>
    NEURITE_KERNEL void learn(T* w, const T* x, const T* t, Decide decide, Decay... decay) {
        const auto step = [&](pass_type row) NEURITE_LAMBDA {
            row.template forward<true>(w, x);
            const std::size_t n = m_shape.outputs();
            const values<T> y{row.output(), n};
            const auto move = decide(m_loss.evaluate(y, values<T>{t, n}, results<T>{row.output_gradient(), n}), y);
            row.template backward<false>(
                w, x, [=]<pack V>(std::size_t k, V g, [[maybe_unused]] auto is_weight) NEURITE_LAMBDA {
                    const V old = simd::load<V>(w + k);
                    ((g = is_weight ? simd::fma(V(decay), old, g) : g), ...);
                    simd::store<V>(w + k, move(k, old, g));
                });
        };
        if constexpr (Architecture::is_static) { // On the stack, a small network's values stay in registers.
            with_sample_pass<true>(m_shape, step);
        } else {
            step({m_shape, m_memory.data()});
        }
    }

private:
    Architecture m_shape;
    Loss m_loss;
    buffer<T> m_memory;
};

/// A normalised rule's rate for a row. A row of zeros teaches nothing.
template <scalar T>
T normalise(T rate, T power) {
    const auto size = static_cast<double>(power);
    return size > (std::same_as<T, float> ? 1e-36 : 1e-300) ? rate / power : T(0.0);
}

} // namespace detail
} // namespace neurite
