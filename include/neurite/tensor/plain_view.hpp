#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/tensor/plain.hpp>
#include <neurite/tensor/rows.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <type_traits>

namespace neurite::detail {

/// Copies rows into a column-major array of exactly their shape. They may refer to that array.
template <scalar T, rows_argument E>
void assign_by_columns(T* first, std::size_t count, std::size_t columns, const E& source) {
    const rows<T> given{source, "the parameters"};
    require(given.count == count && given.columns == columns, "these parameters are ", count, " × ", columns, ", but ",
            given.count, " × ", given.columns, " were assigned");
    const buffer<T> copy{std::span{given.data, given.size()}};
    for (std::size_t k = 0; k < copy.size(); ++k) {
        first[(k % columns * count) + (k / columns)] = copy[k];
    }
}

/// A view of a network's parameters, where xtensor is not included. Assigning to it copies values, of exactly its
/// shape.
template <class Element>
class plain_view { // NOLINT(cppcoreguidelines-special-member-functions): a move assigns values too
    using T = std::remove_const_t<Element>;

public:
    using value_type = T;

    plain_view(Element* first, std::size_t count, std::size_t columns)
        : m_first{first}, m_count{count}, m_columns{columns} {}
    plain_view(const plain_view&) = default;

    [[nodiscard]] std::array<std::size_t, 2> shape() const { return {m_count, m_columns}; }
    [[nodiscard]] std::size_t size() const { return m_count * m_columns; }
    Element& operator()(std::size_t row, std::size_t column = 0) const { return m_first[(column * m_count) + row]; }

    /// The elements in the network's own order.
    Element& operator[](std::size_t k) const { return m_first[k]; }
    [[nodiscard]] Element* data() const { return m_first; }
    [[nodiscard]] Element* begin() const { return m_first; }
    [[nodiscard]] Element* end() const { return m_first + size(); }

    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the source is copied first
    plain_view& operator=(const plain_view& other) { return operator= <plain_view>(other); }

    template <rows_like E>
    plain_view& operator=(const E& source) {
        assign_by_columns(m_first, m_count, m_columns, source);
        return *this;
    }

    plain_view& operator=(std::initializer_list<T> items) { return *this = std::span{items.begin(), items.size()}; }

    template <std::size_t Count, std::size_t Columns>
    plain_view& operator=(const T (&items)[Count][Columns]) {
        return *this = std::span{items};
    }

    /// Sets every element.
    template <std::convertible_to<T> Number>
        requires(!rows_like<Number>)
    plain_view& operator=(const Number& value) {
        std::fill(begin(), end(), static_cast<T>(value));
        return *this;
    }

private:
    Element* m_first;
    std::size_t m_count;
    std::size_t m_columns;
};

} // namespace neurite::detail
