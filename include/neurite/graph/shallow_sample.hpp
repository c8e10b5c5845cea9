#pragma once

// One raw sample through the classic small model, a layer of tanh units and one linear output, as one kernel. The
// interpreter spends longer on finding its way among the steps than such a model does on its arithmetic.

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/sample_coder.hpp>
#include <neurite/kernel/dispatch.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/shallow_pass.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>

namespace neurite::detail::graphs::inline NEURITE_TARGET {

template <machine_float T>
class shallow_sample {
public:
    /// It is left empty unless the graph is of that kind.
    NEURITE_COLD explicit shallow_sample(const graph_definition& function) {
        if (function.last() != 3 || function.operations[1].from[0] != 1 || function.operations[2].from[0] != 2) {
            return;
        }
        const auto* const hidden = function.operations[0].as<op::dense>();
        const auto* const f = function.operations[1].as<op::activation>();
        const auto* const top = function.operations[2].as<op::dense>();
        if (hidden == nullptr || f == nullptr || top == nullptr || !is_builtin<act::tanh>(*f) || f->gain != 1 ||
            !is_small_and_shallow(function.inputs, hidden->units, top->units)) {
            return;
        }
        m_bare = function.columns.empty() && !function.head;
        m_inputs = function.inputs;
        m_units = hidden->units;
        m_rows = buffer<T>{(first_input + round_up<block>(m_inputs)) * stride};
        // The spare lanes repeat the first unit, with no weight in the output: zeros would make NaN of an infinity.
        for (std::size_t j = 0; j < stride; ++j) {
            const std::size_t unit = j < m_units ? j : 0;
            m_rows[j] = static_cast<T>(hidden->biases.empty() ? 0 : hidden->biases[unit]);
            m_rows[stride + j] = static_cast<T>(j < m_units ? top->weights[j] : 0);
            for (std::size_t i = 0; i < m_inputs; ++i) {
                m_rows[((first_input + i) * stride) + j] = static_cast<T>(hidden->weights[(i * m_units) + unit]);
            }
        }
        m_rows[2 * stride] = static_cast<T>(top->biases.empty() ? 0 : top->biases[0]);
    }

    [[nodiscard]] bool empty() const { return m_units == 0; }

    /// Units that half of a 64-byte vector covers take the narrower one, whose lanes are sooner summed.
    NEURITE_INLINE void run(simd::level level, const sample_coder& coder, const double* raw, double* y) const {
        const auto with = [&]<pack V>(std::type_identity<V>) NEURITE_LAMBDA {
            m_bare ? run_kernel<V, true>(coder, raw, y) : run_kernel<V, false>(coder, raw, y);
        };
        simd::with_widest<T>(level, [&]<pack V>(std::type_identity<V> widest) NEURITE_LAMBDA {
            using narrower = std::conditional_t<sizeof(V) == alignment, simd::half<V>, V>;
            m_units <= simd::lanes<narrower> ? with(std::type_identity<narrower>{}) : with(widest);
        });
    }

private:
    /// A graph with no columns and no head has a kernel of its own, which calls nothing and so saves no registers.
    template <pack V, bool Bare>
    NEURITE_INLINE void run_kernel(const sample_coder& given, const double* sample, double* result) const {
        const auto kernel = [](const shallow_sample* self, const sample_coder* coder, const double* raw, double* y)
                                NEURITE_LAMBDA {
                                    using doubles = simd::widest<double, simd::set_of<V>>;
                                    std::array<T, most_shallow_inputs + block> x;
                                    std::fill_n(&x[self->m_inputs], block, T{0});
                                    if constexpr (Bare) {
                                        convert_in<doubles>(raw, self->m_inputs, x.data());
                                        *y = self->template output<V>(x.data());
                                    } else if (coder->encode<doubles>(raw, self->m_inputs, x.data())) [[likely]] {
                                        const T last = self->template output<V>(x.data());
                                        coder->decode(&last, fixed<1>{}, y);
                                    } else {
                                        sample_coder::refuse(1, y);
                                    }
                                };
        simd::run<V>(kernel, this, &given, sample, result);
    }

    template <pack V>
    NEURITE_INLINE T output(const T* x) const {
        V total = simd::load<V>(m_rows.data() + (2 * stride));
        std::size_t j = 0;
        NEURITE_ROLLED
        do {
            const T* const w = m_rows.data() + j;
            std::array sums{simd::load<V>(w), simd::splat<V>(0)};
            std::size_t i = 0;
            NEURITE_ROLLED
            do {
                NEURITE_UNROLL
                for (std::size_t k = 0; k < block; ++k) {
                    const V weights = simd::load<V>(w + ((first_input + i + k) * stride));
                    sums[k % 2] = simd::fma(V(x[i + k]), weights, sums[k % 2]);
                }
                i += block;
            } while (i < m_inputs);
            total = simd::fma(act::tanh::value<V>(sums[0] + sums[1]), simd::load<V>(w + stride), total);
            j += simd::lanes<V>;
        } while (j < m_units);
        return simd::sum(total);
    }

    static constexpr std::size_t stride = most_shallow_units;
    static constexpr std::size_t first_input = 3;
    /// The inputs are taken so many at a time, with zeros after the last.
    static constexpr std::size_t block = 4;

    /// Aligned rows: the units' biases, the output's weights, its bias and zeros, and then each input's weights.
    buffer<T> m_rows;
    std::size_t m_inputs = 0;
    std::size_t m_units = 0;
    bool m_bare = false;
};

} // namespace neurite::detail::graphs::inline NEURITE_TARGET
