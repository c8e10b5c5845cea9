#pragma once

// How a rate changes with the epoch n, which counts from 1. In a `learner`, n counts updates.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>

namespace neurite {

/// `schedule(rate, n)` is the rate in epoch n.
template <class S>
concept rate_schedule = std::copy_constructible<S> && requires(const S schedule, double rate, std::size_t n) {
    { schedule(rate, n) } -> std::convertible_to<double>;
};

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

} // namespace neurite
