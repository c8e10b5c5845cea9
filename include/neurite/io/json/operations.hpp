#pragma once

// A graph's operations as a file has them. The C that a user's layer or activation gives is never saved: a file holds
// no code.

#include <neurite/base/error.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/io/json/json.hpp>
#include <neurite/io/json/values.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail::json {

/// What an activation of a user's own is saved as.
inline constexpr std::string_view own_activation = "custom_activation";
/// And the layer `nn::increasing`.
inline constexpr std::string_view increasing_name = "increasing";

inline std::string_view saved_name(const operation& step) {
    if (graphs::is_increasing_layer(step)) {
        return increasing_name;
    }
    const auto* const f = step.as<op::activation>();
    return f != nullptr && graphs::builtin(*f) == nullptr
               ? own_activation
               : std::visit([](const auto& each) { return each.saved_as; }, step.what);
}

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

/// Writes the members that an operation has beside `op` and `from`.
struct operation_writer {
    json_writer& out;
    scalar_type digits;

    void write_layer(const op::layer_parameters& layer) const {
        write_by_units(out.key("weights"), layer.weights, layer.units, digits);
        write_parameters(out.key("biases"), layer.biases, digits);
    }

    void operator()(const op::custom_layer& layer) const {
        require(!layer.name.empty(), "give your layer a static `name`, to be saved under");
        out.key("name").string(layer.name);
        write_layer(layer);
    }
    void operator()(const op::ramps& layer) const {
        write_value(out.key("pieces"), layer.pieces);
        write_layer(layer);
    }
    void operator()(const op::piecewise_linear& layer) const {
        write_value(out.key("knots"), layer.knots);
        write_by_units(out.key("values"), layer.values, layer.units, digits);
    }
    template <class Kind>
    void operator()([[maybe_unused]] const Kind& any) const {
        if constexpr (std::derived_from<Kind, op::layer_parameters>) {
            write_layer(any);
        } else if constexpr (has_fields<Kind>) {
            Kind::fields(any, [&](std::string_view name, const auto& field) { write_value(out.key(name), field); });
        }
    }
};

inline void write_operation(json_writer& out, const operation& step, scalar_type digits) {
    require(step.as<op::activation>() == nullptr || !step.as<op::activation>()->name.empty(),
            "give your activation a static `name`, to be saved under");
    out.open('{');
    out.key("op").string(saved_name(step));
    write_value(out.key("from"), step.from);
    std::visit(operation_writer{out, digits}, step.what);
    out.close();
}

/// Reads those members, and allows no others.
struct operation_reader {
    const json_place& place;
    scalar_type digits;

    void operator()(op::custom_layer& layer) const {
        place.allow_only({"op", "from", "name", "weights", "biases"});
        layer = {read_layer(place, digits), place["name"].string()};
    }
    void operator()(op::ramps& layer) const {
        place.allow_only({"op", "from", "pieces", "weights", "biases"});
        layer = {read_layer(place, digits)};
        read_value(place["pieces"], layer.pieces);
    }
    void operator()(op::piecewise_linear& layer) const {
        place.allow_only({"op", "from", "knots", "values"});
        op::layer_parameters values = read_by_units(place["values"], digits);
        layer = {.units = values.units, .values = std::move(values.weights)};
        read_value(place["knots"], layer.knots);
    }
    template <class Kind>
    void operator()([[maybe_unused]] Kind& any) const {
        if constexpr (std::derived_from<Kind, op::layer_parameters>) {
            place.allow_only({"op", "from", "weights", "biases"});
            static_cast<op::layer_parameters&>(any) = read_layer(place, digits);
        } else {
            std::vector<std::string_view> names{"op", "from"};
            if constexpr (has_fields<Kind>) {
                Kind::fields(any, field_loader{place, names, false});
            }
            place.allow_only(names);
        }
    }
};

/// The operation that is saved under a name, with no parameters yet.
inline operation blank_operation(const json_place& name) {
    operation step{};
    bool known = true;
    if (name.string() == own_activation) {
        step.what = op::activation{.origin = op::origin::own};
    } else if (name.string() == increasing_name) {
        step.what = op::dense{{}, true};
    } else {
        known = []<class... Kinds>(std::variant<Kinds...>& what, std::string_view saved) {
            return ((saved == Kinds::saved_as && (what = Kinds{}, true)) || ...);
        }(step.what, name.string());
    }
    name.expect(known, "one of the known operations");
    return step;
}

inline operation read_operation(const json_place& place, scalar_type digits) {
    operation step = blank_operation(place["op"]);
    std::visit(operation_reader{place, digits}, step.what);
    read_value(place["from"], step.from);
    place.expect(saved_name(step) == increasing_name || place["op"].string() != increasing_name,
                 "an increasing layer, with biases and no negative weight");
    return step;
}

} // namespace neurite::detail::json
