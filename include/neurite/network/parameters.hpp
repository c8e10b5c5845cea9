#pragma once

// Where each layer's parameters lie in a network's flat vector, and how they are first set.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/random.hpp>
#include <neurite/network/initialisers.hpp>
#include <neurite/network/skip.hpp>
#include <neurite/tensor/plain.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>

namespace neurite {

/// The parameters of one layer, where they lie in its network.
template <class T>
struct layer_blocks {
    std::span<T> all;     ///< the weights and then the biases
    std::span<T> weights; ///< weight k of unit j is at `k * units + j`
    std::span<T> biases;  ///< empty if the layer has none
};

namespace detail::inline NEURITE_TARGET {

using default_initialiser = init::nguyen_widrow;

/// The least widths that a type allows.
template <class Architecture>
widths<Architecture::depth + 1> least_widths() {
    auto least = Architecture::declared;
    for (std::size_t round = 0; round < Architecture::skips.size(); ++round) { // A static width passes along skips.
        for (const skip_link link : Architecture::skips) {
            least[link.from] = least[link.to] = std::min<std::size_t>(least[link.from], least[link.to]);
        }
    }
    std::replace(least.begin(), least.end(), dynamic, std::size_t{1});
    return widths<Architecture::depth + 1>{least};
}

template <class Architecture, std::size_t Count>
Architecture shape_from([[maybe_unused]] const widths<Count>& given) {
    static_assert(Count == Architecture::depth + 1,
                  "neurite: give nn::widths the number of inputs and then one width per layer");
    if constexpr (Count == Architecture::depth + 1) {
        return Architecture{given};
    } else {
        return {};
    }
}

/// I, or the build stops.
template <std::size_t I, std::size_t Depth>
inline constexpr std::size_t layer_index = [] {
    static_assert(I < Depth, "neurite: this network has no such layer, so count from 0 and leave out nn::input");
    return I < Depth ? I : 0;
}();

template <std::size_t I, class Architecture, class Element>
layer_blocks<Element> blocks_in(const Architecture& shape, Element* first) {
    constexpr std::size_t i = layer_index<I, Architecture::depth>;
    const std::span all{first + shape.template offset<i>(), first + shape.template offset<i + 1>()};
    const std::size_t weights = shape.template weight_count<i>();
    return {all, all.first(weights), all.subspan(weights)};
}

template <std::size_t I, result_family Results, class Architecture, class Element>
auto weights_in(const Architecture& shape, Element* all) {
    constexpr std::size_t i = layer_index<I, Architecture::depth>;
    const std::size_t units = shape.widths()[i + 1];
    return Results::view(all + shape.template offset<i>(), units, shape.template weight_count<i>() / units);
}

template <std::size_t I, result_family Results, class Architecture, class Element>
auto biases_in(const Architecture& shape, Element* all) {
    constexpr std::size_t i = layer_index<I, Architecture::depth>;
    static_assert(Architecture::template layer_at<i>::biased,
                  "neurite: this layer has no biases, so drop nn::no_bias from it or do not ask for them");
    return Results::view(all + shape.template offset<i>() + shape.template weight_count<i>(), shape.widths()[i + 1]);
}

/// A layer's own `initialise` takes the place of the default initialiser, and of no other.
template <class Architecture, scalar T, initialiser Initialiser>
void initialise_layers(const Architecture& shape, T* w, const Initialiser& initialise, seed start) {
    generator random{start};
    for_each_index<Architecture::depth>([&](auto i) {
        const layer_blocks<T> blocks = blocks_in<i>(shape, w);
        const blank_layer<T> blank{blocks.weights, blocks.biases, shape.template width<i>(),
                                   shape.template width<i + 1>(), i + 1 < Architecture::depth};
        using L = typename Architecture::template layer_at<i>;
        if constexpr (std::same_as<Initialiser, default_initialiser> && requires { L::initialise(blank, random); }) {
            L::initialise(blank, random);
        } else {
            initialise(blank, random);
        }
    });
}

} // namespace detail::inline NEURITE_TARGET
} // namespace neurite
