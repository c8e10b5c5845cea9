#pragma once

// The public functions of a dynamic model's header, between raw values and its members. They follow `model_stepper`. A
// model of the user's own is one member, on signals that need no scaling.

#include <neurite/base/error.hpp>
#include <neurite/base/file.hpp>
#include <neurite/io/c/math.hpp>
#include <neurite/io/c/names.hpp>
#include <neurite/io/c/series.hpp>
#include <neurite/io/c/series_member.hpp>
#include <neurite/io/c/source.hpp>
#include <neurite/series/model_stepper.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite {
namespace detail::c {

inline constexpr std::string_view c_series_usage =
    "   Keep a @_state, and call @_reset on it. Then at each step call @_observe(&state, u, measured, y) if the\n"
    "   outputs were measured, and else @_step(&state, u, y). Both put the predicted outputs in y and return 0. They\n"
    "   return 1 and change nothing if an input is not a value that it can take, such as NaN, or if a measurement is\n"
    "   infinite. A measurement that is NaN counts as missing. With no inputs, u may be null.";

inline constexpr std::string_view c_series_slope =
    R"(/* Adds a term of the members' [a b; c d], by the state or the signals, to the four matrices in raw units. */
static inline void @_add_slope(@_real* const* matrices, long row, long column, @_real slope) {
    const int of_output = row >= @_states;
    if (of_output) row -= @_states;
    else slope *= {state_units}[row];
    if (column < @_states) matrices[2 * of_output][row * @_states + column] += slope / {state_units}[column];
    else matrices[2 * of_output + 1][row * @_inputs + {signal_columns}[column - @_states]] += slope * {signal_slopes}[column - @_states];
}

)";

inline constexpr std::string_view c_series_steps = R"(typedef struct {
{fields}} @_state;

static inline void @_reset(@_state* state) {
{resets}}

/* Returns 1 if an input is not a value that it can take. */
static inline int @_scale_inputs(const @_real* u, @_real* signals) {
    long k;
    for (k = 0; k < @_inputs; ++k)
        if (!@_is_finite(u[k]) || @_is_gap(k, u[k])) return 1;
{input_lines}    (void)signals;
    return 0;
}

static inline int @_observe(@_state* state, const @_real* u, const @_real* measured, @_real* y) {
    @_real signals[{signal_count} + 1] = {0}, scaled[@_outputs] = {0}, mean[@_outputs] = {0};
    int known[@_outputs] = {0};
    long k;
    if (@_scale_inputs(u, signals)) return 1;
    for (k = 0; k < @_outputs && measured; ++k) {
        known[k] = !@_is_gap(@_inputs + k, measured[k]);
        if (known[k] && !@_is_finite(measured[k])) return 1;
    }
{scalings}{advances}{predictions}    return 0;
}

static inline int @_step(@_state* state, const @_real* u, @_real* y) { return @_observe(state, u, 0, y); }

/* The state as @_states numbers, like a simulator's. */
static inline void @_get_state(const @_state* state, @_real* x) {
    long k;
{gets}}

/* Returns 1 and changes nothing if a number is not finite. */
static inline int @_set_state(@_state* state, const @_real* x) {
    long k;
    for (k = 0; k < @_states; ++k)
        if (!@_is_finite(x[k])) return 1;
{sets}    return 0;
}

?end /* Sets the state to that at the end of the rows that the model learned from. */
?end static inline void @_resume(@_state* state) {
?end     long k;
?end     @_reset(state);
?end {resumes}}

)";

inline constexpr std::string_view c_series_linearise =
    R"(/* For small changes about the state and u, the next state is a x + b u and the outputs are c x + d u. The matrices are
   stored by rows. It takes no step, and returns what @_step would. */
static inline int @_linearise(const @_state* state, const @_real* u, @_real* a, @_real* b, @_real* c, @_real* d) {
    @_real signals[{signal_count} + 1] = {0}, mean[@_outputs] = {0}, *matrices[4];
    long j, k;
    if (@_scale_inputs(u, signals)) return 1;
    matrices[0] = a, matrices[1] = b, matrices[2] = c, matrices[3] = d;
    for (k = 0; k < 4; ++k)
        for (j = (long)(k < 2 ? (int)@_states : (int)@_outputs) * (k % 2 ? (int)@_inputs : (int)@_states); j > 0; --j) matrices[k][j - 1] = 0;
{linearisations}{output_slopes}    for (k = 0; k < @_outputs; ++k) {
        for (j = 0; j < @_states; ++j) c[k * @_states + j] *= mean[k];
        for (j = 0; j < @_inputs; ++j) d[k * @_inputs + j] *= mean[k];
    }
    return 0;
}

)";

/// It follows `target_signal`.
inline constexpr std::string_view c_series_target = R"(static inline @_real @_scaled_{k}(@_real raw) {
?curve     @_real curved = raw < {least} ? {least} : raw;
?knee     curved = curved > {knee} ? {knee} : curved;
?curve     raw = {curve}(curved)
?knee           + (raw > curved ? (raw - curved) / {knee_slope} : 0)
?curve         ;
    return (raw - {mean}) / {spread};
}

/* The prediction, or its derivative. */
static inline @_real @_raw_{k}(@_real scaled, int derivative) {
    const @_real value = {mean} + {spread} * scaled;
!curve ?floor     if (value < 0) return 0;
!curve     return derivative ? {spread} : value;
?curve !knee     const @_real curved = value;
?knee     const @_real curved = value > {curve_knee} ? {curve_knee} : value;
?curve     const @_real slope = {curve_slope};
?curve     return {smearing} * (derivative ? {spread} * slope : {on_curve} + (value - curved) * slope);
}

)";

class c_series {
public:
    c_series(const series::series_columns& columns, const std::filesystem::path& path, const export_options& options,
             scalar_type full)
        : m_columns{columns}, m_scalar{options.precision == precision::single ? scalar_type::float32 : full},
          m_file{c_prefix(path, options.name)} {
        require(options.precision != precision::fixed,
                "a dynamic model feeds its rounding back, so it is not exported in integers: export it in float");
        m_file.uses_libm(options.precision == precision::full);
        m_file.define({{"single", options.precision == precision::single}, {"jacobian", options.jacobian}});
    }

    /// `end` is the scaled state that NAME_resume gives.
    std::string header(const std::vector<system_definition>& members, const std::vector<series::state_scale>& scales,
                       const std::optional<std::vector<double>>& end, const std::string& comment) && {
        m_file.add(
            "typedef {real} @_real;\n\nenum { @_inputs = {inputs}, @_outputs = {outputs}, @_states = {states} };\n\n",
            {{"real", c_type(m_scalar)},
             {"inputs", m_columns.inputs.size()},
             {"outputs", m_columns.targets.size()},
             {"states", scales.size()}});
        add_gap_tests();
        std::vector<double> origins;
        std::vector<double> units;
        for (const series::state_scale& each : scales) {
            origins.push_back(each.origin);
            units.push_back(each.unit);
        }
        m_file.define({{"state_origins", m_file.table("state_origins", m_scalar, origins)},
                       {"state_units", m_file.table("state_units", m_scalar, units)},
                       {"end", end ? m_file.table("end", m_scalar, *end) : ""}});
        add_inputs();
        add_targets();
        add_members(members);
        m_file.add(c_series_steps);
        m_file.add(m_file.has("jacobian") ? c_series_linearise : "");
        return m_file.finish(comment);
    }

private:
    [[nodiscard]] std::string number(double x) const { return "(" + c_number(x, m_scalar) + ")"; }

    /// The targets are numbered after the inputs.
    void add_gap_tests() {
        graphs::encoding all = m_columns.inputs;
        for (const series::target_signal& each : m_columns.targets) {
            all.push_back({.name = each.name, .missing_codes = each.missing_codes});
        }
        m_file.define({{"codes", std::ranges::any_of(
                                     all, [](const input_column& each) { return !each.missing_codes.empty(); })}});
        add_c_gaps(m_file, all, m_scalar);
    }

    void add_inputs() {
        std::string lines;
        std::vector<std::int64_t> columns;
        std::vector<double> slopes;
        for (const series::input_signal& each : m_columns.signals) {
            m_file.define({{"j", columns.size()},
                           {"k", each.column},
                           {"mean", number(each.mean)},
                           {"spread", number(each.spread)},
                           {"last", m_columns.inputs[each.column].codes() - 1},
                           {"category", each.category ? text(*each.category) : ""}});
            lines += m_file.filled(
                "!category     signals[{j}] = (u[{k}] - {mean}) / {spread};\n"
                "?category     if (u[{k}] < 0 || u[{k}] > {last} || u[{k}] > (@_real)(long)u[{k}]) return 1;\n"
                "?category     signals[{j}] = ((@_real)((long)u[{k}] == {category}) - {mean}) / {spread};\n");
            columns.push_back(static_cast<std::int64_t>(each.column));
            slopes.push_back(each.category ? 0 : 1 / each.spread);
        }
        m_file.define({{"input_lines", lines}, {"signal_count", columns.size()}});
        if (m_file.has("jacobian")) {
            m_file.add(c_series_slope, {{"signal_columns", m_file.table("signal_columns", columns)},
                                        {"signal_slopes", m_file.table("signal_slopes", m_scalar, slopes)}});
        }
    }

    void add_targets() {
        std::string scalings;
        std::string predictions;
        std::string slopes;
        for (std::size_t k = 0; k < m_columns.targets.size(); ++k) {
            const series::target_signal& each = m_columns.targets[k];
            const bool logarithm = each.transform == series::series_transform::logarithm;
            const bool curved = each.transform != series::series_transform::none;
            const double knee = each.knee.value_or(1);
            m_file.define({{"k", k},
                           {"mean", number(each.mean)},
                           {"spread", number(each.spread)},
                           {"least", number(curved ? each.least : 0)},
                           {"smearing", number(each.smearing)},
                           {"floor", each.non_negative},
                           {"curve", !curved     ? ""
                                     : logarithm ? "log$"
                                                 : "sqrt$"},
                           {"knee", curved && each.knee ? number(knee) : ""},
                           {"curve_knee", number(each.transformed(knee))},
                           {"knee_slope", number(logarithm ? knee : 2 * std::sqrt(knee))},
                           {"curve_slope", logarithm ? "exp$(curved)" : "curved < 0 ? 0 : 2 * curved"},
                           {"on_curve", logarithm ? "slope" : "slope * slope / 4"}});
            m_file.add(with_math(m_file, m_file.filled(c_series_target), m_scalar));
            scalings += m_file.filled("    if (known[{k}]) scaled[{k}] = @_scaled_{k}(measured[{k}]);\n");
            predictions += m_file.filled("    y[{k}] = @_raw_{k}(mean[{k}], 0);\n");
            slopes += m_file.filled("    mean[{k}] = @_raw_{k}(mean[{k}], 1);\n");
        }
        m_file.define({{"scalings", scalings}, {"predictions", predictions}, {"output_slopes", slopes}});
    }

    void add_members(const std::vector<system_definition>& members) {
        const std::vector<std::pair<std::string_view, std::string_view>> patterns{
            {"fields", "    @_{m}_state {m};\n"},
            {"resets", "    @_{m}_reset(&state->{m});\n"},
            {"advances", "    @_{m}_advance(&state->{m}, signals, scaled + {first_output}, measured ? known + "
                         "{first_output} : 0, mean + {first_output});\n"},
            {"gets", "    for (k = 0; k < {state_size}; ++k) x[{first_state} + k] = {state_origins}[{first_state} + k] "
                     "+ {state_units}[{first_state} + k] * state->{m}.past[k];\n"},
            {"sets", "    @_{m}_set_state(&state->{m}, x + {first_state}, {state_origins} + {first_state}, "
                     "{state_units} + {first_state});\n"},
            {"resumes", "    for (k = 0; k < {state_size}; ++k) state->{m}.past[k] = {end}[{first_state} + k];\n    "
                        "state->{m}.steps = {settled};\n"},
            {"linearisations", "    @_{m}_linearise(&state->{m}, signals, mean + {first_output}, matrices);\n"}};
        std::vector<std::string> lines(patterns.size());
        std::size_t first_state = 0;
        for (std::size_t k = 0; k < members.size(); ++k) {
            m_file.define({{"first_state", first_state}});
            c_series_member{m_file, members[k], text("member_", k), m_scalar}.write();
            for (std::size_t j = 0; j < patterns.size(); ++j) {
                lines[j] += m_file.filled(patterns[j].second);
            }
            first_state += members[k].state_size();
        }
        for (std::size_t j = 0; j < patterns.size(); ++j) {
            m_file.define({{patterns[j].first, lines[j]}});
        }
    }

    const series::series_columns& m_columns;
    scalar_type m_scalar;
    c_source m_file;
};

NEURITE_API void export_system(const system_definition& model, const std::filesystem::path& path,
                               const export_options& options) {
    series::series_columns plain;
    plain.targets.resize(model.wires.outputs);
    plain.inputs.resize(model.wires.inputs);
    for (std::size_t k = 0; k < model.wires.inputs; ++k) {
        plain.signals.push_back({.column = k});
    }
    replace_file(path, c_series{plain, path, options, model.network.scalar}.header(
                           {model}, std::vector<series::state_scale>(model.state_size()), std::nullopt,
                           text("A dynamic model, exported by neurite.\n", c_series_usage)));
}

/// Says what each input and output is.
inline std::string c_series_comment(const series::series_columns& columns) {
    std::string comment = text("A dynamic model, exported by neurite.\n", c_series_usage);
    for (std::size_t k = 0; k < columns.inputs.size(); ++k) {
        const input_column& each = columns.inputs[k];
        comment += text("\n   u[", k, "] is ", c_string(each.name));
        if (std::ranges::any_of(columns.signals, [&](const series::input_signal& signal) {
                return signal.column == k && signal.presence;
            })) {
            comment += ": 1 where it has a value, and else 0";
            continue;
        }
        for (std::size_t code = 0; code < each.codes(); ++code) {
            comment += text(code == 0 ? ": " : ", ", code, " for ",
                            code < each.categories.size() ? c_string(each.categories[code]) : "any other");
        }
    }
    for (std::size_t k = 0; k < columns.targets.size(); ++k) {
        comment += text("\n   y[", k, "] is ", c_string(columns.targets[k].name));
    }
    return comment;
}

} // namespace detail::c

NEURITE_API void export_header(const series_model& model, const std::filesystem::path& path,
                               const export_options& options) {
    const detail::series::series_definition& definition = model.definition();
    definition.require_no_explosion();
    std::vector<detail::c::system_definition> members;
    for (const detail::series::series_member& each : definition.members) {
        detail::c::system_definition& member = members.emplace_back(each.system);
        member.weights = each.weights;
        member.first_output = each.first_target;
        if (each.is_linear()) {
            member.network.operations.clear();
        }
    }
    detail::replace_file(path, detail::c::c_series{definition.columns, path, options, scalar_type::float64}.header(
                                   members, detail::series::state_scales(definition), definition.ends.back().state,
                                   detail::c::c_series_comment(definition.columns)));
}

} // namespace neurite
