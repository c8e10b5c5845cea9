#pragma once

// Which built-in activation a function is, judged by its values. Exporters spell one activation in many ways.

#include <neurite/base/scalar.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::onnx {

inline double logistic(double x) { return 1 / (1 + std::exp(-x)); }
inline double softplus(double x) { return std::fmax(x, 0) + std::log1p(std::exp(-std::abs(x))); }
inline double gelu(double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }

struct known_activation {
    std::string_view name;
    double (*value)(double x, double alpha);
};

/// Of two that fit equally well, the earlier is taken.
inline constexpr std::array<known_activation, 13> known_activations{{
    {"linear", [](double x, double) { return x; }},
    {"relu", [](double x, double) { return x > 0 ? x : 0; }},
    {"tanh", [](double x, double) { return std::tanh(x); }},
    {"sigmoid", [](double x, double) { return logistic(x); }},
    {"leaky_relu", [](double x, double alpha) { return x > 0 ? x : alpha * x; }},
    {"elu", [](double x, double alpha) { return x > 0 ? x : alpha * std::expm1(x); }},
    {"gelu", [](double x, double) { return gelu(x); }},
    {"silu", [](double x, double) { return x * logistic(x); }},
    {"softplus", [](double x, double) { return softplus(x); }},
    {"gaussian", [](double x, double) { return std::exp(-x * x); }},
    {"saturating", [](double x, double) { return std::clamp(x, -1.0, 1.0); }},
    {"step", [](double x, double) { return x < 0 ? 0.0 : 1.0; }},
    {"sign", [](double x, double) { return x < 0 ? -1.0 : 1.0; }},
}};

/// scale · activation(gain · x) + offset.
struct activation_match {
    std::string_view name;
    double alpha = 0;
    double gain = 1;
    double scale = 1;
    double offset = 0;

    /// It is 0 for the bare activation. What follows it counts for more, since a last layer cannot absorb that.
    [[nodiscard]] int extras() const { return (offset != 0 ? 4 : 0) + (scale != 1 ? 2 : 0) + (gain != 1 ? 1 : 0); }
};

/// A bound of this size stands for none: files give the largest float.
inline constexpr double unbounded = 1e30;

/// Compares a function with the built-in activations, near zero, far out, and around each constant in its formula.
class activation_finder {
public:
    activation_finder(std::function<double(double)> f, const std::vector<double>& constants) : m_f{std::move(f)} {
        for (int k = 0; k <= 24; ++k) {
            probe(k / 4.0);
        }
        for (int k = -12; k < 64; k += k < 12 ? 1 : 4) {
            probe(std::pow(std::numbers::e, k));
        }
        // Only a Gaussian's gain may be a root of the constants, so it is read from the curve.
        m_gains.push_back(std::sqrt(-std::log(m_f(1) / m_f(0))));
        for (const double constant : constants) {
            const double c = std::abs(constant);
            for (const double x : {c * 0.999, c, c * 1.001}) {
                probe(x);
            }
            m_gains.insert(m_gains.end(), {c, 1 / c, c * std::numbers::sqrt2, std::numbers::sqrt2 / c});
        }
        std::erase_if(m_gains, [](double gain) { return !is_finite(gain) || gain == 0; });
    }

    /// The match with the fewest extras.
    [[nodiscard]] std::optional<activation_match> best() const {
        std::optional<activation_match> found;
        for (const double size : m_gains) {
            for (const double gain : {size, -size}) {
                const anchors f{m_f(-1 / gain), m_f(0), m_f(1 / gain)};
                for (const known_activation& known : known_activations) {
                    const activation_match match = fitted(known, gain, f);
                    if ((!found || match.extras() < found->extras()) && agrees(known, match)) {
                        found = match;
                    }
                }
            }
        }
        return found;
    }

private:
    /// A file's constants are floats, such as its √2, so a formula may be off by a float's rounding.
    static constexpr double tolerance = 2e-7;
    /// Beyond this, a formula's own exponential may overflow.
    static constexpr double overflow_start = 80;

    void probe(double size) {
        for (const double x : {size, -size}) {
            const double y = m_f(x);
            if (size < unbounded && (is_finite(y) || size < overflow_start)) {
                m_points.emplace_back(x, y);
            }
        }
    }

    static double snapped(double x, double to) { return std::abs(x - to) < tolerance ? to : x; }

    /// The function's values where the activation reads -1, 0 and 1.
    struct anchors {
        double below;
        double at_zero;
        double above;
    };

    /// The scale, the offset and the alpha that agree with the function there. A step rises only below zero.
    static activation_match fitted(const known_activation& known, double gain, const anchors& f) {
        const double at_zero = known.value(0, 0);
        const double rise = known.value(1, 0) - at_zero;
        const double scale =
            rise != 0 ? (f.above - f.at_zero) / rise : (f.at_zero - f.below) / (at_zero - known.value(-1, 0));
        const double offset = f.at_zero - (scale * at_zero);
        const double by_alpha = known.value(-1, 1) - known.value(-1, 0);
        const double alpha = by_alpha == 0 ? 0 : (f.below - offset) / scale / by_alpha;
        return {known.name, alpha, gain, snapped(scale, 1), snapped(offset / scale, 0) == 0 ? 0 : offset};
    }

    [[nodiscard]] bool agrees(const known_activation& known, const activation_match& match) const {
        return is_finite(match.scale) && is_finite(match.alpha) &&
               std::ranges::all_of(m_points, [&](const auto& point) {
                   const double y = known.value(match.gain * point.first, match.alpha);
                   const double miss = std::abs((match.scale * y) + match.offset - point.second);
                   return is_finite(miss) && miss <= tolerance * std::abs(match.scale) * (std::abs(y) + 0.1);
               });
    }

    std::function<double(double)> m_f;
    std::vector<std::pair<double, double>> m_points;
    std::vector<double> m_gains{1, 2, 0.5};
};

/// The shortest decimal within a relative distance of x: a file's 0.200000003 was 0.2, as a type will have it.
inline double shortest_near(double x, double distance) {
    double power = 1;
    for (int places = 0; places < 15; ++places, power *= 10) {
        if (const double rounded = std::round(x * power) / power; std::abs(rounded - x) <= distance * std::abs(x)) {
            return rounded;
        }
    }
    return x;
}

} // namespace neurite::detail::onnx
