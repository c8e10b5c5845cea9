#pragma once

#include <neurite/base/target.hpp>
#include <neurite/tensor/containers.hpp>
#include <neurite/tensor/plain_view.hpp>
#include <neurite/tensor/xtensor.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace neurite {

/// An xtensor view of a network's parameters. Assigning to it copies values, of exactly its shape: xtensor's own views
/// would broadcast, and between two of one type do not look at the shape at all.
template <tensor View>
class parameter_view : public View { // NOLINT(cppcoreguidelines-special-member-functions): a move assigns values too
    using T = typename View::value_type;
    using list = std::initializer_list<T>;

public:
    /// @private
    explicit parameter_view(View&& view) : View{std::move(view)} {}
    parameter_view(const parameter_view&) = default;
    parameter_view(parameter_view&&) noexcept = default;
    ~parameter_view() = default;

    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the source is copied first
    parameter_view& operator=(const parameter_view& other) { return *this = static_cast<const View&>(other); }

    template <tensor E>
    parameter_view& operator=(const E& source) {
        detail::assign_by_columns(this->data(), this->shape()[0], this->size() / this->shape()[0], source);
        return *this;
    }

    parameter_view& operator=(list items) { return *this = xt::xtensor<T, 1>(items); }

    template <std::size_t Count, std::size_t Columns>
    parameter_view& operator=(const T (&items)[Count][Columns]) {
        auto table = detail::make_matrix<T>(Count, Columns);
        for (std::size_t row = 0; row < Count; ++row) {
            std::copy_n(items[row], Columns, &table(row, 0));
        }
        return *this = table;
    }

    /// Sets every element.
    template <std::convertible_to<T> Number>
        requires(!tensor<Number>)
    NEURITE_TAGGED parameter_view& operator=(const Number& value) {
        std::fill_n(this->data(), this->size(), static_cast<T>(value));
        return *this;
    }
};

namespace detail::inline NEURITE_TARGET {

/// A view of a column-major array. Assigning one bare adaptor to another would rebind it and copy nothing. The strides
/// are spelt out since a view of a static layout points into its adaptor, and dangles once it is moved.
template <class T, std::same_as<std::size_t>... Columns>
auto view_of(T* first, std::size_t count, Columns... columns) {
    const auto step = [](std::size_t extent, std::size_t size) { // To xtensor, an axis of one has no stride.
        return static_cast<std::ptrdiff_t>(extent == 1 ? 0 : size);
    };
    auto adaptor = xt::adapt(+first, (count * ... * columns), xt::no_ownership{}, std::array{count, columns...},
                             std::array{step(count, 1), step(columns, count)...});
    return parameter_view{xt::view(std::move(adaptor), xt::all(), (static_cast<void>(columns), xt::all())...)};
}

} // namespace detail::inline NEURITE_TARGET
} // namespace neurite
