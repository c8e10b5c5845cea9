#pragma once

// How a network's layers are connected. A *level* is a vector of values: level 0 is the input, and layer I reads any
// earlier level and writes level I + 1. The levels after the layers' are *junctions*, which are put together from parts
// of others by *links*. A link may instead add a level to another, after that one's activation.

#include <neurite/base/extent.hpp>
#include <neurite/base/target.hpp>

#include <array>
#include <cstddef>

namespace neurite::detail {

/// Values that pass from one level to another outside any layer.
struct link {
    std::size_t from = 0;
    std::size_t to = 0;
    /// Whether they are added to all of `to`. Otherwise they are placed in it, after those of its earlier links.
    bool adds = false;
    /// The part of `from` that passes. A `dynamic` count stands for all of it.
    std::size_t first = 0;
    std::size_t count = dynamic;

    friend constexpr bool operator==(const link&, const link&) = default;
};

template <std::size_t Depth, std::size_t Junctions, std::size_t Links>
class wiring {
public:
    static constexpr std::size_t levels = 1 + Depth + Junctions;
    /// A number for each level. As widths, any may be `dynamic`.
    using level_widths = std::array<std::size_t, levels>;

    /// The level that each layer reads.
    std::array<std::size_t, Depth> sources{};
    /// Among those to one level, the places come first, and then the inner skips.
    std::array<link, Links> links{};
    /// Every level, each after those that it needs. The last is the output.
    std::array<std::size_t, levels> order{};

    /// Each of these two returns the new level.
    constexpr std::size_t add_layer(std::size_t source) {
        sources[m_layers] = source;
        return order[++m_steps] = ++m_layers;
    }
    constexpr std::size_t add_junction() {
        ++m_steps;
        return order[m_steps] = Depth + m_steps - m_layers;
    }
    constexpr void add_link(link next) { links[m_links++] = next; }

    friend constexpr bool operator==(const wiring&, const wiring&) = default;

    static constexpr bool is_junction(std::size_t level) { return level > Depth; }

    /// How many layers before the layer `end` read a level.
    [[nodiscard]] constexpr std::size_t readers(std::size_t level, std::size_t end = Depth) const {
        std::size_t count = 0;
        for (std::size_t i = 0; i < end; ++i) {
            count += sources[i] == level ? 1U : 0U;
        }
        return count;
    }

    /// @pre A layer reads the level.
    [[nodiscard]] constexpr std::size_t first_reader(std::size_t level) const {
        std::size_t i = 0;
        while (sources[i] != level) {
            ++i;
        }
        return i;
    }

    [[nodiscard]] constexpr bool is_linked_to(std::size_t level) const {
        bool found = false;
        for (const link& each : links) {
            found = found || each.to == level;
        }
        return found;
    }

    /// Whether a level is more than the passage from one layer to the next, or to the outputs.
    [[nodiscard]] constexpr bool is_shared(std::size_t level) const {
        bool found = readers(level) > 1;
        for (const link& each : links) {
            found = found || each.to == level || each.from == level;
        }
        return found;
    }

    /// Whether any layer depends on a level.
    [[nodiscard]] constexpr bool is_hidden(std::size_t level) const {
        bool found = readers(level) > 0;
        for (const link& each : links) {
            found = found || (each.from == level && is_hidden(each.to));
        }
        return found;
    }

    /// A level depends on no layer from this one on. It is 0 for what is only made of inputs.
    [[nodiscard]] constexpr std::size_t layers_behind(std::size_t level) const {
        if (!is_junction(level)) {
            return level;
        }
        std::size_t most = 0;
        for (const link& each : links) {
            const std::size_t behind = each.to == level ? layers_behind(each.from) : 0;
            most = behind > most ? behind : most;
        }
        return most;
    }

    /// Given the widths of the input and the layers, sets those of the junctions, and of the layers that are as wide as
    /// what they read.
    NEURITE_TAGGED constexpr void derive(level_widths& widths, const std::array<bool, Depth>& keeps_width) const {
        for (const std::size_t level : order) {
            if (Junctions > 0 && is_junction(level)) {
                widths[level] = placed(widths, level, Links);
            } else if (level > 0 && level <= Depth && keeps_width[level - 1]) {
                widths[level] = widths[sources[level - 1]];
            }
        }
    }

    /// How many values the links before the link `end` place in a junction.
    [[nodiscard]] constexpr std::size_t placed(const level_widths& widths, std::size_t junction,
                                               std::size_t end) const {
        std::size_t sum = 0;
        for (std::size_t k = 0; k < end; ++k) {
            if (links[k].to == junction && !links[k].adds) {
                const std::size_t count = links[k].count == dynamic ? widths[links[k].from] : links[k].count;
                sum = count == dynamic || sum == dynamic ? dynamic : sum + count;
            }
        }
        return sum;
    }

    /// The first skip whose two ends are known to differ in width, or else `Links`.
    [[nodiscard]] constexpr std::size_t unequal_skip(const level_widths& widths) const {
        for (std::size_t k = 0; k != Links; ++k) {
            if (links[k].adds && !may_match(widths[links[k].from], widths[links[k].to])) {
                return k;
            }
        }
        return Links;
    }

    /// The first slice that is known to end beyond its level, or else `Links`.
    [[nodiscard]] constexpr std::size_t overlong_slice(const level_widths& widths) const {
        for (std::size_t k = 0; k != Links; ++k) {
            if (links[k].count != dynamic && links[k].first + links[k].count > widths[links[k].from]) {
                return k;
            }
        }
        return Links;
    }

private:
    std::size_t m_layers = 0;
    std::size_t m_steps = 0;
    std::size_t m_links = 0;
};

} // namespace neurite::detail
