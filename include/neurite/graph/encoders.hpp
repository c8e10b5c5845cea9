#pragma once

// The operations that make a network's inputs from one raw value. A kind of column is a list of these, and a back end
// has a case for each of them and knows no kinds of column. They compute in double.

#include <neurite/base/scalar.hpp>
#include <neurite/data/scaling.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <span>

namespace neurite::detail::graphs::encoder {

// Each has `width()`, the inputs that it makes; `encode(x, missing, to)`, which writes them; and
// `slope(x, by_input)`, the derivative of a function by x, from its derivatives by those inputs.

/// One input: x, clamped to any limits, transformed by asinh((x - pivot) / bend) unless `bend` is 0, and scaled.
struct number {
    /// A scaled number is clamped to this size, beyond which a float's sums would overflow.
    static constexpr double largest = 1e30;

    std::optional<column_range> limits;
    double pivot;
    double bend;
    column_scale scale;
    /// What a missing value is taken as.
    double typical;

    static std::size_t width() { return 1; }

    /// Before it is scaled.
    [[nodiscard]] double transformed(double x) const {
        x = limits ? std::clamp(x, limits->low, limits->high) : x;
        return bend > 0 ? std::asinh((x - pivot) / bend) : x;
    }
    /// The slope of the scale.
    [[nodiscard]] double gain() const { return scale.spread == 0 ? 0 : scale.span / scale.spread; }

    template <machine_float T>
    void encode(double x, bool missing, T* to) const {
        *to = static_cast<T>(std::clamp(scale.apply(transformed(missing ? typical : x)), -largest, largest));
    }
    [[nodiscard]] double slope(double x, const double* by_input) const {
        const bool beyond = limits && (x < limits->low || x > limits->high);
        return beyond ? 0 : *by_input * gain() / (bend > 0 ? std::hypot(x - pivot, bend) : 1);
    }
};

/// Two inputs: the sine and the cosine of x's phase in a cycle, or zeros if it is missing.
struct cycle {
    static constexpr double turn = 2 * std::numbers::pi;

    double period;

    static std::size_t width() { return 2; }
    [[nodiscard]] double angle(double x) const { return turn * std::fmod(x, period) / period; }

    template <machine_float T>
    void encode(double x, bool missing, T* to) const {
        const double at = missing ? 0 : angle(x);
        to[0] = static_cast<T>(std::sin(at));
        to[1] = static_cast<T>(missing ? 0 : std::cos(at));
    }
    [[nodiscard]] double slope(double x, const double* by_input) const {
        return ((by_input[0] * std::cos(angle(x))) - (by_input[1] * std::sin(angle(x)))) * turn / period;
    }
};

/// An input for each category: input k is 1 where x is k and else 0, less its share. They are zeros if x is missing.
struct one_hot {
    std::size_t count;
    std::span<const double> shares;

    [[nodiscard]] std::size_t width() const { return count; }

    template <machine_float T>
    void encode(double x, bool missing, T* to) const {
        for (std::size_t k = 0; k < shares.size(); ++k) {
            to[k] = static_cast<T>(missing ? 0 : static_cast<double>(x == static_cast<double>(k)) - shares[k]);
        }
    }
    static double slope(double /*x*/, const double* /*by_input*/) { return 0; }
};

/// One input, which is 1 where x is missing and else 0.
struct gap {
    static std::size_t width() { return 1; }

    template <machine_float T>
    static void encode(double /*x*/, bool missing, T* to) {
        *to = missing ? 1 : 0;
    }
    static double slope(double /*x*/, const double* /*by_input*/) { return 0; }
};

} // namespace neurite::detail::graphs::encoder
