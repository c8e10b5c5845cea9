#pragma once

// Taylor mode (Griewank and Walther 2008, chapter 13) carries derivatives by the inputs forward beside the values. Each
// is a *channel*, with a tile of its own for every level.

#include <neurite/base/extent.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/tile.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail {

/// The derivative by the inputs i and j, where i ≤ j. Either may be `none`.
struct derivative {
    static constexpr std::size_t none = dynamic;

    std::size_t i = none;
    std::size_t j = none;

    friend constexpr bool operator==(const derivative&, const derivative&) = default;
};

/// Some derivatives and all that they need: first the values, then the first derivatives, and then the second.
class channel_set {
public:
    /// The channels of the two first derivatives that a second one is made of.
    struct pair {
        std::size_t a;
        std::size_t b;
    };

    explicit channel_set(std::span<const derivative> named = {}) {
        for (const derivative each : named) {
            add({each.i});
            add({each.j});
        }
        m_seconds_from = size();
        for (const derivative each : named) {
            if (find(each) == size()) {
                m_all.push_back(each);
                m_pairs.push_back({find({each.i}), find({each.j})});
            }
        }
    }

    [[nodiscard]] std::size_t size() const { return m_all.size(); }
    [[nodiscard]] derivative operator[](std::size_t channel) const { return m_all[channel]; }
    /// A derivative's channel, or else `size()`.
    [[nodiscard]] std::size_t find(derivative wanted) const {
        return static_cast<std::size_t>(std::find(m_all.begin(), m_all.end(), wanted) - m_all.begin());
    }
    [[nodiscard]] bool is_second(std::size_t channel) const { return channel >= m_seconds_from; }
    /// @pre The channel is a second derivative's.
    [[nodiscard]] pair parts(std::size_t channel) const { return m_pairs[channel - m_seconds_from]; }

private:
    void add(derivative next) {
        if (find(next) == size()) {
            m_all.push_back(next);
        }
    }

    std::vector<derivative> m_all{derivative{}};
    std::vector<pair> m_pairs;
    std::size_t m_seconds_from = 1;
};

/// One level's tiles, a channel's `stride` elements after the one before.
template <scalar T>
struct channel_tiles {
    T* first = nullptr;
    std::size_t stride = 0;

    /// A unit's column in a channel.
    [[nodiscard]] T* at(std::size_t channel, std::size_t unit = 0) const {
        return first + (channel * stride) + (unit * kernel::tile_rows);
    }
    /// Those from this unit on.
    [[nodiscard]] channel_tiles from(std::size_t unit) const { return {at(0, unit), stride}; }
};

/// Where a layer's gradient by its parameters goes: into running sums, or into a tile that has each row's own.
enum class gradient_form : unsigned char { summed, by_rows };

/// What a layer's backward pass works on. Only the `active` channels have a gradient. They are in order, and the
/// values are among them.
template <scalar T>
struct taylor_step {
    const channel_set* channels;
    std::span<const std::size_t> active;
    const T* w;
    channel_tiles<T> x;
    channel_tiles<T> dz;
    /// To be set, unless it is null.
    channel_tiles<T> dx;
    /// To be added to if it is summed and else set, unless it is null.
    T* dw;
    gradient_form form;
};

} // namespace neurite::detail
