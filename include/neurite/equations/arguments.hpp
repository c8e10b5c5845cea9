#pragma once

// What an equation's type names, and what its residual is then given.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/equations/channels.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <tuple>
#include <type_traits>

namespace neurite {

/// Names a derivative of the outputs: `d<>` is the outputs themselves, `d<0>` their derivatives by input 0, and `d<0,
/// 1>` the second by the inputs 0 and 1.
template <std::size_t... By>
struct d {
    static_assert(sizeof...(By) <= 2, "neurite: an equation may name first and second derivatives, so give the network "
                                      "a derivative as a further output, and write a system");

    /// @private
    static constexpr detail::derivative named = [] {
        std::array<std::size_t, sizeof...(By) + 2> by{By..., detail::derivative::none, detail::derivative::none};
        return by[0] <= by[1] ? detail::derivative{by[0], by[1]} : detail::derivative{by[1], by[0]};
    }();
};

/// Names the first so many of the unknown constants that are learned with the weights.
template <std::size_t Count>
struct unknowns {
    static_assert(Count > 0 && Count != dynamic, "neurite: give nn::unknowns the number of unknown constants");

    /// @private
    static constexpr std::size_t count = Count;
};

namespace detail {

template <class A>
concept names_derivative = std::same_as<decltype(A::named), const derivative>;

} // namespace detail

/// A `d` or an `unknowns`.
template <class A>
concept equation_argument = detail::names_derivative<A> || std::same_as<A, unknowns<A::count>>;

/// A row of an equation: the network's inputs, and then any data of your own.
struct equation_row : std::span<const double> {
    /// @throws error if the rows have no such column.
    NEURITE_TAGGED double operator[](std::size_t column) const {
        detail::require(column < size(), "a residual reads column ", column, " (counting from 0), but its rows have ",
                        size(), " columns");
        return data()[column];
    }
};

/// One derivative of each output, or the unknowns, as dual numbers.
template <scalar Number, std::size_t Count>
struct equation_values : std::array<Number, Count> {
    /// @throws error if there is no such one.
    NEURITE_TAGGED const Number& operator[](std::size_t k) const {
        detail::require(k < Count, "a residual reads number ", k, " (counting from 0) of an argument that has ", Count);
        return this->data()[k];
    }
};

} // namespace neurite

/// @cond
template <neurite::scalar Number, std::size_t Count>
struct std::tuple_size<neurite::equation_values<Number, Count>> : std::integral_constant<std::size_t, Count> {};
template <std::size_t K, neurite::scalar Number, std::size_t Count>
struct std::tuple_element<K, neurite::equation_values<Number, Count>> : std::type_identity<Number> {};
/// @endcond
