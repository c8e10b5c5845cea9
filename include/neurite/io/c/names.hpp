#pragma once

// What a model's header has in every precision: its names, the layout of its columns, and its gaps.

#include <neurite/base/compiler.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/io/c/source.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::c {

inline constexpr std::string_view c_gaps =
    R"(/* These go by the bits, which -ffast-math leaves alone. */
static inline {bits} @_bits({real} x) {
    volatile union { {real} real; {bits} bits; } seen;
!float     seen.bits = 0;
    seen.real = x;
    return seen.bits;
}

static inline {real} @_nan(void) {
    volatile union { {real} real; {bits} bits; } made;
    made.bits = {exponent} | {exponent} >> 1;
    return made.real;
}

static inline int @_is_finite({real} x) { return (@_bits(x) & {exponent}) != {exponent}; }

/* Whether a value of input k is NaN, or a code for missing. */
static inline int @_is_gap(long k, {real} x) {
!codes     (void)k;
?codes     long i;
?codes     for (i = @_first_missing_code[k]; @_is_finite(x) && i < @_first_missing_code[k + 1]; ++i) {
?codes         if (x >= @_missing_code[i] && x <= @_missing_code[i]) return 1;
?codes     }
    return !@_is_finite(x) && (@_bits(x) & ({exponent} - 1) & ~{exponent}) != 0;
}

)";

NEURITE_COLD inline bool any_column(const graphs::encoding& columns, bool (*test)(const input_column&)) {
    return std::any_of(columns.begin(), columns.end(), test);
}

/// Adds a table of one truth for each column.
NEURITE_COLD inline void add_c_flags(c_source& file, std::string_view name, const graphs::encoding& columns,
                                     bool input_column::* flag) {
    std::vector<std::int64_t> all;
    for (const input_column& each : columns) {
        all.push_back(each.*flag ? 1 : 0);
    }
    file.table(name, all);
}

/// The columns' lists end to end. It adds the table first_NAME, by which column k has items first[k] to first[k + 1].
NEURITE_COLD inline std::vector<double> joined_lists(c_source& file, std::string_view name,
                                                     const graphs::encoding& columns,
                                                     std::vector<double> input_column::* list) {
    std::vector<double> all;
    std::vector<std::int64_t> starts{0};
    for (const input_column& each : columns) {
        all.insert(all.end(), (each.*list).begin(), (each.*list).end());
        starts.push_back(static_cast<std::int64_t>(all.size()));
    }
    file.table(text("first_", name), starts);
    return all;
}

/// Defines the keys by which patterns leave out what no column needs, and the tables of what each column accepts.
NEURITE_COLD inline void add_c_column_kinds(c_source& file, const graphs::encoding& columns) {
    using column = input_column;
    file.define(
        {{"categories", any_column(columns, [](const column& c) { return c.categorical(); })},
         {"codes", any_column(columns, [](const column& c) { return !c.missing_codes.empty(); })},
         {"gaps", any_column(columns, [](const column& c) { return c.optional || !c.missing_codes.empty(); })}});
    file.define({{"gap", std::string{file.has("gaps") ? "gap" : "0"}}});
    if (file.has("gaps") || file.has("categories")) {
        add_c_flags(file, "optional", columns, &column::optional);
    }
    if (file.has("categories")) {
        joined_lists(file, "category", columns, &column::shares);
        file.add(
            "/* How many categories input k has. */\n"
            "static inline long @_categories(long k) { return @_first_category[k + 1] - @_first_category[k]; }\n\n");
    }
}

/// Defines `@_nan`, `@_is_finite` and `@_is_gap`.
NEURITE_COLD inline void add_c_gaps(c_source& file, const graphs::encoding& columns, scalar_type raw) {
    if (file.has("codes")) {
        file.table("missing_code", raw, joined_lists(file, "missing_code", columns, &input_column::missing_codes));
    }
    const bool single = raw == scalar_type::float32;
    if (!single) {
        file.add("/* The bits of a double's exponent. On some small chips a double is a float. */\n"
                 "static inline uint64_t @_exponent(void) { return sizeof(double) == 4 ? 0x7f800000u : (uint64_t)0x7ff "
                 "<< 52; }\n\n");
    }
    file.add(c_gaps, {{"float", single},
                      {"real", c_type(raw)},
                      {"bits", single ? "uint32_t" : "uint64_t"},
                      {"exponent", single ? "0x7f800000u" : "@_exponent()"}});
}

/// The braces and items of an array within a function.
NEURITE_COLD inline std::string c_local_list(const std::vector<std::string>& items) {
    return replaced(c_list(items), "\n", "\n    ");
}

/// Defines `@_input_name` and `@_output_name`.
NEURITE_COLD inline void add_c_names(c_source& file, const graph_definition& model) {
    std::vector<std::string> inputs;
    for (const input_column& each : model.columns) {
        inputs.push_back(c_string(each.name));
    }
    std::vector<std::string> outputs = model.head->output_names();
    std::transform(outputs.begin(), outputs.end(), outputs.begin(), c_string);
    file.add(R"(static inline const char* @_input_name(long k) {
    static const char* const all[] = {input_names};
    return all[k];
}

static inline const char* @_output_name(long j) {
    static const char* const all[] = {output_names};
    return all[j];
}

)",
             {{"input_names", c_local_list(inputs)}, {"output_names", c_local_list(outputs)}});
}

/// Defines `@_classify`, after `@_predict`.
NEURITE_COLD inline void add_c_classify(c_source& file) {
    file.add(R"(/* The output of the likeliest class, or -1 if that would be a guess. */
static inline long @_classify(const {raw}* x) {
    {raw} y[@_outputs];
    long j, best = 0;
    if (!@_predict(x, y)) return -1;
    for (j = 1; j < @_outputs; ++j) best = y[j] > y[best] ? j : best;
    return best;
}

)");
}

} // namespace neurite::detail::c
