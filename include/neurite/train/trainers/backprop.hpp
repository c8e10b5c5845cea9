#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/train/descent.hpp>
#include <neurite/train/rule.hpp>
#include <neurite/train/schedules.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>

namespace neurite {

/// Gradient descent with momentum: v = momentum · v - rate · g, and then w += v.
///
/// Rumelhart, Hinton and Williams (1986), "Learning representations by back-propagating errors".
template <rate_schedule Schedule = constant>
struct backprop {
    std::optional<double> rate{};
    double momentum = 0.9;
    std::size_t batch = 1;
    bool shuffle = true;
    Schedule schedule{};

    static constexpr const char* name = "backprop";

    template <scalar T>
    struct momentum_rule {
        T momentum;
        detail::running_average<T> velocity;

        auto begin(T eta) {
            return [v = velocity.advance(), m = momentum, eta]<pack V>(std::size_t k, V w, V g) NEURITE_LAMBDA {
                const V step = simd::fma<V>(V(-eta), g, V(m) * simd::load<V>(v + k));
                simd::store<V>(v + k, step);
                return V(w + step);
            };
        }
        void reset() { velocity.reset(); }
    };

    [[nodiscard]] rule_plan plan(bool /*streaming*/) const {
        detail::require_fraction(momentum, "the momentum");
        return {rate, batch, shuffle};
    }

    /// A row's loss curves by about the power of what the layers read. Momentum carries each gradient on for
    /// 1 / (1 - momentum) steps, which a batch's averaging makes up for.
    [[nodiscard]] double safe_rate(const rate_evidence& data) const {
        const double curvature = data.mean_power + (data.hidden_units / 2);
        const double carried = data.batch == data.rows ? 1 : 0.5 * (1 - momentum) * data.batch;
        return curvature > 0 ? std::min<double>(1, carried) / curvature : 0;
    }

    template <scalar T>
    [[nodiscard]] momentum_rule<T> rule(std::size_t size) const {
        return {static_cast<T>(momentum), detail::running_average<T>{size}};
    }

    template <objective_function F>
    auto start(F& f, weights_of<F> w, seed order) const {
        return descent{*this, f, w, order};
    }
};

} // namespace neurite
