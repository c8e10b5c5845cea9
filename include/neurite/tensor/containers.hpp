#pragma once

// The xtensor containers that results come in.

#include <neurite/base/compiler.hpp>
#include <neurite/tensor/xtensor.hpp>

#include <array>
#include <concepts>
#include <cstddef>

namespace neurite {

/// Any xtensor expression: a container, an adaptor, a view or a lazy function.
template <class E>
concept tensor = xt::is_xexpression<E>::value;

/// An owning table with a row for each sample.
template <std::semiregular T>
using matrix = xt::xtensor<T, 2, xt::layout_type::row_major>;

namespace detail {

/// Without the shared_ptr that the default kind carries.
template <class T, std::size_t... Extents>
using fixed_tensor = xt::xtensor_fixed<T, xt::xshape<Extents...>, xt::layout_type::row_major, false>;

/// A tensor of this shape, to be filled.
template <tensor Tensor, std::same_as<std::size_t>... Extent>
NEURITE_INLINE Tensor make_tensor(Extent... extents) {
    if constexpr (xt::detail::is_fixed<typename Tensor::shape_type>::value) {
        return Tensor(typename Tensor::shape_type{}, typename Tensor::value_type{});
    } else {
        return Tensor(std::array{extents...});
    }
}

template <std::semiregular T>
matrix<T> make_matrix(std::size_t rows, std::size_t columns) {
    return make_tensor<matrix<T>>(rows, columns);
}

} // namespace detail
} // namespace neurite
