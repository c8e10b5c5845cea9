#pragma once

// What the trainers that step after each row or batch have in common. Each gives its paper's equations as an
// `update_rule`, and this file applies them to the parameters.

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/dispatch.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/values.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/layer_set.hpp>
#include <neurite/network/losses.hpp>
#include <neurite/network/sample_pass.hpp>
#include <neurite/train/trainer.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>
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
    /// The share of the hidden units that are left out, afresh for each row.
    double dropout = 0;
    /// Takes as an epoch's loss the mean of those that its rows had when their turns came.
    bool running_loss = false;
};

/// The equations of a step. `begin(rate)` starts one, and then `rule(w, g, averages...)` changes each pack of
/// parameters w, given its gradient g and the running averages that are kept for it. If there is a `decay(w)`, it is
/// first applied to those parameters that weight decay acts on.
template <class R, class T>
concept update_rule = std::copyable<R> && requires(R rule, T rate) {
    { R::averages } -> std::convertible_to<std::size_t>;
    rule.begin(rate);
};

/// A trainer that can learn from a stream. `plan(streaming)` checks its settings, and `safe_rate` stands in for a rate
/// that was not given.
template <class T>
concept online_trainer = trainer<T> && requires(const T settings, std::size_t count, rate_evidence evidence) {
    { settings.plan(true) } -> std::same_as<rule_plan>;
    { settings.safe_rate(evidence) } -> std::convertible_to<double>;
    { settings.schedule(1.0, count) } -> std::convertible_to<double>;
    { settings.template rule<double>() } -> update_rule<double>;
};

namespace detail {

/// The weight decay's penalty, which adds `factor` times a weight's distance from its anchor to its gradient.
template <scalar T>
struct penalty_slope {
    T factor;
    const T* anchor = nullptr; ///< null for zeros
};

struct no_penalty {};

/// A rule, with the running averages that it keeps for each parameter. With a static `Size` it needs no heap.
template <scalar T, update_rule<T> Rule, std::size_t Size = dynamic>
class NEURITE_TAGGED rule_state {
public:
    rule_state(const Rule& rule, std::size_t size)
        : m_fresh{rule}, m_rule{rule}, m_stride{round_up<padding>(size)}, m_averages{Rule::averages * m_stride} {}

    /// Starts a step. Then `move(k, g, decays)` moves the pack of the parameters `all` that starts at k.
    template <class Penalty = no_penalty>
    NEURITE_INLINE auto begin(T* all, T rate, Penalty penalty = {}) {
        if (Rule::averages > 0 && ++m_steps % steps_between_flushes == 0) {
            flush();
        }
        m_rule.begin(rate);
        return [all, penalty, rule = m_rule, kept = m_averages.data(),
                stride = m_stride]<pack V>(std::size_t k, V g, auto decays) NEURITE_LAMBDA {
            V w = simd::load<V>(all + k);
            if (decays) {
                decay(rule, penalty, k, w, g);
            }
            update(rule, w, g, kept + (Rule::averages > 0 ? k : 0), stride, std::make_index_sequence<Rule::averages>{});
            simd::store<V>(all + k, w);
        };
    }

    [[nodiscard]] std::span<const T> averages() const { return m_averages; }

    /// Forgets what earlier steps have left.
    void reset() {
        m_rule = m_fresh;
        kernel::clear(m_averages);
    }

    /// Takes on another's state without allocating.
    void copy_from(const rule_state& other) {
        m_rule = other.m_rule;
        m_steps = other.m_steps;
        kernel::copy(m_averages, other.m_averages);
    }

private:
    static constexpr std::size_t steps_between_flushes = 64;

    /// The penalty and the rule's own decay, on the pack of weights that starts at k.
    template <pack V>
    NEURITE_INLINE static void decay([[maybe_unused]] const Rule& rule, no_penalty /*penalty*/, std::size_t /*k*/,
                                     [[maybe_unused]] V& w, V& /*g*/) {
        if constexpr (requires { rule.decay(w); }) {
            rule.decay(w);
        }
    }

    template <pack V>
    NEURITE_INLINE static void decay([[maybe_unused]] const Rule& rule, penalty_slope<T> penalty, std::size_t k, V& w,
                                     V& g) {
        const V anchor = penalty.anchor == nullptr ? simd::splat<V>(0) : simd::load<V>(penalty.anchor + k);
        V deviation = w - anchor;
        g = simd::fma(V(penalty.factor), deviation, g);
        if constexpr (requires { rule.decay(w); }) {
            rule.decay(deviation);
            w = anchor + deviation;
        }
    }

    template <pack V, std::size_t... A>
    NEURITE_INLINE static void update(const Rule& rule, V& w, V g, [[maybe_unused]] T* kept,
                                      [[maybe_unused]] std::size_t stride, std::index_sequence<A...> /*each*/) {
        [[maybe_unused]] std::array<V, sizeof...(A)> averages{simd::load<V>(kept + (A * stride))...};
        rule(w, g, averages[A]...);
        (simd::store<V>(kept + (A * stride), averages[A]), ...);
    }

    /// Left without a gradient, an average would decay into the subnormal numbers, which are slow and in which it can
    /// stay for ever. So whatever is tiny becomes zero.
    void flush() {
        if constexpr (std::floating_point<T>) {
            constexpr T tiny = (std::numeric_limits<T>::min)() * T(0x1p40);
            T* const all = m_averages.data();
            simd::dispatch_each_pack<T>(
                m_averages.size(), [=]<pack V>(std::type_identity<V>, std::size_t k) NEURITE_LAMBDA {
                    const V value = simd::load<V>(all + k);
                    simd::store<V>(all + k, math::select<V>(math::abs(value) < V(tiny), math::splat<V>(0), value));
                });
        }
    }

    Rule m_fresh;
    Rule m_rule;
    std::size_t m_stride;
    storage<T, Size == dynamic ? dynamic : Rule::averages * round_up<padding>(Size)> m_averages;
    std::size_t m_steps = 0;
};

template <scalar T, online_trainer Trainer, std::size_t Size = dynamic>
using rule_state_of = rule_state<T, decltype(std::declval<const Trainer&>().template rule<T>()), Size>;

inline namespace NEURITE_TARGET {

/// Makes a move of `rule_state`, with a multiple of the gradient g, on each layer that is not held and on so many
/// parameters `beyond` them.
template <class Move, class Architecture, scalar T>
void move_layers(const Move& move, const Architecture& shape, layer_set held, const T* g, double multiple,
                 std::size_t beyond = 0) {
    const auto move_run = [&](std::size_t first, std::size_t count, bool decays) {
        simd::dispatch_each_pack<T>(count, [=]<pack V>(std::type_identity<V>, std::size_t k) NEURITE_LAMBDA {
            move(first + k, V(simd::load<V>(g + first + k) * simd::splat<V>(multiple)), decays);
        });
    };
    shape.for_each_block(move_run, held);
    if (beyond > 0) {
        move_run(shape.size(), beyond, false);
    }
}

template <online_trainer Trainer>
rule_plan checked_plan(const Trainer& trainer, bool streaming) {
    const rule_plan plan = trainer.plan(streaming);
    require_positive(plan.rate.value_or(1), "the rate");
    require(plan.batch > 0, "a batch must have at least one row");
    require(!plan.normalised || plan.batch == 1, "normalised LMS works row by row, so its batch must be 1");
    require_fraction(plan.dropout, "dropout");
    require_non_negative(trainer.schedule(1.0, 1), "the scheduled rate");
    return plan;
}

/// A trainer's rate, where the rows cannot give one, for the reason given.
template <online_trainer Trainer>
double rate_without_rows(const Trainer& trainer, const char* reason) {
    const rule_plan plan = checked_plan(trainer, false);
    const auto for_power = [&](double power) { return trainer.safe_rate({power, power, power, 1, 1}); };
    require(plan.rate || for_power(1) == for_power(4), Trainer::name, " would choose its rate from the rows, ", reason,
            ": give it one");
    return plan.rate ? *plan.rate : for_power(1);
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

    [[nodiscard]] double hidden_units() const { return static_cast<double>(m_shape.hidden_units()); }

    /// Goes forward, asks `decide(w, loss, outputs, their gradient)` for a move of `rule_state`, and makes that move on
    /// the way back, but for the held layers. The parameters w are followed by `padding` elements.
    template <class Decide>
    NEURITE_INLINE void learn(T* w, const T* x, const T* t, Decide decide, layer_set held) {
        learn_if(w, x, t, [](T /*loss*/) NEURITE_LAMBDA { return true; }, decide, held);
    }

    /// The same if `accept(loss)` holds, which it returns.
    template <class Accept, class Decide, class Held = no_layers>
    NEURITE_INLINE bool learn_if(T* w, const T* x, const T* t, Accept accept, Decide decide, Held held = {}) {
        return simd::dispatch<T>(
            [accept, decide, held]<pack V>(std::type_identity<V>, row_step* self, auto... arrays)
                NEURITE_LAMBDA { return self->template learn_on<V>(arrays..., accept, decide, held); },
            this, w, x, t);
    }

    /// The loss of one row.
    T loss_of(const T* w, const T* x, const T* t) {
        alignas(alignment) std::array<T, stack_size> on_stack;
        const pass_type row{m_shape, stack_size > 0 ? on_stack.data() : m_memory.data()};
        const std::size_t n = m_shape.outputs();
        row.template forward<false>(w, x);
        return m_loss.evaluate(values<T>{row.output(), n}, values<T>{t, n}, results<T>{row.output_gradient(), n});
    }

private:
    /// On the stack, a small network's values stay in registers. For any other this is 0, and they go in `m_memory`.
    static constexpr std::size_t stack_size = []() -> std::size_t {
        constexpr std::size_t most_bytes = 32768;
        if constexpr (Architecture::is_static) {
            constexpr std::size_t size = pass_type::backward_size(Architecture{});
            return size * sizeof(T) <= most_bytes ? size : 0;
        } else {
            return 0;
        }
    }();

    template <pack V, class Accept, class Decide, class Held>
    NEURITE_INLINE bool learn_on(T* w, const T* x, const T* t, const Accept& accept, const Decide& decide, Held held) {
        alignas(alignment) std::array<T, stack_size> on_stack;
        const sample_pass<Architecture, V> row{m_shape, stack_size > 0 ? on_stack.data() : m_memory.data()};
        row.template forward<true>(w, x);
        const std::size_t n = m_shape.outputs();
        const values<T> y{row.output(), n};
        const results<T> dy{row.output_gradient(), n};
        const T loss = m_loss.evaluate(y, values<T>{t, n}, dy);
        if (!accept(loss)) {
            return false;
        }
        row.template backward<false>(w, x, decide(w, loss, y, dy), held);
        return true;
    }

    Architecture m_shape;
    Loss m_loss;
    storage<T, (stack_size > 0 ? 0 : dynamic)> m_memory;
};

/// A normalised rule's rate for a row. A row of zeros teaches nothing.
template <scalar T>
T normalise(T rate, T power) {
    constexpr double least_divisor = std::same_as<T, float> ? 1e-36 : 1e-300; // Below it the quotient may overflow.
    return static_cast<double>(power) > least_divisor ? rate / power : T(0.0);
}

} // namespace NEURITE_TARGET
} // namespace detail
} // namespace neurite
