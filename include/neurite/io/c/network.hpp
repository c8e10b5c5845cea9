#pragma once

// A graph's operations as C in floating point. The lines marked ?tangents carry a derivative forward beside each value.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/io/c/arrays.hpp>
#include <neurite/io/c/math.hpp>
#include <neurite/io/c/source.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace neurite::detail {

/// Writes the statements of one operation, and adds its tables to the file.
class c_operation {
public:
    c_operation(c_source& file, const graph_definition& function, const c_arrays& arrays, std::size_t index)
        : m_file{file}, m_scalar{function.scalar}, m_arrays{arrays}, m_step{function.operations[index]},
          m_index{index} {}

    std::string operator()(const op::dense& layer) const {
        return m_file.filled(R"(    for (j = 0; j < {units}; ++j) { /* dense */
        const @_real* const w = {weights} + j * {inputs};
        @_real z = 0;
?tangents         @_real dz = 0;
        for (i = 0; i < {inputs}; ++i) z += w[i] * {in}[i];
?tangents         for (i = 0; i < {inputs}; ++i) dz += w[i] * d_{in}[i];
?biases         {out}[j] = z + {biases}[j];
!biases         {out}[j] = z;
?tangents         d_{out}[j] = dz;
    }
)",
                             {{"weights", table("weights", by_units(layer.weights, layer.units))},
                              {"biases", layer.biases.empty() ? "" : table("biases", layer.biases)}});
    }

    std::string operator()(const op::rbf& layer) const {
        return m_file.filled(R"(    for (j = 0; j < {units}; ++j) { /* squared distances */
        const @_real* const c = {centres} + j * {inputs};
        @_real z = 0;
?tangents         @_real dz = 0;
        for (i = 0; i < {inputs}; ++i) z += ({in}[i] - c[i]) * ({in}[i] - c[i]);
?tangents         for (i = 0; i < {inputs}; ++i) dz += 2 * ({in}[i] - c[i]) * d_{in}[i];
        {out}[j] = z * {sharpness}[j] * {sharpness}[j];
?tangents         d_{out}[j] = dz * {sharpness}[j] * {sharpness}[j];
    }
)",
                             {{"centres", table("centres", by_units(layer.weights, layer.units))},
                              {"sharpness", table("sharpness", layer.biases)}});
    }

    std::string operator()(const op::custom_layer& layer) const {
        require(!layer.c_sum.empty(), "to be exported, the layer ", cited(layer.name), " needs a static `c_sum`");
        require(!m_file.has("tangents") || !layer.c_tangent.empty(), "the layer ", cited(layer.name),
                " has no `c_tangent`, so there is no Jacobian to export");
        std::vector<double> parameters = layer.weights;
        parameters.insert(parameters.end(), layer.biases.begin(), layer.biases.end());
        return m_file.filled(R"(    for (j = 0; j < {units}; ++j) { /* a layer of your own */
        const long inputs = {inputs}, units = {units};
        const @_real *const parameters = {parameters}, *const w = parameters + j, *const in = {in};
        @_real z = {bias}, x = 0, y = 0;
?tangents         const @_real* const d_in = d_{in};
?tangents         @_real dz = 0;
        {sum}
        {out}[j] = x = y = z;
?tangents         {tangent}
?tangents         d_{out}[j] = dz;
        (void)inputs, (void)units, (void)x, (void)y;
    }
)",
                             {{"parameters", table("parameters", parameters)},
                              {"bias", layer.biases.empty() ? "0" : text("w[", layer.weights.size(), "]")},
                              {"sum", users_code(layer.c_sum)},
                              {"tangent", users_code(layer.c_tangent)}});
    }

    std::string operator()(const op::piecewise_linear& layer) const {
        std::vector<double> knots;
        std::vector<std::int64_t> starts{0};
        for (const std::vector<double>& own : layer.knots) {
            knots.insert(knots.end(), own.begin(), own.end());
            starts.push_back(static_cast<std::int64_t>(knots.size()));
        }
        return m_file.filled(R"(    for (j = 0; j < {units}; ++j) {out}[j] = 0;
?tangents     for (j = 0; j < {units}; ++j) d_{out}[j] = 0;
    for (i = 0; i < {inputs}; ++i) { /* piecewise linear */
        const @_real x = {in}[i], *knot = {knots} + {starts}[i], *const last = {knots} + {starts}[i + 1] - 1;
        const @_real *left = {values} + (long){starts}[i] * {units}, *right;
        @_real length = 1, t = 0;
        while (knot < last && x >= knot[1]) ++knot, left += {units};
        right = left;
        if (knot < last && x >= knot[0]) right += {units}, length = knot[1] - knot[0], t = (x - knot[0]) / length;
        for (j = 0; j < {units}; ++j) {out}[j] += left[j] + t * (right[j] - left[j]);
?tangents         for (j = 0; j < {units}; ++j) d_{out}[j] += (right[j] - left[j]) / length * d_{in}[i];
    }
)",
                             {{"knots", table("knots", knots)},
                              {"values", table("values", layer.values)},
                              {"starts", m_file.table(text("starts_", m_index), starts)}});
    }

    std::string operator()(const op::activation& f) const {
        std::string value = users_code(f.c_value);
        std::string slope = users_code(f.c_slope);
        bool has_alpha = false;
        if (value.empty()) {
            with_activation(f.name, [&]<activation A>(A /*builtin*/) {
                value = A::c_value;
                if constexpr (requires { A::c_slope; }) {
                    slope = A::c_slope;
                }
                has_alpha = takes_alpha<A>;
            });
            value = with_math(m_file, value, m_scalar);
            slope = m_file.has("tangents") ? with_math(m_file, slope, m_scalar) : "";
        }
        require(!value.empty(), "to be exported, the activation ", cited(f.name), " needs a static `c_value`");
        require(!m_file.has("tangents") || !slope.empty(), "the activation ", cited(f.name),
                " has no slope in C, so there is no Jacobian to export");
        return m_file.filled(R"(    for (j = 0; j < {units}; ++j) { /* {name} */
?alpha         const @_real alpha = {alpha};
        const @_real x = {gain}{in}[j], y = {value};
        {out}[j] = y;
?tangents         d_{out}[j] = {gain}d_{in}[j] * ({slope});
    }
)",
                             {{"name", c_string(f.name)},
                              {"alpha", has_alpha ? c_number(f.alpha, m_scalar) : ""},
                              {"gain", f.gain == 1 ? "" : c_number(f.gain, m_scalar) + " * "},
                              {"value", value},
                              {"slope", slope}});
    }

    std::string operator()(const op::affine& map) const {
        return m_file.filled(R"(    for (j = 0; j < {units}; ++j) {out}[j] = {scales}[j] * {in}[j] + {offsets}[j];
?tangents     for (j = 0; j < {units}; ++j) d_{out}[j] = {scales}[j] * d_{in}[j];
)",
                             {{"scales", table("scales", map.scales)}, {"offsets", table("offsets", map.offsets)}});
    }

    std::string operator()(const op::sum& sum) const {
        const auto terms = [&](std::string_view lead) {
            std::string out;
            for (std::size_t k = 0; k < sum.weights.size(); ++k) {
                out += text(k == 0 ? "" : " + ", c_number(sum.weights[k], m_scalar), " * ", lead,
                            m_arrays[m_step.from[k]], "[j]");
            }
            return out;
        };
        return m_file.filled(R"(    for (j = 0; j < {units}; ++j) {out}[j] = {terms};
?tangents     for (j = 0; j < {units}; ++j) d_{out}[j] = {d_terms};
)",
                             {{"terms", terms("")}, {"d_terms", terms("d_")}});
    }

    std::string operator()(const op::softmax& /*softmax*/) const {
        return m_file.filled(with_math(m_file, R"(    { /* softmax */
        @_real top = {in}[0], total = 0;
        for (j = 0; j < {units}; ++j) top = {in}[j] > top ? {in}[j] : top;
        for (j = 0; j < {units}; ++j) total += {out}[j] = exp$({in}[j] - top);
        for (j = 0; j < {units}; ++j) {out}[j] /= total;
?tangents         for (total = 0, j = 0; j < {units}; ++j) total += {out}[j] * d_{in}[j];
?tangents         for (j = 0; j < {units}; ++j) d_{out}[j] = {out}[j] * (d_{in}[j] - total);
    }
)",
                                       m_scalar));
    }

private:
    [[nodiscard]] std::string table(std::string_view name, const std::vector<double>& numbers) const {
        return m_file.table(text(name, "_", m_index), m_scalar, numbers);
    }

    /// It may call anything in <math.h>, and name the scalar as REAL.
    [[nodiscard]] std::string users_code(std::string_view code) const {
        if (!code.empty()) {
            m_file.uses_libm(true);
        }
        return with_libm(replaced(code, "REAL", "@_real"), m_scalar);
    }

    c_source& m_file;
    scalar_type m_scalar;
    const c_arrays& m_arrays;
    const operation& m_step;
    std::size_t m_index;
};

/// Defines the scalar `@_real` and `@_network(input, output)`, which runs a graph's operations and leaves out its
/// columns and head. With `tangents` it defines `@_tangents(input, output, d_input, d_output)` instead.
inline void add_c_network(c_source& file, const graph_definition& function, bool tangents = false) {
    const std::vector<std::size_t> widths = function.widths();
    std::vector<c_step> steps;
    for (const operation& step : function.operations) {
        const bool mixes = step.layer() != nullptr || step.as<op::piecewise_linear>() != nullptr;
        steps.push_back({step.from, widths[steps.size() + 1], !mixes});
    }
    const c_arrays arrays{steps};
    file.add_once("real", "typedef " + c_type(function.scalar) + " @_real;\n\n");
    std::string body;
    for (std::size_t k = 0; k < steps.size(); ++k) {
        const std::size_t source = steps[k].from.front();
        file.define({{"tangents", tangents},
                     {"in", arrays[source]},
                     {"out", arrays[k + 1]},
                     {"inputs", widths[source]},
                     {"units", widths[k + 1]}});
        body += std::visit(c_operation{file, function, arrays, k}, function.operations[k].what);
    }
    file.add(R"(!tangents static inline void @_network(const @_real* input, @_real* output) {
?tangents static inline void @_tangents(const @_real* input, @_real* output, const @_real* d_input, @_real* d_output) {
{arrays}    long i = 0, j;
{body}    (void)i;
}

)",
             {{"arrays", arrays.declarations("@_real") + (tangents ? arrays.declarations("@_real", "d_") : "")},
              {"body", body}});
}

/// The public functions of a graph that has neither columns nor a head, in its own scalar.
inline void add_c_bare_network(c_source& file, const graph_definition& function, bool jacobian) {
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

} // namespace neurite::detail
