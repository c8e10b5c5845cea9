#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/network/losses.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/train/objective.hpp>
#include <neurite/train/trainer.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>

namespace neurite::inline NEURITE_TARGET {

/// Where a gradient differs most from central differences.
struct gradient_check {
    /// The difference, over the gradient's largest element. In double, a right gradient of a smooth function is
    /// within about 1e-7.
    double error = 0;
    std::size_t parameter = 0;
    double analytic = 0;
    double numeric = 0;
};

/// Checks an objective's gradient at a point.
template <objective_function F>
gradient_check check_gradient(F& f, std::span<const typename F::value_type> at) {
    using T = typename F::value_type;
    const double step = std::same_as<T, float> ? 5e-3 : 6e-6; // The cube root of the rounding error.
    detail::buffer<T> w{at};
    detail::buffer<T> g{at.size()};
    f.gradient(w, g);
    gradient_check worst;
    double largest = 0;
    for (std::size_t k = 0; k < w.size(); ++k) {
        const auto h = static_cast<T>(step * std::max<double>(1, std::abs(static_cast<double>(at[k]))));
        w[k] = at[k] + h;
        const auto above = f.value(w);
        w[k] = at[k] - h;
        const auto below = f.value(w);
        w[k] = at[k];
        const auto analytic = static_cast<double>(g[k]);
        const auto numeric = static_cast<double>(above - below) / static_cast<double>((at[k] + h) - (at[k] - h));
        if (!detail::is_finite(analytic - numeric)) {
            return {(std::numeric_limits<double>::max)(), k, analytic, numeric};
        }
        largest = std::max<double>({largest, std::abs(analytic), std::abs(numeric)});
        if (std::abs(analytic - numeric) >= worst.error) {
            worst = {std::abs(analytic - numeric), k, analytic, numeric};
        }
    }
    worst.error /= largest > 0 ? largest : 1;
    return worst;
}

/// Checks a network's gradient on some rows, and so its activations, layers and loss. Floats are checked in double.
template <scalar T, network_part... Parts, rows_argument X, rows_argument Y, loss_function Loss = squared_error>
gradient_check check_gradient(const network<T, Parts...>& net, const X& inputs, const Y& targets, Loss loss = {}) {
    detail::require_gradient<typename network<T, Parts...>::architecture>();
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): from float it is a conversion
    const network<wide<T>, Parts...> precise{net};
    objective f{precise, inputs, targets, loss};
    return check_gradient(f, {precise.data(), precise.size()});
}

} // namespace neurite::inline NEURITE_TARGET
