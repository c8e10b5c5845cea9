#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/io/json/json.hpp>
#include <neurite/io/json/operations.hpp>
#include <neurite/io/json/save.hpp>
#include <neurite/io/json/values.hpp>
#include <neurite/io/json/version_1.hpp>
#include <neurite/io/json/version_2.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace neurite::detail::json {

/// An activation takes a few bytes of a file however wide it is, so the widths need a limit of their own.
NEURITE_COLD inline void require_room_for_widths(const graph_definition& function) {
    std::size_t room = file_format::max_values;
    for (const std::size_t width : function.widths()) {
        require(width <= room, "the graph's widths add up to more than the limit of ", file_format::max_values);
        room -= width;
    }
}

NEURITE_API void definition_json::write(json_writer& out, const graph_definition& function) {
    function.check();
    require_room_for_widths(function);
    const scalar_type stored = digits_of(function);
    out.open('{');
    write_value(out.key("scalar"), function.scalar);
    write_value(out.key("digits"), stored);
    write_value(out.key("columns"), function.columns);
    write_value(out.key("inputs"), function.inputs);
    out.key("operations").open('[');
    for (const operation& step : function.operations) {
        write_operation(out, step, stored);
    }
    out.close();
    write_value(out.key("head"), function.head);
    out.close();
}

NEURITE_API graph_definition definition_json::read(const json_place& place) {
    graph_definition function;
    if (place.version() == 1) {
        function = version_1::read_network(place);
    } else {
        place.allow_only({"scalar", "digits", "columns", "inputs", "operations", "head"});
        scalar_type stored{};
        read_value(place["scalar"], function.scalar);
        read_value(place["digits"], stored);
        read_value(place["columns"], function.columns);
        read_value(place["inputs"], function.inputs);
        for (const json_place& step : place["operations"].items()) {
            function.operations.push_back(read_operation(step, stored));
        }
        read_value(place["head"], function.head);
    }
    check_loaded(function);
    if (place.version() < 3) {
        version_2::state_origins(function);
    }
    require_room_for_widths(function);
    return function;
}

NEURITE_API json_writer begin_file(std::string_view kind) {
    json_writer out;
    out.open('{');
    out.key("format").string("neurite");
    write_value(out.key("version"), file_format::version);
    out.key("kind").string(kind);
    out.key(kind);
    return out;
}

NEURITE_API std::string end_file(json_writer& out) {
    out.close();
    return out.finish();
}

NEURITE_API json_tree opened(std::string_view text) {
    json_tree file = parse_json(text);
    const json_place top{file};
    require(top.is(json_tree::type::object) && top.find("format") && top["format"].is(json_tree::type::string) &&
                top["format"].string() == "neurite",
            "this is JSON, but not a file that neurite saved");
    read_value(top["version"], file.version);
    require(file.version <= file_format::version, "the file has format version ", file.version,
            ", which is newer than this neurite's ", file_format::version, ": upgrade neurite");
    require(file.version > 0, "the file is damaged: there is no format version 0");
    return file;
}

inline const std::string& kind_of(const json_tree& file) { return json_place{file}["kind"].string(); }

NEURITE_API json_place value_of(const json_tree& file, std::string_view kind) {
    require(kind_of(file) == kind, "expected a ", kind, ", but the file holds a ", cited(kind_of(file)));
    return json_place{file}[kind];
}

NEURITE_API std::string definition_file(const graph_definition& function) {
    json_writer out = begin_file(function.columns.empty() && !function.head ? "network" : "graph");
    write_value(out, function);
    return end_file(out);
}

NEURITE_COLD inline graph_definition read_network(const json_tree& file) {
    const json_place place = value_of(file, "network");
    graph_definition function = definition_json::read(place);
    place.expect(function.columns.empty() && !function.head, "without columns and a head");
    return function;
}

NEURITE_API graph_definition graph_of_model(const json_place& place) {
    if (place.version() == 1) {
        return version_1::read_model(place);
    }
    place.allow_only({"graph", "record", "uncertainty"});
    graph_definition function = definition_json::read(place["graph"]);
    place.expect(!function.columns.empty() && function.head, "with columns and a head");
    return function;
}

NEURITE_API graph_definition network_in_file(std::string_view text) { return read_network(opened(text)); }

NEURITE_API graph_definition graph_in_file(std::string_view text) {
    const json_tree file = opened(text);
    if (kind_of(file) == "model") {
        return graph_of_model(value_of(file, "model"));
    }
    return kind_of(file) == "network" ? read_network(file) : definition_json::read(value_of(file, "graph"));
}

} // namespace neurite::detail::json
