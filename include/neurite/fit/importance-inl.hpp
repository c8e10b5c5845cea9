#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/fit/importance.hpp>
#include <neurite/fit/permutation.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace neurite {

NEURITE_API std::vector<input_share> importance(const any_model& fitted, const table& held_out, seed start) {
    constexpr std::size_t rounds = 5;
    const head& targets = fitted.head();
    const detail::fitting::labelled_rows rows{fitted, held_out};
    const matrix<double>& t = rows.targets;
    detail::require(t.shape()[0] > 1, "importance needs at least two rows that have a target");
    const auto squared_errors = [&](const matrix<double>& x) {
        const matrix<double> y = fitted.predict(x);
        double sum = 0;
        for (std::size_t k = 0; k < t.size(); ++k) {
            const column_scale scale = targets.classifies() ? column_scale{} : targets.scales[k % targets.width()];
            sum += detail::is_nan(t.data()[k]) ? 0 : std::pow(scale.apply(y.data()[k]) - scale.apply(t.data()[k]), 2);
        }
        return sum;
    };
    std::vector<std::vector<std::size_t>> each_alone;
    for (std::size_t k = 0; k < fitted.inputs(); ++k) {
        each_alone.push_back({k});
    }
    return detail::fitting::shares_from(
        fitted.columns(), detail::fitting::rises_in_error(rows.samples, each_alone, rounds, start, squared_errors));
}

NEURITE_API response_curve response_curve_of(const any_model& fitted, std::size_t column, std::size_t points) {
    constexpr std::size_t most_points = 100'000;
    detail::require(points >= 2 && points <= most_points, "a curve has from 2 to 100,000 points, not ", points);
    detail::require(column < fitted.inputs(), "the model has ", fitted.inputs(), " columns, so none is number ",
                    column);
    const input_column& varied = fitted.columns()[column];
    const std::size_t count = varied.categorical() ? varied.codes() : points;
    auto samples = detail::make_matrix<double>(count, fitted.inputs());
    std::vector<double> values;
    for (std::size_t k = 0; k < count; ++k) {
        const auto step = static_cast<double>(k);
        values.push_back(
            varied.categorical() ? step : std::lerp(varied.low, varied.high, step / static_cast<double>(count - 1)));
        double* const sample = samples.data() + (k * fitted.inputs());
        std::transform(fitted.columns().begin(), fitted.columns().end(), sample,
                       [](const input_column& each) { return each.typical; });
        sample[column] = values.back();
    }
    response_curve curve{varied, values, fitted.predict(samples)};
    if (fitted.uncertainty() && !fitted.uncertainty()->quantiles.empty()) {
        curve.bands = fitted.intervals(samples, response_curve::band_level);
    }
    return curve;
}

NEURITE_API std::vector<response_curve> response_curves(const any_model& fitted, std::size_t points) {
    std::vector<response_curve> curves;
    for (std::size_t column = 0; column < fitted.inputs(); ++column) {
        curves.push_back(response_curve_of(fitted, column, points));
    }
    return curves;
}

} // namespace neurite
