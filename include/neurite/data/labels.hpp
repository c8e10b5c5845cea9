#pragma once

// Between class numbers and tensors with a column for each class.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/data/classes.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>

namespace neurite::detail::inline NEURITE_TARGET {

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

} // namespace neurite::detail::inline NEURITE_TARGET
