#pragma once

// Linear models of a plant are each given a network, and the work goes to those that do best on the held-out rows, in
// rounds of ever fewer (successive halving: Jamieson and Talwalkar 2016).

#include <neurite/base/random.hpp>
#include <neurite/series/candidate.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/options.hpp>
#include <neurite/series/plant_trial.hpp>
#include <neurite/series/selection.hpp>
#include <neurite/series/workers.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::series {

class plant_networks {
public:
    static constexpr std::size_t rows_a_parameter = 4;
    static constexpr std::size_t most_parameters = 700;

    /// It refers to the trial, the records and the workers. No network reads the inputs that are `untested`.
    plant_networks(const plant_trial& trial, std::span<const recording> known, std::vector<bool> untested,
                   const series_options& asked, const series_workers& workers)
        : m_trial{trial}, m_known{known}, m_workers{workers}, m_untested{std::move(untested)}, m_effort{asked.effort},
          m_random{asked.seed},
          m_measurements{std::max<std::size_t>(measured_rows(known), 1) * trial.held().outputs()} {}

    /// Those that were tried from some linear models, the best first.
    std::vector<candidate> run(const std::vector<candidate>& linear) {
        std::vector<candidate> field = opening(linear);
        // State-space models are slow to start and often end best, so the best of them is sure of the first round.
        const auto stateful =
            std::ranges::find_if(field, [](const candidate& each) { return each.system.states() > 0; });
        if (stateful != field.end()) {
            std::rotate(field.begin(), stateful, stateful + 1);
        }
        for (const round& next : rounds) {
            std::vector<candidate> wider;
            const std::size_t kept = std::min<std::size_t>(next.kept, field.size());
            for (const candidate& each : std::span{field}.first(std::min<std::size_t>(next.widened, kept))) {
                if (candidate made = each.with_units(2 * each.units(), m_random, 1, each.unread);
                    made.units() <= most_units && affordable(made)) {
                    made.criterion = rejected;
                    wider.push_back(std::move(made));
                }
            }
            field.insert(field.begin(), wider.begin(), wider.end());
            std::vector<candidate> later(field.data(), field.data() + kept + wider.size());
            double sizes = 0; // The work is shared so that all get the same epochs.
            for (const candidate& each : later) {
                sizes += each.epoch_work(1);
            }
            train_each(later, m_workers, [&](std::size_t k) {
                const double work = next.work * m_effort * later[k].epoch_work(1) / sizes;
                m_trial.train(later[k], m_known, {work, next.epochs, next.steps});
            });
            m_trial.judge(later, m_known);
            for (std::size_t k = 0; k < later.size(); ++k) {
                if (later[k].criterion < field[k].criterion) {
                    field[k] = std::move(later[k]);
                }
            }
            rank(field);
        }
        return field;
    }

private:
    struct round {
        std::size_t kept;    ///< the best so many go into it
        std::size_t widened; ///< and so many of those also with twice the units
        double work;         ///< for them all
        std::size_t epochs;
        std::size_t steps;
    };

    static constexpr std::size_t first_units = 8;
    static constexpr std::size_t most_units = 32;
    static constexpr double opening_work = 8;
    static constexpr training_budget opening_budget{.work = 1.4, .epochs = 20, .steps = 4000};
    static constexpr std::array<round, 2> rounds{{{.kept = 3, .widened = 1, .work = 10, .epochs = 40, .steps = 5000},
                                                  {.kept = 1, .widened = 1, .work = 11, .epochs = 60, .steps = 8000}}};

    [[nodiscard]] bool affordable(const candidate& each) const {
        return each.size() <= most_parameters && rows_a_parameter * each.size() <= m_measurements;
    }

    /// Each start is tried once, and again with other sizes and decays while the work lasts, as on a short record.
    std::vector<candidate> opening(const std::vector<candidate>& linear) {
        struct variant {
            std::size_t units;
            double decay;
        };
        constexpr std::array<variant, 6> variants{
            {{first_units, 3}, {4, 30}, {first_units, 30}, {2, 3}, {4, 3}, {first_units, 10}}};
        constexpr std::size_t short_window = 30; // Over so few steps a poor model stays near the record.
        // An integrator adds up what a network makes of any input that is new to it, so it is also tried with one that
        // reads only the state, and the other must be far better.
        constexpr double reading_doubt = 10;
        std::vector<candidate> tried;
        double left = opening_work * m_effort;
        for (const variant& next : variants) {
            std::vector<candidate> wave;
            for (const candidate& start : linear) {
                std::vector<candidate> made{start.with_units(next.units, m_random, 1, m_untested)};
                if (start.filter.integrates() && std::ranges::count(m_untested, false) > 0) {
                    made.front().doubt *= reading_doubt;
                    made.push_back(
                        start.with_units(next.units, m_random, 1, std::vector<bool>(m_untested.size(), true)));
                }
                for (candidate& each : made) {
                    each.decay = next.decay;
                    each.work = 0;
                    if (affordable(each) && left > 0) {
                        wave.push_back(std::move(each));
                    }
                }
            }
            const double work = opening_budget.work * m_effort;
            train_each(wave, m_workers, [&](std::size_t k) {
                const std::vector<recording> signals = wave[k].filter.of(m_known);
                const windows whole = m_trial.windows_for(wave[k]);
                wave[k].train(
                    signals,
                    {.length = std::min<std::size_t>(short_window, *whole.length), .warm_up = *whole.warm_up / 2},
                    {work / 4, opening_budget.epochs / 4, opening_budget.steps});
                m_trial.train(wave[k], m_known, {work, opening_budget.epochs, opening_budget.steps});
            });
            m_trial.judge(wave, m_known);
            for (candidate& each : wave) {
                left -= each.work;
                tried.push_back(std::move(each));
            }
        }
        rank(tried);
        return tried;
    }

    const plant_trial& m_trial;
    std::span<const recording> m_known;
    const series_workers& m_workers;
    std::vector<bool> m_untested;
    double m_effort;
    generator m_random;
    std::size_t m_measurements;
};

} // namespace neurite::detail::series
