#pragma once

#include <neurite/base/api.hpp>
#include <neurite/graph/conversion.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/io/c/options.hpp>
#include <neurite/network/network.hpp>

#include <concepts>
#include <filesystem>
#include <type_traits>

namespace neurite {

class any_model;

/// A model, a graph, or a network of float or double.
template <class E>
concept exportable = std::is_convertible_v<const E*, const any_model*> || std::same_as<E, graph> || any_network<E>;

namespace detail::c {

/// `library` is the graph of the function, if there is one at hand.
NEURITE_API export_report export_definition(const graph_definition& function, const std::filesystem::path& path,
                                            const export_options& options, const graph* library = nullptr);
/// The same for `precision::full` alone.
NEURITE_API void export_in_full(const graph_definition& function, const std::filesystem::path& path,
                                const export_options& options);

template <exportable E>
decltype(auto) exported_definition(const E& exported) {
    if constexpr (any_network<E>) {
        return graphs::definition_of(exported);
    } else if constexpr (std::same_as<E, graph>) {
        return exported.definition();
    } else {
        return exported.as_graph().definition();
    }
}

} // namespace detail::c

/// Writes one file of C99 that is also C++. A model's has its encoding, weights and ranges. A bare network's functions
/// take its own scalar, unless a precision says otherwise. The old file stays whole until the new one is. It returns
/// the error that it measured for a precision below the library's.
/// @throws error if a layer or an activation of your own gives no C, if the precision cannot hold the model within
/// the tolerance, if it is `precision::fixed` and the inputs' ranges are not known, or if the file cannot be written.
template <exportable E>
export_report export_header(const E& exported, const std::filesystem::path& path, const export_options& options) {
    const graph* library = nullptr;
    if constexpr (std::same_as<E, graph>) {
        library = &exported;
    } else if constexpr (!any_network<E>) {
        library = &exported.as_graph();
    }
    return detail::c::export_definition(detail::c::exported_definition(exported), path, options, library);
}

/// The same with the default options. A program that calls only this does not compile the other precisions.
template <exportable E>
export_report export_header(const E& exported, const std::filesystem::path& path) {
    detail::c::export_in_full(detail::c::exported_definition(exported), path, {});
    return {};
}

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/io/c/export-inl.hpp>
#endif
