#pragma once

// From the nodes of a file to a graph.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/simplify.hpp>
#include <neurite/io/onnx/document.hpp>
#include <neurite/io/onnx/read_elementwise.hpp>
#include <neurite/io/onnx/read_layers.hpp>
#include <neurite/io/onnx/read_normalisation.hpp>
#include <neurite/io/onnx/read_shapes.hpp>
#include <neurite/io/onnx/tracer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::onnx {

/// Traces a node, and returns its first output.
using node_reader = traced (*)(tracer&, const node&);

/// It is null for an operator that we lack.
inline node_reader reader_of(const node& at) {
    static const std::map<std::string_view, node_reader> readers{
        {"ArrayFeatureExtractor", read_feature_extractor},
        {"BatchNormalization", read_batch_normalisation},
        {"Cast", read_cast},
        {"CastLike", read_cast_like},
        {"Clip", read_clip},
        {"Concat", read_concat},
        {"Constant", read_constant},
        {"ConstantOfShape", read_constant_of_shape},
        {"Conv", read_convolution},
        {"Div", read_quotient},
        {"Dropout", read_dropout},
        {"Expand", read_expand},
        {"Flatten", read_flatten},
        {"Gather", read_gather},
        {"Gelu", read_gelu},
        {"Gemm", read_gemm},
        {"Identity", read_identity},
        {"LayerNormalization", read_layer_normalisation},
        {"LinearRegressor", read_linear_regressor},
        {"LogSoftmax", read_softmax},
        {"MatMul", read_matmul},
        {"Max", read_combination},
        {"Mean", read_combination},
        {"Min", read_combination},
        {"PRelu", read_parametric_relu},
        {"ReduceMean", read_reduction},
        {"ReduceProd", read_product_of_list},
        {"ReduceSum", read_reduction},
        {"Reshape", read_reshape},
        {"Scaler", read_scaler},
        {"Shape", read_shape},
        {"Slice", read_slice},
        {"Softmax", read_softmax},
        {"Split", read_split},
        {"Squeeze", read_squeeze},
        {"Sum", read_combination},
        {"Transpose", read_transpose},
        {"Unsqueeze", read_unsqueeze},
        {"ZipMap", read_identity},
    };
    if (!at.is_standard()) {
        return nullptr;
    }
    if (const auto found = readers.find(at.op); found != readers.end()) {
        return found->second;
    }
    if (definition_of(at.op) != nullptr) {
        return read_defined;
    }
    return scalar_function_named(at.op) != nullptr ? read_function : nullptr;
}

/// The outputs but for a classifier's labels, which follow from its probabilities.
inline std::vector<port> numeric_outputs(const document& file) {
    std::vector<port> numeric = file.outputs;
    std::erase_if(numeric, [](const port& each) { return !is_real(each.type) && each.type != data_type::undefined; });
    return numeric.empty() ? file.outputs : numeric;
}

/// The nodes that the outputs depend on, in order.
inline std::vector<const node*> needed_nodes(const document& file) {
    std::set<std::string_view> wanted;
    for (const port& each : numeric_outputs(file)) {
        wanted.insert(each.name);
    }
    std::vector<const node*> needed;
    for (std::size_t k = file.nodes.size(); k-- > 0;) {
        const node* const at = &file.nodes[k];
        if (std::ranges::any_of(at->outputs, [&](auto name) { return !name.empty() && wanted.contains(name); })) {
            needed.push_back(at);
            wanted.insert(at->inputs.begin(), at->inputs.end());
        }
    }
    std::reverse(needed.begin(), needed.end());
    for (const node* const at : needed) {
        if (reader_of(*at) == nullptr) {
            fail(at->title(), " is not supported");
        }
    }
    return needed;
}

/// The rows that a file was made for, or 0 for any number. They run along the first axis, unless that is a vector's.
inline std::size_t declared_rows(const port& input) {
    if (std::ranges::count(input.shape, 0) > 0) {
        return 0;
    }
    return input.shape.size() > 1 ? dimensions_of(input.shape)[0] : 1;
}

/// One sample of an input of a file that was made for so many rows.
inline traced sample_of(const port& input, std::size_t rows) {
    require(input.type != data_type::undefined && input.type != data_type::string, "the input ", cited(input.name),
            " is not a tensor of numbers");
    dimensions shape = dimensions_of(input.shape);
    require(!shape.empty() && (shape.size() == 1 || shape.back() > 0 || shape.front() > 1), "the input ",
            cited(input.name), " does not state its width: export it with a shape such as [None, 4]");
    require(std::ranges::count(shape, 0U) <= 1, "the input ", cited(input.name),
            " leaves more than one length open, but only that of the rows may be: export it with the others fixed");
    std::optional<std::size_t> row_axis;
    if (const auto open = std::ranges::find(shape, 0U); open != shape.end()) {
        row_axis = open - shape.begin();
    } else if (rows > 1 && shape[0] == rows) {
        row_axis = 0;
    }
    if (row_axis) {
        shape[*row_axis] = 1;
    }
    return {shape, 0, input.type, row_axis};
}

/// A sample is the elements of each input in turn.
inline void define_inputs(tracer& t, const document& file) {
    for (const port& each : file.inputs) {
        t.graph.inputs += count_of(sample_of(each, t.batch).shape);
    }
    t.spend(t.graph.inputs, 4);
    const traced sample = t.holding(0, {{t.graph.inputs}});
    std::int64_t start = 0;
    for (const port& each : file.inputs) {
        const traced input = sample_of(each, t.batch);
        t.define(each.name, t.picked({sample}, t.places({count_of(input.shape)}, {1}, start), input));
        start += static_cast<std::int64_t>(count_of(input.shape));
    }
}

/// A result is the elements of each output in turn.
inline void join_outputs(tracer& t, const document& file) {
    std::vector<traced> parts;
    for (const port& each : numeric_outputs(file)) {
        const traced output = t.named(each.name);
        const std::size_t count = count_of(output.shape);
        if (t.batch > 1 && !each.shape.empty() && std::ranges::count(each.shape, 0) == 0) {
            require(count_of(dimensions_of(each.shape)) == count * t.batch, "the output ", cited(each.name),
                    " does not have one row for each row of the input");
        }
        require(!is_integer(output.type) || t.is_constant(output), "the output ", cited(each.name),
                " is of integers, which a graph cannot give");
        parts.push_back({{1, count}, output.term});
    }
    const traced result = joined(t, parts, 1);
    const std::size_t value = t.value_of(result.term);
    t.graph.add(op::affine{graphs::selection::identity(count_of(result.shape))}, {value});
}

inline graph_definition trace(const document& file, const tensor_reader& reader, std::size_t batch) {
    const std::vector<const node*> needed = needed_nodes(file);
    tracer t{file, reader};
    t.batch = batch;
    const auto is_double = [](const port& each) { return each.type == data_type::float64; };
    if (std::ranges::any_of(file.inputs, is_double) || std::ranges::any_of(file.outputs, is_double)) {
        t.graph.scalar = scalar_type::float64;
    }
    try {
        define_inputs(t, file);
        for (const node* const at : needed) {
            t.blamed = at;
            t.define(at->outputs[0], reader_of(*at)(t, *at));
            t.makers.emplace(at->outputs[0], at);
        }
        t.blamed = nullptr;
        join_outputs(t, file);
    } catch (const error& failure) {
        fail(t.blamed != nullptr ? t.blamed->title() + ": " : "", failure.what());
    }
    return graphs::simplified(std::move(t.graph));
}

/// An input of a fixed shape such as [4, 1] is four rows if the nodes allow it, and else one sample as a column.
inline graph_definition trace(const document& file, const tensor_reader& reader) {
    const std::size_t rows = declared_rows(file.inputs[0]);
    if (rows <= 1 || file.inputs[0].shape.back() != 1) {
        return trace(file, reader, rows);
    }
    try {
        return trace(file, reader, rows);
    } catch (const error&) {
        return trace(file, reader, 1);
    }
}

/// The labels that scikit-learn's converter gives to the probabilities, or looks the likeliest up in.
inline std::vector<std::string> stated_labels(const document& file, tensor_reader reader) {
    std::vector<std::string_view> words;
    std::vector<double> numbers;
    std::set<std::string_view> likeliest;
    for (const node& at : file.nodes) {
        if (at.op == "ZipMap") {
            const integers codes = at.integer_list("classlabels_int64s");
            numbers.assign(codes.begin(), codes.end());
            words = repeated(at.attribute("classlabels_strings"), attribute_field::strings);
        } else if (at.op == "ArgMax") {
            likeliest.insert(at.outputs.begin(), at.outputs.end());
        } else if (at.op == "ArrayFeatureExtractor" && at.has_input(1) && likeliest.erase(at.inputs[1]) > 0 &&
                   file.initializers.contains(at.inputs[0]) && words.empty() && numbers.empty()) {
            const std::string_view stored = file.initializers.at(at.inputs[0]);
            words = repeated(stored, tensor_field::string_data);
            numbers = words.empty() ? reader.read(stored).numbers : numbers;
        }
    }
    require(words.size() + numbers.size() <= max_entries, "there are more classes than the limit of ", max_entries);
    std::vector<std::string> labels{words.begin(), words.end()};
    for (const double code : numbers) {
        labels.push_back(digits(code, 17));
    }
    return labels;
}

/// The probabilities 1 - sigmoid(z) and sigmoid(z) are the softmax of 0 and z.
inline graph_definition with_two_classes_as_softmax(graph_definition graph) {
    const operation& last = graph.operations.back();
    const auto* const both = last.as<op::gather>();
    if (both == nullptr || last.from.size() != 2 || last.from[0] == 0 || last.from[1] == 0 ||
        both->sources != std::vector<std::size_t>{0, 1}) {
        return graph;
    }
    const operation& no = graph.operations[last.from[0] - 1];
    const operation& yes = graph.operations[last.from[1] - 1];
    const auto* const rest = no.as<op::affine>();
    if (rest == nullptr || rest->scales != std::vector{-1.0} || rest->offsets != std::vector{1.0} ||
        no.from[0] != last.from[1] || yes.as<op::activation>() == nullptr ||
        !graphs::is_builtin<act::sigmoid>(*yes.as<op::activation>())) {
        return graph;
    }
    graph.add(op::dense{{2, {0, 1}}}, yes.from);
    graph.add(op::softmax{});
    return graph;
}

inline bool has_finite_parameters(const operation& step) {
    const auto finite = [](const std::vector<double>& all) { return std::ranges::all_of(all, is_finite<double>); };
    if (const auto* const map = step.as<op::affine>()) {
        return finite(map->scales) && finite(map->offsets);
    }
    if (const auto* const picks = step.as<op::gather>()) {
        return finite(picks->constants);
    }
    return step.layer() == nullptr || (finite(step.layer()->weights) && finite(step.layer()->biases));
}

/// What a file's nodes compute. A softmax at the end becomes a head of classes.
inline graph_definition imported(const document& file, const tensor_reader& reader) {
    graph_definition graph = with_two_classes_as_softmax(trace(file, reader));
    if (graph.operations.back().as<op::softmax>() != nullptr) {
        const std::size_t count = graph.widths().back();
        std::vector<std::string> labels = stated_labels(file, reader);
        if (labels.size() != count || std::set(labels.begin(), labels.end()).size() != count) {
            labels.clear();
            for (std::size_t k = 0; k < count; ++k) {
                labels.push_back(text(k));
            }
        }
        graph.head = head{{"class"}, std::move(labels)};
        graph.operations.back().what = op::affine{graphs::selection::identity(count)};
    }
    graph = graphs::simplified(std::move(graph));
    require(std::ranges::all_of(graph.operations, has_finite_parameters), "a weight is infinite or not a number");
    return graph;
}

} // namespace neurite::detail::onnx
