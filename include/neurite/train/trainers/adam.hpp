#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/train/descent.hpp>
#include <neurite/train/rule.hpp>
#include <neurite/train/schedules.hpp>

#include <cmath>
#include <cstddef>
#include <optional>

namespace neurite {

/// m and v are running means of g and g², and w -= rate · m̂ / (√v̂ + ε). The hats undo their start from zero.
///
/// Kingma and Ba (2015), "Adam: a method for stochastic optimization".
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

    static constexpr const char* name = "Adam";

    template <scalar T>
    struct moments_rule {
        double beta1;
        double beta2;
        double epsilon;
        detail::running_average<T> first;
        detail::running_average<T> second;
        double seen1 = 0; ///< 1 - β₁ᵗ
        double seen2 = 0;

        auto begin(T alpha) {
            seen1 += (1 - beta1) * (1 - seen1);
            seen2 += (1 - beta2) * (1 - seen2);
            const T step = alpha * static_cast<T>(std::sqrt(seen2) / seen1);
            return [=, ms = first.advance(), vs = second.advance(), take1 = static_cast<T>(1 - beta1),
                    take2 = static_cast<T>(1 - beta2), floor = static_cast<T>(epsilon * std::sqrt(seen2))]<pack V>(
                       std::size_t k, V w, V g) NEURITE_LAMBDA {
                const V m = simd::fma<V>(V(take1), g - simd::load<V>(ms + k), simd::load<V>(ms + k));
                const V v = simd::fma<V>(V(take2), (g * g) - simd::load<V>(vs + k), simd::load<V>(vs + k));
                simd::store<V>(ms + k, m);
                simd::store<V>(vs + k, v);
                return V(w - (V(step) * m / (math::sqrt(v) + V(floor))));
            };
        }

        void reset() {
            first.reset();
            second.reset();
            seen1 = seen2 = 0;
        }
    };

    [[nodiscard]] rule_plan plan(bool streaming) const {
        detail::require_fraction(beta1, "beta1");
        detail::require_fraction(beta2, "beta2");
        detail::require(detail::is_finite(epsilon) && epsilon >= 1e-30, "epsilon must be finite and at least 1e-30");
        return {rate, batch.value_or(streaming ? 1 : 32), shuffle};
    }

    /// The noise in a gradient grows as the root of its batch shrinks.
    static double safe_rate(const rate_evidence& data) {
        return data.batch >= 32 || data.batch == data.rows ? 0.01 : 0.01 * std::sqrt(data.batch / 32);
    }

    template <scalar T>
    [[nodiscard]] moments_rule<T> rule(std::size_t size) const {
        return {beta1, beta2, epsilon, detail::running_average<T>{size}, detail::running_average<T>{size}};
    }

    template <objective_function F>
    auto start(F& f, weights_of<F> w, seed order) const {
        return descent{*this, f, w, order};
    }
};

} // namespace neurite
