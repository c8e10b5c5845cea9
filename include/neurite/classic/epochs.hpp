#pragma once

#include <neurite/base/error.hpp>
#include <neurite/train/loop.hpp>
#include <neurite/train/options.hpp>

#include <concepts>
#include <cstddef>

namespace neurite::detail {

inline void require_plain(const options& limits) {
    limits.check();
    require(!limits.validation.given && !limits.patience && !limits.min_gradient && limits.weight_decay == 0,
            "validation, patience, min_gradient and weight decay apply only to feed-forward networks");
}

/// The training loop's limits, report and callback, for a rule that has no gradient. `step(epoch)` counts from 0, and
/// gives the loss after it. `keep()` is called at each best loss; without it the latest state is always the best.
template <std::invocable<std::size_t> Step, std::invocable... Keep>
report run_epochs(const options& limits, double loss, Step step, Keep... keep) {
    referee judge{limits, {loss, loss, {}}};
    for (std::size_t epoch = 0; !judge.stopped(); ++epoch) {
        step_result done = step(epoch);
        done.supersedes = sizeof...(Keep) == 0;
        loss = done.value.value_or(loss);
        if (judge.next({loss, loss, {}}, done)) {
            (keep(), ...);
        }
        judge.call_back();
    }
    return std::move(judge).finish();
}

} // namespace neurite::detail
