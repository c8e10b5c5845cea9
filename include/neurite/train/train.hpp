#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/network/losses.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/train/centring.hpp>
#include <neurite/train/loop.hpp>
#include <neurite/train/objective.hpp>
#include <neurite/train/options.hpp>
#include <neurite/train/report.hpp>
#include <neurite/train/trainer.hpp>

#include <optional>
#include <span>

namespace neurite {
namespace detail {

/// A trainer that does not take just any differentiable network has `accepts<Net, Loss>`, and a `refuse<Net, Loss>()`
/// that stops the build with the reason.
template <class Trainer, class Net, class Loss>
concept particular = requires { Trainer::template accepts<Net, Loss>; };

/// Stops the build at one sentence, unless a trainer takes a network and a loss.
template <trainer Trainer, any_network Net, loss_function Loss>
constexpr void require_trainable() {
    using architecture = typename Net::architecture;
    if constexpr (!feeds<architecture, Loss>) {
        require_suitable_outputs<architecture, Loss>();
    } else if constexpr (!particular<Trainer, Net, Loss>) {
        require_gradient<architecture>();
    } else if constexpr (!Trainer::template accepts<Net, Loss>) {
        Trainer::template refuse<Net, Loss>();
    }
}

/// Whether a trainer's settings shrink the weights, as its optional `decays()` says.
template <trainer Trainer>
bool has_own_decay([[maybe_unused]] const Trainer& trainer) {
    if constexpr (requires { trainer.decays(); }) {
        return trainer.decays();
    } else {
        return false;
    }
}

template <any_network Net>
void require_finite_weights(const Net& net) {
    const std::size_t bad = first_non_finite(net.data(), net.size());
    require(bad == net.size(), "parameter ", bad, " of the network is a NaN or an infinity");
}

inline namespace NEURITE_TARGET {

/// Refuses an option that has nothing to act on.
template <trainer Trainer>
void require_consistent(const options& limits, const Trainer& trainer, bool validated) {
    require(validated || !limits.patience, "patience needs validation rows to watch");
    require(!limits.decay_to_start || limits.weight_decay > 0 || has_own_decay(trainer),
            "decay_to_start needs a decay to act on, so give weight_decay too");
}

template <any_network Net, rows_argument X, rows_argument Y, trainer Trainer, loss_function Loss, executor Executor>
report train_as_given(Net& net, const X& inputs, const Y& targets, const Trainer& trainer, const options& limits,
                      const Loss& loss, const Executor& executor) {
    const bool validated = total(executor, limits.validation.given ? 1 : 0) > 0;
    together(executor, [&] {
        limits.check();
        require_consistent(limits, trainer, validated);
        require(Net::architecture::is_differentiable || !limits.min_gradient,
                "step and sign units have no gradient, so min_gradient does not apply to them");
        require_finite_weights(net);
    });
    objective<Net, Loss, Executor> f{net, inputs, targets, loss, executor, limits.weight_decay, limits.weights};
    f.go_on_from({net.data(), net.size()}, limits.held_layers, limits.decay_to_start);
    std::optional<objective<Net, Loss, Executor>> held;
    if (validated) {
        held.emplace(net, limits.validation.inputs, limits.validation.targets, loss, executor, 0,
                     limits.validation.weights, "the validation");
    }
    return run_loop(f, held ? &*held : nullptr, {net.data(), net.size()}, trainer, limits, executor);
}

template <reads_distances Net, rows_argument X, rows_argument Y, trainer Trainer, loss_function Loss, executor Executor>
report train_centred(Net& net, const input_origin<typename Net::value_type>& origin, const X& inputs, const Y& targets,
                     const Trainer& trainer, const options& limits, const Loss& loss, const Executor& executor) {
    centred_copy copy{net, origin};
    options moved = limits;
    moved.validation.inputs = origin.template moved<double>(limits.validation.inputs, "the validation inputs");
    moved.callback = [&](const progress& now) { // The user's callback may look at the network.
        copy.write_back();
        return limits.callback(now);
    };
    return train_as_given(copy.net(), origin.template moved<typename Net::value_type>(inputs, "the inputs"), targets,
                          trainer, moved, loss, executor);
}

} // namespace NEURITE_TARGET
} // namespace detail

/// Whether `train` compiles for these types, for generic code to ask.
template <class Trainer, class Net, class Loss = squared_error>
concept can_train =
    trainer<Trainer> && any_network<Net> && loss_function<Loss> && detail::feeds<typename Net::architecture, Loss> &&
    (Trainer::template accepts<Net, Loss> ||
     (!detail::particular<Trainer, Net, Loss> && Net::architecture::is_differentiable));

inline namespace NEURITE_TARGET {

/// Trains a network from the weights that it has, and leaves it with the best that were reached.
/// @throws error, before any weight changes, if a setting is out of its range, or if the rows do not fit the network or
/// the loss, or hold a number that is not finite.
template <any_network Net, rows_argument X, rows_argument Y, trainer Trainer, loss_function Loss = squared_error,
          executor Executor = serial>
report train(Net& net, const X& inputs, const Y& targets, const Trainer& trainer, const options& limits = {},
             const Loss& loss = {}, const Executor& executor = {}) {
    detail::require_trainable<Trainer, Net, Loss>();
    if constexpr (can_train<Trainer, Net, Loss>) {
        if constexpr (detail::reads_distances<Net>) {
            const detail::input_origin<typename Net::value_type> origin{inputs, net.inputs(), executor};
            if (!origin.is_zero()) {
                return detail::train_centred(net, origin, inputs, targets, trainer, limits, loss, executor);
            }
        }
        return detail::train_as_given(net, inputs, targets, trainer, limits, loss, executor);
    } else {
        return {};
    }
}

/// The same with squared error.
template <any_network Net, rows_argument X, rows_argument Y, trainer Trainer, executor Executor>
report train(Net& net, const X& inputs, const Y& targets, const Trainer& trainer, const options& limits,
             const Executor& executor) {
    return train(net, inputs, targets, trainer, limits, squared_error{}, executor);
}

/// The same with the default options, and a loss, an executor or both.
template <any_network Net, rows_argument X, rows_argument Y, trainer Trainer, class Next, executor... Last>
    requires loss_function<Next> || executor<Next>
report train(Net& net, const X& inputs, const Y& targets, const Trainer& trainer, const Next& next,
             const Last&... last) {
    return train(net, inputs, targets, trainer, options{}, next, last...);
}

} // namespace NEURITE_TARGET
} // namespace neurite
