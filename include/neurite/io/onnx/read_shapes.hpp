#pragma once

// The operators that make constants, or move elements about.

#include <neurite/base/error.hpp>
#include <neurite/io/onnx/tracer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace neurite::detail::onnx {

inline traced read_constant(tracer& t, const node& at) {
    if (at.has("value_float") || at.has("value_int")) {
        return t.constant({}, {at.real("value_float", static_cast<double>(at.integer("value_int", 0)))},
                          at.has("value_int") ? data_type::int64 : data_type::float32);
    }
    if (at.has("value_ints")) {
        const integers all = at.integer_list("value_ints");
        return t.list({all.begin(), all.end()}, data_type::int64);
    }
    if (at.has("value_floats")) {
        return t.list(at.real_list("value_floats"), data_type::float32);
    }
    require(at.has("value"), "it is supported only for dense tensors of numbers");
    return t.read(single(at.attribute("value", attribute_type::tensor, "a tensor"), attribute_field::t));
}

/// The lengths in a list for one row, and which of them is a multiple of the number of rows.
struct traced_lengths {
    integers all;
    std::optional<std::size_t> row_axis{};
};

inline traced_lengths lengths_in(tracer& t, const traced& list) {
    traced_lengths found{t.whole_numbers(t.numbers_for(list, false))};
    for (std::size_t k = 0; k < found.all.size(); ++k) {
        const double one = t.numbers_for(list, false)[k];
        if (const double many = t.numbers_for(list, true)[k]; many != one) {
            require(!found.row_axis && one > 0 && many == one * many_rows, across_rows);
            found.row_axis = k;
        }
    }
    return found;
}

inline traced expanded(tracer& t, const traced& x, const traced& shape) {
    const traced_lengths lengths = lengths_in(t, shape);
    const traced wanted{dimensions_of(lengths.all), 0, {}, lengths.row_axis};
    traced result = t.broadcast(x, broadcast_shape(x.shape, wanted.shape));
    result.row_axis = broadcast_rows({x, wanted}, result.shape);
    return result;
}

inline traced read_expand(tracer& t, const node& at) { return expanded(t, t.input(at, 0), t.input(at, 1)); }

inline traced read_constant_of_shape(tracer& t, const node& at) {
    traced fill = at.has("value") ? read_constant(t, at) : t.constant({}, {0}, data_type::float32);
    require(count_of(fill.shape) == 1, "its value must be one number");
    fill.shape.clear();
    return expanded(t, fill, t.input(at, 0));
}

/// A place from 0 to `length`. A negative one counts from the end.
inline std::int64_t clamped_place(std::int64_t place, std::size_t length) {
    const auto end = static_cast<std::int64_t>(length);
    return std::clamp<std::int64_t>(place < 0 ? place + end : place, 0, end);
}

inline traced read_shape(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    const std::int64_t first = clamped_place(at.integer("start", 0), x.shape.size());
    const std::int64_t end = std::max<std::int64_t>(first, clamped_place(at.integer("end", max_rank), x.shape.size()));
    std::vector<double> with_many{x.shape.begin(), x.shape.end()};
    if (x.row_axis) {
        with_many[*x.row_axis] *= many_rows;
    }
    return t.constant({static_cast<std::size_t>(end - first)}, {x.shape.begin() + first, x.shape.begin() + end},
                      data_type::int64, {with_many.begin() + first, with_many.begin() + end});
}

/// A file with a fixed number of rows spells that number out. This finds where, and makes it one row.
inline void take_out_fixed_rows(const traced& x, std::size_t rows, traced_lengths& lengths) {
    const auto before = static_cast<std::int64_t>(count_of(part_of(x.shape, 0, *x.row_axis)));
    std::size_t axis = 0;
    for (std::int64_t count = 1;
         axis < lengths.all.size() && lengths.all[axis] > 0 && (count < before || lengths.all[axis] == 1);) {
        count *= lengths.all[axis++];
    }
    if (axis < lengths.all.size() && lengths.all[axis] != -1) {
        require(lengths.all[axis] % static_cast<std::int64_t>(rows) == 0, across_rows);
        lengths.all[axis] /= static_cast<std::int64_t>(rows);
    }
    require(axis < lengths.all.size(), across_rows);
    lengths.row_axis = axis;
}

inline traced read_reshape(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    traced_lengths lengths =
        at.has_input(1) ? lengths_in(t, t.input(at, 1)) : traced_lengths{t.attribute_or_input(at, "shape", 1)};
    require(x.row_axis || !lengths.row_axis, across_rows);
    for (std::size_t axis = 0; axis < lengths.all.size() && axis < x.shape.size(); ++axis) {
        if (lengths.all[axis] == 0 && at.integer("allowzero", 0) == 0) {
            lengths.all[axis] = static_cast<std::int64_t>(x.shape[axis]);
            lengths.row_axis = x.row_axis == axis ? axis : lengths.row_axis;
        }
    }
    if (x.row_axis && !lengths.row_axis && t.batch > 1) {
        take_out_fixed_rows(x, t.batch, lengths);
    }
    if (const auto open = std::ranges::find(lengths.all, -1); open != lengths.all.end()) {
        *open = 1;
        *open = static_cast<std::int64_t>(count_of(x.shape) /
                                          std::max<std::size_t>(1, count_of(dimensions_of(lengths.all))));
        lengths.row_axis = lengths.row_axis.value_or(open - lengths.all.begin());
    }
    return reshaped(x, dimensions_of(lengths.all), lengths.row_axis);
}

inline traced read_flatten(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    return flattened(x, static_cast<std::size_t>(clamped_place(at.integer("axis", 1), x.shape.size())));
}

/// For each axis of a tensor of a rank, whether it is listed.
inline std::vector<bool> marked_axes(const integers& axes, std::size_t rank) {
    std::vector<bool> marked(rank);
    for (const std::int64_t axis : axes) {
        marked[axis_of(axis, rank)] = true;
    }
    return marked;
}

/// Without some axes, each of length 1. If that of the rows is among them, the file can take only one row.
inline traced squeezed(traced x, const std::vector<bool>& dropped) {
    const traced before = std::exchange(x, {{}, x.term, x.type});
    for (std::size_t axis = 0; axis < before.shape.size(); ++axis) {
        if (!dropped[axis]) {
            x.row_axis = before.row_axis == axis ? x.shape.size() : x.row_axis;
            x.shape.push_back(before.shape[axis]);
        }
    }
    return x;
}

inline traced read_squeeze(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    const integers axes = t.attribute_or_input(at, "axes", 1);
    std::vector<bool> dropped = marked_axes(axes, x.shape.size());
    for (std::size_t axis = 0; axes.empty() && axis < dropped.size(); ++axis) {
        dropped[axis] = x.shape[axis] == 1 && x.row_axis != axis;
    }
    return squeezed(x, dropped);
}

inline traced read_unsqueeze(tracer& t, const node& at) {
    traced x = t.input(at, 0);
    const integers axes = t.attribute_or_input(at, "axes", 1);
    const std::vector<bool> added = marked_axes(axes, x.shape.size() + axes.size());
    require(std::cmp_equal(std::count(added.begin(), added.end(), true), axes.size()), "it names an axis twice");
    const traced before = std::exchange(x, {{}, x.term, x.type});
    std::size_t next = 0;
    for (const bool is_new : added) {
        x.row_axis = !is_new && before.row_axis == next ? x.shape.size() : x.row_axis;
        x.shape.push_back(is_new ? 1 : before.shape[next++]);
    }
    return x;
}

inline traced transposed(tracer& t, const traced& x, const integers& order) {
    const std::vector<bool> used = marked_axes(order, x.shape.size());
    require(order.size() == used.size() && std::count(used.begin(), used.end(), false) == 0,
            "it must name each axis once");
    traced result{.type = x.type};
    integers strides;
    for (const std::int64_t named : order) {
        const std::size_t axis = axis_of(named, order.size());
        result.row_axis = x.row_axis == axis ? result.shape.size() : result.row_axis;
        result.shape.push_back(x.shape[axis]);
        strides.push_back(strides_of(x.shape)[axis]);
    }
    return t.picked({x}, t.places(result.shape, strides), result);
}

inline traced read_transpose(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    integers reversed(x.shape.size());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    return transposed(t, x, at.has("perm") ? at.integer_list("perm") : reversed);
}

/// The elements at some places along an axis, which the dimensions `instead` replace.
inline traced gathered(tracer& t, const traced& x, std::size_t axis, const integers& indices,
                       const dimensions& instead) {
    x.require_within_row(axis);
    dimensions shape = part_of(x.shape, 0, axis);
    const dimensions after = part_of(x.shape, axis + 1, x.shape.size());
    shape.insert(shape.end(), instead.begin(), instead.end());
    shape.insert(shape.end(), after.begin(), after.end());
    const std::size_t inner = count_of(after);
    const auto length = static_cast<std::int64_t>(x.shape[axis]);
    t.spend(count_of(shape));
    std::vector<std::size_t> sources(count_of(shape));
    for (std::size_t k = 0; k < sources.size(); ++k) {
        const std::int64_t index = indices[k / inner % indices.size()];
        require(index >= -length && index < length, "the index ", index, " is outside an axis of ", length);
        const auto place = static_cast<std::size_t>(clamped_place(index, x.shape[axis]));
        sources[k] = (((k / inner / indices.size() * x.shape[axis]) + place) * inner) + (k % inner);
    }
    const std::optional<std::size_t> row_axis = x.row_axis > axis ? *x.row_axis + instead.size() - 1 : x.row_axis;
    return t.picked({x}, std::move(sources), {std::move(shape), 0, x.type, row_axis});
}

inline traced read_gather(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    const traced indices = t.input(at, 1);
    require(!indices.row_axis || !t.is_constant(indices), across_rows);
    return gathered(t, x, axis_of(at.integer("axis", 0), x.shape.size()), t.whole_numbers(t.numbers(indices)),
                    indices.shape);
}

inline traced read_feature_extractor(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    const integers indices = t.whole_numbers(t.numbers(t.input(at, 1)));
    return gathered(t, x, axis_of(-1, x.shape.size()), indices, {indices.size()});
}

/// From `start` up to `end` by a step, which may be negative, along an axis.
inline traced sliced(tracer& t, const traced& x, std::size_t axis, std::int64_t start, std::int64_t end,
                     std::int64_t step) {
    require(step != 0, "it has a step of 0");
    const auto length = static_cast<std::int64_t>(x.shape[axis]);
    const std::int64_t last = end < -length && step < 0 ? -1 : clamped_place(end, x.shape[axis]);
    std::int64_t place = std::min<std::int64_t>(clamped_place(start, x.shape[axis]), step < 0 ? length - 1 : length);
    t.spend(x.shape[axis]);
    integers indices;
    for (; step > 0 ? place < last : place > last; place += step) {
        indices.push_back(place);
    }
    const auto rows = static_cast<std::int64_t>(t.batch > 1 ? t.batch : many_rows);
    const bool all_rows = x.row_axis == axis && start == 0 && step == 1 && end >= rows * length;
    return all_rows ? x : gathered(t, x, axis, indices, {indices.size()});
}

inline traced read_slice(tracer& t, const node& at) {
    traced x = t.input(at, 0);
    const integers starts = t.attribute_or_input(at, "starts", 1);
    const traced_lengths ends =
        at.has_input(2) ? lengths_in(t, t.input(at, 2)) : traced_lengths{t.attribute_or_input(at, "ends", 2)};
    integers axes = t.attribute_or_input(at, "axes", 3);
    integers steps = t.attribute_or_input(at, "steps", 4);
    if (axes.empty()) {
        axes.resize(starts.size());
        std::iota(axes.begin(), axes.end(), 0);
    }
    steps.resize(starts.size(), 1);
    require(ends.all.size() == starts.size() && axes.size() == starts.size(), "its lists differ in length");
    for (std::size_t k = 0; k < starts.size(); ++k) {
        const std::size_t axis = axis_of(axes[k], x.shape.size());
        require(ends.row_axis != k || x.row_axis == axis, across_rows);
        x = sliced(t, x, axis, starts[k], ends.all[k] * (ends.row_axis == k ? many_rows : 1), steps[k]);
    }
    return x;
}

/// It defines all outputs but the first, which it returns.
inline traced read_split(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    const std::size_t axis = axis_of(at.integer("axis", 0), x.shape.size());
    const std::size_t parts = at.outputs.size();
    integers lengths = t.attribute_or_input(at, "split", 1);
    if (lengths.empty()) {
        lengths.assign(parts, static_cast<std::int64_t>((x.shape[axis] + parts - 1) / parts));
    }
    require(lengths.size() == parts, "it needs a length for each output");
    std::int64_t start = lengths[0];
    for (std::size_t k = 1; k < parts; start += lengths[k++]) {
        t.define(at.outputs[k], sliced(t, x, axis, start, start + lengths[k], 1));
    }
    return sliced(t, x, axis, 0, lengths[0], 1);
}

/// Tensors side by side along an axis.
inline traced joined(tracer& t, const std::vector<traced>& parts, std::size_t axis) {
    traced result{parts[0].shape, 0, parts[0].type};
    result.shape[axis] = 0;
    for (const traced& part : parts) {
        require(part.shape.size() == result.shape.size(), "its inputs differ in their number of dimensions");
        part.require_within_row(axis);
        require(!part.row_axis || !result.row_axis || part.row_axis == result.row_axis, across_rows);
        result.row_axis = part.row_axis ? part.row_axis : result.row_axis;
        result.shape[axis] += part.shape[axis];
    }
    t.spend(count_of(result.shape));
    std::vector<std::size_t> sources(count_of(result.shape));
    const integers strides = strides_of(result.shape);
    std::int64_t start = 0;
    std::size_t next = 0;
    for (const traced& part : parts) {
        dimensions fitting = result.shape;
        fitting[axis] = part.shape[axis];
        require(part.shape == fitting, "the shape ", shape_text(part.shape), " does not fit into ",
                shape_text(result.shape));
        for (const std::size_t target : t.places(part.shape, strides, start)) {
            sources[target] = next++;
        }
        start += static_cast<std::int64_t>(part.shape[axis]) * strides[axis];
    }
    return t.picked(parts, std::move(sources), result);
}

inline traced read_concat(tracer& t, const node& at) {
    std::vector<traced> parts{t.input(at, 0)};
    for (std::size_t k = 1; k < at.inputs.size(); ++k) {
        parts.push_back(t.input(at, k));
    }
    return joined(t, parts, axis_of(at.integer("axis", 1), parts[0].shape.size()));
}

} // namespace neurite::detail::onnx
