#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/network/losses.hpp>
#include <neurite/network/network.hpp>
#include <neurite/train/descent.hpp>
#include <neurite/train/rule.hpp>
#include <neurite/train/schedules.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>

namespace neurite::inline NEURITE_TARGET {

/// Least mean squares, on one linear layer: w += rate · e · x, averaged over a batch.
///
/// Widrow and Hoff (1960), "Adaptive switching circuits".
template <rate_schedule Schedule = constant>
struct lms {
    /// If it is absent, a safe one is chosen from the data.
    std::optional<double> rate{};
    std::size_t batch = 1;
    bool shuffle = true;
    /// Divides each step by |x|², which is stable at any rate below 2. A `learner` with no rate does so too.
    bool normalised = false;
    Schedule schedule{};

    static constexpr const char* name = "LMS";

    template <any_network Net, loss_function Loss>
    static constexpr bool accepts = linear_network<Net> && std::same_as<Loss, squared_error>;

    template <any_network Net, loss_function Loss>
    static constexpr void refuse() {
        detail::require_gradient<typename Net::architecture>();
        static_assert(!Net::architecture::is_differentiable || accepts<Net, Loss>,
                      "neurite: LMS trains one linear dense layer on squared error, so use nn::backprop for this");
    }

    /// The gradient g of ½ e² by a weight is -e x.
    template <scalar T>
    struct equations {
        static constexpr std::size_t averages = 0;

        T rate{};

        void begin(T next_rate) { rate = next_rate; }

        template <pack V>
        NEURITE_INLINE void operator()(V& w, V g) const {
            const V error_times_input = -g;
            w = math::fma<V>(V(rate), error_times_input, w);
        }
    };

    [[nodiscard]] rule_plan plan(bool streaming) const {
        constexpr double normalised_rate = 0.5; // Each step takes away half of its row's error.
        const bool divided = normalised || (streaming && !rate);
        return {.rate = divided ? std::optional{rate.value_or(normalised_rate)} : rate,
                .batch = batch,
                .shuffle = shuffle,
                .normalised = divided};
    }

    /// Half the bound of stability: 2 / tr R for the full batch, and 2 / max |x|² otherwise. A smaller batch also keeps
    /// the excess error from its own noise, about rate · tr R / (2 batch), within 2.5%.
    static double safe_rate(const rate_evidence& data) {
        constexpr double excess_error = 0.025;
        return data.batch == data.rows
                   ? 1 / data.mean_power
                   : std::min<double>(1 / data.largest_power, 2 * excess_error * data.batch / data.mean_power);
    }

    template <scalar T>
    static equations<T> rule() {
        return {};
    }

    template <objective_function F>
    auto start(F& f, weights_of<F> w, seed order) const {
        return descent{*this, f, w, order};
    }
};

} // namespace neurite::inline NEURITE_TARGET
