#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/train/descent.hpp>
#include <neurite/train/rule.hpp>
#include <neurite/train/schedules.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>

namespace neurite::inline NEURITE_TARGET {

/// Gradient descent with momentum: v = momentum · v - rate · g, and then w += v.
///
/// Rumelhart, Hinton and Williams (1986), "Learning representations by back-propagating errors".
template <rate_schedule Schedule = constant>
struct backprop {
    /// If it is absent, a safe one is chosen from the data.
    std::optional<double> rate{};
    double momentum = 0.9;
    std::size_t batch = 1;
    bool shuffle = true;
    Schedule schedule{};
    /// The share of the hidden units that are left out, afresh for each row.
    double dropout = 0;
    /// Takes as an epoch's loss the mean of those that its rows met, and so saves a pass over them.
    bool running_loss = false;

    static constexpr const char* name = "backprop";

    /// Equation 9 of the paper.
    template <scalar T>
    struct equations {
        static constexpr std::size_t averages = 1;

        T momentum;
        T rate{};

        void begin(T next_rate) { rate = next_rate; }

        template <pack V>
        NEURITE_INLINE void operator()(V& w, V g, V& v) const {
            v = math::fma<V>(V(-rate), g, V(momentum) * v);
            w = w + v;
        }
    };

    /// @throws error unless the momentum is at least 0 and below 1.
    [[nodiscard]] rule_plan plan(bool /*streaming*/) const {
        detail::require_fraction(momentum, "the momentum");
        return {.rate = rate, .batch = batch, .shuffle = shuffle, .dropout = dropout, .running_loss = running_loss};
    }

    /// A row's loss curves by about the power of what the layers read. Momentum carries each gradient on for
    /// 1 / (1 - momentum) steps, which a batch's averaging makes up for.
    [[nodiscard]] double safe_rate(const rate_evidence& data) const {
        const double curvature = data.mean_power + (data.hidden_units / 2);
        const double carried = data.batch == data.rows ? 1 : 0.5 * (1 - momentum) * data.batch;
        return curvature > 0 ? std::min<double>(1, carried) / curvature : 0;
    }

    template <scalar T>
    [[nodiscard]] equations<T> rule() const {
        return {static_cast<T>(momentum)};
    }

    template <objective_function F>
    auto start(F& f, weights_of<F> w, seed order) const {
        return descent{*this, f, w, order};
    }
};

} // namespace neurite::inline NEURITE_TARGET
