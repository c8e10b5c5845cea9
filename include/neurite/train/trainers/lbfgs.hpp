#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/train/quasi_newton.hpp>
#include <neurite/train/trainer.hpp>

#include <cstddef>
#include <span>

namespace neurite {

/// Limited-memory BFGS, with a line search for the strong Wolfe conditions. An epoch is one iteration.
///
/// Liu and Nocedal (1989), "On the limited memory BFGS method for large scale optimization".
struct lbfgs {
    /// How many past steps the curvature is judged from.
    std::size_t memory = 10;

    static constexpr const char* name = "L-BFGS";

    template <objective_function F>
    struct run {
        using T = typename F::value_type;

        detail::quasi_newton<F> point;

        void refresh() { point.refresh(); }

        step_result step() {
            // The first guess at the inverse Hessian is γ I. With nothing to go by, it makes a step of length 1.
            const auto guess = [&](std::span<T> q) {
                kernel::scale(q, point.remembers() ? point.inverse_curvature() : wide<T>(1.0) / kernel::norm(q), q);
            };
            if (point.result(true).end) {
                return point.result(true);
            }
            bool moved = point.search(guess);
            if (!moved && point.remembers()) {
                point.forget();
                moved = point.search(guess);
            }
            return point.result(moved);
        }
    };

    /// @throws error unless the memory is from 1 to 1000.
    template <objective_function F>
    run<F> start(F& f, weights_of<F> w, seed /*order*/) const {
        detail::require(memory >= 1 && memory <= 1000, "L-BFGS's memory must be from 1 to 1000, but it is ", memory);
        return {{f, w, memory}};
    }
};

} // namespace neurite
