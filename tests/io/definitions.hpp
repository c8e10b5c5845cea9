#pragma once

// Graphs that have every operation, every kind of column and every kind of head, with seeded weights.

#include "../support.hpp"

#include <neurite/graph/graph.hpp>

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

namespace test {

using every_layer = nn::network<double, nn::input<2>, nn::piecewise_linear<3, act::tanh, 6>,
                                nn::skip<nn::dense<3, act::silu>>, nn::rbf<4>, nn::dense<1>>;

inline std::vector<double> drawn(std::size_t count, double size, nn::generator& random) {
    std::vector<double> all(count);
    for (double& each : all) {
        each = static_cast<float>(random.uniform(-size, size));
    }
    return all;
}

inline nn::op::dense drawn_dense(std::size_t inputs, std::size_t units, nn::generator& random) {
    const double size = 1.5 / std::sqrt(static_cast<double>(inputs));
    return {{units, drawn(inputs * units, size, random), drawn(units, 0.5, random)}};
}

/// Its inputs are a skewed number with gaps, a date with cycles, two categories, a number far from 0, and a constant.
inline std::vector<nn::input_column> every_column() {
    using nn::column_type;
    return {{.name = "dose */ \"?\?/ @ $ {raw} REAL",
             .optional = true,
             .low = 0.5,
             .high = 300,
             .typical = 8.25,
             .pivot = 0.5,
             .bend = 4,
             .scale = {1.75, 1.25},
             .missing_codes = {-9999, 99},
             .indicator = true},
            {.name = "day",
             .type = column_type::date,
             .low = 19000,
             .high = 19900,
             .typical = 19450,
             .scale = {19450.3, 260},
             .cycles = {7, 365.2425},
             .whole = true},
            {.name = "shop",
             .type = column_type::text,
             .optional = true,
             .high = 2,
             .categories = {"Größe", "b"},
             .pooled = true,
             .shares = {0.5, 0.3, 0.2},
             .indicator = true},
            {.name = "unit",
             .type = column_type::text,
             .high = 1,
             .categories = {"mW", "MW"},
             .shares = {0.75, 0.25},
             .exact_case = true},
            {.name = "pressure", .low = 1000000.5, .high = 1000040, .typical = 1000020, .scale = {1000019.87, 11}},
            {.name = "constant", .low = 5, .high = 5, .typical = 5, .scale = {5, 0}}};
}

/// Three members as `fit` makes them, one with a skip, under a head.
inline nn::graph_definition every_operation(const nn::head& head, nn::scalar_type scalar = nn::scalar_type::float32) {
    namespace op = nn::op;
    nn::generator random{7};
    nn::graph_definition f{.scalar = scalar, .columns = every_column(), .head = head};
    const std::size_t inputs = f.inputs = nn::detail::graphs::width_of(f.columns);
    const std::size_t outputs = head.width();

    f.add(drawn_dense(inputs, 20, random));
    f.add(op::activation{"tanh"});
    const std::size_t shallow = f.add(drawn_dense(20, outputs, random));

    op::piecewise_linear pieces{.units = 4, .knots = std::vector(inputs, std::vector{-1.0, -0.25, 0.5, 1.5})};
    pieces.knots.back() = {0};
    pieces.values = drawn(((4 * inputs) - 3) * 4, 0.4, random);
    f.add(pieces, {0});
    const std::size_t skipped = f.add(op::activation{"silu"});
    f.add(drawn_dense(4, 4, random));
    f.add(op::softmax{});
    f.add(op::sum{{1, 2}}, {skipped, f.last()});
    const std::size_t deep = f.add(drawn_dense(4, outputs, random));

    f.add(op::affine{drawn(inputs, 1, random), drawn(inputs, 0.25, random)}, {0});
    f.add(op::rbf{{6, drawn(6 * inputs, 1, random), std::vector(6, 0.375)}});
    f.add(op::activation{"laplacian"});
    const std::size_t kernel = f.add(drawn_dense(6, outputs, random));

    f.add(op::sum{{0.5, 0.3, 0.4}}, {shallow, deep, kernel});
    return f;
}

inline nn::head every_target() {
    using enum nn::target_kind;
    return {.names = {"<script>", "count", "share", "chance"},
            .scales = {{100, 10}, {1, 8}, {0.5, 2}, {}},
            .kinds = {number, non_negative, fraction, probability}};
}

inline nn::head three_classes() { return {.names = {"side"}, .classes = {"left", "middle", "right"}}; }

/// A hidden layer for each of some activations, side by side, with an output each.
inline nn::graph_definition side_by_side(const std::vector<nn::op::activation>& activations) {
    nn::generator random{3};
    nn::graph_definition f{.scalar = nn::scalar_type::float64, .inputs = 2};
    std::vector<std::size_t> tops;
    for (const nn::op::activation& each : activations) {
        f.add(nn::op::dense{{3, drawn(6, 3, random), drawn(3, 1, random)}}, {0});
        f.add(each);
        nn::op::dense top{{activations.size(), std::vector(3 * activations.size(), 0.0)}};
        for (std::size_t k = 0; k < 3; ++k) {
            top.weights[(k * top.units) + tops.size()] = random.uniform(0.5, 1);
        }
        tops.push_back(f.add(top));
    }
    f.add(nn::op::sum{std::vector(tops.size(), 1.0)}, tops);
    return f;
}

inline std::vector<nn::op::activation> sloped_activations() {
    return {{"linear", 2}, {"tanh"},           {"relu"},
            {"silu"},      {"sigmoid", 3},     {"gelu"},
            {"softplus"},  {"elu", 1, 0.5},    {"leaky_relu", 1, 0.125},
            {"gaussian"},  {"saturating", 0.7}};
}

} // namespace test
