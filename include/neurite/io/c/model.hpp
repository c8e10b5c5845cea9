#pragma once

// A model's head and its public functions as C in floating point. The head mirrors graph/head.hpp.

#include <neurite/graph/definition.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/io/c/columns.hpp>
#include <neurite/io/c/math.hpp>
#include <neurite/io/c/names.hpp>
#include <neurite/io/c/network.hpp>
#include <neurite/io/c/source.hpp>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace neurite::detail {

inline constexpr std::string_view c_classes = R"(static inline void @_decode(const @_real* out, {raw}* y) {
    {raw} top = ({raw})out[0], total = 0;
    long j;
    for (j = 1; j < @_outputs; ++j) top = ({raw})out[j] > top ? ({raw})out[j] : top;
    for (j = 0; j < @_outputs; ++j) total += y[j] = exp$(({raw})out[j] - top);
    for (j = 0; j < @_outputs; ++j) y[j] /= total;
}

static inline {raw} @_decode_slope(const {raw}* y, const @_real* d_out, long j) {
    {raw} mean = 0;
    long i;
    for (i = 0; i < @_outputs; ++i) mean += y[i] * ({raw})d_out[i];
    return y[j] * (({raw})d_out[j] - mean);
}

)";

inline constexpr std::string_view c_numbers = R"(?kinds enum { @_number, @_non_negative, @_fraction, @_probability };
?kinds 
static inline void @_decode(const @_real* out, {raw}* y) {
    long j;
    for (j = 0; j < @_outputs; ++j) {
?single         y[j] = out[j];
!single         y[j] = @_target_origin[j] + ((double)out[j] - @_target_base[j]) / @_target_span[j] * @_target_spread[j];
?kinds         if (@_kind[j] != @_number && y[j] < 0) y[j] = 0;
?kinds         if (@_kind[j] == @_fraction && y[j] > 1) y[j] = 1;
?probabilities         if (@_kind[j] == @_probability) y[j] = 1 / (1 + exp$(-({raw})out[j]));
    }
}

static inline {raw} @_decode_slope(const {raw}* y, const @_real* d_out, long j) {
!kinds     (void)y;
?probabilities     if (@_kind[j] == @_probability) return y[j] * (1 - y[j]) * ({raw})d_out[j];
?kinds     if ((@_kind[j] != @_number && y[j] <= 0) || (@_kind[j] == @_fraction && y[j] >= 1)) return 0;
?single     return d_out[j];
!single     return (double)d_out[j] / @_target_span[j] * @_target_spread[j];
}

)";

inline constexpr std::string_view c_predict =
    R"(/* Raw units in and out. If a value would make the outputs a guess, they are NaN and it returns 0. */
static inline int @_predict(const {raw}* x, {raw}* y) {
    @_real in[@_encoded], out[@_outputs];
    long j = 0;
    if (@_encode(x, in)) {
        @_network(in, out);
        @_decode(out, y);
        while (j < @_outputs && @_is_finite(y[j])) ++j;
    }
    if (j == @_outputs) return 1;
    for (j = 0; j < @_outputs; ++j) y[j] = {absent};
    return 0;
}

)";

inline constexpr std::string_view c_jacobian =
    R"(/* slopes[j * @_inputs + k] is the derivative of output j by input k. It fails as @_predict does. */
static inline int @_jacobian(const {raw}* x, {raw}* slopes) {
    @_real in[@_encoded], out[@_outputs], d_in[@_encoded] = {0}, d_out[@_outputs];
    {raw} y[@_outputs];
    long j, k, n, at = 0;
    const int known = @_predict(x, y) && @_encode(x, in);
    for (j = 0; j < (long)@_outputs * @_inputs; ++j) slopes[j] = known ? 0 : {absent};
    if (!known) return 0;
    for (k = 0; k < @_inputs; ++k) {
        for (n = 0; n < @_width(k); ++n, ++at) {
            const {raw} inner = @_encode_slope(k, n, x[k]);
            if (inner >= 0 && inner <= 0) continue;
            d_in[at] = 1;
            @_tangents(in, out, d_in, d_out);
            d_in[at] = 0;
            for (j = 0; j < @_outputs; ++j) slopes[j * @_inputs + k] += @_decode_slope(y, d_out, j) * inner;
        }
    }
    return 1;
}

)";

/// Defines `@_decode` and `@_decode_slope`.
inline void add_c_head(c_source& file, const head& targets, scalar_type raw) {
    if (targets.classifies()) {
        file.add(with_math(file, c_classes, raw));
        return;
    }
    const auto table = [&](std::string_view name, double column_scale::* member) {
        std::vector<double> all;
        for (const column_scale& each : targets.scales) {
            all.push_back(each.*member);
        }
        file.table(name, raw, all);
    };
    if (!file.has("single")) {
        table("target_origin", &column_scale::origin);
        table("target_spread", &column_scale::spread);
        table("target_base", &column_scale::base);
        table("target_span", &column_scale::span);
    }
    std::vector<std::int64_t> kinds;
    for (const target_kind kind : targets.kinds) {
        kinds.push_back(static_cast<std::int64_t>(kind));
    }
    const auto count = [&](target_kind kind) { return std::count(targets.kinds.begin(), targets.kinds.end(), kind); };
    file.define({{"kinds", count(target_kind::number) < std::ssize(kinds)},
                 {"probabilities", count(target_kind::probability) > 0}});
    if (file.has("kinds")) {
        file.table("kind", kinds);
    }
    file.add(with_math(file, file.filled(c_numbers), raw));
}

/// All the functions of a graph that has columns and a head.
inline void add_c_model(c_source& file, const graph_definition& model, bool jacobian) {
    const scalar_type raw = file.has("single") ? scalar_type::float32 : scalar_type::float64;
    file.define({{"absent", "@_nan()"}});
    add_c_network(file, model);
    add_c_column_kinds(file, model.columns);
    add_c_columns(file, model.columns, raw, jacobian);
    add_c_head(file, *model.head, raw);
    add_c_names(file, model);
    file.add(c_predict);
    if (model.head->classifies()) {
        add_c_classify(file);
    }
    if (jacobian) {
        add_c_network(file, model, true);
        file.add(c_jacobian);
    }
}

} // namespace neurite::detail
