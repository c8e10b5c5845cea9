#pragma once

// What results come in where xtensor is not included, and how a function finds out which kind to return.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/target.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <vector>

namespace neurite {

/// An owning table, stored row by row. With static extents it needs no allocation.
template <std::semiregular T, std::size_t Rows = dynamic, std::size_t Columns = dynamic>
class plain_matrix {
    static constexpr bool is_static = Rows != dynamic && Columns != dynamic;

public:
    using value_type = T;

    /// Of zeros, or empty if its extents are dynamic.
    NEURITE_TAGGED plain_matrix() = default;

    /// Of zeros.
    plain_matrix(std::size_t rows, std::size_t columns)
        requires(!is_static)
        : m_values(rows * columns), m_shape{rows, columns} {}

    /// From a list of rows.
    /// @throws error if their lengths differ.
    plain_matrix(std::initializer_list<std::initializer_list<T>> rows)
        requires(!is_static)
        : m_shape{rows.size(), rows.size() == 0 ? 0 : rows.begin()->size()} {
        for (const auto& row : rows) {
            detail::require(row.size() == m_shape[1], "the rows are ragged: the first has ", m_shape[1],
                            " values, but another has ", row.size());
            m_values.insert(m_values.end(), row.begin(), row.end());
        }
    }

    /// The numbers of rows and of columns. One that has been moved from has no rows.
    [[nodiscard]] std::array<std::size_t, 2> shape() const {
        return {size() == m_shape[0] * m_shape[1] ? m_shape[0] : 0, m_shape[1]};
    }
    /// The number of elements.
    [[nodiscard]] std::size_t size() const { return m_values.size(); }

    /// One element.
    /// @pre The row and the column are within the shape.
    T& operator()(std::size_t row, std::size_t column) { return m_values[(row * m_shape[1]) + column]; }
    const T& operator()(std::size_t row, std::size_t column) const { return m_values[(row * m_shape[1]) + column]; }

    /// The elements, row by row.
    [[nodiscard]] T* data() { return m_values.data(); }
    [[nodiscard]] const T* data() const { return m_values.data(); }
    /// The first of them.
    [[nodiscard]] T* begin() { return data(); }
    [[nodiscard]] const T* begin() const { return data(); }
    /// Just past the last.
    [[nodiscard]] T* end() { return data() + size(); }
    [[nodiscard]] const T* end() const { return data() + size(); }

    friend bool operator==(const plain_matrix&, const plain_matrix&) = default;

private:
    std::conditional_t<is_static, std::array<T, is_static ? Rows * Columns : 1>, std::vector<T>> m_values{};
    std::array<std::size_t, 2> m_shape{is_static ? Rows : 0, is_static ? Columns : 0};
};

namespace detail {

template <class E>
inline constexpr bool is_plain_matrix = false;
template <class T, std::size_t Rows, std::size_t Columns>
inline constexpr bool is_plain_matrix<plain_matrix<T, Rows, Columns>> = true;

template <class T>
class plain_view;

/// Results as std::array, std::vector and `plain_matrix`. `xtensor_results` has the same members.
struct plain_results {
    template <class T, std::size_t Size = dynamic>
    using vector = std::conditional_t<Size == dynamic, std::vector<T>, std::array<T, Size == dynamic ? 1 : Size>>;
    template <class T, std::size_t Rows = dynamic, std::size_t Columns = dynamic>
    using matrix = plain_matrix<T, Rows, Columns>;

    template <class T, std::size_t Size = dynamic>
    NEURITE_INLINE static vector<T, Size> make_vector([[maybe_unused]] std::size_t size) {
        if constexpr (Size == dynamic) {
            return std::vector<T>(size);
        } else {
            return {};
        }
    }

    /// Its extents are both static or both dynamic.
    template <class T, std::size_t Rows = dynamic, std::size_t Columns = dynamic>
    static matrix<T, Rows, Columns> make_matrix([[maybe_unused]] std::size_t rows,
                                                [[maybe_unused]] std::size_t columns) {
        if constexpr (Rows == dynamic) {
            return matrix<T>(rows, columns);
        } else {
            return {};
        }
    }

    /// Of this shape, with one dimension if `flat`. `Flat` says so where the type of the source does.
    template <class T, bool Flat>
    static auto make_array(std::array<std::size_t, 2> shape, bool /*flat*/) {
        if constexpr (Flat) {
            return make_vector<T>(shape[0]);
        } else {
            return make_matrix<T>(shape[0], shape[1]);
        }
    }

    /// An assignable view of a column-major array.
    template <class T>
    static plain_view<T> view(T* first, std::size_t count, std::size_t columns = 1) {
        return {first, count, columns};
    }
};

/// `plain_results` or `xtensor_results`.
template <class F>
concept result_family = requires { typename F::template matrix<double>; };

template <class Dependent>
struct results_query {};

/// The kind of results where the call stands. tensor/tensor.hpp adds a better match, which argument-dependent lookup
/// finds once that has been included.
plain_results results_here(...);

} // namespace detail
} // namespace neurite

// A function that returns a tensor takes this as its last template parameter, with any other parameter for `Dependent`.
// The choice is thus made at each call and is part of the function's name, so files with and without xtensor share a
// `network` and link together. It is a macro since a compiler may remember what an alias gave before the inclusion.
#define NEURITE_RESULTS(Dependent) decltype(results_here(::neurite::detail::results_query<Dependent>{}))
