#pragma once

// The search for a model of a system that is judged by its free run. Linear NARX and state-space models of several
// orders come first, with and without an integrator. Each is then given a network, and the work goes to those that do
// best on the held-out rows, in rounds of ever fewer (successive halving: Jamieson and Talwalkar 2016).

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/candidate.hpp>
#include <neurite/series/excitation.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/linear_start.hpp>
#include <neurite/series/options.hpp>
#include <neurite/series/plant_trial.hpp>
#include <neurite/series/selection.hpp>
#include <neurite/series/workers.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::series {

class plant_search {
public:
    /// It refers to all but the dead times. With a `horizon`, runs last only so long, as those of a system with no
    /// inputs must. The linear models are tried at once.
    plant_search(const split_records& records, std::vector<std::size_t> delays, std::optional<std::size_t> horizon,
                 const series_options& asked, const series_workers& workers)
        : m_records{records}, m_known{records.known()}, m_asked{asked}, m_workers{workers}, m_delays{std::move(delays)},
          m_trial{records, m_known, horizon, workers}, m_random{asked.seed} {
        try_linear_models();
    }

    /// Whether the rows allowed any model.
    [[nodiscard]] bool has_models() const { return !m_linear.empty(); }
    /// The blend of the linear models.
    [[nodiscard]] std::vector<series_member> linear() const { return best_of(m_linear).members(); }

    search_result run(bool with_networks, std::vector<std::string>& notes) {
        constexpr double much_worse = 1.5;
        std::vector<candidate> field =
            with_networks && m_asked.effort > 0 && is_worth_networks(notes) ? tournament() : std::vector<candidate>{};
        search_result found{.linear = linear(), .networks = field.size()};
        field.insert(field.end(), m_linear.begin(), m_linear.end());
        shortlist best = best_of(std::move(field));
        if (const shortlist plain = best_of(m_linear);
            !is_clearly_less(best.error(m_trial.held()), plain.error(m_trial.held()), m_evidence)) {
            best = plain;
        }
        found.chosen = best.members();
        found.form = best.all.front().form;
        found.integrates = best.all.front().filter.integrates();
        std::vector<candidate> again = best.all;
        train_each(again, m_workers, [&](std::size_t k) {
            candidate& each = again[k];
            const double work =
                (each.rules.network ? final_work * m_asked.effort : 1) / static_cast<double>(again.size());
            const auto affordable = static_cast<std::size_t>(work / each.epoch_work(final_epochs / 2));
            m_trial.train(each, m_records.all,
                          {work, final_epochs, std::clamp(affordable, least_final_steps, final_steps)}, true);
        });
        m_trial.judge(again, m_records.all);
        for (std::size_t k = 0; k < again.size(); ++k) { // One that every row makes unsafe or worse stays as it was.
            found.parameters += best.weights[k] * static_cast<double>(again[k].size());
            if (again[k].error < much_worse * best.all[k].error) {
                best.all[k] = std::move(again[k]);
            }
        }
        found.final = best.members();
        return found;
    }

private:
    struct round {
        std::size_t kept;    ///< the best so many go into it
        std::size_t widened; ///< and so many of those also with twice the units
        double work;         ///< for them all
        std::size_t epochs;
        std::size_t steps;
    };

    static constexpr std::size_t rows_a_parameter = 4;
    static constexpr std::array<std::size_t, 6> orders{2, 1, 3, 4, 6, 8};
    static constexpr std::size_t most_integrated_order = 3;
    /// An integrator that is not there would drift without end.
    static constexpr double integrators_doubt = 1.2;
    static constexpr training_budget linear_budget{.work = 0.2, .epochs = 15, .steps = 6000};
    static constexpr std::size_t first_units = 8;
    static constexpr std::size_t most_units = 32;
    static constexpr std::size_t most_parameters = 700;
    static constexpr double opening_work = 8;
    static constexpr training_budget opening_budget{.work = 1.4, .epochs = 20, .steps = 4000};
    static constexpr std::array<round, 2> rounds{{{.kept = 3, .widened = 1, .work = 10, .epochs = 40, .steps = 5000},
                                                  {.kept = 1, .widened = 1, .work = 11, .epochs = 60, .steps = 8000}}};
    static constexpr double final_work = 9;
    static constexpr std::size_t final_epochs = 40;
    static constexpr std::size_t least_final_steps = 12'000;
    static constexpr std::size_t final_steps = 80'000;

    /// Keeps a linear model if there are rows enough for it.
    void propose(std::size_t order, bool has_states, const std::vector<std::size_t>& delays,
                 const differencing& filter) {
        const std::size_t outputs = m_records.outputs();
        lags read{.outputs = {outputs, lags_from(1, order)}};
        for (const std::size_t delay : delays) {
            read.inputs.push_back(lags_from(delay, order + 1));
        }
        if (has_states) {
            read = state_space_lags(order + delays.size(), order + outputs, {.states = order, .delays = delays});
        }
        candidate made = candidate::linear(read, has_states ? order : 0, filter, largest_pole_for(m_records.all));
        made.rules.integrates = filter.integrates();
        made.doubt = filter.integrates() ? integrators_doubt : 1;
        made.form = describe(made);
        const wiring wires = made.system.wiring();
        const std::size_t horizon = has_states ? subspace_start::horizon(wires) : 0;
        const std::size_t span = wires.reach(wires.first_error()) + (2 * horizon) + filter.outputs.size() - 1;
        const std::size_t needed = has_states ? horizon * (outputs + (2 * wires.inputs)) : made.size() / outputs;
        const std::size_t rows = measured_rows(filter.of(m_known), span);
        const bool simplest = m_starts.empty() && rows > 0;
        if (simplest ||
            (made.size() <= most_parameters / 2 && needed <= most_parameters / 2 &&
             longest_of(m_known).rows() >= 2 * span && rows >= (has_states ? 2 : rows_a_parameter) * needed)) {
            m_starts.push_back(std::move(made));
        }
    }

    void try_linear_models() {
        const std::vector<std::size_t> no_delays(m_delays.size());
        differencing changes{.outputs = difference(1)};
        changes.unit = spread_of(changes.of(m_known));
        if (!m_delays.empty()) {
            propose(0, false, m_delays, {});
            propose(0, false, m_delays, changes);
        }
        for (const std::size_t order : orders) {
            for (const differencing& filter : {differencing{}, changes}) {
                if (filter.integrates() && order > most_integrated_order) {
                    continue;
                }
                propose(order, true, m_delays, filter);
                propose(order, false, m_delays, filter);
                if (m_delays !=
                    no_delays) { // The estimate of a dead time may be late where the response starts gently.
                    propose(order, true, no_delays, filter);
                }
            }
        }
        train_each(m_starts, m_workers, [&](std::size_t k) {
            const std::vector<recording> signals = m_starts[k].filter.of(m_known);
            m_starts[k].start(signals);
            m_trial.train(m_starts[k], m_known, linear_budget);
        });
        m_trial.judge(m_starts, m_known);
        m_linear = m_starts;
        rank(m_linear);
        if (has_models()) {
            m_evidence = m_trial.independent_errors(m_linear.front());
        }
    }

    /// Of those that integrate or of those that do not, as the best is.
    [[nodiscard]] shortlist best_of(std::vector<candidate> field) const {
        rank(field);
        // Noise makes a good model's errors look independent, so the linear model's count too.
        const double evidence = std::min<double>(m_evidence, m_trial.independent_errors(field.front()));
        std::erase_if(field, [integrates = field.front().filter.integrates()](const candidate& each) {
            return each.filter.integrates() != integrates;
        });
        for (candidate& each : field) {
            each.criterion = criterion_of(each.criterion, evidence);
        }
        return {std::move(field), m_asked.members};
    }

    /// They are not if the linear model leaves only white noise, or if the held-out rows could not test them.
    bool is_worth_networks(std::vector<std::string>& notes) {
        if (m_trial.leaves_only_noise(m_linear.front(), m_delays)) {
            return false;
        }
        const excitation tested{m_records};
        m_untested = tested.untested_inputs;
        if (!tested.has_tested_outputs) {
            notes.emplace_back("The held-out rows are too quiet to test a network on, so none was tried");
        }
        return tested.has_tested_outputs;
    }

    /// The linear models that are worth a network. Their errors say little of the order that a network will need, so
    /// only the clearly worse are dropped, and of two that differ only in their dead time, one. But an integrator adds
    /// up whatever a network does with a state that the record left ill defined, so it gets no more than it needs.
    [[nodiscard]] std::vector<candidate> starts() const {
        constexpr double clearly_worse = 3;
        constexpr double slightly_worse = 1.02;
        constexpr double nearly_as_good = 2;
        const auto order = [](const candidate& each) { return each.system.wiring().computed_past(); };
        std::size_t most_order = orders.back() * m_records.outputs();
        for (const candidate& each : m_linear) {
            if (m_linear[0].filter.integrates() && each.filter.integrates() &&
                each.criterion < nearly_as_good * m_linear[0].criterion) {
                most_order = std::min<std::size_t>(most_order, std::max<std::size_t>(order(each), m_records.outputs()));
            }
        }
        std::vector<candidate> kept;
        for (const candidate& each : m_starts) {
            const auto twin = std::ranges::find_if(kept, [&](const candidate& other) {
                return each.system.states() > 0 && other.system.states() == each.system.states() &&
                       other.filter.integrates() == each.filter.integrates();
            });
            if (each.criterion / clearly_worse > m_linear[0].criterion || order(each) > most_order) {
                continue;
            }
            if (twin == kept.end()) {
                kept.push_back(each);
            } else if (each.criterion < slightly_worse * twin->criterion) { // The one with no dead time comes second.
                *twin = each;
            }
        }
        return kept;
    }

    [[nodiscard]] bool affordable(const candidate& each) const {
        return each.size() <= most_parameters && rows_a_parameter * each.size() <= m_measured * m_records.outputs();
    }

    /// Each start is tried once, and again with other sizes and decays while the work lasts, as on a short record.
    std::vector<candidate> opening() {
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
        const std::vector<candidate> linear = starts();
        std::vector<candidate> tried;
        double left = opening_work * m_asked.effort;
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
            const double work = opening_budget.work * m_asked.effort;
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

    std::vector<candidate> tournament() {
        std::vector<candidate> field = opening();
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
                const double work = next.work * m_asked.effort * later[k].epoch_work(1) / sizes;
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

    static std::string describe(const candidate& made) {
        const lags& read = made.system.lags();
        const std::size_t states = made.system.states();
        std::string words = states > 0 ? text("state space with ", counted(states, "state"))
                                       : text("NARX on ", counted(read.outputs[0].size(), "past output"));
        words += made.filter.integrates() ? " and an integrator" : "";
        const bool delayed = std::ranges::any_of(read.inputs, [](const auto& each) { return each[0] > 0; });
        for (std::size_t k = 0; k < read.inputs.size() && delayed; ++k) {
            words += text(k == 0 ? ", a dead time in steps of " : " / ", read.inputs[k][0]);
        }
        return words;
    }

    const split_records& m_records;
    std::vector<recording> m_known;
    const series_options& m_asked;
    const series_workers& m_workers;
    std::vector<std::size_t> m_delays;
    plant_trial m_trial;
    generator m_random;
    std::size_t m_measured = std::max<std::size_t>(measured_rows(m_known), 1);
    double m_evidence = 1;           // The independent errors of the best linear model on the held-out rows.
    std::vector<bool> m_untested;    // The inputs that a network may not read.
    std::vector<candidate> m_linear; // The best first.
    std::vector<candidate> m_starts; // The likeliest orders first.
};

} // namespace neurite::detail::series
