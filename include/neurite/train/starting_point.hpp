#pragma once

// Going on from trained weights: which layers keep them, and whether decay draws the others back to them.

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/layer_set.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

namespace neurite::detail::inline NEURITE_TARGET {

/// Σ (w - anchor)² over a run of parameters. An empty anchor stands for zeros.
template <scalar T>
wide<T> squared_deviation(std::span<const T> w, std::span<const T> anchor, std::size_t first, std::size_t count) {
    if (anchor.empty()) {
        return kernel::dot(w.data() + first, w.data() + first, count);
    }
    wide<T> sum(0.0);
    for (std::size_t k = first; k < first + count; ++k) {
        const auto deviation = static_cast<wide<T>>(w[k] - anchor[k]);
        sum = sum + (deviation * deviation);
    }
    return sum;
}

/// g += factor · (w - anchor) over such a run.
template <scalar T>
void add_deviation(std::span<T> g, wide<T> factor, std::span<const T> w, std::span<const T> anchor, std::size_t first,
                   std::size_t count) {
    if (anchor.empty()) {
        auto part = g.subspan(first, count);
        kernel::add(part, part, factor, w.subspan(first, count));
        return;
    }
    for (std::size_t k = first; k < first + count; ++k) {
        g[k] = g[k] + (static_cast<T>(factor) * (w[k] - anchor[k]));
    }
}

/// By default no layer is held, and decay is towards zero.
template <class Architecture>
class starting_point {
    using T = typename Architecture::value_type;

public:
    starting_point() = default;

    /// Every process takes the first one's weights w.
    template <executor Executor>
    NEURITE_COLD starting_point(std::span<const T> w, std::span<const std::size_t> held_layers, bool decay_to_start,
                                const Executor& executor)
        : m_anchored{decay_to_start} {
        constexpr std::size_t holdable = std::min<std::size_t>(Architecture::depth, layer_set::capacity);
        together(executor, [&] {
            for (const std::size_t layer : held_layers) {
                require(layer < holdable, "held_layers may name the layers 0 to ", holdable - 1, ", but it names ",
                        layer);
                m_held.insert(layer);
            }
            require(m_held.first_absent() < Architecture::depth, "held_layers leaves no layer to train");
        });
        const std::array own{m_held.key(), decay_to_start ? 1.0 : 0.0};
        std::array first_process = own;
        executor.share(std::span<double>{first_process});
        together(executor, [&] {
            require(first_process == own, "every process must have the same held_layers and decay_to_start");
        });
        if (m_anchored || !m_held.empty()) {
            m_weights = buffer<T>{w};
            executor.share(std::span<T>{m_weights});
        }
    }

    [[nodiscard]] layer_set held() const { return m_held; }

    /// What decay draws the parameters to. It is empty for zeros.
    [[nodiscard]] std::span<const T> anchor() const { return m_anchored ? m_weights : std::span<const T>{}; }

    /// Puts back the parameters of the held layers, and returns whether any had changed.
    bool restore_held(const Architecture& shape, T* w) const {
        bool changed = false;
        for_each_index<Architecture::depth>([&](auto i) {
            if (m_held.contains(i)) {
                const std::size_t first = shape.template offset<i>();
                std::span<T> now{w + first, shape.template offset<i + 1>() - first};
                const std::span<const T> start{m_weights.data() + first, now.size()};
                changed = changed || !kernel::same(now, start);
                kernel::copy(now, start);
            }
        });
        return changed;
    }

private:
    layer_set m_held;
    bool m_anchored = false;
    buffer<T> m_weights;
};

} // namespace neurite::detail::inline NEURITE_TARGET
