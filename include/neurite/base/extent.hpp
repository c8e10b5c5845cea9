#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace neurite {

/// A width that is given at run time.
inline constexpr std::size_t dynamic = std::dynamic_extent;

/// Every width of a network, the inputs first: `widths{8, 16, 1}`.
template <std::size_t Count>
struct widths {
    std::array<std::size_t, Count> values;

    /// From a list of them.
    constexpr explicit widths(const std::array<std::size_t, Count>& all) : values{all} {}

    template <std::integral... Width>
        requires(sizeof...(Width) == Count)
    /// From each in turn.
    /// @throws error if one is below 1.
    constexpr explicit widths(Width... each) : values{static_cast<std::size_t>(each)...} {
        if (!((each > 0) && ...)) {
            detail::fail("every width must be at least 1");
        }
    }

    /// The width of level k, where 0 is the input.
    constexpr std::size_t operator[](std::size_t k) const { return values[k]; }
    friend constexpr bool operator==(const widths&, const widths&) = default;
};

template <std::integral... Width>
widths(Width...) -> widths<sizeof...(Width)>;

namespace detail {

/// A count that the compiler knows. Loops take this or a std::size_t, and so serve static and dynamic widths alike.
template <std::size_t N>
using fixed = std::integral_constant<std::size_t, N>;

template <class N>
concept fixed_extent = std::same_as<N, fixed<N::value>>;

template <class N>
concept extent = requires { requires fixed_extent<N> || std::same_as<N, std::size_t>; };

/// Whether two widths are equal, or may turn out to be.
constexpr bool may_match(std::size_t a, std::size_t b) { return a == b || a == dynamic || b == dynamic; }

/// Whether a count may be at least `Least`: false only where its type rules that out.
template <extent N, std::size_t Least>
inline constexpr bool may_reach = [] {
    if constexpr (fixed_extent<N>) {
        return N::value >= Least;
    } else {
        return true;
    }
}();

/// `f(n)`, as a fixed count if `n` is one.
template <extent N, class F>
constexpr auto transform(N n, F f) {
    if constexpr (fixed_extent<N>) {
        return fixed<F{}(N::value)>{};
    } else {
        return std::size_t{f(n)};
    }
}

template <std::size_t Step, extent N>
constexpr auto quotient(N n) {
    return transform(n, [](std::size_t k) { return k / Step; });
}

template <std::size_t Step, extent N>
constexpr auto remainder(N n) {
    return transform(n, [](std::size_t k) { return k % Step; });
}

/// How many groups of `Step` cover `n`.
template <std::size_t Step, extent N>
constexpr auto groups_of(N n) {
    return transform(n, [](std::size_t k) { return (k + Step - 1) / Step; });
}

template <std::size_t Step, extent N>
constexpr auto round_up(N n) {
    return transform(n, [](std::size_t k) { return (k + Step - 1) / Step * Step; });
}

/// Calls `f(fixed<0>{})` to `f(fixed<Count - 1>{})`.
template <std::size_t Count, class F>
NEURITE_INLINE constexpr void for_each_index(F f) {
    [&]<std::size_t... K>(std::index_sequence<K...>)
        NEURITE_LAMBDA { (f(fixed<K>{}), ...); }(std::make_index_sequence<Count>{});
}

/// Covers [first, first + n) by calls `f(fixed<size>{}, start)`: blocks of `Most`, then what is left. A run-time
/// remainder goes in powers of two, which keeps the instantiations few.
template <std::size_t Most, extent N, class F>
NEURITE_INLINE void for_each_block(N n, F f, std::size_t first = 0) {
    if constexpr (may_reach<N, Most>) {
        NEURITE_ROLLED
        for (const std::size_t end = first + (n / Most * Most); first != end; first += Most) {
            f(fixed<Most>{}, first);
        }
    }
    if constexpr (fixed_extent<N>) {
        if constexpr (N::value % Most != 0) {
            f(fixed<N::value % Most>{}, first);
        }
    } else if constexpr (Most > 1) {
        for_each_block<std::bit_floor(Most - 1)>(n % Most, f, first);
    }
}

} // namespace detail
} // namespace neurite
