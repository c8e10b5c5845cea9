#pragma once

// JᵀJ, where J has the derivatives of a sum of squares' errors by its parameters.

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/tile_pass.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/tensor.hpp>
#include <neurite/train/objective.hpp>
#include <neurite/train/trainer.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace neurite {

/// The mean of the squares of some errors of your own. `f(w, e, j)` sets the errors e at w, and j to their derivatives
/// by w, with a row for each error.
template <machine_float T, std::invocable<std::span<const T>, std::span<T>, matrix<T>&> F>
class residuals {
public:
    using value_type = T;

    /// `start` gives the number of parameters.
    /// @throws error if there are no errors.
    residuals(std::size_t errors, std::span<const T> start, F f)
        : m_f{std::move(f)}, m_e{errors}, m_j{detail::make_matrix<T>(errors, start.size())}, m_turned{m_j.size()} {
        detail::require(errors > 0, "there must be at least one residual");
        m_j.fill(0);
    }

    /// The number of errors.
    [[nodiscard]] std::size_t errors() const { return m_e.size(); }

    /// The mean of their squares at w.
    double value(std::span<const T> w) {
        detail::require(w.size() * errors() == m_turned.size(), "these residuals are of ", m_turned.size() / errors(),
                        " parameters, but there are ", w.size());
        m_f(w, std::span<T>{m_e}, m_j);
        detail::require(m_j.shape()[0] == errors() && m_j.shape()[1] == w.size(),
                        "the derivatives must keep their shape");
        return kernel::dot(m_e, m_e) / static_cast<double>(errors());
    }

    /// Sets g to the gradient of that mean, and returns the mean.
    double gradient(std::span<const T> w, std::span<T> g) {
        const double mean = value(w);
        for (std::size_t k = 0; k < g.size(); ++k) {
            T* const column = m_turned.data() + (k * errors());
            for (std::size_t row = 0; row < errors(); ++row) {
                column[row] = m_j(row, k);
            }
            g[k] = static_cast<T>(2 * kernel::dot(column, m_e.data(), errors()) / static_cast<double>(errors()));
        }
        return mean;
    }

    /// Adds JᵀJ to a.
    void add_gram(std::span<const T> w, std::span<T> spare, std::span<T> a) {
        gradient(w, spare);
        blas::add_gram(a.data(), w.size(), m_turned.data(), errors(), errors());
    }

private:
    F m_f;
    detail::buffer<T> m_e;
    matrix<T> m_j;
    detail::buffer<T> m_turned;
};

template <kernel::vector W, class F>
residuals(std::size_t, const W&, F) -> residuals<kernel::scalar_of<W>, F>;

namespace detail {

/// How many of an objective's parameters are not held.
template <objective_function F>
std::size_t free_parameters([[maybe_unused]] const F& f, [[maybe_unused]] std::size_t all) {
    if constexpr (network_objective<F>) {
        return f.shape().template free_offset<F::network_type::depth>(f.start().held());
    } else {
        return all;
    }
}

/// Sets a to half the Gauss-Newton Hessian of `errors()` times an objective, at all the parameters w. Its rows, and the
/// runs of the prior, count only the free parameters: those that are not held.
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

    /// Calls `f(first, count)` for each run of the parameters that Bayesian training draws to zero: here all.
    template <class Visit>
    void for_each_prior_run(Visit visit) const {
        visit(0, m_spare.size());
    }

    /// Calls `f(first among all, first among the free, count)` for each run of free parameters.
    template <class Visit>
    void for_each_free_run(Visit visit) const {
        visit(0, 0, m_spare.size());
    }

    /// What the prior draws all the parameters to. It is empty for zeros.
    static std::span<const T> anchor() { return {}; }

    /// Replaces some numbers by those of the first process.
    template <class Number>
    static void share(std::span<Number> /*numbers*/) {}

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
        for_each_decayed_run(false, [&](std::size_t first, std::size_t count) {
            for (std::size_t k = first; k < first + count; ++k) {
                a[k * (m_size + 1)] += static_cast<T>(errors() * m_f->weight_decay());
            }
        });
    }

    /// What weight decay acts on, and the biases of those hidden layers, which on noisy rows lowers the error further.
    template <class Visit>
    void for_each_prior_run(Visit visit) const {
        for_each_decayed_run(true, visit);
    }

    template <class Visit>
    void for_each_free_run(Visit visit) const {
        std::size_t next = 0;
        m_f->shape().for_each_block(
            [&](std::size_t first, std::size_t count, bool /*decays*/) {
                visit(first, next, count);
                next += count;
            },
            m_f->start().held());
    }

    [[nodiscard]] std::span<const T> anchor() const { return m_f->start().anchor(); }

    template <class Number>
    void share(std::span<Number> numbers) const {
        m_f->executor().share(numbers);
    }

private:
    struct worker {
        typename F::pass_type pass;
        buffer<T> j;
        buffer<T> sum;
    };

    /// Calls `visit(first, count)`, among the free parameters, for what weight decay acts on and then, if asked, for
    /// the biases of those hidden layers.
    template <class Visit>
    void for_each_decayed_run(bool hidden_biases, Visit visit) const {
        using architecture = typename F::network_type::architecture;
        const architecture& shape = m_f->shape();
        const layer_set held = m_f->start().held();
        std::size_t next = 0;
        shape.for_each_block(
            [&](std::size_t /*first*/, std::size_t count, bool decays) {
                if (decays) {
                    visit(next, count);
                }
                next += count;
            },
            held);
        for_each_index<architecture::depth>([&](auto i) {
            constexpr decaying_blocks decays = decay_of<typename architecture::template layer_at<i>>;
            if (hidden_biases && architecture::template is_hidden<i> && decays.weights && !decays.biases &&
                !held.contains(i)) {
                visit(shape.template free_offset<i>(held) + shape.template weight_count<i>(),
                      shape.template bias_count<i>());
            }
        });
    }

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

} // namespace detail
} // namespace neurite
