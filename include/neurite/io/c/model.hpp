#pragma once

// A model's columns as C, which mirrors graph/encoding.hpp and fit/targets.hpp. The marks are those of network.hpp.

#include <neurite/base/error.hpp>
#include <neurite/fit/targets.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/io/c/network.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace neurite::detail {

inline constexpr const char* c_encoding =
    R"(/* 0 for a finite number, 1 for an infinity and 2 for a NaN. It reads the bits, which -ffast-math cannot wish away. */
static inline int @_oddness(double x) {
    volatile union { double real; unsigned long long bits; } seen, infinite;
    seen.bits = infinite.bits = 0;
    seen.real = x;
    infinite.real = (double)INFINITY;
    return (seen.bits & infinite.bits) != infinite.bits ? 0 : (seen.bits & (infinite.bits - 1) & ~infinite.bits) ? 2 : 1;
}

static inline int @_accepts(const struct @_column* c, double x) {
    if (@_oddness(x)) return c->optional && @_oddness(x) == 2;
    return !c->codes || (x >= 0 && x < (double)c->codes && x <= floor(x));
}

static inline int @_encode(const double* x, REAL* in) {
    long i, k;
    for (k = 0; k < @_inputs; ++k) {
        const struct @_column* const c = @_column_at(k);
        double u = @_oddness(x[k]) ? c->typical : x[k];
        if (!@_accepts(c, x[k])) return 0;
        for (i = 0; i < c->codes; ++i) *in++ = (REAL)(@_oddness(x[k]) ? 0 : (i == (long)u) - @_category_at(c->first + i)->share);
        if (!c->codes) {
            u = c->bend > 0 ? asinh((u - c->pivot) / c->bend) : u;
            u = c->base + (c->spread > 0 ? (u - c->origin) / c->spread * c->span : 0);
            *in++ = (REAL)(u < -1e30 ? -1e30 : u > 1e30 ? 1e30 : u);
        }
    }
    return 1;
}

/* Whether every value lies within those of the training rows. */
static inline int @_in_range(const double* x) {
    long k;
    for (k = 0; k < @_inputs; ++k) {
        const struct @_column* const c = @_column_at(k);
        if (!@_accepts(c, x[k]) || (!@_oddness(x[k]) && (x[k] < c->low || x[k] > c->high))) return 0;
    }
    return 1;
}

static inline const char* @_input_name(long k) { return @_column_at(k)->name; }

/* The value that stands for a category of input k, whatever the case of its letters a to z. NaN if there is none. */
static inline double @_code(long k, const char* category) {
    const struct @_column* const c = @_column_at(k);
    long i;
    if (!*category) return (double)NAN;
    for (i = 0; i < c->codes - c->pooled; ++i) {
        const char *a = category, *b = @_category_at(c->first + i)->label;
        while (*a && (*a == *b || ((*a | 32) >= 'a' && (*a | 32) <= 'z' && (*a ^ 32) == *b))) ++a, ++b;
        if (!*a && !*b) return (double)i;
    }
    return c->pooled ? (double)i : c->optional ? -1 : (double)NAN;
}

)";

inline constexpr const char* c_predict =
    R"(/* Raw units in and out. If a value would make the outputs a guess, they are NaN and it returns 0. */
static inline int @_predict(const double* x, double* y) {
    REAL in[@_encoded], out[@_outputs];
    long j;
    if (!@_encode(x, in)) {
        for (j = 0; j < @_outputs; ++j) y[j] = (double)NAN;
        return 0;
    }
    @_network(in, out NO_TANGENTS);
    @_decode(out, y);
    return 1;
}

)";

inline constexpr const char* c_classify = R"(/* The output of the likeliest class, or -1 if that would be a guess. */
static inline long @_classify(const double* x) {
    double y[@_outputs];
    long j, best = 0;
    if (!@_predict(x, y)) return -1;
    for (j = 1; j < @_outputs; ++j) best = y[j] > y[best] ? j : best;
    return best;
}

)";

inline constexpr const char* c_softmax = R"(static inline void @_decode(const REAL* out, double* y) {
    double top = (double)out[0], total = 0;
    long j;
    for (j = 1; j < @_outputs; ++j) top = (double)out[j] > top ? (double)out[j] : top;
    for (j = 0; j < @_outputs; ++j) total += y[j] = exp((double)out[j] - top);
    for (j = 0; j < @_outputs; ++j) y[j] /= total;
}

static inline double @_decode_slope(const double* y, const REAL* d_out, long j) {
    double mean = 0;
    long i;
    for (i = 0; i < @_outputs; ++i) mean += y[i] * (double)d_out[i];
    return y[j] * ((double)d_out[j] - mean);
}

)";

inline constexpr const char* c_unscale = R"(static inline void @_decode(const REAL* out, double* y) {
    long j;
    for (j = 0; j < @_outputs; ++j) y[j] = @_scale_at(j)[0] + ((double)out[j] - @_scale_at(j)[2]) / @_scale_at(j)[3] * @_scale_at(j)[1];
}

static inline double @_decode_slope(const double* y, const REAL* d_out, long j) {
    (void)y;
    return (double)d_out[j] / @_scale_at(j)[3] * @_scale_at(j)[1];
}

)";

inline constexpr const char* c_jacobian =
    R"(/* slopes[j * @_inputs + k] is the derivative of output j by input k. It fails as @_predict does. */
static inline int @_jacobian(const double* x, double* slopes) {
    REAL in[@_encoded], out[@_outputs], d_in[@_encoded] = {0}, d_out[@_outputs];
    double y[@_outputs];
    long j, k, at = 0;
    if (!@_encode(x, in)) {
        for (j = 0; j < @_outputs * @_inputs; ++j) slopes[j] = (double)NAN;
        return 0;
    }
    for (k = 0; k < @_inputs; ++k) {
        const struct @_column* const c = @_column_at(k);
        const int flat = c->codes || !(c->spread > 0) || @_oddness(x[k]);
        const double inner = flat ? 0 : c->span / c->spread / (c->bend > 0 ? hypot(x[k] - c->pivot, c->bend) : 1);
        d_in[at] = 1;
        @_network(in, out, d_in, d_out);
        d_in[at] = 0;
        at += c->codes ? c->codes : 1;
        @_decode(out, y);
        for (j = 0; j < @_outputs; ++j) slopes[j * @_inputs + k] = @_decode_slope(y, d_out, j) * inner;
    }
    return 1;
}

)";

inline std::string c_model_functions(const target_columns& targets, bool jacobian) {
    return text(c_encoding, targets.classifies() ? c_softmax : c_unscale,
                replaced(c_predict, " NO_TANGENTS", jacobian ? ", 0, 0" : ""), targets.classifies() ? c_classify : "",
                jacobian ? c_jacobian : "");
}

/// The figures and the names. They hold users' text, so they take their prefix here and no mark in them is replaced.
inline std::string c_model_tables(const encoding& inputs, const target_columns& targets, const std::string& prefix) {
    const auto numbers = [](std::initializer_list<double> all) {
        std::string out;
        for (const double x : all) {
            out += text(out.empty() ? "" : ", ", c_number(x));
        }
        return out;
    };
    const auto lookup = [&](const std::string& type, const char* name, const std::vector<std::string>& items,
                            const char* extent, const char* take) {
        return text("static inline ", type, *take == 0 && *extent == 0 ? " " : "* ", prefix, name,
                    "(long k) {\n    static ", type, *take == 0 && *extent == 0 ? " const" : "", " all[]", extent,
                    " = ", c_list(items, std::identity{}), ";\n    return ", take, "all[k];\n}\n\n");
    };
    std::vector<std::string> columns;
    std::vector<std::string> categories;
    for (const input_column& c : inputs) {
        columns.push_back(text("{", c_string(c.name), ", ", c.optional ? 1 : 0, ", ", c.pooled ? 1 : 0, ", ",
                               categories.size(), ", ", c.shares.size(), ", ",
                               numbers({c.low, c.high, c.typical, c.pivot, c.bend, c.scale.origin, c.scale.spread,
                                        c.scale.base, c.scale.span}),
                               "}"));
        for (std::size_t k = 0; k < c.shares.size(); ++k) {
            categories.push_back(
                text("{", c_string(k < c.categories.size() ? c.categories[k] : ""), ", ", c_number(c.shares[k]), "}"));
        }
    }
    categories.emplace_back("{\"\", 0}"); // C has no empty arrays.
    std::vector<std::string> names = targets.classifies() ? targets.classes : targets.names;
    std::ranges::transform(names, names.begin(), c_string);
    std::vector<std::string> scales;
    for (const column_scale& s : targets.scales) {
        scales.push_back(text("{", numbers({s.origin, s.spread, s.base, s.span}), "}"));
    }
    return text("struct ", prefix,
                "_column {\n    const char* name;\n    int optional, pooled;\n    long first, codes; /* its "
                "categories, if it has any */\n",
                "    double low, high, typical, pivot, bend, origin, spread, base, span;\n};\n\n", "struct ", prefix,
                "_category {\n    const char* label;\n    double share;\n};\n\n",
                lookup(text("const struct ", prefix, "_column"), "_column_at", columns, "", "&"),
                lookup(text("const struct ", prefix, "_category"), "_category_at", categories, "", "&"),
                lookup("const char*", "_output_name", names, "", ""),
                scales.empty() ? "" : lookup("const double", "_scale_at", scales, "[4]", ""));
}

} // namespace neurite::detail
