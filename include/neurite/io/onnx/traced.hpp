#pragma once

// A tensor as it is for one sample, and the rules of shapes.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/io/onnx/schema.hpp>
#include <neurite/io/onnx/stored_tensor.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::onnx {

inline constexpr std::string_view across_rows =
    "it works across the rows of a batch, but each row must be a sample of its own";

/// A shape is worked out for one row and for this many, which tells the lengths that count rows from those that do not.
inline constexpr std::int64_t many_rows = 1 << 20;

struct traced {
    dimensions shape{};
    /// Its elements, with the last index running fastest.
    std::size_t term = 0;
    /// It is undefined for a constant of ours, which takes the type of what it meets.
    data_type type = data_type::undefined;
    /// The axis that is as many times longer as there are rows, with the rows running slowest along it. There is none
    /// in a plain constant, or where the file can take only one row.
    std::optional<std::size_t> row_axis{};

    /// Refuses an operator that works along the rows.
    void require_within_row(std::size_t axis) const { require(row_axis != axis, across_rows); }
};

inline std::string shape_text(const dimensions& shape) {
    std::string out;
    for (const std::size_t length : shape) {
        out += text(out.empty() ? "" : ", ", length);
    }
    return "[" + out + "]";
}

/// The step between neighbours along each axis.
inline integers strides_of(const dimensions& shape) {
    integers strides(shape.size(), 1);
    for (std::size_t axis = shape.size(); axis-- > 1;) {
        strides[axis - 1] = strides[axis] * static_cast<std::int64_t>(shape[axis]);
    }
    return strides;
}

/// The shape that two broadcast to, by NumPy's rule.
inline dimensions broadcast_shape(dimensions a, dimensions b) {
    if (a.size() < b.size()) {
        std::swap(a, b);
    }
    for (std::size_t k = 0; k < b.size(); ++k) {
        std::size_t& length = a[a.size() - b.size() + k];
        require(length == b[k] || length == 1 || b[k] == 1, "the shapes ", shape_text(a), " and ", shape_text(b),
                " do not fit");
        length = length == 1 ? b[k] : length;
    }
    return a;
}

/// An axis of a tensor of a rank. A negative one counts from the end.
inline std::size_t axis_of(std::int64_t axis, std::size_t rank) {
    const auto count = static_cast<std::int64_t>(rank);
    require(axis >= -count && axis < count, "a tensor of ", counted(rank, "dimension"), " has no axis ", axis);
    return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

/// The dimensions from one axis up to another.
inline dimensions part_of(const dimensions& shape, std::size_t first, std::size_t end) {
    return {shape.begin() + static_cast<std::ptrdiff_t>(first), shape.begin() + static_cast<std::ptrdiff_t>(end)};
}

/// The same elements in another shape, whose rows run along an axis. Each row must keep its own.
inline traced reshaped(traced x, dimensions shape, std::optional<std::size_t> row_axis) {
    if (x.row_axis && row_axis) {
        require(count_of(part_of(x.shape, 0, *x.row_axis)) == count_of(part_of(shape, 0, *row_axis)), across_rows);
    }
    x.row_axis = x.row_axis ? row_axis : std::nullopt;
    x.shape = std::move(shape);
    return x;
}

/// As a matrix, whose second axis joins those from `axis` on.
inline traced flattened(const traced& x, std::size_t axis) {
    return reshaped(x, {count_of(part_of(x.shape, 0, axis)), count_of(part_of(x.shape, axis, x.shape.size()))},
                    x.row_axis < axis ? 0 : 1);
}

/// The axis of the rows in the shape that some tensors broadcast to. Their rows must meet each other's, and nothing
/// else.
inline std::optional<std::size_t> broadcast_rows(const std::vector<traced>& all, const dimensions& shape) {
    std::optional<std::size_t> axis;
    for (const traced& each : all) {
        axis = each.row_axis ? *each.row_axis + shape.size() - each.shape.size() : axis;
    }
    for (const traced& each : all) {
        const std::size_t lacking = shape.size() - each.shape.size();
        if (each.row_axis) {
            require(*each.row_axis + lacking == axis && each.shape[*each.row_axis] == shape[*axis], across_rows);
        } else if (axis && *axis >= lacking) {
            require(each.shape[*axis - lacking] == 1, across_rows);
        }
    }
    return axis;
}

} // namespace neurite::detail::onnx
