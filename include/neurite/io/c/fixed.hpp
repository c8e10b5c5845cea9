#pragma once

// The columns, the head and the public functions of a program in 16-bit integers, as C.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/fixed_point/program.hpp>
#include <neurite/io/c/categories.hpp>
#include <neurite/io/c/fixed_network.hpp>
#include <neurite/io/c/loops.hpp>
#include <neurite/io/c/names.hpp>
#include <neurite/io/c/source.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace neurite::detail::c {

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
    long i;
    {loops}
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

/// Writes one encoder into the loop of its kind.
struct c_fixed_encoder {
    c_loops& loops;
    fixed_point::integers& shares;
    const fixed_point::encoding_step& step;

    void add(const std::string& kind, const std::string& pattern, std::vector<c_parameter> parameters = {}) const {
        parameters.emplace_back("column", step.column);
        parameters.emplace_back("place", step.place);
        loops.add(kind,
                  "        const int16_t q = x[{column}];\n        if (!@_accepts({column}, q)) return 0;\n" + pattern,
                  parameters);
    }

    void operator()(const fixed_point::number& number) const {
        const bool limited = number.least > -fixed_point::largest || number.greatest < fixed_point::largest;
        std::string value = limited ? "q < {least} ? {least} : q > {most} ? {most} : q" : "q";
        value = number.curve ? "@_curve({curve}, " + value + ")" : value;
        add(text(limited ? "clamped_" : "", number.curve ? "skewed" : "number"),
            text("?gaps         in[{place}] = (int16_t)(q == @_missing ? {typical} : ", value, ");\n",
                 "!gaps         in[{place}] = (int16_t)(", value, ");\n"),
            {{"least", "int16_t", text(number.least)},
             {"most", "int16_t", text(number.greatest)},
             {"typical", "int16_t", text(number.typical)},
             {"curve", number.curve.value_or(0)}});
    }

    void operator()(const fixed_point::cycle& cycle) const {
        add("cycle",
            R"(        const uint32_t phase = {start} + (uint32_t)(int32_t)q * {rate}; /* A turn is 2^32, so it wraps as it should. */
        in[{place}] = (int16_t)(q == @_missing ? 0 : @_curve({curve}, (int32_t)(phase >> 16) - 32768));
        in[{place} + 1] = (int16_t)(q == @_missing ? 0 : @_curve({curve}, (int32_t)((phase + 0x40000000u) >> 16) - 32768));
)",
            {{"start", "uint32_t", text(cycle.start, "u")},
             {"rate", "uint32_t", text(cycle.rate, "u")},
             {"curve", cycle.curve}});
    }

    void operator()(const fixed_point::one_hot& codes) const {
        add("one_hot", R"(        long n;
?gaps         const int gap = q == @_missing;
        for (n = 0; n < {count}; ++n) in[{place} + n] = (int16_t)({gap} ? 0 : (n == q ? {flag} : 0) - @_share[{first} + n]);
)",
            {{"count", codes.shares.size()}, {"first", shares.size()}});
        shares.insert(shares.end(), codes.shares.begin(), codes.shares.end());
    }

    void operator()(const fixed_point::gap& /*gap*/) const {
        add("gap", "        in[{place}] = (int16_t)(q == @_missing ? {flag} : 0);\n");
    }
};

/// The loops of `@_encode`. It adds their tables to the file.
NEURITE_COLD inline std::string c_encoding_loops(c_source& file, const std::vector<fixed_point::encoding_step>& steps) {
    c_loops loops;
    fixed_point::integers shares;
    for (const fixed_point::encoding_step& step : steps) {
        std::visit(c_fixed_encoder{loops, shares, step}, step.what);
    }
    if (!shares.empty()) {
        file.table("share", "int16_t", shares);
    }
    file.define({{"flag", fixed_point::flag}});
    return std::string{trimmed(loops.written(file))};
}

/// Adds the tables NAME_origin and NAME_step.
NEURITE_COLD inline void add_c_scales(c_source& file, const std::string& name,
                                      const std::vector<fixed_point::scale>& scales) {
    std::vector<double> origins;
    std::vector<double> steps;
    for (const fixed_point::scale& each : scales) {
        origins.push_back(each.origin);
        steps.push_back(each.step);
    }
    file.table(name + "_origin", scalar_type::float64, origins);
    file.table(name + "_step", scalar_type::float64, steps);
}

NEURITE_COLD inline void add_c_inputs(c_source& file, const std::vector<fixed_point::input>& inputs,
                                      const graphs::encoding& columns) {
    std::vector<fixed_point::scale> scales;
    std::vector<double> pivots;
    std::vector<double> bends;
    fixed_point::integers low;
    fixed_point::integers high;
    for (const fixed_point::input& each : inputs) {
        const input_column& column = columns[scales.size()];
        low.push_back(each.nearest(column, column.low));
        high.push_back(each.nearest(column, column.high));
        pivots.push_back(column.pivot);
        bends.push_back(each.comes_transformed ? column.bend : 0);
        scales.push_back(each.raw);
    }
    add_c_scales(file, "input", scales);
    file.table("low", "int16_t", low);
    file.table("high", "int16_t", high);
    file.define({{"long_tails", *std::max_element(bends.begin(), bends.end()) > 0}});
    if (file.has("long_tails")) {
        file.uses_libm(true);
        file.table("pivot", scalar_type::float64, pivots);
        file.table("bend", scalar_type::float64, bends);
    }
}

NEURITE_COLD inline void add_c_outputs(c_source& file, const std::vector<fixed_point::output>& outputs) {
    std::vector<fixed_point::scale> scales;
    fixed_point::integers least;
    fixed_point::integers most;
    bool bounded = false;
    for (const fixed_point::output& each : outputs) {
        scales.push_back(each.raw);
        least.push_back(each.low);
        most.push_back(each.high);
        bounded = bounded || each.low > -fixed_point::largest || each.high < fixed_point::largest;
    }
    add_c_scales(file, "output", scales);
    file.define({{"bounded", bounded}});
    if (bounded) {
        file.table("least", "int16_t", least);
        file.table("most", "int16_t", most);
    }
}

/// The lines of a header's comment that say what each integer stands for.
NEURITE_COLD inline std::string c_scale_lines(const fixed_point::program& code, const graph_definition& model) {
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
NEURITE_COLD inline void add_c_fixed_model(c_source& file, const fixed_point::program& code,
                                           const graph_definition& model) {
    file.add("enum { @_missing = -32767 - 1 };\n\n");
    add_c_curves(file, code.curves);
    add_c_instructions(file, code.instructions, model.inputs);
    add_c_column_kinds(file, model.columns);
    add_c_gaps(file, model.columns, scalar_type::float64);
    add_c_inputs(file, code.inputs, model.columns);
    add_c_outputs(file, code.outputs);
    file.define({{"absent", std::string{"(int16_t)@_missing"}}});
    file.add(c_fixed_functions, {{"loops", c_encoding_loops(file, code.encoders)}});
    add_c_names(file, model);
    add_c_codes(file, model.columns);
    if (model.head->classifies()) {
        add_c_classify(file);
    }
}

} // namespace neurite::detail::c
