#pragma once

#include <neurite/base/api.hpp>
#include <neurite/graph/conversion.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/io/c/options.hpp>
#include <neurite/series/kalman.hpp>
#include <neurite/series/model.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/wiring.hpp>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

namespace neurite {
namespace detail::c {

/// A dynamic model as plain data, and its share in some outputs.
struct system_definition {
    series::wiring wires;
    /// It has no operations if the model is linear.
    graph_definition network;
    /// The weights and then the biases, or nothing.
    std::vector<double> bypass;
    std::optional<series::kalman_filter> filter;
    std::vector<series::channel_bounds> bounds;
    std::vector<double> weights;
    std::size_t first_output = 0;

    template <recurrent_network Net>
    explicit system_definition(const recurrent<Net>& model)
        : wires{model.wiring()}, network{graphs::definition_of(model.net())}, filter{model.filter()},
          bounds{model.bounds()}, weights(model.outputs(), 1) {
        model.check();
        if (model.lags().bypass) {
            bypass.assign(model.bypass().data(), model.bypass().data() + model.bypass().size());
        }
    }

    /// As `stepper::state` has it.
    [[nodiscard]] std::size_t state_size() const {
        return wires.starts[filter ? wires.first_error() : wires.channels()];
    }
};

NEURITE_API void export_system(const system_definition& model, const std::filesystem::path& path,
                               const export_options& options);

} // namespace detail::c

/// Writes a NARX or state-space model as one file of C99 that is also C++. Its state is a struct, NAME_state, which
/// NAME_reset, NAME_observe, NAME_step, NAME_get_state and NAME_set_state treat as a `simulator` does its own. With
/// `options.jacobian` there is NAME_linearise too.
/// @throws error if asked for `precision::fixed`, or if the file cannot be written.
template <recurrent_network Net>
void export_header(const recurrent<Net>& model, const std::filesystem::path& path, const export_options& options = {}) {
    detail::c::export_system(detail::c::system_definition{model}, path, options);
}

/// The same for what `fit_series` made, in the columns' own units. NAME_resume sets the state to that at the end of the
/// rows that it learned from.
NEURITE_API void export_header(const series_model& model, const std::filesystem::path& path,
                               const export_options& options = {});

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/io/c/series-inl.hpp>
#endif
