#pragma once

// From class numbers to targets, and from logits to probabilities.

#include <neurite/base/error.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace neurite {

/// A row for each label, with a 1 in the label's column. Labels are whole numbers from 0 to `classes - 1`.
/// @throws error if one is not.
template <scalar T = double, rows_argument E>
matrix<T> one_hot(const E& labels, std::size_t classes) {
    const detail::rows<double> given{labels, "the labels"};
    given.require_columns(1, "the labels");
    given.require_finite("the labels");
    auto targets = detail::make_matrix<T>(given.count, classes);
    std::fill_n(targets.data(), targets.size(), T(0.0));
    for (std::size_t row = 0; row < given.count; ++row) {
        const double label = given.data[row];
        detail::require(label >= 0 && label < static_cast<double>(classes) && label == std::floor(label), "label ", row,
                        " is ", label, ", but it must be a whole number from 0 and below ", classes);
        targets(row, static_cast<std::size_t>(label)) = T(1.0);
    }
    return targets;
}

namespace detail {

/// With as many classes as the labels show.
template <scalar T, rows_argument E>
matrix<T> one_hot_of_all(const E& labels) {
    const rows<double> given{labels, "the labels"};
    given.require_usable("the labels");
    const double last = *std::max_element(given.data, given.data + given.size());
    constexpr double most_classes = 1000; // Beyond that, labels are more likely codes than the numbers of classes.
    require(last < most_classes, "labels must be below ", most_classes, ", but one is ", last,
            ": number the classes from 0");
    return one_hot<T>(given, static_cast<std::size_t>(std::max<double>(last, 0)) + 1);
}

/// The column of each row's largest number.
template <scalar T>
xt::xtensor<std::size_t, 1> likeliest(const matrix<T>& p) {
    auto labels = make_tensor<xt::xtensor<std::size_t, 1>>(p.shape()[0]);
    for (std::size_t row = 0; row < labels.size(); ++row) {
        const T* const first = &p(row, 0);
        labels(row) = static_cast<std::size_t>(std::max_element(first, first + p.shape()[1]) - first);
    }
    return labels;
}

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

/// A copy of some numbers in an array of their own shape.
template <rows_argument E>
xt::xarray<real_of<E>, xt::layout_type::row_major> to_array(const E& e, [[maybe_unused]] std::string_view name) {
    using array = xt::xarray<real_of<E>, xt::layout_type::row_major>;
    if constexpr (tensor<E>) {
        return e;
    } else {
        const auto shape = shape_of(e, name);
        const bool flat = shape[1] == 1 && !list_of_rows<E>;
        auto copy = array::from_shape(std::vector(shape.begin(), shape.begin() + (flat ? 1 : 2)));
        copy_rows(e, shape, copy.data());
        return copy;
    }
}

} // namespace detail

/// The probabilities of classes, from the logits of one sample or from a row of them for each.
template <rows_argument E>
xt::xarray<detail::real_of<E>, xt::layout_type::row_major> softmax(const E& logits) {
    const auto shape = detail::shape_of(logits, "the logits");
    auto p = detail::to_array(logits, "the logits");
    const std::size_t classes = shape[p.dimension() - 1];
    for (std::size_t first = 0; first < p.size(); first += classes) {
        detail::softmax_in_place(std::span{p.data() + first, classes});
    }
    return p;
}

/// The probability of a yes, from each logit.
template <rows_argument E>
xt::xarray<detail::real_of<E>, xt::layout_type::row_major> sigmoid(const E& logits) {
    auto p = detail::to_array(logits, "the logits");
    std::transform(p.data(), p.data() + p.size(), p.data(), [](auto z) { return math::sigmoid(z); });
    return p;
}

} // namespace neurite
