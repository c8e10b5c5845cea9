#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/dense_sample.hpp>
#include <neurite/kernel/dispatch.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/architecture.hpp>
#include <neurite/network/layer_set.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>

namespace neurite::detail::inline NEURITE_TARGET {

/// One sample, forward and back through the layers, in an array that the caller lends. The parameters must be followed
/// by `padding` readable elements. The array's layout is the same for every V.
template <class Architecture, pack V = simd::widest<typename Architecture::value_type>>
class sample_pass {
    using T = simd::element<V>;
    static constexpr std::size_t depth = Architecture::depth;
    static constexpr const auto& wires = Architecture::wires;

public:
    /// The elements needed to go forward: a plane, which holds every level.
    static constexpr std::size_t forward_size(const Architecture& shape) {
        return shape.template units_below<Architecture::levels, padding>();
    }

    /// The elements needed to go back too: the other planes, and the kernels' spare array.
    static constexpr std::size_t backward_size(const Architecture& shape) {
        std::size_t most = 0;
        for_each_index<depth>([&](auto i) {
            const std::size_t size = shape.template sample_kernel<i, V>().spare_size();
            most = size > most ? size : most;
        });
        return (spare * forward_size(shape)) + most;
    }

    sample_pass(const Architecture& shape, T* memory) : m_shape{shape}, m_memory{memory} {}

    /// Runs `f(pass)` as a kernel, with a pass on this one's memory and the widest packs that this process uses.
    template <class F>
    NEURITE_INLINE void dispatch(F f) const {
        simd::dispatch<T>([f, shape = &m_shape, memory = m_memory]<pack W>(std::type_identity<W>)
                              NEURITE_LAMBDA { f(sample_pass<Architecture, W>{*shape, memory}); });
    }

    /// Calls `f(pass)`. Static widths are inlined, unless there are wider vectors to choose and the network is large
    /// enough for them to pay for a call.
    template <class F>
    NEURITE_FLAT NEURITE_INLINE void run(F f) const {
        if constexpr (is_inlined()) {
            f(*this);
        } else {
            dispatch(f);
        }
    }

    /// Room for a sample that has to be converted.
    [[nodiscard]] T* input() const { return at<0>(outputs); }
    [[nodiscard]] T* output() const { return at<Architecture::output_level>(outputs); }
    /// The gradient by the outputs, which `backward` starts from.
    [[nodiscard]] T* output_gradient() const { return at<Architecture::output_level>(deltas); }
    /// The gradient by the inputs, after `backward<true>`.
    [[nodiscard]] const T* input_gradient() const { return at<0>(deltas); }

    template <bool KeepSlopes>
    NEURITE_INLINE void forward(const T* w, const T* x) const {
        // A long sample is read too slowly for the processor to see a stream in it.
        for (std::size_t k = padding, end = m_shape.inputs(); k < end; k += padding) {
            NEURITE_PREFETCH(x + k);
        }
        for_each_index<Architecture::levels - 1>([&](auto step) NEURITE_LAMBDA {
            constexpr std::size_t to = wires.order[step + 1];
            if constexpr (!wires.is_junction(to)) {
                forward_layer<to - 1, KeepSlopes>(w, x);
            }
            Architecture::template for_each_link_to<to>([&](auto k) NEURITE_LAMBDA {
                constexpr link each = wires.links[k];
                pass_on<each.adds>(level<each.from>(x) + each.first, m_shape.template link_count<k>(),
                                   at<to>(outputs) + m_shape.template link_place<k>());
            });
        });
    }

    /// After `forward<true>`, calls `visit(k, gradient, decays)` for each pack of parameters, which it may change. It
    /// leaves out the held layers, and goes no further down than the lowest of the others.
    template <bool ToInputs, class Visit, class Held = no_layers>
    NEURITE_INLINE void backward(const T* w, const T* x, Visit visit, Held held = {}) const {
        for_each_index<Architecture::levels>([&](auto from_top) NEURITE_LAMBDA {
            constexpr std::size_t here = wires.order[Architecture::levels - 1 - from_top];
            constexpr std::size_t behind = wires.layers_behind(here);
            if constexpr (ToInputs || behind > 0) {
                if (ToInputs || behind > held.first_absent()) {
                    gather_from_links<here>();
                    if constexpr (here > 0 && !wires.is_junction(here)) {
                        if constexpr (std::same_as<Held, layer_set>) {
                            if (held.contains(here - 1)) {
                                backward_layer<here - 1, ToInputs>(w, x, [](auto... /*unwanted*/) NEURITE_LAMBDA {});
                                return;
                            }
                        }
                        backward_layer<here - 1, ToInputs>(w, x, visit);
                    }
                }
            }
        });
    }

private:
    // The planes. `carried` holds the gradient by a layer's level as it is before the slopes, for a skip that ends
    // there. Until then it is room for a sum. A chain has none.
    static constexpr std::size_t outputs = 0;
    static constexpr std::size_t slopes = 1;
    static constexpr std::size_t deltas = 2;
    static constexpr std::size_t carried = 3;
    static constexpr std::size_t spare = Architecture::is_chain ? carried : carried + 1;

    static constexpr bool is_inlined() {
        constexpr std::size_t least_parameters_to_choose = 100;
        if constexpr (Architecture::is_static) {
            return NEURITE_DISPATCH == 0 || Architecture{}.size() < least_parameters_to_choose;
        } else {
            return false;
        }
    }

    template <std::size_t I, bool KeepSlopes>
    NEURITE_INLINE void forward_layer(const T* w, const T* x) const {
        using f = typename Architecture::template activation_at<I>;
        constexpr std::size_t source = wires.sources[I];
        T* const y = at<I + 1>(outputs);
        T* const slope = KeepSlopes ? at<I + 1>(slopes) : nullptr;
        const auto finish = [=]<pack P>(std::size_t j, P z) NEURITE_LAMBDA {
            const P value = value_of<f>(z);
            simd::store<P>(y + j, value);
            if constexpr (KeepSlopes) {
                simd::store<P>(slope + j, slope_of<f>(z, value));
            }
        };
        const auto layer = m_shape.template sample_kernel<I, V>();
        const T* const weights = w + m_shape.template offset<I>();
        constexpr kernel::sample_hints<(source > 0), KeepSlopes> hints;
        if constexpr (Architecture::declared[I + 1] != dynamic) {
            layer.forward(weights, level<source>(x), y, finish, hints);
        } else { // The kernel has a loop for each size of block, and each would hold copies of the activation.
            layer.forward(weights, level<source>(x), y, kernel::store_sums<T>{y}, hints);
            if constexpr (!std::same_as<f, act::linear>) {
                NEURITE_ROLLED
                for (std::size_t j = 0, end = m_shape.template width<I + 1>(); j < end; j += simd::lanes<V>) {
                    finish(j, simd::load<V>(y + j));
                }
            }
        }
    }

    /// The last layer that reads a level sets the gradient by it, and the others add to that.
    template <std::size_t I, bool ToInputs, class Visit>
    NEURITE_INLINE void backward_layer(const T* w, const T* x, const Visit& visit) const {
        constexpr std::size_t source = wires.sources[I];
        constexpr bool propagate = ToInputs || wires.layers_behind(source) > 0;
        constexpr bool adds = wires.readers(source, I + 1) < wires.readers(source);
        through_activation<I>();
        const std::size_t first = m_shape.template offset<I>();
        m_shape.template sample_kernel<I, V>().template backward<propagate>(
            w + first, level<source>(x), at<I + 1>(deltas), at<source>(adds ? carried : deltas), at<0>(spare),
            [=](std::size_t k, auto gradient, auto is_weight) NEURITE_LAMBDA {
                constexpr decaying_blocks decays = decay_of<typename Architecture::template layer_at<I>>;
                visit(first + k, gradient,
                      std::bool_constant<(decltype(is_weight)::value ? decays.weights : decays.biases)>{});
            });
        if constexpr (propagate && adds) {
            pass_on<true>(at<source>(carried), m_shape.template width<source>(), at<source>(deltas));
        }
    }

    /// Adds to the gradient by a level what comes back along the links that leave it.
    template <std::size_t Level>
    NEURITE_INLINE void gather_from_links() const {
        if constexpr (Level != Architecture::output_level && wires.readers(Level) == 0) {
            T* const sum = at<Level>(deltas);
            simd::for_each_pack<V>(m_shape.template width<Level>(),
                                   [=]<pack P>(std::type_identity<P>, std::size_t j)
                                       NEURITE_LAMBDA { simd::store<P>(sum + j, simd::splat<P>(0)); });
        }
        Architecture::template for_each_link_from<Level>([&](auto k) NEURITE_LAMBDA {
            constexpr link each = wires.links[k];
            constexpr std::size_t plane = wires.is_junction(each.to) ? deltas : carried;
            pass_on<true>(at<each.to>(plane) + m_shape.template link_place<k>(), m_shape.template link_count<k>(),
                          at<Level>(deltas) + each.first);
        });
    }

    /// Turns the gradient by layer I's outputs into that by its sums.
    template <std::size_t I>
    NEURITE_INLINE void through_activation() const {
        T* const dz = at<I + 1>(deltas);
        if constexpr (wires.is_linked_to(I + 1)) {
            pass_on<false>(dz, m_shape.template width<I + 1>(), at<I + 1>(carried));
        }
        if constexpr (!std::same_as<typename Architecture::template activation_at<I>, act::linear>) {
            const T* const slope = at<I + 1>(slopes);
            simd::for_each_pack<V>(m_shape.template width<I + 1>(),
                                   [=]<pack P>(std::type_identity<P>, std::size_t j) NEURITE_LAMBDA {
                                       simd::store<P>(dz + j, simd::load<P>(dz + j) * simd::load<P>(slope + j));
                                   });
        }
    }

    /// Copies some values, or adds them to what is there.
    template <bool Adds, extent Count>
    NEURITE_INLINE static void pass_on(const T* from, Count count, T* to) {
        simd::for_each_pack<V>(count, [=]<pack P>(std::type_identity<P>, std::size_t j) NEURITE_LAMBDA {
            simd::store<P>(to + j, Adds ? P(simd::load<P>(to + j) + simd::load<P>(from + j)) : simd::load<P>(from + j));
        });
    }

    /// A level's values, given the inputs x.
    template <std::size_t Level>
    [[nodiscard]] NEURITE_INLINE const T* level(const T* x) const {
        return Level == 0 ? x : at<Level>(outputs);
    }

    template <std::size_t Level>
    [[nodiscard]] NEURITE_INLINE T* at(std::size_t plane) const {
        return m_memory + (plane * forward_size(m_shape)) + m_shape.template units_below<Level, padding>();
    }

    const Architecture& m_shape;
    T* m_memory;
};

/// The most stack that a pass takes for static widths, and what it always takes for dynamic ones.
inline constexpr std::size_t most_static_stack = 65536;
inline constexpr std::size_t dynamic_stack = 8192;

/// Calls `f` with a sample pass, whose memory is on the stack unless it is large.
template <bool Backward, class Architecture, class F>
NEURITE_INLINE auto with_sample_pass(const Architecture& shape, F f) {
    using T = typename Architecture::value_type;
    using pass = sample_pass<Architecture>;
    constexpr auto size = Backward ? pass::backward_size : pass::forward_size;
    if constexpr (!Architecture::is_static) {
        alignas(alignment) std::array<T, dynamic_stack / sizeof(T)> on_stack;
        buffer<T> on_heap;
        T* memory = on_stack.data();
        if (size(shape) > on_stack.size()) [[unlikely]] {
            on_heap = buffer<T>{size(shape), uninitialised{}};
            memory = on_heap.data();
        }
        return f(pass{shape, memory});
    } else if constexpr (size(Architecture{}) <= most_static_stack / sizeof(T)) {
        alignas(alignment) std::array<T, size(Architecture{})> on_stack;
        return f(pass{shape, on_stack.data()});
    } else {
        buffer<T> on_heap{size(shape), uninitialised{}};
        return f(pass{shape, on_heap.data()});
    }
}

} // namespace neurite::detail::inline NEURITE_TARGET
