#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/file.hpp>
#include <neurite/io/c/network.hpp>
#include <neurite/io/c/series.hpp>
#include <neurite/io/c/source.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {
namespace detail {

inline constexpr std::string_view c_system_usage =
    "   Keep a @_state, and call @_reset on it. Then at each step call @_observe(&state, u, measured, y) if the\n"
    "   outputs were measured, and else @_step(&state, u, y). Both put the predicted outputs in y. With no inputs, u "
    "may\n"
    "   be null. A measurement that is NaN counts as missing.";

/// It follows `simulator::advance` line by line.
inline constexpr std::string_view c_system = R"(enum { @_inputs = {u_size}, @_outputs = {y_size} };

typedef struct {
    @_real past[{past} + 1]; /* each signal's, newest first */
    long steps;
} @_state;

static inline void @_reset(@_state* state) {
    long k;
    for (k = 0; k <= {past}; ++k) state->past[k] = 0;
    state->steps = 0;
}

static inline void @_observe(@_state* state, const @_real* u, const @_real* measured, @_real* y) {
    @_real now[{channels}] = {0}; /* the outputs, the hidden states, the inputs and the errors */
    @_real z[{taps}], *const past = state->past;
    long j, k;
    for (k = 0; k < @_inputs; ++k) now[{computed} + k] = u[k];
    if (state->steps == 0) { /* as if these values had always held */
        for (k = 0; k < @_outputs; ++k) now[k] = measured && measured[k] == measured[k] ? measured[k] : 0;
        for (k = 0; k < {channels}; ++k)
            for (j = {starts}[k]; j < {starts}[k + 1]; ++j) past[j] = now[k];
    }
    for (j = 0; j < {taps}; ++j) z[j] = {places}[j] < 0 ? now[-1 - {places}[j]] : past[{places}[j]];
?network     @_network(z, now);
!network     for (k = 0; k < {computed}; ++k) now[k] = 0;
?bypass     for (k = 0; k < {computed}; ++k) {
?bypass         now[k] += {bypass}[{taps}L * {computed} + k];
?bypass         for (j = 0; j < {taps}; ++j) now[k] += {bypass}[j * {computed} + k] * z[j];
?bypass     }
    for (k = 0; k < @_outputs; ++k) {
        const @_real predicted = now[k];
        if (measured && measured[k] == measured[k]) now[k] = measured[k];
        if (state->steps >= {blind}) now[{first_error} + k] = now[k] - predicted;
        y[k] = predicted;
    }
    for (j = {past}; j > 0; --j) past[j] = past[j - 1];
    for (k = 0; k < {channels}; ++k)
        if ({starts}[k] < {starts}[k + 1]) past[{starts}[k]] = now[k];
    if (state->steps <= {blind}) ++state->steps;
}

static inline void @_step(@_state* state, const @_real* u, @_real* y) { @_observe(state, u, 0, y); }

)";

inline constexpr std::string_view c_blend = R"(typedef {real} @_real;

enum { @_inputs = {u_size}, @_outputs = 1 };

typedef struct {
{states}} @_state;

static inline void @_reset(@_state* state) {
{resets}}

/* One step, on the scale that the members learned on. */
static inline {real} @_scaled_step(@_state* state, const {real}* u, const {real}* measured) {
    {real} each, mean = 0;
{steps}    return mean;
}

static inline void @_observe(@_state* state, const {real}* u, const {real}* measured, {real}* y) {
    {real} scaled[@_inputs + 1] = {0}, value = measured ? *measured : 0;
    long k;
    for (k = 0; k < @_inputs; ++k) scaled[k] = (u[k] - {means}[k]) / {spreads}[k];
?transform     value = {transform}(value < {least} ? {least} : value);
    value = (value - {means}[@_inputs]) / {spreads}[@_inputs];
    value = {means}[@_inputs] + {spreads}[@_inputs] * @_scaled_step(state, scaled, measured ? &value : 0);
    *y = {raw};
}

static inline void @_step(@_state* state, const {real}* u, {real}* y) { @_observe(state, u, 0, y); }

/* Sets the state to that at the end of the rows that the model learned from. */
static inline void @_resume(@_state* state) {
    const {real}* row;
    @_reset(state);
    for (row = {latest}; row != {latest} + {latest_size}; row += @_inputs + 1) @_scaled_step(state, row, row + @_inputs);
}

)";

inline void require_exportable(const export_options& options) {
    require(options.precision != precision::fixed,
            "a dynamic model feeds its rounding back, so it is not exported in integers: export it in float");
    require(!options.jacobian, "a dynamic model is exported with no Jacobian; simulator::linearise gives one in C++");
}

inline std::string system_header(const system_definition& model, const std::string& prefix, precision arithmetic,
                                 std::string_view comment) {
    const wiring& wires = model.wires;
    graph_definition network = model.network;
    network.scalar = arithmetic == precision::single ? scalar_type::float32 : network.scalar;
    c_source file{prefix};
    file.uses_libm(arithmetic == precision::full);
    file.define({{"single", arithmetic == precision::single}});
    file.add_once("real", "typedef " + c_type(network.scalar) + " @_real;\n\n");
    if (!network.operations.empty()) {
        add_c_network(file, network);
    }
    std::vector<std::int64_t> starts;
    for (const std::size_t start : wires.starts) {
        starts.push_back(static_cast<std::int64_t>(start));
    }
    std::vector<std::int64_t> places; // In the past, or from -1 downwards among the present values.
    for (const wiring::tap& tap : wires.taps) {
        places.push_back(tap.lag == 0 ? -1 - static_cast<std::int64_t>(tap.channel)
                                      : static_cast<std::int64_t>(wires.place(tap)));
    }
    file.add(c_system, {{"u_size", wires.inputs},
                        {"y_size", wires.outputs},
                        {"past", wires.starts.back()},
                        {"channels", wires.channels()},
                        {"computed", wires.computed()},
                        {"first_error", wires.first_error()},
                        {"taps", wires.taps.size()},
                        {"blind", wires.reach(wires.outputs)},
                        {"starts", file.table("past_starts", "int32_t", starts)},
                        {"places", file.table("tap_places", "int32_t", places)},
                        {"network", !network.operations.empty()},
                        {"bypass", model.bypass.empty() ? "" : file.table("bypass", network.scalar, model.bypass)}});
    return file.finish(comment);
}

NEURITE_API void export_system(const system_definition& model, const std::filesystem::path& path,
                               const export_options& options) {
    require_exportable(options);
    replace_file(path, system_header(model, c_prefix(path, options.name), options.precision,
                                     text("A dynamic model, exported by neurite.\n", c_system_usage)));
}

/// Each member is a whole header of its own within the file, which shares its tables when the file does.
inline void add_c_members(c_source& file, const series_definition& model, const std::string& prefix,
                          precision arithmetic, scalar_type scalar) {
    std::string states;
    std::string resets;
    std::string steps;
    for (std::size_t k = 0; k < model.members.size(); ++k) {
        const series_member& member = model.members[k];
        system_definition system{member.system};
        if (member.is_linear()) {
            system.network.operations.clear();
        }
        file.define({{"member", text("member_", k)}, {"weight", c_number(member.weight, scalar)}});
        file.add(
            R"(#ifdef @_SHARED
#define @_{member}_SHARED
#endif
#ifdef @_IMPLEMENTATION
#define @_{member}_IMPLEMENTATION
#endif
{header}
)",
            {{"header", system_header(system, text(prefix, "_member_", k), arithmetic, "A member of the model.")}});
        states += file.filled("    @_{member}_state {member};\n");
        resets += file.filled("    @_{member}_reset(&state->{member});\n");
        steps +=
            file.filled("    @_{member}_observe(&state->{member}, u, measured, &each), mean += {weight} * each;\n");
    }
    file.define({{"states", states}, {"resets", resets}, {"steps", steps}});
}

} // namespace detail

NEURITE_API void export_header(const series_model& model, const std::filesystem::path& path,
                               const export_options& options) {
    using detail::series_transform;
    using detail::text;
    detail::require_exportable(options);
    const detail::series_definition& definition = model.definition();
    const detail::signal_column& target = definition.columns.target;
    const bool single = options.precision == precision::single;
    const scalar_type scalar = single ? scalar_type::float32 : scalar_type::float64;
    const std::string prefix = detail::c_prefix(path, options.name);
    detail::c_source file{prefix};
    file.uses_libm(!single || target.transform != series_transform::none);
    detail::add_c_members(file, definition, prefix, options.precision, scalar);

    std::string comment =
        text("A dynamic model of ", detail::c_string(target.name), ", exported by neurite.\n", detail::c_system_usage);
    std::vector<double> means;
    std::vector<double> spreads;
    for (const detail::signal_column& each : definition.columns.inputs) {
        comment += text("\n   u[", means.size(), "] is ", detail::c_string(each.name), ".");
        means.push_back(each.mean);
        spreads.push_back(each.spread);
    }
    means.push_back(target.mean);
    spreads.push_back(target.spread);
    const char* const suffix = single ? "f" : "";
    if (target.transform == series_transform::logarithm) {
        file.define({{"transform", text("log", suffix)}, {"raw", text("exp", suffix, "(value)")}});
    } else if (target.transform == series_transform::square_root) {
        file.define({{"transform", text("sqrt", suffix)}, {"raw", std::string{"value < 0 ? 0 : value * value"}}});
    } else {
        file.define({{"raw", std::string{"value"}}});
    }
    const matrix<double>& latest = definition.latest;
    file.add(
        detail::c_blend,
        {{"real", detail::c_type(scalar)},
         {"u_size", definition.columns.inputs.size()},
         {"least", detail::c_number(target.least, scalar)},
         {"means", file.table("means", scalar, means)},
         {"spreads", file.table("spreads", scalar, spreads)},
         {"latest", file.table("latest", scalar, std::vector<double>(latest.data(), latest.data() + latest.size()))},
         {"latest_size", latest.size()}});
    detail::replace_file(path, file.finish(comment));
}

} // namespace neurite
