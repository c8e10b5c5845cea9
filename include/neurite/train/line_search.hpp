#pragma once

// Nocedal and Wright (2006), "Numerical Optimization", algorithms 3.5 and 3.6.

#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>

namespace neurite::detail::inline NEURITE_TARGET {

/// A function's value and slope at some length along a line.
struct line_point {
    double length = 0;
    double value = 0;
    double slope = 0;
};

/// Where the cubic through two points is least (equation 3.59), kept off both ends. It is near a if b is not finite.
inline double interpolate(const line_point& a, const line_point& b) {
    const double width = b.length - a.length;
    const double d1 = a.slope + b.slope - (3 * (b.value - a.value) / width);
    const double d2 = std::copysign(std::sqrt(std::max<double>(0, (d1 * d1) - (a.slope * b.slope))), width);
    const double share = 1 - ((b.slope + d2 - d1) / (b.slope - a.slope + (2 * d2)));
    return a.length + (width * (is_finite(share) ? std::clamp(share, 0.1, 0.9) : 0.1));
}

/// Looks for a length, starting at 1, that meets the strong Wolfe conditions, and failing that for one that lowers the
/// value. What it returns is the last that it gave to `at`.
template <std::invocable<double> At>
std::optional<line_point> wolfe_search(At at, const line_point& start) {
    constexpr double enough_fall = 1e-4;
    constexpr double flat_enough = 0.9;
    constexpr int most_trials = 20;
    line_point low = start;
    std::optional<line_point> high;
    double length = 1;
    for (int trial = 0; trial < most_trials; ++trial) {
        const line_point now = at(length);
        if (!is_finite(now.value + now.slope) || now.value > start.value + (enough_fall * length * start.slope) ||
            now.value >= low.value) {
            high = now;
        } else if (std::abs(now.slope) <= -flat_enough * start.slope) {
            return now;
        } else {
            if (now.slope * (high ? high->length - length : 1) >= 0) {
                high = low;
            }
            low = now;
        }
        length = high ? interpolate(low, *high) : 4 * length;
    }
    return low.length > 0 ? std::optional{at(low.length)} : std::nullopt;
}

} // namespace neurite::detail::inline NEURITE_TARGET
