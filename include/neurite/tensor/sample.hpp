#pragma once

// From the forms that one sample may take to a plain array.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/tensor/containers.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <span>

namespace neurite {

/// The numbers of one sample: a span, an array, a vector or a one-dimensional tensor.
template <class S>
concept sample = tensor<S> || (std::ranges::random_access_range<const S> && std::ranges::sized_range<const S>);

namespace detail {

/// The length of a sample where its type says it, else `dynamic`.
template <class S>
inline constexpr std::size_t static_length = dynamic;
template <class T, std::size_t N>
inline constexpr std::size_t static_length<std::array<T, N>> = N;
template <class T, std::size_t N>
inline constexpr std::size_t static_length<std::span<T, N>> = N;
template <class T, std::size_t N>
inline constexpr std::size_t static_length<T[N]> = N;
template <class T, std::size_t N, xt::layout_type Layout, bool Sharable, class Tag>
inline constexpr std::size_t static_length<xt::xfixed_container<T, xt::xshape<N>, Layout, Sharable, Tag>> = N;

/// Naming `value` stops the build where the types show that a sample has the wrong length.
template <sample S, std::size_t Width>
struct fits {
    static constexpr bool value = static_length<S> == dynamic || Width == dynamic || static_length<S> == Width;
    static_assert(value, "neurite: give a sample exactly one value for each of the network's inputs, and a target one "
                         "for each of its outputs");
};

/// The `width` numbers of a sample as an array of T: its own if it has one, else a copy in `spare`.
template <scalar T, sample S>
NEURITE_INLINE const T* read_sample(const S& x, std::size_t width, T* spare, const char* name) {
    if constexpr (tensor<S>) {
        require(x.dimension() == 1, name, " must have one dimension, but it has ", x.dimension());
    }
    const auto size = static_cast<std::size_t>(std::size(x));
    require(size == width, name, " must have ", width, " values, but it has ", size);
    if constexpr (tensor<S>) {
        for (std::size_t k = 0; k < width; ++k) {
            spare[k] = static_cast<T>(x(k));
        }
    } else if constexpr (std::ranges::contiguous_range<const S> && std::same_as<std::ranges::range_value_t<S>, T>) {
        return std::ranges::data(x);
    } else {
        std::transform(std::begin(x), std::end(x), spare, [](const auto& value) { return static_cast<T>(value); });
    }
    return spare;
}

} // namespace detail
} // namespace neurite
