#pragma once

// The columns' encoders as C in floating point. The key "raw" is the type of a raw value. With the key "single" that is
// float, and the columns' scales have been folded into the graph. The lines marked ?slopes write each input's
// derivative by its raw value, in place of the input.

#include <neurite/base/compiler.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/encoders.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/fold_scaling.hpp>
#include <neurite/io/c/loops.hpp>
#include <neurite/io/c/math.hpp>
#include <neurite/io/c/names.hpp>
#include <neurite/io/c/source.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::c {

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

// In these, a volatile keeps -ffast-math from adding two parts of a constant that are subtracted apart.

inline constexpr std::string_view c_number_encoder = R"(        {raw} v = x[{column}];
?slopes         {raw} slope = {gain};
?limited ?slopes         if (v < {least} || v > {most}) slope = 0;
?limited         v = v < {least} ? {least} : v > {most} ? {most} : v;
?skewed !split         v = (v - {pivot}) / {bend};
?skewed ?split         { const volatile float part = v - {pivot}; v = (part - {pivot_rest}) / {bend}; }
?skewed ?slopes         slope /= {bend} * (fabs$(v) > 1000000000 ? fabs$(v) : sqrt$(v * v + 1));
?slopes         in[{place}] = @_is_gap({column}, x[{column}]) ? 0 : slope, (void)v;
?skewed !slopes         v = asinh$(v);
!slopes ?single         v -= {origin};
!slopes !single         v = {base} + (v - {origin}) / {spread} * {span};
!slopes !single         v = v < -1e30 ? -1e30 : v > 1e30 ? 1e30 : v;
!slopes ?gaps         if (@_is_gap({column}, x[{column}])) v = {typical};
!slopes         in[{place}] = (@_real)v;
)";

inline constexpr std::string_view c_cycle_encoder = R"(        const {raw} v = x[{column}];
        {raw} sine = 0, cosine = 0;
        if (!@_is_gap({column}, v)) {
!single             const double angle = 6.283185307179586 * fmod(v, {period}) / {period};
?single             const float turns = v / {period}, whole = turns > -8e6f && turns < 8e6f ? (float)(int32_t)turns : 0;
?single             const volatile float part = v - whole * {period_high};
?single             const float rest = (part - whole * {period_low}) / {period};
?single             const float angle = rest > -2 && rest < 2 ? 6.28318531f * rest : 0; /* Beyond that, a float cannot tell. */
            sine = sin$(angle), cosine = cos$(angle);
        }
!slopes         in[{place}] = (@_real)sine, in[{place} + 1] = (@_real)cosine;
?slopes         in[{place}] = cosine * {rate}, in[{place} + 1] = -sine * {rate};
)";

inline constexpr std::string_view c_one_hot_encoder = R"(        long n;
!slopes ?gaps         const int gap = @_is_gap({column}, x[{column}]);
!slopes         for (n = 0; n < {count}; ++n) in[{place} + n] = (@_real)({gap} ? 0 : ({raw})(n == (long)x[{column}]) - @_share[{first} + n]);
?slopes         for (n = 0; n < {count}; ++n) in[{place} + n] = 0;
)";

inline constexpr std::string_view c_gap_encoder =
    R"(!slopes         in[{place}] = (@_real)@_is_gap({column}, x[{column}]);
?slopes         in[{place}] = 0;
)";

inline constexpr std::string_view c_encode = R"(!slopes static inline int @_encode(const {raw}* x, @_real* in) {
?slopes static inline void @_encode_slopes(const {raw}* x, {raw}* in) {
    long i;
!slopes     for (i = 0; i < @_inputs; ++i) if (!@_accepts(i, x[i])) return 0;
?slopes     (void)x;
    {loops}
!slopes     return 1;
}

)";

/// What is lost of a pivot as a float, unless that is too little to change a float's asinh.
NEURITE_COLD inline double pivot_rest(const graphs::encoder::number& number) {
    const bool matters = number.bend > 0 && std::abs(number.pivot) > number.bend;
    return matters ? number.pivot - static_cast<float>(number.pivot) : 0;
}

/// In float a period is split in two, as Cody and Waite do, so that a whole number of this first part is exact.
NEURITE_COLD inline double high_part(const graphs::encoder::cycle& cycle) {
    constexpr int high_bits = 8;
    const double unit = std::ldexp(1.0, std::ilogb(cycle.period) + 1 - high_bits);
    return std::round(cycle.period / unit) * unit;
}

/// Writes the encoders of some columns as loops.
struct c_encoders {
    c_source& file;
    scalar_type raw;
    c_loops& loops;
    std::vector<double>& shares;

    /// The lines of a pattern that apply, with their calls resolved.
    [[nodiscard]] std::string lines(std::string_view pattern, std::initializer_list<c_blank> flags = {}) const {
        return with_math(file, file.kept_lines(pattern, flags), raw);
    }

    void operator()(const graphs::encoder::number& number, std::size_t column, std::size_t place) const {
        const bool single = file.has("single");
        const bool split = single && pivot_rest(number) != 0;
        const double typical = number.transformed(number.typical);
        std::vector<c_parameter> all{{"column", column}, {"place", place}};
        all.emplace_back("origin", raw, number.scale.origin);
        all.emplace_back("gain", raw, single ? 1 : number.gain());
        all.emplace_back("typical", raw,
                         single ? typical - graphs::origin_in_float(number) : number.scale.apply(typical));
        if (!single) {
            all.emplace_back("base", raw, number.scale.base);
            all.emplace_back("spread", raw, number.scale.spread == 0 ? 1 : number.scale.spread);
            all.emplace_back("span", raw, number.scale.spread == 0 ? 0 : number.scale.span);
        }
        if (number.bend > 0) {
            all.emplace_back("pivot", raw, number.pivot);
            all.emplace_back("pivot_rest", raw, pivot_rest(number));
            all.emplace_back("bend", raw, number.bend);
        }
        if (number.limits) {
            all.emplace_back("least", raw, number.limits->low);
            all.emplace_back("most", raw, number.limits->high);
        }
        loops.add(text(number.limits ? "clamped_" : "", split ? "far_" : "", number.bend > 0 ? "skewed" : "number"),
                  lines(c_number_encoder,
                        {{"limited", number.limits.has_value()}, {"skewed", number.bend > 0}, {"split", split}}),
                  all);
    }

    void operator()(const graphs::encoder::cycle& cycle, std::size_t column, std::size_t place) const {
        loops.add("cycle", lines(c_cycle_encoder),
                  {{"column", column},
                   {"place", place},
                   {"period", raw, cycle.period},
                   {"period_high", raw, high_part(cycle)},
                   {"period_low", raw, cycle.period - high_part(cycle)},
                   {"rate", raw, graphs::encoder::cycle::turn / cycle.period}});
    }

    void operator()(const graphs::encoder::one_hot& codes, std::size_t column, std::size_t place) const {
        loops.add("one_hot", lines(c_one_hot_encoder),
                  {{"column", column}, {"place", place}, {"count", codes.count}, {"first", shares.size()}});
        shares.insert(shares.end(), codes.shares.begin(), codes.shares.end());
    }

    void operator()(const graphs::encoder::gap& /*gap*/, std::size_t column, std::size_t place) const {
        loops.add("gap", lines(c_gap_encoder), {{"column", column}, {"place", place}});
    }
};

/// Defines `@_encode`, or else `@_encode_slopes`.
NEURITE_COLD inline void add_c_encoders(c_source& file, const graphs::encoding& columns, scalar_type raw, bool slopes) {
    file.define({{"slopes", slopes}});
    c_loops loops;
    std::vector<double> shares;
    graphs::for_each_encoder(columns, c_encoders{file, raw, loops, shares});
    if (!shares.empty()) {
        file.table("share", raw, shares);
    }
    file.add(c_encode, {{"loops", std::string{trimmed(loops.written(file))}}});
}

/// Defines `@_encode` and `@_in_range`, and for a Jacobian `@_encode_slopes` and the table `@_column_of` each input.
NEURITE_COLD inline void add_c_columns(c_source& file, const graphs::encoding& columns, scalar_type raw,
                                       bool jacobian) {
    const double most =
        raw == scalar_type::float32 ? (std::numeric_limits<float>::max)() : (std::numeric_limits<double>::max)();
    std::vector<double> lows;
    std::vector<double> highs;
    std::vector<std::int64_t> owners;
    for (const input_column& each : columns) {
        owners.insert(owners.end(), each.width(), std::ssize(lows));
        lows.push_back(std::clamp(each.low, -most, most));
        highs.push_back(std::clamp(each.high, -most, most));
    }
    file.table("low", raw, lows);
    file.table("high", raw, highs);
    add_c_gaps(file, columns, raw);
    file.add(c_acceptance);
    add_c_encoders(file, columns, raw, false);
    if (jacobian) {
        file.table("column_of", owners);
        add_c_encoders(file, columns, raw, true);
    }
}

} // namespace neurite::detail::c
