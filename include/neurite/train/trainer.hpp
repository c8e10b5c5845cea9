#pragma once

// The contract between the training loop, a trainer, and the function that it minimises.

#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/train/report.hpp>

#include <concepts>
#include <optional>
#include <span>
#include <string_view>

namespace neurite {

/// A function to minimise. `gradient(w, g)` sets g and returns the value too.
template <class F>
concept objective_function = scalar<typename F::value_type> && requires(F& f, std::span<const typename F::value_type> w,
                                                                        std::span<typename F::value_type> g) {
    { f.value(w) } -> std::same_as<wide<typename F::value_type>>;
    { f.gradient(w, g) } -> std::same_as<wide<typename F::value_type>>;
};

template <objective_function F>
using weights_of = std::span<typename F::value_type>;

/// What a trainer knows after an epoch. The loop works out whatever it needs and is not told.
struct step_result {
    /// The objective at the new weights.
    std::optional<double> value{};
    std::optional<double> gradient_norm{};
    /// `converged` or `diverged`, if the trainer cannot go on.
    std::optional<stop> end{};
    /// Set by a trainer that changes its own objective, whose latest weights are therefore its best.
    bool supersedes = false;
};

/// An aggregate of settings, with a `name`. Its `start(f, w, seed)` checks them and returns the state of a run, whose
/// `step()` trains w for an epoch. If the state has a `refresh()`, that is called when the objective has changed, to
/// evaluate it again.
template <class T>
concept trainer = requires { requires std::copy_constructible<T>; } && requires {
    { T::name } -> std::convertible_to<std::string_view>;
};

/// A trainer that can start a run on this objective.
template <class T, class F>
concept trainer_for = trainer<T> && objective_function<F> && requires(const T settings, F& f, weights_of<F> w) {
    { settings.start(f, w, seed{}).step() } -> std::same_as<step_result>;
};

namespace detail::inline NEURITE_TARGET {

/// An objective whose value costs so much less than its gradient that a step is best tried on the value first.
template <class F>
concept cheap_value = F::has_cheap_value;

/// The result of an epoch that ends with this value and a gradient of this length.
template <scalar Real>
step_result reached(Real value, Real gradient_norm, std::optional<stop> end = {}) {
    const auto norm = static_cast<double>(gradient_norm);
    if (!is_finite(norm)) {
        end = stop::diverged;
    } else if (norm == 0) {
        end = stop::converged;
    }
    return {.value = static_cast<double>(value), .gradient_norm = norm, .end = end};
}

} // namespace detail::inline NEURITE_TARGET
} // namespace neurite
