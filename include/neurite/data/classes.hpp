#pragma once

// From class numbers to targets, and from logits to probabilities.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/tensor/plain.hpp>
#include <neurite/tensor/rows.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>

namespace neurite {

inline namespace NEURITE_TARGET {

/// A row for each label, with a 1 in the label's column. Labels are whole numbers from 0 to `classes - 1`.
/// @throws error if one is not.
template <scalar T = double, rows_argument E, detail::result_family Results = NEURITE_RESULTS(E)>
auto one_hot(const E& labels, std::size_t classes) {
    const detail::rows<double> given{labels, "the labels"};
    given.require_columns(1, "the labels");
    given.require_finite("the labels");
    auto targets = Results::template make_matrix<T>(given.count, classes);
    std::fill_n(targets.data(), targets.size(), T(0.0));
    for (std::size_t row = 0; row < given.count; ++row) {
        const double label = given.data[row];
        detail::require(label >= 0 && label < static_cast<double>(classes) && label == std::floor(label), "label ", row,
                        " is ", label, ", but it must be a whole number from 0 and below ", classes);
        targets(row, static_cast<std::size_t>(label)) = T(1.0);
    }
    return targets;
}

} // namespace NEURITE_TARGET

namespace detail::inline NEURITE_TARGET {

template <scalar T>
void softmax_in_place(std::span<T> z) {
    const T top = *std::max_element(z.begin(), z.end());
    T total(0.0);
    for (T& each : z) {
        each = math::exp<T>(each - top);
        total = total + each;
    }
    for (T& each : z) {
        each = each / total;
    }
}

/// Whether rows of this shape are a plain list of numbers.
template <rows_argument E>
bool is_flat([[maybe_unused]] const E& e, [[maybe_unused]] std::array<std::size_t, 2> shape) {
    if constexpr (tensor<E>) {
        return e.dimension() == 1;
    } else {
        return shape[1] == 1 && !list_of_rows<E> && !is_plain_matrix<E>;
    }
}

/// A copy of some numbers in an array of their own shape.
template <result_family Results, rows_argument E>
auto to_array(const E& e, std::array<std::size_t, 2> shape) {
    constexpr bool always_flat = list_of_numbers<E> && !tensor<E> && !plain_table<E> && !eigen_like<E>;
    auto copy = Results::template make_array<real_of<E>, always_flat>(shape, is_flat(e, shape));
    copy_rows(e, shape, copy.data());
    return copy;
}

} // namespace detail::inline NEURITE_TARGET

inline namespace NEURITE_TARGET {

/// The probabilities of classes, from the logits of one sample or from a row of them for each.
template <rows_argument E, detail::result_family Results = NEURITE_RESULTS(E)>
auto softmax(const E& logits) {
    const auto shape = detail::shape_of(logits, "the logits");
    auto p = detail::to_array<Results>(logits, shape);
    const std::size_t classes = shape[detail::is_flat(logits, shape) ? 0 : 1];
    for (std::size_t first = 0; first < p.size(); first += classes) {
        detail::softmax_in_place(std::span{p.data() + first, classes});
    }
    return p;
}

/// The probability of a yes, from each logit.
template <rows_argument E, detail::result_family Results = NEURITE_RESULTS(E)>
auto sigmoid(const E& logits) {
    auto p = detail::to_array<Results>(logits, detail::shape_of(logits, "the logits"));
    std::transform(p.data(), p.data() + p.size(), p.data(), [](auto z) { return math::sigmoid(z); });
    return p;
}

} // namespace NEURITE_TARGET
} // namespace neurite
