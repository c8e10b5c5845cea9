#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/architecture.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>

namespace neurite::detail {

/// One sample, forward and back through the layers, in an array that the caller lends. The parameters must be followed
/// by `padding` readable elements.
template <class Architecture, pack V = simd::widest<typename Architecture::value_type>>
class sample_pass {
    using T = simd::element<V>;
    static constexpr std::size_t depth = Architecture::depth;

public:
    /// The elements needed to go forward: a plane, which holds every level.
    static constexpr std::size_t forward_size(const Architecture& shape) {
        return shape.template units_below<depth + 1, padding>();
    }

    /// The elements needed to go back too: planes of outputs, slopes and deltas, and the kernels' spare array.
    static constexpr std::size_t backward_size(const Architecture& shape) {
        std::size_t spare = 0;
        for_each_index<depth>(
            [&](auto i) { spare = std::max<std::size_t>(spare, shape.template sample_kernel<i, V>().spare_size()); });
        return (3 * forward_size(shape)) + spare;
    }

    sample_pass(const Architecture& shape, T* memory) : m_shape{shape}, m_memory{memory} {}

    /// Room for a sample that has to be converted.
    [[nodiscard]] T* input() const { return at<0>(outputs); }
    [[nodiscard]] T* output() const { return at<depth>(outputs); }
    /// The gradient by the outputs, which `backward` starts from.
    [[nodiscard]] T* output_gradient() const { return at<depth>(deltas); }
    /// The gradient by the inputs, after `backward<true>`.
    [[nodiscard]] const T* input_gradient() const { return at<0>(deltas); }

    template <bool KeepSlopes>
    NEURITE_INLINE void forward(const T* w, const T* x) const {
        // A long sample is read too slowly for the processor to see a stream in it.
        for (std::size_t k = padding, end = m_shape.inputs(); k < end; k += padding) {
            NEURITE_PREFETCH(x + k);
        }
        for_each_index<depth>([&](auto i) NEURITE_LAMBDA {
            using f = typename Architecture::template activation_at<i>;
            T* const y = at<i + 1>(outputs);
            T* const slope = KeepSlopes ? at<i + 1>(slopes) : nullptr;
            const auto finish = [=]<pack P>(std::size_t j, P z) NEURITE_LAMBDA {
                const P value = f::value(z);
                simd::store<P>(y + j, value);
                if constexpr (KeepSlopes) {
                    simd::store<P>(slope + j, slope_of<f>(z, value));
                }
            };
            m_shape.template sample_kernel<i, V>().forward(w + m_shape.template offset<i>(),
                                                           i == 0 ? x : at<i>(outputs), y, finish);
        });
    }

    /// After `forward<true>`, calls `visit(k, gradient, decays)` for each pack of parameters, which it may change.
    template <bool ToInputs, class Visit>
    NEURITE_INLINE void backward(const T* w, const T* x, Visit visit) const {
        for_each_index<depth>([&](auto from_top) NEURITE_LAMBDA {
            constexpr std::size_t i = depth - 1 - from_top;
            T* const dz = at<i + 1>(deltas);
            if constexpr (!std::same_as<typename Architecture::template activation_at<i>, act::linear>) {
                const T* const slope = at<i + 1>(slopes);
                simd::for_each_pack<V>(m_shape.template width<i + 1>(),
                                       [=]<pack P>(std::type_identity<P>, std::size_t j) NEURITE_LAMBDA {
                                           simd::store<P>(dz + j, simd::load<P>(dz + j) * simd::load<P>(slope + j));
                                       });
            }
            const std::size_t first = m_shape.template offset<i>();
            m_shape.template sample_kernel<i, V>().template backward<(i > 0 || ToInputs)>(
                w + first, i == 0 ? x : at<i>(outputs), dz, at<i>(deltas), at<0>(spare),
                [=](std::size_t k, auto gradient, auto is_weight) NEURITE_LAMBDA {
                    constexpr decaying_blocks decays = decay_of<typename Architecture::template layer_at<i>>;
                    visit(first + k, gradient,
                          std::bool_constant<(decltype(is_weight)::value ? decays.weights : decays.biases)>{});
                });
        });
    }

private:
    enum plane : unsigned char { outputs, slopes, deltas, spare };

    template <std::size_t Level>
    [[nodiscard]] NEURITE_INLINE T* at(plane which) const {
        return m_memory + (which * forward_size(m_shape)) + m_shape.template units_below<Level, padding>();
    }

    const Architecture& m_shape;
    T* m_memory;
};

/// Calls `f` with room for a sample pass: on the stack for static widths, and for dynamic ones that are small.
template <bool Backward, class Architecture, class F>
NEURITE_INLINE auto with_sample_pass(const Architecture& shape, F f) {
    using T = typename Architecture::value_type;
    using pass = sample_pass<Architecture>;
    constexpr auto size = Backward ? pass::backward_size : pass::forward_size;
    if constexpr (Architecture::is_static) {
        alignas(alignment) std::array<T, size(Architecture{})> memory;
        return f(pass{shape, memory.data()});
    } else {
        alignas(alignment) std::array<T, 8192 / sizeof(T)> on_stack;
        buffer<T> on_heap;
        if (size(shape) > on_stack.size()) {
            on_heap = buffer<T>{size(shape), uninitialised{}};
        }
        return f(pass{shape, on_heap.size() == 0 ? on_stack.data() : on_heap.data()});
    }
}

} // namespace neurite::detail
