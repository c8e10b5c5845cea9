#pragma once

// Skip connections (He, Zhang, Ren and Sun 2016), and how a list that holds them becomes plain layers and links.

#include <neurite/network/layer.hpp>

#include <array>
#include <cstddef>
#include <tuple>
#include <utility>

namespace neurite {

/// Level `from` is added to level `to`, after that level's activation. Level 0 is the input.
struct skip_link {
    std::size_t from;
    std::size_t to;

    friend constexpr bool operator==(const skip_link&, const skip_link&) = default;
};

/// A layer, or a `skip` around some.
template <class B>
concept layer_or_skip = layer<B> || requires { typename B::skipped; };

/// x + f(x), where f is a run of layers that ends as wide as it begins. It adds no parameters, and its layers are
/// counted as if they stood in the network's own list. Skips may nest.
template <layer_or_skip First, layer_or_skip... Others>
struct skip {
    using skipped = std::tuple<First, Others...>;
};

/// An entry in a network's list.
template <class L>
concept network_part = input_layer<L> || layer_or_skip<L>;

namespace detail {

/// A tuple of layers and skips, as a tuple of `layers` and the `links` among their levels.
template <class Parts>
struct flattened;

template <layer_or_skip Part>
struct flattened_part {
    using layers = std::tuple<Part>;
    static constexpr std::size_t link_count = 0;

    static constexpr void add_links(std::size_t& level, skip_link*& /*next*/) { ++level; }
};

template <layer_or_skip... Inside>
struct flattened_part<skip<Inside...>> {
    using inside = flattened<std::tuple<Inside...>>;
    using layers = typename inside::layers;
    static constexpr std::size_t link_count = inside::link_count + 1;

    static constexpr void add_links(std::size_t& level, skip_link*& next) {
        const std::size_t from = level;
        inside::add_links(level, next);
        *next++ = {from, level};
    }
};

template <layer_or_skip... Parts>
struct flattened<std::tuple<Parts...>> {
    using layers = decltype(std::tuple_cat(std::declval<typename flattened_part<Parts>::layers>()...));
    static constexpr std::size_t link_count = (flattened_part<Parts>::link_count + ...);

    static constexpr void add_links(std::size_t& level, skip_link*& next) {
        (flattened_part<Parts>::add_links(level, next), ...);
    }

    static constexpr std::array<skip_link, link_count> links() {
        std::array<skip_link, link_count> all{};
        std::size_t level = 0;
        skip_link* next = all.data();
        add_links(level, next);
        return all;
    }
};

} // namespace detail
} // namespace neurite
