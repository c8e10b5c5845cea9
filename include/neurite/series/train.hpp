#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/simulation_error.hpp>
#include <neurite/series/tune_filter.hpp>
#include <neurite/series/window_batches.hpp>
#include <neurite/train/loop.hpp>
#include <neurite/train/options.hpp>
#include <neurite/train/report.hpp>
#include <neurite/train/trainer.hpp>

#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite {
namespace detail::series {

template <recurrent_network Net, trainer Trainer, executor Executor>
report train_within(recurrent<Net>& model, const restrictions& rules, std::span<const recording> records,
                    const Trainer& trainer, const options& limits, const windows& cut, const Executor& executor) {
    using T = typename Net::value_type;
    const bool validated = total(executor, limits.validation.given ? 1 : 0) > 0;
    simulation_error<Net, Executor> f{model, records, cut, executor, limits.weight_decay, limits.weights, rules};
    buffer<T> w{f.parameters()};
    together(executor, [&] {
        limits.check();
        require(validated || !limits.patience, "patience needs a validation record to watch");
        require(first_non_finite(w.data(), w.size()) == w.size(), "a parameter of the model is a NaN or an infinity");
    });
    std::optional<simulation_error<Net, Executor>> held;
    if (validated) {
        const recording record{limits.validation.inputs, limits.validation.targets};
        held.emplace(model, std::span{&record, limits.validation.given ? 1U : 0U}, cut, executor, 0,
                     limits.validation.weights, rules);
    }
    report run = run_loop(f, held ? &*held : nullptr, std::span<T>{w}, trainer, limits, executor);
    f.store(w, model);
    return run;
}

/// Gives a model the first process's filter.
template <recurrent_network Net, executor Executor>
void share_filter(recurrent<Net>& model, const Executor& executor) {
    std::optional<kalman_filter>& filter = model.filter();
    double tuned = filter ? 1 : 0;
    executor.share(std::span<double>{&tuned, 1});
    if (tuned == 0) {
        filter.reset();
        return;
    }
    kalman_filter shared = filter.value_or(kalman_filter{});
    kalman_filter::fields(shared, [&](std::string_view /*name*/, std::vector<double>& numbers) {
        auto size = static_cast<double>(numbers.size());
        executor.share(std::span<double>{&size, 1});
        numbers.resize(static_cast<std::size_t>(size));
        executor.share(std::span<double>{numbers});
    });
    filter = std::move(shared);
}

} // namespace detail::series

/// Trains a NARX or state-space model on the error of its own simulation of some records, from the weights that it has,
/// and leaves it with the best that were reached. `limits.validation` is one more record, cut into the same windows,
/// and `limits.weights` has a weight for each row of the records, end to end. A state-space model with a bypass is then
/// given a Kalman filter, through which measurements correct its state.
/// @throws error if the records do not suit the model, or are too short for its lags and the warm-up.
template <recurrent_network Net, trainer Trainer, executor Executor = serial>
report train(recurrent<Net>& model, std::span<const recording> records, const Trainer& trainer,
             const options& limits = {}, const windows& cut = {}, const Executor& executor = {}) {
    report run = detail::series::train_within(model, {}, records, trainer, limits, cut, executor);
    model.filter().reset();
    if (model.states() > 0 && model.lags().bypass && !cut.one_step) {
        detail::together(executor, [&] { detail::series::tune_filter(model, records); });
        detail::series::share_filter(model, executor);
    }
    return run;
}

/// The same on one record.
template <recurrent_network Net, trainer Trainer, executor Executor = serial>
report train(recurrent<Net>& model, const recording& record, const Trainer& trainer, const options& limits = {},
             const windows& cut = {}, const Executor& executor = {}) {
    return train(model, std::span{&record, 1}, trainer, limits, cut, executor);
}

} // namespace neurite
