#pragma once

// A graph's operations as a file has them. The C that a user's layer or activation gives is never saved: a file holds
// no code.

#include <neurite/base/error.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/io/json/json.hpp>
#include <neurite/io/json/values.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail {

/// In the order of `operation::kind`.
inline constexpr std::array<std::string_view, 8> operation_names{
    "dense", "rbf", "custom_layer", "piecewise_linear", "activation", "affine", "sum", "softmax"};
static_assert(operation_names.size() == std::variant_size_v<operation::kind>);

/// The digits that the layers' parameters need. A float graph may hold doubles, which a pass made.
inline scalar_type digits_of(const graph_definition& function) {
    const auto all_floats = [](const std::vector<double>& numbers) {
        return std::all_of(numbers.begin(), numbers.end(), [](double x) {
            return std::abs(x) <= (std::numeric_limits<float>::max)() && static_cast<float>(x) == x;
        });
    };
    bool floats = function.scalar == scalar_type::float32;
    for (const operation& step : function.operations) {
        if (const op::layer_parameters* const layer = step.layer()) {
            floats = floats && all_floats(layer->weights) && all_floats(layer->biases);
        } else if (const auto* const pieces = step.as<op::piecewise_linear>()) {
            floats = floats && all_floats(pieces->values);
        }
    }
    return floats ? scalar_type::float32 : scalar_type::float64;
}

/// Every `stride`-th number from `first`, as a list.
inline void write_parameters(json_writer& out, const std::vector<double>& numbers, scalar_type digits,
                             std::size_t first = 0, std::size_t stride = 1) {
    out.open('[');
    for (std::size_t k = first; k < numbers.size(); k += stride) {
        digits == scalar_type::float32 ? out.number(static_cast<float>(numbers[k])) : out.number(numbers[k]);
    }
    out.close();
}

inline std::vector<double> read_parameters(const json_place& place, scalar_type digits) {
    std::vector<double> numbers;
    for (const json_place& item : place.items()) {
        numbers.push_back(digits == scalar_type::float32 ? item.single() : item.number());
    }
    return numbers;
}

/// In memory the units run fastest, and in a file each has a row.
inline void write_by_units(json_writer& out, const std::vector<double>& numbers, std::size_t units,
                           scalar_type digits) {
    out.open('[');
    for (std::size_t j = 0; j < units; ++j) {
        write_parameters(out, numbers, digits, j, units);
    }
    out.close();
}

/// Returns a layer with no biases.
inline op::layer_parameters read_by_units(const json_place& place, scalar_type digits) {
    std::vector<std::vector<double>> rows;
    for (const json_place& row : place.items()) {
        rows.push_back(read_parameters(row, digits));
        place.expect(rows.back().size() == rows.front().size(), "rows of one length");
    }
    place.expect(!rows.empty(), "a row for each unit");
    op::layer_parameters layer{.units = rows.size()};
    for (std::size_t k = 0; k < rows.front().size(); ++k) {
        for (const std::vector<double>& row : rows) {
            layer.weights.push_back(row[k]);
        }
    }
    return layer;
}

inline op::layer_parameters read_layer(const json_place& place, scalar_type digits) {
    op::layer_parameters layer = read_by_units(place["weights"], digits);
    layer.biases = read_parameters(place["biases"], digits);
    return layer;
}

inline void write_operation(json_writer& out, const operation& step, scalar_type digits) {
    out.open('{');
    out.key("op").string(operation_names.at(step.what.index()));
    write_value(out.key("from"), step.from);
    if (const auto* const custom = step.as<op::custom_layer>()) {
        require(!custom->name.empty(), "give your layer a static `name`, to be saved under");
        out.key("name").string(custom->name);
    }
    if (const op::layer_parameters* const layer = step.layer()) {
        write_by_units(out.key("weights"), layer->weights, layer->units, digits);
        write_parameters(out.key("biases"), layer->biases, digits);
    } else if (const auto* const pieces = step.as<op::piecewise_linear>()) {
        write_value(out.key("knots"), pieces->knots);
        write_by_units(out.key("values"), pieces->values, pieces->units, digits);
    } else if (const auto* const f = step.as<op::activation>()) {
        require(!f->name.empty(), "give your activation a static `name`, to be saved under");
        out.key("name").string(f->name);
        out.key("gain").number(f->gain);
        out.key("alpha").number(f->alpha);
    } else if (const auto* const map = step.as<op::affine>()) {
        write_value(out.key("scales"), map->scales);
        write_value(out.key("offsets"), map->offsets);
    } else if (const auto* const sum = step.as<op::sum>()) {
        write_value(out.key("weights"), sum->weights);
    }
    out.close();
}

inline operation::kind read_operation_kind(const json_place& place, scalar_type digits) {
    const auto numbers = [&](std::string_view member) { return read_parameters(place[member], scalar_type::float64); };
    const std::string& name = place["op"].string();
    if (name == "dense") {
        place.allow_only({"op", "from", "weights", "biases"});
        return op::dense{read_layer(place, digits)};
    }
    if (name == "rbf") {
        place.allow_only({"op", "from", "weights", "biases"});
        return op::rbf{read_layer(place, digits)};
    }
    if (name == "custom_layer") {
        place.allow_only({"op", "from", "name", "weights", "biases"});
        return op::custom_layer{read_layer(place, digits), place["name"].string()};
    }
    if (name == "piecewise_linear") {
        place.allow_only({"op", "from", "knots", "values"});
        op::layer_parameters values = read_by_units(place["values"], digits);
        op::piecewise_linear pieces{.units = values.units, .values = std::move(values.weights)};
        read_value(place["knots"], pieces.knots);
        return pieces;
    }
    if (name == "activation") {
        place.allow_only({"op", "from", "name", "gain", "alpha"});
        return op::activation{place["name"].string(), place["gain"].number(), place["alpha"].number()};
    }
    if (name == "affine") {
        place.allow_only({"op", "from", "scales", "offsets"});
        return op::affine{numbers("scales"), numbers("offsets")};
    }
    if (name == "sum") {
        place.allow_only({"op", "from", "weights"});
        return op::sum{numbers("weights")};
    }
    place["op"].expect(name == "softmax", "one of the known operations");
    place.allow_only({"op", "from"});
    return op::softmax{};
}

inline operation read_operation(const json_place& place, scalar_type digits) {
    operation step{{}, read_operation_kind(place, digits)};
    read_value(place["from"], step.from);
    return step;
}

} // namespace neurite::detail
