#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/fit/record.hpp>
#include <neurite/graph/conversion.hpp>
#include <neurite/graph/passes.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/tensor.hpp>
#include <neurite/train/train.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace neurite {

/// A hidden layer of dynamic width under a dense one with biases.
template <class N>
concept resizable_network =
    any_network<N> && N::depth == 2 && N::architecture::declared[1] == dynamic && N::architecture::is_chain &&
    dense_layer<typename N::architecture::template layer_at<1>> && N::architecture::template layer_at<1>::biased;

namespace detail::fitting {

/// Each row's loss, as training reports their mean.
template <loss_function Loss, scalar T>
void append_losses(std::vector<double>& losses, const Loss& loss, const matrix<T>& y, const matrix<T>& t) {
    const std::size_t n = y.shape()[1];
    buffer<T> unwanted{n};
    for (std::size_t first = 0; first < y.size(); first += n) {
        const T each = loss.evaluate(values<T>{y.data() + first, n}, values<T>{t.data() + first, n},
                                     results<T>{unwanted.data(), n});
        losses.push_back(loss.scale(n) * static_cast<double>(each));
    }
}

/// The weighted mean of some rows' losses, with its standard error.
inline pruning_step step_from(std::size_t units, const std::vector<double>& losses, const row_weights& weights) {
    const double total = weights.positive_sum(losses.size());
    double mean = 0;
    for (std::size_t row = 0; row < losses.size(); ++row) {
        mean += weights[row] / total * losses[row];
    }
    double variance = 0;
    for (std::size_t row = 0; row < losses.size(); ++row) {
        variance += std::pow(weights[row] / total * (losses[row] - mean), 2);
    }
    const auto count = static_cast<double>(losses.size());
    return {units, mean, std::sqrt(variance * count / std::max<double>(count - 1, 1))};
}

/// The place of the last step that is within one standard error of the best.
inline std::size_t smallest_good(const std::vector<pruning_step>& path) {
    const pruning_step& best = *std::min_element(
        path.begin(), path.end(), [](const pruning_step& a, const pruning_step& b) { return a.loss < b.loss; });
    std::size_t k = path.size() - 1;
    while (k > 0 && !(path[k].loss <= best.loss + best.standard_error)) {
        --k;
    }
    return k;
}

/// The other units can imitate unit j by least squares, and leave a sum of squares of 1 / (its standard error)². The
/// unit whose imitation changes the outputs least is removed, and its imitation takes its place.
NEURITE_TAGGED_API graph_definition without_idlest_unit(graph_definition net, const rows_view<double>& hidden);

inline namespace NEURITE_TARGET {

template <resizable_network Net, scalar T>
Net without_idlest_unit(const Net& net, const matrix<T>& x) {
    using hidden_type = network<T, input<dynamic>, typename Net::architecture::template layer_at<0>>;
    const graph_definition whole = graphs::definition_of(net);
    const auto hidden = graphs::network_of<hidden_type>(graphs::up_to(whole, graphs::top_layer_of(whole)));
    return graphs::network_of<Net>(
        detail::fitting::without_idlest_unit(whole, rows_of(to_matrix<double>(hidden.predict(x), "the outputs"))));
}

} // namespace NEURITE_TARGET
} // namespace detail::fitting

/// What `prune` gives.
template <resizable_network Net>
struct pruned {
    Net net;
    /// From the most units down to one.
    std::vector<pruning_step> path;

    /// The loss at each size, and the static type of the one that was chosen.
    [[nodiscard]] std::string summary() const {
        std::string out;
        for (const auto& [units, loss, error] : path) {
            out += detail::text(units, " units: validation loss ", detail::digits(loss), " ± ",
                                detail::digits(error, 2), units == net.widths()[1] ? " (chosen)\n" : "\n");
        }
        return out + "Its static type: " + static_type(net) + "\n";
    }
};

inline namespace NEURITE_TARGET {

/// Trains a network and removes its hidden units one at a time, training again after each, down to one. It returns the
/// smallest whose loss on `limits.validation` is within one standard error of the best.
/// @throws error if there are no validation rows, and as `train` does.
template <any_network Net, rows_argument X, rows_argument Y, trainer Trainer, loss_function Loss = squared_error>
auto prune(Net net, const X& inputs, const Y& targets, const Trainer& trainer, const options& limits,
           const Loss& loss = {}) {
    static_assert(resizable_network<Net>, "neurite: pruning takes one hidden layer of nn::dynamic width under a dense "
                                          "layer with biases, so convert the network to such a type first");
    using T = typename Net::value_type;
    detail::require(limits.validation.given, "pruning needs validation rows to choose the size by");
    const auto x = detail::to_matrix<T>(inputs, "the inputs");
    const auto t = detail::to_matrix<T>(targets, "the targets");
    const auto held_targets = detail::to_matrix<T>(limits.validation.targets, "the validation targets");
    std::vector<Net> nets;
    std::vector<pruning_step> path;
    for (std::size_t units = net.widths()[1]; units > 0; --units) {
        if (!nets.empty()) {
            net = detail::fitting::without_idlest_unit(net, x);
        }
        train(net, x, t, trainer, limits, loss);
        std::vector<double> losses;
        detail::fitting::append_losses(losses, loss, net.predict(limits.validation.inputs), held_targets);
        path.push_back(detail::fitting::step_from(units, losses, limits.validation.weights));
        nets.push_back(net);
    }
    return pruned<Net>{nets[detail::fitting::smallest_good(path)], path};
}

} // namespace NEURITE_TARGET
} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/fit/prune-inl.hpp>
#endif
