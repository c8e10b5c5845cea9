#pragma once

// What lets a `simulator` run a `series_model`, in the columns' own units.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/blend.hpp>
#include <neurite/series/definition.hpp>
#include <neurite/series/model.hpp>
#include <neurite/series/simulator.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite {
namespace detail::series {

/// An element of a model's state is `origin + unit · x`, where x is the member's own.
struct state_scale {
    double origin = 0;
    double unit = 1;
};

/// Past outputs and inputs are in their columns' units, under any transform. Hidden states have none.
inline std::vector<state_scale> state_scales(const series_definition& model) {
    std::vector<state_scale> all;
    for (const series_member& each : model.members) {
        const wiring wires = each.system.wiring();
        for (std::size_t channel = 0; channel < (each.system.filter() ? wires.first_error() : wires.channels());
             ++channel) {
            state_scale scale;
            if (channel < wires.outputs) {
                const target_signal& target = model.columns.targets[each.first_target + channel];
                scale = {target.mean, target.spread};
            } else if (wires.is_input(channel)) {
                const input_signal& input = model.columns.signals[channel - wires.computed()];
                scale = {input.mean, input.spread};
            } else if (channel >= wires.first_error()) {
                scale.unit = model.columns.targets[each.first_target + channel - wires.first_error()].spread;
            }
            all.insert(all.end(), wires.depth(channel), scale);
        }
    }
    return all;
}

/// It has the members of `stepper`.
class model_stepper {
public:
    using value_type = double;

    explicit model_stepper(const series_model& model)
        : m_columns{model.definition().columns}, m_run{model.definition().members},
          m_scales{state_scales(model.definition())}, m_end{model.definition().ends.back().state},
          m_state(m_scales.size()), m_scaled(m_scales.size()), m_u(m_columns.signals.size()), m_measured(outputs()),
          m_y(outputs()) {
        model.definition().require_no_explosion();
        show_state();
    }

    [[nodiscard]] std::size_t inputs() const { return m_columns.inputs.size(); }
    [[nodiscard]] std::size_t outputs() const { return m_columns.targets.size(); }
    [[nodiscard]] std::span<const double> state() const { return m_state; }

    /// An element that is as it was shown keeps its every bit.
    void set_state(const double* x) {
        for (std::size_t k = 0; k < m_state.size(); ++k) {
            m_scaled[k] = x[k] == m_state[k] ? m_scaled[k] : (x[k] - m_scales[k].origin) / m_scales[k].unit;
        }
        m_run.set_state(m_scaled.data());
        std::copy_n(x, m_state.size(), m_state.begin());
    }

    void reset() {
        m_run.reset();
        show_state();
    }

    void resume() {
        m_run.reset();
        m_run.set_state(m_end.data());
        show_state();
    }

    std::span<const double> advance(const double* u, const double* measured) {
        scale_inputs(u);
        for (std::size_t k = 0; k < outputs() && measured != nullptr; ++k) {
            const target_signal& target = m_columns.targets[k];
            m_measured[k] =
                std::ranges::count(target.missing_codes, measured[k]) > 0 ? not_measured : target.scaled(measured[k]);
        }
        const std::span<const double> y = m_run.advance(m_u.data(), measured == nullptr ? nullptr : m_measured.data());
        for (std::size_t k = 0; k < outputs(); ++k) {
            m_y[k] = m_columns.targets[k].predicted(y[k]);
        }
        show_state();
        return m_y;
    }

    void differentiate(const double* u) {
        scale_inputs(u);
        std::ranges::copy(m_run.differentiate(m_u.data()), m_measured.begin());
    }

    /// A column of more than two categories has no derivative.
    template <std::invocable<std::size_t, std::size_t, double> Add>
    void for_each_slope(Add add) const {
        const std::size_t n = m_state.size();
        std::size_t first = 0;
        for (const blend_stepper::part& each : m_run.parts()) {
            const std::size_t own = each.run.state().size();
            each.run.for_each_slope([&](std::size_t row, std::size_t column, double slope) {
                const std::size_t target = row < own ? 0 : each.first_target + row - own;
                const std::size_t to = row < own ? first + row : n + target;
                slope *= row < own ? m_scales[to].unit
                                   : each.weights[row - own] * m_columns.targets[target].slope(m_measured[target]);
                if (column < own) {
                    add(to, first + column, slope / m_scales[first + column].unit);
                } else if (const input_signal& input = m_columns.signals[column - own]; !input.category) {
                    add(to, n + input.column, slope / input.spread);
                }
            });
            first += own;
        }
    }

private:
    void scale_inputs(const double* u) {
        for (std::size_t k = 0; k < inputs(); ++k) {
            const input_column& column = m_columns.inputs[k];
            const bool any_number = !column.categorical() || column.codes() <= 2;
            if (column.is_missing(u[k]) || !(any_number || column.accepts(u[k]))) {
                fail(u[k], " is not a value that ", cited(column.name), " can take");
            }
        }
        std::ranges::transform(m_columns.signals, m_u.begin(),
                               [&](const input_signal& each) { return each.scaled(u[each.column]); });
    }

    void show_state() {
        std::size_t k = 0;
        for (const blend_stepper::part& each : m_run.parts()) {
            for (const double x : each.run.state()) {
                m_scaled[k] = x;
                m_state[k] = m_scales[k].origin + (m_scales[k].unit * x);
                ++k;
            }
        }
    }

    series_columns m_columns;
    blend_stepper m_run;
    std::vector<state_scale> m_scales;
    std::vector<double> m_end;
    std::vector<double> m_state;
    std::vector<double> m_scaled;
    std::vector<double> m_u;
    std::vector<double> m_measured; // Scaled. After `differentiate`, the outputs at which the slopes were found.
    std::vector<double> m_y;
};

template <>
struct stepper_for<series_model> {
    using type = model_stepper;
    using model = series_model;
};

} // namespace detail::series

/// What `fit_series` made is run in its columns' units.
simulator(const series_model&) -> simulator<series_model>;

} // namespace neurite
