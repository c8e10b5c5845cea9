#pragma once

// The network of Hopfield (1984): du/dt = -u/τ + W v + I, with v = f(u). With symmetric weights the energy
// E = -½ vᵀ W v - I · v + Σ (u f(u) - ∫₀ᵘ f) / τ falls along every path.

#include <neurite/base/fields.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/target.hpp>
#include <neurite/base/text.hpp>
#include <neurite/classic/couplings.hpp>
#include <neurite/classic/epochs.hpp>
#include <neurite/network/description.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite {
namespace detail::inline NEURITE_TARGET {

inline double integral_of(act::tanh /*f*/, double u) {
    return std::abs(u) + std::log1p(std::exp(-2 * std::abs(u))) - std::numbers::ln2;
}
inline double integral_of(act::sigmoid /*f*/, double u) { return (u / 2) + integral_of(act::tanh{}, u / 2); }
inline double integral_of(act::saturating /*f*/, double u) { return std::abs(u) < 1 ? u * u / 2 : std::abs(u) - 0.5; }

template <activation F>
auto integral_of(F /*f*/, double u) -> decltype(F::integral(u)) {
    return F::integral(u);
}

template <activation F, act::number G>
auto integral_of(act::gain<F, G> /*f*/, double u) -> decltype(integral_of(F{}, u)) {
    return integral_of(F{}, G.value * u) / G.value;
}

} // namespace detail::inline NEURITE_TARGET

/// An activation that never falls: tanh, sigmoid or saturating, with or without a gain, or your own with a static
/// `integral(u)` from 0 to u.
template <class F>
concept rising_activation = activation<F> && requires { detail::integral_of(F{}, 0.0); };

/// Where a continuous Hopfield network came to rest.
struct equilibrium {
    /// v, and the potentials u that give it.
    xt::xtensor<double, 1> outputs;
    xt::xtensor<double, 1> potentials;
    /// An epoch is one step, and the loss is the energy.
    neurite::report report;
};

/// It holds its weights as T, and integrates in double.
template <machine_float T = double, std::size_t Units = dynamic, rising_activation F = act::tanh>
class continuous_hopfield {
public:
    /// Its weights and biases are zero.
    /// @throws error unless there are from 1 to 20,000 units, and τ is positive.
    NEURITE_TAGGED explicit continuous_hopfield(std::size_t units = Units, double tau = 1)
        : m_couplings{units}, m_tau{tau} {
        check();
    }
    explicit continuous_hopfield(unloaded /*tag*/) {}

    /// The number of units.
    [[nodiscard]] std::size_t units() const { return m_couplings.units(); }

    /// An assignable view of W, which must be symmetric.
    [[nodiscard]] auto weights() & { return m_couplings.weights_view(m_couplings); }
    [[nodiscard]] auto weights() const& { return m_couplings.weights_view(m_couplings); }
    void weights() && = delete;
    /// An assignable view of I.
    [[nodiscard]] auto biases() & { return m_couplings.offsets_view(m_couplings); }
    [[nodiscard]] auto biases() const& { return m_couplings.offsets_view(m_couplings); }
    void biases() && = delete;

    /// E at these potentials u.
    template <sample S>
    [[nodiscard]] NEURITE_TAGGED double energy(const S& potentials) const {
        return point_at(widened(potentials)).energy;
    }

    /// Follows the path from these potentials until it comes to rest.
    /// @throws error if the weights are not symmetric, a number is not finite, or an option does not apply.
    template <sample S>
    [[nodiscard]] NEURITE_TAGGED equilibrium settle(const S& potentials,
                                                    const options& limits = {.epochs = 100'000}) const {
        limits.check_for("a Hopfield network", {});
        require_symmetry();
        point now = point_at(widened(potentials));
        double step = m_tau / 16;
        report done = detail::run_epochs(limits, now.energy, [&](std::size_t /*epoch*/) {
            const bool moved = advance(now, step);
            const bool rests = !moved || m_tau * kernel::norm(now.velocity) <= at_rest * (1 + kernel::norm(now.u));
            return step_result{.value = now.energy, .end = rests ? std::optional{stop::converged} : std::nullopt};
        });
        return {xt::adapt(now.v), xt::adapt(now.u), std::move(done)};
    }

    /// The same from potentials near zero, drawn from the options' seed.
    [[nodiscard]] NEURITE_TAGGED equilibrium settle(const options& limits = {.epochs = 100'000}) const {
        generator random{limits.seed};
        std::vector<double> u(units());
        std::ranges::generate(u, [&] { return random.uniform(-near_zero, near_zero) / detail::described<F>::gain; });
        return settle(u, limits);
    }

    static constexpr const char* kind = "continuous_hopfield";

    static void fields(auto& self, auto visit) {
        std::string name = detail::described<F>::name();
        visit("activation", name);
        detail::require(name == detail::described<F>::name(), "expected the activation ", detail::described<F>::name(),
                        ", but found ", detail::cited(name));
        visit("tau", self.m_tau);
        visit("couplings", self.m_couplings);
    }

    NEURITE_TAGGED void check() const { detail::require_positive(m_tau, "tau"); }

private:
    /// The change in a time τ, relative to the potentials, that counts as none.
    static constexpr double at_rest = 1e-8;
    /// Where an activation of gain 1 is still straight.
    static constexpr double near_zero = 0.01;
    static constexpr double term_rounding = 1e-15;
    /// After these, no step that a double can hold lowers the energy.
    static constexpr int most_halvings = 200;

    struct point {
        std::vector<double> u, v, velocity;
        double energy = 0;
        double rounding = 0; ///< of the energy
    };

    template <sample S>
    [[nodiscard]] NEURITE_TAGGED std::vector<double> widened(const S& potentials) const {
        const std::vector<T> u = m_couplings.read(potentials);
        return {u.begin(), u.end()};
    }

    NEURITE_TAGGED void require_symmetry() const {
        m_couplings.require_finite();
        for (std::size_t i = 0; i < units(); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                const T a = m_couplings.from(i)[j];
                const T b = m_couplings.from(j)[i];
                detail::require(std::abs(a - b) <= 100 * std::numeric_limits<T>::epsilon() * std::abs(a),
                                "the weights must be symmetric to have an energy, but (", j, ", ", i, ") is ", a,
                                " and (", i, ", ", j, ") is ", b);
            }
        }
    }

    [[nodiscard]] NEURITE_TAGGED point point_at(const std::vector<double>& u) const {
        point made{u, u, u};
        std::ranges::transform(u, made.v.begin(), [](double x) { return F::value(x); });
        for (std::size_t i = 0; i < units(); ++i) {
            const double field = std::transform_reduce(made.v.begin(), made.v.end(), m_couplings.from(i).begin(), 0.0);
            const double bias = m_couplings.offsets()[i];
            made.velocity[i] = field + bias - (u[i] / m_tau);
            made.energy +=
                (((u[i] * made.v[i]) - detail::integral_of(F{}, u[i])) / m_tau) - (made.v[i] * ((field / 2) + bias));
            made.rounding += term_rounding * (((1 + std::abs(u[i])) / m_tau) + std::abs(field) + std::abs(bias));
        }
        return made;
    }

    /// Euler's step, halved until the energy does not rise and the velocity changes by less than half.
    NEURITE_TAGGED bool advance(point& now, double& step) const {
        std::vector<double> spare(units());
        for (int halvings = 0; halvings < most_halvings; ++halvings, step /= 2) {
            kernel::add(spare, now.u, step, now.velocity);
            point next = point_at(spare);
            kernel::add(spare, next.velocity, -1, now.velocity);
            if (next.energy <= now.energy + now.rounding && 2 * kernel::norm(spare) <= kernel::norm(now.velocity)) {
                next.energy = std::min<double>(next.energy, now.energy); // What is left of a rise is rounding.
                now = std::move(next);
                step = std::min<double>(1.5 * step, m_tau / 2);
                return true;
            }
        }
        return false;
    }

    detail::couplings<T, Units> m_couplings;
    double m_tau = 1;
};

} // namespace neurite
