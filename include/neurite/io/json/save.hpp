#pragma once

// Model files. docs/file-format.md describes them.

#include <neurite/base/api.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/base/file.hpp>
#include <neurite/graph/conversion.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/io/json/json.hpp>
#include <neurite/io/json/values.hpp>
#include <neurite/network/network.hpp>

#include <concepts>
#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace neurite {

// Whoever saves one of these has included it, so that saving a network need not.
class any_model;
class graph;

namespace detail::json {

template <class S>
concept model_type = std::is_convertible_v<const S*, const any_model*>;

} // namespace detail::json

/// A network, a graph, a model, a scaling, one of the classical networks, or any other type that is `savable`.
template <class S>
concept storable = savable<S> || any_network<S> || std::same_as<S, graph> || detail::json::model_type<S>;

namespace detail::json {

/// Writes all of a file that comes before its value.
NEURITE_API json_writer begin_file(std::string_view kind);
NEURITE_API std::string end_file(json_writer& out);

/// A file's tree, if it is neurite's and of a known version.
NEURITE_API json_tree opened(std::string_view text);
/// Its value, if that is of this kind.
NEURITE_API json_place value_of(const json_tree& file, std::string_view kind);

NEURITE_API std::string definition_file(const graph_definition& function);
NEURITE_API graph_definition network_in_file(std::string_view text);
/// From a file of a network, a graph or a model.
NEURITE_API graph_definition graph_in_file(std::string_view text);
/// The graph in a model's value.
NEURITE_API graph_definition graph_of_model(const json_place& place);

template <model_type Model>
std::string model_file(const Model& fitted) {
    json_writer out = begin_file("model");
    out.open('{');
    write_value(out.key("graph"), fitted.as_graph().definition());
    write_value(out.key("record"), fitted.record());
    write_value(out.key("uncertainty"), fitted.uncertainty());
    out.close();
    return end_file(out);
}

/// `Data` is `model_data`.
template <class Data>
Data model_in_file(std::string_view text) {
    const json_tree file = opened(text);
    const json_place place = value_of(file, "model");
    Data parts{graph_of_model(place)};
    read_value(place["record"], parts.record);
    if (file.version > 1) {
        read_value(place["uncertainty"], parts.uncertainty);
    }
    return parts;
}

/// An object whose fields are about to be loaded.
template <savable S>
S blank() {
    if constexpr (std::is_aggregate_v<S> || !std::constructible_from<S, unloaded>) {
        return S{};
    } else {
        return S{unloaded{}};
    }
}

} // namespace detail::json

/// What `save` writes.
/// @throws error if a number is not finite, a name is not UTF-8, or the text would pass a limit of `file_format`.
template <storable S>
std::string to_json(const S& value) {
    if constexpr (any_network<S>) {
        return detail::json::definition_file(detail::json::named_definition_of(value));
    } else if constexpr (std::same_as<S, graph>) {
        return detail::json::definition_file(value.definition());
    } else if constexpr (detail::json::model_type<S>) {
        return detail::json::model_file(value);
    } else {
        detail::json::json_writer out = detail::json::begin_file(S::kind);
        detail::json::write_value(out, value);
        return detail::json::end_file(out);
    }
}

/// What `load` reads.
/// @throws error if the text is damaged, newer than this release, past a limit, or of another kind or type.
template <storable S>
S from_json(std::string_view text) {
    if constexpr (any_network<S>) {
        return detail::graphs::network_from<S>(detail::json::network_in_file(text));
    } else if constexpr (std::same_as<S, graph>) {
        return S{detail::json::graph_in_file(text)};
    } else if constexpr (detail::json::model_type<S>) {
        return S{detail::json::model_in_file<decltype(std::declval<const S&>().data())>(text)};
    } else {
        const detail::json::json_tree file = detail::json::opened(text);
        S value = detail::json::blank<S>();
        detail::json::read_value(detail::json::value_of(file, S::kind), value);
        return value;
    }
}

/// Writes every bit of a value. The old file stays whole until the new one is, and keeps its owner and permissions.
/// @throws error as `to_json` does, and if the file is read-only or cannot be written.
template <storable S>
void save(const S& value, const std::filesystem::path& path) {
    detail::replace_file(path, detail::about_file(path, [&] { return neurite::to_json(value); }));
}

/// Reads a file of this or any earlier version. Widths that are dynamic in S come from the file, and all else must
/// match it. A `graph` may also come from the file of a network or of a model.
/// @throws error as `from_json` does, and if the file cannot be read.
template <storable S>
S load(const std::filesystem::path& path) {
    return detail::about_file(path, [&] { return from_json<S>(detail::read_file(path, file_format::max_bytes)); });
}

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/io/json/save-inl.hpp>
#endif
