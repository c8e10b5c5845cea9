#pragma once

// The functions of io/c/math.hpp in C++, step for step, so that export can measure what a header in floats computes.

#include <neurite/base/error.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/formula.hpp>
#include <neurite/graph/operations.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::c {

struct header_functions {
    using scalar = float;

    static constexpr float ln2 = 0.693147181F;

    /// exp(x) is the first times one more than the second.
    static std::pair<float, float> exp_parts(float x) {
        x = std::clamp<float>(x, -87, 88);
        const auto n = std::bit_cast<std::uint32_t>((x * 1.44269504F) + 12582912.0F);
        const float r = x - (static_cast<float>(static_cast<std::int32_t>(n & 0x7fffffU) - 0x400000) * ln2);
        const float tail = 0.5F + (r * ((1.0F / 6) + (r * ((1.0F / 24) + (r * ((1.0F / 120) + (r * (1.0F / 720))))))));
        return {std::bit_cast<float>((n + 127U) << 23U), r + (r * r * tail)};
    }
    static float exp(float x) {
        const auto [power, rest] = exp_parts(x);
        return x < -87 ? 0 : power + (power * rest);
    }
    static float exp2(float x) { return exp(x * ln2); }
    static float expm1(float x) {
        const auto [power, rest] = exp_parts(x);
        return (power - 1) + (power * rest);
    }
    static float tanh(float x) {
        const float t = expm1((x > 10 ? 10 : x) * 2);
        return t / (t + 2);
    }
    static float log(float x) {
        const std::uint32_t exponent = (std::bit_cast<std::uint32_t>(x) + 0x4afb0dU) >> 23U;
        const auto rest = std::bit_cast<float>(std::bit_cast<std::uint32_t>(x) - ((exponent - 127U) << 23U));
        const float s = (rest - 1) / (rest + 1);
        const float q = s * s;
        return (static_cast<float>(static_cast<std::int32_t>(exponent) - 127) * ln2) +
               (s * (2 + (q * ((2.0F / 3) + (q * (0.4F + (q * (2.0F / 7))))))));
    }
    static float log1p(float x) { return x > 1e-4F ? log(1 + x) : x - (x * x / 2); }
    static float sqrt(float x) {
        auto y = std::bit_cast<float>((std::bit_cast<std::uint32_t>(x) >> 1U) + 0x1fc00000U);
        for (int step = 0; step < 3; ++step) {
            y = (y + (x / y)) * 0.5F;
        }
        return x <= 0 ? 0 : y;
    }
    static float asinh(float x) {
        const float a = std::abs(x);
        const float y = log(a + (a > 1e9F ? a : sqrt((a * a) + 1)));
        return x < 0 ? -y : y;
    }
    static float erfc(float x) {
        const float t = 1 / (1 + (0.3275911F * std::abs(x)));
        const float y = t * (0.254829592F +
                             (t * (-0.284496736F + (t * (1.421413741F + (t * (-1.453152027F + (t * 1.061405429F))))))));
        return x < 0 ? 2 - (y * exp(-x * x)) : y * exp(-x * x);
    }
    static float sin(float x) {
        const bool told = std::abs(x) < 8e6F;
        const auto n = told ? static_cast<std::int32_t>((x * 0.318309886F) + (x < 0 ? -0.5F : 0.5F)) : 0;
        const float r = told ? x - (static_cast<float>(n) * 3.14159265F) : x * 0;
        const float q = r * r;
        const float tail = (1.0F / 5040) - (q * ((1.0F / 362880) - (q * (1.0F / 39916800.0F))));
        const float y = r - (r * q * ((1.0F / 6) - (q * ((1.0F / 120) - (q * tail)))));
        return n % 2 != 0 ? -y : y;
    }
    static float cos(float x) { return sin(x + 1.57079633F); }

    /// An activation's `c_value`, read and run step by step.
    class expression {
    public:
        explicit expression(const op::activation& f)
            : m_steps{graphs::parse_formula(graphs::builtin(f)->c_value)}, m_gain{static_cast<float>(f.gain)} {
            for (graphs::formula_step& step : m_steps) {
                m_x = step.name == "x" ? m_values.size() : m_x;
                m_values.push_back(static_cast<float>(step.name == "alpha" ? f.alpha : step.number));
                m_functions.push_back(step.arguments.empty() ? nullptr : named(step.name));
                step.arguments.resize(3);
            }
        }

        float operator()(float x) {
            m_values[m_x] = m_gain * x;
            for (std::size_t k = 0; k < m_steps.size(); ++k) {
                if (const std::vector<std::size_t>& at = m_steps[k].arguments; m_functions[k] != nullptr) {
                    m_values[k] = m_functions[k](m_values[at[0]], m_values[at[1]], m_values[at[2]]);
                }
            }
            return m_values.back();
        }

    private:
        using function = float (*)(float, float, float);

        template <float (*F)(float)>
        static float of_first(float x, float /*second*/, float /*third*/) {
            return F(x);
        }

        static function named(std::string_view name) {
            static const std::map<std::string_view, function> all{
                {"Add", [](float a, float b, float) { return a + b; }},
                {"Sub", [](float a, float b, float) { return a - b; }},
                {"Mul", [](float a, float b, float) { return a * b; }},
                {"Div", [](float a, float b, float) { return a / b; }},
                {"Neg", [](float a, float, float) { return -a; }},
                {"Less", [](float a, float b, float) { return a < b ? 1.0F : 0.0F; }},
                {"LessOrEqual", [](float a, float b, float) { return a <= b ? 1.0F : 0.0F; }},
                {"Greater", [](float a, float b, float) { return a > b ? 1.0F : 0.0F; }},
                {"GreaterOrEqual", [](float a, float b, float) { return a >= b ? 1.0F : 0.0F; }},
                {"Where", [](float holds, float a, float b) { return holds != 0 ? a : b; }},
                {"fabs", [](float a, float, float) { return std::abs(a); }},
                {"exp", of_first<exp>},
                {"exp2", of_first<exp2>},
                {"expm1", of_first<expm1>},
                {"tanh", of_first<tanh>},
                {"log", of_first<log>},
                {"log1p", of_first<log1p>},
                {"sqrt", of_first<sqrt>},
                {"asinh", of_first<asinh>},
                {"erfc", of_first<erfc>},
                {"sin", of_first<sin>},
                {"cos", of_first<cos>},
            };
            return all.at(name);
        }

        graphs::formula_steps m_steps;
        float m_gain;
        std::size_t m_x = 0;
        std::vector<float> m_values;
        std::vector<function> m_functions;
    };

    /// @pre It is built in.
    static expression of(const op::activation& f) { return expression{f}; }
};

} // namespace neurite::detail::c
