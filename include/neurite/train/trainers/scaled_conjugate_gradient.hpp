#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/train/trainer.hpp>

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>

namespace neurite {

/// Conjugate gradients with a trust region in place of a line search. It has no rate and no momentum, and an epoch is
/// one iteration. The steps and symbols are the paper's, except that g stands for its -r.
///
/// Møller (1993), "A scaled conjugate gradient algorithm for fast supervised learning".
struct scaled_conjugate_gradient {
    static constexpr const char* name = "scaled conjugate gradient";

    template <objective_function F>
    class run {
        using T = typename F::value_type;
        using real = wide<T>;

    public:
        run(F& f, std::span<T> w)
            : m_f{&f}, m_w{w}, m_g{w.size()}, m_p{w.size()}, m_trial{w.size()}, m_trial_g{w.size()},
              m_e{f.gradient(w, m_g)} {
            kernel::scale(m_p, real(-1.0), m_g);
        }

        /// It keeps its direction and its trust region.
        void refresh() {
            m_e = m_f->gradient(m_w, m_g);
            m_success = true;
            m_lambda_bar = zero;
        }

        step_result step() {
            const real p2 = kernel::dot(m_p, m_p);
            if (!detail::is_finite(p2) || !(zero < p2)) {
                return result();
            }
            if (m_success) { // The curvature along p, from a difference of gradients.
                const real h = sigma / math::sqrt(p2);
                try_step(h);
                kernel::add(m_trial_g, m_trial_g, real(-1.0), m_g);
                m_delta = kernel::dot(m_p, m_trial_g) / h;
                m_delta = detail::is_finite(m_delta) ? m_delta : zero;
            }
            m_delta = m_delta + ((m_lambda - m_lambda_bar) * p2); // Scale it,
            if (!(zero < m_delta)) {                              // and make it positive.
                m_lambda_bar = real(2.0) * (m_lambda - (m_delta / p2));
                m_delta = (m_lambda * p2) - m_delta;
                m_lambda = m_lambda_bar;
            }
            const real mu = -kernel::dot(m_p, m_g);
            const real e = try_step(mu / m_delta);
            if (!detail::is_finite(e + kernel::dot(m_trial_g, m_trial_g))) {
                return back_off(p2);
            }
            if (kernel::same(m_trial, m_w)) {
                return stall();
            }
            m_lost = 0;
            const real comparison = real(2.0) * m_delta * (m_e - e) / (mu * mu); // Δ: the fall, over the one foreseen.
            m_success = !(comparison < zero);
            m_lambda_bar = m_success ? zero : m_lambda;
            if (m_success) {
                accept(e, mu);
            }
            if (!(comparison < real(0.75))) {
                m_lambda = math::at_least<real>(m_lambda / real(4.0), real(least_lambda));
            } else if (comparison < real(0.25)) {
                m_lambda = m_lambda + (m_delta * (real(1.0) - math::at_least(comparison, real(worst_comparison))) / p2);
            }
            return result();
        }

    private:
        real try_step(real length) {
            kernel::add(m_trial, m_w, length, m_p);
            return m_f->gradient(m_trial, m_trial_g);
        }

        void accept(real e, real mu) {
            const bool restart = ++m_iteration % m_w.size() == 0;
            const real beta = restart ? zero : (kernel::dot(m_trial_g, m_trial_g) - kernel::dot(m_trial_g, m_g)) / mu;
            kernel::copy(m_w, m_trial);
            m_g.swap(m_trial_g);
            m_e = e;
            kernel::combine(m_p, real(-1.0), m_g, beta, m_p);
            m_steepest = restart;
        }

        /// The trial was not finite, which counts as a failure and shortens the step sixteenfold.
        step_result back_off(real p2) {
            m_success = false;
            m_lambda_bar = m_lambda;
            m_lambda = m_lambda + (real(15.0) * m_delta / p2);
            return result(++m_lost < most_lost ? std::nullopt : std::optional{stop::diverged});
        }

        /// The step is too short to change w. That is the end, unless the steepest direction is yet to be tried.
        step_result stall() {
            if (m_steepest) {
                return result(m_lost > 0 ? stop::diverged : stop::converged);
            }
            kernel::scale(m_p, real(-1.0), m_g);
            m_steepest = m_success = true;
            m_lambda = first_lambda;
            m_lambda_bar = zero;
            return result();
        }

        [[nodiscard]] step_result result(std::optional<stop> end = {}) const {
            return detail::reached(m_e, kernel::norm(m_g), end);
        }

        /// At zero λ could never grow again, and after one very bad trial it should not grow without bound.
        static constexpr double least_lambda = 1e-100;
        static constexpr double worst_comparison = -1e3;
        /// By then the step has shrunk by 1e36.
        static constexpr int most_lost = 30;
        inline static const real zero{0.0};
        inline static const real first_lambda{5e-7};
        /// A float needs the root of its rounding error, or the difference of gradients is noise.
        inline static const real sigma{std::same_as<T, float> ? 3.5e-4 : 5e-5};

        F* m_f;
        std::span<T> m_w;
        detail::buffer<T> m_g;
        detail::buffer<T> m_p;
        detail::buffer<T> m_trial;
        detail::buffer<T> m_trial_g;
        real m_e;
        real m_delta = zero;
        real m_lambda = first_lambda;
        real m_lambda_bar = zero;
        std::size_t m_iteration = 0;
        int m_lost = 0; // Trials in a row that were not finite.
        bool m_success = true;
        bool m_steepest = true;
    };

    template <objective_function F>
    static run<F> start(F& f, weights_of<F> w, seed /*order*/) {
        return {f, w};
    }
};

} // namespace neurite
