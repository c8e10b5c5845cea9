#pragma once

// The operators that mix elements: products, sums along an axis, and softmax.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/io/onnx/read_elementwise.hpp>
#include <neurite/io/onnx/read_shapes.hpp>
#include <neurite/io/onnx/tracer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::onnx {

/// One matrix of weights, applied to each of some groups of a tensor's elements.
struct grouped_map {
    op::dense layer;
    /// The places of each group's inputs, and of its outputs, group after group.
    std::vector<std::size_t> inputs;
    std::vector<std::size_t> outputs;
};

/// Each group has a layer of its own, so that a NaN in one stays there. The result is like `result`.
inline traced linear_map(tracer& t, const traced& x, const grouped_map& map, traced result) {
    constexpr std::size_t cost_of_a_layer = 64;
    const op::dense& layer = map.layer;
    require(!layer.weights.empty(), "it sums over nothing");
    require(!is_integer(result.type) || t.is_constant(x), varying_integers);
    const std::size_t terms = layer.weights.size() / layer.units;
    std::vector<traced> groups;
    for (auto first = map.inputs.begin(); first != map.inputs.end(); first += static_cast<std::ptrdiff_t>(terms)) {
        t.spend(layer.weights.size() + cost_of_a_layer);
        const traced group = t.picked({x}, {first, first + static_cast<std::ptrdiff_t>(terms)}, {{terms}});
        if (!t.is_constant(x)) {
            groups.push_back(t.holding(t.graph.add(layer, {t.value_of(group.term)}), {{layer.units}}));
            continue;
        }
        std::vector<double> sums(layer.units);
        for (std::size_t k = 0; k < layer.weights.size(); ++k) {
            sums[k % layer.units] += layer.weights[k] * t.numbers(group)[k / layer.units];
            if (is_integer(result.type)) {
                require_exact(sums[k % layer.units]);
            }
        }
        std::ranges::transform(sums, sums.begin(), [&](double sum) { return held_as(sum, result.type); });
        groups.push_back(t.list(sums));
    }
    require(!groups.empty(), "its result is empty");
    std::vector<std::size_t> sources(map.outputs.size());
    for (std::size_t k = 0; k < sources.size(); ++k) {
        sources[map.outputs[k]] = k;
    }
    return t.picked(groups, std::move(sources), std::move(result));
}

/// NumPy's matmul, where one side is constant and the right side is one matrix.
inline traced product(tracer& t, const traced& a, const traced& b) {
    require(t.is_constant(a) || t.is_constant(b),
            "it is supported only with constant weights, but both sides depend on the input");
    require(!a.shape.empty() && !b.shape.empty(), "it needs vectors or matrices");
    const std::size_t inner = a.shape.back();
    const std::size_t columns = b.shape.size() > 1 ? b.shape.back() : 1;
    dimensions shape = part_of(a.shape, 0, a.shape.size() - 1);
    const std::size_t rows = count_of(shape);
    require(b.shape[b.shape.size() > 1 ? b.shape.size() - 2 : 0] == inner &&
                count_of(b.shape) == count_of({inner, columns}),
            "the shapes ", shape_text(a.shape), " and ", shape_text(b.shape), " do not fit one product of matrices");
    if (b.shape.size() > 1) {
        shape.push_back(columns);
    }
    if (b.shape.size() > std::max<std::size_t>(a.shape.size(), 2)) {
        shape.insert(shape.begin(), b.shape.size() - std::max<std::size_t>(a.shape.size(), 2), 1);
    }
    const bool right = t.is_constant(b) && !b.row_axis;
    const traced& x = right ? a : b;
    require(!(right ? b : a).row_axis, across_rows);
    traced result{shape, 0, x.type};
    if (x.row_axis) { // It is not summed over, so it keeps its place from the end.
        x.require_within_row(right || b.shape.size() == 1 ? x.shape.size() - 1 : b.shape.size() - 2);
        const std::size_t after = x.shape.size() - *x.row_axis;
        const bool one_fewer = right ? b.shape.size() == 1 : a.shape.size() == 1 && after > 1;
        result.row_axis = shape.size() - after + (one_fewer ? 1 : 0);
        require(shape[*result.row_axis] == x.shape[*x.row_axis], across_rows);
    }
    const auto whole = [](std::size_t count) { return static_cast<std::int64_t>(count); };
    if (right) {
        return linear_map(
            t, a, {{{columns, t.numbers(b)}}, t.places({rows * inner}, {1}), t.places({rows * columns}, {1})}, result);
    }
    const traced weights = transposed(t, {{rows, inner}, a.term}, {1, 0});
    return linear_map(t, b,
                      {{{rows, t.numbers(weights)}},
                       t.places({columns, inner}, {1, whole(columns)}),
                       t.places({columns, rows}, {1, whole(columns)})},
                      result);
}

inline traced read_matmul(tracer& t, const node& at) { return product(t, t.input(at, 0), t.input(at, 1)); }

/// α A B + β C.
inline traced read_gemm(tracer& t, const node& at) {
    const auto side = [&](std::size_t k, std::string_view flag) {
        traced x = t.input(at, k);
        if (x.shape.size() > 2) { // Old exporters leave the flattening to the runtime.
            x = flattened(x, 1);
        }
        return at.integer(flag, 0) != 0 ? transposed(t, x, {1, 0}) : x;
    };
    const auto times = [&](const traced& x, std::string_view factor) {
        return at.real(factor, 1) == 1 ? x : t.apply("Mul", {x, t.number(at.real(factor, 1))});
    };
    const traced a = side(0, "transA");
    const traced sums = times(product(t, a, side(1, "transB")), "alpha");
    return at.has_input(2) ? t.apply("Add", {sums, times(t.input(at, 2), "beta")}) : sums;
}

/// A convolution whose kernel covers its whole input is a dense layer, which is how MATLAB writes one.
inline traced read_convolution(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    const traced kernels = t.input(at, 1);
    const std::size_t rank = x.shape.size();
    require(rank > 2 && kernels.shape.size() == rank, "its shapes do not fit");
    const auto all_are = [&](std::string_view list, std::int64_t wanted) {
        return std::ranges::all_of(at.integer_list(list), [=](std::int64_t each) { return each == wanted; });
    };
    const bool one_point = count_of(part_of(x.shape, 2, rank)) == 1;
    require(
        part_of(x.shape, 1, rank) == part_of(kernels.shape, 1, rank) && at.integer("group", 1) == 1 &&
            all_are("pads", 0) && (one_point || (all_are("dilations", 1) && !at.word("auto_pad").starts_with("SAME"))),
        "it is supported only as a dense layer, whose kernel covers the whole input, but this is a true convolution");
    const traced weights = transposed(t, flattened(kernels, 1), {1, 0});
    traced sums = product(t, flattened(x, 1), weights);
    sums.shape.resize(rank, 1);
    return at.has_input(2) ? t.apply("Add", {sums, along_channels(t.input(at, 2), rank)}) : sums;
}

inline traced read_linear_regressor(tracer& t, const node& at) {
    require(is_one_of(at.word("post_transform"), {"", "NONE"}), "it is supported only with no post_transform");
    const traced x = real_input(t, at);
    traced weights = t.list(at.real_list("coefficients"));
    const std::size_t count = weights.shape[0];
    weights.shape = dimensions_of({at.integer("targets", 1)});
    require(weights.shape[0] > 0 && count % weights.shape[0] == 0, "its coefficients do not fit its targets");
    weights.shape.push_back(count / weights.shape[0]);
    const traced sums = product(t, x, transposed(t, weights, {1, 0}));
    return at.has("intercepts") ? t.apply("Add", {sums, t.list(at.real_list("intercepts"))}) : sums;
}

/// ReduceSum or ReduceMean.
inline traced read_reduction(tracer& t, const node& at) {
    traced x = t.input(at, 0);
    const integers axes = t.attribute_or_input(at, "axes", 1);
    if (axes.empty() && at.integer("noop_with_empty_axes", 0) != 0) {
        return x;
    }
    const std::vector<bool> marked =
        axes.empty() ? std::vector(x.shape.size(), true) : marked_axes(axes, x.shape.size());
    traced result = x;
    for (std::size_t axis = 0; axis < marked.size(); ++axis) {
        if (marked[axis]) {
            x.require_within_row(axis);
            result.shape[axis] = 1;
        }
    }
    const std::vector<std::size_t> targets = t.broadcast_places(result.shape, x.shape);
    const std::size_t count = count_of(result.shape);
    require(!targets.empty(), "it sums over nothing");
    grouped_map sums{
        {{1, std::vector(targets.size() / count, 1.0)}}, t.places({targets.size()}, {1}), t.places({count}, {1})};
    std::ranges::stable_sort(sums.inputs, {}, [&](std::size_t k) { return targets[k]; });
    result = linear_map(t, x, sums, result);
    if (at.op == "ReduceMean") {
        result = t.apply("Div", {result, t.number(static_cast<double>(sums.layer.weights.size()))});
    }
    return at.integer("keepdims", 1) != 0 ? result : squeezed(result, marked);
}

/// Exporters take it of a shape, to count the elements.
inline traced read_product_of_list(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    require(t.is_constant(x) && x.shape.size() == 1 && x.shape[0] <= max_rank && !x.row_axis,
            "it is supported only for a shape");
    traced result = t.constant({1}, {1}, x.type);
    for (std::int64_t k = 0; std::cmp_less(k, x.shape[0]); ++k) {
        result = t.apply("Mul", {result, sliced(t, x, 0, k, k + 1, 1)});
    }
    return squeezed(result, {at.integer("keepdims", 1) == 0});
}

/// Joins the elements of a list two at a time, by a formula of a and b, until one is left.
inline traced by_halves(tracer& t, traced x, std::string_view formula) {
    for (auto count = static_cast<std::int64_t>(x.shape[0]); count > 1; count = (count + 1) / 2) {
        const traced pairs = t.formula(
            formula, {{"a", sliced(t, x, 0, 0, count / 2, 1)}, {"b", sliced(t, x, 0, count / 2, count / 2 * 2, 1)}});
        x = count % 2 == 0 ? pairs : joined(t, {pairs, sliced(t, x, 0, count - 1, count, 1)}, 0);
    }
    return x;
}

/// Refuses an operator on the axes from `first` up to `end`, unless they hold all of one sample.
inline void require_whole_sample(const traced& x, std::size_t first, std::size_t end) {
    for (std::size_t axis = first; axis < end; ++axis) {
        x.require_within_row(axis);
    }
    require(count_of(part_of(x.shape, first, end)) == count_of(x.shape),
            "it is supported only over all of a sample's values");
}

/// Softmax or LogSoftmax. Before operator set 13 they ran over all axes from the one that is named.
inline traced read_softmax(tracer& t, const node& at) {
    traced x = t.input(at, 0);
    const bool one_axis = t.opset() >= 13;
    const std::size_t axis = axis_of(at.integer("axis", one_axis || x.shape.size() == 1 ? -1 : 1), x.shape.size());
    require_whole_sample(x, axis, one_axis ? axis + 1 : x.shape.size());
    const std::size_t source = t.value_of(x.term);
    if (at.op == "Softmax") {
        return t.holding(t.graph.add(op::softmax{}, {source}), x);
    }
    // The greatest is subtracted first, or a large one would round away the logarithm of the sum.
    const traced all = t.holding(source, {{count_of(x.shape)}, 0, x.type});
    const traced below_top = t.apply("Sub", {all, by_halves(t, all, "Max(a, b)")});
    x.term =
        t.apply("Sub", {below_top, by_halves(t, below_top, "top = Max(a, b); top + Softplus(Min(a, b) - top)")}).term;
    return x;
}

} // namespace neurite::detail::onnx
