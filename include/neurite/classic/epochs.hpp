#pragma once

#include <neurite/base/target.hpp>
#include <neurite/tensor/row_weights.hpp>
#include <neurite/train/loop.hpp>
#include <neurite/train/options.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <utility>

namespace neurite::detail::inline NEURITE_TARGET {

/// A rule that moves a share of the way to each row gives the heaviest its full rate, so that none overshoots.
inline double heaviest(const row_weights& weights) {
    return weights.empty() ? 1 : *std::max_element(weights.values().begin(), weights.values().end());
}

/// The training loop's limits, report and callback, for a rule that has no gradient. `step(epoch)` counts from 0, and
/// gives the loss after it. `keep_best()` is called at each best loss; without it the latest state is always the best.
template <std::invocable<std::size_t> Step>
report run_epochs(const options& limits, double loss, Step step, const std::function<void()>& keep_best = {}) {
    const auto score = [&] { return epoch_score{.value = loss, .loss = loss, .validation_loss = {}}; };
    monitor watch{limits, score()};
    for (std::size_t epoch = 0; !watch.stopped(); ++epoch) {
        step_result done = step(epoch);
        done.supersedes = !keep_best;
        loss = done.value.value_or(loss);
        if (watch.next(score(), done) && keep_best) {
            keep_best();
        }
        watch.call_back();
    }
    return std::move(watch).finish();
}

} // namespace neurite::detail::inline NEURITE_TARGET
