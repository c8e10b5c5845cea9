#pragma once

#include <neurite/network/losses.hpp>
#include <neurite/network/network.hpp>
#include <neurite/train/descent.hpp>
#include <neurite/train/rule.hpp>
#include <neurite/train/schedules.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>

namespace neurite {

/// Least mean squares, on one linear layer: w += rate · e · x, averaged over a batch.
///
/// Widrow and Hoff (1960), "Adaptive switching circuits".
template <rate_schedule Schedule = constant>
struct lms {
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

    [[nodiscard]] rule_plan plan(bool streaming) const {
        const bool divided = normalised || (streaming && !rate);
        return {divided ? std::optional{rate.value_or(0.5)} : rate, batch, shuffle, divided};
    }

    /// Half the bound of stability: 2 / tr R for the full batch, and 2 / max |x|² otherwise. A smaller batch also keeps
    /// the excess error from its own noise, about rate · tr R / (2 batch), within 2.5%.
    static double safe_rate(const rate_evidence& data) {
        return data.batch == data.rows ? 1 / data.mean_power
                                       : std::min<double>(1 / data.largest_power, 0.05 * data.batch / data.mean_power);
    }

    template <scalar T>
    static detail::plain_rule<T> rule(std::size_t /*size*/) {
        return {};
    }

    template <objective_function F>
    auto start(F& f, weights_of<F> w, seed order) const {
        return descent{*this, f, w, order};
    }
};

} // namespace neurite
