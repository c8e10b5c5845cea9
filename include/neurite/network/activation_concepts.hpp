#pragma once

// What an activation must give, and what more it may say of itself.

#include <array>
#include <concepts>

namespace neurite {

/// A function of a unit's sum: `value(x)`, for any pack. To be saved it needs a `name`. To be exported it needs
/// `c_value` and `c_slope`: C expressions in x and y, where $ ends the name of a function of <math.h> and becomes f for
/// floats.
template <class A>
concept activation = requires(double x) {
    { A::value(x) } -> std::same_as<double>;
};

/// An activation that gradients pass through: `slope(x, y)` is its derivative at x, given y = value(x).
template <class A>
concept differentiable = activation<A> && requires(double x) {
    { A::slope(x, x) } -> std::same_as<double>;
};

namespace detail {

/// Whether an activation says that it never falls.
template <class A>
concept is_increasing = A::increasing;

/// Whether an activation or a layer says that its slope jumps.
template <class A>
concept is_kinked = A::kinked;

/// `higher_slopes(x, y)` gives the second and the third derivative. Without it they come from `slope`, on dual numbers.
template <class A>
concept gives_higher_slopes = requires(double x) {
    { A::higher_slopes(x, x) } -> std::same_as<std::array<double, 2>>;
};

} // namespace detail
} // namespace neurite
