#pragma once

// The linear models of a series that there are rows enough for: plain ones, exponential smoothing, and seasonal ARIMA
// models (Box and Jenkins 1970), each with a regression on any inputs.

#include <neurite/base/text.hpp>
#include <neurite/series/candidate.hpp>
#include <neurite/series/differences.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/orders.hpp>
#include <neurite/series/smoothing.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::series {

/// What is known of a series before its model is sought.
struct series_traits {
    std::size_t season = 0;
    /// Models are compared by their forecasts of up to so many steps.
    std::size_t horizon = 1;
    /// The lags of each input, which are none for one that is not to be read.
    std::vector<std::vector<std::size_t>> input_lags{};
};

class forecast_candidates {
public:
    using lag_list = std::vector<std::size_t>;

    /// How a linear candidate is estimated, and how likely it is before that.
    struct proposal {
        std::optional<smoothing> smooths{};
        double parameters = 0;
        /// How much of its constant is estimated.
        double constant_share = 0;
        double prior = 1;
        bool is_plain = false;
    };

    /// It refers to the traits, and to the records that models will learn from before they are judged.
    forecast_candidates(const series_traits& traits, std::span<const recording> known, double largest_pole)
        : m_traits{traits}, m_known{known}, m_largest_pole{largest_pole} {
        propose_linear_models();
    }

    /// With their weights yet to be estimated.
    [[nodiscard]] const std::vector<candidate>& linear() const { return m_linear; }
    /// That of each of those.
    [[nodiscard]] const proposal& operator[](std::size_t k) const { return m_proposals[k]; }

    [[nodiscard]] bool reads_inputs() const {
        return std::ranges::any_of(m_traits.input_lags, [](const lag_list& each) { return !each.empty(); });
    }

    /// Lags 1 to `order`, and the same at one season.
    [[nodiscard]] lag_list with_season(std::size_t order) const {
        lag_list all = lags_from(1, order);
        for (const std::size_t lag : {m_traits.season, m_traits.season + 1}) {
            if (m_traits.season > 0 && lag > order) {
                all.push_back(lag);
            }
        }
        return all;
    }

    [[nodiscard]] candidate blank(const lag_list& past, const lag_list& errors, const lag_polynomial& filter) const {
        candidate made = candidate::linear({.outputs = {past}, .inputs = m_traits.input_lags, .errors = {errors}}, 0,
                                           {.outputs = filter, .inputs = filter}, m_largest_pole);
        made.rules.largest_zero = m_largest_pole;
        return made;
    }

    /// The rows on which a candidate's one-step errors count.
    [[nodiscard]] std::size_t rows_for(const candidate& made) const {
        const wiring wires = made.system.wiring();
        return measured_rows(made.filter.of(m_known), wires.reach(wires.first_error()));
    }

private:
    static constexpr std::size_t longest_order = 40;
    static constexpr std::size_t rows_a_parameter = 4;
    // The prior odds of some candidates against simple exponential smoothing. The mean stands alone against many
    // models that drift, and the autoregressions are many. Seasonal smoothing is held back by its noisy first season.
    static constexpr double mean_prior = 5;
    static constexpr double arma_prior = 0.4;
    static constexpr double drift_prior = 0.3;
    static constexpr double theta_prior = 2;
    static constexpr double season_prior = 2;

    void propose(candidate made, const proposal& how, std::string form) {
        made.form = std::move(form);
        m_linear.push_back(std::move(made));
        m_proposals.push_back(how);
    }

    /// A model that feeds nothing back but its differences. It is a candidate however short the series is.
    void propose_plain(const lag_polynomial& filter, bool constant, double prior, const char* form) {
        candidate made = blank({1}, {}, filter);
        made.hold(0, 0);
        if (!constant) {
            made.hold(made.system.bypass().size() - 1, 0);
        }
        const auto parameters = static_cast<double>(made.size());
        if (filter.size() <= 2 || rows_for(made) > made.size()) {
            propose(std::move(made), {{}, parameters, constant ? 1.0 : 0.0, prior, true}, form);
        }
    }

    void propose_smoothing(const smoothing& kind, double prior, const std::string& form) {
        candidate made = blank({1}, kind.error_lags(), kind.filter());
        const double parameters = kind.parameters() + static_cast<double>(made.system.wiring().network_taps - 1);
        if (static_cast<double>(rows_for(made)) > parameters) {
            propose(std::move(made), {kind, parameters, kind.slope_share, prior}, form);
        }
    }

    void propose_arma(const lag_list& past, const lag_list& errors, const lag_polynomial& filter, bool constant,
                      const char* of) {
        candidate made = blank(past, errors, filter);
        if (!constant) {
            made.hold(made.system.bypass().size() - 1, 0);
        }
        const std::string form = text("autoregression on ", counted(past.size(), "lag"),
                                      errors.empty() ? "" : " and " + counted(errors.size(), "past error"), of,
                                      constant && filter.size() > 1 ? ", with a trend" : "");
        const auto parameters = static_cast<double>(made.size());
        if (rows_for(made) >= rows_a_parameter * made.size() &&
            std::ranges::count(m_linear, form, &candidate::form) == 0) {
            propose(std::move(made), {{}, parameters, constant ? 1.0 : 0.0, arma_prior}, form);
        }
    }

    void propose_armas(const lag_polynomial& filter, bool constant, bool seasonal, const char* of) {
        const std::size_t season = m_traits.season;
        const std::vector<recording> series = differencing{.outputs = filter}.of(m_known);
        const std::size_t order =
            autoregression_order(series, std::min<std::size_t>(longest_order, longest_of(series).rows() / 5));
        if (seasonal) {
            propose_arma(lags_from(1, order), {season}, filter, constant, of);
            propose_arma({1}, with_season(1), filter, constant, of);
            return;
        }
        propose_arma(lags_from(1, order), {}, filter, constant, of);
        propose_arma({1}, {1}, filter, constant, of);
        propose_arma({1, 2}, {1}, filter, constant, of);
        if (season > 0) {
            lag_list past = with_season(2);
            past.push_back(2 * season);
            propose_arma(past, {}, filter, constant, of);
        }
    }

    void propose_linear_models() {
        using trend = smoothing::trend_kind;
        propose_plain({1}, true, mean_prior, "the mean");
        propose_plain(difference(1), false, 1, "the last value");
        propose_plain(difference(1), true, drift_prior, "the last value, with a trend");
        propose_armas({1}, true, false, "");
        propose_armas(difference(1), true, false, ", of the differences");
        propose_armas(difference(1), false, false, ", of the differences");
        std::vector<std::size_t> seasons{0};
        if (const std::size_t season = m_traits.season; season > 0) {
            seasons.push_back(season);
            propose_plain(difference(season), false, 1, "the last season");
            propose_smoothing({trend::airline, 0, season}, 1, "the airline model");
            propose_armas(difference(season), true, true, ", of the seasonal differences");
            propose_armas(difference(season), false, true, ", of the seasonal differences");
            propose_armas(product(difference(1), difference(season)), false, true,
                          ", of the ordinary and seasonal differences");
        }
        for (const std::size_t season : seasons) {
            const std::string form =
                season > 0 ? "exponential smoothing of the level and the season" : "exponential smoothing";
            const double prior = season > 0 ? season_prior : 1;
            propose_smoothing({trend::fixed, 0, season}, prior, form);
            propose_smoothing({trend::fixed, 0.5, season}, prior * theta_prior, form + ", with half the trend");
            propose_smoothing({trend::fixed, 1, season}, prior, form + ", with a trend");
            propose_smoothing({trend::damped, 0, season}, prior, form + ", with a damped trend");
        }
    }

    const series_traits& m_traits;
    std::span<const recording> m_known;
    double m_largest_pole;
    std::vector<candidate> m_linear;
    std::vector<proposal> m_proposals;
};

} // namespace neurite::detail::series
