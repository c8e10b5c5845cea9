#pragma once

// A model's columns as C in floating point, which mirrors graph/encoding.hpp. The key "raw" is the type of a raw value.
// With the key "single" that is float, and the columns' scales have been folded into the graph.

#include <neurite/graph/definition.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/io/c/math.hpp>
#include <neurite/io/c/names.hpp>
#include <neurite/io/c/source.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <vector>

namespace neurite::detail {

inline constexpr std::string_view c_acceptance = R"(static inline int @_accepts(long k, {raw} x) {
!gaps !categories     (void)k;
?gaps     if (@_is_gap(k, x)) return @_optional[k];
    if (!@_is_finite(x)) return 0;
?categories     if (@_categories(k)) return x >= 0 && x < ({raw})@_categories(k) && x <= ({raw})(long)x;
    return 1;
}

/* Whether every value lies within those of the training rows. */
static inline int @_in_range(const {raw}* x) {
    long k;
    for (k = 0; k < @_inputs; ++k) {
        if (!@_accepts(k, x[k]) || (!@_is_gap(k, x[k]) && (x[k] < @_low[k] || x[k] > @_high[k]))) return 0;
    }
    return 1;
}

)";

inline constexpr std::string_view c_angle = R"(/* How far x is through cycle i. */
static inline {raw} @_angle(long i, {raw} x) {
!single     return 6.283185307179586 * fmod(x, @_period[i]) / @_period[i];
?single     const float turns = x / @_period[i];
?single     const float whole = turns > -8e6f && turns < 8e6f ? (float)(int32_t)turns : 0;
?single     const float rest = ((x - whole * @_period_high[i]) - whole * @_period_low[i]) / @_period[i];
?single     return rest > -2 && rest < 2 ? 6.28318531f * rest : 0; /* Beyond that, a float cannot tell. */
}

)";

inline constexpr std::string_view c_encoding = R"(static inline {raw} @_scaled(long k, {raw} x) {
?skewed ?pivot_rest     if (@_bend[k] > 0) x = asinh$((x - @_pivot[k] - @_pivot_rest[k]) / @_bend[k]);
?skewed !pivot_rest     if (@_bend[k] > 0) x = asinh$((x - @_pivot[k]) / @_bend[k]);
?single     return x - @_origin[k];
!single     x = @_base[k] + (@_spread[k] > 0 ? (x - @_origin[k]) / @_spread[k] * @_span[k] : 0);
!single     return x < -1e30 ? -1e30 : x > 1e30 ? 1e30 : x;
}

static inline int @_encode(const {raw}* x, @_real* in) {
    long i = 0, k;
    for (k = 0; k < @_inputs; ++k) {
?gaps         const int gap = @_is_gap(k, x[k]);
        if (!@_accepts(k, x[k])) return 0;
?categories         for (i = 0; i < @_categories(k); ++i) {
?categories             *in++ = (@_real)({gap} ? 0 : ({raw})(i == (long)x[k]) - @_share[@_first_category[k] + i]);
?categories         }
?gaps         {if_number}*in++ = (@_real)(gap ? @_typical[k] : @_scaled(k, x[k]));
!gaps         {if_number}*in++ = (@_real)@_scaled(k, x[k]);
?cycles         for (i = @_first_period[k]; i < @_first_period[k + 1]; ++i) {
?cycles             *in++ = (@_real)({gap} ? 0 : sin$(@_angle(i, x[k])));
?cycles             *in++ = (@_real)({gap} ? 0 : cos$(@_angle(i, x[k])));
?cycles         }
?indicators         if (@_indicator[k]) *in++ = (@_real)gap;
    }
    (void)i;
    return 1;
}

)";

inline constexpr std::string_view c_encoding_slopes = R"(/* How many of the network's inputs input k takes. */
static inline long @_width(long k) {
    long width = 1;
    (void)k;
?categories     if (@_categories(k)) width = @_categories(k);
?cycles     width += 2 * (@_first_period[k + 1] - @_first_period[k]);
?indicators     width += @_indicator[k];
    return width;
}

/* The derivative of the n-th of those by the raw value. */
static inline {raw} @_encode_slope(long k, long n, {raw} x) {
    {raw} slope = 1;
?cycles     const long i = @_first_period[k] + (n - 1) / 2;
?categories     if (@_categories(k)) return 0;
    if (@_is_gap(k, x)) return 0;
?cycles     if (n > 0 && i < @_first_period[k + 1]) {
?cycles         return (n % 2 ? cos$(@_angle(i, x)) : -sin$(@_angle(i, x))) * ({raw})6.283185307179586 / @_period[i];
?cycles     }
!single     slope = @_spread[k] > 0 ? @_span[k] / @_spread[k] : 0;
?skewed     if (@_bend[k] > 0) {
?skewed         const {raw} u = fabs$(x - @_pivot[k]) / @_bend[k];
?skewed         slope /= @_bend[k] * (u > 1000000000 ? u : sqrt$(u * u + 1));
?skewed     }
    return n == 0 ? slope : 0;
}

)";

/// Adds a table of one number for each column.
inline void add_c_column_table(c_source& file, std::string_view name, scalar_type raw, const encoding& columns,
                               double (*of)(const input_column&)) {
    const double most = raw == scalar_type::float32 ? (std::numeric_limits<float>::max)() : HUGE_VAL;
    std::vector<double> all;
    for (const input_column& each : columns) {
        all.push_back(name == "low" || name == "high" ? std::clamp(of(each), -most, most) : of(each));
    }
    file.table(name, raw, all);
}

/// In float a period is split in two, as Cody and Waite do, so that a whole number of the first part is exact.
inline void add_c_cycles(c_source& file, const encoding& columns, scalar_type raw) {
    constexpr int high_bits = 8;
    const std::vector<double> periods = joined_lists(file, "period", columns, &input_column::cycles);
    file.table("period", raw, periods);
    if (file.has("single")) {
        std::vector<double> high;
        std::vector<double> low;
        for (const double period : periods) {
            const double unit = std::ldexp(1.0, std::ilogb(period) + 1 - high_bits);
            high.push_back(std::round(period / unit) * unit);
            low.push_back(period - high.back());
        }
        file.table("period_high", raw, high);
        file.table("period_low", raw, low);
    }
    file.add(c_angle);
}

/// What is lost of a pivot as a float, unless that is too little to change a float's asinh.
inline double pivot_rest(const input_column& column) {
    const bool matters = column.bend > 0 && std::abs(column.pivot) > column.bend;
    return matters ? column.pivot - static_cast<float>(column.pivot) : 0;
}

/// Defines `@_encode` and `@_in_range`, and for a Jacobian `@_width` and `@_encode_slope`.
inline void add_c_columns(c_source& file, const encoding& columns, scalar_type raw, bool jacobian) {
    using column = input_column;
    const auto table = [&](std::string_view name, double (*of)(const column&)) {
        add_c_column_table(file, name, raw, columns, of);
    };
    file.define({{"pivot_rest",
                  file.has("single") && any_column(columns, [](const column& c) { return pivot_rest(c) != 0; })}});
    table("low", [](const column& c) { return c.low; });
    table("high", [](const column& c) { return c.high; });
    table("origin", [](const column& c) { return c.scale.origin; });
    if (!file.has("single")) {
        table("spread", [](const column& c) { return c.scale.spread; });
        table("base", [](const column& c) { return c.scale.base; });
        table("span", [](const column& c) { return c.scale.span; });
    }
    if (file.has("gaps")) {
        table("typical", [](const column& c) { return c.scale.apply(c.transformed(c.typical)); });
    }
    if (file.has("skewed")) {
        table("pivot", [](const column& c) { return c.pivot; });
        table("bend", [](const column& c) { return c.bend; });
    }
    if (file.has("pivot_rest")) {
        table("pivot_rest", pivot_rest);
    }
    if (file.has("categories")) {
        file.table("share", raw, joined_lists(file, "category", columns, &column::shares));
    }
    if (file.has("cycles")) {
        add_c_cycles(file, columns, raw);
    }
    add_c_gaps(file, columns, raw);
    file.add(c_acceptance);
    file.add(with_math(file, file.filled(c_encoding), raw));
    if (jacobian) {
        file.add(with_math(file, file.filled(c_encoding_slopes), raw));
    }
}

} // namespace neurite::detail
