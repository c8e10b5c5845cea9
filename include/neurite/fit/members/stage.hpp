#pragma once

// Training a network for one stage, by the trainer that suits it.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/fit/head_loss.hpp>
#include <neurite/fit/member_kind.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/fit/training_set.hpp>
#include <neurite/train/least_squares.hpp>
#include <neurite/train/train.hpp>
#include <neurite/train/trainers/lbfgs.hpp>
#include <neurite/train/trainers/levenberg_marquardt.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {

/// As the trainer of `fit`, leaves the choice to it.
struct automatic {
    static constexpr const char* name = "automatic";
};

namespace detail::fitting {

struct stage_settings {
    /// On the sum of the rows' losses.
    double decay = 0;
    std::size_t epochs = 0;
    /// Whether the noise is so low that only a second-order trainer gets any further.
    bool clean = false;
};

/// What a stage did.
struct stage_record {
    std::string_view method;
    /// As `options::weight_decay` has it.
    double weight_decay = 0;
    std::vector<double> history{};
};

/// Whether a trainer takes every loss that a head may have. The others take squared error alone.
template <class Trainer, class Net>
concept takes_any_head = std::same_as<Trainer, automatic> || can_train<Trainer, Net, head_loss>;

inline bool affords_second_order(std::size_t parameters, std::size_t errors) {
    const auto size = static_cast<double>(parameters);
    return parameters <= recipe::second_order::few_parameters ||
           size * size * static_cast<double>(errors) < recipe::second_order::most_products;
}

inline namespace NEURITE_TARGET {

/// Least squares for a linear network, and Levenberg-Marquardt on clean data, where they apply. Else L-BFGS.
template <any_network Net, machine_float T>
stage_record train_automatically(Net& net, const examples<T>& rows, const head& targets, options limits, bool clean) {
    const bool squares = is_least_squares(targets) && !rows.has_gaps();
    if constexpr (linear_network<Net>) {
        if (squares && (clean || affords_second_order(rows.inputs(), rows.count()))) {
            least_squares(net, rows.x, rows.t, limits.weight_decay, limits.weights);
            limits.epochs = 0;
            return {"least squares", limits.weight_decay,
                    train(net, rows.x, rows.t, lbfgs{}, limits, head_loss{&targets}).history};
        }
    } else if (squares && clean && affords_second_order(net.size(), rows.t.size()) &&
               net.size() <=
                   std::min<std::size_t>(levenberg_marquardt::max_parameters,
                                         std::max<std::size_t>(recipe::second_order::few_parameters, rows.t.size()))) {
        limits.epochs /= recipe::second_order::epochs_saved;
        return {levenberg_marquardt::name, limits.weight_decay,
                train(net, rows.x, rows.t, levenberg_marquardt{}, limits).history};
    }
    return {lbfgs::name, limits.weight_decay, train(net, rows.x, rows.t, lbfgs{}, limits, head_loss{&targets}).history};
}

template <any_network Net, machine_float T, trainer Trainer>
stage_record train_stage(Net& net, const examples<T>& rows, const head& targets, const Trainer& trainer,
                         stage_settings how, const deadline& limit) {
    const auto errors = static_cast<double>(targets.classifies() ? rows.count() : rows.t.size());
    const options limits{.epochs = how.epochs,
                         .time_limit = limit.remaining(),
                         .weight_decay = how.decay / errors,
                         .weights = rows.weights};
    if constexpr (std::same_as<Trainer, automatic>) {
        return train_automatically(net, rows, targets, limits, how.clean);
    } else {
        report done;
        if constexpr (takes_any_head<Trainer, Net>) {
            done = train(net, rows.x, rows.t, trainer, limits, head_loss{&targets});
        } else {
            if (rows.has_gaps()) {
                return train_stage(net, rows.complete(), targets, trainer, how, limit);
            }
            done = train(net, rows.x, rows.t, trainer, limits);
        }
        require(done.reason != stop::diverged || done.best_epoch > 0, "training diverged: lower the trainer's rate");
        return {Trainer::name, limits.weight_decay, done.history};
    }
}

/// A new network for some rows, whose dynamic hidden layers have so many units.
template <any_network Net>
Net fresh_network(const training_set& rows, std::size_t units, seed start) {
    auto each = Net::architecture::declared;
    each.front() = rows.all.inputs();
    each.back() = rows.all.outputs();
    std::replace(each.begin(), each.end(), dynamic, units);
    return Net{widths<Net::depth + 1>{each}, start};
}

inline std::size_t shallow_units(const training_set& rows) {
    return recipe::shallow::units * (rows.all.count() > recipe::shallow::rows_for_more_units ? 2 : 1);
}

/// A network of this type as a graph, given its definition.
template <any_network Net>
graph graph_of(graph_definition function) {
    if constexpr (!graphs::is_builtin_network<Net>) {
        return graph{graphs::network_of<Net>(function)};
    } else if constexpr (std::same_as<typename Net::value_type, float>) {
        return graphs::float_graph(std::move(function));
    } else {
        return graph{std::move(function)};
    }
}

} // namespace NEURITE_TARGET
} // namespace detail::fitting
} // namespace neurite
