#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/losses.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/train/gauss_newton.hpp>
#include <neurite/train/quasi_newton.hpp>
#include <neurite/train/residuals.hpp>
#include <neurite/train/ridged.hpp>
#include <neurite/train/trainer.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>

namespace neurite {

/// Solves (JᵀJ + μ I) Δw = Jᵀe in each epoch. μ falls tenfold after a step that lowers the loss, and rises tenfold
/// until one does. The factor of that matrix costs as much as dozens of gradients, so it is then used again, as
/// L-BFGS's first guess at the Hessian, for some cheap steps more. On equations, each step is instead bent to follow
/// the residuals' curve, and μ moves by less.
///
/// Hagan and Menhaj (1994), "Training feedforward networks with the Marquardt algorithm". Foresee and Hagan (1997),
/// "Gauss-Newton approximation to Bayesian learning". Transtrum and Sethna (2012), "Improvements to the
/// Levenberg-Marquardt algorithm for nonlinear least-squares minimization".
struct levenberg_marquardt {
    /// μ at the start.
    double damping = 1e-3;
    /// Adds (α / β) Σ w² to Σ e², and estimates α and β from the evidence after each epoch. The sum is over
    /// what `weight_decay` acts on, and the biases of those hidden layers.
    bool bayesian = false;
    /// The most cheap steps in an epoch. 0 gives the paper's algorithm. If it is absent, 20, or 0 on equations.
    std::optional<std::size_t> refinements{};

    static constexpr const char* name = "Levenberg-Marquardt";
    static constexpr std::size_t max_parameters = 4096;

    template <any_network Net, loss_function Loss>
    static constexpr bool accepts =
        Net::architecture::is_differentiable && machine_float<typename Net::value_type> && gauss_newton_loss<Loss>;

    template <any_network Net, loss_function Loss>
    static constexpr void refuse() {
        detail::require_gradient<typename Net::architecture>();
        static_assert(!Net::architecture::is_differentiable || accepts<Net, Loss>,
                      "neurite: Levenberg-Marquardt takes squared error in float or double, or the Huber or Poisson "
                      "loss, so use nn::lbfgs for this");
    }

    /// Whether it shrinks the weights by itself.
    [[nodiscard]] bool decays() const { return bayesian; }

    /// BLAS rounds differently on different processors, so each process takes the first one's results of it.
    template <objective_function F>
    class run {
        using T = typename F::value_type;
        static constexpr bool geodesic = detail::curving_objective<F>;

    public:
        run(const levenberg_marquardt& settings, F& f, std::span<T> w)
            : m_f{std::make_unique<detail::ridged<F>>(f, w)}, m_all{w}, m_w{m_f->free_part(w)},
              m_point{*m_f, m_w, memory}, m_jj{m_w.size() * m_w.size()}, m_factor{m_jj},
              m_acceleration{geodesic ? m_w.size() : 0}, m_mu{settings.damping},
              m_refinements{settings.refinements.value_or(geodesic ? 0 : memory)}, m_bayesian{settings.bayesian} {
            if (m_bayesian) {
                m_f->ridge = first_ratio / errors();
                m_point.restart();
            }
        }

        void refresh() { m_point.restart(); }

        step_result step() {
            const blas::one_thread single_threaded;
            m_f->curvature(m_f->with_held(m_w), m_jj);
            if (m_bayesian && std::exchange(m_begun, true)) { // The starting weights say nothing of the noise.
                weigh_evidence();
            }
            stop_short_of_kinks();
            const auto solve = [&](std::span<T> q) { // q is a gradient of the mean, and so 2 / N times Jᵀe.
                kernel::scale(q, errors() / 2, q);
                blas::solve(m_factor.data(), q.size(), q.data());
                m_f->runs.share(q);
            };
            m_point.forget();
            const auto first_step = [&](std::span<T> q) {
                solve(q);
                if constexpr (geodesic) { // The step is v + a / 2, where (JᵀJ + μ I) a = -Jᵀ r″.
                    m_f->gradient_of_curving(m_w, q, m_acceleration);
                    solve(m_acceleration);
                    kernel::add(q, q, -0.5, m_acceleration);
                }
            };
            while (!(factor(m_mu) && m_point.try_step(first_step))) {
                m_mu *= rise;
                if (m_mu > most_damping) {
                    return result(false);
                }
            }
            m_mu = std::max<double>(m_mu / fall, least_damping);
            for (std::size_t k = 0; k < m_refinements; ++k) {
                if (!m_point.search(solve)) {
                    break;
                }
            }
            return result(true);
        }

    private:
        /// The cheap steps of an epoch that L-BFGS remembers.
        static constexpr std::size_t memory = 20;
        /// Of μ. Equations have long curved valleys, in which a step is only as long as μ is near its best value.
        static constexpr double rise = geodesic ? 3 : 10;
        static constexpr double fall = geodesic ? 2 : 10;
        /// α / β at the start. With no penalty the first epoch could fit the noise, and leave none to be seen.
        static constexpr double first_ratio = 0.01;
        /// From a kink, so that the curvature stays finite.
        static constexpr double least_distance = 1e-20;

        [[nodiscard]] double errors() const { return m_f->curvature.errors(); }

        [[nodiscard]] double as_in_first_process(double number) const {
            m_f->runs.share(std::span<double>{&number, 1});
            return number;
        }

        /// The loss has a kink where a weight that is a magnitude crosses zero, and a step across it would fail at any
        /// damping. So one that heads there gets the curvature that stops it there (Coleman and Li 1996).
        void stop_short_of_kinks() {
            m_f->runs.for_each_of_magnitudes([&](std::size_t first, std::size_t count) {
                for (std::size_t k = first; k < first + count; ++k) {
                    const double inwards = m_w[k] < 0 ? -m_point.gradient()[k] : m_point.gradient()[k];
                    const double distance = std::max<double>(std::abs(m_w[k]), least_distance);
                    m_jj[k * (m_w.size() + 1)] +=
                        static_cast<T>(errors() / 2 * std::max<double>(inwards, 0) / distance);
                }
            });
        }

        /// Factors JᵀJ + α / β + μ I, where α / β is added only for the parameters in the sum.
        bool factor(double mu) {
            const std::size_t n = m_w.size();
            kernel::copy(m_factor, m_jj);
            const auto add_to_diagonal = [&](std::size_t first, std::size_t count, double amount) {
                for (std::size_t k = first; k < first + count; ++k) {
                    m_factor[k * (n + 1)] += static_cast<T>(amount);
                }
            };
            add_to_diagonal(0, n, mu);
            m_f->runs.for_each_in_prior(
                [&](std::size_t first, std::size_t count) { add_to_diagonal(first, count, m_f->ridge * errors()); });
            return as_in_first_process(blas::factor(m_factor.data(), n) ? 1 : 0) > 0;
        }

        /// With A = JᵀJ + α / β, the data determine γ = Σ (1 - (α / β) A⁻¹ₖₖ) of those in the sum. Then α = γ / 2 E_W,
        /// and β = (N - γ) / 2 E_D, where the second γ also counts the other parameters that the data determine.
        void weigh_evidence() {
            const std::size_t n = m_w.size();
            double mu = 1e-12; // Just enough for a factor to exist.
            while (!factor(mu)) {
                mu *= 10;
                if (mu > most_damping) {
                    return;
                }
            }
            blas::invert_factor(m_factor.data(), n);
            const auto trace = [&](std::size_t first, std::size_t count) {
                return as_in_first_process(
                    kernel::dot(m_factor.data() + (first * n), m_factor.data() + (first * n), count * n));
            };
            const double ratio = m_f->ridge * errors();
            double of_weights = 0;
            double of_all = static_cast<double>(n) - (mu * trace(0, n));
            m_f->runs.for_each_in_prior([&](std::size_t first, std::size_t count) {
                const double part = trace(first, count);
                of_weights += static_cast<double>(count) - ((ratio + mu) * part);
                of_all -= ratio * part;
            });
            const double squares = m_f->squares(m_w);
            if (of_weights > 0 && squares > 0) {
                const double loss = m_point.value() - (m_f->ridge * squares);
                m_f->ridge = of_weights * loss / (std::max<double>(errors() - of_all, 1) * squares);
                m_point.restart();
            }
        }

        [[nodiscard]] step_result result(bool moved) {
            kernel::copy(m_all, m_f->with_held(m_w));
            step_result reached = m_point.result(moved);
            if (m_bayesian) {
                reached.value.reset();
                reached.supersedes = true;
            }
            return reached;
        }

        std::unique_ptr<detail::ridged<F>> m_f; // The point refers to it, so it stays where it is when the run moves.
        std::span<T> m_all;
        detail::buffer<T> m_w; // The parameters that are not held.
        detail::quasi_newton<detail::ridged<F>> m_point;
        detail::buffer<T> m_jj;
        detail::buffer<T> m_factor;
        detail::buffer<T> m_acceleration;
        double m_mu;
        std::size_t m_refinements;
        bool m_bayesian;
        bool m_begun = false;
    };

    /// @throws error if there are more than `max_parameters`, the damping is out of its range, or Bayesian training
    /// has row weights that do not count rows.
    template <objective_function F>
    run<F> start(F& f, weights_of<F> w, seed /*order*/) const {
        static_assert(
            network_objective<F> || requires { f.errors(); },
            "neurite: Levenberg-Marquardt needs each error and its derivatives, so wrap your function in "
            "nn::residuals or use nn::lbfgs");
        const std::size_t size = detail::parameter_runs<F>{f, w.size()}.free_count();
        detail::require(size <= max_parameters, "Levenberg-Marquardt takes at most ", max_parameters,
                        " parameters, but there are ", size,
                        ": use nn::scaled_conjugate_gradient (SCG) or nn::lbfgs (L-BFGS)");
        detail::require(detail::is_finite(damping) && damping > 0 && damping <= most_damping,
                        "the damping must be above 0 and at most 1e10, but it is ", damping);
        if constexpr (network_objective<F>) {
            // Weights are counts, so shares that sum to 1 would say that there is one row, and the prior would win.
            detail::require(!bayesian || f.rows() < 2 || f.total_weight() >= least_weighted_rows,
                            "Bayesian training takes the sum of the row weights as the number of rows, but it is ",
                            f.total_weight(), ": multiply them so that they count rows");
        }
        return {*this, f, w};
    }

private:
    /// At zero μ could never grow again. Past the most, a step is too short to matter, and training has converged.
    static constexpr double least_damping = 1e-20;
    static constexpr double most_damping = 1e10;
    static constexpr double least_weighted_rows = 2;
};

} // namespace neurite
