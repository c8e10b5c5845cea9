#pragma once

// The columns, the head and the public functions of a program in 16-bit integers, as C.

#include <neurite/base/error.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/fixed_point/program.hpp>
#include <neurite/io/c/fixed_network.hpp>
#include <neurite/io/c/names.hpp>
#include <neurite/io/c/source.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail {

inline constexpr std::string_view c_fixed_functions = R"(static inline int @_accepts(long k, int16_t x) {
!gaps !categories     (void)k;
?gaps     if (x == @_missing) return @_optional[k];
!gaps     if (x == @_missing) return 0;
?categories     if (@_categories(k)) return x >= 0 && x < @_categories(k);
    return 1;
}

/* Whether every value lies within those of the training rows. */
static inline int @_in_range(const int16_t* x) {
    long k;
    for (k = 0; k < @_inputs; ++k) {
        if (!@_accepts(k, x[k]) || (x[k] != @_missing && (x[k] < @_low[k] || x[k] > @_high[k]))) return 0;
    }
    return 1;
}

static inline int @_encode(const int16_t* x, int16_t* in) {
    long i = 0, k;
    for (k = 0; k < @_inputs; ++k) {
        int16_t q = x[k];
?gaps         const int gap = q == @_missing;
        if (!@_accepts(k, q)) return 0;
?categories         for (i = 0; i < @_categories(k); ++i) {
?categories             *in++ = (int16_t)({gap} ? 0 : (i == q ? {flag} : 0) - @_share[@_first_category[k] + i]);
?categories         }
?input_curves         if (@_input_curve[k]) q = @_curve(@_input_curve[k] - 1, q);
?gaps         if (gap) q = @_typical[k];
        {if_number}*in++ = q;
?cycles         for (i = @_first_period[k]; i < @_first_period[k + 1]; ++i) { /* A turn is 2^32, so a phase wraps as it should. */
?cycles             const uint32_t phase = @_phase[i] + (uint32_t)(int32_t)x[k] * @_rate[i];
?cycles             *in++ = (int16_t)({gap} ? 0 : @_curve({sine}, (int32_t)(phase >> 16) - 32768));
?cycles             *in++ = (int16_t)({gap} ? 0 : @_curve({sine}, (int32_t)((phase + 0x40000000u) >> 16) - 32768));
?cycles         }
?indicators         if (@_indicator[k]) *in++ = (int16_t)(gap ? {flag} : 0);
    }
    (void)i;
    return 1;
}

/* Integers in and out. If a value would make the outputs a guess, they are @_missing and it returns 0. */
static inline int @_predict(const int16_t* x, int16_t* y) {
    int16_t in[@_encoded];
    long j;
    if (!@_encode(x, in)) {
        for (j = 0; j < @_outputs; ++j) y[j] = @_missing;
        return 0;
    }
    @_network(in, y);
?probabilities     for (j = 0; j < @_outputs; ++j) if (@_output_curve[j]) y[j] = @_curve(@_output_curve[j] - 1, y[j]);
?bounded     for (j = 0; j < @_outputs; ++j) y[j] = (int16_t)(y[j] < @_least[j] ? @_least[j] : y[j] > @_most[j] ? @_most[j] : y[j]);
    return 1;
}

/* For hosts with floating point: from raw values to what @_predict takes. NaN is a missing value. It returns 0 if a
   value is one that @_predict refuses, or lies beyond the integers and was saturated. */
static inline int @_quantise(const double* x, int16_t* q) {
    long k;
    int held = 1;
    for (k = 0; k < @_inputs; ++k) {
!long_tails         const double steps = (x[k] - @_input_origin[k]) / @_input_step[k];
?long_tails         const double u = @_bend[k] > 0 ? asinh((x[k] - @_pivot[k]) / @_bend[k]) : x[k];
?long_tails         const double steps = (u - @_input_origin[k]) / @_input_step[k];
        if (@_is_gap(k, x[k])) {
            q[k] = @_missing;
        } else if (@_is_finite(x[k]) && steps > -32767.5 && steps < 32767.5) {
            q[k] = (int16_t)(steps < 0 ? steps - 0.5 : steps + 0.5);
?categories             if (@_categories(k) && (steps < q[k] || steps > q[k])) q[k] = -1;
        } else {
            q[k] = (int16_t)(steps < 0 ? -32767 : 32767);
            held = 0;
        }
        held = held && @_accepts(k, q[k]);
    }
    return held;
}

/* And from what it gives to raw units or probabilities. */
static inline void @_dequantise(const int16_t* q, double* y) {
    long j;
    for (j = 0; j < @_outputs; ++j) y[j] = q[j] == @_missing ? @_nan() : @_output_origin[j] + q[j] * @_output_step[j];
}

)";

/// A curve's place counted from 1, or 0 for none.
inline fixed_point::integer counted_from_one(const std::optional<std::size_t>& curve) {
    return curve ? static_cast<fixed_point::integer>(*curve) + 1 : 0;
}

/// Adds the tables NAME_origin and NAME_step.
inline void add_c_scales(c_source& file, const std::string& name, const std::vector<fixed_point::scale>& scales) {
    std::vector<double> origins;
    std::vector<double> steps;
    for (const fixed_point::scale& each : scales) {
        origins.push_back(each.origin);
        steps.push_back(each.step);
    }
    file.table(name + "_origin", scalar_type::float64, origins);
    file.table(name + "_step", scalar_type::float64, steps);
}

inline void add_c_inputs(c_source& file, const std::vector<fixed_point::input>& inputs, const encoding& columns) {
    std::vector<fixed_point::scale> scales;
    std::vector<double> pivots;
    std::vector<double> bends;
    fixed_point::integers low;
    fixed_point::integers high;
    fixed_point::integers typical;
    fixed_point::integers curves;
    fixed_point::integers shares;
    fixed_point::integers phases;
    fixed_point::integers rates;
    for (const fixed_point::input& each : inputs) {
        const input_column& column = columns[scales.size()];
        low.push_back(each.nearest(column, column.low));
        high.push_back(each.nearest(column, column.high));
        pivots.push_back(column.pivot);
        bends.push_back(each.comes_transformed ? column.bend : 0);
        scales.push_back(each.raw);
        typical.push_back(each.typical);
        curves.push_back(counted_from_one(each.curve));
        shares.insert(shares.end(), each.shares.begin(), each.shares.end());
        for (const fixed_point::cycle& cycle : each.cycles) {
            phases.push_back(cycle.start);
            rates.push_back(cycle.rate);
        }
    }
    add_c_scales(file, "input", scales);
    file.table("low", "int16_t", low);
    file.table("high", "int16_t", high);
    if (file.has("gaps")) {
        file.table("typical", "int16_t", typical);
    }
    file.define({{"input_curves", *std::max_element(curves.begin(), curves.end()) > 0},
                 {"long_tails", *std::max_element(bends.begin(), bends.end()) > 0}});
    if (file.has("long_tails")) {
        file.uses_libm(true);
        file.table("pivot", scalar_type::float64, pivots);
        file.table("bend", scalar_type::float64, bends);
    }
    if (file.has("input_curves")) {
        file.table("input_curve", curves);
    }
    if (file.has("categories")) {
        file.table("share", "int16_t", shares);
    }
    if (file.has("cycles")) {
        joined_lists(file, "period", columns, &input_column::cycles);
        file.table("phase", "uint32_t", phases);
        file.table("rate", "uint32_t", rates);
    }
}

inline void add_c_outputs(c_source& file, const std::vector<fixed_point::output>& outputs) {
    std::vector<fixed_point::scale> scales;
    fixed_point::integers least;
    fixed_point::integers most;
    fixed_point::integers curves;
    bool bounded = false;
    bool probabilities = false;
    for (const fixed_point::output& each : outputs) {
        scales.push_back(each.raw);
        least.push_back(each.low);
        most.push_back(each.high);
        curves.push_back(counted_from_one(each.curve));
        bounded = bounded || each.low > -fixed_point::largest || each.high < fixed_point::largest;
        probabilities = probabilities || each.curve;
    }
    add_c_scales(file, "output", scales);
    file.define({{"bounded", bounded}, {"probabilities", probabilities}});
    if (bounded) {
        file.table("least", "int16_t", least);
        file.table("most", "int16_t", most);
    }
    if (probabilities) {
        file.table("output_curve", curves);
    }
}

/// The lines of a header's comment that say what each integer stands for.
inline std::string c_scale_lines(const fixed_point::program& code, const graph_definition& model) {
    const auto formula = [](const char* array, std::size_t k, const fixed_point::scale& raw) {
        return text(raw.origin, " + ", raw.step, " * ", array, "[", k, "]");
    };
    std::string out = "\n\n   The integers stand for raw values as follows. @_missing (-32768) stands for none.";
    for (std::size_t k = 0; k < code.inputs.size(); ++k) {
        const input_column& column = model.columns[k];
        std::string value = formula("x", k, code.inputs[k].raw);
        if (code.inputs[k].comes_transformed) {
            value = text(column.pivot, " + ", column.bend, " * sinh(", value, ")");
        }
        out += "\n     " + c_string(column.name);
        out += column.categorical() ? text(": x[", k, "] = @_code(", k, ", its category)")
                                    : text(" = ", value, ", for ", column.low, " to ", column.high);
    }
    for (std::size_t j = 0; j < code.outputs.size(); ++j) {
        out += "\n     " + c_string(model.head->output_names()[j]) + " = " + formula("y", j, code.outputs[j].raw);
    }
    return out;
}

/// All the functions of a model in integers.
inline void add_c_fixed_model(c_source& file, const fixed_point::program& code, const graph_definition& model) {
    file.add("enum { @_missing = -32767 - 1 };\n\n");
    add_c_curves(file, code.curves);
    add_c_instructions(file, code.instructions, model.inputs);
    add_c_column_kinds(file, model.columns);
    add_c_gaps(file, model.columns, scalar_type::float64);
    add_c_inputs(file, code.inputs, model.columns);
    add_c_outputs(file, code.outputs);
    file.define({{"absent", std::string{"(int16_t)@_missing"}}});
    file.add(c_fixed_functions, {{"flag", fixed_point::flag}, {"sine", code.sine}});
    add_c_names(file, model);
    if (model.head->classifies()) {
        add_c_classify(file);
    }
}

} // namespace neurite::detail
