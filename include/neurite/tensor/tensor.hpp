#pragma once

// From any xtensor expression to plain rows, which is all that the rest of the library reads.

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/tensor/xtensor.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>

namespace neurite {

/// Any xtensor expression: a container, an adaptor, a view or a lazy function.
template <class E>
concept tensor = xt::is_xexpression<E>::value;

/// An owning table with a row for each sample.
template <std::semiregular T>
using matrix = xt::xtensor<T, 2, xt::layout_type::row_major>;

/// The numbers of one sample: a span, an array, a vector or a one-dimensional tensor.
template <class S>
concept sample = tensor<S> || (std::ranges::random_access_range<const S> && std::ranges::sized_range<const S>);

namespace detail {

/// Without the shared_ptr that the default kind carries.
template <class T, std::size_t... Extents>
using fixed_tensor = xt::xtensor_fixed<T, xt::xshape<Extents...>, xt::layout_type::row_major, false>;

/// A tensor of this shape, to be filled.
template <tensor Tensor, std::same_as<std::size_t>... Extent>
NEURITE_INLINE Tensor make_tensor(Extent... extents) {
    if constexpr (xt::detail::is_fixed<typename Tensor::shape_type>::value) {
        return Tensor(typename Tensor::shape_type{}, typename Tensor::value_type{});
    } else {
        return Tensor(std::array{extents...});
    }
}

template <std::semiregular T>
matrix<T> make_matrix(std::size_t rows, std::size_t columns) {
    return make_tensor<matrix<T>>(rows, columns);
}

/// A container that holds its elements as an array of T.
template <class E, class T>
concept holds = std::derived_from<E, xt::xcontainer<E>> && requires(const E& e) {
    { e.data() } -> std::convertible_to<const T*>;
};

/// The length of a sample where its type says it, else `dynamic`.
template <class S>
inline constexpr std::size_t static_length = dynamic;
template <class T, std::size_t N>
inline constexpr std::size_t static_length<std::array<T, N>> = N;
template <class T, std::size_t N>
inline constexpr std::size_t static_length<std::span<T, N>> = N;
template <class T, std::size_t N>
inline constexpr std::size_t static_length<T[N]> = N;
template <class T, std::size_t N, xt::layout_type Layout, bool Sharable, class Tag>
inline constexpr std::size_t static_length<xt::xfixed_container<T, xt::xshape<N>, Layout, Sharable, Tag>> = N;

/// Naming `value` stops the build where the types show that a sample has the wrong length.
template <sample S, std::size_t Width>
struct fits {
    static constexpr bool value = static_length<S> == dynamic || Width == dynamic || static_length<S> == Width;
    static_assert(value, "neurite: give a sample exactly one value for each of the network's inputs, and a target one "
                         "for each of its outputs");
};

/// The `width` numbers of a sample as an array of T: its own if it has one, else a copy in `spare`.
template <scalar T, sample S>
NEURITE_INLINE const T* read_sample(const S& x, std::size_t width, T* spare, const char* name) {
    if constexpr (tensor<S>) {
        require(x.dimension() == 1, name, " must have one dimension, but it has ", x.dimension());
    }
    const auto size = static_cast<std::size_t>(std::size(x));
    require(size == width, name, " must have ", width, " values, but it has ", size);
    if constexpr (tensor<S>) {
        for (std::size_t k = 0; k < width; ++k) {
            spare[k] = static_cast<T>(x(k));
        }
    } else if constexpr (std::ranges::contiguous_range<const S> && std::same_as<std::ranges::range_value_t<S>, T>) {
        return std::ranges::data(x);
    } else {
        std::transform(std::begin(x), std::end(x), spare, [](const auto& value) { return static_cast<T>(value); });
    }
    return spare;
}

/// Row-major rows of T that someone else owns.
template <scalar T>
struct rows_view {
    const T* data = nullptr;
    std::size_t count = 0;
    std::size_t columns = 0;

    [[nodiscard]] std::size_t size() const { return count * columns; }
    const T* operator[](std::size_t row) const { return data + (row * columns); }

    /// The same rows as an xtensor expression.
    [[nodiscard]] auto as_tensor() const {
        return xt::adapt(+data, size(), xt::no_ownership{}, std::array{count, columns});
    }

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

template <scalar T>
rows_view<T> rows_of(const matrix<T>& all) {
    return {all.data(), all.shape()[0], all.shape()[1]};
}

/// The rows and columns of an expression. One dimension is one column.
template <tensor E>
std::array<std::size_t, 2> shape_of(const E& e, std::string_view name) {
    const std::size_t rank = e.dimension();
    require(rank == 1 || rank == 2, name, " must have one or two dimensions, but they have ", rank);
    std::array<std::size_t, 2> shape{1, 1};
    std::copy_n(e.shape().begin(), rank, shape.begin());
    return shape;
}

/// An expression's own array, if that holds row-major rows of T.
template <scalar T, tensor E>
const T* own_rows(const E& e, std::array<std::size_t, 2> shape) {
    if constexpr (holds<E, T>) {
        const auto steps = [&](std::size_t axis, std::size_t step) {
            return shape[axis] <= 1 || static_cast<std::size_t>(e.strides()[axis]) == step;
        };
        if (steps(0, shape[1]) && steps(1, 1)) {
            return e.data();
        }
    }
    return nullptr;
}

/// Copies an expression row by row, reading each element once.
template <scalar T, tensor E>
void copy_rows(const E& e, std::array<std::size_t, 2> shape, T* to) {
    if (const T* const own = own_rows<T>(e, shape)) {
        std::copy_n(own, shape[0] * shape[1], to);
        return;
    }
    std::array<std::size_t, 2> at{};
    const std::size_t* const first = at.data();
    const std::size_t* const last = first + e.dimension();
    for (at[0] = 0; at[0] < shape[0]; ++at[0]) {
        for (at[1] = 0; at[1] < shape[1]; ++at[1]) {
            *to++ = static_cast<T>(e.element(first, last));
        }
    }
}

/// An expression as rows: its own array where that is already right, and otherwise a copy.
template <scalar T>
class rows : public rows_view<T> {
public:
    template <tensor E>
    rows(const E& e, std::string_view name) {
        const auto shape = shape_of(e, name);
        this->count = shape[0];
        this->columns = shape[1];
        this->data = own_rows<T>(e, shape);
        if (this->data == nullptr) {
            m_copy = buffer<T>{this->size(), uninitialised{}};
            copy_rows(e, shape, m_copy.data());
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

/// An owning copy of an expression.
template <scalar T, tensor E>
matrix<T> to_matrix(const E& e, std::string_view name) {
    const auto shape = shape_of(e, name);
    auto copy = make_matrix<T>(shape[0], shape[1]);
    copy_rows(e, shape, copy.data());
    return copy;
}

/// The scalar that results computed from an expression take: its own, or double for whole numbers.
template <tensor E>
using real_of = std::conditional_t<std::integral<typename E::value_type>, double, typename E::value_type>;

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
