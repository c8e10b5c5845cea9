#pragma once

// How a loss or a layer sees a sample. With a SIMD vector for V, each lane is another sample.

#include <neurite/base/compiler.hpp>
#include <neurite/kernel/simd.hpp>

#include <cstddef>

namespace neurite {

/// Numbers to read.
template <pack V>
class values {
public:
    /// Of `size` packs that start `stride` elements apart.
    constexpr values(const simd::element<V>* first, std::size_t size, std::size_t stride = 1)
        : m_first{first}, m_size{size}, m_stride{stride} {}

    /// How many there are.
    [[nodiscard]] constexpr std::size_t size() const { return m_size; }
    /// Number k.
    /// @pre k is below `size()`.
    NEURITE_INLINE constexpr V operator[](std::size_t k) const { return simd::load<V>(m_first + (k * m_stride)); }

private:
    const simd::element<V>* m_first;
    std::size_t m_size;
    std::size_t m_stride;
};

/// Numbers to write.
template <pack V>
class results {
public:
    /// Of `size` packs that start `stride` elements apart.
    constexpr results(simd::element<V>* first, std::size_t size, std::size_t stride = 1)
        : m_first{first}, m_size{size}, m_stride{stride} {}

    /// How many there are.
    [[nodiscard]] constexpr std::size_t size() const { return m_size; }
    /// Number k.
    /// @pre k is below `size()`.
    NEURITE_INLINE constexpr V operator[](std::size_t k) const { return simd::load<V>(m_first + (k * m_stride)); }
    /// Sets number k.
    NEURITE_INLINE constexpr void set(std::size_t k, V value) const { simd::store<V>(m_first + (k * m_stride), value); }
    /// Adds to number k.
    NEURITE_INLINE constexpr void add(std::size_t k, V value) const { set(k, (*this)[k] + value); }

private:
    simd::element<V>* m_first;
    std::size_t m_size;
    std::size_t m_stride;
};

} // namespace neurite
