#pragma once

// Learns the figures of an encoding from the rows that a network will train on.

#include <neurite/base/scalar.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/table/column_profile.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace neurite::detail::tables {

inline column_scale standard_scale(const std::vector<double>& values) {
    return scaling::standard(values).columns().front();
}

inline double skew_of(const std::vector<double>& values, const column_scale& standard) {
    double cubes = 0;
    for (const double x : values) {
        const double u = standard.apply(x);
        cubes += u * u * u;
    }
    return cubes / static_cast<double>(values.size());
}

inline void calibrate_categories(input_column& input, const std::vector<double>& codes) {
    input.shares.assign(input.codes(), 0);
    for (const double code : codes) {
        ++input.shares[static_cast<std::size_t>(code)];
    }
    for (double& share : input.shares) {
        share /= static_cast<double>(std::max<std::size_t>(codes.size(), 1));
    }
    input.high = static_cast<double>(input.codes() - 1);
    input.typical = static_cast<double>(std::ranges::max_element(input.shares) - input.shares.begin());
}

/// Moves the end of a range away from its typical value, by at most a twentieth of the way between them, to a round
/// number.
inline double rounded_outward(double end, double typical) {
    const double step = std::pow(10.0, std::floor(std::log10(std::abs(end - typical) / 20)));
    const auto outward = [&](double steps) { return end > typical ? std::ceil(steps) : std::floor(steps); };
    const double per_unit = std::round(1 / step); // Dividing by it gives 0.3 as it is read, and not 3 × 0.1.
    const double round = step < 1 ? outward(end * per_unit) / per_unit : outward(end / step) * step;
    return is_finite(round) && (round > end) == (end > typical) ? round : end;
}

/// The median, as the mean of the few values in the middle.
inline double typical_of(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    const std::size_t each_side = values.size() < 10 ? 0 : 1 + (values.size() / 100);
    const std::size_t first = ((values.size() - 1) / 2) - each_side;
    double mean = values[first];
    for (std::size_t k = first + 1; k < values.size() - first; ++k) {
        mean = std::lerp(mean, values[k], 1 / static_cast<double>(k + 1 - first));
    }
    return mean;
}

/// Widens a column's range to hold a value, without holding the measurement of its most extreme individual.
inline void widen_range(input_column& input, double x) {
    input.low = x < input.low ? rounded_outward(x, input.typical) : input.low;
    input.high = x > input.high ? rounded_outward(x, input.typical) : input.high;
}

/// A skewed column may be transformed by asinh, which acts like a logarithm that starts at the column's other end.
/// One that is given with a spread of 0 keeps it, and so has no say but by its cycles.
inline void calibrate_numbers(input_column& input, std::vector<double> values, bool transform_skewed) {
    constexpr double skewed = 2; // That of the exponential distribution.
    constexpr double rounding = 1e-9;
    input.whole = std::ranges::all_of(values, is_whole);
    const double typical = input.whole ? std::round(typical_of(values)) : typical_of(values);
    input.low = input.high = input.typical = input.is_missing(typical) ? median_of(values) : typical;
    widen_range(input, (std::ranges::min)(values));
    widen_range(input, (std::ranges::max)(values));
    input.bend = 0;
    if (input.scale.spread == 0) {
        return;
    }
    input.scale = standard_scale(values);
    const double skew = skew_of(values, input.scale);
    if (transform_skewed && std::abs(skew) > skewed) {
        input.pivot = skew > 0 ? input.low : input.high;
        const double bulk = std::abs(input.typical - input.pivot);
        input.bend = (bulk > rounding * input.scale.spread ? bulk : input.scale.spread) / 2;
        std::ranges::transform(values, values.begin(), [&](double x) { return input.transformed(x); });
        input.scale = standard_scale(values);
    }
}

inline graphs::encoding calibrated(graphs::encoding columns, const rows_view<double>& raw, bool transform_skewed) {
    for (std::size_t k = 0; k < columns.size(); ++k) {
        std::vector<double> values;
        for (std::size_t row = 0; row < raw.count; ++row) {
            if (!columns[k].optional || !columns[k].is_missing(raw[row][k])) {
                values.push_back(raw[row][k]);
            }
        }
        if (columns[k].categorical()) {
            calibrate_categories(columns[k], values);
        } else {
            calibrate_numbers(columns[k], values.empty() ? std::vector{0.0} : std::move(values), transform_skewed);
        }
    }
    return columns;
}

} // namespace neurite::detail::tables
