#pragma once

// JᵀJ, where J has the derivatives of a sum of squares' errors by its parameters.

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/tile_pass.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/train/objective.hpp>
#include <neurite/train/parameter_runs.hpp>
#include <neurite/train/trainer.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail {

/// Adds the weight decay's part to a, which is `errors` times half the Hessian by the free parameters.
template <layered_objective F, scalar T>
void add_decay(const F& f, std::size_t all, double errors, std::span<T> a) {
    const parameter_runs<F> runs{f, all};
    runs.for_each_decayed([&, size = runs.free_count()](std::size_t first, std::size_t count) {
        for (std::size_t k = first; k < first + count; ++k) {
            a[k * (size + 1)] += static_cast<T>(errors * f.weight_decay());
        }
    });
}

/// Sets a to half the Gauss-Newton Hessian of `errors()` times an objective, at all the parameters w. Its rows count
/// only the parameters that are not held.
template <objective_function F>
class gauss_newton {
    using T = typename F::value_type;

public:
    gauss_newton(F& f, std::size_t size) : m_f{&f}, m_spare{size} {}

    [[nodiscard]] double errors() const { return static_cast<double>(m_f->errors()); }

    void operator()(std::span<const T> w, std::span<T> a) {
        kernel::clear(a);
        m_f->add_gram(w, m_spare, a);
    }

private:
    F* m_f;
    buffer<T> m_spare;
};

/// A network's J is made a tile and an output at a time, so the memory does not grow with the rows. With row
/// weights, or a loss that is not squared error, the product is JᵀWJ, as in iteratively reweighted least squares.
template <objective_function F>
    requires network_objective<F>
class gauss_newton<F> {
    using T = typename F::value_type;
    static constexpr std::size_t rows = kernel::tile_rows;

public:
    gauss_newton(F& f, std::size_t size) : m_f{&f}, m_size{size} {
        while (m_workers.size() < f.workers()) {
            m_workers.push_back({{f.shape(), pass_kind::jacobian}, buffer<T>{size * rows}, buffer<T>{size * size}});
        }
    }

    [[nodiscard]] double errors() const { return m_f->total_weight() * static_cast<double>(m_f->shape().outputs()); }

    void operator()(std::span<const T> w, std::span<T> a) {
        const std::size_t outputs = m_f->shape().outputs();
        const auto add_tile = [&](std::size_t k, const tile<T>& examples) {
            auto& [pass, j, sum] = m_workers[k];
            pass.template forward<true>(w.data(), examples.inputs);
            for (std::size_t output = 0; output < outputs; ++output) {
                std::fill_n(pass.output_gradient(), outputs * rows, T{0});
                root_weights(pass.output(), examples, output, pass.output_gradient() + (output * rows));
                pass.row_gradients(w.data(), examples.inputs, j.data(), m_f->start().held());
                blas::add_gram(sum.data(), m_size, j.data(), examples.count, rows);
            }
        };
        const double mean_weight = m_f->total_weight() / static_cast<double>(m_f->rows());
        kernel::clear(a);
        m_f->for_each_tile([&](std::size_t k) { kernel::clear(m_workers[k].sum); }, add_tile,
                           [&](std::size_t k) { kernel::add(a, a, mean_weight, m_workers[k].sum); });
        m_f->executor().sum(a);
        add_decay(*m_f, w.size(), errors(), a);
    }

private:
    struct worker {
        typename F::pass_type pass;
        buffer<T> j;
        buffer<T> sum;
    };

    /// What each row of J is multiplied by for one output: the root of the row's weight times the loss's curvature.
    NEURITE_KERNEL void root_weights(const T* y, const tile<T>& examples, std::size_t output, T* roots) const {
        using V = simd::widest<T>;
        for (std::size_t row = 0; row < rows; row += simd::lanes<V>) {
            const std::size_t at = (output * rows) + row;
            V weight = m_f->loss().curvature(simd::load<V>(y + at), simd::load<V>(examples.targets + at));
            if (examples.weights != nullptr) {
                weight = weight * simd::load<V>(examples.weights + row);
            }
            simd::store<V>(roots + row, math::sqrt(weight));
        }
    }

    F* m_f;
    std::size_t m_size;
    std::vector<worker> m_workers;
};

} // namespace neurite::detail
