#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/simulation_error.hpp>
#include <neurite/series/window_descent.hpp>
#include <neurite/train/loop.hpp>
#include <neurite/train/options.hpp>
#include <neurite/train/report.hpp>
#include <neurite/train/trainer.hpp>

#include <optional>
#include <span>

namespace neurite {
namespace detail {

template <recurrent_network Net, trainer Trainer, executor Executor>
report train_parts(recurrent<Net>& model, model_parts parts, std::span<const recording> records, const Trainer& trainer,
                   const options& limits, const windows& cut, const Executor& executor) {
    using T = typename Net::value_type;
    const bool validated = total(executor, limits.validation.given ? 1 : 0) > 0;
    simulation_error<Net, Executor> f{model, records, cut, executor, limits.weight_decay, parts};
    buffer<T> w{f.parameters()};
    together(executor, [&] {
        limits.check();
        require(validated || !limits.patience, "patience needs a validation record to watch");
        require(first_non_finite(w.data(), w.size()) == w.size(), "a parameter of the model is a NaN or an infinity");
    });
    std::optional<simulation_error<Net, Executor>> held;
    if (validated) {
        const recording record{limits.validation.inputs, limits.validation.targets};
        held.emplace(model, std::span{&record, limits.validation.given ? 1U : 0U}, cut, executor, 0, parts);
    }
    report run = run_loop(f, held ? &*held : nullptr, std::span<T>{w}, on_windows(trainer), limits, executor);
    f.store(w, model);
    return run;
}

} // namespace detail

/// Trains a NARX or state-space model on the error of its own simulation of some records, from the weights that it has,
/// and leaves it with the best that were reached. `limits.validation` is one more record, cut into the same windows.
/// @throws error if the records do not suit the model, or are too short for its lags and the warm-up.
template <recurrent_network Net, trainer Trainer, executor Executor = serial>
report train(recurrent<Net>& model, std::span<const recording> records, const Trainer& trainer,
             const options& limits = {}, const windows& cut = {}, const Executor& executor = {}) {
    return detail::train_parts(model, {}, records, trainer, limits, cut, executor);
}

/// The same on one record.
template <recurrent_network Net, trainer Trainer, executor Executor = serial>
report train(recurrent<Net>& model, const recording& record, const Trainer& trainer, const options& limits = {},
             const windows& cut = {}, const Executor& executor = {}) {
    return train(model, std::span{&record, 1}, trainer, limits, cut, executor);
}

} // namespace neurite
