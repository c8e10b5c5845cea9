#pragma once

// The ways to put layers together. Each stands wherever a layer does, and they nest. They have no parameters, and the
// layers in them are counted from left to right as if they stood in the network's own list.

#include <neurite/base/extent.hpp>
#include <neurite/network/layer.hpp>
#include <neurite/network/wiring.hpp>

#include <array>
#include <cstddef>
#include <tuple>
#include <utility>

namespace neurite {

/// A layer, or a `sequence`, `branches`, `skip` or `slice`.
template <class B>
concept block = layer<B> || requires { typename B::contents; };

/// An entry in a network's list.
template <class L>
concept network_part = input_layer<L> || block<L>;

namespace detail {

/// The layers in a block, and how many junctions and links it needs.
template <class Layers, std::size_t Junctions, std::size_t Links>
struct block_contents {
    using layers = Layers;
    static constexpr std::size_t junctions = Junctions;
    static constexpr std::size_t links = Links;
};

template <block B>
struct contents_of : block_contents<std::tuple<B>, 0, 0> {};
template <block B>
    requires requires { typename B::contents; }
struct contents_of<B> : B::contents {};

/// Those of some blocks together, with so many junctions and links more.
template <std::size_t Junctions, std::size_t Links, block... Blocks>
struct joined_contents
    : block_contents<decltype(std::tuple_cat(std::declval<typename contents_of<Blocks>::layers>()...)),
                     (contents_of<Blocks>::junctions + ... + Junctions), (contents_of<Blocks>::links + ... + Links)> {};

/// Adds a block that reads the level `source` to a wiring, and returns the level that it writes.
template <block B, class Wiring>
constexpr std::size_t wire(Wiring& wires, std::size_t source) {
    if constexpr (layer<B>) {
        return wires.add_layer(source);
    } else {
        return B::wire(wires, source);
    }
}

} // namespace detail

/// Blocks one after another, under one name. With none, it passes its input on.
template <block... Blocks>
struct sequence {
    /// @private
    using contents = detail::joined_contents<0, 0, Blocks...>;

    /// @private
    template <class Wiring>
    static constexpr std::size_t wire([[maybe_unused]] Wiring& wires, std::size_t level) {
        ((level = detail::wire<Blocks>(wires, level)), ...);
        return level;
    }
};

/// Blocks side by side. Each reads the same input, and their outputs follow each other.
template <block First, block... Others>
struct branches {
    /// @private
    using contents = detail::joined_contents<1, 1 + sizeof...(Others), First, Others...>;

    /// @private
    template <class Wiring>
    static constexpr std::size_t wire(Wiring& wires, std::size_t source) {
        const std::array ends{detail::wire<First>(wires, source), detail::wire<Others>(wires, source)...};
        const std::size_t junction = wires.add_junction();
        for (const std::size_t end : ends) {
            wires.add_link({.from = end, .to = junction});
        }
        return junction;
    }
};

/// x + f(x), where f is a sequence of blocks that ends as wide as it begins (He, Zhang, Ren and Sun 2016).
template <block First, block... Others>
struct skip {
    /// @private
    using contents = detail::joined_contents<0, 1, First, Others...>;
    static_assert(std::tuple_size_v<typename contents::layers> + contents::junctions > 0,
                  "neurite: give a skip at least one layer to go around");

    /// @private
    template <class Wiring>
    static constexpr std::size_t wire(Wiring& wires, std::size_t source) {
        const std::size_t end = sequence<First, Others...>::wire(wires, source);
        wires.add_link({.from = source, .to = end, .adds = true});
        return end;
    }
};

/// `Count` of its inputs, from the one numbered `First`.
template <std::size_t First, std::size_t Count>
struct slice {
    static_assert(Count > 0 && Count < dynamic / 2 && First < dynamic / 2,
                  "neurite: give a slice its first input and a count of at least 1, neither of them nn::dynamic");

    /// @private
    using contents = detail::joined_contents<1, 1>;

    /// @private
    template <class Wiring>
    static constexpr std::size_t wire(Wiring& wires, std::size_t source) {
        const std::size_t junction = wires.add_junction();
        wires.add_link({.from = source, .to = junction, .first = First, .count = Count});
        return junction;
    }
};

} // namespace neurite
