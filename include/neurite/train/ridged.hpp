#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/train/gauss_newton.hpp>
#include <neurite/train/parameter_runs.hpp>
#include <neurite/train/starting_point.hpp>
#include <neurite/train/trainer.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

namespace neurite::detail::inline NEURITE_TARGET {

/// An objective that can say how its residuals curve along a step.
template <class F>
concept curving_objective = requires(F& f, weights_of<F> w) { f.gradient_of_curving(w, w, w, w); };

/// f + ridge · Σ (w - anchor)², and its curvature, as a function of the parameters that are not held.
template <objective_function F>
class ridged {
    using T = typename F::value_type;

public:
    using value_type = T;
    static constexpr bool has_cheap_value = cheap_value<F>;

    parameter_runs<F> runs;
    gauss_newton<F> curvature;
    double ridge = 0;

    /// The held parameters keep the values that they have in `all`.
    ridged(F& f, std::span<const T> all)
        : runs{f, all.size()}, curvature{f, runs.free_count()}, m_f{&f}, m_size{runs.free_count()}, m_all{all},
          m_gradient{all.size()}, m_anchor{runs.anchor().empty() ? buffer<T>{} : free_part(runs.anchor())} {}

    [[nodiscard]] buffer<T> free_part(std::span<const T> all) const {
        buffer<T> part{m_size};
        gather(all, part);
        return part;
    }

    /// All the parameters, given the free ones. They last until the next call of any member.
    std::span<const T> with_held(std::span<const T> w) {
        runs.for_each_free([&](std::size_t among_all, std::size_t among_free, std::size_t count) {
            std::copy_n(w.data() + among_free, count, m_all.data() + among_all);
        });
        return m_all;
    }

    [[nodiscard]] double squares(std::span<const T> w) const {
        double sum = 0;
        runs.for_each_in_prior(
            [&](std::size_t first, std::size_t count) { sum += squared_deviation<T>(w, m_anchor, first, count); });
        return sum;
    }

    double value(std::span<const T> w) { return m_f->value(with_held(w)) + (ridge * squares(w)); }

    double gradient(std::span<const T> w, std::span<T> g) {
        const double plain = m_f->gradient(with_held(w), m_gradient);
        gather(m_gradient, g);
        if (ridge == 0) {
            return plain;
        }
        runs.for_each_in_prior(
            [&](std::size_t first, std::size_t count) { add_deviation<T>(g, 2 * ridge, w, m_anchor, first, count); });
        return plain + (ridge * squares(w));
    }

    /// Sets g to 2 / N times Jᵀ r″, where r″ is the residuals' second derivative along v, from a central difference.
    void gradient_of_curving(std::span<const T> w, std::span<const T> v, std::span<T> g) {
        constexpr double reach = 0.5; // Late in training, a shorter one leaves mostly rounding errors.
        for (const double side : {reach, -reach}) {
            kernel::add(g, w, side, v);
            kernel::copy(side > 0 ? m_ahead : m_behind, with_held(g));
        }
        m_f->gradient_of_curving(with_held(w), m_ahead, m_behind, m_gradient);
        gather(m_gradient, g);
        kernel::scale(g, 1 / (reach * reach), g);
    }

private:
    void gather(std::span<const T> all, std::span<T> part) const {
        runs.for_each_free([&](std::size_t among_all, std::size_t among_free, std::size_t count) {
            std::copy_n(all.data() + among_all, count, part.data() + among_free);
        });
    }

    F* m_f;
    std::size_t m_size;
    buffer<T> m_all;
    buffer<T> m_gradient;
    buffer<T> m_anchor;
    buffer<T> m_ahead{curving_objective<F> ? m_all.size() : 0};
    buffer<T> m_behind{m_ahead.size()};
};

} // namespace neurite::detail::inline NEURITE_TARGET
