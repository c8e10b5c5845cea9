#pragma once

// A SIMD vector, on GCC's and Clang's vector types. Unlike a library's, its instruction set is part of its type and
// not of the compiler's flags, so that one file can hold kernels for several.

#include <neurite/base/compiler.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/instruction_sets.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace neurite::simd::inline NEURITE_TARGET {

template <machine_float T, std::size_t Bytes, class Set>
struct batch;

/// Naming `value` stops the build, once, where a formula takes a vector for one number: `Wanted` is double for a call
/// of <cmath>, and bool for a branch.
template <class Wanted>
struct taken_for_one_number {
    static constexpr bool value = sizeof(Wanted) == 0;
    static_assert(value,
                  "neurite: a formula is given many numbers at once, so write it with the functions of nn::math, "
                  "nn::math::select in place of a branch, and nn::math::each_lane for any other function");
};

#if defined(NEURITE_X86) || defined(NEURITE_NEON)

// A function that is not inlined, such as a user's activation at -O0, is compiled for the flags alone. It and a kernel
// would disagree on which registers hold a wider vector, and on its alignment. So the alignment is spelt out, and such
// a vector has a move constructor that is not trivial, which makes every call pass it by address.
// NOLINTBEGIN(cppcoreguidelines-special-member-functions)

/// The result of comparing two batches: all ones in the lanes where the comparison holds.
template <std::signed_integral Lane, std::size_t Bytes>
struct alignas(Bytes) batch_mask {
    using native [[gnu::vector_size(Bytes)]] = Lane;
    native data;

    template <class Compared>
    NEURITE_INLINE explicit batch_mask(const Compared& lanes) : data{reinterpret_cast<native>(lanes)} {}
    batch_mask(const batch_mask&) = default;
    NEURITE_INLINE batch_mask(const batch_mask&& other) noexcept
        requires(Bytes > compiled_set::bytes)
        : data{other.data} {}
    batch_mask& operator=(const batch_mask&) = default;

    template <std::same_as<bool> Wanted>
    explicit operator Wanted() const {
        return taken_for_one_number<Wanted>::value;
    }

    NEURITE_INLINE friend batch_mask operator!(const batch_mask& a) { return batch_mask{~a.data}; }
    NEURITE_INLINE friend batch_mask operator&&(const batch_mask& a, const batch_mask& b) {
        return batch_mask{a.data & b.data};
    }
    NEURITE_INLINE friend batch_mask operator||(const batch_mask& a, const batch_mask& b) {
        return batch_mask{a.data | b.data};
    }
};

/// `Bytes` of T, computed on with the instructions of `Set`.
template <machine_float T, std::size_t Bytes, class Set>
struct alignas(Bytes) batch {
    using value_type = T;
    using instruction_set = Set;
    static constexpr std::size_t size = Bytes / sizeof(T);
    static constexpr bool single = std::same_as<T, float>;

    using mask = batch_mask<std::conditional_t<single, std::int32_t, std::int64_t>, Bytes>;
    using word = std::conditional_t<single, std::uint32_t, std::uint64_t>;
    /// The lanes as numbers, as bits, and as they lie in an array of T.
    using native [[gnu::vector_size(Bytes)]] = T;
    using words [[gnu::vector_size(Bytes)]] = word;
    using unaligned [[gnu::vector_size(Bytes), gnu::aligned(alignof(T))]] = T;

    native data;

    batch() = default;
    NEURITE_INLINE batch(T x) { Set::broadcast(*this, x); } // NOLINT(google-explicit-constructor): for `2 * x`
    /// From the bits of any vector type of its size.
    template <class Lanes>
        requires(sizeof(Lanes) == Bytes && !std::is_class_v<Lanes> && !std::is_arithmetic_v<Lanes>)
    NEURITE_INLINE explicit batch(const Lanes& lanes) : data{reinterpret_cast<native>(lanes)} {}
    batch(const batch&) = default;
    NEURITE_INLINE batch(const batch&& other) noexcept
        requires(Bytes > compiled_set::bytes)
        : data{other.data} {}
    batch& operator=(const batch&) = default;

    template <std::same_as<double> Wanted>
    operator Wanted() const { // NOLINT(google-explicit-constructor): so that std::sin(x) comes here
        return taken_for_one_number<Wanted>::value;
    }

    [[nodiscard]] NEURITE_INLINE T get(std::size_t lane) const { return data[lane]; }

    NEURITE_INLINE friend batch operator-(const batch& a) { return batch{-a.data}; }
    NEURITE_INLINE friend batch operator+(const batch& a, const batch& b) { return batch{a.data + b.data}; }
    NEURITE_INLINE friend batch operator-(const batch& a, const batch& b) { return batch{a.data - b.data}; }
    NEURITE_INLINE friend batch operator*(const batch& a, const batch& b) { return batch{a.data * b.data}; }
    NEURITE_INLINE friend batch operator/(const batch& a, const batch& b) { return batch{a.data / b.data}; }
    NEURITE_INLINE batch& operator+=(const batch& b) { return *this = *this + b; }
    NEURITE_INLINE batch& operator-=(const batch& b) { return *this = *this - b; }
    NEURITE_INLINE batch& operator*=(const batch& b) { return *this = *this * b; }
    NEURITE_INLINE batch& operator/=(const batch& b) { return *this = *this / b; }

    NEURITE_INLINE friend mask operator<(const batch& a, const batch& b) { return Set::less(a, b); }
    NEURITE_INLINE friend mask operator>(const batch& a, const batch& b) { return Set::less(b, a); }
    NEURITE_INLINE friend mask operator<=(const batch& a, const batch& b) { return Set::less_or_equal(a, b); }
    NEURITE_INLINE friend mask operator>=(const batch& a, const batch& b) { return Set::less_or_equal(b, a); }
    NEURITE_INLINE friend mask operator==(const batch& a, const batch& b) { return Set::equal(a, b); }
    NEURITE_INLINE friend mask operator!=(const batch& a, const batch& b) { return !Set::equal(a, b); }

    /// On the bits of the numbers.
    NEURITE_INLINE friend batch operator&(const batch& a, const batch& b) {
        return batch{reinterpret_cast<words>(a.data) & reinterpret_cast<words>(b.data)};
    }
    NEURITE_INLINE friend batch operator|(const batch& a, const batch& b) {
        return batch{reinterpret_cast<words>(a.data) | reinterpret_cast<words>(b.data)};
    }
    NEURITE_INLINE friend batch operator^(const batch& a, const batch& b) {
        return batch{reinterpret_cast<words>(a.data) ^ reinterpret_cast<words>(b.data)};
    }
    NEURITE_INLINE friend batch operator~(const batch& a) { return batch{~reinterpret_cast<words>(a.data)}; }
};

// NOLINTEND(cppcoreguidelines-special-member-functions)

// With a plain number on either side. Without these, `2 * x` could as well be a product of two doubles.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define NEURITE_WITH_NUMBER(OP)                                                                                        \
    template <class T, std::size_t Bytes, class Set, class Number>                                                     \
        requires std::is_arithmetic_v<Number>                                                                          \
    NEURITE_INLINE auto operator OP(const batch<T, Bytes, Set>& a, Number b) {                                         \
        return a OP batch<T, Bytes, Set>(static_cast<T>(b));                                                           \
    }                                                                                                                  \
    template <class T, std::size_t Bytes, class Set, class Number>                                                     \
        requires std::is_arithmetic_v<Number>                                                                          \
    NEURITE_INLINE auto operator OP(Number a, const batch<T, Bytes, Set>& b) {                                         \
        return batch<T, Bytes, Set>(static_cast<T>(a)) OP b;                                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)
NEURITE_WITH_NUMBER(+)
NEURITE_WITH_NUMBER(-)
NEURITE_WITH_NUMBER(*)
NEURITE_WITH_NUMBER(/)
NEURITE_WITH_NUMBER(<)
NEURITE_WITH_NUMBER(>)
NEURITE_WITH_NUMBER(<=)
NEURITE_WITH_NUMBER(>=)
NEURITE_WITH_NUMBER(==)
NEURITE_WITH_NUMBER(!=)
#undef NEURITE_WITH_NUMBER

#endif

} // namespace neurite::simd::inline NEURITE_TARGET
