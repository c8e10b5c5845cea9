#pragma once

// Whether a series with no inputs is learned as its logarithm or its square root.

#include <neurite/base/scalar.hpp>
#include <neurite/series/blend.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/orders.hpp>
#include <neurite/series/search.hpp>
#include <neurite/series/signals.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <vector>

namespace neurite::detail::series {

/// Some records of one raw output, on a target's scale.
inline std::vector<recording> scaled_records(std::vector<recording> records, const target_signal& target) {
    for (recording& record : records) {
        std::for_each_n(record.outputs.data(), record.rows(), [&](double& y) { y = target.scaled(y); });
    }
    return records;
}

/// The transform under which an autoregression makes some records of one raw output likeliest. With a season the
/// logarithm has a head start, since swings that grow with the level show more in a long forecast than in one step.
/// With none, a transform must win clearly, since it also bends the trend. Where zeros are common
/// there is none, as a root would make little of the values that carry the sum.
inline series_transform likeliest_transform(const std::vector<recording>& raw, std::optional<std::size_t> stated_season,
                                            std::size_t calendar) {
    constexpr double chance = 4; // Twice the log of a likelihood ratio that chance gives one time in twenty.
    constexpr double common = 0.1;
    constexpr double near_zero = 0.01; // Of the highest value: the slope of a root at zero is infinite.
    constexpr std::size_t most_order = 8;
    std::vector<double> values;
    for (const recording& record : raw) {
        std::copy_if(record.outputs.data(), record.outputs.data() + record.rows(), std::back_inserter(values),
                     [](double y) { return !is_nan(y); });
    }
    if (values.empty()) {
        return series_transform::none;
    }
    const double lowest = (std::ranges::min)(values);
    const double highest = (std::ranges::max)(values);
    if (lowest < 0 || lowest == highest ||
        static_cast<double>(std::ranges::count(values, 0.0)) > common * static_cast<double>(values.size())) {
        return series_transform::none;
    }
    target_signal signal;
    const auto scaled_by = [&](series_transform transform) {
        signal.standardise(values, transform);
        return scaled_records(raw, signal);
    };
    const std::size_t season =
        stated_season ? *stated_season : season_of(scaled_by(series_transform::square_root), calendar);
    lags read{.outputs = {lags_from(1, std::clamp<std::size_t>(longest_of(raw).rows() / 8, 1, most_order))},
              .inputs = no_lags(raw.front().inputs.shape()[1])};
    if (season > read.outputs[0].back() && longest_of(raw).rows() >= 2 * (season + 1)) {
        read.outputs[0].insert(read.outputs[0].end(), {season, season + 1});
    }
    const std::size_t reach = read.outputs[0].back();
    // Minus twice the log likelihood, up to a constant, with the Jacobian of the transform.
    const auto deviance = [&](series_transform transform) {
        const arx_comparison models{scaled_by(transform), reach};
        double log_slopes = 0;
        for (const recording& record : raw) {
            for (std::size_t row = reach; row < record.rows(); ++row) {
                const double y = record.outputs(row, 0);
                const double above_zero =
                    transform == series_transform::square_root ? std::max<double>(y, near_zero * highest) : y;
                log_slopes += is_nan(y) ? 0 : std::log(signal.slope(signal.scaled(above_zero)));
            }
        }
        return models.rows() == 0 ? 0
                                  : models.criterion(read, 0) + (2 * log_slopes * static_cast<double>(models.rows()) /
                                                                 static_cast<double>(measured_rows(raw, reach)));
    };
    const double plain = deviance(series_transform::none) - (season > 0 ? 0 : 2 * chance);
    const double root = deviance(series_transform::square_root);
    if (lowest > 0 &&
        deviance(series_transform::logarithm) - (season > 0 ? chance : 0) < std::min<double>(plain, root)) {
        return series_transform::logarithm;
    }
    return root < plain ? series_transform::square_root : series_transform::none;
}

/// The mean that errors of a target's one-step size give, over the prediction without them.
inline double smearing_of(std::span<const series_member> members, const recording& record, const target_signal& target,
                          std::size_t k) {
    const std::size_t outputs = record.outputs.shape()[1];
    const std::vector<double> residuals = one_step_residuals(members, record, record.rows() / 4);
    const double* const measured = record.outputs.data() + record.outputs.size() - residuals.size();
    double smeared = 0;
    double plain = 0;
    for (std::size_t at = k; at < residuals.size(); at += outputs) {
        if (!is_nan(residuals[at])) {
            const double predicted = measured[at] + residuals[at];
            smeared += (target.raw(predicted - residuals[at]) + target.raw(predicted + residuals[at])) / 2;
            plain += target.raw(predicted);
        }
    }
    return plain > 0 && target.transform != series_transform::none ? smeared / plain : 1;
}

} // namespace neurite::detail::series
