#pragma once

// Learns the figures of an encoding from the rows that a network will train on.

#include <neurite/data/scaling.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace neurite::detail {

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

/// A skewed column may be transformed by asinh, which acts like a logarithm that starts at the column's other end.
inline void calibrate_numbers(input_column& input, std::vector<double> values, bool transform_skewed) {
    constexpr double skewed = 2; // That of the exponential distribution.
    constexpr double rounding = 1e-9;
    const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
    std::ranges::nth_element(values, middle);
    input.typical = *middle;
    input.low = *std::ranges::min_element(values);
    input.high = *std::ranges::max_element(values);
    input.scale = standard_scale(values);
    input.bend = 0;
    const double skew = skew_of(values, input.scale);
    if (transform_skewed && std::abs(skew) > skewed) {
        input.pivot = skew > 0 ? input.low : input.high;
        const double bulk = std::abs(input.typical - input.pivot);
        input.bend = (bulk > rounding * input.scale.spread ? bulk : input.scale.spread) / 2;
        std::ranges::transform(values, values.begin(), [&](double x) { return input.transformed(x); });
        input.scale = standard_scale(values);
    }
}

inline encoding calibrated(encoding columns, const rows_view<double>& raw, bool transform_skewed) {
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

} // namespace neurite::detail
