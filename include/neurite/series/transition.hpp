#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/network.hpp>
#include <neurite/network/sample_pass.hpp>

#include <algorithm>
#include <cstddef>

namespace neurite {

/// The linear part of a dynamic model.
template <scalar T>
using bypass_network = network<T, input<dynamic>, dense<dynamic>>;

namespace detail::series {

/// A network's pass over one sample, in memory of its own.
template <any_network Net>
class owned_pass {
    using T = typename Net::value_type;
    using pass = sample_pass<typename Net::architecture>;

public:
    explicit owned_pass(const Net& net) : m_shape{net.shape()}, m_memory{pass::backward_size(m_shape)} {}

    /// Adds the outputs at x to y.
    NEURITE_KERNEL void add_outputs(const T* w, const T* x, T* y) {
        const pass through{m_shape, m_memory.data()};
        through.template forward<false>(w, x);
        add(through.output(), m_shape.outputs(), y);
    }

    /// What `add_gradients` needs first, unless every unit is linear.
    NEURITE_KERNEL void keep_slopes(const T* w, const T* x) {
        const pass through{m_shape, m_memory.data()};
        through.template forward<true>(w, x);
    }

    /// Given the gradient dy by the outputs, adds those by the inputs and by the parameters to dx and dw.
    NEURITE_KERNEL void add_gradients(const T* w, const T* x, const T* dy, T* dx, T* dw) {
        const pass through{m_shape, m_memory.data()};
        std::copy_n(dy, std::size_t{m_shape.outputs()}, through.output_gradient());
        through.template backward<true>(w, x, [dw]<pack V>(std::size_t k, V gradient, auto) NEURITE_LAMBDA {
            simd::store<V>(dw + k, simd::load<V>(dw + k) + gradient);
        });
        add(through.input_gradient(), m_shape.inputs(), dx);
    }

private:
    static void add(const T* from, std::size_t count, T* to) {
        for (std::size_t k = 0; k < count; ++k) {
            to[k] += from[k];
        }
    }

    typename Net::architecture m_shape;
    buffer<T> m_memory;
};

/// Which parts of a model count. Those left out are taken to give zero.
struct model_parts {
    bool network = true;
    bool bypass = true;
};

/// One step of a dynamic model, v = network(z) + bypass(z), and its derivatives. The parameters w are the network's and
/// then the bypass's, followed by `padding` elements.
template <any_network Net>
class transition {
    using T = typename Net::value_type;

public:
    transition(const Net& net, const bypass_network<T>& bypass, model_parts parts)
        : m_network{net}, m_bypass{bypass}, m_parts{parts}, m_split{net.size()}, m_regressors{bypass.inputs()},
          m_computed{bypass.outputs()} {}

    void forward(const T* w, const T* z, T* v) {
        std::fill_n(v, m_computed, T{0});
        if (m_parts.network) {
            m_network.add_outputs(w, z, v);
        }
        if (m_parts.bypass) {
            m_bypass.add_outputs(w + m_split, z, v);
        }
    }

    /// Finds the slopes of the network's units at z. The bypass has none.
    void prepare(const T* w, const T* z) {
        if (m_parts.network) {
            m_network.keep_slopes(w, z);
        }
    }

    /// After `prepare` at z, sets the gradient dz and adds to the gradient dw.
    void backward(const T* w, const T* z, const T* dv, T* dz, T* dw) {
        std::fill_n(dz, m_regressors, T{0});
        if (m_parts.network) {
            m_network.add_gradients(w, z, dv, dz, dw);
        }
        if (m_parts.bypass) {
            m_bypass.add_gradients(w + m_split, z, dv, dz, dw + m_split);
        }
    }

private:
    owned_pass<Net> m_network;
    owned_pass<bypass_network<T>> m_bypass;
    model_parts m_parts;
    std::size_t m_split;
    std::size_t m_regressors;
    std::size_t m_computed;
};

} // namespace detail::series
} // namespace neurite
