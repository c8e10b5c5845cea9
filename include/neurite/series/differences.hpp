#pragma once

// A trend or a season is learned as differences, and the model of those is then turned into one of the series itself.

#include <neurite/series/blend.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/recording.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace neurite::detail {

/// The coefficients of 1, B, B², ..., where B is a delay of one step.
using lag_polynomial = std::vector<double>;

/// p (1 - c B^lag).
inline lag_polynomial times_difference(const lag_polynomial& p, std::size_t lag, double c = 1) {
    lag_polynomial product = p;
    product.resize(p.size() + lag);
    for (std::size_t k = 0; k < p.size(); ++k) {
        product[k + lag] -= c * p[k];
    }
    return product;
}

/// A series with no inputs, through a filter. Where a term is missing, so is the result.
inline recording filtered(const recording& record, const lag_polynomial& filter) {
    recording made = rows_between(record, {std::min<std::size_t>(filter.size() - 1, record.rows()), record.rows()});
    for (std::size_t lag = 1; lag < filter.size(); ++lag) {
        if (filter[lag] != 0) {
            for (std::size_t t = 0; t < made.rows(); ++t) {
                made.outputs.data()[t] += filter[lag] * record.outputs.data()[t + filter.size() - 1 - lag];
            }
        }
    }
    return made;
}

/// The model of a series that is the same as this one of its differences. The filter is folded into the first weights.
inline series_system integrated(const series_system& of_differences, const lag_polynomial& filter) {
    if (filter.size() == 1) {
        return of_differences;
    }
    const std::vector<std::size_t>& inner = of_differences.lags().outputs[0];
    const std::size_t units = of_differences.net().widths()[1];
    const std::size_t reach = *std::ranges::max_element(inner) + filter.size();
    std::vector<bool> read(reach);
    std::vector<double> linear(reach);
    std::vector<double> hidden(reach * units);
    for (std::size_t k = 0; k < filter.size(); ++k) {
        if (filter[k] == 0) {
            continue;
        }
        read[k] = true;
        linear[k] -= filter[k];
        for (std::size_t j = 0; j < inner.size(); ++j) {
            read[inner[j] + k] = true;
            linear[inner[j] + k] += filter[k] * of_differences.bypass().data()[j];
            for (std::size_t unit = 0; unit < units; ++unit) {
                hidden[((inner[j] + k) * units) + unit] += filter[k] * of_differences.net().data()[(j * units) + unit];
            }
        }
    }
    lags outer = of_differences.lags();
    outer.outputs[0] = lags_from(1, reach - 1);
    std::erase_if(outer.outputs[0], [&](std::size_t lag) { return !read[lag]; });
    series_system made{series_network{widths{outer.outputs[0].size(), units, 1}, init::zeros{}}, outer, 0};
    double* net = made.net().data();
    double* bypass = made.bypass().data();
    for (const std::size_t lag : outer.outputs[0]) {
        net = std::copy_n(&hidden[lag * units], units, net);
        *bypass++ = linear[lag];
    }
    const auto rest = [&](const auto& from, std::size_t first, double* to) {
        std::copy(from.data() + first, from.data() + from.size(), to);
    };
    rest(of_differences.net(), inner.size() * units, net);
    rest(of_differences.bypass(), inner.size(), bypass);
    return made;
}

} // namespace neurite::detail
