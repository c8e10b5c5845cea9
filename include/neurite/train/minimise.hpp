#pragma once

// The full-batch trainers on a function of your own.

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/train/loop.hpp>
#include <neurite/train/options.hpp>
#include <neurite/train/trainer.hpp>

#include <concepts>
#include <span>
#include <type_traits>
#include <utility>

namespace neurite {

/// `f(w, g)` sets the gradient g and returns the value at w.
template <class F, class T>
concept value_and_gradient = scalar<T> && requires(F& f, std::span<const T> w, std::span<T> g) {
    { f(w, g) } -> std::convertible_to<T>;
};

namespace detail {

template <scalar T, value_and_gradient<T> F>
struct callable_objective {
    using value_type = T;

    F f;
    buffer<T> unwanted;

    wide<T> gradient(std::span<const T> w, std::span<T> g) { return f(w, g); }
    wide<T> value(std::span<const T> w) { return f(w, std::span<T>{unwanted}); }
};

} // namespace detail

/// Minimises f from w, and leaves the best point in w.
/// @throws error if w is empty or not finite, or an option applies only to networks.
template <kernel::vector W, objective_function F, trainer Trainer>
report minimise(W& w, F f, const Trainer& trainer, const options& limits = {}) {
    const weights_of<F> point{w};
    limits.check_for("a function of your own", {"min_gradient"});
    detail::require(!point.empty() && detail::first_non_finite(point.data(), point.size()) == point.size(),
                    "the starting point must have at least one number, and all must be finite");
    return detail::run_loop<F>(f, nullptr, point, trainer, limits, serial{});
}

/// The same for a function that gives its value and its gradient in one call.
template <kernel::vector W, value_and_gradient<kernel::scalar_of<W>> F, trainer Trainer>
report minimise(W& w, F f, const Trainer& trainer, const options& limits = {}) {
    using T = kernel::scalar_of<W>;
    return minimise(w, detail::callable_objective<T, F>{std::move(f), detail::buffer<T>{std::size(w)}}, trainer,
                    limits);
}

} // namespace neurite
