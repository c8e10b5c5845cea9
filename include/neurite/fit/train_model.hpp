#pragma once

// Going on from a model's weights with new rows.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/fit/head_loss.hpp>
#include <neurite/fit/keeping_signs.hpp>
#include <neurite/fit/model.hpp>
#include <neurite/graph/passes.hpp>
#include <neurite/train/train.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace neurite {
namespace detail::fitting::inline NEURITE_TARGET {

/// The members' last layers as one dense layer over all their last hidden units, which is what a mix goes on in.
template <any_network Layer>
class output_layers {
public:
    explicit output_layers(const graph_definition& function) : m_function{function} {
        const operation& last = function.operations.back();
        const auto* const sum = last.as<op::sum>();
        m_ends = sum != nullptr ? last.from : std::vector{function.last()};
        m_factors = sum != nullptr ? sum->weights : std::vector{1.0};
        for (std::size_t k = 0; k < m_ends.size(); ++k) {
            const auto* const top = m_ends[k] > 0 ? function.operations[m_ends[k] - 1].as<op::dense>() : nullptr;
            require(top != nullptr && !top->biases.empty() && m_factors[k] != 0,
                    "this model does not end in dense layers, so convert it to its static type to train it");
        }
    }

    /// The hidden units' outputs for some encoded rows.
    [[nodiscard]] matrix<double> inputs_for(const matrix<double>& x) const {
        std::vector<matrix<double>> parts;
        std::size_t width = 0;
        for (const std::size_t end : m_ends) {
            const std::size_t hidden = m_function.operations[end - 1].from.front();
            parts.push_back(hidden == 0 ? x : graph{graphs::up_to(m_function, hidden)}.run_rows(rows_of(x)));
            width += parts.back().shape()[1];
        }
        auto all = make_matrix<double>(x.shape()[0], width);
        double* to = all.data();
        for (std::size_t row = 0; row < x.shape()[0]; ++row) {
            for (const matrix<double>& part : parts) {
                to = std::copy(rows_of(part)[row], rows_of(part)[row + 1], to);
            }
        }
        return all;
    }

    [[nodiscard]] Layer joined() const {
        op::dense all{{top_of(0).units, {}, std::vector<double>(top_of(0).units)}};
        for (std::size_t k = 0; k < m_ends.size(); ++k) {
            for (const double weight : top_of(k).weights) {
                all.weights.push_back(m_factors[k] * weight);
            }
            kernel::add(all.biases, all.biases, m_factors[k], top_of(k).biases);
        }
        graph_definition layer{.inputs = all.weights.size() / all.units};
        layer.add(all);
        return graphs::network_of<Layer>(layer);
    }

    /// The signs that keep some directions in that layer. A hidden unit of a model that has them never goes against
    /// one.
    [[nodiscard]] sign_list signs(const directions& wanted) const {
        sign_list all;
        for (std::size_t k = 0; k < m_ends.size() && wanted.any(); ++k) {
            const bool reads_inputs = m_function.operations[m_ends[k] - 1].from.front() == 0;
            const std::size_t width = top_of(k).weights.size() / top_of(k).units;
            append_weight_signs(all, reads_inputs ? wanted.inputs : sign_list(width, 1), wanted.outputs);
        }
        all.resize(wanted.any() ? all.size() + top_of(0).units : 0);
        return all;
    }

    /// The function with that layer's new parameters. The first member takes all of its biases.
    [[nodiscard]] graph_definition with(const Layer& trained) const {
        graph_definition function = m_function;
        const auto parameters = trained.template layer_parameters<0>();
        const float* weight = parameters.weights.data();
        for (std::size_t k = 0; k < m_ends.size(); ++k) {
            op::layer_parameters& top = graphs::parameters_of(function.operations[m_ends[k] - 1]);
            for (double& each : top.weights) {
                each = static_cast<float>(*weight++ / m_factors[k]);
            }
            for (std::size_t j = 0; j < top.units; ++j) {
                top.biases[j] = static_cast<float>(k == 0 ? parameters.biases[j] / m_factors[k] : 0);
            }
        }
        return function;
    }

private:
    [[nodiscard]] const op::layer_parameters& top_of(std::size_t member) const {
        return *m_function.operations[m_ends[member] - 1].layer();
    }

    const graph_definition& m_function;
    std::vector<std::size_t> m_ends;
    std::vector<double> m_factors;
};

/// Trains a network that gives a model's outputs from `inputs_for(encoded rows)`, on raw rows. Its parameters keep any
/// signs that are given.
template <any_network Net, trainer Trainer, executor Executor>
report train_in_raw_units(Net& net, const any_model& fitted, const matrix<double>& x, const matrix<double>& t,
                          const Trainer& trainer, options limits, const Executor& executor, const sign_list& signs,
                          const std::function<matrix<double>(const matrix<double>&)>& inputs_for) {
    const head& targets = fitted.head();
    const auto encoded_inputs = [&](const matrix<double>& raw) {
        return inputs_for(graphs::encode_rows<double>(fitted.columns(), rows_of(raw)));
    };
    const auto encoded_targets = [&](const matrix<double>& raw) {
        rows_of(raw).require_columns(targets.width(), "the targets");
        matrix<double> encoded = encode_targets(targets, rows_of(raw));
        const bool gaps = std::any_of(encoded.data(), encoded.data() + encoded.size(), is_absent);
        require(!gaps || (can_train<Trainer, Net, head_loss> && !targets.classifies()),
                "a target is missing or infinite, which ", Trainer::name, " cannot train on");
        return encoded;
    };
    if (limits.validation.given) {
        const validation_rows& raw = limits.validation;
        limits.validation = {encoded_inputs(to_matrix<double>(raw.inputs, "the validation inputs")),
                             encoded_targets(to_matrix<double>(raw.targets, "the validation targets")), raw.weights};
    }
    if constexpr (can_train<Trainer, Net, head_loss>) {
        if constexpr (takes_signs<Net>) {
            if (!signs.empty()) {
                require(has_signs(std::span{std::as_const(net).data(), net.size()}, signs),
                        "the weights of this model do not prove its columns' directions, so training cannot keep them");
                return train(net, encoded_inputs(x), encoded_targets(t), keeping_signs<Trainer>{trainer, signs}, limits,
                             head_loss{&targets}, executor);
            }
        }
        return train(net, encoded_inputs(x), encoded_targets(t), trainer, limits, head_loss{&targets}, executor);
    } else {
        if (!signs.empty()) {
            refuse_signs<Trainer>();
        }
        require(is_least_squares(targets), Trainer::name, " cannot train on classes or probabilities: use nn::lbfgs");
        return train(net, encoded_inputs(x), encoded_targets(t), trainer, limits, executor);
    }
}

} // namespace detail::fitting::inline NEURITE_TARGET

inline namespace NEURITE_TARGET {

/// Trains a model from the weights that it has, on rows in raw units, with its own encoding and loss. Classes are
/// one-hot. A mix of networks goes on in their last layers alone. Losses and `goal` are in the network's scaled units,
/// and validation rows in raw ones. Its estimates of error and its intervals no longer hold, and are dropped.
/// Its columns keep their directions.
/// @throws error as `predict` and `train` do, or if the trainer cannot keep a direction, and then the model is as it
/// was.
template <any_network Net, rows_argument X, rows_argument Y, trainer Trainer, executor Executor = serial>
    requires(!std::same_as<X, table>)
report train(model<Net>& fitted, const X& inputs, const Y& targets, const Trainer& trainer, const options& limits = {},
             const Executor& executor = {}) {
    const auto x = detail::to_matrix<double>(inputs, "the inputs");
    const auto t = detail::to_matrix<double>(targets, "the targets");
    const detail::fitting::directions wanted = detail::fitting::directions_of(
        fitted.columns(), fitted.head(), detail::indices(fitted.as_graph().definition().inputs));
    report done;
    graph_definition function;
    if (fitted.has_net()) {
        Net net = fitted.net();
        done = detail::fitting::train_in_raw_units(net, fitted, x, t, trainer, limits, executor,
                                                   detail::fitting::signs_for(net, wanted), std::identity{});
        function = detail::graphs::definition_of(net);
    } else if constexpr (std::same_as<Net, shallow_network<>>) {
        const detail::fitting::output_layers<network<typename Net::value_type, input<dynamic>, dense<dynamic>>> tops{
            fitted.as_graph().definition()};
        auto layer = tops.joined();
        done = detail::fitting::train_in_raw_units(
            layer, fitted, x, t, trainer, limits, executor, tops.signs(wanted),
            [&](const matrix<double>& encoded) { return tops.inputs_for(encoded); });
        function = tops.with(layer);
    }
    model_data parts = detail::fitting::after_more_rows(fitted, std::move(function), detail::rows_of(x), Trainer::name);
    parts.record.history = done.history;
    fitted = model<Net>{std::move(parts)};
    return done;
}

/// The same on the rows of a table that have a target. Its columns are found by name, and any weights are one for
/// each of its rows.
template <any_network Net, trainer Trainer, executor Executor = serial>
report train(model<Net>& fitted, const table& rows, const Trainer& trainer, options limits = {},
             const Executor& executor = {}) {
    const detail::fitting::labelled_rows usable{fitted, rows};
    if (!limits.weights.empty()) {
        static_cast<void>(limits.weights.checked_sum(rows.rows()));
        std::vector<double> weights(usable.kept.size());
        std::ranges::transform(usable.kept, weights.begin(), [&](std::size_t row) { return limits.weights[row]; });
        limits.weights = weights;
    }
    return train(fitted, usable.samples, usable.targets, trainer, limits, executor);
}

} // namespace NEURITE_TARGET
} // namespace neurite
