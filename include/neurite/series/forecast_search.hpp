#pragma once

// The search for a model of one series whose errors are news, which moves all later forecasts. Linear models come
// first. Networks read the lags of the series or of its differences, and learn from their own forecasts.

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/candidate.hpp>
#include <neurite/series/differences.hpp>
#include <neurite/series/forecast_candidates.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/nonlinearity.hpp>
#include <neurite/series/options.hpp>
#include <neurite/series/selection.hpp>
#include <neurite/series/smoothing.hpp>
#include <neurite/series/workers.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::series {

class forecast_search {
public:
    /// It refers to all but the traits. The records have one output.
    forecast_search(const split_records& records, series_traits traits, const series_options& asked,
                    const series_workers& workers)
        : m_traits{std::move(traits)}, m_asked{asked}, m_workers{workers}, m_all{latest(records.all)},
          m_known{latest(records.known())},
          m_held{records, {.length = m_traits.horizon, .spacing = 1, .most_runs = most_origins, .least_history = 1}},
          m_random{asked.seed}, m_proposals{m_traits, m_known, largest_pole_for(m_all)},
          m_evidence{2 * static_cast<double>(records.held_out()) / static_cast<double>(m_traits.horizon + 1)} {}

    search_result run(bool with_networks) {
        std::vector<candidate> refitted = m_linear;
        estimate(m_linear, m_known);
        estimate(refitted, m_all);
        m_workers.run(m_linear.size(), [&](std::size_t k) { judge_linear(k, refitted[k]); });
        keep_plain_if_far_better(refitted);
        const shortlist linear{m_linear, m_asked.members};
        const shortlist final{refitted, m_asked.members};
        search_result found{linear.members(), linear.members(), final.members(), linear.all.front().form};
        found.has_innovations = true;
        found.constant_share = 0;
        for (std::size_t k = 0; k < linear.all.size(); ++k) {
            const auto place = std::ranges::find(m_linear, linear.all[k].form, &candidate::form) - m_linear.begin();
            const auto& each = m_proposals[static_cast<std::size_t>(place)];
            found.parameters += linear.weights[k] * each.parameters;
            found.constant_share += linear.weights[k] * each.constant_share;
        }
        if (with_networks && m_asked.effort > 0 && is_nonlinear(found.final)) {
            consider_networks(linear, found);
        }
        return found;
    }

private:
    static constexpr std::size_t most_origins = 600;
    static constexpr std::size_t most_steps = 20'000;
    static constexpr std::size_t network_epochs = 30;
    static constexpr double network_work = 12;
    static constexpr double final_work = 4;

    /// Older rows would take longer, and hardly change a model.
    [[nodiscard]] std::vector<recording> latest(std::vector<recording> records) const {
        const std::size_t most = m_traits.input_lags.empty() ? most_steps : free_runs::longest_history;
        for (recording& each : records) {
            each = rows_between(each, {each.rows() - std::min<std::size_t>(each.rows(), most), each.rows()});
        }
        return records;
    }

    /// By the conditional sum of squares.
    void estimate(std::vector<candidate>& all, std::span<const recording> records) const {
        constexpr training_budget budget{.work = 0.2, .epochs = 20, .steps = 4 * most_steps};
        const double slope = trend_of(records);
        train_each(all, m_workers, [&](std::size_t k) {
            candidate& made = all[k];
            const std::vector<recording> series = made.filter.of(records);
            const std::optional<smoothing>& kind = m_proposals[k].smooths;
            const wiring wires = made.system.wiring();
            if (measured_rows(series, wires.reach(wires.first_error())) == 0) {
                return;
            }
            made.start(series);
            if (kind) {
                double* const w = made.system.bypass().data();
                w[wires.taps.size()] =
                    kind->slope_share * slope * static_cast<double>(std::max<std::size_t>(kind->season, 1));
                kind->estimate(made, series);
                made.hold(0, w[0]);
                for (std::size_t j = wires.network_taps;
                     j <= wires.taps.size() - (m_proposals.reads_inputs() && kind->slope_share == 1 ? 1 : 0); ++j) {
                    made.hold(j, w[j]);
                }
                made.rules.largest_zero.reset();
            }
            made.train(series, {.one_step = true}, budget);
        });
    }

    void judge(candidate& made) const {
        made.member = {integration{made.system, made.filter, true}.system()};
        made.predicted = m_held.predictions({&made.member, 1});
        made.error = m_held.error(made.predicted);
        made.criterion = criterion_of(made.error, m_evidence);
    }

    /// Few held-out rows say little, so Akaike's corrected criterion on all the rows counts too. It is tempered, since
    /// the mean of several models forecasts better than the likeliest, and since one step is not all that is wanted.
    void judge_linear(std::size_t k, candidate& refitted) {
        constexpr double tempering = 0.35;
        constexpr double long_record = 1000; // Past so many rows, the held-out ones have the most say.
        constexpr double parameter_cost = 0.5;
        candidate& made = m_linear[k];
        judge(made);
        refitted.member = {integration{refitted.system, refitted.filter, true}.system()};
        double squares = 0;
        double count = 0;
        for (const recording& record : m_all) {
            const std::size_t skipped =
                std::min<std::size_t>(std::max<std::size_t>(m_traits.season + 1, 2), record.rows() * 2 / 3);
            for (const double error : one_step_residuals({&refitted.member, 1}, record, skipped)) {
                squares += is_nan(error) ? 0 : error * error;
                count += is_nan(error) ? 0 : 1;
            }
        }
        const double parameters = m_proposals[k].parameters;
        const double penalty = parameter_cost * parameters * count / std::max<double>(count - parameters - 1, 1);
        const double misfit = count / 2 * std::log((squares / std::max<double>(count, 1)) + exact);
        if (made.criterion < rejected) {
            made.criterion +=
                (tempering / (1 + (count / long_record)) * misfit) + penalty - std::log(m_proposals[k].prior);
        }
        refitted.criterion = made.criterion;
    }

    /// Where the held-out rows alone give the mean, the last value or the last season odds of 20 to 1 over the blend,
    /// that takes its place.
    void keep_plain_if_far_better(std::vector<candidate>& refitted) {
        const double far_better = std::log(20);
        double least = criterion_of(shortlist{m_linear, m_asked.members}.error(m_held), m_evidence) - far_better;
        std::optional<std::size_t> best;
        for (std::size_t k = 0; k < m_linear.size(); ++k) {
            if (const double own = criterion_of(m_linear[k].error, m_evidence);
                m_proposals[k].is_plain && own < least) {
                least = own;
                best = k;
            }
        }
        for (std::size_t k = 0; k < m_linear.size() && best; ++k) {
            m_linear[k].criterion = refitted[k].criterion = k == *best ? 0 : rejected;
        }
    }

    [[nodiscard]] bool is_nonlinear(std::span<const series_member> linear) const {
        constexpr std::size_t most_order = 6;
        const recording& record = longest_of(m_all);
        const std::size_t order = std::clamp<std::size_t>(record.rows() / 30, 1, most_order);
        const std::vector<double> residuals =
            one_step_residuals(linear, record, std::max<std::size_t>(order, m_traits.season + 1));
        const matrix<double> y = interpolated(record.outputs);
        regression left;
        for (std::size_t k = 0; k < residuals.size(); ++k) {
            const double* const now = y.data() + y.size() - residuals.size() + k;
            if (!is_nan(residuals[k])) {
                left.x.insert(left.x.end(), now - order, now);
                left.t.push_back(residuals[k]);
                ++left.rows;
            }
        }
        return shows_nonlinearity(left);
    }

    /// Sizes are tried from the likeliest, while the work lasts.
    std::vector<candidate> networks(const candidate& best_linear) {
        struct variant {
            std::size_t order;
            std::size_t units;
            double decay;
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
        constexpr std::size_t least_rows_a_parameter = 3;
        const double work = most_share * network_work * m_asked.effort;
        std::vector<lag_polynomial> filters{{1}};
        if (best_linear.filter.integrates()) {
            filters.push_back(best_linear.filter.outputs);
        }
        std::vector<candidate> tried;
        double left = network_work * m_asked.effort;
        for (std::size_t first = 0; first < variants.size() && left > 0; first += 2) {
            std::vector<candidate> wave;
            for (const variant& next : std::span{variants}.subspan(first, 2)) {
                for (const lag_polynomial& filter : filters) {
                    const candidate start = m_proposals.blank(m_proposals.with_season(next.order), {}, filter);
                    const double spread = spread_of(start.filter.of(m_known));
                    candidate made = start.with_units(next.units, m_random, spread);
                    made.decay = next.decay;
                    made.loss = spread * spread / 4;
                    made.form = text("NAR on ", counted(m_proposals.with_season(next.order).size(), "lag"),
                                     filter.size() > 1 ? ", of differences" : "");
                    if (m_proposals.rows_for(made) >= least_rows_a_parameter * made.size()) {
                        wave.push_back(std::move(made));
                    }
                }
            }
            train_each(wave, m_workers, [&](std::size_t k) {
                const std::vector<recording> series = wave[k].filter.of(m_known);
                wave[k].start(series);
                wave[k].train(series, {.length = m_traits.horizon, .one_step = true},
                              {work / 4, network_epochs / 2, most_steps});
                wave[k].train(series, {.length = m_traits.horizon}, {work, network_epochs, most_steps});
            });
            m_workers.run(wave.size(), [&](std::size_t k) { judge_network(wave[k]); });
            for (candidate& each : wave) {
                left -= each.work;
                tried.push_back(std::move(each));
            }
        }
        rank(tried);
        return tried;
    }

    void judge_network(candidate& made) const {
        judge(made);
        if (!stays_near(made.member, longest_of(m_all), made.filter.integrates())) {
            made.criterion = made.error = rejected;
        }
        confine(made.member, m_all, made.filter.integrates());
    }

    /// Networks are kept only if they beat the linear models by more than chance would. One that training on every row
    /// makes unsafe or worse stays as it was.
    void consider_networks(const shortlist& linear, search_result& found) {
        constexpr double much_worse = 1.5;
        std::vector<candidate> field = networks(linear.all.front());
        found.networks = field.size();
        shortlist best{std::move(field), m_asked.members};
        if (!is_clearly_less(best.error(m_held), linear.error(m_held), m_evidence)) {
            return;
        }
        found.chosen = best.members();
        found.form = best.all.front().form;
        found.has_innovations = false;
        found.parameters = static_cast<double>(best.all.front().size());
        std::vector<candidate> again = best.all;
        const double work = final_work * m_asked.effort / static_cast<double>(again.size());
        train_each(again, m_workers, [&](std::size_t k) {
            again[k].train(again[k].filter.of(m_all), {.length = m_traits.horizon}, {work, network_epochs, most_steps});
        });
        m_workers.run(again.size(), [&](std::size_t k) { judge_network(again[k]); });
        for (std::size_t k = 0; k < again.size(); ++k) {
            found.integrates = found.integrates || again[k].filter.integrates();
            if (again[k].error < much_worse * best.all[k].error) {
                best.all[k] = std::move(again[k]);
            }
        }
        found.final = best.members();
    }

    series_traits m_traits;
    const series_options& m_asked;
    const series_workers& m_workers;
    std::vector<recording> m_all;
    std::vector<recording> m_known;
    free_runs m_held;
    generator m_random;
    forecast_candidates m_proposals;
    double m_evidence; // The independent errors in the held-out rows: forecasts that overlap share theirs.
    std::vector<candidate> m_linear = m_proposals.linear();
};

} // namespace neurite::detail::series
