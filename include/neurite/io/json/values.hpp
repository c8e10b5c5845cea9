#pragma once

// Between savable values and JSON. A type lists its fields, so only a graph's definition needs a case of its own.

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/conversion.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/io/json/json.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace neurite::detail::json {

template <class V>
inline constexpr bool is_optional = false;
template <class V>
inline constexpr bool is_optional<std::optional<V>> = true;

/// What a network's type gives for a file.
template <any_network Net>
graph_definition named_definition_of(const Net& net) {
    for_each_index<Net::depth>([](auto i) {
        using L = typename Net::architecture::template layer_at<i>;
        static_assert(
            requires {
                L::name;
                graphs::without_gain<typename L::activation>::type::name;
            }, "neurite: give your activation or layer a static `name`, to be saved under");
    });
    return graphs::definition_of(net);
}

/// Whether version 2 added a member of this name to some part. In a file of version 1 it keeps its default, which
/// does what the part did without it.
inline bool added_in_version_2(std::string_view name) {
    return is_one_of(name, {"missing_codes", "indicator", "exact_case", "cycles", "ranges"});
}

/// Runs the `check()` of what was just loaded.
template <class V>
void check_loaded(const V& value) {
    try {
        value.check();
    } catch (const error& failure) {
        fail("the file is damaged or is of another size: ", failure.what());
    }
}

/// A graph's definition, as a field of any type. These two are defined with `save`.
struct definition_json {
    NEURITE_API static void write(json_writer& out, const graph_definition& function);
    NEURITE_API static graph_definition read(const json_place& place);
};

template <class V>
void write_value(json_writer& out, const V& value) {
    if constexpr (any_network<V>) {
        definition_json::write(out, named_definition_of(value));
    } else if constexpr (std::same_as<V, graph_definition>) {
        definition_json::write(out, value);
    } else if constexpr (has_fields<V>) {
        out.open('{');
        V::fields(value, [&](std::string_view name, const auto& field) { write_value(out.key(name), field); });
        out.close();
    } else if constexpr (is_optional<V>) {
        value ? write_value(out, *value) : out.literal("null");
    } else if constexpr (std::is_enum_v<V>) {
        out.string(names_of(value).at(static_cast<std::size_t>(value)));
    } else if constexpr (machine_float<V>) {
        out.number(value);
    } else if constexpr (std::same_as<V, bool>) {
        out.literal(value ? "true" : "false");
    } else if constexpr (std::integral<V>) {
        out.literal(text(value));
    } else if constexpr (std::same_as<V, std::string>) {
        out.string(value);
    } else if constexpr (tensor<V>) {
        out.open('[');
        for (std::size_t row = 0, columns = value.shape()[1]; row < value.shape()[0]; ++row) {
            write_value(out, std::span{value.data() + (row * columns), columns});
        }
        out.close();
    } else {
        out.open('[');
        for (const auto& item : value) {
            write_value(out, item);
        }
        out.close();
    }
}

template <class V>
void read_value(const json_place& place, V& value);

/// The visitor that loads the fields of one object, and notes their names.
struct field_loader {
    const json_place& place;
    std::vector<std::string_view>& names;
    bool open;
    std::size_t format_version = place.version();

    template <class Field>
    void operator()(std::string_view name, Field& field) const {
        names.push_back(name);
        const bool may_be_absent = open || (format_version == 1 && added_in_version_2(name));
        if (!may_be_absent || place.find(name)) {
            read_value(place[name], field);
        }
    }
};

template <has_fields V>
void read_fields(const json_place& place, V& value) {
    std::vector<std::string_view> names;
    V::fields(value, field_loader{place, names, has_open_fields<V>});
    if (!has_open_fields<V> && place.version() > 1) {
        place.allow_only(names);
    }
    if constexpr (requires { value.check(); }) {
        check_loaded(value);
    }
}

template <class T>
void read_matrix(const json_place& place, matrix<T>& value) {
    std::vector<std::vector<T>> rows;
    read_value(place, rows);
    const std::size_t columns = rows.empty() ? 0 : rows.front().size();
    for (const std::vector<T>& row : rows) {
        place.expect(row.size() == columns, "rows of one length");
    }
    value = make_matrix<T>(rows.size(), columns);
    for (std::size_t k = 0; k < rows.size(); ++k) {
        std::copy(rows[k].begin(), rows[k].end(), value.data() + (k * columns));
    }
}

template <class V>
void read_value(const json_place& place, V& value) {
    if constexpr (any_network<V>) {
        value = graphs::network_from<V>(definition_json::read(place));
    } else if constexpr (std::same_as<V, graph_definition>) {
        value = definition_json::read(place);
    } else if constexpr (has_fields<V>) {
        read_fields(place, value);
    } else if constexpr (is_optional<V>) {
        place.is(json_tree::type::null) ? value.reset() : read_value(place, value.emplace());
    } else if constexpr (std::is_enum_v<V>) {
        const auto names = names_of(value);
        const auto index = std::find(names.begin(), names.end(), place.string()) - names.begin();
        place.expect(index < std::ssize(names), "one of its known values");
        value = static_cast<V>(index);
    } else if constexpr (std::same_as<V, double>) {
        value = place.number();
    } else if constexpr (std::same_as<V, float>) {
        value = place.single();
    } else if constexpr (std::same_as<V, bool>) {
        value = place.boolean();
    } else if constexpr (std::unsigned_integral<V>) {
        value = static_cast<V>(place.count((std::numeric_limits<V>::max)()));
    } else if constexpr (std::signed_integral<V>) {
        value = static_cast<V>(place.integer(std::numeric_limits<V>::lowest(), (std::numeric_limits<V>::max)()));
    } else if constexpr (std::same_as<V, std::string>) {
        value = place.string();
    } else if constexpr (tensor<V>) {
        read_matrix(place, value);
    } else {
        value.clear();
        for (const json_place& item : place.items()) {
            read_value(item, value.emplace_back());
        }
    }
}

} // namespace neurite::detail::json
