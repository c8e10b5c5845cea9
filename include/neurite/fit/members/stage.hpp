#pragma once

// Training a network for one stage, by the trainer that suits it.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/fit/head_loss.hpp>
#include <neurite/fit/keeping_signs.hpp>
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
#include <span>
#include <string>
#include <string_view>
#include <utility>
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

template <trainer Trainer>
stage_record record_of(report done, const options& limits) {
    require(done.reason != stop::diverged || done.best_epoch > 0, "training diverged: lower the trainer's rate");
    return {Trainer::name, limits.weight_decay, std::move(done.history)};
}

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

/// The automatic trainer for this is L-BFGS.
template <any_network Net, machine_float T, trainer Trainer>
stage_record train_with_signs(Net& net, const examples<T>& rows, const head& targets, const Trainer& trainer,
                              const options& limits, const sign_list& signs) {
    if constexpr (std::same_as<Trainer, automatic>) {
        return train_with_signs(net, rows, targets, lbfgs{}, limits, signs);
    } else if constexpr (takes_any_head<Trainer, Net>) {
        clip_to_signs(std::span{net.data(), net.size()}, signs);
        const keeping_signs<Trainer> signed_trainer{trainer, signs};
        return record_of<Trainer>(train(net, rows.x, rows.t, signed_trainer, limits, head_loss{&targets}), limits);
    } else {
        refuse_signs<Trainer>();
    }
}

template <any_network Net, machine_float T, trainer Trainer>
stage_record train_stage(Net& net, const examples<T>& rows, const head& targets, const Trainer& trainer,
                         stage_settings how, const deadline& limit, const directions& wanted = {}) {
    const auto errors = static_cast<double>(targets.classifies() ? rows.count() : rows.t.size());
    const options limits{.epochs = how.epochs,
                         .time_limit = limit.remaining(),
                         .weight_decay = how.decay / errors,
                         .weights = rows.weights};
    if constexpr (takes_signs<Net>) {
        if (wanted.any()) {
            return train_with_signs(net, rows, targets, trainer, limits, signs_for(net, wanted));
        }
    }
    if constexpr (std::same_as<Trainer, automatic>) {
        return train_automatically(net, rows, targets, limits, how.clean);
    } else if constexpr (takes_any_head<Trainer, Net>) {
        return record_of<Trainer>(train(net, rows.x, rows.t, trainer, limits, head_loss{&targets}), limits);
    } else {
        return rows.has_gaps() ? train_stage(net, rows.complete(), targets, trainer, how, limit)
                               : record_of<Trainer>(train(net, rows.x, rows.t, trainer, limits), limits);
    }
}

/// A new network for some rows, whose dynamic hidden layers have so many units. Of its dynamic layers that give
/// outputs, the last gives all those that are left.
/// @throws error if the type cannot have their outputs, or keep their directions.
template <any_network Net>
Net fresh_network(const training_set& rows, std::size_t units, seed start) {
    using architecture = typename Net::architecture;
    auto each = architecture::level_widths;
    each.front() = rows.all.inputs();
    std::size_t last_open = 0;
    for (std::size_t level = 1; level <= Net::depth; ++level) {
        if (each[level] == dynamic && !architecture::keeps_width[level - 1]) {
            const bool hidden = architecture::wires.is_hidden(level);
            each[level] = hidden ? units : 1;
            last_open = hidden ? last_open : level;
        }
    }
    architecture::wires.derive(each, architecture::keeps_width);
    if (last_open > 0 && each[architecture::output_level] < rows.all.outputs()) {
        each[last_open] += rows.all.outputs() - each[architecture::output_level];
        architecture::wires.derive(each, architecture::keeps_width);
    }
    require(each[architecture::output_level] == rows.all.outputs(), "the network would have ",
            each[architecture::output_level], " outputs, but the targets need ", rows.all.outputs());
    Net made{widths<Net::depth + 1>{leading<Net::depth + 1>(each)}, start};
    start_with_signs(made, rows.directions);
    return made;
}

/// As in "8-16-1".
template <any_network Net>
std::string widths_text(const Net& net) {
    std::string out;
    for (std::size_t k = 0; k <= Net::depth; ++k) {
        out += text(k == 0 ? "" : "-", net.widths()[k]);
    }
    return out;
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
