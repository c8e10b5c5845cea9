#pragma once

#include <neurite/base/scalar.hpp>
#include <neurite/network/network.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/simulator.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail {

/// The network of every model that `fit_series` tries. A linear model has one unit, with no weight on its output.
using series_network = network<double, input<dynamic>, dense<dynamic, act::tanh>, dense<dynamic>>;
using series_system = recurrent<series_network>;

struct series_member {
    double weight = 1;
    series_system system{};

    template <class Self, class Visit>
    static void fields(Self& self, Visit visit) {
        visit("weight", self.weight);
        visit("system", self.system);
    }

    [[nodiscard]] bool is_linear() const {
        for (const double w : system.net().layer_parameters<1>().all) {
            if (w != 0) {
                return false;
            }
        }
        return true;
    }
};

/// The weighted mean of the outputs of some models, each of which runs on its own state.
class blend_simulator {
public:
    explicit blend_simulator(std::span<const series_member> members) {
        for (const series_member& each : members) {
            m_weights.push_back(each.weight);
            m_runs.emplace_back(each.system);
        }
    }

    /// Takes the step of a row, and is shown `measured` unless that is NaN. A row without its inputs is a break, after
    /// which the models start again.
    double step(const recording& record, std::size_t row, double measured = not_measured) {
        const auto u = rows_of(record.inputs);
        if (!has_inputs(record, row)) {
            for (auto& run : m_runs) {
                run.reset();
            }
            return not_measured;
        }
        return step({u[row], u.columns}, measured);
    }

    double step(std::span<const double> inputs, double measured = not_measured) {
        double mean = 0;
        for (std::size_t k = 0; k < m_runs.size(); ++k) {
            mean += m_weights[k] * m_runs[k].observe(inputs, std::span<const double>{&measured, 1})[0];
        }
        return mean;
    }

    /// Is shown the outputs of some rows.
    void observe(const recording& record, const stretch& rows) {
        for (std::size_t row = rows.first; row < rows.end; ++row) {
            step(record, row, record.outputs.data()[row]);
        }
    }

private:
    std::vector<double> m_weights;
    std::vector<simulator<series_network>> m_runs;
};

} // namespace neurite::detail
