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

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::c {

/// Writes the statements of one operation, and adds its tables to the file.
class c_operation {
public:
    c_operation(c_source& file, const graph_definition& function, const std::vector<std::size_t>& widths,
                const c_arrays& arrays, std::string_view tables, std::size_t index)
        : m_file{file}, m_scalar{function.scalar}, m_widths{widths}, m_arrays{arrays},
          m_step{function.operations[index]}, m_tables{tables}, m_index{index} {}

    std::string operator()(const op::dense& layer) const {
        return m_file.filled(R"(    for (j = 0; j < {units}; ++j) { /* dense */
        const {real}* const w = {weights} + j * {inputs};
        {real} z = 0;
?tangents         {real} dz = 0;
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
        const {real}* const c = {centres} + j * {inputs};
        {real} z = 0;
?tangents         {real} dz = 0;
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
        const {real} *const parameters = {parameters}, *const w = parameters + j, *const in = {in};
        {real} z = {bias}, x = 0, y = 0;
?tangents         const {real}* const d_in = d_{in};
?tangents         {real} dz = 0;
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
        const {real} x = {in}[i], *knot = {knots} + {starts}[i], *const last = {knots} + {starts}[i + 1] - 1;
        const {real} *left = {values} + (long){starts}[i] * {units}, *right;
        {real} length = 1, t = 0;
        while (knot < last && x >= knot[1]) ++knot, left += {units};
        right = left;
        if (knot < last && !(x < knot[0])) right += {units}, length = knot[1] - knot[0], t = (x - knot[0]) / length;
        for (j = 0; j < {units}; ++j) {out}[j] += left[j] + t * (right[j] - left[j]);
?tangents         for (j = 0; j < {units}; ++j) d_{out}[j] += (right[j] - left[j]) / length * d_{in}[i];
    }
)",
                             {{"knots", table("knots", knots)},
                              {"values", table("values", layer.values)},
                              {"starts", m_file.table(name_of("starts"), starts)}});
    }

    std::string operator()(const op::activation& f) const {
        const graphs::activation_description* const known = graphs::builtin(f);
        const std::string value =
            known != nullptr ? with_math(m_file, known->c_value, m_scalar) : users_code(f.c_value);
        std::string slope;
        if (m_file.has("tangents")) {
            slope = known != nullptr ? with_math(m_file, known->c_slope, m_scalar) : users_code(f.c_slope);
        }
        require(!value.empty(), "to be exported, the activation ", cited(f.name), " needs a static `c_value`");
        require(!m_file.has("tangents") || !slope.empty(), "the activation ", cited(f.name),
                " has no slope in C, so there is no Jacobian to export");
        return m_file.filled(R"(    for (j = 0; j < {units}; ++j) { /* {name} */
?alpha         const {real} alpha = {alpha};
        const {real} x = {gain}{in}[j], y = {value};
        {out}[j] = y;
?tangents         d_{out}[j] = {gain}d_{in}[j] * ({slope});
    }
)",
                             {{"name", c_string(f.name)},
                              {"alpha", known != nullptr && known->alpha ? c_number(f.alpha, m_scalar) : ""},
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
        {real} top = {in}[0], total = 0;
        for (j = 0; j < {units}; ++j) top = {in}[j] > top ? {in}[j] : top;
        for (j = 0; j < {units}; ++j) total += {out}[j] = exp$({in}[j] - top);
        for (j = 0; j < {units}; ++j) {out}[j] /= total;
?tangents         for (total = 0, j = 0; j < {units}; ++j) total += {out}[j] * d_{in}[j];
?tangents         for (j = 0; j < {units}; ++j) d_{out}[j] = {out}[j] * (d_{in}[j] - total);
    }
)",
                                       m_scalar));
    }

    template <graphs::extreme_operation Kind>
    std::string operator()(const Kind& extreme) const {
        m_file.define({{"passes", std::string{std::same_as<Kind, op::minimum> ? "<" : ">"}}});
        std::string others;
        for (std::size_t k = 1; k < m_step.from.size(); ++k) {
            others += m_file.filled(R"(?tangents         if ({other}[j] {passes} z) dz = d_{other}[j];
        z = {other}[j] {passes} z ? {other}[j] : z {passes}= {other}[j] ? z : z + {other}[j]; /* The last is for a NaN. */
)",
                                    {{"other", m_arrays[m_step.from[k]]}});
        }
        return m_file.filled(R"(    for (j = 0; j < {units}; ++j) { /* {name} */
        {real} z = {in}[j];
?tangents         {real} dz = d_{in}[j];
?others {others}
?limits ?tangents         if ({limits}[j] {passes} z) dz = 0;
?limits         z = {limits}[j] {passes} z ? {limits}[j] : z;
        {out}[j] = z;
?tangents         d_{out}[j] = dz;
    }
)",
                             {{"name", std::string{Kind::saved_as}},
                              {"others", others.substr(0, others.rfind('\n'))},
                              {"limits", extreme.limits.empty() ? "" : table("limits", extreme.limits)}});
    }

    std::string operator()(const op::product& /*product*/) const {
        return m_file.filled(
            R"(?tangents     for (j = 0; j < {units}; ++j) d_{out}[j] = d_{in}[j] * {other}[j] + {in}[j] * d_{other}[j];
    for (j = 0; j < {units}; ++j) {out}[j] = {in}[j] * {other}[j];
)",
            {{"other", m_arrays[m_step.from[1]]}});
    }

    std::string operator()(const op::gather& picks) const {
        std::vector<std::int64_t> sources;
        std::vector<std::int64_t> places;
        for (const auto [source, place] : graphs::elements_of(picks, m_step.from, m_widths)) {
            sources.push_back(static_cast<std::int64_t>(source));
            places.push_back(static_cast<std::int64_t>(place));
        }
        const std::string constants = picks.constants.empty() ? "" : ", " + table("constants", picks.constants);
        return m_file.filled(R"(    for (j = 0; j < {units}; ++j) { /* gather */
        const {real}* const from[] = {{values}};
?tangents         const {real}* const d_from[] = {{d_values}};
        {out}[j] = from[{sources}[j]][{places}[j]];
?tangents         d_{out}[j] = {sources}[j] < {count} ? d_from[{sources}[j]][{places}[j]] : 0;
    }
)",
                             {{"values", m_arrays.listed(m_step.from) + constants},
                              {"d_values", m_arrays.listed(m_step.from, "d_")},
                              {"count", m_step.from.size()},
                              {"sources", m_file.table(name_of("sources"), sources)},
                              {"places", m_file.table(name_of("places"), places)}});
    }

    /// The first element is subtracted before any sum, so that a large mean costs no digits.
    std::string operator()(const op::layer_norm& norm) const {
        return m_file.filled(with_math(m_file, R"(    { /* layer normalisation */
        const {real} first = {in}[0];
        {real} mean = 0, deviation = 0;
?tangents         {real} along = 0;
        for (j = 0; j < {units}; ++j) mean += {out}[j] = {in}[j] - first;
        mean /= {units};
        for (j = 0; j < {units}; ++j) {out}[j] -= mean, deviation += {out}[j] * {out}[j];
        deviation = sqrt$(deviation / {units} + {epsilon});
        for (j = 0; j < {units}; ++j) {out}[j] /= deviation;
?tangents         for (mean = 0, j = 0; j < {units}; ++j) mean += d_{in}[j], along += {out}[j] * d_{in}[j];
?tangents         for (j = 0; j < {units}; ++j) d_{out}[j] = (d_{in}[j] - (mean + {out}[j] * along) / {units}) / deviation;
    }
)",
                                       m_scalar),
                             {{"epsilon", c_number(norm.epsilon, m_scalar)}});
    }

private:
    [[nodiscard]] std::string name_of(std::string_view table) const { return text(m_tables, table, "_", m_index); }

    [[nodiscard]] std::string table(std::string_view name, const std::vector<double>& numbers) const {
        return m_file.table(name_of(name), m_scalar, numbers);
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
    const std::vector<std::size_t>& m_widths;
    const c_arrays& m_arrays;
    const operation& m_step;
    std::string_view m_tables;
    std::size_t m_index;
};

} // namespace neurite::detail::c
