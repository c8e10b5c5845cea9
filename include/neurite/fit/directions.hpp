#pragma once

// Monotonic networks (Archer and Wang 1993; Daniels and Velikova 2010). In a chain of dense layers whose activations
// rise, an output cannot fall as an input rises if no weight on a path between them is negative. The first layer's
// weights take the signs of the inputs' directions, and the last layer's those of the outputs'.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/network/increasing.hpp>
#include <neurite/network/network.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail::fitting {

/// For each of some numbers: 1 if it may not be negative, -1 if it may not be positive, and 0 if it is free.
using sign_list = std::vector<int>;

/// How a network's outputs must move with its encoded inputs: the sign of a slope is the product of these.
struct directions {
    /// Empty if no column has a direction.
    sign_list inputs{};
    sign_list outputs{};

    [[nodiscard]] bool any() const { return !inputs.empty(); }
};

/// `places` says where each input of the columns lies. Of two classes, the second goes with the columns' directions.
inline directions directions_of(const graphs::encoding& columns, const head& targets,
                                std::span<const std::size_t> places) {
    directions found{{}, targets.classifies() ? sign_list{-1, 1} : sign_list(targets.width(), 1)};
    for (std::size_t k = 0, at = 0; k < columns.size(); at += columns[k++].width()) {
        if (columns[k].direction != column_direction::any) {
            found.inputs.resize(places.size());
            found.inputs[places[at]] = columns[k].direction == column_direction::increasing ? 1 : -1;
        }
    }
    require(!found.any() || found.outputs.size() == targets.width(), "a column can have a direction for two classes, ",
            "but there are ", targets.width());
    return found;
}

/// Appends the signs of a dense layer's weights, which lie input by input.
inline void append_weight_signs(sign_list& all, const sign_list& inputs, const sign_list& units) {
    for (const int input : inputs) {
        for (const int unit : units) {
            all.push_back(input * unit);
        }
    }
}

/// A dense layer whose activation rises and is symmetric about a point, so that a unit loses nothing by an outgoing
/// weight that must be positive. Rectifiers with such weights could give only convex functions.
template <class Layer>
concept symmetric_dense_layer = dense_layer<Layer> && (std::same_as<typename Layer::activation, act::tanh> ||
                                                       std::same_as<typename Layer::activation, act::sigmoid> ||
                                                       std::same_as<typename Layer::activation, act::linear>);

/// Whether the signs of a network's weights can give it any directions.
template <any_network Net>
inline constexpr bool takes_signs = [] {
    bool all = Net::architecture::is_chain;
    for_each_index<Net::depth>(
        [&](auto i) { all = all && symmetric_dense_layer<typename Net::architecture::template layer_at<i>>; });
    return all;
}();

inline namespace NEURITE_TARGET {

/// The signs that a network's parameters must keep. It is empty if they need none, as when its type proves the
/// directions.
/// @throws error if no signs can make the type keep them.
template <any_network Net>
sign_list signs_for([[maybe_unused]] const Net& net, const directions& wanted) {
    using architecture = typename Net::architecture;
    sign_list all;
    if (!wanted.any()) {
        return all;
    }
    if constexpr (takes_signs<Net>) {
        const auto each = net.widths();
        for_each_index<Net::depth>([&](auto i) {
            append_weight_signs(all, i == 0 ? wanted.inputs : sign_list(each[i], 1),
                                i + 1 == Net::depth ? wanted.outputs : sign_list(each[i + 1], 1));
            all.resize(all.size() + net.shape().template bias_count<i>());
        });
    } else {
        for (std::size_t k = 0; k < wanted.inputs.size(); ++k) {
            const bool proved = wanted.inputs[k] > 0 && wanted.outputs.front() > 0 &&
                                trend_of<architecture, architecture::output_level>(k, 0, dynamic) == trend::rising;
            require(wanted.inputs[k] == 0 || proved,
                    "this type of network cannot keep the directions of the columns: give a list of dense layers of "
                    "tanh or sigmoid units or, for targets of numbers, a type of which nn::increases_with is true");
        }
    }
    return all;
}

/// Whether every number has its sign, or is 0.
template <machine_float T>
bool has_signs(std::span<const T> w, const sign_list& signs) {
    for (std::size_t k = 0; k < signs.size(); ++k) {
        if (static_cast<T>(signs[k]) * w[k] < 0) {
            return false;
        }
    }
    return true;
}

/// Sets each number that has the wrong sign to 0.
template <machine_float T>
void clip_to_signs(std::span<T> w, const sign_list& signs) {
    for (std::size_t k = 0; k < signs.size(); ++k) {
        w[k] = static_cast<T>(signs[k]) * w[k] < 0 ? 0 : w[k];
    }
}

/// Turns round each parameter of a new network that has the wrong sign.
template <any_network Net>
void start_with_signs(Net& net, const directions& wanted) {
    using T = typename Net::value_type;
    const sign_list signs = signs_for(net, wanted);
    for (std::size_t k = 0; k < signs.size(); ++k) {
        T& each = net.data()[k];
        each = static_cast<T>(signs[k]) * each < 0 ? -each : each;
    }
}

} // namespace NEURITE_TARGET
} // namespace neurite::detail::fitting
