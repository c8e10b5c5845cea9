#pragma once

// The weighted mean of some dynamic models, each of which runs on its own state.

#include <neurite/base/scalar.hpp>
#include <neurite/network/network.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/stepper.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail::series {

/// The network of every model that `fit_series` tries. A linear model has one unit, with no weight on its output.
using series_network = network<double, input<dynamic>, dense<dynamic, act::tanh>, dense<dynamic>>;
using series_system = recurrent<series_network>;

struct series_member {
    series_system system{};
    /// Its share in each target that it has an output for.
    std::vector<double> weights{1};
    /// The first of those.
    std::size_t first_target = 0;

    static void fields(auto& self, auto visit) {
        visit("first_target", self.first_target);
        visit("weights", self.weights);
        visit("system", self.system);
    }

    [[nodiscard]] bool is_linear() const {
        return std::ranges::all_of(system.net().layer_parameters<1>().all, [](double w) { return w == 0; });
    }

    /// The fewest steps of history from which it can find its state. With no filter they are its lags of the outputs.
    /// A filter needs the dead time, and then enough to tell a level, a rate and its change.
    [[nodiscard]] std::size_t least_history() const {
        constexpr std::size_t telling_steps = 3;
        const wiring wires = system.wiring();
        std::size_t dead_time = 0;
        for (const std::vector<std::size_t>& each : system.lags().inputs) {
            dead_time = each.empty() ? dead_time : std::max<std::size_t>(dead_time, (std::ranges::min)(each));
        }
        const std::size_t lagged = wires.states > 0 ? wires.computed_past() : wires.reach(wires.outputs);
        return system.filter() || wires.states > 0 ? dead_time + std::min<std::size_t>(lagged, telling_steps)
                                                   : std::max<std::size_t>(lagged, dead_time);
    }
};

/// Runs members on scaled signals, with no allocation in a step.
class blend_stepper {
public:
    struct part {
        stepper<series_network> run;
        std::vector<double> weights;
        std::size_t first_target;
    };

    explicit blend_stepper(std::span<const series_member> members) {
        for (const series_member& each : members) {
            m_parts.push_back({stepper<series_network>{each.system}, each.weights, each.first_target});
            m_mean.resize(std::max<std::size_t>(m_mean.size(), each.first_target + each.weights.size()));
        }
    }

    [[nodiscard]] std::span<part> parts() { return m_parts; }
    [[nodiscard]] std::span<const part> parts() const { return m_parts; }

    /// Returns what it predicted. `measured` is null in free run.
    std::span<const double> advance(const double* u, const double* measured) {
        return mean_of([&](part& each) {
            return each.run.advance(u, measured == nullptr ? nullptr : measured + each.first_target);
        });
    }

    /// The same for `stepper::differentiate`.
    std::span<const double> differentiate(const double* u) {
        return mean_of([&](part& each) { return each.run.differentiate(u); });
    }

    std::span<const double> step(const recording& record, std::size_t row) {
        return advance(rows_of(record.inputs)[row], nullptr);
    }
    std::span<const double> observe(const recording& record, std::size_t row) {
        return advance(rows_of(record.inputs)[row], rows_of(record.outputs)[row]);
    }
    void observe(const recording& record, const stretch& rows) {
        for (std::size_t row = rows.first; row < rows.end; ++row) {
            observe(record, row);
        }
    }

    /// That of the members' last predictions of a target.
    [[nodiscard]] double variance_about(double mean, std::size_t target) const {
        double sum = 0;
        for (const part& each : m_parts) {
            if (const std::size_t k = target - each.first_target;
                target >= each.first_target && k < each.weights.size()) {
                sum += each.weights[k] * (each.run.predicted()[k] - mean) * (each.run.predicted()[k] - mean);
            }
        }
        return sum;
    }

    void reset() {
        for (part& each : m_parts) {
            each.run.reset();
        }
    }

    /// The members' states, end to end.
    [[nodiscard]] std::vector<double> state() const {
        std::vector<double> all;
        for (const part& each : m_parts) {
            all.insert(all.end(), each.run.state().begin(), each.run.state().end());
        }
        return all;
    }

    void set_state(const double* x) {
        for (part& each : m_parts) {
            each.run.set_state(x);
            x += each.run.state().size();
        }
    }

private:
    template <class Outputs>
    std::span<const double> mean_of(Outputs outputs_of) {
        std::ranges::fill(m_mean, 0);
        for (part& each : m_parts) {
            const std::span<const double> y = outputs_of(each);
            for (std::size_t k = 0; k < y.size(); ++k) {
                m_mean[each.first_target + k] += each.weights[k] * y[k];
            }
        }
        return m_mean;
    }

    std::vector<part> m_parts;
    std::vector<double> m_mean;
};

} // namespace neurite::detail::series
