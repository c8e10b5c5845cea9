#pragma once

// The operators that make constants, or move elements about.

#include <neurite/base/error.hpp>
#include <neurite/graph/simplify.hpp>
#include <neurite/io/onnx/tracer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace neurite::detail::onnx {

inline traced read_constant(tracer& t, const node& at) {
    if (at.has("value_float") || at.has("value_int")) {
        return t.constant({}, {at.real("value_float", static_cast<double>(at.integer("value_int", 0)))},
                          at.has("value_int"));
    }
    if (at.has("value_ints")) {
        const integers all = at.integer_list("value_ints");
        return t.list({all.begin(), all.end()}, true);
    }
    if (at.has("value_floats")) {
        return t.list(at.real_list("value_floats"));
    }
    require(at.has("value"), "it is supported only for dense tensors of numbers");
    return t.read(single(at.attribute("value"), attribute_field::t));
}

inline traced expanded(tracer& t, const traced& x, const traced& shape) {
    dimensions wanted = dimensions_of(t.whole_numbers(shape));
    return t.broadcast(x, broadcast_shape(x.shape, std::move(wanted)));
}

inline traced read_expand(tracer& t, const node& at) { return expanded(t, t.input(at, 0), t.input(at, 1)); }

inline traced read_constant_of_shape(tracer& t, const node& at) {
    traced fill = at.has("value") ? read_constant(t, at) : t.number(0);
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
    const dimensions shape = t.input(at, 0).shape;
    const std::int64_t first = clamped_place(at.integer("start", 0), shape.size());
    const std::int64_t end = std::max<std::int64_t>(first, clamped_place(at.integer("end", max_rank), shape.size()));
    return t.list({shape.begin() + first, shape.begin() + end}, true);
}

inline traced read_reshape(tracer& t, const node& at) {
    traced x = t.input(at, 0);
    integers lengths = t.attribute_or_input(at, "shape", 1);
    const std::size_t count = count_of(x.shape);
    for (std::size_t axis = 0; axis < lengths.size() && axis < x.shape.size(); ++axis) {
        if (lengths[axis] == 0 && at.integer("allowzero", 0) == 0) {
            lengths[axis] = static_cast<std::int64_t>(x.shape[axis]);
        }
    }
    // A file with a fixed number of rows spells that number out.
    if (!t.is_constant(x) && t.batch > 1 && !lengths.empty() && lengths[0] > 0 &&
        static_cast<std::size_t>(lengths[0]) % t.batch == 0) {
        lengths[0] /= static_cast<std::int64_t>(t.batch);
    }
    if (const auto open = std::ranges::find(lengths, -1); open != lengths.end()) {
        *open = 1;
        *open = static_cast<std::int64_t>(count / std::max<std::size_t>(1, count_of(dimensions_of(lengths))));
    }
    x.shape = dimensions_of(lengths);
    return x;
}

inline traced read_flatten(tracer& t, const node& at) {
    traced x = t.input(at, 0);
    const auto axis = static_cast<std::size_t>(clamped_place(at.integer("axis", 1), x.shape.size()));
    x.shape = {count_of(part_of(x.shape, 0, axis)), count_of(part_of(x.shape, axis, x.shape.size()))};
    return x;
}

/// For each axis of a tensor of a rank, whether it is listed.
inline std::vector<bool> marked_axes(const integers& axes, std::size_t rank) {
    std::vector<bool> marked(rank);
    for (const std::int64_t axis : axes) {
        marked[axis_of(axis, rank)] = true;
    }
    return marked;
}

inline traced read_squeeze(tracer& t, const node& at) {
    traced x = t.input(at, 0);
    const integers axes = t.attribute_or_input(at, "axes", 1);
    const std::vector<bool> dropped = marked_axes(axes, x.shape.size());
    const dimensions before = std::exchange(x.shape, {});
    for (std::size_t axis = 0; axis < before.size(); ++axis) {
        if (axes.empty() ? before[axis] != 1 : !dropped[axis]) {
            x.shape.push_back(before[axis]);
        }
    }
    return x;
}

inline traced read_unsqueeze(tracer& t, const node& at) {
    traced x = t.input(at, 0);
    const integers axes = t.attribute_or_input(at, "axes", 1);
    const std::vector<bool> added = marked_axes(axes, x.shape.size() + axes.size());
    require(std::cmp_equal(std::count(added.begin(), added.end(), true), axes.size()), "it names an axis twice");
    const dimensions before = std::exchange(x.shape, {});
    auto next = before.begin();
    for (const bool is_new : added) {
        x.shape.push_back(is_new ? 1 : *next++);
    }
    return x;
}

inline traced transposed(tracer& t, const traced& x, const integers& order) {
    const std::vector<bool> used = marked_axes(order, x.shape.size());
    require(order.size() == used.size() && std::count(used.begin(), used.end(), false) == 0,
            "it must name each axis once");
    dimensions shape;
    integers strides;
    for (const std::int64_t axis : order) {
        shape.push_back(x.shape[axis_of(axis, order.size())]);
        strides.push_back(strides_of(x.shape)[axis_of(axis, order.size())]);
    }
    return t.picked(x, shape, t.places(shape, strides));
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
    t.require_within_row(x, axis);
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
    return t.picked(x, std::move(shape), std::move(sources));
}

inline traced read_gather(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    const traced indices = t.input(at, 1);
    return gathered(t, x, axis_of(at.integer("axis", 0), x.shape.size()), t.whole_numbers(indices), indices.shape);
}

inline traced read_feature_extractor(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    const integers indices = t.whole_numbers(t.input(at, 1));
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
    const bool all_rows =
        start == 0 && step == 1 && std::cmp_greater_equal(end, std::max<std::size_t>(t.batch, 2)) && last == length;
    return all_rows ? x : gathered(t, x, axis, indices, {indices.size()});
}

inline traced read_slice(tracer& t, const node& at) {
    traced x = t.input(at, 0);
    const integers starts = t.attribute_or_input(at, "starts", 1);
    const integers ends = t.attribute_or_input(at, "ends", 2);
    integers axes = t.attribute_or_input(at, "axes", 3);
    integers steps = t.attribute_or_input(at, "steps", 4);
    if (axes.empty()) {
        axes.resize(starts.size());
        std::iota(axes.begin(), axes.end(), 0);
    }
    steps.resize(starts.size(), 1);
    require(ends.size() == starts.size() && axes.size() == starts.size(), "its lists differ in length");
    for (std::size_t k = 0; k < starts.size(); ++k) {
        x = sliced(t, x, axis_of(axes[k], x.shape.size()), starts[k], ends[k], steps[k]);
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

/// Tensors side by side along an axis: the sum of each one in its place, with zeros around it.
inline traced joined(tracer& t, const std::vector<traced>& parts, std::size_t axis) {
    dimensions shape = parts[0].shape;
    shape[axis] = 0;
    for (const traced& part : parts) {
        require(part.shape.size() == shape.size(), "its inputs differ in their number of dimensions");
        t.require_within_row(part, axis);
        shape[axis] += part.shape[axis];
    }
    t.spend(count_of(shape), parts.size());
    std::vector<double> constants(count_of(shape));
    std::vector<std::size_t> values;
    const integers strides = strides_of(shape);
    std::int64_t start = 0;
    for (const traced& part : parts) {
        dimensions fitting = shape;
        fitting[axis] = part.shape[axis];
        require(part.shape == fitting, "the shape ", shape_text(part.shape), " does not fit into ", shape_text(shape));
        const std::vector<std::size_t> targets = t.places(part.shape, strides, start);
        start += static_cast<std::int64_t>(part.shape[axis]) * strides[axis];
        const std::vector zeros(constants.size(), 0.0);
        selection placed{{zeros, zeros}, std::vector<std::size_t>(zeros.size())};
        for (std::size_t k = 0; k < targets.size(); ++k) {
            placed.sources[targets[k]] = k;
            placed.scales[targets[k]] = 1;
            constants[targets[k]] = t.is_constant(part) ? t.numbers(part)[k] : 0;
        }
        if (!t.is_constant(part)) {
            values.push_back(t.select(t.value_of(part.term), targets.size(), placed));
        }
    }
    traced fixed = t.constant(shape, std::move(constants), parts[0].whole);
    if (values.empty()) {
        return fixed;
    }
    const std::size_t sum =
        values.size() == 1 ? values[0] : t.graph.add(op::sum{std::vector(values.size(), 1.0)}, values);
    return t.apply("Add", {t.holding(sum, shape), fixed});
}

inline traced read_concat(tracer& t, const node& at) {
    std::vector<traced> parts{t.input(at, 0)};
    for (std::size_t k = 1; k < at.inputs.size(); ++k) {
        parts.push_back(t.input(at, k));
    }
    return joined(t, parts, axis_of(at.integer("axis", 1), parts[0].shape.size()));
}

} // namespace neurite::detail::onnx
