#pragma once

// The instructions of a program in 16-bit integers as C, which mirrors graph/fixed_point/machine.hpp. It never divides.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/graph/fixed_point/program.hpp>
#include <neurite/io/c/arrays.hpp>
#include <neurite/io/c/source.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace neurite::detail::c {

namespace fixed_point = graphs::fixed_point;

inline constexpr std::string_view c_fixed_arithmetic =
    R"(/* This stops the build where >> does not round a negative number down. */
typedef char @_shifts_are_arithmetic[((int32_t)-3 >> 1) == -2 ? 1 : -1];

static inline int16_t @_saturate(int32_t x) { return (int16_t)(x < -32767 ? -32767 : x > 32767 ? 32767 : x); }

?curves /* A function of x, which is straight between its points. The top four bits of x choose how close those are. */
?curves static inline int16_t @_curve(long curve, int32_t x) {
?curves     const long block = curve * 16 + (x >> 12) + 8;
?curves     const int bits = @_curve_shifts[block];
?curves     const int32_t within = x & 4095, piece = within >> bits;
?curves     const int16_t* const point = @_curve_points + @_curve_starts[block] + piece;
?curves     return (int16_t)(point[0] + ((((int32_t)point[1] - point[0]) * (within - (piece << bits)) + (1 << bits >> 1)) >> bits));
?curves }
?curves 
)";

inline constexpr std::string_view c_fixed_root = R"(/* The square root, rounded down, a bit at a time. */
static inline int32_t @_root(uint32_t x) {
    uint32_t root = 0, bit;
    for (bit = 0x8000u; bit; bit >>= 1) root |= (root | bit) * (root | bit) <= x ? bit : 0;
    return (int32_t)root;
}

)";

inline constexpr std::string_view c_fixed_fraction = R"(/* 32768 * part / whole, rounded down, a bit at a time. */
static inline int16_t @_fraction(int32_t part, int32_t whole) {
    int32_t result = 0, bit;
    for (bit = 0x4000; bit; bit >>= 1) {
        part += part;
        if (part >= whole) part -= whole, result += bit;
    }
    return (int16_t)result;
}

)";

/// Writes the statements of one instruction, and adds its tables to the file.
struct c_instruction {
    c_source& file;
    const c_arrays& arrays;
    const fixed_point::instruction& step;
    std::size_t index;

    [[nodiscard]] std::string table(std::string_view name, const char* type,
                                    const fixed_point::integers& numbers) const {
        return file.table(text(name, "_", index), type, numbers);
    }

    /// `terms` adds to `sum`, from the unit's weights `w`.
    [[nodiscard]] std::string summed(const fixed_point::sums& all, const std::string& terms) const {
        fixed_point::integer bound = 0;
        for (std::size_t j = 0; j < all.units(); ++j) {
            bound = std::max<fixed_point::integer>(bound, all.bound(j));
        }
        return file.filled(R"(    for (j = 0; j < {units}; ++j) { /* Whatever the inputs, |sum| <= {bound}. */
        const int16_t* const w = {weights} + j * {count};
        int32_t sum = {biases}[j];
{terms}        {out}[j] = @_saturate(sum >> {shifts}[j]);
    }
)",
                           {{"bound", bound},
                            {"weights", table("weights", "int16_t", all.weights)},
                            {"biases", table("biases", "int32_t", all.biases)},
                            {"shifts", table("shifts", "uint8_t", all.shifts)},
                            {"count", all.terms()},
                            {"terms", terms}});
    }

    static std::string guarded(const fixed_point::sums& all, const std::string& product) {
        return all.guard == 0 ? product : text("(", product, ") >> ", all.guard);
    }

    std::string operator()(const fixed_point::dense& layer) const {
        return summed(layer, file.filled("        for (i = 0; i < {inputs}; ++i) sum += " +
                                         guarded(layer, "(int32_t)w[i] * {in}[i]") + ";\n"));
    }

    std::string operator()(const fixed_point::mix& layer) const {
        std::string terms;
        for (std::size_t k = 0; k < step.from.size(); ++k) {
            terms += "        sum += " + guarded(layer, text("(int32_t)w[", k, "] * ", arrays[step.from[k]], "[j]"));
            terms += ";\n";
        }
        return summed(layer, terms);
    }

    std::string operator()(const fixed_point::pieces& layer) const {
        const std::string product = "w[left[i]] * (32768 - part[i]) + w[left[i] + (part[i] > 0)] * part[i]";
        const std::string sums = summed(
            layer, file.filled("        for (i = 0; i < {inputs}; ++i) sum += " + guarded(layer, product) + ";\n"));
        return file.filled(R"(    { /* piecewise linear */
    int32_t left[{inputs}], part[{inputs}];
    for (i = 0; i < {inputs}; ++i) {
        const int32_t x = {in}[i];
        int32_t k = {starts}[i];
        while (k + 1 < {starts}[i + 1] && x >= {knots}[k + 1]) ++k;
        left[i] = k;
        part[i] = x > {knots}[k] ? ((x - {knots}[k]) * {reciprocals}[k]) >> 16 : 0;
    }
{sums}    }
)",
                           {{"starts", file.table(text("starts_", index), layer.starts)},
                            {"knots", table("knots", "int16_t", layer.knots)},
                            {"reciprocals", table("reciprocals", "int32_t", layer.reciprocals)},
                            {"sums", sums}});
    }

    std::string operator()(const fixed_point::distances& layer) const {
        file.add_once("root", c_fixed_root);
        return file.filled(R"(    for (j = 0; j < {units}; ++j) { /* distances, whose squares saturate */
        const int16_t* const c = {centres} + j * {inputs};
        uint32_t sum = 0;
        for (i = 0; i < {inputs}; ++i) {
            const uint32_t gap = (uint32_t)((int32_t){in}[i] - c[i]), square = gap * gap;
            sum = square > 0xffffffffu - sum ? 0xffffffffu : sum + square;
        }
        {out}[j] = @_saturate((@_root(sum) * {multipliers}[j]) >> {shifts}[j]);
    }
)",
                           {{"centres", table("centres", "int16_t", layer.centres)},
                            {"multipliers", table("multipliers", "int16_t", layer.multipliers)},
                            {"shifts", table("shifts", "uint8_t", layer.shifts)}});
    }

    std::string operator()(const fixed_point::lookup& f) const {
        return file.filled("    for (j = 0; j < {units}; ++j) {out}[j] = @_curve({curve}, {in}[j]);\n",
                           {{"curve", f.curve}});
    }

    std::string operator()(const fixed_point::softmax& f) const {
        file.add_once("fraction", c_fixed_fraction);
        return file.filled(R"(    { /* softmax */
        int32_t top = {in}[0], total = 0;
        for (j = 0; j < {units}; ++j) top = {in}[j] > top ? {in}[j] : top;
        for (j = 0; j < {units}; ++j) total += {out}[j] = @_curve({curve}, @_saturate({in}[j] - top));
        for (j = 0; j < {units}; ++j) {out}[j] = @_fraction({out}[j], total);
    }
)",
                           {{"curve", f.curve}});
    }

    std::string operator()(const fixed_point::extreme& f) const {
        std::vector<std::string> others;
        for (std::size_t k = 1; k < step.from.size(); ++k) {
            others.push_back(arrays[step.from[k]]);
        }
        if (!f.limits.empty()) {
            others.push_back(table("limits", "int16_t", f.limits));
        }
        std::string out = file.filled("    for (j = 0; j < {units}; ++j) {\n        int16_t z = {in}[j];\n");
        for (const std::string& other : others) {
            out += text("        if (", other, "[j] ", f.greatest ? ">" : "<", " z) z = ", other, "[j];\n");
        }
        return out + file.filled("        {out}[j] = z;\n    }\n");
    }

    std::string operator()(const fixed_point::product& /*product*/) const {
        return file.filled(
            "    for (j = 0; j < {units}; ++j) {out}[j] = @_saturate(((int32_t){in}[j] * {other}[j] + 16384) >> 15);\n",
            {{"other", arrays[step.from[1]]}});
    }

    std::string operator()(const fixed_point::gather& picks) const {
        return file.filled(R"(    for (j = 0; j < {units}; ++j) { /* gather */
        const int16_t* const from[] = {{values}};
        {out}[j] = from[{sources}[j]][{places}[j]];
    }
)",
                           {{"values", arrays.listed(step.from)},
                            {"sources", file.table(text("sources_", index), picks.sources)},
                            {"places", file.table(text("places_", index), picks.places)}});
    }

    std::string operator()(const fixed_point::normalise& f) const {
        file.add_once("root", c_fixed_root);
        file.add_once("fraction", c_fixed_fraction);
        return file.filled(R"(    { /* layer normalisation */
        uint32_t sum = {floor}u;
        int32_t length;
        for (j = 0; j < {units}; ++j) sum += (uint32_t)((int32_t){in}[j] * {in}[j]) >> 2 * {shift};
        length = (@_root(sum) << {shift}) + (1 << {shift} >> 1);
        for (j = 0; j < {units}; ++j) {out}[j] = (int16_t)({in}[j] < 0 ? -@_fraction(-{in}[j], length) : @_fraction({in}[j], length));
    }
)",
                           {{"floor", f.floor}, {"shift", f.shift}});
    }
};

/// Defines `@_saturate` and `@_curve`.
NEURITE_COLD inline void add_c_curves(c_source& file, const std::vector<fixed_point::curve>& curves) {
    fixed_point::curve all;
    for (const fixed_point::curve& each : curves) {
        for (const fixed_point::integer start : each.starts) {
            all.starts.push_back(start + std::ssize(all.points));
        }
        all.shifts.insert(all.shifts.end(), each.shifts.begin(), each.shifts.end());
        all.points.insert(all.points.end(), each.points.begin(), each.points.end());
    }
    if (!curves.empty()) {
        file.table("curve_starts", all.starts);
        file.table("curve_shifts", all.shifts);
        file.table("curve_points", "int16_t", all.points);
    }
    file.add(c_fixed_arithmetic, {{"curves", !curves.empty()}});
}

/// Defines `@_network(input, output)`, for an input of `inputs` elements.
NEURITE_COLD inline void add_c_instructions(c_source& file, const std::vector<fixed_point::instruction>& all,
                                            std::size_t inputs) {
    std::vector<c_step> steps;
    for (const fixed_point::instruction& step : all) {
        const bool by_element = std::holds_alternative<fixed_point::mix>(step.what) ||
                                std::holds_alternative<fixed_point::lookup>(step.what) ||
                                std::holds_alternative<fixed_point::extreme>(step.what) ||
                                std::holds_alternative<fixed_point::normalise>(step.what) ||
                                std::holds_alternative<fixed_point::softmax>(step.what);
        steps.push_back({step.from, step.width, by_element});
    }
    const c_arrays arrays{steps};
    std::string body;
    for (std::size_t k = 0; k < all.size(); ++k) {
        const std::size_t source = all[k].from.front();
        file.define({{"in", arrays[source]},
                     {"out", arrays[k + 1]},
                     {"inputs", source == 0 ? inputs : all[source - 1].width},
                     {"units", all[k].width}});
        body += std::visit(c_instruction{file, arrays, all[k], k}, all[k].what);
    }
    file.add(R"(static inline void @_network(const int16_t* input, int16_t* output) {
{arrays}    long i = 0, j;
{body}    (void)i;
}

)",
             {{"arrays", arrays.declarations("int16_t")}, {"body", body}});
}

} // namespace neurite::detail::c
