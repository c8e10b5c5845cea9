#pragma once

// The search for a model of a system that is judged by its free run. Linear NARX and state-space models of several
// orders come first, with and without an integrator. The better ones are then given networks.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/candidate.hpp>
#include <neurite/series/excitation.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/linear_start.hpp>
#include <neurite/series/options.hpp>
#include <neurite/series/plant_networks.hpp>
#include <neurite/series/plant_trial.hpp>
#include <neurite/series/selection.hpp>
#include <neurite/series/workers.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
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
          m_trial{records, m_known, horizon, workers} {
        try_linear_models();
    }

    /// Whether the rows allowed any model.
    [[nodiscard]] bool has_models() const { return !m_linear.empty(); }
    /// The blend of the linear models.
    [[nodiscard]] std::vector<series_member> linear() const { return best_of(m_linear).members(); }

    search_result run(bool with_networks, std::vector<std::string>& notes) {
        constexpr double much_worse = 1.5;
        std::vector<candidate> field = with_networks && m_asked.effort > 0 ? networks(notes) : std::vector<candidate>{};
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
    static constexpr std::array<std::size_t, 6> orders{2, 1, 3, 4, 6, 8};
    static constexpr std::size_t most_integrated_order = 3;
    /// An integrator that is not there would drift without end.
    static constexpr double integrators_doubt = 1.2;
    static constexpr training_budget linear_budget{.work = 0.2, .epochs = 15, .steps = 6000};
    static constexpr double final_work = 9;
    static constexpr std::size_t final_epochs = 40;
    static constexpr std::size_t least_final_steps = 12'000;
    static constexpr std::size_t final_steps = 80'000;

    /// Keeps a linear model if there are rows enough for it.
    void propose(std::size_t order, bool has_states, const std::vector<std::size_t>& delays,
                 const differencing& filter) {
        constexpr std::size_t most_parameters = plant_networks::most_parameters / 2;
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
            (made.size() <= most_parameters && needed <= most_parameters && longest_of(m_known).rows() >= 2 * span &&
             rows >= (has_states ? 2 : plant_networks::rows_a_parameter) * needed)) {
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

    /// There are none if the linear model leaves only white noise, or if the held-out rows could not test them.
    std::vector<candidate> networks(std::vector<std::string>& notes) const {
        if (m_trial.leaves_only_noise(m_linear.front(), m_delays)) {
            return {};
        }
        const excitation tested{m_records};
        if (!tested.has_tested_outputs) {
            notes.emplace_back("The held-out rows are too quiet to test a network on, so none was tried");
            return {};
        }
        return plant_networks{m_trial, m_known, tested.untested_inputs, m_asked, m_workers}.run(starts());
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
    double m_evidence = 1;           // The independent errors of the best linear model on the held-out rows.
    std::vector<candidate> m_linear; // The best first.
    std::vector<candidate> m_starts; // The likeliest orders first.
};

} // namespace neurite::detail::series
