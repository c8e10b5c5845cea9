#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/activations.hpp>
#include <neurite/network/composition.hpp>
#include <neurite/network/dense.hpp>
#include <neurite/network/formula_kernels.hpp>
#include <neurite/network/layer.hpp>
#include <neurite/network/layer_set.hpp>
#include <neurite/network/slopes.hpp>
#include <neurite/network/wiring.hpp>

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

inline namespace NEURITE_TARGET {

/// The first so many of an array.
template <std::size_t Count, std::size_t Size>
constexpr std::array<std::size_t, Count> leading(const std::array<std::size_t, Size>& all) {
    std::array<std::size_t, Count> part{};
    for (std::size_t k = 0; k < Count; ++k) {
        part[k] = all[k];
    }
    return part;
}

} // namespace NEURITE_TARGET

template <class Layers>
struct layer_list;
template <layer... Layers>
struct layer_list<std::tuple<Layers...>> {
    static constexpr std::array<std::size_t, sizeof...(Layers)> units{Layers::units...};
    static constexpr std::array<bool, sizeof...(Layers)> keeps_width{width_keeping<Layers>...};
    static constexpr bool is_static = ((Layers::units != dynamic || width_keeping<Layers>) && ...);
    static constexpr bool is_differentiable = (differentiable<typename Layers::activation> && ...);
    static constexpr bool has_kinks = ((is_kinked<Layers> || is_kinked<typename Layers::activation>) || ...);
};

/// A network without its parameters: its `wiring` and widths, where each layer's parameters lie, and the kernels that
/// run it.
template <scalar T, input_layer Input, block... Blocks>
class architecture {
    using contents = typename sequence<Blocks...>::contents;
    using list = layer_list<typename contents::layers>;

public:
    using value_type = T;
    template <scalar U>
    using with_scalar = architecture<U, Input, Blocks...>;

    static constexpr std::size_t depth = std::tuple_size_v<typename contents::layers>;
    static constexpr auto wires = [] {
        wiring<depth, contents::junctions, contents::links> made;
        sequence<Blocks...>::wire(made, 0);
        return made;
    }();
    static constexpr std::size_t levels = wires.levels;
    static constexpr std::size_t output_level = wires.order.back();
    /// Whether each layer reads the one before it, and that is all.
    static constexpr bool is_chain = contents::links == 0;
    static constexpr bool is_static = Input::units != dynamic && list::is_static;
    static constexpr bool is_differentiable = list::is_differentiable;
    static constexpr bool has_kinks = list::has_kinks;
    static constexpr std::array<bool, depth> keeps_width = list::keeps_width;

    /// The widths that the type gives, each a number or `dynamic`: of every level, of the input and the layers, and of
    /// the outputs.
    static constexpr auto level_widths = [] {
        std::array<std::size_t, levels> all{Input::units};
        for (std::size_t i = 0; i < depth; ++i) {
            all[i + 1] = list::units[i];
        }
        wires.derive(all, keeps_width);
        return all;
    }();
    static constexpr std::array<std::size_t, depth + 1> declared = leading<depth + 1>(level_widths);
    static constexpr std::size_t declared_outputs = level_widths[output_level];

    static_assert(
        wires.unequal_skip(level_widths) == contents::links,
        "neurite: a skip adds its input to its output, so give its last layer as many units as it has inputs");
    static_assert(wires.overlong_slice(level_widths) == contents::links,
                  "neurite: this slice ends beyond the values that it reads, so check its first and its count");

    template <std::size_t I>
    using layer_at = std::tuple_element_t<I, typename contents::layers>;
    template <std::size_t I>
    using activation_at = typename layer_at<I>::activation;

    constexpr architecture() = default;

    NEURITE_TAGGED explicit architecture(const neurite::widths<depth + 1>& given) {
        for (std::size_t k = 0; k <= depth; ++k) {
            require(given[k] >= 1 && given[k] <= max_parameters, "width ", k, " must be from 1 to ", max_parameters,
                    ", but it is ", given[k]);
            require(declared[k] == dynamic || declared[k] == given[k], "width ", k, " of this network is ", declared[k],
                    ", but ", given[k], " was given");
            m_widths[k] = given[k];
        }
        wires.derive(m_widths, keeps_width);
        require_fit(given);
        std::uint64_t needed = 0; // It would overflow a size of 32 bits.
        for_each_index<depth>([&](auto i) {
            needed += std::uint64_t{given[i + 1]} *
                      (layer_at<i>::weights_per_unit(inputs_of<i>()) + (layer_at<i>::biased ? 1 : 0));
        });
        require(needed <= max_parameters, "a network may have ", max_parameters, " parameters, but these widths need ",
                needed);
    }

    [[nodiscard]] NEURITE_TAGGED constexpr neurite::widths<depth + 1> widths() const {
        return neurite::widths<depth + 1>{leading<depth + 1>(m_widths)};
    }

    template <std::size_t Level>
    [[nodiscard]] constexpr auto width() const {
        if constexpr (level_widths[Level] == dynamic) {
            return m_widths[Level];
        } else {
            return fixed<level_widths[Level]>{};
        }
    }
    [[nodiscard]] constexpr auto inputs() const { return width<0>(); }
    [[nodiscard]] constexpr auto outputs() const { return width<output_level>(); }
    template <std::size_t I>
    [[nodiscard]] constexpr auto inputs_of() const {
        return width<wires.sources[I]>();
    }

    /// How many values link K passes, and where they start in the level that it leads to.
    template <std::size_t K>
    [[nodiscard]] constexpr auto link_count() const {
        if constexpr (wires.links[K].count == dynamic) {
            return width<wires.links[K].from>();
        } else {
            return fixed<wires.links[K].count>{};
        }
    }
    template <std::size_t K>
    [[nodiscard]] constexpr std::size_t link_place() const {
        constexpr std::size_t known = wires.links[K].adds ? 0 : wires.placed(level_widths, wires.links[K].to, K);
        return known == dynamic ? wires.placed(m_widths, wires.links[K].to, K) : known;
    }

    /// The sum of the widths of the levels with lower numbers, each rounded up to a multiple of `Step`.
    template <std::size_t Level, std::size_t Step = 1>
    [[nodiscard]] NEURITE_INLINE constexpr std::size_t units_below() const {
        if constexpr (Level == 0) {
            return 0;
        } else {
            return units_below<Level - 1, Step>() + round_up<Step>(width<Level - 1>());
        }
    }

    /// Of the layers that other layers depend on.
    [[nodiscard]] constexpr std::size_t hidden_units() const {
        std::size_t sum = 0;
        for_each_index<depth>([&](auto i) { sum += is_hidden<i> ? std::size_t{width<i + 1>()} : 0; });
        return sum;
    }
    template <std::size_t I>
    static constexpr bool is_hidden = wires.is_hidden(I + 1);

    template <std::size_t I>
    [[nodiscard]] constexpr std::size_t weight_count() const {
        return width<I + 1>() * layer_at<I>::weights_per_unit(inputs_of<I>());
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

    /// Calls `f(fixed<k>{})` for each link k that leads to a level.
    template <std::size_t Level, class F>
    NEURITE_INLINE static constexpr void for_each_link_to([[maybe_unused]] F f) {
        for_each_index<contents::links>([&](auto k) NEURITE_LAMBDA {
            if constexpr (wires.links[k].to == Level) {
                f(k);
            }
        });
    }

    /// The same for each that leaves it.
    template <std::size_t Level, class F>
    NEURITE_INLINE static constexpr void for_each_link_from([[maybe_unused]] F f) {
        for_each_index<contents::links>([&](auto k) NEURITE_LAMBDA {
            if constexpr (wires.links[k].from == Level) {
                f(k);
            }
        });
    }

    template <std::size_t I, pack V>
    [[nodiscard]] constexpr auto tile_kernel() const {
        if constexpr (defined_by_kernels<layer_at<I>>) {
            using type =
                typename layer_at<I>::template tile_kernel<V, decltype(inputs_of<I>()), decltype(width<I + 1>())>;
            return type{inputs_of<I>(), width<I + 1>()};
        } else {
            return formula_tile<layer_at<I>, V>{inputs_of<I>(), width<I + 1>()};
        }
    }

    template <std::size_t I, pack V>
    [[nodiscard]] constexpr auto sample_kernel() const {
        if constexpr (defined_by_kernels<layer_at<I>>) {
            using type =
                typename layer_at<I>::template sample_kernel<V, decltype(inputs_of<I>()), decltype(width<I + 1>())>;
            return type{inputs_of<I>(), width<I + 1>()};
        } else {
            return formula_sample<layer_at<I>, V>{inputs_of<I>(), width<I + 1>()};
        }
    }

private:
    NEURITE_TAGGED void require_fit(const neurite::widths<depth + 1>& given) const {
        for (std::size_t k = 1; k <= depth; ++k) {
            require(given[k] == m_widths[k], "width ", k, " must be that of its layer's inputs, ", m_widths[k],
                    ", but it is ", given[k]);
        }
        if constexpr (!is_chain) {
            if (const std::size_t k = wires.unequal_skip(m_widths); k < contents::links) {
                fail("a skip adds its input to its output, so their widths must be equal, but they are ",
                     m_widths[wires.links[k].from], " and ", m_widths[wires.links[k].to]);
            }
            if (const std::size_t k = wires.overlong_slice(m_widths); k < contents::links) {
                fail("a slice takes ", wires.links[k].count, " values from number ", wires.links[k].first,
                     ", but there are only ", m_widths[wires.links[k].from]);
            }
        }
    }

    std::array<std::size_t, levels> m_widths = level_widths;
};

template <scalar T, network_part... Parts>
struct architecture_of {
    static_assert(sizeof(T) == 0, "neurite: list one nn::input and then one or more layers, as in "
                                  "nn::network<float, nn::input<8>, nn::dense<5, act::tanh>, nn::dense<1>>");
    using type = architecture<T, input<1>, dense<1>>;
};

template <scalar T, input_layer Input, block... Blocks>
    requires(std::tuple_size_v<typename sequence<Blocks...>::contents::layers> > 0)
struct architecture_of<T, Input, Blocks...> {
    using type = architecture<T, Input, Blocks...>;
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
    bool same = false;
    if constexpr (std::same_as<decltype(A::wires), decltype(B::wires)>) {
        same = A::wires == B::wires;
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

/// Stops the build, once, where a second derivative is asked of a network that is made of straight pieces.
template <class Architecture>
constexpr void require_second_derivative() {
    static_assert(!Architecture::has_kinks, "neurite: ReLU and its like have kinks and no second derivative, so use a "
                                            "smooth activation such as act::tanh, act::sine or act::softplus");
}

} // namespace detail
} // namespace neurite
