#pragma once

// One of the models that `fit_series` tries: how it is made, trained within a budget, and judged.

#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/series/blend.hpp>
#include <neurite/series/differences.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/linear_start.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/train.hpp>
#include <neurite/train/trainers/levenberg_marquardt.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail {

/// A limit on training. Work is counted, not timed, so that every machine makes the same choices.
struct training_budget {
    /// In units of about a second on a desktop core.
    double work;
    std::size_t epochs;
    /// The most steps to simulate in one pass. Windows are spaced, or overlap, to come near it.
    std::size_t steps;
};

struct candidate {
    series_system system{};
    /// The system is of the series after this filter, which takes its differences.
    lag_polynomial filter{1};
    model_parts parts{.network = false};
    /// Whether it is a moving average whose few coefficients come from a grid.
    bool smooths = false;
    /// The weight decay, as a multiple of the mean squared error over the number of rows. With independent errors and
    /// weights that were drawn from a standard normal it would be 1.
    double prior = 0;
    /// The training error at the end of the last run.
    double loss = 0;
    /// Where Levenberg-Marquardt starts. New units need short steps at first.
    double damping = 1;
    /// On the held-out rows.
    double error = rejected;
    std::vector<double> predicted{};
    /// What the error is multiplied by when candidates are ranked.
    double doubt = 1;

    [[nodiscard]] double score() const { return doubt * error; }

    /// A linear model, with its weights at zero.
    static candidate linear(const lags& read, std::size_t states = 0) {
        const wiring wires{read, states};
        return {
            .system = {series_network{widths{wires.network_taps, 1, wires.computed()}, init::zeros{}}, read, states}};
    }

    [[nodiscard]] std::size_t units() const { return parts.network ? system.net().widths()[1] : 0; }
    [[nodiscard]] std::size_t size() const {
        return system.bypass().size() + (parts.network ? system.net().size() : 0);
    }
    [[nodiscard]] series_member member(double weight = 1) const { return {weight, integrated(system, filter)}; }

    /// The same function with more units, whose outputs start with no weight. `spread` is that of the regressors.
    [[nodiscard]] candidate with_units(std::size_t count, generator& random, double spread = 1) const {
        const std::size_t inputs = system.net().inputs();
        const std::size_t had = units();
        series_network net{widths{inputs, count, system.net().outputs()}, init::zeros{}};
        const double bound = 1 / std::sqrt(static_cast<double>(inputs)) / spread;
        for (std::size_t row = 0; row <= inputs; ++row) { // The last row is the biases.
            for (std::size_t unit = 0; unit < count; ++unit) {
                const double drawn = random.uniform(-1, 1) * (row < inputs ? bound : 1);
                net.data()[(row * count) + unit] = unit < had ? system.net().data()[(row * had) + unit] : drawn;
            }
        }
        const auto last = system.net().layer_parameters<1>();
        std::ranges::copy(last.weights, net.layer_parameters<1>().weights.begin());
        std::ranges::copy(last.biases, net.layer_parameters<1>().biases.begin());
        candidate wider = *this;
        wider.system = {std::move(net), system.lags(), system.states()};
        wider.system.bypass() = system.bypass();
        wider.parts.network = true;
        wider.damping = had == 0 ? 1 : damping;
        return wider;
    }

    /// Trains by Levenberg-Marquardt on a record that has been through the filter, and returns the work that it took.
    double train(const recording& record, windows cut, const training_budget& budget) {
        // A linear model has few parameters, and no plateau to cross.
        const std::size_t most_overlap = parts.network ? 3 : 1;
        const std::size_t stalled_epochs = parts.network ? 4 : 2;
        constexpr double settled_damping = 1e-3;
        constexpr double stalled_fall = 0.998;
        const std::size_t rows = record.rows();
        const std::size_t length = std::min<std::size_t>(cut.length.value_or(rows), rows);
        const std::size_t run = length + cut.warm_up.value_or(0);
        const std::size_t least_stride = cut.one_step ? length : (length + most_overlap - 1) / most_overlap;
        cut.stride = std::max<std::size_t>(least_stride, rows * run / budget.steps) | 1U; // Odd, to meet every phase.
        if (windowed_records{{&record, 1}, system.wiring(), cut}.errors == 0) {
            return 0;
        }
        const levenberg_marquardt trainer{.damping = damping, .refinements = refinements()};
        const double epoch = epoch_work(rows * run / *cut.stride);
        options limits{.epochs =
                           std::clamp<std::size_t>(static_cast<std::size_t>(budget.work / epoch), 1, budget.epochs)};
        limits.weight_decay = prior * loss / static_cast<double>(rows);
        limits.callback = [stalled_epochs, losses = std::vector<double>{}](const progress& now) mutable {
            losses.push_back(now.loss);
            const double before = losses[losses.size() - std::min<std::size_t>(losses.size(), stalled_epochs + 1)];
            return losses.size() <= stalled_epochs || now.loss < stalled_fall * before ||
                   stalled_fall * now.loss > before;
        };
        const report done = train_parts(system, parts, {&record, 1}, trainer, limits, cut, serial{});
        damping = settled_damping;
        loss = is_finite(done.loss) ? std::min<double>(done.loss, 1) : 1;
        return epoch * static_cast<double>(done.epochs);
    }

    void judge(const holdout& held) {
        const series_member whole = member();
        predicted = held.predictions({&whole, 1});
        error = held.error(predicted);
        if (error < rejected && !held.is_stable(whole)) {
            error = rejected;
        }
    }

    /// Levenberg-Marquardt's cheap steps in an epoch.
    [[nodiscard]] std::size_t refinements() const { return parts.network ? 8 : 2; }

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
};

} // namespace neurite::detail
