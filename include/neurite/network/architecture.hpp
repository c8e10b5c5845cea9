#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/activations.hpp>
#include <neurite/network/dense.hpp>
#include <neurite/network/formula_kernels.hpp>
#include <neurite/network/layer.hpp>
#include <neurite/network/layer_set.hpp>
#include <neurite/network/skip.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

namespace neurite {

/// The most parameters that a network may have.
inline constexpr std::size_t max_parameters = std::size_t{1} << 30U;

namespace detail {

template <input_layer Input, class Layers>
struct layer_list;
template <input_layer Input, layer... Layers>
struct layer_list<Input, std::tuple<Layers...>> {
    static constexpr std::array<std::size_t, sizeof...(Layers) + 1> widths{Input::units, Layers::units...};
    static constexpr bool is_static = Input::units != dynamic && ((Layers::units != dynamic) && ...);
    static constexpr bool is_differentiable = (differentiable<typename Layers::activation> && ...);
};

/// Whether two widths are equal, or may turn out to be.
constexpr bool may_match(std::size_t a, std::size_t b) { return a == b || a == dynamic || b == dynamic; }

template <std::size_t Levels, std::size_t Links>
constexpr bool skips_fit(const std::array<std::size_t, Levels>& widths, const std::array<skip_link, Links>& links) {
    bool fit = true;
    for (const skip_link link : links) {
        fit = fit && may_match(widths[link.from], widths[link.to]);
    }
    return fit;
}

/// A network without its parameters: its widths, where each layer's parameters lie, and the kernels that run it.
/// Layer I reads level I and writes level I + 1; level 0 is the input.
template <scalar T, input_layer Input, layer_or_skip... Parts>
class architecture {
    using parts = flattened<std::tuple<Parts...>>;
    using list = layer_list<Input, typename parts::layers>;

public:
    using value_type = T;
    static constexpr std::size_t depth = std::tuple_size_v<typename parts::layers>;
    static constexpr std::array<std::size_t, depth + 1> declared = list::widths;
    static constexpr bool is_static = list::is_static;
    static constexpr bool is_differentiable = list::is_differentiable;
    /// The skip connections, ordered by `to`, and the inner one first where two end together.
    static constexpr std::array<skip_link, parts::link_count> skips = parts::links();
    static_assert(
        skips_fit(declared, skips),
        "neurite: a skip adds its input to its output, so give its last layer as many units as it has inputs");

    template <std::size_t I>
    using layer_at = std::tuple_element_t<I, typename parts::layers>;
    template <std::size_t I>
    using activation_at = typename layer_at<I>::activation;

    constexpr architecture() = default;

    explicit architecture(const neurite::widths<depth + 1>& given) : m_widths{given.values} {
        for (std::size_t k = 0; k <= depth; ++k) {
            require(given[k] >= 1 && given[k] <= max_parameters, "width ", k, " must be from 1 to ", max_parameters,
                    ", but it is ", given[k]);
            require(declared[k] == dynamic || declared[k] == given[k], "width ", k, " of this network is ", declared[k],
                    ", but ", given[k], " was given");
        }
        for (const skip_link link : skips) {
            require(given[link.from] == given[link.to], "a skip adds width ", link.from, " to width ", link.to,
                    ", so they must be equal, but they are ", given[link.from], " and ", given[link.to]);
        }
        std::uint64_t needed = 0; // It would overflow a size of 32 bits.
        for_each_index<depth>([&](auto i) {
            needed +=
                std::uint64_t{given[i + 1]} * (layer_at<i>::weights_per_unit(given[i]) + (layer_at<i>::biased ? 1 : 0));
        });
        require(needed <= max_parameters, "a network may have ", max_parameters, " parameters, but these widths need ",
                needed);
    }

    [[nodiscard]] constexpr neurite::widths<depth + 1> widths() const { return neurite::widths<depth + 1>{m_widths}; }

    template <std::size_t Level>
    [[nodiscard]] constexpr auto width() const {
        if constexpr (declared[Level] == dynamic) {
            return m_widths[Level];
        } else {
            return fixed<declared[Level]>{};
        }
    }
    [[nodiscard]] constexpr auto inputs() const { return width<0>(); }
    [[nodiscard]] constexpr auto outputs() const { return width<depth>(); }

    /// The sum of the widths below a level, each rounded up to a multiple of `Step`.
    template <std::size_t Level, std::size_t Step = 1>
    [[nodiscard]] NEURITE_INLINE constexpr std::size_t units_below() const {
        if constexpr (Level == 0) {
            return 0;
        } else {
            return units_below<Level - 1, Step>() + round_up<Step>(width<Level - 1>());
        }
    }

    template <std::size_t I>
    [[nodiscard]] constexpr std::size_t weight_count() const {
        return width<I + 1>() * layer_at<I>::weights_per_unit(width<I>());
    }
    template <std::size_t I>
    [[nodiscard]] constexpr std::size_t bias_count() const {
        return layer_at<I>::biased ? std::size_t{width<I + 1>()} : 0;
    }

    /// Where layer I's parameters start.
    template <std::size_t I>
    [[nodiscard]] NEURITE_INLINE constexpr std::size_t offset() const {
        if constexpr (I == 0) {
            return 0;
        } else {
            return offset<I - 1>() + weight_count<I - 1>() + bias_count<I - 1>();
        }
    }
    [[nodiscard]] constexpr std::size_t size() const { return offset<depth>(); }

    /// Calls `f(first, count, decays)` for the weights and for the biases of each layer that is not held.
    template <std::invocable<std::size_t, std::size_t, bool> F>
    void for_each_block(F f, layer_set held = {}) const {
        for_each_index<depth>([&](auto i) {
            if (!held.contains(i)) {
                f(offset<i>(), weight_count<i>(), decay_of<layer_at<i>>.weights);
                f(offset<i>() + weight_count<i>(), bias_count<i>(), decay_of<layer_at<i>>.biases);
            }
        });
    }

    /// Calls `f(first, count)` for those of them that weight decay acts on.
    template <std::invocable<std::size_t, std::size_t> F>
    void for_each_weight_run(F f, layer_set held = {}) const {
        for_each_block(
            [&](std::size_t first, std::size_t count, bool decays) {
                if (decays) {
                    f(first, count);
                }
            },
            held);
    }

    /// Where layer I's parameters start if those of the held layers are left out.
    template <std::size_t I>
    [[nodiscard]] std::size_t free_offset(layer_set held) const {
        if constexpr (I == 0) {
            return 0;
        } else {
            return free_offset<I - 1>(held) + (held.contains(I - 1) ? 0 : offset<I>() - offset<I - 1>());
        }
    }

    /// Calls `f(fixed<from>{})` for each skip that ends at a level.
    template <std::size_t Level, class F>
    NEURITE_INLINE static constexpr void for_each_skip_to([[maybe_unused]] F f) {
        for_each_index<skips.size()>([&](auto k) NEURITE_LAMBDA {
            if constexpr (skips[k].to == Level) {
                f(fixed<skips[k].from>{});
            }
        });
    }

    /// Calls `f(fixed<to>{})` for each skip that starts at a level.
    template <std::size_t Level, class F>
    NEURITE_INLINE static constexpr void for_each_skip_from([[maybe_unused]] F f) {
        for_each_index<skips.size()>([&](auto k) NEURITE_LAMBDA {
            if constexpr (skips[k].from == Level) {
                f(fixed<skips[k].to>{});
            }
        });
    }

    static constexpr bool skip_starts_at(std::size_t level) {
        return std::any_of(skips.begin(), skips.end(), [=](skip_link link) { return link.from == level; });
    }
    static constexpr bool skip_ends_at(std::size_t level) {
        return std::any_of(skips.begin(), skips.end(), [=](skip_link link) { return link.to == level; });
    }

    template <std::size_t I, pack V>
    [[nodiscard]] constexpr auto tile_kernel() const {
        if constexpr (defined_by_kernels<layer_at<I>>) {
            using type = typename layer_at<I>::template tile_kernel<V, decltype(width<I>()), decltype(width<I + 1>())>;
            return type{width<I>(), width<I + 1>()};
        } else {
            return formula_tile<layer_at<I>, V>{width<I>(), width<I + 1>()};
        }
    }

    template <std::size_t I, pack V>
    [[nodiscard]] constexpr auto sample_kernel() const {
        if constexpr (defined_by_kernels<layer_at<I>>) {
            using type =
                typename layer_at<I>::template sample_kernel<V, decltype(width<I>()), decltype(width<I + 1>())>;
            return type{width<I>(), width<I + 1>()};
        } else {
            return formula_sample<layer_at<I>, V>{width<I>(), width<I + 1>()};
        }
    }

private:
    std::array<std::size_t, depth + 1> m_widths = declared;
};

template <scalar T, network_part... Parts>
struct architecture_of {
    static_assert(sizeof(T) == 0, "neurite: list one nn::input and then one or more layers, as in "
                                  "nn::network<float, nn::input<8>, nn::dense<5, act::tanh>, nn::dense<1>>");
    using type = architecture<T, input<1>, dense<1>>;
};

template <scalar T, input_layer Input, layer_or_skip First, layer_or_skip... Others>
struct architecture_of<T, Input, First, Others...> {
    using type = architecture<T, Input, First, Others...>;
};

/// A layer with its width left open. A layer that is a template over its width and then types has one.
template <class Layer>
struct any_width {
    using type = Layer;
};
template <template <std::size_t, class...> class Layer, std::size_t Units, class... Policies>
struct any_width<Layer<Units, Policies...>> {
    using type = Layer<dynamic, Policies...>;
};

template <template <std::size_t, class, std::size_t> class Layer, std::size_t Units, class Policy, std::size_t Count>
struct any_width<Layer<Units, Policy, Count>> {
    using type = Layer<dynamic, Policy, Count>;
};

/// Whether two architectures differ in nothing but their scalars and which widths are dynamic.
template <class A, class B>
inline constexpr bool same_layers = [] {
    bool same = A::depth == B::depth && std::equal(A::skips.begin(), A::skips.end(), B::skips.begin(), B::skips.end());
    if constexpr (A::depth == B::depth) {
        for_each_index<A::depth>([&](auto i) {
            same = same && std::same_as<typename any_width<typename A::template layer_at<i>>::type,
                                        typename any_width<typename B::template layer_at<i>>::type>;
        });
        for (std::size_t k = 0; k <= A::depth; ++k) {
            same = same && may_match(A::declared[k], B::declared[k]);
        }
    }
    return same;
}();

/// Stops the build, once, where a gradient is asked of step or sign units.
template <class Architecture>
constexpr void require_gradient() {
    static_assert(Architecture::is_differentiable,
                  "neurite: step and sign units have no gradient, so train one layer of them with "
                  "nn::perceptron_rule and two with nn::madaline_1 or nn::madaline_2, or use act::tanh");
}

/// An activation's slope. The perceptron rule passes the error through a step unchanged.
template <activation A, pack V>
NEURITE_INLINE constexpr V slope_of(V x, V y) {
    if constexpr (differentiable<A>) {
        return A::slope(x, y);
    } else {
        return simd::splat<V>(1);
    }
}

} // namespace detail
} // namespace neurite
