#pragma once

// The search for a model of a series with no inputs. The linear candidates are seasonal ARIMA models (Box and Jenkins
// 1970). Networks read the lags of the series or of its differences, and learn from their own forecasts.

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/candidate.hpp>
#include <neurite/series/differences.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/linear_start.hpp>
#include <neurite/series/options.hpp>
#include <neurite/series/orders.hpp>
#include <neurite/series/selection.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail {

class forecast_search {
public:
    /// Rows from `split` on are held out. Models are compared by their forecasts of up to `horizon` steps.
    forecast_search(const recording& record, std::size_t split, const series_options& asked, std::size_t season,
                    std::size_t horizon)
        : m_all{record}, m_known{rows_between(record, {0, split})},
          m_held{record, split, horizon, (1 + ((record.rows() - split) / most_origins)) | 1U}, m_effort{asked.effort},
          m_season{season}, m_horizon{horizon}, m_random{asked.seed},
          m_evidence{2 * static_cast<double>(record.rows() - split) / static_cast<double>(horizon + 1)} {}

    search_result run() {
        const lag_polynomial level{1};
        const lag_polynomial change = times_difference(level, 1);
        try_linear_models(level, true);
        try_linear_models(change, true);
        try_linear_models(change, false);
        try_smoothing(times_difference(change, 1), false);
        if (m_season > 0) {
            try_linear_models(times_difference(level, m_season), true);
            try_linear_models(times_difference(level, m_season), false);
            try_linear_models(times_difference(change, m_season), false);
        }
        rank(m_linear);
        const auto refit = [&](candidate& each, std::size_t count) {
            const recording series = filtered(m_all, each.filter);
            if (each.parts.network) {
                const double work = final_work * m_effort / static_cast<double>(count);
                each.train(series, {.length = m_horizon}, {work, network_epochs, most_steps});
            } else {
                estimate(each, series);
            }
        };
        search_result found = conclude(m_linear, networks(), m_held, m_evidence, refit,
                                       [&](const candidate& best) { return describe(best); });
        found.season = m_season;
        return found;
    }

private:
    using lag_list = std::vector<std::size_t>;

    static constexpr std::size_t most_origins = 600;
    static constexpr std::size_t most_steps = 20'000;
    static constexpr std::size_t longest_order = 40;
    static constexpr std::size_t rows_a_parameter = 3;
    static constexpr std::size_t network_epochs = 30;
    static constexpr double network_work = 12;
    static constexpr double final_work = 4;

    /// Lags 1 to `order`, and the same at one season if `seasonal`.
    [[nodiscard]] lag_list lags_of(std::size_t order, bool seasonal) const {
        lag_list all = lags_from(1, order);
        for (const std::size_t lag : {m_season, m_season + 1}) {
            if (seasonal && m_season > 0 && lag > order) {
                all.push_back(lag);
            }
        }
        return all;
    }

    static bool has_rows_for(const candidate& made, const recording& series) {
        const std::size_t reach = made.system.wiring().reach(1);
        return series.rows() > reach &&
               measured_rows(rows_between(series, {reach, series.rows()})) >= rows_a_parameter * (made.size() - 1);
    }

    [[nodiscard]] bool spans_season(const lag_polynomial& filter) const {
        return m_season > 0 && filter.size() > m_season && filter[m_season] != 0 && (m_season > 2 || filter[1] != -2);
    }

    void try_linear_models(const lag_polynomial& filter, bool constant) {
        const recording series = filtered(m_known, filter);
        const bool seasonal = spans_season(filter);
        const auto attempt = [&](const lag_list& past, const lag_list& errors) {
            candidate made = candidate::linear({.outputs = {past}, .errors = {errors}});
            made.filter = filter;
            made.parts.constant = constant;
            if (has_rows_for(made, series)) {
                keep_linear(std::move(made), series);
            }
        };
        try_smoothing(filter, constant);
        if (measured_rows(series) == 0) {
            return;
        }
        const std::size_t order = autoregression_order(series, std::min<std::size_t>(longest_order, series.rows() / 4));
        if (seasonal) {
            attempt(lags_of(order, false), {m_season});
            attempt({1}, lags_of(1, true));
        } else {
            attempt(lags_of(order, false), {});
            attempt({1}, {1});
            attempt({1, 2}, {1});
        }
        if (m_season > 0) {
            lag_list past = lags_of(2, true);
            past.push_back(2 * m_season);
            attempt(past, {});
        }
    }

    /// The differences are a moving average of the errors, (1 - θ B)(1 - Θ B^season), which covers exponential
    /// smoothing and the airline model. It has a candidate however short the series is.
    void try_smoothing(const lag_polynomial& filter, bool constant) {
        const recording series = filtered(m_known, filter);
        if (series.rows() < 2 || measured_rows(rows_between(series, {1, series.rows()})) == 0) {
            return;
        }
        lag_list errors = lags_of(2, spans_season(filter));
        candidate made = candidate::linear({.outputs = {{1}}, .errors = {errors}});
        made.filter = filter;
        made.parts.constant = constant;
        made.smooths = true;
        keep_linear(std::move(made), series);
    }

    void keep_linear(candidate made, const recording& series) {
        estimate(made, series);
        made.judge(m_held);
        constexpr double handicap = 1.5; // A few held-out seasons may not show how a season fades from other models.
        if (m_season > 0 && !spans_season(made.filter) && made.error < rejected) {
            made.doubt = 1 + ((handicap - 1) / std::max<double>(m_evidence / 10, 1));
        }
        m_linear.push_back(std::move(made));
    }

    /// By the conditional sum of squares, on the latest rows.
    void estimate(candidate& made, const recording& whole) const {
        constexpr training_budget budget{.work = 0.2, .epochs = 20, .steps = 4 * most_steps};
        const recording series =
            rows_between(whole, {whole.rows() - std::min<std::size_t>(whole.rows(), most_steps), whole.rows()});
        if (made.smooths) {
            estimate_smoothing(made, series);
            return;
        }
        start_linear(made.system, series);
        if (!made.parts.constant) {
            made.system.bypass().layer_parameters<0>().biases[0] = 0;
        }
        made.train(series, {.one_step = true}, budget);
    }

    /// A grid keeps the moving average invertible, and is as fine as a short series can tell.
    void estimate_smoothing(candidate& made, const recording& series) const {
        constexpr std::array<double, 7> ordinary{-0.4, 0, 0.2, 0.4, 0.6, 0.8, 0.92};
        const bool twice = !spans_season(made.filter) && made.filter.size() == 3; // Holt's trend.
        const std::vector<double> second =
            spans_season(made.filter) || twice ? std::vector{0.3, 0.5, 0.7, 0.85} : std::vector{0.0};
        const lag_list& errors = made.system.lags().errors[0];
        simulation_error<series_network> f{made.system, {&series, 1}, {.one_step = true}, {}, 0, {.network = false}};
        const matrix<double> filled = interpolated(series.outputs);
        std::vector<double> w(f.size());
        for (const double value : std::span{filled.data(), made.parts.constant ? filled.size() : 0}) {
            w.back() += value / static_cast<double>(filled.size());
        }
        std::vector<double> best = w;
        double least = rejected;
        for (const double theta : ordinary) {
            for (const double other : second) {
                lag_polynomial average = times_difference({1, -theta}, spans_season(made.filter) ? m_season : 1, other);
                std::ranges::transform(errors, w.begin() + 1, [&](std::size_t lag) { return average[lag]; });
                if (const double now = f.value(w); now < least) {
                    least = now;
                    best = w;
                }
            }
        }
        f.store(best, made.system);
    }

    /// Sizes are tried from the likeliest, while the work lasts.
    std::vector<candidate> networks() {
        struct variant {
            std::size_t order;
            std::size_t units;
            double prior;
        };
        constexpr std::array<variant, 10> variants{{{8, 8, 3},
                                                    {3, 3, 3},
                                                    {16, 16, 3},
                                                    {30, 3, 10},
                                                    {2, 2, 1},
                                                    {8, 3, 10},
                                                    {16, 4, 30},
                                                    {4, 12, 3},
                                                    {12, 12, 10},
                                                    {30, 6, 30}}};
        constexpr double most_share = 0.25; // Of the work, for one network.
        std::vector<lag_polynomial> filters{{1}};
        if (!m_linear.empty() && m_linear[0].filter.size() > 1) {
            filters.push_back(m_linear[0].filter);
        }
        std::vector<candidate> tried;
        double left = network_work * m_effort;
        for (const variant& next : variants) {
            for (const lag_polynomial& filter : filters) {
                const recording series = filtered(m_known, filter);
                candidate start = candidate::linear({.outputs = {lags_of(next.order, true)}});
                start.filter = filter;
                candidate made = start.with_units(next.units, m_random, spread_of(series));
                if (left <= 0 || !has_rows_for(made, series)) {
                    continue;
                }
                start_linear(made.system, series);
                const double work = most_share * network_work * m_effort;
                made.prior = next.prior;
                made.loss = std::pow(spread_of(series), 2) / 4;
                left -= made.train(series, {.length = m_horizon, .one_step = true},
                                   {work / 4, network_epochs / 2, most_steps});
                left -= made.train(series, {.length = m_horizon}, {work, network_epochs, most_steps});
                made.judge(m_held);
                tried.push_back(std::move(made));
            }
        }
        return tried;
    }

    static double spread_of(const recording& series) {
        constexpr double least = 1e-3;
        const matrix<double> y = interpolated(series.outputs);
        const double squares = kernel::dot(y.data(), y.data(), y.size());
        return std::max<double>(std::sqrt(squares / static_cast<double>(y.size() + 1)), least);
    }

    [[nodiscard]] std::string describe(const candidate& best) const {
        const lags& read = best.system.lags();
        const bool seasonal = spans_season(best.filter);
        const std::size_t degree = best.filter.size() - 1 - (seasonal ? m_season : 0);
        std::string words = best.smooths ? "a moving average of errors"
                                         : text(best.parts.network ? "NAR on " : "autoregression on ",
                                                counted(read.outputs[0].size(), "lag"));
        if (!best.smooths && !read.errors.empty() && !read.errors[0].empty()) {
            words += text(" and ", counted(read.errors[0].size(), "past error"));
        }
        if (degree > 0 || seasonal) {
            words += text(", of the ", degree == 2 ? "second " : "", degree > 0 && seasonal ? "ordinary and " : "",
                          seasonal ? "seasonal " : "", "differences");
        }
        return words;
    }

    const recording& m_all;
    recording m_known;
    holdout m_held;
    double m_effort;
    std::size_t m_season;
    std::size_t m_horizon;
    generator m_random;
    double m_evidence; // The independent errors in the held-out rows: forecasts that overlap share theirs.
    std::vector<candidate> m_linear;
};

} // namespace neurite::detail
