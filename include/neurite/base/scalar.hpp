#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>
#include <type_traits>

namespace neurite {

/// A number that a network can compute in: float, double, long double, or a type of your own such as a dual number.
/// Training also needs an explicit conversion to double.
template <class T>
concept scalar = requires(T a, T b) {
    requires std::floating_point<T> || (std::semiregular<T> && !std::integral<T> && std::constructible_from<T, double>);
    { a + b } -> std::convertible_to<T>;
    { a - b } -> std::convertible_to<T>;
    { (a * b) } -> std::convertible_to<T>;
    { a / b } -> std::convertible_to<T>;
    { -a } -> std::convertible_to<T>;
    { a < b } -> std::convertible_to<bool>;
};

/// Many numbers that are computed on at once, with the interface of std::experimental::simd.
template <class T>
concept data_parallel =
    std::floating_point<typename T::value_type> && requires(T a, T b) { where(a < b, a) = (a + b) * (a - b) / -a; };

/// What a `frozen` network can compute in.
template <class T>
concept number_like = data_parallel<T> || scalar<T>;

/// The two scalars that SIMD and BLAS compute in.
template <class T>
concept machine_float = requires { requires std::same_as<T, float> || std::same_as<T, double>; };

/// The type in which long sums of T are kept.
template <scalar T>
using wide = std::conditional_t<std::same_as<T, float>, double, T>;

namespace detail {

/// A number of a class that may hold more than a value, as a dual number does. A half float is too small to.
template <class E>
concept rich_number = std::is_class_v<E> && sizeof(E) >= sizeof(float) && requires(const E& a) {
    { (a * a) } -> std::convertible_to<E>;
};

/// One that would lose what it carries as a T.
template <class E, class T>
concept richer_than = rich_number<E> && std::floating_point<T>;

/// Any number in a braced list. An overload on it is worse than one on T for built-in numbers, and ties with that where
/// a `rich_number` among them would otherwise be converted in silence.
template <class T>
struct either_number {
    template <class E>
        requires(std::floating_point<T> && (std::is_arithmetic_v<E> || rich_number<E>))
    either_number(const E&); // NOLINT(google-explicit-constructor): for a braced list
};

inline namespace NEURITE_TARGET {

/// Tests the exponent bits through a volatile, since -ffast-math folds std::isfinite to true.
template <class T>
    requires std::constructible_from<double, T>
inline bool is_finite(const T& x) {
    constexpr std::uint64_t exponent = 0x7ff0'0000'0000'0000;
    const volatile auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(x));
    return (bits & exponent) != exponent;
}

/// A NaN that -ffast-math cannot see, and so cannot assume away.
inline double not_a_number() {
    const volatile std::uint64_t bits = 0x7ff8'0000'0000'0000;
    return std::bit_cast<double>(std::uint64_t{bits});
}

inline bool is_nan(double x) {
    const volatile auto bits = std::bit_cast<std::uint64_t>(x);
    return (bits << 1U) > 0xffe0'0000'0000'0000;
}

/// The index of the first element that is NaN or infinite, or `size`.
template <scalar T>
std::size_t first_non_finite(const T* values, std::size_t size) {
    std::size_t k = 0;
    if constexpr (machine_float<T>) { // Whole blocks are passed over by a loop that the compiler can vectorise.
        using bits = std::conditional_t<std::same_as<T, float>, std::uint32_t, std::uint64_t>;
        constexpr bits lowest = bits{1} << (std::numeric_limits<T>::digits - 1U);
        constexpr bits sign = ~(~bits{0} >> 1U);
        constexpr std::size_t block = 64;
        for (; k + block <= size; k += block) {
            bits carries = 0; // A full exponent, plus one, carries into the sign.
            for (std::size_t i = 0; i < block; ++i) {
                bits value = 0;
                std::memcpy(&value, values + k + i, sizeof value);
                carries |= (value & ~sign) + lowest;
            }
            if ((carries & sign) != 0) {
                break;
            }
        }
    }
    while (k < size && is_finite(values[k])) {
        ++k;
    }
    return k;
}

[[gnu::noinline]] inline void require_positive(double value, std::string_view name) {
    require(is_finite(value) && value > 0, name, " must be positive and finite, but it is ", value);
}

[[gnu::noinline]] inline void require_non_negative(double value, std::string_view name) {
    require(is_finite(value) && value >= 0, name, " must be finite and not negative, but it is ", value);
}

[[gnu::noinline]] inline void require_fraction(double value, std::string_view name) {
    require(is_finite(value) && value >= 0 && value < 1, name, " must be at least 0 and below 1, but it is ", value);
}

} // namespace NEURITE_TARGET
} // namespace detail
} // namespace neurite
