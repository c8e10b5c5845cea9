#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/losses.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/train/gauss_newton.hpp>
#include <neurite/train/quasi_newton.hpp>
#include <neurite/train/trainer.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>

namespace neurite {

/// Solves (JᵀJ + μ I) Δw = Jᵀe in each epoch. μ falls tenfold after a step that lowers the loss, and rises tenfold
/// until one does. The factor of that matrix costs as much as dozens of gradients, so it is then used again, as
/// L-BFGS's first guess at the Hessian, for some cheap steps more.
///
/// Hagan and Menhaj (1994), "Training feedforward networks with the Marquardt algorithm". Foresee and Hagan (1997),
/// "Gauss-Newton approximation to Bayesian learning".
struct levenberg_marquardt {
    /// μ at the start.
    double damping = 1e-3;
    /// Adds (α / β) Σ w² to Σ e², and estimates α and β from the evidence after each epoch.
    bool bayesian = false;
    /// The most cheap steps in an epoch. 0 gives the paper's algorithm.
    std::size_t refinements = 20;

    static constexpr const char* name = "Levenberg-Marquardt";
    static constexpr std::size_t max_parameters = 4096;

    template <any_network Net, loss_function Loss>
    static constexpr bool accepts = Net::architecture::is_differentiable && machine_float<typename Net::value_type> &&
                                    std::same_as<Loss, squared_error>;

    template <any_network Net, loss_function Loss>
    static constexpr void refuse() {
        detail::require_gradient<typename Net::architecture>();
        static_assert(!Net::architecture::is_differentiable || accepts<Net, Loss>,
                      "neurite: Levenberg-Marquardt takes squared error in float or double, so use nn::lbfgs for this");
    }

    /// f + ridge · Σ w².
    template <objective_function F>
    struct ridged {
        using value_type = typename F::value_type;

        F& f;
        double ridge = 0;

        double value(std::span<const value_type> w) { return f.value(w) + (ridge * kernel::dot(w, w)); }
        double gradient(std::span<const value_type> w, std::span<value_type> g) {
            const double plain = f.gradient(w, g);
            kernel::add(g, g, 2 * ridge, w);
            return plain + (ridge * kernel::dot(w, w));
        }
    };

    template <objective_function F>
    class run {
        using T = typename F::value_type;

    public:
        run(const levenberg_marquardt& settings, F& f, std::span<T> w)
            : m_f{f}, m_w{w}, m_curvature{f, w.size()}, m_point{m_f, w, memory}, m_jj{w.size() * w.size()},
              m_factor{m_jj}, m_mu{settings.damping}, m_refinements{settings.refinements},
              m_bayesian{settings.bayesian} {
            if (m_bayesian) { // With no penalty the first epoch could fit the noise, and leave none to be seen.
                m_f.ridge = 0.01 / m_curvature.errors();
                m_point.restart();
            }
        }

        step_result step() {
            const blas::one_thread calm;
            m_curvature(m_w, m_jj);
            if (m_bayesian && std::exchange(m_begun, true)) { // The starting weights say nothing of the noise.
                weigh_evidence();
            }
            const auto solve = [&](std::span<T> q) { // q is a gradient of the mean, and so 2 / N times Jᵀe.
                kernel::scale(q, m_curvature.errors() / 2, q);
                blas::solve(m_factor.data(), q.size(), q.data());
            };
            m_point.forget();
            while (!(factor(m_mu) && m_point.try_step(solve))) {
                if (m_mu *= 10; m_mu > 1e10) {
                    return result(false);
                }
            }
            m_mu = std::max<double>(m_mu / 10, 1e-20);
            for (std::size_t k = 0; k < m_refinements && m_point.search(solve); ++k) {
            }
            return result(true);
        }

    private:
        static constexpr std::size_t memory = 20;

        /// Factors JᵀJ + (α / β + μ) I.
        bool factor(double mu) {
            kernel::copy(m_factor, m_jj);
            for (std::size_t k = 0; k < m_jj.size(); k += m_w.size() + 1) {
                m_factor[k] += static_cast<T>((m_f.ridge * m_curvature.errors()) + mu);
            }
            return blas::factor(m_factor.data(), m_w.size());
        }

        /// γ = n - α tr (β JᵀJ + α I)⁻¹ parameters are well determined. Then α = γ / 2 E_W, and β = (N - γ) / 2 E_D.
        void weigh_evidence() {
            const double errors = m_curvature.errors();
            const double squares = kernel::dot(m_w, m_w);
            double extra = 1e-12;
            while (!factor(extra) && extra < 1e10) {
                extra *= 10;
            }
            blas::invert_factor(m_factor.data(), m_w.size());
            const double trace = kernel::dot(m_factor, m_factor);
            const double gamma = static_cast<double>(m_w.size()) - (((m_f.ridge * errors) + extra) * trace);
            if (gamma > 0 && squares > 0) {
                m_f.ridge =
                    gamma * (m_point.value() - (m_f.ridge * squares)) / (std::max<double>(errors - gamma, 1) * squares);
                m_point.restart();
            }
        }

        [[nodiscard]] step_result result(bool moved) const {
            step_result reached = m_point.result(moved);
            if (m_bayesian) {
                reached.value.reset();
                reached.supersedes = true;
            }
            return reached;
        }

        ridged<F> m_f;
        std::span<T> m_w;
        detail::gauss_newton<F> m_curvature;
        detail::quasi_newton<ridged<F>> m_point;
        detail::buffer<T> m_jj;
        detail::buffer<T> m_factor;
        double m_mu;
        std::size_t m_refinements;
        bool m_bayesian;
        bool m_begun = false;
    };

    template <objective_function F>
    run<F> start(F& f, weights_of<F> w, seed /*order*/) const {
        static_assert(
            network_objective<F> || requires { f.errors(); },
            "neurite: Levenberg-Marquardt needs each error and its derivatives, so wrap your function in "
            "nn::residuals or use nn::lbfgs");
        detail::require(w.size() <= max_parameters, "Levenberg-Marquardt takes at most ", max_parameters,
                        " parameters, but there are ", w.size(),
                        ": use nn::scaled_conjugate_gradient (SCG) or nn::lbfgs (L-BFGS)");
        detail::require(detail::is_finite(damping) && damping > 0 && damping <= 1e10,
                        "the damping must be above 0 and at most 1e10, but it is ", damping);
        return {*this, f, w};
    }
};

} // namespace neurite
