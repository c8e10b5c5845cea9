#pragma once

// From real functions and weights to integers.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/graph/fixed_point/program.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace neurite::detail::graphs::fixed_point {

/// The least power of two that is x or more. It is never so small that its reciprocal overflows.
inline double power_of_two_above(double x) {
    constexpr double least = 1e-290;
    return std::exp2(std::ceil(std::log2(std::max<double>(x, least))));
}

/// An origin is a multiple of this many steps, so that it is a round number.
inline constexpr double origin_steps = 1024;

/// A scale that reaches about `headroom` times as far as a range. Its step is a power of two, so that whole numbers are
/// held exactly wherever they can be.
inline scale scale_for(const column_range& range, double headroom) {
    constexpr double finest = 0x1p-48; // As a share of the origin: a double tells no finer steps apart.
    const double middle = (range.low / 2) + (range.high / 2);
    const double reach = range.high > range.low ? (range.high - middle) * headroom : std::abs(middle);
    const double step = power_of_two_above(std::max<double>(reach / largest, std::abs(middle) * finest));
    return {std::round(middle / step / origin_steps) * origin_steps * step, step};
}

/// A function at each integer from `missing` to `largest`, and just short of the next.
class samples {
public:
    explicit samples(const std::function<double(double)>& f) {
        constexpr double just_short = 1e-6;
        for (integer q = missing; q <= largest; ++q) {
            m_values.push_back(f(static_cast<double>(q)));
            if ((q + 1 - missing) % block == 0) {
                m_values.push_back(f(static_cast<double>(q + 1) - just_short));
            }
        }
        require(first_non_finite(m_values.data(), m_values.size()) == m_values.size(),
                "an activation overflows, so 16 bits cannot hold this model");
    }

    /// The finest scale that holds them all.
    [[nodiscard]] scale tightest() const {
        const auto [low, high] = std::minmax_element(m_values.begin(), m_values.end());
        return {(*low + *high) / 2, *high > *low ? (*high - *low) / (2 * largest) : 1};
    }

    /// The curve with the fewest points that strays from them by no more than `slack` steps.
    [[nodiscard]] curve as_curve(const scale& result, double slack) const {
        curve made;
        for (const double* f = m_values.data(); std::ssize(made.starts) < curve::blocks; f += block + 1) {
            integer bits = curve::block_bits;
            while (bits > 0 && !is_straight(f, integer{1} << bits, slack * result.step)) {
                --bits;
            }
            made.starts.push_back(std::ssize(made.points));
            made.shifts.push_back(bits);
            for (integer k = 0; k <= block; k += integer{1} << bits) {
                made.points.push_back(result.nearest(f[k]));
            }
        }
        return made;
    }

private:
    static constexpr integer block = 1 << curve::block_bits;

    static bool is_straight(const double* f, integer length, double slack) {
        for (integer k = 0; k < block; ++k) {
            const double* const left = f + (k - (k % length));
            const double share = static_cast<double>(k % length) / static_cast<double>(length);
            if (std::abs(left[0] + ((left[length] - left[0]) * share) - f[k]) > slack) {
                return false;
            }
        }
        return true;
    }

    std::vector<double> m_values;
};

/// A unit's real result, as a linear function of some integers.
struct linear_form {
    std::vector<double> weights{};
    double bias = 0;

    /// Adds the term weight · x, for an x that is held in a scale.
    void add(double weight, const scale& x) {
        weights.push_back(weight * x.step);
        bias += weight * x.origin;
    }

    /// A step for the result with which `rounded` is sure to succeed. A finer one would hold only the inputs' rounding.
    [[nodiscard]] double finest_step(double origin) const {
        double total = 0;
        for (const double weight : weights) {
            total += std::abs(weight);
        }
        return std::max<double>(total / 0x1p7, std::abs(bias - origin) / 0x1p29);
    }
};

/// Rounds a unit's weights with as many bits as will fit: each in 16 bits, and `sums::bound` in 32. That is the proof
/// that no input overflows a sum.
inline void append_unit(sums& all, const linear_form& unit, const scale& result) {
    constexpr int longest_shift = 30;
    double heaviest = 0;
    for (const double weight : unit.weights) {
        heaviest = std::max<double>(heaviest, std::abs(weight / result.step));
    }
    for (int shift = longest_shift; shift >= 0; --shift) {
        const double gain = std::ldexp(1.0, shift + static_cast<int>(all.guard));
        const double bias = std::ldexp(((unit.bias - result.origin) / result.step) + (shift > 0 ? 0.5 : 0), shift);
        if (heaviest * gain > largest || std::abs(bias) > INT32_MAX) {
            continue;
        }
        sums one{.biases = {std::llround(bias)}, .guard = all.guard};
        for (const double weight : unit.weights) {
            one.weights.push_back(std::llround(weight / result.step * gain));
        }
        if (one.bound(0) <= INT32_MAX) {
            all.weights.insert(all.weights.end(), one.weights.begin(), one.weights.end());
            all.biases.push_back(one.biases[0]);
            all.shifts.push_back(shift);
            return;
        }
    }
    fail("a sum could overflow 32 bits, so 16 bits cannot hold this model");
}

/// A long sum shifts each product first, or its weights would have to give up the bits that the sum needs.
inline sums rounded(const std::vector<linear_form>& units, const std::vector<scale>& results) {
    constexpr std::size_t longest_unguarded = 16;
    constexpr integer most_guard_bits = 7;
    const std::size_t terms = units.front().weights.size();
    sums all;
    if (terms > longest_unguarded) {
        all.guard = std::min<integer>(std::ilogb(static_cast<double>(terms)), most_guard_bits);
    }
    for (std::size_t j = 0; j < units.size(); ++j) {
        append_unit(all, units[j], results[j]);
    }
    return all;
}

} // namespace neurite::detail::graphs::fixed_point
