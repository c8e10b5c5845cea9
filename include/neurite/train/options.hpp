#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/tensor/plain.hpp>
#include <neurite/tensor/row_weights.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/train/report.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace neurite {

/// Rows to judge the weights on after each epoch. It keeps a copy of them.
struct validation_rows {
    plain_matrix<double> inputs;
    plain_matrix<double> targets;
    bool given = false;
    row_weights weights;

    /// None.
    validation_rows() = default;

    /// Copies the rows, and any weights that they have.
    template <rows_argument X, rows_argument Y>
    validation_rows(const X& held_inputs, const Y& held_targets, row_weights held_weights = {})
        : inputs(copy_of(held_inputs, "the validation inputs")),
          targets(copy_of(held_targets, "the validation targets")), given{true}, weights{std::move(held_weights)} {}

private:
    template <rows_argument E>
    static plain_matrix<double> copy_of(const E& rows, std::string_view name) {
        return detail::copy_of_rows<detail::plain_results, double, detail::values_alone>(rows, name);
    }
};

/// A function of `progress` that returns false to stop training, or returns nothing.
class epoch_callback {
public:
    /// None: training goes on.
    epoch_callback() = default;

    template <std::invocable<const progress&> F>
        requires(!std::same_as<F, epoch_callback>)
    /// Keeps a copy of the function.
    epoch_callback(F f) // NOLINT(google-explicit-constructor): for `.callback = f`
        : m_call{[f = std::move(f)](const progress& now) mutable {
              if constexpr (std::is_void_v<std::invoke_result_t<F&, const progress&>>) {
                  f(now);
                  return true;
              } else {
                  return static_cast<bool>(f(now));
              }
          }} {}

    bool operator()(const progress& now) const { return !m_call || m_call(now); }

private:
    std::function<bool(const progress&)> m_call;
};

/// The limits and extras of a run, the same for every trainer.
struct options {
    /// The most passes over the data.
    std::size_t epochs = 1000;
    /// Stops when the loss is at most this.
    std::optional<double> goal{};
    /// Stops when the length of the gradient is at most this.
    std::optional<double> min_gradient{};
    /// Stops after the epoch in which this much time has passed.
    std::optional<std::chrono::duration<double>> time_limit{};
    /// Adds this times the sum of the squared weights to the loss. Biases are left out.
    double weight_decay = 0;
    /// For the order of the rows.
    neurite::seed seed{};
    validation_rows validation{};
    /// Stops after this many epochs with no fall in the validation loss. If it is absent, `default_patience`.
    std::optional<std::size_t> patience{};
    epoch_callback callback{};
    /// How many times each training row counts.
    row_weights weights{};
    /// The layers that keep their parameters, counted from 0.
    std::vector<std::size_t> held_layers{};
    /// Makes every kind of weight decay draw the weights to where they start, and not to zero.
    bool decay_to_start = false;

    static constexpr std::size_t default_patience = 50;

    /// @throws error if one is out of its range.
    NEURITE_TAGGED NEURITE_COLD void check() const {
        detail::require(detail::is_finite(goal.value_or(0)), "the goal must be finite");
        detail::require_non_negative(min_gradient.value_or(0), "min_gradient");
        detail::require_non_negative(time_limit ? time_limit->count() : 0, "time_limit");
        detail::require_non_negative(weight_decay, "weight_decay");
        detail::require(patience.value_or(1) > 0, "patience must be at least 1");
    }

    /// @private
    /// For a rule that takes the limits, the seed and the callback, and of the other options only those named.
    /// @throws error if another is given, or one is out of its range.
    NEURITE_TAGGED NEURITE_COLD void check_for(std::string_view subject,
                                               std::initializer_list<std::string_view> taken) const {
        check();
        const auto refuse = [&](std::string_view name, bool given) {
            detail::require(!given || std::find(taken.begin(), taken.end(), name) != taken.end(), "the option ", name,
                            " does not apply to ", subject);
        };
        refuse("min_gradient", min_gradient.has_value());
        refuse("weight_decay", weight_decay != 0);
        refuse("validation", validation.given);
        refuse("patience", patience.has_value());
        refuse("weights", !weights.empty());
        refuse("held_layers", !held_layers.empty());
        refuse("decay_to_start", decay_to_start);
    }
};

} // namespace neurite
