#pragma once

// The operators that mix elements: products, sums along an axis, and softmax.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/graph/simplify.hpp>
#include <neurite/io/onnx/read_elementwise.hpp>
#include <neurite/io/onnx/read_shapes.hpp>
#include <neurite/io/onnx/tracer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::onnx {

/// A linear map of a tensor, given by `each_weight(f)`, which calls `f(input, output, weight)` so many times.
template <class Weights>
traced linear_map(tracer& t, const traced& x, dimensions shape, std::size_t weights, Weights each_weight) {
    const std::size_t units = count_of(shape);
    if (t.is_constant(x)) {
        t.spend(weights + units);
        std::vector<double> sums(units);
        each_weight([&](std::size_t k, std::size_t j, double weight) { sums[j] += weight * t.numbers(x)[k]; });
        return t.constant(std::move(shape), std::move(sums), x.whole);
    }
    t.spend(count_of(x.shape), units);
    op::dense layer{{units, std::vector(count_of(x.shape) * units, 0.0)}};
    each_weight([&](std::size_t k, std::size_t j, double weight) { layer.weights[(k * units) + j] = weight; });
    const std::size_t source = t.value_of(x.term);
    return t.holding(t.graph.add(std::move(layer), {source}), std::move(shape));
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
    const bool right = t.is_constant(b);
    const std::vector<double>& weights = t.numbers(right ? b : a);
    const std::size_t outputs = count_of(shape);
    return linear_map(t, right ? a : b, shape, rows * inner * columns, [&](auto set) {
        for (std::size_t j = 0; j < outputs; ++j) {
            for (std::size_t k = 0; k < inner; ++k) {
                const std::size_t in_a = (j / columns * inner) + k;
                const std::size_t in_b = (k * columns) + (j % columns);
                set(right ? in_a : in_b, j, weights[right ? in_b : in_a]);
            }
        }
    });
}

inline traced read_matmul(tracer& t, const node& at) { return product(t, t.input(at, 0), t.input(at, 1)); }

/// α A B + β C.
inline traced read_gemm(tracer& t, const node& at) {
    const auto side = [&](std::size_t k, std::string_view flag) {
        traced x = t.input(at, k);
        if (x.shape.size() > 2) { // Old exporters leave the flattening to the runtime.
            x.shape = {x.shape[0], count_of(part_of(x.shape, 1, x.shape.size()))};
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
    const std::size_t inputs = count_of(part_of(x.shape, 1, rank));
    const traced weights = transposed(t, {{kernels.shape[0], inputs}, kernels.term}, {1, 0});
    traced sums = product(t, {{x.shape[0], inputs}, x.term}, weights);
    sums.shape.resize(rank, 1);
    return at.has_input(2) ? t.apply("Add", {sums, along_channels(t.input(at, 2), rank)}) : sums;
}

inline traced read_linear_regressor(tracer& t, const node& at) {
    require(is_one_of(at.word("post_transform"), {"", "NONE"}), "it is supported only with no post_transform");
    const traced x = t.input(at, 0);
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
    const std::vector<bool> marked = marked_axes(axes, x.shape.size());
    dimensions kept = x.shape;
    dimensions squeezed;
    for (std::size_t axis = 0; axis < kept.size(); ++axis) {
        if (axes.empty() || marked[axis]) {
            t.require_within_row(x, axis);
            kept[axis] = 1;
        } else {
            squeezed.push_back(kept[axis]);
        }
    }
    const std::vector<std::size_t> targets = t.broadcast_places(kept, x.shape);
    const double share =
        at.op == "ReduceMean" ? static_cast<double>(count_of(kept)) / static_cast<double>(targets.size()) : 1;
    return linear_map(t, x, at.integer("keepdims", 1) != 0 ? kept : squeezed, targets.size(), [&](auto set) {
        for (std::size_t k = 0; k < targets.size(); ++k) {
            set(k, targets[k], share);
        }
    });
}

/// Exporters take it of a shape, to count the elements.
inline traced read_product_of_list(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    const std::vector<double>& all = t.numbers(x);
    require(x.shape.size() == 1 && all.size() <= max_rank, "it is supported only for a shape");
    const double count = std::accumulate(all.begin(), all.end(), 1.0, std::multiplies{});
    return t.constant(at.integer("keepdims", 1) != 0 ? dimensions{1} : dimensions{}, {count}, x.whole);
}

/// log Σ exp(x) of a list, by halves: log(eᵃ + eᵇ) = a + softplus(b - a).
inline traced log_sum_exp(tracer& t, traced x) {
    for (auto count = static_cast<std::int64_t>(x.shape[1]); count > 1; count = (count + 1) / 2) {
        const traced a = sliced(t, x, 1, 0, count / 2, 1);
        const traced b = sliced(t, x, 1, count / 2, count / 2 * 2, 1);
        const traced pairs = t.apply("Add", {a, t.apply("Softplus", {t.apply("Sub", {b, a})})});
        x = count % 2 == 0 ? pairs : joined(t, {pairs, sliced(t, x, 1, count - 1, count, 1)}, 1);
    }
    return x;
}

/// Softmax or LogSoftmax. Before operator set 13 they ran over all axes from the one that is named.
inline traced read_softmax(tracer& t, const node& at) {
    const traced x = t.input(at, 0);
    const bool one_axis = t.opset() >= 13;
    const std::size_t axis = axis_of(at.integer("axis", one_axis || x.shape.size() == 1 ? -1 : 1), x.shape.size());
    const std::size_t count = count_of(x.shape);
    t.require_within_row(x, axis);
    require(count_of(part_of(x.shape, axis, one_axis ? axis + 1 : x.shape.size())) == count,
            "it is supported only over all of a sample's values");
    const std::size_t source = t.value_of(x.term);
    if (at.op == "Softmax") {
        return t.holding(t.graph.add(op::softmax{}, {source}), x.shape);
    }
    const traced row = t.holding(source, {1, count});
    return {x.shape, t.apply("Sub", {row, log_sum_exp(t, row)}).term};
}

} // namespace neurite::detail::onnx
