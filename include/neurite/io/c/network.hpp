#pragma once

// A graph's operations as functions of C in floating point.

#include <neurite/base/compiler.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/io/c/arrays.hpp>
#include <neurite/io/c/operations.hpp>
#include <neurite/io/c/source.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace neurite::detail::c {

/// What one graph is called in a header.
struct c_graph_names {
    std::string function;
    /// The function that carries derivatives too.
    std::string tangents;
    /// What its tables' names begin with.
    std::string tables;
    std::string scalar;
};

/// Defines `@_FUNCTION(input, output)`, which runs a graph's operations and leaves out its columns and head. With
/// `tangents` it defines `@_TANGENTS(input, output, d_input, d_output)` instead.
NEURITE_COLD inline void add_c_graph(c_source& file, const graph_definition& function, const c_graph_names& names,
                                     bool tangents) {
    const std::vector<std::size_t> widths = function.widths();
    std::vector<c_step> steps;
    for (const operation& step : function.operations) {
        const bool mixes =
            step.layer() != nullptr || step.as<op::piecewise_linear>() != nullptr || step.as<op::gather>() != nullptr;
        steps.push_back({step.from, widths[steps.size() + 1], !mixes});
    }
    const c_arrays arrays{steps};
    std::string body;
    for (std::size_t k = 0; k < steps.size(); ++k) {
        const std::size_t source = steps[k].from.front();
        file.define({{"tangents", tangents},
                     {"real", names.scalar},
                     {"in", arrays[source]},
                     {"out", arrays[k + 1]},
                     {"inputs", widths[source]},
                     {"units", widths[k + 1]}});
        body += graphs::visit_operation(c_operation{file, function, widths, arrays, names.tables, k},
                                        function.operations[k]);
    }
    file.add(R"(!tangents static inline void @_{name}(const {real}* input, {real}* output) {
?tangents static inline void @_{name}(const {real}* input, {real}* output, const {real}* d_input, {real}* d_output) {
{arrays}    long i = 0, j;
{body}    (void)i;
}

)",
             {{"name", tangents ? names.tangents : names.function},
              {"arrays", arrays.declarations(names.scalar) + (tangents ? arrays.declarations(names.scalar, "d_") : "")},
              {"body", body}});
}

/// Defines the scalar `@_real`, and a graph as `@_network` or `@_tangents`.
NEURITE_COLD inline void add_c_network(c_source& file, const graph_definition& function, bool tangents = false) {
    file.add_once("real", "typedef " + c_type(function.scalar) + " @_real;\n\n");
    add_c_graph(file, function, {"network", "tangents", "", "@_real"}, tangents);
}

/// The public functions of a graph that has neither columns nor a head, in its own scalar.
NEURITE_COLD inline void add_c_bare_network(c_source& file, const graph_definition& function, bool jacobian) {
    add_c_network(file, function);
    file.add("static inline void @_predict(const {raw}* x, {raw}* y) { @_network(x, y); }\n\n");
    if (jacobian) {
        add_c_network(file, function, true);
        file.add(R"(/* slopes[j * @_inputs + k] is the derivative of output j by input k. */
static inline void @_jacobian(const {raw}* x, {raw}* slopes) {
    {raw} y[@_outputs], d_x[@_inputs] = {0}, d_y[@_outputs];
    long j, k;
    for (k = 0; k < @_inputs; ++k) {
        d_x[k] = 1;
        @_tangents(x, y, d_x, d_y);
        d_x[k] = 0;
        for (j = 0; j < @_outputs; ++j) slopes[j * @_inputs + k] = d_y[j];
    }
}

)");
    }
}

} // namespace neurite::detail::c
