#pragma once

// From the containers that people keep rows in to plain rows, which is all that the rest of the library reads.

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/tensor/sources.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <string_view>
#include <type_traits>

namespace neurite {
namespace detail {

/// Row-major rows of T that someone else owns.
template <scalar T>
struct rows_view {
    using value_type = T;

    const T* data = nullptr;
    std::size_t count = 0;
    std::size_t columns = 0;

    [[nodiscard]] std::size_t size() const { return count * columns; }
    [[nodiscard]] std::array<std::size_t, 2> shape() const { return {count, columns}; }
    const T& operator()(std::size_t row, std::size_t column) const { return data[(row * columns) + column]; }
    const T* operator[](std::size_t row) const { return data + (row * columns); }

    void require_columns(std::size_t expected, std::string_view name) const {
        require(columns == expected, name, " must have ", expected, " columns, but they have ", columns);
    }

    void require_finite(std::string_view name) const {
        if (const std::size_t bad = first_non_finite(data, size()); bad != size()) {
            fail(name, " hold a NaN or an infinity at row ", bad / columns, ", column ", bad % columns,
                 " (counting from 0)");
        }
    }

    /// Some numbers, all finite.
    void require_usable(std::string_view name) const {
        require(size() > 0, name, " have no ", count == 0 ? "rows" : "columns");
        require_finite(name);
    }
};

template <class E>
concept plain_rows = std::derived_from<E, rows_view<typename E::value_type>>;

} // namespace detail

/// Rows that lie in someone else's array, one after another: `matrix_view<T>{first, rows, columns}`. It has `shape()`,
/// and `(row, column)` reads an element.
template <scalar T>
using matrix_view = detail::rows_view<T>;

/// Rows of numbers, a row for each sample: an xtensor expression, an Eigen matrix or expression, a vector of vectors or
/// of arrays, or the like. A plain vector, or a tensor of one dimension, is one column.
template <class E>
concept rows_like = requires {
    requires tensor<E> || detail::plain_rows<E> || detail::plain_table<E> || detail::eigen_like<E> ||
                 detail::list_of_rows<E> || detail::list_of_numbers<E>;
};

/// What a function takes as rows. Any object is let in, so that one that is not `rows_like` stops the build at one
/// sentence, and not at a list of the overloads that did not match.
template <class E>
concept rows_argument = rows_like<E> || std::is_object_v<E>;

namespace detail {

template <rows_argument E>
auto element_identity() {
    if constexpr (tensor<E> || plain_rows<E> || plain_table<E>) {
        return std::type_identity<typename E::value_type>{};
    } else if constexpr (eigen_like<E>) {
        return std::type_identity<typename E::Scalar>{};
    } else if constexpr (list_of_rows<E>) {
        return std::type_identity<std::ranges::range_value_t<const std::ranges::range_value_t<const E>>>{};
    } else if constexpr (list_of_numbers<E>) {
        return std::type_identity<std::ranges::range_value_t<const E>>{};
    } else {
        return std::type_identity<double>{};
    }
}

/// The type of the numbers in some rows.
template <rows_argument E>
using element_of = typename decltype(element_identity<E>())::type;

/// The scalar that results computed from some rows take: their own, or double for whole numbers.
template <rows_argument E>
using real_of = std::conditional_t<std::integral<element_of<E>>, double, element_of<E>>;

/// The numbers of rows and of columns. It throws for ragged rows, and stops the build for what is not rows at all.
template <rows_argument E>
std::array<std::size_t, 2> shape_of([[maybe_unused]] const E& e, [[maybe_unused]] std::string_view name) {
    static_assert(rows_like<E>, "neurite: give rows as an xtensor expression, an Eigen matrix, a vector of vectors or "
                                "of arrays of numbers, or a plain vector for one column");
    std::array<std::size_t, 2> shape{1, 1};
    if constexpr (tensor<E>) {
        const std::size_t rank = e.dimension();
        require(rank == 1 || rank == 2, name, " must have one or two dimensions, but they have ", rank);
        std::copy_n(e.shape().begin(), rank, shape.begin());
    } else if constexpr (plain_rows<E>) {
        shape = {e.count, e.columns};
    } else if constexpr (plain_table<E>) {
        shape = e.shape();
    } else if constexpr (eigen_like<E>) {
        shape = {static_cast<std::size_t>(e.rows()), static_cast<std::size_t>(e.cols())};
    } else if constexpr (list_of_rows<E>) {
        shape = {0, 0};
        for (const auto& row : e) {
            const auto length = static_cast<std::size_t>(std::ranges::size(row));
            require(shape[0] == 0 || length == shape[1], name, " are ragged: row 0 has ", shape[1], " values, but row ",
                    shape[0], " has ", length);
            shape = {shape[0] + 1, length};
        }
    } else if constexpr (list_of_numbers<E>) {
        shape[0] = static_cast<std::size_t>(std::ranges::size(e));
    }
    return shape;
}

/// Something that keeps its elements in an array of T.
template <class E, class T>
concept holds = requires(const E& e) {
    { std::data(e) } -> std::convertible_to<const T*>;
};

/// Arrays of T that lie end to end, as in a vector of std::array.
template <class E, class T, class Row = std::ranges::range_value_t<const E>>
concept holds_arrays =
    std::ranges::contiguous_range<const E> &&
    (std::same_as<Row, std::array<T, sizeof(Row) / sizeof(T)>> || std::same_as<Row, T[sizeof(Row) / sizeof(T)]>);

/// The array that some rows lie in, if it holds them row by row as T.
template <scalar T, rows_argument E>
const T* own_rows([[maybe_unused]] const E& e, std::array<std::size_t, 2> shape) {
    [[maybe_unused]] const auto steps = [&](std::size_t axis, auto stride) {
        return shape[axis] <= 1 || static_cast<std::size_t>(stride) == (axis == 0 ? shape[1] : 1);
    };
    if constexpr (tensor<E>) {
        if constexpr (std::derived_from<E, xt::xcontainer<E>> && holds<E, T>) {
            const bool in_order = steps(0, e.strides()[0]) && steps(1, e.strides()[e.dimension() - 1]);
            return in_order ? e.data() : nullptr;
        }
    } else if constexpr (std::derived_from<E, rows_view<T>>) {
        return e.data;
    } else if constexpr (eigen_like<E>) {
        if constexpr (requires { e.rowStride(); } && holds<E, T>) {
            return steps(0, e.rowStride()) && steps(1, e.colStride()) ? e.data() : nullptr;
        }
    } else if constexpr (list_of_rows<E>) {
        if constexpr (holds_arrays<E, T>) {
            return shape[0] > 0 ? std::data(*std::data(e)) : nullptr;
        }
    } else if constexpr (list_of_numbers<E> && std::ranges::contiguous_range<const E> && holds<E, T>) {
        return is_plain_view<E> && shape[1] > 1 ? nullptr : std::data(e); // A view lies column by column.
    }
    return nullptr;
}

inline namespace NEURITE_TARGET {

/// Calls `f(element)` for each element of rows of this shape, once and row by row.
template <rows_argument E, class F>
void for_each_element([[maybe_unused]] const E& e, [[maybe_unused]] std::array<std::size_t, 2> shape,
                      [[maybe_unused]] F f) {
    [[maybe_unused]] const auto by_index = [&](auto element) {
        for (std::size_t row = 0; row < shape[0]; ++row) {
            for (std::size_t column = 0; column < shape[1]; ++column) {
                f(element(row, column));
            }
        }
    };
    if constexpr (tensor<E>) {
        by_index([&](std::size_t row, std::size_t column) -> element_of<E> {
            const std::array at{row, column};
            return e.element(at.data(), at.data() + e.dimension());
        });
    } else if constexpr (plain_rows<E>) {
        by_index([&](std::size_t row, std::size_t column) { return e[row][column]; });
    } else if constexpr (plain_table<E>) {
        by_index([&](std::size_t row, std::size_t column) { return e(row, column); });
    } else if constexpr (eigen_like<E>) {
        using index = decltype(e.rows());
        const auto& evaluated = e.eval(); // A lazy product would be computed whole for each element.
        by_index([&](std::size_t row, std::size_t column) {
            return evaluated(static_cast<index>(row), static_cast<index>(column));
        });
    } else if constexpr (list_of_rows<E>) {
        for (const auto& row : e) {
            for (const element_of<E>& value : row) {
                f(value);
            }
        }
    } else if constexpr (list_of_numbers<E>) {
        for (const element_of<E>& value : e) {
            f(value);
        }
    }
}

/// Copies rows of this shape. `Intent` is as for `converted`.
template <scalar T, class Intent = void, rows_argument E>
void copy_rows(const E& e, std::array<std::size_t, 2> shape, T* to) {
    if (const T* const own = own_rows<T>(e, shape)) {
        std::copy_n(own, shape[0] * shape[1], to);
    } else {
        for_each_element(e, shape, [&](const auto& value) { *to++ = converted<T, Intent>(value); });
    }
}

} // namespace NEURITE_TARGET

/// Rows as T: their own array where that is already right, and otherwise a copy.
template <scalar T, class Intent = void>
class rows : public rows_view<T> {
public:
    template <rows_argument E>
    NEURITE_TAGGED rows(const E& e, std::string_view name) {
        const auto shape = shape_of(e, name);
        this->count = shape[0];
        this->columns = shape[1];
        this->data = own_rows<T>(e, shape);
        if (this->data == nullptr) {
            m_copy = buffer<T>{this->size(), uninitialised{}};
            copy_rows<T, Intent>(e, shape, m_copy.data());
            this->data = m_copy.data();
        }
    }

    rows(const rows&) = delete;
    rows(rows&&) = delete;
    rows& operator=(const rows&) = delete;
    rows& operator=(rows&&) = delete;
    ~rows() = default;

private:
    buffer<T> m_copy;
};

/// An owning copy of some rows.
template <result_family Results, scalar T, class Intent = void, rows_argument E>
auto copy_of_rows(const E& e, std::string_view name) {
    const auto shape = shape_of(e, name);
    auto copy = Results::template make_matrix<T>(shape[0], shape[1]);
    copy_rows<T, Intent>(e, shape, copy.data());
    return copy;
}

inline void require_same_rows(std::size_t inputs, std::size_t targets) {
    require(inputs == targets, "there are ", inputs, " rows of inputs, but ", targets, " of targets");
}

/// Some rows of inputs, each with its targets, of these widths and all finite.
template <scalar T>
void require_examples(const rows_view<T>& x, std::size_t inputs, const rows_view<T>& t, std::size_t outputs) {
    x.require_columns(inputs, "the inputs");
    t.require_columns(outputs, "the targets");
    require_same_rows(x.count, t.count);
    x.require_usable("the inputs");
    t.require_usable("the targets");
}

} // namespace detail
} // namespace neurite
