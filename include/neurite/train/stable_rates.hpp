#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/target.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/dense.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>

namespace neurite::inline NEURITE_TARGET {

/// The rates below which LMS is stable. R is the mean of x xᵀ, a bias counting as an input of 1.
struct rate_bounds {
    double by_eigenvalue; ///< 2 / λmax(R): the exact bound for the full batch
    double by_trace;      ///< 2 / tr R: never more than that
    double row_by_row;    ///< 2 / max |x|²
};

/// The bounds for LMS on these rows.
/// @throws error if they are not finite, are all zero, or have more than 4,096 columns.
template <rows_argument X, bias_choice Bias = with_bias>
rate_bounds stable_rates(const X& inputs, Bias /*bias*/ = {}) {
    constexpr std::size_t most = 4096;
    const detail::rows<double> x{inputs, "the inputs"};
    x.require_usable("the inputs");
    detail::require(x.columns <= most, "stable_rates takes at most ", most, " columns: leave the rate to nn::lms");
    const std::size_t n = x.columns + 1;
    detail::buffer<double> sums{n * n};
    detail::buffer<double> row{n};
    row[x.columns] = std::same_as<Bias, with_bias> ? 1 : 0;
    double trace = 0;
    double largest = 0;
    const blas::one_thread single_threaded;
    for (std::size_t k = 0; k < x.count; ++k) {
        std::copy_n(x[k], x.columns, row.data());
        blas::add_gram(sums.data(), n, row.data(), 1, 1);
        const double power = kernel::dot(row, row);
        trace += power;
        largest = std::max<double>(largest, power);
    }
    detail::require(detail::is_finite(trace) && trace > 0, "the inputs are all zero, or their squares overflow");
    const auto count = static_cast<double>(x.count);
    return {2 * count / blas::eigen(sums.data(), n)[n - 1], 2 * count / trace, 2 / largest};
}

} // namespace neurite::inline NEURITE_TARGET
