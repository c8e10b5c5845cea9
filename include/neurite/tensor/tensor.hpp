#pragma once

// Samples and rows, in and out, with xtensor. Wherever this is included, results come as its tensors.

// IWYU pragma: begin_exports
#include <neurite/base/target.hpp>
#include <neurite/tensor/containers.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/tensor/sample.hpp>
#include <neurite/tensor/view.hpp>
// IWYU pragma: end_exports

#include <array>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace neurite::detail {

/// The members of `plain_results`, for xtensor.
struct xtensor_results {
    template <class T, std::size_t Size = dynamic>
    using vector = std::conditional_t<Size == dynamic, xt::xtensor<T, 1>, fixed_tensor<T, Size>>;
    template <class T, std::size_t Rows = dynamic, std::size_t Columns = dynamic>
    using matrix = std::conditional_t<Rows == dynamic, neurite::matrix<T>, fixed_tensor<T, Rows, Columns>>;

    template <class T, std::size_t Size = dynamic>
    NEURITE_INLINE static vector<T, Size> make_vector(std::size_t size) {
        return make_tensor<vector<T, Size>>(size);
    }

    template <class T, std::size_t Rows = dynamic, std::size_t Columns = dynamic>
    NEURITE_TAGGED static matrix<T, Rows, Columns> make_matrix(std::size_t rows, std::size_t columns) {
        return make_tensor<matrix<T, Rows, Columns>>(rows, columns);
    }

    template <class T, bool Flat>
    static auto make_array(std::array<std::size_t, 2> shape, bool flat) {
        return xt::xarray<T, xt::layout_type::row_major>::from_shape(
            std::vector(shape.begin(), shape.begin() + (flat ? 1 : 2)));
    }

    template <class T, std::same_as<std::size_t>... Columns>
    static auto view(T* first, std::size_t count, Columns... columns) {
        return view_of(first, count, columns...);
    }
};

template <class Dependent>
xtensor_results results_here(results_query<Dependent>);

} // namespace neurite::detail
