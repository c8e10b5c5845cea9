#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/dispatch.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/train/trainer.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>

namespace neurite {

/// iRprop⁻. Each parameter moves against the sign of its gradient, by a step Δ of its own. Δ grows by 1.2 while that
/// sign holds; when it turns, Δ halves and the parameter rests for an epoch.
///
/// Igel and Hüsken (2000), "Improving the Rprop learning algorithm".
struct rprop {
    double first_step = 0.01;
    double largest_step = 50;

    static constexpr const char* name = "iRprop-";

    template <objective_function F>
    class run {
        using T = typename F::value_type;

    public:
        run(const rprop& settings, F& f, std::span<T> w)
            : m_f{&f}, m_w{w}, m_g{w.size()}, m_signs{w.size()}, m_steps{w.size()}, m_largest{settings.largest_step} {
            std::fill(m_steps.begin(), m_steps.end(), static_cast<T>(settings.first_step));
            f.gradient(w, m_g);
        }

        void refresh() { m_f->gradient(m_w, m_g); }

        step_result step() {
            simd::dispatch_each_pack<T>(
                m_w.size(), [this]<pack V>(std::type_identity<V>, std::size_t k) NEURITE_LAMBDA {
                    const V zero = math::splat<V>(0);
                    const V one = math::splat<V>(1);
                    const V g = simd::load<V>(&m_g[k]);
                    V sign = math::select<V>(g < zero, -one, math::select<V>(zero < g, one, zero));
                    const V held = sign * simd::load<V>(&m_signs[k]);
                    const V change = math::select<V>(held < zero, math::splat<V>(0.5),
                                                     math::select<V>(zero < held, math::splat<V>(1.2), one));
                    const V delta = math::clamp<V>(simd::load<V>(&m_steps[k]) * change, least_step, m_largest);
                    sign = math::select<V>(held < zero, zero, sign);
                    simd::store<V>(&m_w[k], simd::load<V>(&m_w[k]) - (sign * delta));
                    simd::store<V>(&m_steps[k], delta);
                    simd::store<V>(&m_signs[k], sign);
                });
            const auto value = m_f->gradient(m_w, m_g);
            return detail::reached(value, kernel::norm(m_g));
        }

    private:
        /// A step that fell to zero could never grow again.
        static constexpr double least_step = 1e-20;

        F* m_f;
        std::span<T> m_w;
        detail::buffer<T> m_g;
        detail::buffer<T> m_signs;
        detail::buffer<T> m_steps;
        double m_largest;
    };

    /// @throws error unless the steps are positive, and the first is at most the largest.
    template <objective_function F>
    run<F> start(F& f, weights_of<F> w, seed /*order*/) const {
        detail::require_positive(first_step, "first_step");
        detail::require_positive(largest_step, "largest_step");
        detail::require(first_step <= largest_step, "first_step must be at most largest_step");
        return {*this, f, w};
    }
};

} // namespace neurite
