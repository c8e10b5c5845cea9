#pragma once

// The search for a model of a system with inputs. Linear NARX and state-space models of several orders come first. Each
// is then given a network, and the work goes to those that do best on the held-out rows, in rounds of ever fewer
// (successive halving: Jamieson and Talwalkar 2016).

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/candidate.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/linear_start.hpp>
#include <neurite/series/options.hpp>
#include <neurite/series/orders.hpp>
#include <neurite/series/season.hpp>
#include <neurite/series/selection.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail {

class plant_search {
public:
    /// Rows from `split` on are held out.
    plant_search(const recording& record, std::size_t split, const series_options& asked, std::size_t calendar)
        : m_all{record}, m_known{rows_between(record, {0, split})}, m_held{record, split, longest_run, longest_run},
          m_asked{asked}, m_calendar{calendar}, m_random{asked.seed}, m_delays{dead_times(m_known)} {
        for (const stretch& rows : unbroken_stretches(m_known)) {
            m_unbroken = std::max<std::size_t>(m_unbroken, rows.size());
        }
        choose_windows();
    }

    search_result run() {
        try_linear_models();
        const std::vector<candidate> networks = m_asked.effort > 0 ? tournament() : std::vector<candidate>{};
        const candidate& best = !networks.empty() && networks[0].error < m_linear[0].error ? networks[0] : m_linear[0];
        const auto refit = [&](candidate& each, std::size_t count) {
            const double work = (each.parts.network ? final_work * m_asked.effort : 1) / static_cast<double>(count);
            const auto affordable = static_cast<std::size_t>(work / each.epoch_work(final_epochs / 2));
            each.train(m_all, windows_for(each),
                       {work, final_epochs, std::clamp(affordable, least_final_steps, final_steps)});
        };
        // Noise makes a good model's errors look independent, so the linear model's count too.
        const double evidence = std::min<double>(effective_count(m_held.residuals(best.predicted)),
                                                 effective_count(m_held.residuals(m_linear[0].predicted)));
        search_result found = conclude(m_linear, networks, m_held, evidence, refit, describe);
        found.season = m_season;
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

    static constexpr std::size_t longest_run = 2000;
    static constexpr std::array<std::size_t, 6> orders{2, 1, 3, 4, 6, 8};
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

    /// A window must outlast the system's memory, for which the output's autocorrelation stands.
    void choose_windows() {
        constexpr std::size_t shortest = 200;
        constexpr std::size_t longest = 1600;
        constexpr std::size_t warm_up = 40;
        const matrix<double> y = interpolated(m_known.outputs);
        std::size_t length = shortest;
        while (length < longest && autocorrelation({y.data(), y.size()}, length / 4) > 0.5) {
            length *= 2;
        }
        m_windows = {.length = length, .warm_up = std::min<std::size_t>(warm_up, m_unbroken / 10)};
    }

    [[nodiscard]] lags arx_lags(std::size_t order, const std::vector<std::size_t>& delays) const {
        lags read{.outputs = {lags_from(1, order)}};
        for (const std::size_t delay : delays) {
            read.inputs.push_back(lags_from(delay, order + 1));
        }
        return read;
    }

    /// Keeps a model if there are rows enough for it.
    void try_linear(const lags& read, std::size_t states = 0) {
        constexpr std::size_t rows_a_parameter = 4;
        candidate made = candidate::linear(read, states);
        const wiring wires = made.system.wiring();
        const std::size_t span =
            wires.reach(wires.first_error()) + (states > 0 ? 2 * subspace_start::horizon(wires) : 0);
        const std::size_t needed = states > 0 ? subspace_start::horizon(wires) * (1 + (2 * wires.inputs)) : made.size();
        const bool simplest = m_linear.empty();
        if (!simplest && (made.size() > most_parameters / 2 || needed > most_parameters / 2 || m_unbroken < 2 * span ||
                          m_measured < span + (rows_a_parameter * needed))) {
            return;
        }
        start_linear(made.system, m_known);
        made.train(m_known, windows_for(made), linear_budget);
        made.judge(m_held);
        m_linear.push_back(std::move(made));
    }

    /// A NARX model starts from its measured lags, and needs no warm-up.
    [[nodiscard]] windows windows_for(const candidate& each) const {
        return {.length = m_windows.length, .warm_up = each.system.states() > 0 ? m_windows.warm_up : 0};
    }

    void try_linear_models() {
        const std::vector<std::size_t> no_delays(m_delays.size());
        try_linear(arx_lags(0, no_delays)); // It feeds nothing back, so one model is always stable.
        // The estimate of a dead time may be late where the response starts gently, so none is tried as well.
        for (const std::size_t order : orders) {
            const std::size_t count = m_delays.size();
            try_linear(state_space_lags(order + count, order + 1, {.states = order, .delays = m_delays}), order);
            try_linear(arx_lags(order, m_delays));
            if (m_delays != no_delays) {
                try_linear(state_space_lags(order + count, order + 1, {.states = order}), order);
            }
        }
        m_starts = m_linear;
        rank(m_linear);
        require(!m_linear.empty(), "no model of this series was stable on the held-out rows");
        m_season = m_asked.season ? *m_asked.season : unexplained_season();
        if (m_season > 2) {
            lags read = arx_lags(2, m_delays);
            read.outputs[0].insert(read.outputs[0].end(), {m_season, m_season + 1});
            for (auto& each : read.inputs) {
                each.insert(each.end(), {each[0] + m_season, each[1] + m_season});
            }
            const std::size_t before = m_linear.size();
            try_linear(read);
            m_starts.insert(m_starts.begin(), m_linear.begin() + static_cast<std::ptrdiff_t>(before), m_linear.end());
            rank(m_linear);
        }
    }

    /// The season of what the best linear model misses. An input that repeats, as a test signal does, makes the output
    /// repeat too, but a model that leant on that would fail on any other input.
    [[nodiscard]] std::size_t unexplained_season() const {
        constexpr double repeats = 0.95;
        const series_member best = m_linear[0].member();
        blend_simulator free{{&best, 1}};
        matrix<double> missed = m_known.outputs;
        for (std::size_t row = 0; row < m_known.rows(); ++row) {
            missed(row, 0) -= free.step(m_known, row, row < m_windows.warm_up ? missed(row, 0) : not_measured);
        }
        missed = interpolated(missed);
        const std::size_t season = find_season({missed.data(), missed.size()}, m_calendar);
        const matrix<double> u = interpolated(m_known.inputs);
        std::vector<double> input(m_known.rows());
        for (std::size_t k = 0; k < m_delays.size(); ++k) {
            for (std::size_t row = 0; row < input.size(); ++row) {
                input[row] = u(row, k);
            }
            if (season != m_calendar && autocorrelation(input, season) > repeats) {
                return 0;
            }
        }
        return season;
    }

    /// The linear models that are worth a network. Their errors say little of the order that a network will need, so
    /// only the clearly worse are dropped, and of two that differ only in their dead time, one.
    [[nodiscard]] std::vector<candidate> starts() const {
        constexpr double clearly_worse = 3;
        constexpr double slightly_worse = 1.02;
        std::vector<candidate> kept;
        for (const candidate& each : m_starts) {
            const auto twin = std::ranges::find_if(kept, [&](const candidate& other) {
                return each.system.states() > 0 && other.system.states() == each.system.states();
            });
            if (each.error / clearly_worse > m_linear[0].error) {
                continue;
            }
            if (twin == kept.end()) {
                kept.push_back(each);
            } else if (each.error < slightly_worse * twin->error) { // The one with no dead time comes second.
                *twin = each;
            }
        }
        return kept;
    }

    [[nodiscard]] bool affordable(const candidate& each) const {
        constexpr std::size_t rows_a_parameter = 4;
        return each.size() <= most_parameters && rows_a_parameter * each.size() <= m_measured;
    }

    /// Each start is tried once, and again with other sizes and priors while the work lasts, as on a short record.
    std::vector<candidate> opening() {
        struct variant {
            std::size_t units;
            double prior;
        };
        constexpr std::array<variant, 6> variants{
            {{first_units, 3}, {4, 30}, {first_units, 30}, {2, 3}, {4, 3}, {first_units, 10}}};
        constexpr std::size_t short_window = 30; // Over so few steps a poor model stays near the record.
        const std::vector<candidate> linear = starts();
        std::vector<candidate> tried;
        double left = opening_work * m_asked.effort;
        for (const variant& next : variants) {
            const bool first = tried.empty();
            for (const candidate& start : linear) {
                candidate made = start.with_units(next.units, m_random);
                if (!affordable(made) || (left <= 0 && !(first && m_asked.effort >= 1))) {
                    continue;
                }
                made.prior = next.prior;
                training_budget budget = opening_budget;
                budget.work *= m_asked.effort;
                const windows whole = windows_for(made);
                left -= made.train(m_known, {.length = short_window, .warm_up = *whole.warm_up / 2},
                                   {budget.work / 4, budget.epochs / 4, budget.steps});
                left -= made.train(m_known, whole, budget);
                made.judge(m_held);
                tried.push_back(std::move(made));
            }
        }
        rank(tried);
        return tried;
    }

    std::vector<candidate> tournament() {
        std::vector<candidate> field = opening();
        // State-space models are slow to start and often end best, so the best of them is sure of the first round.
        const auto hopeful =
            std::ranges::find_if(field, [](const candidate& each) { return each.system.states() > 0; });
        if (hopeful != field.end()) {
            std::rotate(field.begin(), hopeful, hopeful + 1);
        }
        for (const round& next : rounds) {
            std::vector<candidate> wider;
            const std::size_t kept = std::min<std::size_t>(next.kept, field.size());
            for (const candidate& each : std::span{field}.first(std::min<std::size_t>(next.widened, kept))) {
                if (candidate made = each.with_units(2 * each.units(), m_random);
                    made.units() <= most_units && affordable(made)) {
                    made.error = rejected;
                    wider.push_back(std::move(made));
                }
            }
            field.insert(field.begin(), wider.begin(), wider.end());
            const std::span players = std::span{field}.first(kept + wider.size());
            double sizes = 0; // The work is shared so that all get the same epochs.
            for (const candidate& each : players) {
                sizes += each.epoch_work(1);
            }
            for (candidate& each : players) {
                candidate later = each;
                const double work = next.work * m_asked.effort * each.epoch_work(1) / sizes;
                later.train(m_known, windows_for(each), {work, next.epochs, next.steps});
                later.judge(m_held);
                if (later.error < each.error) {
                    each = std::move(later);
                }
            }
            rank(field);
        }
        return field;
    }

    static std::string describe(const candidate& best) {
        const lags& read = best.system.lags();
        std::vector<std::string> delays;
        bool delayed = false;
        for (const auto& each : read.inputs) {
            delays.push_back(text(each[0]));
            delayed = delayed || each[0] > 0;
        }
        const std::size_t states = best.system.states();
        std::string words = states > 0 ? text("state space with ", counted(states, "state"))
                                       : text("NARX on ", counted(read.outputs[0].size(), "past output"));
        for (std::size_t k = 0; k < delays.size() && delayed; ++k) {
            words += (k == 0 ? ", a dead time in steps of " : " / ") + delays[k];
        }
        return words;
    }

    const recording& m_all;
    recording m_known;
    holdout m_held;
    const series_options& m_asked;
    std::size_t m_calendar;
    generator m_random;
    std::vector<std::size_t> m_delays;
    std::size_t m_measured = measured_rows(m_known);
    std::size_t m_unbroken = 0; // The most rows with no break.
    windows m_windows;
    std::size_t m_season = 0;
    std::vector<candidate> m_linear; // The best first.
    std::vector<candidate> m_starts; // The likeliest orders first.
};

} // namespace neurite::detail
