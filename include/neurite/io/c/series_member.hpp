#pragma once

// One dynamic model in C, on scaled signals. It follows `stepper` and `kalman_run` function by function.

#include <neurite/base/error.hpp>
#include <neurite/io/c/network.hpp>
#include <neurite/io/c/series.hpp>
#include <neurite/io/c/source.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::c {

inline constexpr std::string_view c_member_step = R"(typedef struct {
    @_real past[{past} + 1]; /* each signal's, newest first */
?filter     @_real covariance[{n} * {n}];
    long steps;
} @_{m}_state;

static inline void @_{m}_reset(@_{m}_state* state) {
    long k;
    for (k = 0; k <= {past}; ++k) state->past[k] = 0;
?filter     for (k = 0; k < {n}L * {n}; ++k) state->covariance[k] = {covariance}[k];
    state->steps = 0;
}

/* now has the outputs, the hidden states, the inputs and the errors. This sets the first two, from the regressors z. */
static inline void @_{m}_compute(const @_real* past, @_real* now, @_real* z) {
    long j, k;
    for (j = 0; j < {taps}; ++j) z[j] = {places}[j] < 0 ? now[-1 - {places}[j]] : past[{places}[j]];
?network     @_{m}_network(z, now);
!network     for (k = 0; k < {computed}; ++k) now[k] = 0;
?bypass     for (k = 0; k < {computed}; ++k) {
?bypass         now[k] += {bypass}[{taps}L * {computed} + k];
?bypass         for (j = 0; j < {taps}; ++j) now[k] += {bypass}[j * {computed} + k] * z[j];
?bypass     }
{clamps}    (void)k;
}

)";

inline constexpr std::string_view c_member_slopes =
    R"(/* slopes[j * {computed} + k] is the derivative of what was computed for channel k, by regressor j. */
static inline void @_{m}_slopes(const @_real* z, const @_real* now, @_real* slopes) {
?network     @_real unused[{computed}], d_z[{taps}] = {0};
    long j, k;
    for (j = 0; j < {taps}; ++j, slopes += {computed}) {
        for (k = 0; k < {computed}; ++k) slopes[k] = 0;
?network         if (j < {network_taps}) {
?network             d_z[j] = 1;
?network             @_{m}_tangents(z, unused, d_z, slopes);
?network             d_z[j] = 0;
?network         }
?bypass         for (k = 0; k < {computed}; ++k) slopes[k] += {bypass}[j * {computed} + k];
{flats}    }
    (void)z, (void)now;
}

)";

inline constexpr std::string_view c_member_filter =
    R"(/* A step of the extended Kalman filter, whose vector is the computed channels and then their past. */
static inline void @_{m}_correct(@_{m}_state* state, const @_real* z, @_real* now, const @_real* measured, const int* known) {
    enum { c = {computed}, n = {n}, size = c + n };
    @_real slopes[{taps} * c], joint[size][size], column[size], trace = 0;
    long i, j, k, l;
    @_{m}_slopes(z, now, slopes);
    for (i = 0; i < n; ++i) {
        for (j = 0; j < n; ++j) joint[c + i][c + j] = state->covariance[i * n + j];
        for (k = 0; k < c; ++k) {
            @_real sum = 0;
            for (j = 0; j < {feedback_taps}; ++j) sum += slopes[j * c + k] * state->covariance[i * n + {places}[j]];
            joint[k][c + i] = joint[c + i][k] = sum;
        }
    }
    for (k = 0; k < c; ++k) {
        for (l = 0; l <= k; ++l) {
            @_real sum = k == l ? {process}[k] : 0;
            for (j = 0; j < {network_taps}; ++j) {
                if (j < {feedback_taps}) sum += slopes[j * c + l] * joint[k][c + {places}[j]];
                else if ({lags}[j] > state->steps) sum += slopes[j * c + l] * slopes[j * c + k] * {unseen}[j];
            }
            joint[k][l] = joint[l][k] = sum;
        }
    }
    for (k = 0; k < {outputs}; ++k) {
        const @_real error = measured[k] - now[k], variance = (joint[k][k] > 0 ? joint[k][k] : 0) + {noise}[k];
        if (!known[k]) continue;
        for (i = 0; i < size; ++i) column[i] = joint[k][i];
        for (i = 0; i < size; ++i) {
            const @_real gain = column[i] / variance;
            *(i < c ? now + i : state->past + (i - c)) += gain * error;
            for (j = 0; j < size; ++j) joint[i][j] -= gain * column[j];
        }
    }
    for (i = 0; i < n; ++i) {
        for (j = 0; j < n; ++j)
            state->covariance[i * n + j] = (joint[{sources}[i]][{sources}[j]] + joint[{sources}[j]][{sources}[i]]) / 2;
        trace += state->covariance[i * (n + 1)];
    }
    if (!@_is_finite(trace) || trace < 0 || trace > {most_trace})
        for (k = 0; k < n * n; ++k) state->covariance[k] = {covariance}[k];
}

)";

inline constexpr std::string_view c_member_advance =
    R"(/* Adds its share of the prediction to y. In free run, known is null. */
static inline void @_{m}_advance(@_{m}_state* state, const @_real* u, const @_real* measured, const int* known, @_real* y) {
    @_real now[{channels}] = {0}, z[{taps}], *const past = state->past;
    long j, k;
    for (k = 0; k < {signals}; ++k) now[{computed} + k] = u[k];
    if (state->steps == 0) { /* as if these values had always held */
?filter         for (j = 0; j < {n}; ++j) {
?filter             past[j] = {start}[{signals}L * {n} + j];
?filter             for (k = 0; k < {signals}; ++k) past[j] += {start}[k * {n} + j] * u[k];
?filter         }
        for (k = 0; k < {first_error}; ++k)
            for (j = {starts}[k]; j < {starts}[k + 1]; ++j) {
                if (k >= {computed}) past[j] = now[k];
                else if (k < {outputs} && known && known[k]) past[j] = measured[k];
            }
    }
    @_{m}_compute(past, now, z);
    for (k = 0; k < {outputs}; ++k) y[k] += {weights}[k] * now[k];
?filter     if (known) @_{m}_correct(state, z, now, measured, known);
!filter     for (k = 0; k < {outputs}; ++k) {
!filter         if (!known || !known[k]) continue;
!filter         if (state->steps >= {blind}) now[{first_error} + k] = measured[k] - now[k];
!filter         now[k] = measured[k];
!filter     }
    for (j = {past}; j > 0; --j) past[j] = past[j - 1];
    for (k = 0; k < {channels}; ++k)
        if ({starts}[k] < {starts}[k + 1]) past[{starts}[k]] = now[k];
    if (state->steps < {settled}) ++state->steps;
}

static inline void @_{m}_set_state(@_{m}_state* state, const @_real* x, const @_real* origins, const @_real* units) {
    long k;
    int same = state->steps > 0;
    for (k = 0; k < {state_size}; ++k) {
        const @_real shown = origins[k] + units[k] * state->past[k];
        if (x[k] >= shown && x[k] <= shown) continue;
        state->past[k] = (x[k] - origins[k]) / units[k];
        same = 0;
    }
    if (!same) state->steps = {settled};
}

)";

inline constexpr std::string_view c_member_linearise =
    R"(/* Adds its terms to the matrices, and its share of the prediction to y. */
static inline void @_{m}_linearise(const @_{m}_state* state, const @_real* u, @_real* y, @_real* const* matrices) {
    @_real now[{channels}] = {0}, z[{taps}], slopes[{taps} * {computed}];
    long j, k;
    for (k = 0; k < {signals}; ++k) now[{computed} + k] = u[k];
    @_{m}_compute(state->past, now, z);
    @_{m}_slopes(z, now, slopes);
    for (k = 0; k < {outputs}; ++k) y[k] += {weights}[k] * now[k];
    for (k = 0; k < {state_channels}; ++k) {
        const long newest = {first_state} + {starts}[k], end = {first_state} + {starts}[k + 1];
        for (j = newest + 1; j < end; ++j) @_add_slope(matrices, j, j - 1, 1);
        if (newest < end && k >= {computed} && k < {first_error}) @_add_slope(matrices, newest, @_states + k - {computed}, 1);
        for (j = 0; j < {state_taps} && k < {computed}; ++j) {
            const long column = {places}[j] < 0 ? @_states - 1 - {places}[j] - {computed} : {first_state} + {places}[j];
            const @_real slope = slopes[j * {computed} + k];
            if (newest < end) @_add_slope(matrices, newest, column, slope);
            if (k < {outputs}) @_add_slope(matrices, @_states + {first_output} + k, column, {weights}[k] * slope);
        }
    }
}

)";

/// Writes a member's struct and functions, whose names begin with its own. The file has the keys "m", "first_state" and
/// "jacobian".
class c_series_member {
public:
    c_series_member(c_source& file, const system_definition& model, std::string name, scalar_type scalar)
        : m_file{file}, m_model{model}, m_wires{model.wires}, m_name{std::move(name)}, m_scalar{scalar} {}

    void write() {
        const bool has_network = !m_model.network.operations.empty();
        const bool needs_slopes = m_model.filter || m_file.has("jacobian");
        graph_definition network = m_model.network;
        network.scalar = m_scalar;
        const c_graph_names names{m_name + "_network", m_name + "_tangents", m_name + "_", "@_real"};
        if (has_network) {
            add_c_graph(m_file, network, names, false);
        }
        if (has_network && needs_slopes) {
            add_c_graph(m_file, network, names, true);
        }
        define_wiring();
        define_bounds();
        m_file.define({{"network", has_network},
                       {"filter", m_model.filter.has_value()},
                       {"bypass", m_model.bypass.empty() ? "" : reals("bypass", m_model.bypass)},
                       {"weights", reals("shares", m_model.weights)}});
        if (m_model.filter) {
            define_filter(*m_model.filter);
        }
        m_file.add(c_member_step);
        m_file.add(needs_slopes ? c_member_slopes : "");
        m_file.add(m_model.filter ? c_member_filter : "");
        m_file.add(c_member_advance);
        m_file.add(m_file.has("jacobian") ? c_member_linearise : "");
    }

private:
    std::string reals(const char* name, const std::vector<double>& numbers) {
        return m_file.table(text(m_name, "_", name), m_scalar, numbers);
    }

    template <class Items, class Number>
    std::string wholes(const char* name, const Items& items, Number number_of) {
        std::vector<std::int64_t> numbers;
        for (const auto& each : items) {
            numbers.push_back(static_cast<std::int64_t>(number_of(each)));
        }
        return m_file.table(text(m_name, "_", name), "int32_t", numbers);
    }

    void define_wiring() {
        const auto place =
            [&](const series::wiring::tap& tap) { // In the past, or from -1 downwards among the present values.
                return tap.lag == 0 ? -1 - static_cast<std::int64_t>(tap.channel)
                                    : static_cast<std::int64_t>(m_wires.place(tap));
            };
        m_file.define({{"m", m_name},
                       {"outputs", m_wires.outputs},
                       {"signals", m_wires.inputs},
                       {"first_output", m_model.first_output},
                       {"past", m_wires.starts.back()},
                       {"n", m_wires.computed_past()},
                       {"channels", m_wires.channels()},
                       {"computed", m_wires.computed()},
                       {"first_error", m_wires.first_error()},
                       {"taps", m_wires.taps.size()},
                       {"network_taps", m_wires.network_taps},
                       {"feedback_taps", m_wires.feedback_taps},
                       {"state_size", m_model.state_size()},
                       {"state_channels", m_model.filter ? m_wires.first_error() : m_wires.channels()},
                       {"state_taps", m_model.filter ? m_wires.network_taps : m_wires.taps.size()},
                       {"blind", m_wires.reach(m_wires.outputs)},
                       {"settled", m_wires.settled_steps()},
                       {"starts", wholes("starts", m_wires.starts, std::identity{})},
                       {"places", wholes("places", m_wires.taps, place)}});
    }

    void define_bounds() {
        std::string clamps;
        std::string flats;
        for (const auto& [channel, low, high] : m_model.bounds) {
            m_file.define({{"k", channel}, {"low", c_number(low, m_scalar)}, {"high", c_number(high, m_scalar)}});
            clamps +=
                m_file.filled("    now[{k}] = now[{k}] < {low} ? {low} : now[{k}] > {high} ? {high} : now[{k}];\n");
            flats += m_file.filled("        if (now[{k}] <= {low} || now[{k}] >= {high}) slopes[{k}] = 0;\n");
        }
        m_file.define({{"clamps", clamps}, {"flats", flats}});
    }

    /// A float cannot hold the covariance that a nearly exact measurement leaves, so there all the noise is raised
    /// alike. The settled gain stays as it was.
    void define_filter(series::kalman_filter filter) {
        constexpr double least_float_noise = 1e-5;
        const double factor = m_scalar == scalar_type::float32
                                  ? std::max<double>(least_float_noise / (std::ranges::min)(filter.noise), 1)
                                  : 1;
        for (std::vector<double>* const variances : {&filter.noise, &filter.process}) {
            std::ranges::transform(*variances, variances->begin(), [=](double each) { return factor * each; });
        }
        m_file.define({{"start", reals("start", filter.start)},
                       {"covariance", reals("covariance", filter.covariance)},
                       {"process", reals("process", filter.process)},
                       {"noise", reals("noise", filter.noise)},
                       {"unseen", reals("unseen", filter.unseen)},
                       {"most_trace", c_number(filter.most_trace(m_wires), m_scalar)},
                       {"lags", wholes("lags", m_wires.taps, [](const series::wiring::tap& tap) { return tap.lag; })},
                       {"sources", wholes("sources", series::next_state_sources(m_wires), std::identity{})}});
    }

    c_source& m_file;
    const system_definition& m_model;
    const series::wiring& m_wires;
    std::string m_name;
    scalar_type m_scalar;
};

} // namespace neurite::detail::c
