#pragma once

// From the forms that one sample may take to a plain array.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/tensor/sources.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <span>
#include <type_traits>

namespace neurite {

/// The numbers of one sample: a span, an array, a vector or a one-dimensional tensor.
template <class S>
concept sample = requires {
    requires tensor<S> || (std::ranges::random_access_range<const S> && std::ranges::sized_range<const S>);
};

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

template <sample S>
auto sample_element_identity() {
    if constexpr (tensor<S>) {
        return std::type_identity<typename S::value_type>{};
    } else {
        return std::type_identity<std::ranges::range_value_t<const S>>{};
    }
}

/// The type of a sample's numbers.
template <sample S>
using sample_element = typename decltype(sample_element_identity<S>())::type;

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
    if constexpr (plain_table<S>) {
        require(x.shape()[0] == 1 || x.shape()[1] == 1, name, " must be one row or one column");
    } else if constexpr (tensor<S>) {
        require(x.dimension() == 1, name, " must have one dimension, but it has ", x.dimension());
    }
    const auto size = static_cast<std::size_t>(std::size(x));
    require(size == width, name, " must have ", width, " values, but it has ", size);
    if constexpr (tensor<S>) {
        for (std::size_t k = 0; k < width; ++k) {
            spare[k] = converted<T>(x(k));
        }
    } else if constexpr (std::ranges::contiguous_range<const S> && std::same_as<std::ranges::range_value_t<S>, T>) {
        return std::ranges::data(x);
    } else {
        std::transform(std::begin(x), std::end(x), spare, [](const auto& value) { return converted<T>(value); });
    }
    return spare;
}

} // namespace detail
} // namespace neurite
