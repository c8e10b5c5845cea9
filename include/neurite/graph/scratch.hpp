#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/scalar.hpp>

#include <array>
#include <cstddef>

namespace neurite::detail::graphs {

/// Room for numbers that will be written before they are read: on the stack, unless they are many.
template <machine_float T>
class scratch {
public:
    explicit scratch(std::size_t size) {
        if (size > m_on_stack.size()) {
            m_on_heap = buffer<T>{size, uninitialised{}};
        }
    }

    [[nodiscard]] T* data() { return m_on_heap.size() > 0 ? m_on_heap.data() : m_on_stack.data(); }

private:
    /// Enough for a default model of some hundred inputs.
    static constexpr std::size_t stack_bytes = 16384;

    alignas(alignment) std::array<T, stack_bytes / sizeof(T)> m_on_stack;
    buffer<T> m_on_heap;
};

} // namespace neurite::detail::graphs
