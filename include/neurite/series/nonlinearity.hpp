#pragma once

// Whether a network has anything to learn, and whether what it learned is safe to run on with.

#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/series/blend.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/linear_start.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail::series {

/// Whether random tanh units explain more of a linear model's residuals than chance would one time in a thousand. This
/// is the test of Lee, White and Granger (1993). The regression is of those residuals on regressors of about unit size.
inline bool shows_nonlinearity(const regression& linear) {
    constexpr std::size_t units = 10;
    constexpr double chi_squared = 29.6; // With as many degrees of freedom.
    constexpr std::size_t reads = 2;     // A unit of many regressors would be nearly linear in each.
    if (linear.rows == 0 || linear.rows < 2 * (linear.inputs().columns + units)) {
        return false;
    }
    const rows_view<double> x = linear.inputs();
    regression curved{.x = {}, .t = linear.t, .rows = linear.rows};
    for (std::size_t row = 0; row < x.count; ++row) {
        curved.x.insert(curved.x.end(), x[row], x[row] + x.columns);
        generator random;
        for (std::size_t unit = 0; unit < units; ++unit) {
            double sum = random.uniform(-1, 1) + (random.uniform(0.5, 1.5) * x[row][unit % x.columns]);
            for (std::size_t k = 1; k < reads; ++k) {
                const double weight = random.uniform(-1, 1);
                sum += weight * x[row][random.below(x.columns)];
            }
            curved.x.push_back(std::tanh(sum));
        }
    }
    const auto squares = [](const regression& fit) {
        const matrix<double> left = linear_residuals(fit.inputs(), fit.targets(), fit.solve());
        return kernel::dot(left.data(), left.data(), left.size()) + (exact * static_cast<double>(fit.rows));
    };
    return static_cast<double>(x.count - x.columns - units) * std::log(squares(linear) / squares(curved)) > chi_squared;
}

/// A network is bounded, but its bound may be far off. This holds each hidden state, and each output that is not
/// integrated, to within one and a half times its range of where it was in some records.
inline void confine(series_member& member, std::span<const recording> records, bool integrates) {
    constexpr double margin = 1.5;
    constexpr std::size_t history = 50;
    constexpr double huge = 1e100;
    const wiring wires = member.system.wiring();
    std::vector<channel_bounds> seen;
    for (std::size_t channel = integrates ? wires.outputs : 0; channel < wires.computed(); ++channel) {
        seen.push_back({channel, huge, -huge});
    }
    for (const recording& record : records) {
        blend_stepper run{{&member, 1}};
        for (std::size_t row = 0; row < record.rows(); ++row) {
            if (wires.states > 0) {
                row < history ? run.observe(record, row) : run.step(record, row);
            }
            for (auto& [channel, low, high] : seen) {
                const double x = channel < wires.outputs ? record.outputs(row, channel)
                                                         : run.parts()[0].run.state()[wires.starts[channel]];
                low = is_finite(x) ? std::min<double>(low, x) : low;
                high = is_finite(x) ? std::max<double>(high, x) : high;
            }
        }
    }
    for (const auto& [channel, low, high] : seen) {
        if (low <= high) {
            member.system.bounds().push_back({channel, low - (margin * (high - low)), high + (margin * (high - low))});
        }
    }
}

/// Whether a network stays near a record by itself, in long free runs from several points of it. The inputs are the
/// record's, backwards and a little larger, which no model was fitted to. One that `integrates` may move as fast as
/// the record ever did.
inline bool stays_near(const series_member& member, const recording& record, bool integrates) {
    constexpr double larger = 1.2;
    constexpr double farthest = 3; // Times the largest output.
    constexpr std::size_t starts = 3;
    constexpr std::size_t history = 500;
    constexpr std::size_t most_steps = 6000;
    const matrix<double> y = interpolated(record.outputs);
    const auto u = rows_of(record.inputs);
    double largest = 1;
    double fastest = 0;
    for (std::size_t k = 0; k < y.size(); ++k) {
        largest = std::max<double>(largest, std::abs(y.data()[k]));
        fastest = k < y.shape()[1] ? 0 : std::max<double>(fastest, std::abs(y.data()[k] - y.data()[k - y.shape()[1]]));
    }
    const double drift = !integrates ? 0 : u.columns > 0 ? fastest : 2 * largest / static_cast<double>(u.count);
    std::vector<double> inputs(u.columns);
    for (std::size_t start = 1; start <= starts; ++start) {
        const std::size_t first = u.count * start / starts;
        blend_stepper run{{&member, 1}};
        run.observe(record, {first - std::min<std::size_t>(first, history), first});
        for (std::size_t t = 0; t < std::min<std::size_t>(4 * u.count, most_steps); ++t) {
            const double* const then = u[(first + (4 * u.count) - 1 - t) % u.count];
            std::transform(then, then + u.columns, inputs.begin(), [](double each) { return larger * each; });
            for (const double output : run.advance(inputs.data(), nullptr)) {
                if (!is_finite(output) || std::abs(output) > (farthest * largest) + (drift * static_cast<double>(t))) {
                    return false;
                }
            }
        }
    }
    return true;
}

} // namespace neurite::detail::series
