#pragma once

// What becomes of the time beyond the training rows. A model that follows a wobble in its rows would carry it on as a
// trend, so each use of the time is tried on later rows, and the simpler one is kept unless it does clearly worse.

#include <neurite/base/compiler.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/target.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/fit/trial.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/table/row_list.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

namespace neurite::detail::fitting::inline NEURITE_TARGET {

/// Whether an input grows with the time: it holds dates, or is the column that orders the rows. Hours come round again.
inline bool has_trend_in_time(const input_column& input, std::string_view clock) {
    const bool hours = input.type == column_type::date && input.low >= -1 && input.high <= 2;
    return !input.categorical() && !hours && (input.type == column_type::date || input.name == clock);
}

/// The squared errors of a trial's folds on all the rows that follow their training rows, for each use of the time.
struct later_errors {
    double trend_goes_on = 0;
    /// With the time held at that of the last training row.
    double level = 0;
    /// With the trend averaged over the training rows, and with its cycles averaged too.
    double no_trend = 0;
    double no_time = 0;
    /// The encoded inputs of the trends.
    tables::row_list trends;

    /// @pre The trial's folds hold out later rows.
    NEURITE_COLD explicit later_errors(const trial& done) {
        const training_set& rows = done.rows();
        const auto tells_time = [&](const input_column& each) { return has_trend_in_time(each, done.plan().clock); };
        trends = rows.inputs_of(tells_time);
        const std::span folds{done.plan().folds};
        for (std::size_t k = 0; k < folds.size() && !trends.empty(); ++k) {
            tables::row_list later;
            for (const fold& each : folds.subspan(k)) {
                later.insert(later.end(), each.held.begin(), each.held.end());
            }
            generator random;
            const examples<double> future =
                rows.all.take<double>(tables::sample_of(later, recipe::trend::most_rows, random));
            const fold_model fitted = done.of_fold(k);
            const auto error_of = [&](const matrix<double>& y) { return squared_errors(rows.targets, y, future); };
            const auto averaged_over = [&](const tables::row_list& inputs) {
                matrix<double> x = future.x;
                matrix<double> mean = times(0, future.t);
                for (std::size_t draw = 0; draw < recipe::trend::draws; ++draw) {
                    const tables::row_list& training = folds[k].training;
                    const std::size_t row = training[training.size() * ((2 * draw) + 1) / (2 * recipe::trend::draws)];
                    for (std::size_t first = 0; first < x.size(); first += future.inputs()) {
                        for (const std::size_t input : inputs) {
                            x.data()[first + input] = rows_of(rows.all.x)[row][input];
                        }
                    }
                    fold_model::add_to(mean, 1.0 / recipe::trend::draws, fitted(x));
                }
                return mean;
            };
            trend_goes_on += error_of(fitted(future.x));
            level += error_of(fitted(rows.clamped(future.x, trends, folds[k].training)));
            no_trend += error_of(averaged_over(trends));
            no_time += error_of(averaged_over(rows.inputs_of(tells_time, true)));
        }
    }

    [[nodiscard]] static bool clearly_less(double error, double other) {
        return error < recipe::blend::clearly_less * other;
    }
    [[nodiscard]] bool trend_wins() const { return clearly_less(trend_goes_on, level); }
    /// Whether the model would do clearly better if it had never been given the trend.
    [[nodiscard]] bool is_wobble() const {
        return clearly_less(std::min<double>(no_trend, no_time), std::min<double>(trend_goes_on, level));
    }
    [[nodiscard]] bool cycles_win() const { return clearly_less(no_trend, no_time); }
};

} // namespace neurite::detail::fitting::inline NEURITE_TARGET
