#pragma once

#include <neurite/base/api.hpp>
#include <neurite/graph/conversion.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/io/c/options.hpp>
#include <neurite/series/model.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/wiring.hpp>

#include <filesystem>
#include <vector>

namespace neurite {
namespace detail {

/// A dynamic model as plain data.
struct system_definition {
    wiring wires;
    /// It has no operations if the model is linear.
    graph_definition network;
    /// The weights and then the biases, or nothing.
    std::vector<double> bypass;

    template <recurrent_network Net>
    explicit system_definition(const recurrent<Net>& model)
        : wires{model.wiring()}, network{definition_of(model.net())} {
        model.check();
        if (model.lags().bypass) {
            bypass.assign(model.bypass().data(), model.bypass().data() + model.bypass().size());
        }
    }
};

NEURITE_API void export_system(const system_definition& model, const std::filesystem::path& path,
                               const export_options& options);

} // namespace detail

/// Writes a NARX or state-space model as one file of C99 that is also C++. Its state is a struct, NAME_state, which
/// NAME_reset, NAME_observe and NAME_step treat as a `simulator` does its own.
/// @throws error if asked for a Jacobian or for `precision::fixed`, or if the file cannot be written.
template <recurrent_network Net>
void export_header(const recurrent<Net>& model, const std::filesystem::path& path, const export_options& options = {}) {
    detail::export_system(detail::system_definition{model}, path, options);
}

/// The same for what `fit_series` made, in the columns' own units. NAME_resume sets the state to that at the end of the
/// rows that it learned from.
NEURITE_API void export_header(const series_model& model, const std::filesystem::path& path,
                               const export_options& options = {});

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/io/c/series-inl.hpp>
#endif
