#pragma once

// Where the poles of a dynamic model's linear part lie.

#include <neurite/base/scalar.hpp>
#include <neurite/series/wiring.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::series {

/// The coefficients of 1, B, B², ..., where B is a delay of one step.
using lag_polynomial = std::vector<double>;

/// Whether every solution of p(B) x = 0 dies away faster than radiusᵗ. This is the test of Schur and Cohn, which runs
/// Levinson's recursion backwards. @pre p[0] is 1.
inline bool roots_within(lag_polynomial p, double radius) {
    double power = 1;
    for (double& each : p) {
        each = each == 0 ? 0 : each / power;
        power *= radius;
    }
    for (std::size_t degree = p.size() - 1; degree > 0; --degree) {
        const double reflection = p[degree];
        if (!is_finite(reflection) || std::abs(reflection) >= 1) {
            return false;
        }
        const double gain = 1 / ((1 - reflection) * (1 + reflection));
        for (std::size_t low = 1, high = degree - 1; low <= high && reflection != 0; ++low, --high) {
            const double first = p[low];
            const double second = p[high];
            p[low] = gain * (first - (reflection * second));
            p[high] = gain * (second - (reflection * first));
        }
    }
    return true;
}

/// Whether the eigenvalues of an n × n matrix are inside the unit circle. They are if any power of it has a norm below
/// 1, and it is squared until one does.
inline bool powers_vanish(std::vector<double> a, std::size_t n) {
    constexpr int most_squarings = 40;
    constexpr double exploded = 1e100;
    for (int squaring = 0; squaring < most_squarings; ++squaring) {
        double squares = 0;
        for (const double each : a) {
            squares += each * each;
        }
        if (!is_finite(squares) || squares > exploded || squares < 1) {
            return is_finite(squares) && squares < 1;
        }
        std::vector<double> square(a.size());
        for (std::size_t row = 0; row < n; ++row) {
            for (std::size_t k = 0; k < n; ++k) {
                for (std::size_t column = 0; column < n; ++column) {
                    square[(row * n) + column] += a[(row * n) + k] * a[(k * n) + column];
                }
            }
        }
        a = std::move(square);
    }
    return false;
}

/// For a model that computes one signal, 1 + sign · Σ w Bˡᵃᵍ over a channel's taps.
template <scalar T>
lag_polynomial polynomial_of(const T* bypass, const wiring& wires, std::size_t channel, double sign) {
    lag_polynomial p(wires.depth(channel) + 1);
    p[0] = 1;
    for (std::size_t j = 0; j < wires.taps.size(); ++j) {
        if (wires.taps[j].channel == channel) {
            p[wires.taps[j].lag] += sign * static_cast<double>(bypass[j]);
        }
    }
    return p;
}

/// Whether a bypass's free response dies away faster than radiusᵗ.
template <scalar T>
bool poles_within(const T* bypass, const wiring& wires, double radius) {
    const std::size_t computed = wires.computed();
    if (computed == 1) {
        return roots_within(polynomial_of(bypass, wires, 0, -1), radius);
    }
    const std::size_t n = wires.computed_past();
    std::vector<double> a(n * n);
    for (std::size_t channel = 0; channel < computed; ++channel) {
        const std::size_t newest = wires.starts[channel];
        for (std::size_t j = 0; j < wires.feedback_taps && wires.depth(channel) > 0; ++j) {
            a[(newest * n) + wires.place(wires.taps[j])] +=
                static_cast<double>(bypass[(j * computed) + channel]) / radius;
        }
        for (std::size_t older = newest + 1; older < wires.starts[channel + 1]; ++older) {
            a[(older * n) + older - 1] = 1 / radius;
        }
    }
    return powers_vanish(std::move(a), n);
}

/// Whether a model of one signal forgets a one-step error faster than radiusᵗ while it is shown measurements.
template <scalar T>
bool is_invertible(const T* bypass, const wiring& wires, double radius) {
    return roots_within(polynomial_of(bypass, wires, wires.first_error(), 1), radius);
}

/// Unless a bypass's poles are within a radius, draws them all in alike. The outermost goes to its reflection in the
/// unit circle or, if that is nearer the centre, to the radius squared. @pre The radius is from 0 to 1.
inline void stabilise(std::span<double> bypass, const wiring& wires, double radius) {
    constexpr int halvings = 40;
    constexpr double farthest = 1e6;
    if (poles_within(bypass.data(), wires, radius)) {
        return;
    }
    double inside = radius;
    double outermost = farthest;
    for (int k = 0; k < halvings; ++k) {
        const double middle = std::sqrt(inside * outermost);
        (poles_within(bypass.data(), wires, middle) ? outermost : inside) = middle;
    }
    const double factor = std::min<double>(1 / outermost, radius * radius) / outermost;
    for (std::size_t j = 0; j < wires.feedback_taps; ++j) {
        for (double& weight : bypass.subspan(j * wires.computed(), wires.computed())) {
            weight *= std::pow(factor, static_cast<double>(wires.taps[j].lag));
        }
    }
}

} // namespace neurite::detail::series
