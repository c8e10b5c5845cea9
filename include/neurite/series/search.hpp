#pragma once

// Which kind of model each target gets: a plant that the inputs drive, a series with a regression on them, or a series
// with none.

#include <neurite/base/text.hpp>
#include <neurite/series/forecast_search.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/options.hpp>
#include <neurite/series/orders.hpp>
#include <neurite/series/plant_search.hpp>
#include <neurite/series/season.hpp>
#include <neurite/series/selection.hpp>
#include <neurite/series/signals.hpp>
#include <neurite/series/workers.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::series {

/// The season of the first output of the longest record.
inline std::size_t season_of(std::span<const recording> records, std::size_t calendar) {
    const matrix<double> y = interpolated(longest_of(records).outputs);
    return find_season(tables::column_of(rows_of(y), 0, y.shape()[0]), calendar);
}

/// The models of all the targets.
struct series_search_result {
    /// Its members are those of all the targets.
    search_result all{};
    /// For each target, what was found for it.
    std::vector<search_result> by_target{};
    std::vector<std::size_t> seasons{};
    /// The steps of a forecast by which models with no inputs were compared.
    std::size_t horizon = 1;
};

class series_search {
public:
    /// It refers to all that it is given. `calendar` is the season that the clock suggests, or 0.
    series_search(const split_records& records, const std::vector<target_signal>& targets, std::size_t calendar,
                  const series_options& asked, const series_workers& workers, std::vector<std::string>& notes)
        : m_records{records}, m_targets{targets}, m_calendar{calendar}, m_asked{asked}, m_workers{workers},
          m_notes{notes}, m_delays{dead_times(records.known())} {}

    series_search_result run() && {
        std::vector<bool> driven;
        for (std::size_t k = 0; k < m_records.outputs(); ++k) {
            const split_records one = m_records.of_output(k);
            m_found.seasons.push_back(m_asked.season ? *m_asked.season : own_season(one));
            driven.push_back(!m_delays.empty() && inputs_help(one.all, m_delays, m_found.seasons.back()));
        }
        m_found.horizon = horizon_for((std::ranges::max)(m_found.seasons));
        std::optional<search_result> plant;
        if (!m_delays.empty() || m_records.outputs() > 1) {
            plant_search search{m_records, m_delays, m_delays.empty() ? std::optional{m_found.horizon} : std::nullopt,
                                m_asked, m_workers};
            if (search.has_models()) {
                plant = search.run(m_delays.empty() || std::ranges::count(driven, true) > 0, m_notes);
            }
        }
        std::vector<bool> of_plant;
        for (std::size_t k = 0; k < m_records.outputs(); ++k) {
            std::optional<search_result> own = better_than(plant, k, driven[k]);
            of_plant.push_back(!own);
            m_found.by_target.push_back(own ? *own : *plant);
            if (own) {
                add(*std::move(own), k, {true});
            }
        }
        if (std::ranges::count(of_plant, true) > 0) {
            add(*plant, 0, of_plant);
        }
        return std::move(m_found);
    }

private:
    /// An input that repeats, as a test signal does, makes the output repeat too, but a model that leant on that would
    /// fail on any other input.
    [[nodiscard]] std::size_t own_season(const split_records& one) const {
        constexpr double repeats = 0.95;
        const std::size_t season = season_of(one.all, m_calendar);
        const auto u = rows_of(longest_of(one.all).inputs);
        for (std::size_t k = 0; k < u.columns && season != m_calendar; ++k) {
            const std::vector<double> input = tables::column_of(u, k, u.count);
            if (autocorrelation(input, season) > std::max<double>(repeats, autocorrelation(input, season / 2))) {
                return 0;
            }
        }
        return season;
    }

    [[nodiscard]] std::size_t horizon_for(std::size_t season) const {
        constexpr std::size_t usual = 12;
        constexpr std::size_t longest_usual = 48;
        constexpr std::size_t longest = 1000;
        const std::size_t wanted = m_asked.horizon.value_or(season > usual && season <= longest_usual ? season : usual);
        return std::min<std::size_t>({wanted, longest, m_records.held_out()});
    }

    /// The model of one target as a series, if that does better than the plant's. Where the inputs help a step ahead,
    /// a model must be clearly better to do without them. Where they do not, one must be far better to use them, since
    /// signals that drift fit each other by chance.
    std::optional<search_result> better_than(const std::optional<search_result>& plant, std::size_t k, bool driven) {
        constexpr double clearly = 1.5;
        constexpr double vastly = 4;
        constexpr double slightly = 1.1;
        constexpr std::size_t longest_run = 2000;
        constexpr std::size_t origins = 8;
        const split_records one = m_records.of_output(k);
        series_traits traits{m_found.seasons[k], m_found.horizon, no_lags(m_delays.size())};
        search_result alone = forecast_search{one, traits, m_asked, m_workers}.run(!driven);
        if (!plant) {
            return alone;
        }
        const run_plan plan =
            m_delays.empty() ? run_plan{m_found.horizon, 1, longest_run} : run_plan{longest_run, 1, origins};
        const free_runs joint{m_records, plan};
        const free_runs single{one, plan};
        std::optional<search_result> best;
        double least = joint.error(joint.predictions(plant->chosen), k);
        if (driven) {
            for (std::size_t j = 0; j < m_delays.size(); ++j) {
                traits.input_lags[j] = lags_from(m_delays[j], 2);
            }
            search_result regression = forecast_search{one, traits, m_asked, m_workers}.run(false);
            if (const double error = single.error(single.predictions(regression.chosen)); clearly * error < least) {
                least = error;
                best = std::move(regression);
                best->form += ", with a regression on the inputs";
            }
        }
        const double handicap = m_delays.empty() ? 1 / slightly : driven ? clearly : 1 / vastly;
        if (handicap * single.error(single.predictions(alone.chosen)) >= least) {
            return best;
        }
        if (!m_delays.empty()) {
            m_notes.push_back(text("The inputs did not help to predict ", cited(m_targets[k].name),
                                   ", so its model does not read them"));
        }
        return alone;
    }

    /// Adds a search's members, whose outputs from `first` on count where they are `used`.
    void add(search_result found, std::size_t first, const std::vector<bool>& used) {
        for (const auto members : {&search_result::linear, &search_result::chosen, &search_result::final}) {
            for (series_member& each : found.*members) {
                each.first_target = first;
                for (std::size_t k = 0; k < used.size(); ++k) {
                    each.weights[k] *= used[k] ? 1 : 0;
                }
                (m_found.all.*members).push_back(std::move(each));
            }
        }
        m_found.all.networks += found.networks;
        m_found.all.form = m_found.all.form.empty() ? found.form : m_found.all.form;
    }

    const split_records& m_records;
    const std::vector<target_signal>& m_targets;
    std::size_t m_calendar;
    const series_options& m_asked;
    const series_workers& m_workers;
    std::vector<std::string>& m_notes;
    std::vector<std::size_t> m_delays;
    series_search_result m_found;
};

} // namespace neurite::detail::series
