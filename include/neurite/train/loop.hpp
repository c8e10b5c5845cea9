#pragma once

// The one training loop. It owns the limits, validation, divergence, the best weights and the callback.

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/train/needs_scaling.hpp>
#include <neurite/train/objective.hpp>
#include <neurite/train/options.hpp>
#include <neurite/train/report.hpp>
#include <neurite/train/trainer.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>

namespace neurite::detail::inline NEURITE_TARGET {

/// How some weights did.
struct epoch_score {
    double value = 0; ///< the objective
    double loss = 0;  ///< the objective without its penalty
    std::optional<double> validation_loss;
    bool finite = true; ///< whether the weights are
};

/// Keeps the report, and says which epoch is the best and when to stop. It knows no types, and so is compiled once.
class monitor {
public:
    NEURITE_COLD monitor(const options& limits, const epoch_score& start) : m_limits{limits}, m_start{start.value} {
        m_report.history.reserve(std::min<std::size_t>(limits.epochs, most_reserved) + 1);
        m_report.validation_history.reserve(start.validation_loss ? m_report.history.capacity() : 0);
        record(start, {.supersedes = true});
    }

    /// Records an epoch, and returns whether its weights are the best so far.
    bool next(const epoch_score& score, const step_result& step) {
        ++m_report.epochs;
        return record(score, step);
    }

    /// Processes have clocks and callbacks of their own, so all take the first reason that any has.
    template <executor Executor>
    void agree(const Executor& executor) {
        std::array<double, static_cast<std::size_t>(stop::unscaled) + 1> votes{};
        if (m_reason) {
            votes.at(static_cast<std::size_t>(*m_reason)) = 1;
        }
        executor.sum(std::span<double>{votes});
        for (std::size_t k = votes.size(); k-- > 0;) {
            if (votes.at(k) > 0) {
                m_reason = static_cast<stop>(k);
            }
        }
    }

    void call_back() {
        const progress now{m_report.epochs,          m_limits.epochs,  m_latest.loss,
                           m_latest.validation_loss, m_report.seconds, m_reason};
        stop_if(!m_limits.callback(now), stop::callback);
    }

    [[nodiscard]] bool has_converged(const step_result& step) const {
        const bool flat = m_limits.min_gradient && step.gradient_norm && *step.gradient_norm <= *m_limits.min_gradient;
        return flat || step.end == stop::converged;
    }

    [[nodiscard]] std::size_t epochs() const { return m_report.epochs; }
    [[nodiscard]] bool stopped() const { return m_reason.has_value(); }

    report finish() && {
        m_report.reason = m_reason.value_or(stop::epochs);
        return std::move(m_report);
    }

private:
    using clock = std::chrono::steady_clock;

    /// A loss that has grown by this factor has diverged, though it may be far from overflowing.
    static constexpr double blow_up = 1e8;
    /// A generous limit of epochs is seldom reached, and should not cost its memory.
    static constexpr std::size_t most_reserved = 4095;

    bool record(const epoch_score& score, const step_result& step) {
        m_latest = score;
        m_report.seconds = std::chrono::duration<double>{clock::now() - m_began}.count();
        m_report.history.push_back(score.loss);
        if (score.validation_loss) {
            m_report.validation_history.push_back(*score.validation_loss);
        }
        const double merit = score.validation_loss.value_or(score.value);
        const bool sound = score.finite && is_finite(score.value) && is_finite(merit) &&
                           score.value <= blow_up * (std::abs(m_start) + 1);
        const bool at_goal = m_limits.goal && score.loss <= *m_limits.goal;
        const bool first = m_report.epochs == 0;
        const bool wins = !score.validation_loss && (step.supersedes || at_goal);
        const bool best = first || (sound && (wins || merit <= m_best));
        if (best) {
            m_last_fall = first || merit < m_best ? m_report.epochs : m_last_fall;
            m_best = merit;
            m_report.best_epoch = m_report.epochs;
            m_report.loss = score.loss;
            m_report.validation_loss = score.validation_loss;
        }
        const std::size_t patience = m_limits.patience.value_or(options::default_patience);
        stop_if(!sound || step.end == stop::diverged, stop::diverged);
        stop_if(at_goal, stop::goal);
        stop_if(step.end == stop::unscaled, stop::unscaled);
        stop_if(has_converged(step), stop::converged);
        stop_if(score.validation_loss && m_report.epochs - m_last_fall >= patience, stop::validation);
        stop_if(m_report.epochs >= m_limits.epochs, stop::epochs);
        stop_if(!first && m_limits.time_limit && m_report.seconds >= m_limits.time_limit->count(), stop::time);
        return best;
    }

    void stop_if(bool condition, stop reason) {
        if (condition && !m_reason) {
            m_reason = reason;
        }
    }

    const options& m_limits;
    clock::time_point m_began = clock::now();
    report m_report;
    epoch_score m_latest;
    std::optional<stop> m_reason;
    double m_start;
    double m_best = 0;
    std::size_t m_last_fall = 0;
};

/// Puts the best weights back however its scope is left.
template <scalar T>
class best_weights {
public:
    explicit best_weights(std::span<T> w) : m_live{w}, m_best{std::span<const T>{w}} {}
    best_weights(const best_weights&) = delete;
    best_weights(best_weights&&) = delete;
    best_weights& operator=(const best_weights&) = delete;
    best_weights& operator=(best_weights&&) = delete;
    ~best_weights() { kernel::copy(m_live, m_best); }

    /// Returns the copy.
    std::span<T> keep() {
        kernel::copy(m_best, m_live);
        return m_best;
    }

private:
    std::span<T> m_live;
    buffer<T> m_best;
};

/// Lets an objective change itself after so many epochs, and returns whether it did. Its earlier values then no longer
/// compare with the new ones.
template <objective_function F, class Run, scalar T>
bool renew([[maybe_unused]] F& f, [[maybe_unused]] Run& run, [[maybe_unused]] std::span<const T> w,
           [[maybe_unused]] std::size_t epochs) {
    bool renewed = false;
    if constexpr (requires { f.renew(w, epochs); }) {
        renewed = f.renew(w, epochs);
        if constexpr (requires { run.refresh(); }) {
            if (renewed) {
                run.refresh();
            }
        }
    }
    return renewed;
}

/// Trains w on f, judging it on `held` if there is one.
template <objective_function F, trainer Trainer, executor Executor>
report run_loop(F& f, F* held, weights_of<F> w, const Trainer& trainer, const options& limits,
                const Executor& executor) {
    static_assert(trainer_for<Trainer, F>, "neurite: give the trainer a start(f, w, seed) that returns an object "
                                           "whose step() trains for an epoch and returns nn::step_result");
    using T = typename F::value_type;
    const auto score = [&](std::optional<double> known) {
        epoch_score now{.value = known ? *known : static_cast<double>(f.value(w)),
                        .loss = 0,
                        .validation_loss = held ? std::optional{static_cast<double>(held->value(w))} : std::nullopt,
                        .finite = first_non_finite(w.data(), w.size()) == w.size()};
        now.loss = now.value;
        if constexpr (requires { f.penalty(w); }) {
            now.loss -= static_cast<double>(f.penalty(w));
        }
        return now;
    };

    // No trainer moves a held layer, even one that does not follow the gradient.
    const auto restore_held = [&] {
        if constexpr (layered_objective<F>) {
            return f.start().restore_held(f.shape(), w.data());
        } else {
            return false;
        }
    };
    if constexpr (!layered_objective<F>) {
        together(executor, [&] {
            require(limits.held_layers.empty() && !limits.decay_to_start,
                    "the options held_layers and decay_to_start apply only to feed-forward networks");
        });
    }

    best_weights<T> best{w};
    executor.share(w);
    const auto keep_as_best = [&] {
        [[maybe_unused]] const std::span<T> kept = best.keep();
        if constexpr (layered_objective<F>) {
            store_magnitudes(f.shape(), kept.data(), f.start().held());
        }
    };
    auto run = trainer.start(f, w, limits.seed);
    restore_held();
    keep_as_best();
    buffer<T> gradient{total(executor, limits.min_gradient ? 1 : 0) > 0 ? w.size() : 0};
    monitor watch{limits, score({})};
    watch.agree(executor);
    while (!watch.stopped()) {
        const bool renewed = renew(f, run, std::span<const T>{w}, watch.epochs());
        step_result step = run.step();
        step.supersedes = step.supersedes || renewed;
        if (restore_held()) {
            step.value.reset();
            step.gradient_norm.reset();
        }
        if (gradient.size() > 0 && !step.gradient_norm) {
            step.value = static_cast<double>(f.gradient(w, gradient));
            step.gradient_norm = static_cast<double>(kernel::norm(gradient));
        }
        if constexpr (network_objective<F>) {
            const bool converged = gradient.size() > 0 ? total(executor, watch.has_converged(step) ? 1 : 0) > 0
                                                       : step.end == stop::converged;
            if (converged && needs_scaling(f, std::span<const T>{w})) {
                step.end = stop::unscaled;
            }
        }
        if (watch.next(score(step.value), step)) {
            keep_as_best();
        }
        together(executor, [&] { watch.call_back(); });
        watch.agree(executor);
    }
    return std::move(watch).finish();
}

} // namespace neurite::detail::inline NEURITE_TARGET
