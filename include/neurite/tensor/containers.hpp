#pragma once

// The xtensor containers that results come in.

#include <neurite/base/compiler.hpp>
#include <neurite/base/target.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/tensor/sample.hpp>
#include <neurite/tensor/xtensor.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <vector>

namespace neurite {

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

template <scalar T>
rows_view<T> rows_of(const matrix<T>& all) {
    return {all.data(), all.shape()[0], all.shape()[1]};
}

inline namespace NEURITE_TARGET {

/// An owning copy of some rows.
template <scalar T, rows_argument E>
matrix<T> to_matrix(const E& e, std::string_view name) {
    const auto shape = shape_of(e, name);
    auto copy = make_matrix<T>(shape[0], shape[1]);
    copy_rows(e, shape, copy.data());
    return copy;
}

/// A copy with a row for each column.
template <scalar T>
matrix<T> transposed(const rows_view<T>& from) {
    auto turned = make_matrix<T>(from.columns, from.count);
    for (std::size_t row = 0; row < from.count; ++row) {
        for (std::size_t column = 0; column < from.columns; ++column) {
            turned.data()[(column * from.count) + row] = from[row][column];
        }
    }
    return turned;
}

} // namespace NEURITE_TARGET

template <class T, std::size_t N, xt::layout_type Layout, bool Sharable, class Tag>
inline constexpr std::size_t static_length<xt::xfixed_container<T, xt::xshape<N>, Layout, Sharable, Tag>> = N;

#ifdef NEURITE_COMPILED

/// Macros such as XTENSOR_USE_XSIMD and _GLIBCXX_DEBUG change these types, and so the layout of all that holds them.
/// The compiled library defines this function for its own, and a file with others fails to link under this name.
template <class Tensor, class Vector>
bool build_neurite_compiled_with_the_xtensor_and_library_macros_of_this_file();

inline const bool macros_agree =
    build_neurite_compiled_with_the_xtensor_and_library_macros_of_this_file<xt::xtensor<double, 1>,
                                                                            std::vector<double>>();

#endif

} // namespace detail
} // namespace neurite
