#pragma once

// The functions of <math.h> that built-in code calls, in float alone, for targets that have no libm. Each is within a
// few units in the last place of 1, or of its value if that is larger.

#include <neurite/base/compiler.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/io/c/source.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace neurite::detail::c {

/// A function in C, which may call those before it as NAME$(x).
struct c_function {
    std::string_view name;
    std::string_view code;
};

inline constexpr std::array<c_function, 13> c_float_functions{{
    {"fabs", "static inline float @_fabs(float x) { return x < 0 ? -x : x; }\n\n"},
    {"exp_parts", R"(/* exp(x) = power * (1 + result), for a power of two and the Taylor series of the rest. */
static inline float @_exp_parts(float x, float* power) {
    union { float real; uint32_t bits; } n;
    float r;
    x = x < -87 ? -87 : x > 88 ? 88 : x;
    n.real = x * 1.44269504f + 12582912.0f; /* The sum rounds to a whole number, which is left in its low bits. */
    r = x - (float)((int32_t)(n.bits & 0x7fffffu) - 0x400000) * 0.693147181f;
    n.bits = (n.bits + 127u) << 23;
    *power = n.real;
    return r + r * r * (0.5f + r * (1.0f / 6 + r * (1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720)))));
}

)"},
    {"exp", R"(static inline float @_exp(float x) {
    float power;
    const float rest = exp_parts$(x, &power);
    return x < -87 ? 0 : power + power * rest;
}

)"},
    {"exp2", "static inline float @_exp2(float x) { return exp$(x * 0.693147181f); }\n\n"},
    {"expm1", R"(static inline float @_expm1(float x) {
    float power;
    const float rest = exp_parts$(x, &power);
    return (power - 1) + power * rest;
}

)"},
    {"tanh", R"(static inline float @_tanh(float x) {
    const float t = expm1$((x > 10 ? 10 : x) * 2);
    return t / (t + 2);
}

)"},
    {"log", R"(/* For x > 0: its power of two, and the series of 2 atanh(s) for a rest between sqrt(1/2) and sqrt(2). */
static inline float @_log(float x) {
    union { float real; uint32_t bits; } rest;
    uint32_t exponent;
    float s, q;
    rest.real = x;
    exponent = (rest.bits + 0x4afb0du) >> 23;
    rest.bits -= (exponent - 127u) << 23;
    s = (rest.real - 1) / (rest.real + 1);
    q = s * s;
    return (float)((int32_t)exponent - 127) * 0.693147181f + s * (2 + q * (2.0f / 3 + q * (0.4f + q * (2.0f / 7))));
}

)"},
    {"log1p", "static inline float @_log1p(float x) { return x > 1e-4f ? log$(1 + x) : x - x * x / 2; }\n\n"},
    {"sqrt", R"(/* For x >= 0: Heron's steps, from a guess that halves the exponent. */
static inline float @_sqrt(float x) {
    union { float real; uint32_t bits; } y;
    int step;
    if (x <= 0) return 0;
    y.real = x;
    y.bits = (y.bits >> 1) + 0x1fc00000u;
    for (step = 0; step < 3; ++step) y.real = (y.real + x / y.real) * 0.5f;
    return y.real;
}

)"},
    {"asinh", R"(static inline float @_asinh(float x) {
    const float a = fabs$(x), y = log$(a + (a > 1e9f ? a : sqrt$(a * a + 1)));
    return x < 0 ? -y : y;
}

)"},
    {"erfc", R"(/* Formula 7.1.26 of Abramowitz and Stegun. */
static inline float @_erfc(float x) {
    const float t = 1 / (1 + 0.3275911f * fabs$(x));
    const float y = t * (0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
    return x < 0 ? 2 - y * exp$(-x * x) : y * exp$(-x * x);
}

)"},
    {"sin", R"(/* The Taylor series, within a quarter turn of a zero. Where a float cannot tell the phase, it is 0. */
static inline float @_sin(float x) {
    const int told = fabs$(x) < 8e6f;
    const int32_t n = told ? (int32_t)(x * 0.318309886f + (x < 0 ? -0.5f : 0.5f)) : 0;
    const float r = told ? x - (float)n * 3.14159265f : x * 0, q = r * r;
    const float y = r - r * q * (1.0f / 6 - q * (1.0f / 120 - q * (1.0f / 5040 - q * (1.0f / 362880 - q * (1.0f / 39916800)))));
    return (uint32_t)n & 1u ? -y : y;
}

)"},
    {"cos", "static inline float @_cos(float x) { return sin$(x + 1.57079633f); }\n\n"},
}};

/// Turns each NAME$( into a call of <math.h> in a scalar.
NEURITE_COLD inline std::string with_libm(std::string_view code, scalar_type scalar) {
    return replaced(code, "$", scalar == scalar_type::float32 ? "f" : "");
}

/// Turns each NAME$( into a call of one of the functions above, which it adds to the file.
NEURITE_COLD inline std::string with_own_math(c_source& file, std::string_view code) {
    std::string rest = replaced(code, "sqrt$(2)", "1.41421356f");
    rest = replaced(replaced(rest, "atan$(1)", "0.785398163f"), "log$(2)", "0.693147181f");
    for (std::size_t mark = rest.find('$'); mark != std::string::npos; mark = rest.find('$')) {
        if (rest[mark + 1] != '(') { // It ends a literal.
            rest[mark] = 'f';
            continue;
        }
        const std::size_t start = rest.find_last_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", mark - 1) + 1;
        const std::string name = rest.substr(start, mark - start);
        std::size_t k = 0;
        while (c_float_functions.at(k).name != name) {
            ++k;
        }
        file.add_once(name, with_own_math(file, c_float_functions[k].code));
        rest.replace(start, name.size() + 1, "@_" + name);
    }
    return rest;
}

/// Either of those, as the file's key "single" says.
NEURITE_COLD inline std::string with_math(c_source& file, std::string_view code, scalar_type scalar) {
    return file.has("single") ? with_own_math(file, code) : with_libm(code, scalar);
}

} // namespace neurite::detail::c
