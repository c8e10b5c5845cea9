#pragma once

// The kinds of container that people keep numbers in. They are known by their form, so none has to be included.

#include <neurite/base/compiler.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/tensor/plain.hpp>

#include <concepts>
#include <ranges>
#include <type_traits>

namespace xt {

template <class D>
class xexpression;
template <class D>
class xcontainer;

} // namespace xt

namespace neurite {
namespace detail {

template <class D>
void as_expression(const xt::xexpression<D>*);

} // namespace detail

/// Any xtensor expression: a container, an adaptor, a view or a lazy function.
template <class E>
concept tensor = requires(const std::remove_reference_t<E>* e) { detail::as_expression(e); };

namespace detail {

/// Text is a range of char, and no row of numbers.
template <class T>
concept row_element = (std::is_arithmetic_v<T> && !std::same_as<T, char>) || scalar<T>;

template <class E>
inline constexpr bool is_plain_view = false;
template <class T>
inline constexpr bool is_plain_view<plain_view<T>> = true;

/// A `plain_matrix` or a `plain_view`.
template <class E>
concept plain_table = is_plain_matrix<E> || is_plain_view<E>;

/// What Eigen's dense matrices, arrays and expressions have in common.
template <class E>
concept eigen_like = row_element<typename E::Scalar> && requires(const E& e) { e.eval()(e.rows(), e.cols()); };

template <class E>
concept sized_list = requires { requires std::ranges::forward_range<const E> && std::ranges::sized_range<const E>; };

template <class E>
concept list_of_numbers = sized_list<E> && row_element<std::ranges::range_value_t<const E>>;

template <class E>
concept list_of_rows = sized_list<E> && list_of_numbers<std::ranges::range_value_t<const E>>;

/// Naming `value` stops the build where a conversion would drop a derivative, or whatever else a number carries.
template <class From, class To>
struct converts_whole {
    static constexpr bool value = !richer_than<From, To>;
    static_assert(value, "neurite: converting these numbers would drop what they carry, so convert them yourself, or "
                         "compute in their type with a copy of the network that has it as its scalar");
};

/// Says that only the values of some numbers are wanted, as for a statistic, so that any conversion will do.
struct values_alone {};

/// A number as T.
template <class T, class Intent = void, class From>
NEURITE_INLINE T converted([[maybe_unused]] const From& value) {
    if constexpr (std::disjunction_v<std::is_same<Intent, values_alone>, converts_whole<From, T>>) {
        return static_cast<T>(value);
    } else {
        return {};
    }
}

} // namespace detail
} // namespace neurite
