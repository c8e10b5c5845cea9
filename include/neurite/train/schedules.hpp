#pragma once

// How a rate changes with the epoch n, which counts from 1. In a `learner`, n counts updates.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numbers>

namespace neurite::inline NEURITE_TARGET {

/// `schedule(rate, n)` is the rate in epoch n.
template <class S>
concept rate_schedule = std::copy_constructible<S> && requires(const S schedule, double rate, std::size_t n) {
    { schedule(rate, n) } -> std::convertible_to<double>;
};

/// The same rate throughout.
struct constant {
    double operator()(double rate, std::size_t /*n*/) const { return rate; }
};

/// rate / n (Robbins and Monro 1951).
struct inverse_time {
    double operator()(double rate, std::size_t n) const { return rate / static_cast<double>(n); }
};

/// rate · factorⁿ.
struct decay {
    double factor = 0.99;

    double operator()(double rate, std::size_t n) const {
        detail::require(detail::is_finite(factor) && factor > 0 && factor <= 1,
                        "a decay's factor must be above 0 and at most 1, but it is ", factor);
        return rate * std::pow(factor, static_cast<double>(n));
    }
};

/// rate / (1 + n / τ): nearly constant for τ epochs, and then falling as 1 / n (Darken and Moody 1990).
struct search_then_converge {
    double tau = 100;

    double operator()(double rate, std::size_t n) const {
        detail::require_positive(tau, "tau");
        return rate / (1 + (static_cast<double>(n) / tau));
    }
};

/// Half a cosine wave, from the full rate in the first epoch down to `floor` times it after `epochs` of them
/// (Loshchilov and Hutter 2017, without restarts).
struct cosine {
    /// Must be given, as a rule the same as the run's limit.
    std::size_t epochs = 0;
    double floor = 0;

    double operator()(double rate, std::size_t n) const {
        detail::require(epochs > 0, "a cosine schedule needs its length, as in nn::cosine{.epochs = 100}");
        detail::require_fraction(floor, "a cosine schedule's floor");
        const double done = static_cast<double>(std::min<std::size_t>(n - 1, epochs)) / static_cast<double>(epochs);
        return rate * (floor + ((1 - floor) * (1 + std::cos(std::numbers::pi * done)) / 2));
    }
};

} // namespace neurite::inline NEURITE_TARGET
