#pragma once

// A model's columns in integers.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoders.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/fixed_point/program.hpp>
#include <neurite/graph/fixed_point/rounding.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

namespace neurite::detail::graphs::fixed_point {

/// Of a sine, a cosine or a probability.
inline constexpr scale fraction{0, 1.0 / (1 << fraction_bits)};

/// How far the integers of a column reach beyond its training range, as a multiple of it.
inline constexpr double input_headroom = 1.5;

/// What may be given up for size, or for accuracy.
struct choices {
    /// How many steps a curve may stray by.
    double slack = 1;
    /// Whether a column with a long tail comes transformed, which leaves its asinh to the caller.
    bool transform_long_tails = false;
};

/// The place of a curve in a program, which holds each only once.
inline std::size_t add_curve(program& code, curve made) {
    const auto place = std::find(code.curves.begin(), code.curves.end(), made) - code.curves.begin();
    if (place == std::ssize(code.curves)) {
        code.curves.push_back(std::move(made));
    }
    return static_cast<std::size_t>(place);
}

/// The integers reach beyond the training range, so that a value outside it can be told and predicted. A skewed column
/// needs its steps fine, and has most of its room on the side of its tail.
inline scale raw_scale(const input_column& column) {
    constexpr double tail_room = 0.125;
    if (column.categorical()) {
        return {};
    }
    if (column.bend == 0) {
        const double room = column.high > column.low ? 0 : std::max<double>(std::abs(column.low), 1);
        return scale_for({column.low - room, column.high + room}, input_headroom);
    }
    const double width = ((column.high - column.low) * (1 + tail_room)) + column.bend;
    const double step = power_of_two_above(width / (2 * largest));
    const bool tail_rises = column.high - column.pivot > column.pivot - column.low;
    const double unit = origin_steps * step;
    const double reach = std::floor(largest / origin_steps);
    const double origin = tail_rises ? std::floor((column.low - column.bend) / unit) + reach
                                     : std::ceil((column.high + column.bend) / unit) - reach;
    return {origin * unit, step};
}

/// Whether even steps that span a skewed column's tail are coarse where most of its values lie.
inline bool has_long_tail(const input_column& column) {
    constexpr double fine_steps_in_a_bend = 512;
    if (column.categorical() || column.bend == 0 || !column.cycles.empty()) {
        return false;
    }
    const double step = raw_scale(column).step;
    return step * fine_steps_in_a_bend > column.bend && !(column.whole && step <= 1);
}

/// The part of a turn that is left over, in which a whole one is 2³².
inline std::uint32_t phase_of(double x, double period) {
    return static_cast<std::uint32_t>(std::llround(std::fmod(x, period) / period * 0x1p32));
}

/// Turns the encoders of one column into integers. The columns' scales are folded into those of value 0.
struct encoder_rounding {
    static constexpr scale flags{0, 1.0 / flag};

    program& code;
    /// Of value 0 so far.
    std::vector<scale>& scales;
    const input_column& column;
    const choices& how;

    /// It makes so many elements in a scale.
    template <class What>
    void add(What what, std::size_t count, scale made) const {
        code.encoders.push_back({code.inputs.size() - 1, scales.size(), std::move(what)});
        scales.insert(scales.end(), count, made);
    }

    void operator()(const encoder::number& given) const {
        const input& from = code.inputs.back();
        number made;
        scale seen = from.raw;
        if (given.limits) {
            made.least = from.nearest(column, given.limits->low);
            made.greatest = from.nearest(column, given.limits->high);
        }
        if (given.bend > 0 && !from.comes_transformed) {
            encoder::number smooth = given;
            smooth.limits.reset();
            const samples f{[&](double q) { return smooth.transformed(from.raw.origin + (q * from.raw.step)); }};
            seen = f.tightest();
            made.curve = add_curve(code, f.as_curve(seen, how.slack));
        }
        made.typical = seen.nearest(given.transformed(given.typical));
        add(made, 1, {given.scale.apply(seen.origin), seen.step * given.gain()});
    }

    void operator()(const encoder::cycle& given) const {
        const scale& raw = code.inputs.back().raw;
        const samples sine{[](double q) { return std::sin((q - missing) * fraction.step * std::numbers::pi); }};
        add(cycle{phase_of(raw.origin, given.period), phase_of(raw.step, given.period),
                  add_curve(code, sine.as_curve(fraction, how.slack / 2))},
            2, fraction);
    }

    void operator()(const encoder::one_hot& given) const {
        require(given.count <= largest, "the column ", cited(column.name), " has too many categories for 16 bits");
        one_hot made;
        for (const double share : given.shares) {
            require(share >= 0 && share <= 1, "a share of the column ", cited(column.name), " is no fraction");
            made.shares.push_back(flags.nearest(share));
        }
        add(std::move(made), given.count, flags);
    }

    void operator()(const encoder::gap& /*gap*/) const { add(gap{}, 1, flags); }
};

/// Gives a program its inputs and their encoders, and returns the scales of value 0.
inline std::vector<scale> add_inputs(program& code, const encoding& columns, const choices& how) {
    std::vector<scale> scales;
    for (const input_column& column : columns) {
        if (how.transform_long_tails && has_long_tail(column)) {
            const column_range seen{column.transformed(column.low), column.transformed(column.high)};
            code.inputs.push_back({scale_for(seen, input_headroom), true});
        } else {
            code.inputs.push_back({raw_scale(column)});
        }
        column.for_each_encoder(encoder_rounding{code, scales, column, how});
    }
    return scales;
}

} // namespace neurite::detail::graphs::fixed_point
