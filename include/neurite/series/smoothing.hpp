#pragma once

// Exponential smoothing, written as the ARIMA models that it is: Hyndman, Koehler, Ord and Snyder (2008), "Forecasting
// with Exponential Smoothing", chapter 11. Its few constants come from a grid, which is as fine as a series can tell.

#include <neurite/series/candidate.hpp>
#include <neurite/series/differences.hpp>
#include <neurite/series/simulation_error.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail::series {

/// The slope of the least-squares lines through some records of one output, each of which has its own level.
inline double trend_of(std::span<const recording> records) {
    double products = 0;
    double squares = 0;
    for (const recording& record : records) {
        const matrix<double> y = interpolated(record.outputs);
        for (std::size_t row = 0; row < y.size(); ++row) {
            const double time = static_cast<double>(row) - (static_cast<double>(y.size() - 1) / 2);
            products += time * y.data()[row];
            squares += time * time;
        }
    }
    return squares > 0 ? products / squares : 0;
}

struct smoothing {
    enum class trend_kind : unsigned char {
        fixed,   ///< a share of the slope of the whole record; half of it makes the Theta method (Hyndman and Billah
                 ///< 2003)
        damped,  ///< it is smoothed too, and dies away (Gardner and McKenzie 1985)
        airline, ///< the seasonal model of Box and Jenkins (1970), whose trend is smoothed with its season
    };

    trend_kind trend = trend_kind::fixed;
    double slope_share = 0;
    /// The steps in the season that it smooths, or 0.
    std::size_t season = 0;

    [[nodiscard]] lag_polynomial filter() const {
        const lag_polynomial over_season = difference(std::max<std::size_t>(season, 1));
        return trend == trend_kind::airline ? product(difference(1), over_season) : over_season;
    }

    /// The lags of the errors. It also has lag 1 of the differences.
    [[nodiscard]] std::vector<std::size_t> error_lags() const {
        if (trend == trend_kind::airline) {
            return {1, season, season + 1};
        }
        return lags_from(1, std::max<std::size_t>(season, 1) + (trend == trend_kind::damped ? 1 : 0));
    }

    /// How many numbers it estimates.
    [[nodiscard]] double parameters() const {
        return 1 + slope_share + (trend == trend_kind::damped ? 2 : 0) + (season > 0 ? 1 : 0);
    }

    /// Sets the feedback to that of least one-step error on the differences, by moving one constant at a time. The
    /// other weights stay as they are.
    void estimate(candidate& made, std::span<const recording> differences) const {
        constexpr int sweeps = 2;
        const std::array<std::vector<double>, 4> grids{
            {{0.01, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1},
             season > 0 ? std::vector{0.05, 0.15, 0.3, 0.5, 0.7} : std::vector<double>{},
             trend == trend_kind::damped ? std::vector{0.05, 0.15, 0.4} : std::vector<double>{},
             trend == trend_kind::damped ? std::vector{0.8, 0.9, 0.97} : std::vector<double>{}}};
        simulation_error<series_network> f{
            made.system, differences, {.one_step = true}, {}, 0, {}, {.network = false, .largest_zero = 1.0}};
        std::vector<double> w(f.parameters().begin(), f.parameters().end());
        const std::size_t first_error = made.system.wiring().network_taps;
        constants best{0.3, 0.3, 0.05, 0.9};
        double least = rejected;
        for (int sweep = 0; sweep < (season > 0 || trend == trend_kind::damped ? sweeps : 1); ++sweep) {
            for (std::size_t k = 0; k < grids.size(); ++k) {
                constants tried = best;
                for (const double value : grids.at(k)) {
                    tried.at(k) = value;
                    set_feedback(tried, w, first_error);
                    if (const double now = f.value(w); now < least) {
                        least = now;
                        best = tried;
                    }
                }
            }
        }
        set_feedback(best, w, first_error);
        f.store(w, made.system);
        made.loss = least;
    }

private:
    /// The gains of the level and of the season, that of the trend over the level's, and the trend's damping.
    using constants = std::array<double, 4>;

    /// An error goes on into every later forecast with a weight ψ. The differences, damped, cut that series short.
    void set_feedback(const constants& gains, std::vector<double>& w, std::size_t first_error) const {
        const auto [level, seasonal, slope, damping] = gains;
        const bool damped = trend == trend_kind::damped;
        const std::vector<std::size_t> lags = error_lags();
        lag_polynomial average =
            product(difference(1, 1 - level), difference(std::max<std::size_t>(season, 1), 1 - seasonal));
        if (trend != trend_kind::airline) {
            lag_polynomial psi{1};
            double carried = 0;
            for (const std::size_t lag : lags) {
                carried = damped ? damping * (1 + carried) : 0;
                psi.push_back(level + (level * slope * carried) + (season > 0 && lag % season == 0 ? seasonal : 0));
            }
            average = product(product(filter(), difference(1, damped ? damping : 0)), psi);
        }
        w[0] = damped ? damping : 0;
        for (std::size_t k = 0; k < lags.size(); ++k) {
            w[first_error + k] = average[lags[k]];
        }
    }
};

} // namespace neurite::detail::series
