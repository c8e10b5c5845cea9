#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/linear_solve.hpp>
#include <neurite/tensor/row_weights.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <concepts>
#include <limits>

namespace neurite::inline NEURITE_TARGET {

/// Sets a linear network to the weights of least mean squared error, plus `weight_decay` times the sum of their
/// squares. It solves in double, by orthogonal factorisations, so columns may repeat or outnumber the rows.
/// @throws error if the rows do not fit the network or are not finite, or if the solution overflows.
template <any_network Net, rows_argument X, rows_argument Y>
void least_squares(Net& net, const X& inputs, const Y& targets, double weight_decay = 0,
                   const row_weights& weights = {}) {
    static_assert(linear_network<Net>,
                  "neurite: least_squares solves one linear dense layer, so use nn::train for any other network");
    using T = typename Net::value_type;
    const detail::rows<double, detail::values_alone> x{inputs, "the inputs"};
    const detail::rows<double, detail::values_alone> t{targets, "the targets"};
    detail::require_examples(x, net.shape().inputs(), t, net.shape().outputs());
    detail::require_non_negative(weight_decay, "weight_decay");
    constexpr bool single = std::same_as<T, float> || std::same_as<detail::element_of<X>, float>;
    const double errors = weights.positive_sum(t.count) * static_cast<double>(t.columns);
    const auto w = detail::solve_linear(
        x, t,
        {.biased = Net::architecture::template layer_at<0>::biased,
         .ridge = weight_decay * errors,
         .rounding = single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon(),
         .weights = weights.values(),
         .refined = !single});
    const detail::rows<T> solution{w, "the weights"};
    detail::require(detail::first_non_finite(solution.data, solution.size()) == solution.size(),
                    "the solution overflows the network's scalar: scale the data");
    std::copy_n(solution.data, solution.size(), net.data());
}

/// The same with a weight for each row, and no weight decay.
template <any_network Net, rows_argument X, rows_argument Y, std::convertible_to<row_weights> W>
void least_squares(Net& net, const X& inputs, const Y& targets, const W& weights) {
    least_squares(net, inputs, targets, 0, weights);
}

} // namespace neurite::inline NEURITE_TARGET
