#pragma once

#include <neurite/base/api.hpp>
#include <neurite/fit/any_model.hpp>
#include <neurite/graph/conversion.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/io/c/options.hpp>
#include <neurite/network/network.hpp>

#include <filesystem>

namespace neurite {
namespace detail {

NEURITE_API export_report export_definition(const graph_definition& function, const std::filesystem::path& path,
                                            const export_options& options);

} // namespace detail

/// Writes one file of C99 that is also C++, with the model's encoding, weights and ranges. The old file stays whole
/// until the new one is. It returns the error that it measured for a precision below the library's.
/// @throws error if a layer or an activation of your own gives no C, if `precision::fixed` cannot hold the model within
/// the tolerance, or if the file cannot be written.
inline export_report export_header(const any_model& fitted, const std::filesystem::path& path,
                                   const export_options& options = {}) {
    return detail::export_definition(fitted.as_graph().definition(), path, options);
}

/// The same for a graph. One with neither columns nor a head is exported as a network is.
inline export_report export_header(const graph& function, const std::filesystem::path& path,
                                   const export_options& options = {}) {
    return detail::export_definition(function.definition(), path, options);
}

/// The same for a bare network, whose functions take its own scalar unless a precision says otherwise.
template <any_network Net>
export_report export_header(const Net& net, const std::filesystem::path& path, const export_options& options = {}) {
    return detail::export_definition(detail::definition_of(net), path, options);
}

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/io/c/export-inl.hpp>
#endif
