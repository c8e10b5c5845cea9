#pragma once

// One of the models that `fit_series` tries: how it is made, and trained within a budget.

#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/series/blend.hpp>
#include <neurite/series/differences.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/linear_start.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/stability.hpp>
#include <neurite/series/train.hpp>
#include <neurite/series/workers.hpp>
#include <neurite/train/trainers/levenberg_marquardt.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::series {

/// A limit on training. Work is counted, not timed, so that every machine makes the same choices.
struct training_budget {
    /// A unit is about a third of a second on a desktop core.
    double work;
    std::size_t epochs;
    /// The most steps to simulate in one pass. Windows are spaced, or overlap, to come near it.
    std::size_t steps;
};

/// A memory that is longer than twice the record cannot be told from an integrator's, which is a candidate of its own.
inline double largest_pole_for(std::span<const recording> records) {
    return 1 - (0.5 / static_cast<double>(longest_of(records).rows() + 1));
}

/// Its linear part is stable and its network is bounded, so it cannot run away.
struct candidate {
    /// Of the signals after the filter.
    series_system system{};
    differencing filter{};
    restrictions rules{.network = false};
    /// The inputs that the network does not read.
    std::vector<bool> unread{};
    /// In words.
    std::string form{};
    /// The weight decay, as a multiple of the mean squared error over the number of rows. With independent errors and
    /// weights that were drawn from a standard normal it would be 1.
    double decay = 0;
    /// The training error at the end of the last run.
    double loss = 0;
    /// Where Levenberg-Marquardt starts. New units need short steps at first.
    double damping = 1;
    /// What training has taken since this was last cleared.
    double work = 0;

    /// What its errors are multiplied by when it is compared with others.
    double doubt = 1;

    /// As users would get it, when it was last judged.
    series_member member{};
    /// On the held-out rows.
    std::vector<double> predicted{};
    double error = rejected;
    /// Minus the logarithm of its weight in a blend, up to a constant.
    double criterion = rejected;

    /// A linear model, with its weights at zero.
    static candidate linear(const lags& read, std::size_t states, differencing filter, double largest_pole) {
        const wiring wires{read, states};
        return {
            .system = {series_network{widths{wires.network_taps, 1, wires.computed()}, init::zeros{}}, read, states},
            .filter = std::move(filter),
            .rules = {.network = false, .largest_pole = largest_pole}};
    }

    [[nodiscard]] std::size_t units() const { return rules.network ? system.net().widths()[1] : 0; }
    /// The parameters that are trained.
    [[nodiscard]] std::size_t size() const {
        return system.bypass().size() + (rules.network ? system.net().size() : 0) - rules.held.size();
    }

    /// Sets a parameter of the bypass for good.
    void hold(std::size_t k, double value) {
        system.bypass().data()[k] = value;
        rules.held.insert(system.net().size() + k);
    }

    /// Starts the bypass by least squares, on records that have been through the filter. Held parameters go to zero.
    void start(std::span<const recording> records) {
        start_bypass(system, records, *rules.largest_pole);
        for (const std::size_t k : rules.held) {
            (k < system.net().size() ? system.net().data()[k] : system.bypass().data()[k - system.net().size()]) = 0;
        }
    }

    /// The same function with more units, whose outputs start with no weight. `spread` is that of the regressors. The
    /// units do not read the inputs that are `hidden`. @pre No parameter of the bypass is held.
    [[nodiscard]] candidate with_units(std::size_t count, generator& random, double spread = 1,
                                       const std::vector<bool>& hidden = {}) const {
        const wiring wires = system.wiring();
        const std::size_t inputs = wires.network_taps;
        const std::size_t had = units();
        candidate wider = *this;
        wider.unread = hidden;
        wider.rules.network = true;
        wider.rules.held.clear();
        wider.damping = had == 0 ? 1 : damping;
        series_network net{widths{inputs, count, wires.computed()}, init::zeros{}};
        const double bound = 1 / std::sqrt(static_cast<double>(inputs)) / spread;
        for (std::size_t row = 0; row <= inputs; ++row) { // The last row is the biases.
            const bool is_unread = !hidden.empty() && row < inputs && wires.is_input(wires.taps[row].channel) &&
                                   hidden[wires.taps[row].channel - wires.computed()];
            for (std::size_t unit = 0; unit < count; ++unit) {
                const double drawn = random.uniform(-1, 1) * (row < inputs ? bound : 1);
                if (is_unread) {
                    wider.rules.held.insert((row * count) + unit);
                } else {
                    net.data()[(row * count) + unit] = unit < had ? system.net().data()[(row * had) + unit] : drawn;
                }
            }
        }
        const auto last = system.net().layer_parameters<1>();
        std::ranges::copy(last.weights, net.layer_parameters<1>().weights.begin());
        std::ranges::copy(last.biases, net.layer_parameters<1>().biases.begin());
        wider.system = {std::move(net), system.lags(), system.states()};
        wider.system.bypass() = system.bypass();
        return wider;
    }

    /// Trains by Levenberg-Marquardt on records that have been through the filter. A run that is stopped by the limit
    /// on the poles goes on with the feedback held.
    void train(std::span<const recording> records, const windows& cut, const training_budget& budget) {
        const std::size_t epochs = train_within_rules(records, cut, budget, rules);
        const wiring wires = system.wiring();
        const double near_limit = 1 - (2 * (1 - *rules.largest_pole));
        if (epochs < budget.epochs && !poles_within(system.bypass().data(), wires, near_limit)) {
            restrictions stricter = rules;
            for (std::size_t k = 0; k < wires.feedback_taps * wires.computed(); ++k) {
                stricter.held.insert(system.net().size() + k);
            }
            const double left = 1 - (static_cast<double>(epochs) / static_cast<double>(budget.epochs));
            train_within_rules(records, cut, {left * budget.work, budget.epochs - epochs, budget.steps}, stricter);
        }
    }

    /// The least bias in the changes of an output adds up without end, so this fits their constants to whole records.
    void remove_drift(std::span<const recording> records, std::size_t warm_up) {
        constexpr training_budget budget{.work = 1, .epochs = 1, .steps = 100'000};
        constexpr double slight_damping = 1e-6;
        candidate closing = *this;
        const std::size_t first_constant = system.net().size() + system.bypass().size() - system.bypass().outputs();
        for (std::size_t k = 0; k < system.net().size() + system.bypass().size(); ++k) {
            if ((k < first_constant || k >= first_constant + system.outputs()) &&
                (rules.network || k >= system.net().size())) {
                closing.rules.held.insert(k);
            }
        }
        closing.damping = slight_damping;
        closing.train_within_rules(records, {.warm_up = warm_up}, budget, closing.rules);
        system = std::move(closing.system);
    }

    /// A gradient for each refinement, the sensitivities of each computed signal, and JᵀJ.
    [[nodiscard]] double epoch_work(std::size_t steps) const {
        constexpr double per_gradient = 3.4e-9;
        constexpr double per_sensitivity = 2.2e-9;
        constexpr double per_product = 2e-11;
        constexpr double overhead = 25; // What a step costs whatever its size, in parameters.
        const auto n = static_cast<double>(size());
        return static_cast<double>(steps) * (n + overhead) *
               ((per_gradient * static_cast<double>(refinements() + 1)) +
                (per_sensitivity * static_cast<double>(system.bypass().outputs())) + (per_product * n));
    }

    /// Calls `visit` on each number that training changes.
    void for_each_learned(const std::function<void(double&)>& visit) {
        std::for_each_n(system.net().data(), system.net().size(), visit);
        std::for_each_n(system.bypass().data(), system.bypass().size(), visit);
        visit(loss);
        visit(damping);
        visit(work);
    }

private:
    /// Levenberg-Marquardt's cheap steps in an epoch.
    [[nodiscard]] std::size_t refinements() const { return rules.network ? 8 : 2; }

    /// Returns the epochs that it took.
    std::size_t train_within_rules(std::span<const recording> records, windows cut, const training_budget& budget,
                                   const restrictions& within) {
        // A linear model has few parameters, and no plateau to cross.
        const std::size_t most_overlap = rules.network ? 3 : 1;
        const std::size_t stalled_epochs = rules.network ? 4 : 2;
        constexpr double settled_damping = 1e-3;
        constexpr double stalled_fall = 0.998;
        const std::size_t rows = measured_rows(records);
        const std::size_t longest = longest_of(records).rows();
        const std::size_t length = std::min<std::size_t>(cut.length.value_or(longest), longest);
        const std::size_t run = length + cut.warm_up.value_or(0);
        const std::size_t least_stride =
            cut.one_step || !cut.length ? length : (length + most_overlap - 1) / most_overlap;
        cut.stride = std::max<std::size_t>(least_stride, rows * run / budget.steps) | 1U; // Odd, to meet every phase.
        const std::size_t free = size() + rules.held.size() - within.held.size();
        if (rows == 0 || free == 0 || windowed_records{records, system.wiring(), cut}.errors == 0) {
            return budget.epochs;
        }
        const levenberg_marquardt trainer{.damping = damping,
                                          .refinements = free > system.outputs() ? refinements() : 0};
        const double epoch = epoch_work(1 + (rows * run / *cut.stride));
        options limits{.epochs =
                           std::clamp<std::size_t>(static_cast<std::size_t>(budget.work / epoch), 1, budget.epochs)};
        limits.weight_decay = decay * loss / static_cast<double>(rows);
        limits.callback = [stalled_epochs, losses = std::vector<double>{}](const progress& now) mutable {
            losses.push_back(now.loss);
            const double before = losses[losses.size() - std::min<std::size_t>(losses.size(), stalled_epochs + 1)];
            return losses.size() <= stalled_epochs || now.loss < stalled_fall * before ||
                   stalled_fall * now.loss > before;
        };
        const report done = train_within(system, within, records, trainer, limits, cut, serial{});
        damping = settled_damping;
        loss = is_finite(done.loss) ? std::min<double>(done.loss, 1) : 1;
        work += epoch * static_cast<double>(done.epochs);
        return done.reason == stop::epochs ? budget.epochs : done.epochs;
    }
};

/// Calls `train(k)` for each candidate in one of the processes, and tells the others what it learned.
inline void train_each(std::span<candidate> all, const series_workers& workers,
                       const std::function<void(std::size_t)>& train) {
    const auto is_mine = [&](std::size_t k) { return k % workers.processes == workers.rank; };
    checksum before;
    for (candidate& each : all) {
        each.for_each_learned([&](double& x) { before.add(x); });
        before.add(each.error);
    }
    workers.require_same(before.value(), series_workers::rounding_differs);
    workers.together([&] {
        workers.run(all.size(), [&](std::size_t k) {
            if (is_mine(k)) {
                train(k);
            }
        });
    });
    std::vector<double> numbers;
    for (std::size_t k = 0; k < all.size(); ++k) { // A sum would turn -0 into 0, so one process does that too.
        all[k].for_each_learned([&](double& x) { numbers.push_back(is_mine(k) && x != 0 ? x : 0); });
    }
    workers.sum(numbers);
    const double* next = numbers.data();
    for (candidate& each : all) {
        each.for_each_learned([&](double& x) { x = *next++; });
    }
}

} // namespace neurite::detail::series
