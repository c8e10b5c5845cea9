#pragma once

#include <neurite/base/target.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace neurite::detail {

/// The size of the widest vector register. Storage is aligned and padded to it whatever the compiler's flags are, so
/// that an object has one layout in every translation unit.
inline constexpr std::size_t alignment = 64;

/// The most lanes in a vector. Arrays that are read a vector at a time end in this many spare elements.
inline constexpr std::size_t padding = 16;

/// Asks for a buffer whose elements will be written before they are read.
struct uninitialised {};

/// An aligned array on the heap, of a size that is set once. One that has been moved from is empty.
template <std::semiregular T>
class buffer {
public:
    buffer() = default;
    buffer(std::size_t size, uninitialised /*tag*/) : m_data{allocate(size)}, m_size{size} {
        std::uninitialized_default_construct_n(m_data, size);
    }
    NEURITE_TAGGED explicit buffer(std::size_t size) : buffer{size, uninitialised{}} { std::fill_n(m_data, size, T{}); }
    explicit buffer(std::span<const T> values) : buffer{values.size(), uninitialised{}} {
        std::copy(values.begin(), values.end(), m_data);
    }
    buffer(const buffer& other) : buffer{std::span<const T>{other}} {}
    buffer(buffer&& other) noexcept { swap(other); }
    buffer& operator=(const buffer& other) {
        if (this != &other) {
            buffer{other}.swap(*this);
        }
        return *this;
    }
    buffer& operator=(buffer&& other) noexcept {
        buffer{std::move(other)}.swap(*this);
        return *this;
    }
    ~buffer() {
        if (m_data != nullptr) {
            std::destroy_n(m_data, m_size);
            ::operator delete(m_data, std::align_val_t{alignment});
        }
    }

    void swap(buffer& other) noexcept {
        std::swap(m_data, other.m_data);
        std::swap(m_size, other.m_size);
    }

    [[nodiscard]] std::size_t size() const { return m_size; }
    [[nodiscard]] T* data() { return m_data; }
    [[nodiscard]] const T* data() const { return m_data; }
    [[nodiscard]] T* begin() { return m_data; }
    [[nodiscard]] const T* begin() const { return m_data; }
    [[nodiscard]] T* end() { return m_data + m_size; }
    [[nodiscard]] const T* end() const { return m_data + m_size; }
    T& operator[](std::size_t k) { return m_data[k]; }
    const T& operator[](std::size_t k) const { return m_data[k]; }

private:
    static T* allocate(std::size_t size) {
        return static_cast<T*>(::operator new(size * sizeof(T), std::align_val_t{alignment}));
    }

    T* m_data = nullptr;
    std::size_t m_size = 0;
};

/// A `buffer` that lies inside its owner, and so needs no heap. It is given its size only to be made as one is.
template <std::semiregular T, std::size_t Size>
struct alignas(Size * sizeof(T) >= alignment && alignment > alignof(T) ? alignment : alignof(T)) inline_buffer
    : std::array<T, Size> {
    NEURITE_TAGGED explicit inline_buffer(std::size_t /*size*/) : std::array<T, Size>{} {}
};

/// `Size` elements inside their owner, or any number on the heap if that is std::dynamic_extent.
template <std::semiregular T, std::size_t Size>
using storage = std::conditional_t<Size == std::dynamic_extent, buffer<T>,
                                   inline_buffer<T, Size == std::dynamic_extent ? 0 : Size>>;

} // namespace neurite::detail
