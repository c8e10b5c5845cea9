#pragma once

// Drawn series and plants, and how fit_series does on them through the calls that users make. The tests take a few, and
// benchmarks/series/sweep.cpp takes thousands.

#include <neurite/base/random.hpp>
#include <neurite/series/model.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <numbers>
#include <string_view>
#include <vector>

namespace drawn {

enum class kind : unsigned char {
    noise,
    counts,
    intermittent,
    autoregression,
    walk,
    trend,
    season,
    stable,
    resonant,
    integrating
};

inline constexpr std::array<std::string_view, 10> kind_names{
    "noise",  "counts",  "intermittent counts", "autoregressions", "walks",
    "trends", "seasons", "stable plants",       "resonant plants", "integrating plants"};

inline bool is_plant(kind of) { return of >= kind::stable; }

/// A run lasts so many times its record.
inline constexpr std::size_t times_record = 20;
/// The steps of a forecast that count as near.
inline constexpr std::size_t near_steps = 12;

/// A record, and what then truly follows it.
struct signals {
    std::size_t rows = 0;
    std::vector<double> u{};
    std::vector<double> y{};
};

inline double log_uniform(neurite::generator& random, double low, double high) {
    return std::exp(random.uniform(std::log(low), std::log(high)));
}

/// By Knuth's product of uniform numbers.
inline double poisson(neurite::generator& random, double mean) {
    double count = 0;
    double product = random.uniform();
    while (product > std::exp(-mean)) {
        product *= random.uniform();
        ++count;
    }
    return count;
}

/// The value at each step in turn.
inline std::function<double(double t)> series_of(kind of, std::size_t rows, neurite::generator& random) {
    const double level = log_uniform(random, 10, 1000);
    const double noise = level * log_uniform(random, 0.01, 0.15);
    const double first = random.uniform();
    const double second = random.uniform();
    const auto length = static_cast<double>(rows);
    switch (of) {
    case kind::counts: return [&random, first](double) { return poisson(random, 3 * std::pow(20, first)); };
    case kind::intermittent:
        return [&random, first, second](double) {
            return random.uniform() < 0.15 + (0.4 * first) ? 1 + poisson(random, 1 + (8 * second)) : 0;
        };
    case kind::autoregression: // Its poles are real or complex, at a radius of up to 0.95.
        return [=, &random, radius = 0.3 + (0.65 * first), x = std::array<double, 2>{}](double) mutable {
            const double next = second < 0.5
                                    ? radius * x[0]
                                    : (2 * radius * std::cos(2 * second - 0.7) * x[0]) - (radius * radius * x[1]);
            x = {next + (noise / 3 * random.normal()), x[0]};
            return level + x[0];
        };
    case kind::walk:
        return [=, &random, x = level](double) mutable {
            return x += noise / std::sqrt(length * times_record) * random.normal();
        };
    case kind::trend:
        return [=, &random](double t) {
            return level + (noise * (3 + (27 * first)) * t / length) + (noise * random.normal());
        };
    case kind::season: {
        const double period = std::array{4.0, 7.0, 12.0, 24.0}.at(random.below(rows >= 72   ? 4
                                                                               : rows >= 36 ? 3
                                                                               : rows >= 21 ? 2
                                                                                            : 1));
        return [=, &random](double t) {
            const double angle = (2 * std::numbers::pi * t / period) + (6 * second);
            return level + (noise * (((1 + (3 * first)) * (std::sin(angle) + (second * std::cos(2 * angle)))) +
                                     (random.normal() / 2)));
        };
    }
    default: return [=, &random](double) { return level + (noise * random.normal()); };
    }
}

/// The output for each input in turn. Half of the stable ones are tanks, which drain by the root of their level.
inline std::function<double(double u)> plant_of(kind of, neurite::generator& random) {
    const double first = random.uniform();
    const double second = random.uniform();
    if (of == kind::stable) {
        return [=, rate = 0.05 + (0.35 * first), x = 1.0](double u) mutable {
            return x += rate * (u - (second < 0.5 ? std::sqrt(x) : x));
        };
    }
    if (of == kind::resonant) {
        const double radius = 0.8 + (0.17 * first);
        return [=, pull = 2 * radius * std::cos(0.2 + second), x = std::array{1.0, 1.0}](double u) mutable {
            x = {(pull * x[0]) - (radius * radius * x[1]) + ((1 - pull + (radius * radius)) * u), x[0]};
            return x[0];
        };
    }
    return [lag = second < 0.5 ? 0 : 0.8 * first, speed = 0.0, x = 0.0](double u) mutable {
        speed = (lag * speed) + ((1 - lag) * (u - 1));
        return x += speed;
    };
}

/// Series have from 14 rows, and plants from 80, spread evenly in their logarithm. A plant's input is held at random
/// levels, and acts after a dead time; its output is measured with noise of 1 to 10% of its spread in the record.
inline signals draw(kind of, std::size_t most_rows, neurite::generator& random) {
    signals made{
        .rows = static_cast<std::size_t>(log_uniform(random, is_plant(of) ? 80 : 14, static_cast<double>(most_rows)))};
    const std::size_t steps = (times_record + 1) * made.rows;
    if (!is_plant(of)) {
        const auto next = series_of(of, made.rows, random);
        while (made.y.size() < steps) {
            made.y.push_back(next(static_cast<double>(made.y.size())));
        }
        return made;
    }
    const auto next = plant_of(of, random);
    const std::size_t hold = 3 + random.below(8);
    const std::size_t delay = 1 + random.below(3);
    double sum = 0;
    double squares = 0;
    for (std::size_t t = 0; t < steps; ++t) {
        made.u.push_back(t % hold == 0 ? random.uniform(0.3, 1.7) : made.u.back());
        made.y.push_back(next(t < delay ? 1 : made.u[t - delay]));
        sum += t < made.rows ? made.y[t] / static_cast<double>(made.rows) : 0;
        squares += t < made.rows ? made.y[t] * made.y[t] / static_cast<double>(made.rows) : 0;
    }
    const double noise = log_uniform(random, 0.01, 0.1) * std::sqrt(squares - (sum * sum));
    for (double& y : made.y) {
        y += noise * random.normal();
    }
    return made;
}

/// The first `rows` steps, with no output after the first `known`.
inline neurite::table table_of(const signals& all, std::size_t rows, std::size_t known) {
    std::vector<double> y(all.y.data(), all.y.data() + known);
    y.resize(rows, std::numeric_limits<double>::quiet_NaN());
    neurite::table made;
    if (!all.u.empty()) {
        made.add_numbers("u", {all.u.data(), all.u.data() + rows});
    }
    return made.add_numbers("y", y);
}

struct outcome {
    /// Whether some prediction was off by ten times the range of all the true values.
    bool ran_away = false;
    /// The shares of the true values in the 90% intervals, over the steps just after the record and over all.
    double near_cover = 0;
    double far_cover = 0;
    /// The RMSE over the first of those for a series and the second for a plant, over the spread of the record.
    double error = 0;
};

/// Runs a model on from the end of its record, and from a point within it.
inline outcome try_model(const neurite::series_model& model, const signals& all, neurite::generator& random) {
    constexpr double far_off = 10;
    const std::size_t steps = all.y.size() - all.rows;
    const auto [low, high] = std::ranges::minmax(all.y);
    const std::size_t history = std::min<std::size_t>(model.least_history() + random.below(all.rows), all.rows);
    const neurite::matrix<double> from_within = model.simulate(table_of(all, all.y.size(), history));
    neurite::table plan;
    if (!all.u.empty()) {
        plan.add_numbers("u", {all.u.data() + all.rows, all.u.data() + all.u.size()});
    }
    const neurite::table ahead = all.u.empty() ? model.predictions(steps) : model.predictions(plan);
    const std::vector<double>& predicted = ahead["y"].numbers;
    const std::vector<double>& lows = ahead["y_low"].numbers;
    const std::vector<double>& highs = ahead["y_high"].numbers;
    const std::size_t judged = all.u.empty() ? near_steps : steps;
    outcome found;
    for (std::size_t t = 0; t < all.y.size(); ++t) {
        found.ran_away = found.ran_away || std::abs(from_within(t, 0) - all.y[t]) > far_off * (high - low);
    }
    for (std::size_t t = 0; t < steps; ++t) {
        const double truth = all.y[all.rows + t];
        const double covered = lows[t] <= truth && truth <= highs[t] ? 1 : 0;
        found.ran_away = found.ran_away || std::abs(predicted[t] - truth) > far_off * (high - low);
        found.near_cover += t < near_steps ? covered / near_steps : 0;
        found.far_cover += covered / static_cast<double>(steps);
        found.error += t < judged ? std::pow(predicted[t] - truth, 2) / static_cast<double>(judged) : 0;
    }
    found.error = std::sqrt(found.error) /
                  neurite::detail::series::mean_and_spread({all.y.data(), all.y.data() + all.rows}).second;
    return found;
}

/// Draws one of a kind, fits it and tries it. A record of nothing but zeros is drawn again.
inline outcome trial(kind of, neurite::seed start, std::size_t most_rows, double effort) {
    neurite::generator random{(start.value * kind_names.size()) + static_cast<std::size_t>(of)};
    signals all = draw(of, most_rows, random);
    while (std::all_of(all.y.data(), all.y.data() + all.rows, [](double y) { return y == 0; })) {
        all = draw(of, most_rows, random);
    }
    return try_model(neurite::fit_series(table_of(all, all.rows, all.rows), "y", {.effort = effort}), all, random);
}

} // namespace drawn
