#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/network/losses.hpp>
#include <neurite/network/network.hpp>
#include <neurite/train/descent.hpp>
#include <neurite/train/rule.hpp>
#include <neurite/train/schedules.hpp>

#include <concepts>
#include <cstddef>
#include <optional>

namespace neurite::inline NEURITE_TARGET {

/// One dense layer of step or sign units.
template <class N>
concept perceptron = any_network<N> && N::depth == 1 && N::architecture::is_chain &&
                     dense_layer<typename N::architecture::template layer_at<0>> &&
                     (std::same_as<typename N::architecture::template activation_at<0>, act::step> ||
                      std::same_as<typename N::architecture::template activation_at<0>, act::sign>);

/// After each row, in order: w += rate · e · x and b += rate · e, with e = target - output. It has converged when a
/// whole pass makes no error.
///
/// Rosenblatt (1958), "The perceptron: a probabilistic model for information storage and organization in the brain".
template <rate_schedule Schedule = constant>
struct perceptron_rule {
    /// 1 if it is absent. The rule converges at any rate, if it can at all.
    std::optional<double> rate{};
    Schedule schedule{};

    static constexpr const char* name = "the perceptron rule";

    template <any_network Net, loss_function Loss>
    static constexpr bool accepts = perceptron<Net> && std::same_as<Loss, squared_error>;

    template <any_network Net, loss_function Loss>
    static constexpr void refuse() {
        static_assert(accepts<Net, Loss>,
                      "neurite: the perceptron rule trains one dense layer of act::step or act::sign "
                      "units, so use nn::madaline_2 or nn::backprop for more layers or other units");
    }

    /// A target that no unit can give would keep the rule going for ever.
    template <any_network Net>
    static void require_targets(const detail::rows_view<typename Net::value_type>& targets) {
        detail::require(targets_pass<Net>(targets), "a target is one that these units cannot give");
    }

    /// The same, but without exceptions it returns false.
    template <any_network Net>
    static bool targets_pass(const detail::rows_view<typename Net::value_type>& targets) {
        const double low = Net::architecture::template activation_at<Net::depth - 1>::value(-1.0);
        for (std::size_t k = 0; k < targets.size(); ++k) {
            const auto target = static_cast<double>(targets.data[k]);
            if (!detail::passes(target == low || target == 1, "these units give ", low, " or 1, but the target in row ",
                                k / targets.columns, " (counting from 0) is ", target)) {
                return false;
            }
        }
        return true;
    }

    /// The error passes through a step unchanged, so what comes as the gradient g is -e x.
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

    [[nodiscard]] rule_plan plan(bool /*streaming*/) const { return {.rate = rate, .shuffle = false}; }
    /// The rate where none is given.
    static double safe_rate(const rate_evidence& /*evidence*/) { return 1; }

    template <scalar T>
    static equations<T> rule() {
        return {};
    }

    template <objective_function F>
    auto start(F& f, weights_of<F> w, seed order) const {
        struct run {
            descent<F, perceptron_rule> pass;

            step_result step() {
                step_result result = pass.step();
                if (pass.losses_met() == 0) {
                    result.end = stop::converged;
                }
                return result;
            }
        };
        run state{{*this, f, w, order}};
        detail::require(f.weight_decay() == 0, "weight decay does not apply to the perceptron rule");
        detail::together(f.executor(), [&] { require_targets<typename F::network_type>(f.by_rows().second); });
        return state;
    }
};

} // namespace neurite::inline NEURITE_TARGET
