#pragma once

// Where each layer's parameters lie in a network's flat vector, and how they are first set.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/random.hpp>
#include <neurite/network/architecture.hpp>
#include <neurite/network/initialisers.hpp>
#include <neurite/tensor/plain.hpp>

#include <algorithm>
#include <array>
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

/// Makes a level wider through the first dynamic width that it is made of, and returns whether there is one.
template <class Architecture>
bool widen(std::array<std::size_t, Architecture::levels>& all, std::size_t level, std::size_t more) {
    constexpr const auto& wires = Architecture::wires;
    if (wires.is_junction(level)) {
        return std::any_of(wires.links.begin(), wires.links.end(), [&](const link& each) {
            return each.to == level && !each.adds && each.count == dynamic && widen<Architecture>(all, each.from, more);
        });
    }
    if (level > 0 && Architecture::keeps_width[level - 1]) {
        return widen<Architecture>(all, wires.sources[level - 1], more);
    }
    all[level] += Architecture::level_widths[level] == dynamic ? more : 0;
    return Architecture::level_widths[level] == dynamic;
}

/// The least widths that a type allows: 1 for each dynamic one, unless a slice or a skip needs more.
template <class Architecture>
widths<Architecture::depth + 1> least_widths() {
    constexpr const auto& wires = Architecture::wires;
    auto all = Architecture::level_widths;
    std::replace(all.begin(), all.end(), dynamic, std::size_t{1});
    wires.derive(all, Architecture::keeps_width);
    for (std::size_t round = 0; round < wires.links.size(); ++round) { // A width passes along a link in each.
        for (const link& each : wires.links) {
            const std::size_t needed = each.adds ? all[each.to] : (each.count == dynamic ? 0 : each.first + each.count);
            if (all[each.from] < needed) {
                widen<Architecture>(all, each.from, needed - all[each.from]);
            } else if (each.adds) {
                widen<Architecture>(all, each.to, all[each.from] - needed);
            }
            wires.derive(all, Architecture::keeps_width);
        }
    }
    return widths{leading<Architecture::depth + 1>(all)};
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

/// Stores the weights of each `increasing` layer that is not held as the magnitudes that it computes with.
template <class Architecture, scalar T>
NEURITE_INLINE void store_magnitudes([[maybe_unused]] const Architecture& shape, [[maybe_unused]] T* w,
                                     [[maybe_unused]] layer_set held = {}) {
    for_each_index<Architecture::depth>([&](auto i) {
        if constexpr (increasing_layer<typename Architecture::template layer_at<i>>) {
            for (T& weight : held.contains(i) ? std::span<T>{} : blocks_in<i>(shape, w).weights) {
                weight = math::abs(weight);
            }
        }
    });
}

template <class L, class T>
concept has_initialiser = requires(blank_layer<T> blank, generator& random) { L::initialise(blank, random); };
template <class L>
concept initialises_itself = L::initialises_itself;
template <class A>
concept is_periodic = A::periodic;

/// A layer's own `initialise` takes the place of the default initialiser, or of all but `zeros` if the layer
/// `initialises_itself`. By default, periodic units start as Sitzmann's hidden ones do, in a first layer too.
template <class Architecture, scalar T, initialiser Initialiser>
void initialise_layers(const Architecture& shape, T* w, const Initialiser& initialise, seed start) {
    generator random{start};
    for_each_index<Architecture::depth>([&](auto i) {
        using L = typename Architecture::template layer_at<i>;
        constexpr bool by_default = std::same_as<Initialiser, default_initialiser>;
        constexpr bool itself = initialises_itself<L> && !std::same_as<Initialiser, init::zeros>;
        constexpr bool first = Architecture::wires.layers_behind(Architecture::wires.sources[i]) == 0;
        const layer_blocks<T> blocks = blocks_in<i>(shape, w);
        const blank_layer<T> blank{blocks.weights,
                                   blocks.biases,
                                   shape.template inputs_of<i>(),
                                   shape.template width<i + 1>(),
                                   Architecture::template is_hidden<i>,
                                   first};
        if constexpr ((by_default || itself) && has_initialiser<L, T>) {
            L::initialise(blank, random);
        } else if constexpr (by_default && is_periodic<typename L::activation>) {
            init::siren::spread(blank, random, init::siren::hidden_bound(blank.inputs));
        } else {
            initialise(blank, random);
        }
    });
    store_magnitudes(shape, w);
}

} // namespace detail::inline NEURITE_TARGET
} // namespace neurite
