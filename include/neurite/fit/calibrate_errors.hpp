#pragma once

// Learns an error model from the training rows and the held-out errors.

#include <neurite/base/compiler.hpp>
#include <neurite/base/target.hpp>
#include <neurite/fit/assessment.hpp>
#include <neurite/fit/error_model.hpp>
#include <neurite/fit/intervals.hpp>
#include <neurite/fit/members/stage.hpp>
#include <neurite/fit/model.hpp>
#include <neurite/fit/novelty.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/fit/training_set.hpp>
#include <neurite/graph/passes.hpp>
#include <neurite/table/row_list.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::fitting::inline NEURITE_TARGET {

/// The sizes of a target's held-out errors, each over the noise that a power of its estimate gives.
class error_sizes {
public:
    error_sizes(const held_out& held, std::size_t target) : m_target{target} {
        for (std::size_t row = 0; row < held.rows.size(); ++row) {
            const double error = rows_of(held.observed)[row][target] - rows_of(held.model)[row][target];
            if (!is_nan(error)) {
                m_rows.push_back(row);
                m_sizes.push_back(std::abs(error));
            }
        }
    }

    /// Writes what the noise is learned from: the logarithm of each size over their mean, less the mean of those. A
    /// floor under the sizes keeps the smallest from ruling it.
    void write_logarithms(matrix<double>& t) const {
        const double mean = mean_of(m_sizes);
        std::vector<double> logs;
        for (const double size : m_sizes) {
            logs.push_back(mean > 0 ? std::log((size / mean) + recipe::noise::floor) : 0);
        }
        const double middle = mean_of(logs);
        for (std::size_t k = 0; k < m_rows.size(); ++k) {
            t.data()[(m_rows[k] * t.shape()[1]) + m_target] = logs[k] - middle;
        }
    }

    /// In rising order.
    [[nodiscard]] std::vector<double> over_noise(const matrix<double>& log_noise, double power) const {
        std::vector<double> scores = noise(log_noise, power);
        std::transform(m_sizes.begin(), m_sizes.end(), scores.begin(), scores.begin(), std::divides{});
        std::sort(scores.begin(), scores.end());
        return scores;
    }

    /// The highest power of the noise whose intervals are clearly narrower, on average, than constant ones.
    [[nodiscard]] double best_power(const matrix<double>& log_noise) const {
        const auto mean_width = [&](double power) {
            return mean_of(noise(log_noise, power)) * quantile_of(over_noise(log_noise, power), recipe::noise::level);
        };
        for (const double power : recipe::noise::powers) {
            if (!m_rows.empty() && mean_width(power) < recipe::noise::clearly_narrower * mean_width(0)) {
                return power;
            }
        }
        return 0;
    }

private:
    static double mean_of(const std::vector<double>& values) {
        return sum_of(values) / static_cast<double>(values.size());
    }

    [[nodiscard]] std::vector<double> noise(const matrix<double>& log_noise, double power) const {
        std::vector<double> each;
        for (const std::size_t row : m_rows) {
            each.push_back(std::exp(power * rows_of(log_noise)[row][m_target]));
        }
        return each;
    }

    std::size_t m_target;
    std::vector<std::size_t> m_rows;
    std::vector<double> m_sizes;
};

/// A small network of the noise, and what it says of each row that it did not train on.
struct noise_fit {
    graph_definition function;
    matrix<double> held_out_logs;
};

/// Two networks each learn from half of the rows and are judged on the other half, under the decay that does best.
NEURITE_COLD inline noise_fit fit_noise(const examples<double>& all, seed start, const deadline& limit) {
    const head plain{.names = std::vector<std::string>(all.outputs()),
                     .kinds = std::vector(all.outputs(), target_kind::number)};
    generator random{start};
    const std::vector<std::size_t> order = tables::sample_of(indices(all.count()), all.count(), random);
    const std::array halves{std::span{order}.first(order.size() / 2), std::span{order}.subspan(order.size() / 2)};
    std::vector<shallow_network<>> nets(
        2, shallow_network<>{widths{all.inputs(), recipe::noise::units, all.outputs()}, start});
    std::vector<noise_fit> fits;
    std::vector<double> errors;
    for (const double decay : recipe::noise::decays) {
        matrix<double> logs = all.t;
        for (std::size_t k = 0; k < 2; ++k) {
            const auto own = halves.at(k).first(std::min<std::size_t>(halves.at(k).size(), recipe::noise::most_rows));
            train_stage(nets[k], all.take<float>(own), plain, automatic{}, {decay, recipe::noise::epochs}, limit);
            const std::span others = halves.at(1 - k);
            const matrix<float> y = nets[k].predict(all.take<float>(others).x);
            for (std::size_t row = 0; row < others.size(); ++row) {
                std::copy_n(rows_of(y)[row], all.outputs(), logs.data() + (others[row] * all.outputs()));
            }
        }
        errors.push_back(squared_errors(plain, logs, all));
        fits.push_back(
            {graphs::merged({graphs::definition_of(nets[0]), graphs::definition_of(nets[1])}), std::move(logs)});
    }
    return fits[place_of_least(errors)];
}

/// Shrinks the held-out errors to those that the final model can expect, given how it does on its own training rows.
NEURITE_COLD inline void allow_for_all_rows(error_model& errors, const held_out& held, const training_set& rows,
                                            const graph& final_model) {
    matrix<double> fitted = final_model.run_rows(rows_of(rows.all.take<double>(held.rows).x));
    for (std::size_t first = 0; first < fitted.size(); first += rows.targets.width()) {
        rows.targets.decode(fitted.data() + first);
    }
    for (std::size_t k = 0; k < errors.quantiles.size(); ++k) {
        const error_measure measure{held, rows.targets, k};
        const double held_error = measure.size_of(held.model).typical;
        const double ratio = held_error > 0 ? std::min<double>(measure.size_of(fitted).typical / held_error, 1) : 1;
        const double factor = std::sqrt(1 - (recipe::noise::saved_by_all_rows * (1 - (ratio * ratio))));
        kernel::scale(errors.quantiles[k], factor, errors.quantiles[k]);
    }
}

NEURITE_COLD inline error_model calibrated_errors(const training_set& rows, const fold_plan& plan, const held_out& held,
                                                  seed start, const deadline& limit) {
    error_model made{.novelty = novelty_of(rows, plan, start), .rows = held.rows.size()};
    if (rows.targets.classifies()) {
        return made;
    }
    const std::size_t width = rows.targets.width();
    examples<double> sizes{noise_inputs(rows.targets, rows_of(rows.all.take<double>(held.rows).x), rows_of(held.model)),
                           held.model};
    std::fill_n(sizes.t.data(), sizes.t.size(), absent_target);
    std::vector<error_sizes> by_target;
    for (std::size_t k = 0; k < width; ++k) {
        by_target.emplace_back(held, k).write_logarithms(sizes.t);
    }
    noise_fit noise{{}, held.model};
    std::fill_n(noise.held_out_logs.data(), noise.held_out_logs.size(), 0.0);
    if (sizes.count() >= recipe::noise::least_rows) {
        noise = fit_noise(sizes, start, limit);
    }
    std::vector<double> powers;
    for (const error_sizes& each : by_target) {
        powers.push_back(each.best_power(noise.held_out_logs));
        const std::vector<double> scores = each.over_noise(noise.held_out_logs, powers.back());
        if (scores.empty()) {
            return {.novelty = made.novelty};
        }
        std::vector<double>& quantiles = made.quantiles.emplace_back();
        const std::size_t count = std::clamp<std::size_t>(held.rows.size(), 2, recipe::noise::quantiles);
        for (std::size_t k = 0; k < count; ++k) {
            quantiles.push_back(quantile_of(scores, static_cast<double>(k) / static_cast<double>(count - 1)));
        }
    }
    if (*std::max_element(powers.begin(), powers.end()) > 0) {
        std::vector<std::size_t> order = indices(sizes.inputs());
        std::copy(rows.places.begin(), rows.places.end(), order.begin());
        noise.function.add(op::affine{powers, std::vector<double>(width)});
        made.noise = graphs::with_inputs_reordered(std::move(noise.function), order);
    }
    return made;
}

} // namespace neurite::detail::fitting::inline NEURITE_TARGET
