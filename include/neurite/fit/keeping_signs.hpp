#pragma once

// A trainer that runs another, and keeps some parameters from changing their signs.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/fit/directions.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/train/train.hpp>
#include <neurite/train/trainers/lbfgs.hpp>
#include <neurite/train/trainers/rprop.hpp>
#include <neurite/train/trainers/scaled_conjugate_gradient.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::fitting::inline NEURITE_TARGET {

/// An objective as a function of free variables. A parameter that has a sign is ±(√(v² + c²) - c): it is nearly |v|,
/// but has no kink at 0 for a line search to stall at.
template <machine_float T>
class unconstrained_objective {
public:
    using value_type = T;
    using gradient_function = std::function<wide<T>(std::span<const T>, std::span<T>)>;

    /// It refers to the signs.
    unconstrained_objective(gradient_function f, const sign_list& signs)
        : m_f{std::move(f)}, m_signs{&signs}, m_w(signs.size()), m_unwanted(signs.size()) {}

    /// The variables for some parameters. None starts at 0, where its gradient would be 0.
    [[nodiscard]] std::vector<T> variables_for(std::span<const T> w) const {
        std::vector<T> v(w.begin(), w.end());
        for (std::size_t k = 0; k < v.size(); ++k) {
            const T size = std::max<T>(std::abs(w[k]), least_start);
            v[k] = (*m_signs)[k] == 0 ? w[k] : std::sqrt(size * (size + (2 * corner)));
        }
        return v;
    }

    void write_parameters(std::span<const T> v, std::span<T> w) const {
        for (std::size_t k = 0; k < v.size(); ++k) {
            const auto sign = static_cast<T>((*m_signs)[k]);
            w[k] = sign == 0 ? v[k] : sign * v[k] * v[k] / (root(v[k]) + corner);
        }
    }

    wide<T> gradient(std::span<const T> v, std::span<T> g) {
        write_parameters(v, m_w);
        const wide<T> reached = m_f(m_w, g);
        for (std::size_t k = 0; k < v.size(); ++k) {
            const auto sign = static_cast<T>((*m_signs)[k]);
            g[k] *= sign == 0 ? 1 : sign * v[k] / root(v[k]);
        }
        return reached;
    }

    wide<T> value(std::span<const T> v) { return gradient(v, m_unwanted); }

private:
    static constexpr auto corner = static_cast<T>(recipe::signed_weights::corner);
    static constexpr auto least_start = static_cast<T>(recipe::signed_weights::least_start);

    static T root(T v) { return std::sqrt((v * v) + (corner * corner)); }

    gradient_function m_f;
    const sign_list* m_signs;
    std::vector<T> m_w;
    std::vector<T> m_unwanted;
};

/// These need nothing but an objective's value and gradient, and remember both from step to step.
template <class Trainer>
concept full_batch_trainer =
    std::same_as<Trainer, lbfgs> || std::same_as<Trainer, scaled_conjugate_gradient> || std::same_as<Trainer, rprop>;

/// A full-batch trainer moves free variables. Any other moves the parameters, which are clipped after each epoch. The
/// training loop sees only parameters that have their signs, so those are all that it can end in.
template <trainer Trainer>
struct keeping_signs {
    Trainer inner;
    sign_list signs;

    static constexpr auto name = Trainer::name;

    template <machine_float T>
    struct free_run {
        unconstrained_objective<T> f;
        std::span<T> w;
        std::vector<T> v;
        decltype(std::declval<const Trainer&>().start(f, w, seed{})) run;

        free_run(const keeping_signs& settings, typename unconstrained_objective<T>::gradient_function gradient,
                 std::span<T> parameters, seed order)
            : f{std::move(gradient), settings.signs}, w{parameters}, v{f.variables_for(w)},
              run{settings.inner.start(f, std::span{v}, order)} {}

        step_result step() {
            step_result done = run.step();
            f.write_parameters(v, w);
            return done;
        }
    };

    template <class Run, machine_float T>
    struct clipped_run {
        Run run;
        std::span<T> w;
        const sign_list* signs;

        step_result step() {
            const step_result done = run.step();
            clip_to_signs(w, *signs);
            if constexpr (requires { run.refresh(); }) {
                run.refresh();
            }
            return {.end = done.end};
        }
    };

    [[nodiscard]] bool decays() const { return has_own_decay(inner); }

    template <objective_function F>
    auto start(F& f, weights_of<F> w, seed order) const {
        using T = typename F::value_type;
        if constexpr (full_batch_trainer<Trainer>) {
            return free_run<T>{*this, [&f](std::span<const T> at, std::span<T> g) { return f.gradient(at, g); }, w,
                               order};
        } else {
            return clipped_run<decltype(inner.start(f, w, order)), T>{inner.start(f, w, order), w, &signs};
        }
    }
};

/// Levenberg-Marquardt's steps would be spent on weights that are then clipped.
template <trainer Trainer>
[[noreturn]] void refuse_signs() {
    fail(Trainer::name, " cannot keep the directions of columns: use nn::lbfgs");
}

} // namespace neurite::detail::fitting::inline NEURITE_TARGET
