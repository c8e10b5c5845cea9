#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/scalar.hpp>

#include <cmath>
#include <span>

namespace neurite::detail::graphs::inline NEURITE_TARGET {

/// What a layer normalisation subtracts, and then divides by.
struct moments {
    double mean = 0;
    double deviation = 0;
};

/// In two passes and in double, so that a large mean costs no digits.
template <machine_float T>
moments moments_of(std::span<const T> x, double epsilon) {
    const auto count = static_cast<double>(x.size());
    double sum = 0;
    for (const double each : x) {
        sum += each;
    }
    const double mean = sum / count;
    double squares = 0;
    for (const double each : x) {
        squares += (each - mean) * (each - mean);
    }
    return {mean, std::sqrt((squares / count) + epsilon)};
}

} // namespace neurite::detail::graphs::inline NEURITE_TARGET
