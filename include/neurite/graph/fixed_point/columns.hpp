#pragma once

// A model's columns in integers.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/fixed_point/program.hpp>
#include <neurite/graph/fixed_point/rounding.hpp>
#include <neurite/graph/probe.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

namespace neurite::detail::fixed_point {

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
    return step * fine_steps_in_a_bend > column.bend && !(holds_whole_numbers(column) && step <= 1);
}

/// The part of a turn that is left over, in which a whole one is 2³².
inline std::uint32_t phase_of(double x, double period) {
    return static_cast<std::uint32_t>(std::llround(std::fmod(x, period) / period * 0x1p32));
}

/// Adds a column of numbers to a program, and returns the scale of its first input.
inline scale add_numbers(program& code, input& made, const input_column& column, const choices& how) {
    scale seen = made.raw;
    if (how.transform_long_tails && has_long_tail(column)) {
        made.comes_transformed = true;
        seen = made.raw = scale_for({column.transformed(column.low), column.transformed(column.high)}, input_headroom);
    } else if (column.bend > 0) {
        const samples f{[&](double q) { return column.transformed(made.raw.origin + (q * made.raw.step)); }};
        seen = f.tightest();
        made.curve = add_curve(code, f.as_curve(seen, how.slack));
    }
    made.typical = seen.nearest(column.transformed(column.typical));
    for (const double period : column.cycles) {
        made.cycles.push_back({phase_of(made.raw.origin, period), phase_of(made.raw.step, period)});
    }
    const column_scale& map = column.scale;
    return {map.apply(seen.origin), map.spread == 0 ? 0 : seen.step / map.spread * map.span};
}

/// Gives a program its inputs, and returns the scales of value 0, into which those of the columns are folded.
inline std::vector<scale> add_inputs(program& code, const encoding& columns, const choices& how) {
    constexpr scale flags{0, 1.0 / flag};
    std::vector<scale> scales;
    for (const input_column& column : columns) {
        require(column.codes() <= largest, "the column ", cited(column.name), " has too many categories for 16 bits");
        input made{.raw = raw_scale(column), .indicator = column.indicator};
        if (column.categorical()) {
            for (const double share : column.shares) {
                require(share >= 0 && share <= 1, "a share of the column ", cited(column.name), " is no fraction");
                made.shares.push_back(flags.nearest(share));
            }
        } else {
            scales.push_back(add_numbers(code, made, column, how));
        }
        scales.insert(scales.end(), 2 * made.cycles.size(), fraction);
        scales.insert(scales.end(), made.shares.size() + (column.indicator ? 1 : 0), flags);
        code.inputs.push_back(std::move(made));
    }
    if (std::any_of(code.inputs.begin(), code.inputs.end(), [](const input& each) { return !each.cycles.empty(); })) {
        const samples sine{[](double q) { return std::sin((q - missing) * fraction.step * std::numbers::pi); }};
        code.sine = add_curve(code, sine.as_curve(fraction, how.slack / 2));
    }
    return scales;
}

} // namespace neurite::detail::fixed_point
