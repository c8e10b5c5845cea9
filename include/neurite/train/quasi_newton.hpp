#pragma once

// Nocedal and Wright (2006), "Numerical Optimization", algorithms 7.4 and 7.5.

#include <neurite/base/buffer.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/train/line_search.hpp>
#include <neurite/train/trainer.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace neurite::detail::inline NEURITE_TARGET {

/// A point w that only ever moves downhill, with its value, its gradient g, and what its last few moves showed of the
/// curvature.
template <objective_function F>
class quasi_newton {
    using T = typename F::value_type;
    using real = wide<T>;

public:
    quasi_newton(F& f, std::span<T> w, std::size_t memory)
        : m_f{&f}, m_w{w}, m_g{w.size()}, m_p{w.size()}, m_trial{w.size()}, m_trial_g{w.size()},
          m_moves(memory + 1, move{m_g, m_g}) {
        restart();
    }

    [[nodiscard]] double value() const { return m_value; }
    [[nodiscard]] std::span<const T> gradient() const { return m_g; }
    [[nodiscard]] bool remembers() const { return m_count > 0; }
    void forget() { m_count = 0; }

    /// For an objective that has changed a little.
    void refresh() { m_value = static_cast<double>(m_f->gradient(m_w, m_g)); }

    /// For one that has changed much.
    void restart() {
        refresh();
        forget();
    }

    /// s · y / y · y of the last move: the inverse of the curvature along it.
    [[nodiscard]] real inverse_curvature() { return ago(0).sy / kernel::dot(ago(0).y, ago(0).y); }

    /// Moves by -H g if that lowers the value. H is the BFGS update, by the moves remembered, of the inverse Hessian
    /// that `first_guess(q)` multiplies q by.
    template <std::invocable<std::span<T>> Guess>
    bool try_step(Guess first_guess) {
        aim(first_guess);
        if constexpr (cheap_value<F>) {
            kernel::add(m_trial, m_w, real(1.0), m_p);
            const auto value = static_cast<double>(m_f->value(m_trial));
            m_lost = !is_finite(value);
            if (m_lost || value >= m_value) {
                return false;
            }
        }
        const line_point there = probe(1);
        m_lost = !is_finite(there.value + there.slope);
        return !m_lost && there.value < m_value && accept(there);
    }

    /// The same, with a search for the length.
    template <std::invocable<std::span<T>> Guess>
    bool search(Guess first_guess) {
        aim(first_guess);
        const line_point here{0, m_value, static_cast<double>(kernel::dot(m_g, m_p))};
        m_lost = false;
        const auto at = [&](double length) {
            const line_point there = probe(length);
            m_lost = kernel::same(m_trial, m_w) ? m_lost : !is_finite(there.value + there.slope);
            return there;
        };
        const auto found = here.slope < 0 ? wolfe_search(at, here) : std::nullopt;
        return found && accept(*found);
    }

    /// The end of an epoch. If it could not move, it has converged, unless even the least step was not finite.
    [[nodiscard]] step_result result(bool moved) const {
        const stop end = m_lost ? stop::diverged : stop::converged;
        return reached(static_cast<real>(m_value), kernel::norm(m_g), moved ? std::nullopt : std::optional{end});
    }

private:
    struct move {
        buffer<T> s; ///< the change in w
        buffer<T> y; ///< the change in g
        real sy{};
        real alpha{};
    };

    move& ago(std::size_t k) { return m_moves[(m_newest + m_moves.size() - k) % m_moves.size()]; }

    /// The two-loop recursion.
    template <class Guess>
    void aim(Guess first_guess) {
        kernel::scale(m_p, real(-1.0), m_g);
        for (std::size_t k = 0; k < m_count; ++k) {
            move& past = ago(k);
            past.alpha = kernel::dot(past.s, m_p) / past.sy;
            kernel::add(m_p, m_p, -past.alpha, past.y);
        }
        first_guess(std::span<T>{m_p});
        for (std::size_t k = m_count; k > 0; --k) {
            const move& past = ago(k - 1);
            kernel::add(m_p, m_p, past.alpha - (kernel::dot(past.y, m_p) / past.sy), past.s);
        }
    }

    line_point probe(double length) {
        kernel::add(m_trial, m_w, static_cast<real>(length), m_p);
        const auto value = static_cast<double>(m_f->gradient(m_trial, m_trial_g));
        return {length, value, static_cast<double>(kernel::dot(m_trial_g, m_p))};
    }

    bool accept(const line_point& there) {
        move& next = ago(m_moves.size() - 1); // The one that is never in use.
        kernel::add(next.s, m_trial, real(-1.0), m_w);
        kernel::add(next.y, m_trial_g, real(-1.0), m_g);
        next.sy = kernel::dot(next.s, next.y);
        if (real(0.0) < next.sy) {
            m_newest = (m_newest + 1) % m_moves.size();
            m_count = std::min<std::size_t>(m_count + 1, m_moves.size() - 1);
        }
        kernel::copy(m_w, m_trial);
        m_g.swap(m_trial_g);
        m_value = there.value;
        return true;
    }

    F* m_f;
    std::span<T> m_w;
    buffer<T> m_g;
    buffer<T> m_p;
    buffer<T> m_trial;
    buffer<T> m_trial_g;
    std::vector<move> m_moves;
    std::size_t m_newest = 0;
    std::size_t m_count = 0;
    double m_value = 0;
    bool m_lost = false;
};

} // namespace neurite::detail::inline NEURITE_TARGET
