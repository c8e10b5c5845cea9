#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>

namespace neurite {

/// `f(w, e)` sets some errors e at w.
template <class F, class T>
concept gives_errors = std::invocable<F&, std::span<const T>, std::span<T>>;

/// `f(w, e, j)` also sets j to their derivatives by w, with a row for each error.
template <class F, class T>
concept gives_jacobian = std::invocable<F&, std::span<const T>, std::span<T>, matrix<T>&>;

/// The mean of the squares of some errors of your own. If f can be called both ways, it is asked for derivatives only
/// where they are needed. If it gives none, they are central differences.
template <machine_float T, class F>
    requires gives_errors<F, T> || gives_jacobian<F, T>
class residuals {
public:
    using value_type = T;
    /// @private
    static constexpr bool has_cheap_value = gives_errors<F, T>;

    /// `start` gives the number of parameters.
    /// @throws error if there are no errors.
    residuals(std::size_t errors, std::span<const T> start, F f)
        : m_f{std::move(f)}, m_e{errors}, m_j{detail::make_matrix<T>(errors, start.size())}, m_turned{m_j.size()},
          m_moved{start.size()} {
        detail::require(errors > 0, "there must be at least one residual");
        m_j.fill(0);
    }

    /// The number of errors.
    [[nodiscard]] std::size_t errors() const { return m_e.size(); }

    /// The mean of their squares at w.
    double value(std::span<const T> w) { return evaluate<!gives_errors<F, T>>(w); }

    /// Sets g to the gradient of that mean, and returns the mean.
    double gradient(std::span<const T> w, std::span<T> g) {
        const double mean = evaluate<true>(w);
        for (std::size_t k = 0; k < g.size(); ++k) {
            T* const column = m_turned.data() + (k * errors());
            if constexpr (gives_jacobian<F, T>) {
                for (std::size_t row = 0; row < errors(); ++row) {
                    column[row] = m_j(row, k);
                }
            } else {
                set_differences(w, k, {column, errors()});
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
    template <bool Derivatives>
    double evaluate(std::span<const T> w) {
        detail::require(w.size() == m_moved.size(), "these residuals are of ", m_moved.size(),
                        " parameters, but there are ", w.size());
        if constexpr (Derivatives && gives_jacobian<F, T>) {
            m_f(w, std::span<T>{m_e}, m_j);
            detail::require(m_j.shape()[0] == errors() && m_j.shape()[1] == w.size(),
                            "the derivatives must keep their shape");
        } else {
            m_f(w, std::span<T>{m_e});
        }
        return kernel::dot(m_e, m_e) / static_cast<double>(errors());
    }

    /// The step is the cube root of the rounding error, relative to the parameter, which balances the two errors.
    void set_differences(std::span<const T> w, std::size_t k, std::span<T> column) {
        const T step = std::cbrt(std::numeric_limits<T>::epsilon()) * (w[k] == 0 ? T{1} : std::abs(w[k]));
        const std::span<T> below{m_j.data(), errors()};
        kernel::copy(m_moved, w);
        m_moved[k] = w[k] + step;
        const T upper = m_moved[k];
        m_f(std::span<const T>{m_moved}, column);
        m_moved[k] = w[k] - step;
        m_f(std::span<const T>{m_moved}, below);
        for (std::size_t row = 0; row < errors(); ++row) {
            column[row] = (column[row] - below[row]) / (upper - m_moved[k]);
        }
    }

    F m_f;
    detail::buffer<T> m_e;
    matrix<T> m_j;
    detail::buffer<T> m_turned;
    detail::buffer<T> m_moved;
};

template <kernel::vector W, class F>
residuals(std::size_t, const W&, F) -> residuals<kernel::scalar_of<W>, F>;

} // namespace neurite
