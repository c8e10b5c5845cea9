#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/train/descent.hpp>
#include <neurite/train/rule.hpp>
#include <neurite/train/schedules.hpp>

#include <cmath>
#include <cstddef>
#include <optional>

namespace neurite::inline NEURITE_TARGET {

/// m and v are running means of g and g², and w -= rate · m̂ / (√v̂ + ε). The hats undo their start from zero.
///
/// Kingma and Ba (2015), "Adam: a method for stochastic optimization". Loshchilov and Hutter (2019), "Decoupled weight
/// decay regularization".
template <rate_schedule Schedule = constant>
struct adam {
    /// If it is absent, 0.01 for batches of 32 rows or more, and less for smaller ones.
    std::optional<double> rate{};
    double beta1 = 0.9;
    double beta2 = 0.999;
    double epsilon = 1e-8;
    /// If it is absent, 32, or 1 in a `learner`.
    std::optional<std::size_t> batch{};
    bool shuffle = true;
    Schedule schedule{};
    /// AdamW's λ: each step first multiplies the weights by 1 - rate · λ. Biases are left out.
    double decoupled_decay = 0;
    /// Each step then moves them towards 0 by the rate times this, and no further. It silences idle inputs.
    double decoupled_lasso = 0;
    /// The share of the hidden units that are left out, afresh for each row.
    double dropout = 0;
    /// Takes as an epoch's loss the mean of those that its batches met, and so saves a pass over the rows.
    bool running_loss = false;

    static constexpr const char* name = "Adam";

    /// Algorithm 1 of the paper, with the hats folded into α and ε as at the end of its section 2.
    template <scalar T>
    class equations {
    public:
        static constexpr std::size_t averages = 2;

        explicit equations(const adam& settings)
            : m_beta1{settings.beta1}, m_beta2{settings.beta2}, m_epsilon{settings.epsilon},
              m_lambda{settings.decoupled_decay}, m_lasso{settings.decoupled_lasso} {}

        void begin(T alpha) {
            m_unbias1 += (1 - m_beta1) * (1 - m_unbias1);
            m_unbias2 += (1 - m_beta2) * (1 - m_unbias2);
            const double root = std::sqrt(m_unbias2);
            m_alpha_t = alpha * static_cast<T>(root / m_unbias1);
            m_epsilon_t = static_cast<T>(m_epsilon * root);
            m_kept = T(1.0) - (alpha * static_cast<T>(m_lambda));
            m_threshold = alpha * static_cast<T>(m_lasso);
        }

        template <pack V>
        NEURITE_INLINE void decay(V& w) const {
            w = V(m_kept) * w;
            w = w - math::at_least<V>(math::at_most<V>(w, V(m_threshold)), V(-m_threshold));
        }

        template <pack V>
        NEURITE_INLINE void operator()(V& w, V g, V& m, V& v) const {
            m = math::fma<V>(math::splat<V>(1 - m_beta1), g - m, m);       // β₁ m + (1 - β₁) g
            v = math::fma<V>(math::splat<V>(1 - m_beta2), (g * g) - v, v); // β₂ v + (1 - β₂) g²
            w = w - (V(m_alpha_t) * m / (math::sqrt(v) + V(m_epsilon_t)));
        }

    private:
        double m_beta1;
        double m_beta2;
        double m_epsilon;
        double m_lambda;
        double m_lasso;
        double m_unbias1 = 0; // 1 - β₁ᵗ
        double m_unbias2 = 0; // 1 - β₂ᵗ
        T m_alpha_t{};
        T m_epsilon_t{};
        T m_kept{};
        T m_threshold{};
    };

    /// @throws error if a setting is out of its range.
    [[nodiscard]] rule_plan plan(bool streaming) const {
        detail::require_fraction(beta1, "beta1");
        detail::require_fraction(beta2, "beta2");
        detail::require(detail::is_finite(epsilon) && epsilon >= 1e-30, "epsilon must be finite and at least 1e-30");
        detail::require_non_negative(decoupled_decay, "decoupled_decay");
        detail::require_non_negative(decoupled_lasso, "decoupled_lasso");
        detail::require(decoupled_decay * rate.value_or(usual_rate) < 1,
                        "decoupled_decay times the rate must be below 1");
        return {.rate = rate,
                .batch = batch.value_or(streaming ? 1 : usual_batch),
                .shuffle = shuffle,
                .dropout = dropout,
                .running_loss = running_loss};
    }

    /// Whether it shrinks the weights by itself.
    [[nodiscard]] bool decays() const { return decoupled_decay > 0 || decoupled_lasso > 0; }

    /// The noise in a gradient grows as the root of its batch shrinks.
    static double safe_rate(const rate_evidence& data) {
        const bool noisy = data.batch < usual_batch && data.batch < data.rows;
        return noisy ? usual_rate * std::sqrt(data.batch / usual_batch) : usual_rate;
    }

    template <scalar T>
    [[nodiscard]] equations<T> rule() const {
        return equations<T>{*this};
    }

    template <objective_function F>
    auto start(F& f, weights_of<F> w, seed order) const {
        return descent{*this, f, w, order};
    }

private:
    static constexpr double usual_rate = 0.01;
    static constexpr std::size_t usual_batch = 32;
};

} // namespace neurite::inline NEURITE_TARGET
