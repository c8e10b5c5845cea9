#pragma once

// The length of a series' season, from its values. The strength of a season is that of Wang, Smith and Hyndman (2006),
// "Characteristic-based clustering for time series data", on the classical decomposition.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail::series {

inline constexpr std::size_t longest_season = 400;

/// The correlation of a series with itself so many steps later.
inline double autocorrelation(std::span<const double> x, std::size_t lag) {
    double mean = 0;
    for (const double value : x) {
        mean += value / static_cast<double>(x.size());
    }
    double products = 0;
    double squares = 0;
    for (std::size_t t = lag; t < x.size(); ++t) {
        products += (x[t] - mean) * (x[t - lag] - mean);
        squares += (std::pow(x[t] - mean, 2) + std::pow(x[t - lag] - mean, 2)) / 2;
    }
    return squares > 0 ? products / squares : 0;
}

/// How many independent values a series is worth.
inline double effective_count(std::span<const double> x) {
    const double rho = std::max<double>(autocorrelation(x, 1), 0);
    return static_cast<double>(x.size()) * (1 - rho) / (1 + rho);
}

struct season_evidence {
    /// The share of the variance about the trend that a mean for each step of the season leaves.
    double unexplained = 1;
    /// How many standard deviations that is from what chance would give.
    double significance = 0;
};

/// A series less its centred moving average over one season.
inline std::vector<double> detrended(std::span<const double> x, std::size_t season) {
    std::vector<double> sums{0};
    for (const double value : x) {
        sums.push_back(sums.back() + value);
    }
    const std::size_t half = season / 2;
    std::vector<double> left;
    for (std::size_t t = half; t + half < x.size(); ++t) {
        const double ends = season % 2 == 0 ? (x[t - half] + x[t + half]) / 2 : 0;
        left.push_back(x[t] - ((sums[t + half + 1] - sums[t - half] - ends) / static_cast<double>(season)));
    }
    return left;
}

/// An analysis of variance by the step within the season. @pre The series is longer than two seasons.
inline season_evidence weigh_season(std::span<const double> x, std::size_t season) {
    std::vector<double> left = detrended(x, season);
    std::vector<double> means(season);
    double mean = 0;
    const auto count = static_cast<double>(left.size());
    for (std::size_t t = 0; t < left.size(); ++t) {
        const std::size_t visits = (left.size() - (t % season) + season - 1) / season;
        means[t % season] += left[t] / static_cast<double>(visits);
        mean += left[t] / count;
    }
    double total = 0;
    double within = 0;
    for (std::size_t t = 0; t < left.size(); ++t) {
        total += std::pow(left[t] - mean, 2);
        left[t] -= means[t % season];
        within += left[t] * left[t];
    }
    constexpr double rounding = 1e-20; // Of the variance of a standardised series.
    const auto steps = static_cast<double>(season);
    if (total <= rounding * count || count <= steps) {
        return {};
    }
    const double noise = (within / (count - steps)) + rounding;
    const double f = std::max<double>(total - within, 0) / (steps - 1) / noise;
    // Correlated noise has fewer degrees of freedom. The cube root makes F about normal (Wilson and Hilferty 1931).
    const double variance = 2 / (9 * std::max<double>((steps - 1) * effective_count(left) / count, 1));
    return {.unexplained = noise / (total / (count - 1)),
            .significance = (std::cbrt(f) - 1 + variance) / std::sqrt(variance)};
}

/// The one-step errors of an autoregression of order 2, by the Yule-Walker equations.
inline std::vector<double> prewhitened(std::span<const double> x) {
    constexpr double most = 0.9999;
    const double r1 = std::clamp(autocorrelation(x, 1), -most, most);
    const double second = std::clamp((autocorrelation(x, 2) - (r1 * r1)) / (1 - (r1 * r1)), -most, most);
    std::vector<double> errors;
    for (std::size_t t = 2; t < x.size(); ++t) {
        errors.push_back(x[t] - (r1 * (1 - second) * x[t - 1]) - (second * x[t - 2]));
    }
    return errors;
}

/// The steps in the season of a standardised series with no gaps, or 0. `calendar`, if it is not 0, is the season that
/// the dates suggest, which needs less evidence.
inline std::size_t find_season(std::span<const double> x, std::size_t calendar) {
    constexpr std::size_t most_values = 10'000;
    constexpr std::size_t least_seasons = 3;
    constexpr double beyond_chance = 4.5; // Hundreds of lengths are tried.
    constexpr double unlikely_by_chance = 3;
    constexpr double likely = 2;
    constexpr double most_unexplained = 0.8;
    constexpr double as_good = 1.4; // Two seasons make a season too, which explains a little more.
    x = x.last(std::min<std::size_t>(x.size(), most_values));
    const std::size_t longest = std::min<std::size_t>(longest_season, x.size() / least_seasons);
    if (calendar >
        longest) { // The values cannot tell, but the models that have it will compete with those that do not.
        const std::size_t shorter = find_season(x, 0);
        return shorter == 0 && calendar <= longest_season && 2 * x.size() >= 3 * calendar ? calendar : shorter;
    }
    if (constexpr std::size_t year = 12;
        longest < year && x.size() > 2 * year && weigh_season(x, year).significance > beyond_chance) {
        return year;
    }
    std::vector<season_evidence> all(longest + 1);
    const auto is_significant = [&](std::size_t season) {
        constexpr double dominant = 0.4; // A cycle that only roughly keeps its length leaves more unexplained.
        const bool common =
            season == 4 || season == 7 || season == 12 || season == 24; // Quarters, days, months, hours.
        const auto [unexplained, significance] = all[season];
        return common ? significance > unlikely_by_chance : significance > beyond_chance && unexplained < dominant;
    };
    std::size_t best = 0;
    for (std::size_t season = 2; season <= longest; ++season) {
        const season_evidence found = all[season] = weigh_season(x, season);
        if (is_significant(season) && found.unexplained < std::min<double>(all[best].unexplained, most_unexplained)) {
            best = season;
        }
    }
    for (std::size_t part = 2; part < best; ++part) {
        if (best % part == 0 && is_significant(part) && all[part].unexplained <= as_good * all[best].unexplained) {
            best = part;
        }
    }
    // A cycle that drifts, as the sunspots' does, is no season: a short autoregression leaves nothing of it.
    constexpr double plain_to_see = 0.2;
    if (best > 0 && all[best].unexplained > plain_to_see && weigh_season(prewhitened(x), best).significance < likely) {
        best = 0;
    }
    const bool dated = calendar > 0 && all[calendar].significance > likely;
    return dated && (best == 0 || best % calendar != 0) ? calendar : best;
}

} // namespace neurite::detail::series
