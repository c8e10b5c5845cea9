#pragma once

// Graphs that between them have every operation, activation, feature of a column and kind of head.

#include "operation_table.hpp"

#include <neurite/graph/definition.hpp>
#include <neurite/tensor/tensor.hpp>

#include <cmath>
#include <cstddef>
#include <limits>
#include <map>
#include <string>
#include <vector>

namespace test {

/// In a .npy file of inputs, since `load_npy` refuses a NaN.
inline constexpr double stands_for_nan = -12345;

/// Floats all over [-1, 1].
inline std::vector<double> scattered(std::size_t count, double phase = 0) {
    std::vector<double> all;
    for (std::size_t k = 1; k <= count; ++k) {
        all.push_back(static_cast<float>(std::sin(phase + static_cast<double>(k * k))));
    }
    return all;
}

inline neurite::op::layer_parameters scattered_layer(std::size_t inputs, std::size_t units) {
    return {units, scattered(inputs * units, 1), scattered(units, 2)};
}

inline neurite::graph_definition network_with(const neurite::op::activation& f, neurite::scalar_type scalar) {
    neurite::graph_definition graph{.scalar = scalar, .inputs = 3};
    graph.add(neurite::op::dense{scattered_layer(3, 5)});
    graph.add(f);
    graph.add(neurite::op::dense{{2, scattered(10)}});
    return graph;
}

inline std::vector<neurite::op::activation> dense_activations() {
    return {
        {"linear", 2}, {"step"}, {"sign"}, {"saturating", 0.5},    {"tanh"},        {"sigmoid", 3}, {"gaussian", 0.7},
        {"relu"},      {"gelu"}, {"silu"}, {"leaky_relu", 1, 0.2}, {"elu", 1, 0.7}, {"softplus"},   {"mish"},
        {"sine", 1.5}};
}

/// Three kinds of member on six kinds of column.
inline neurite::graph_definition ensemble_with(const neurite::head& head, neurite::scalar_type scalar) {
    namespace op = neurite::op;
    using neurite::column_type;
    const std::vector<neurite::input_column> columns{
        {.name = "time",
         .low = 1.7e9,
         .high = 1.8e9,
         .typical = 1.7e9,
         .scale = {1.7e9, 4, -1, 2},
         .missing_codes = {-1}},
        {.name = "site",
         .type = column_type::text,
         .optional = true,
         .high = 2,
         .categories = {"é", "b"},
         .pooled = true,
         .shares = {0.5, 0.3, 0.2},
         .indicator = true},
        {.name = "dose",
         .optional = true,
         .high = 99,
         .typical = 3,
         .pivot = 2,
         .bend = 0.5,
         .scale = {1, 3},
         .missing_codes = {-9999, 999},
         .indicator = true},
        {.name = "day",
         .type = column_type::date,
         .optional = true,
         .high = 2e4,
         .typical = 19000,
         .scale = {0, 2e4},
         .cycles = {7, 365.25}},
        {.name = "sex", .type = column_type::text, .high = 1, .categories = {"f", "m"}, .shares = {0.4, 0.6}},
        {.name = "fixed", .scale = {5, 0, 0.25}},
    };
    const std::size_t inputs = neurite::detail::graphs::width_of(columns);
    const std::size_t outputs = head.width();
    neurite::graph_definition graph{.scalar = scalar, .columns = columns, .inputs = inputs, .head = head};
    std::vector<std::size_t> members;
    for (const char* const kernel : {"halving", "laplacian"}) {
        graph.add(op::rbf{scattered_layer(inputs, 4)}, {0});
        graph.add(op::activation{kernel});
        members.push_back(graph.add(op::dense{scattered_layer(4, outputs)}));
    }
    op::piecewise_linear pieces{6, std::vector(inputs, std::vector{-0.5, 0.125, 0.75}),
                                scattered(((3 * inputs) - 2) * 6)};
    pieces.knots[1] = {0};
    graph.add(op::affine{scattered(inputs), scattered(inputs, 3)}, {0});
    graph.add(pieces);
    const std::size_t hidden = graph.add(op::activation{"silu"});
    graph.add(op::softmax{});
    graph.add(op::sum{{1, 1}}, {hidden, graph.last()});
    members.push_back(graph.add(op::dense{scattered_layer(6, outputs)}));
    graph.add(op::sum{{0.25, 0.5, 0.25}}, members);
    return graph;
}

inline std::map<std::string, neurite::graph_definition> graphs_of_every_kind() {
    using neurite::target_kind;
    const neurite::head numbers{
        {"a", "b", "c", "d"},
        {},
        {{1e6, 20, -1, 2}, {0, 3}, {0.5, 2}, {}},
        {target_kind::number, target_kind::non_negative, target_kind::fraction, target_kind::probability}};
    const neurite::head classes{{"colour"}, {"red", "green", "blue"}};
    std::map<std::string, neurite::graph_definition> all;
    for (const auto scalar : {neurite::scalar_type::float32, neurite::scalar_type::float64}) {
        const std::string suffix = scalar == neurite::scalar_type::float32 ? "_float" : "_double";
        for (const neurite::op::activation& f : dense_activations()) {
            all[f.name + suffix] = network_with(f, scalar);
        }
        for (const auto& [known, graph] : operation_table(scalar)) {
            all["only_" + known.name + suffix] = graph;
        }
        neurite::graph_definition& limited = all["clamped_to_two_values" + suffix] = ensemble_with(numbers, scalar);
        limited.columns[2].clamped = limited.columns[3].clamped = true;
        limited.head->scales[3] = {1, 4};
        all["numbers" + suffix] = ensemble_with(numbers, scalar);
        all["classes" + suffix] = ensemble_with(classes, scalar);
        all["bare_classes" + suffix] = network_with({"relu"}, scalar);
        all["bare_classes" + suffix].head = {{"answer"}, {"no", "yes"}};
    }
    return all;
}

/// Rows for one of those graphs. A model refuses the last five of its own.
inline neurite::matrix<double> rows_for(const neurite::graph_definition& graph) {
    constexpr double gap = std::numeric_limits<double>::quiet_NaN();
    if (graph.columns.empty()) {
        return {{0, 0, 0}, {0.5, -1, 2}, {-3, 0.25, 1}, {1.5, 1, -0.75}, {40, -90, 120}};
    }
    return {{1.7e9 + 1, 0, 2.25, 19876, 1, 5},
            {1.7e9 + 3, 2, 80, -3.5, 0, 6},
            {1.7e9 + 2, gap, gap, gap, 1, 5},
            {1.7e9, 1, -9999, 12000, 0, 5},
            {1.7e9 + 4, 1, 999, 5, 1, 5},
            {1.7e9, 0, -1e6, 7, 0, 5},
            {gap, 0, 1, 1, 0, 5},
            {-1, 0, 1, 1, 0, 5},
            {1.7e9, 3, 1, 1, 0, 5},
            {1.7e9, 0, 1, 1, 0.5, 5},
            {1.7e9, 0, std::numeric_limits<double>::infinity(), 1, 0, 5}};
}

} // namespace test
