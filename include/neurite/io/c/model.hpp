#pragma once

// A model's public functions as C in floating point. With the key "decoder", the network is in float and its head is a
// graph of its own, in double. Otherwise the network ends in raw units.

#include <neurite/base/compiler.hpp>
#include <neurite/graph/decoder.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/fold_scaling.hpp>
#include <neurite/io/c/categories.hpp>
#include <neurite/io/c/columns.hpp>
#include <neurite/io/c/names.hpp>
#include <neurite/io/c/network.hpp>
#include <neurite/io/c/source.hpp>

#include <string>
#include <string_view>

namespace neurite::detail::c {

inline constexpr std::string_view c_predict =
    R"(/* Raw units in and out. If a value would make the outputs a guess, they are NaN and it returns 0. */
static inline int @_predict(const {raw}* x, {raw}* y) {
    @_real in[@_encoded];
    long j = 0;
    if (@_encode(x, in)) {
!decoder         @_network(in, y);
?decoder         @_real out[@_outputs];
?decoder         double z[@_outputs];
?decoder         @_network(in, out);
?decoder         for (j = @_outputs; j > 0; --j) z[j - 1] = (double)out[j - 1];
?decoder         @_decode(z, y);
        while (j < @_outputs && @_is_finite(y[j])) ++j;
    }
    if (j == @_outputs) return 1;
    for (j = 0; j < @_outputs; ++j) y[j] = {absent};
    return 0;
}

)";

inline constexpr std::string_view c_jacobian =
    R"(/* slopes[j * @_inputs + k] is the derivative of output j by input k. It fails as @_predict does. */
static inline int @_jacobian(const {raw}* x, {raw}* slopes) {
    @_real in[@_encoded], out[@_outputs], d_in[@_encoded] = {0}, d_out[@_outputs];
    {raw} y[@_outputs], inner[@_encoded];
?decoder     double z[@_outputs], d_z[@_outputs], d_y[@_outputs];
    long j, at;
    const int known = @_predict(x, y) && @_encode(x, in);
    for (j = 0; j < (long)@_outputs * @_inputs; ++j) slopes[j] = known ? 0 : {absent};
    if (!known) return 0;
    @_encode_slopes(x, inner);
    for (at = 0; at < @_encoded; ++at) {
        if (inner[at] >= 0 && inner[at] <= 0) continue;
        d_in[at] = 1;
        @_tangents(in, out, d_in, d_out);
        d_in[at] = 0;
?decoder         for (j = 0; j < @_outputs; ++j) z[j] = (double)out[j], d_z[j] = (double)d_out[j];
?decoder         @_decode_tangents(z, y, d_z, d_y);
        for (j = 0; j < @_outputs; ++j) slopes[j * @_inputs + @_column_of[at]] += {changes}[j] * inner[at];
    }
    return 1;
}

)";

/// All the functions of a graph that has columns and a head.
NEURITE_COLD inline void add_c_model(c_source& file, const graph_definition& model, bool jacobian) {
    const scalar_type raw = file.has("single") ? scalar_type::float32 : scalar_type::float64;
    graph_definition network = file.has("single") ? graphs::with_scaling_folded(model) : model;
    graph_definition decoder{.scalar = raw, .inputs = model.head->width()};
    if (!file.has("single")) {
        graphs::add_decoder(network.scalar == raw ? network : decoder, *model.head);
    }
    const auto add_graphs = [&](bool tangents) {
        add_c_network(file, network, tangents);
        if (!decoder.operations.empty()) {
            add_c_graph(file, decoder, {"decode", "decode_tangents", "target_", "double"}, tangents);
        }
    };
    file.define({{"absent", std::string{"@_nan()"}}, {"decoder", !decoder.operations.empty()}});
    add_graphs(false);
    add_c_column_kinds(file, model.columns);
    add_c_columns(file, model.columns, raw, jacobian);
    add_c_names(file, model);
    add_c_codes(file, model.columns);
    file.add(c_predict);
    if (model.head->classifies()) {
        add_c_classify(file);
    }
    if (jacobian) {
        add_graphs(true);
        file.add(c_jacobian, {{"changes", std::string{file.has("decoder") ? "d_y" : "d_out"}}});
    }
}

} // namespace neurite::detail::c
