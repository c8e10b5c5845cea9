#pragma once

// The bounds that a graph's outputs keep to whatever its inputs: those of clips and bounded activations, through any
// scaling after them.

#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/graph/selection.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail::graphs {

struct value_bounds {
    std::optional<double> least{};
    std::optional<double> greatest{};

    [[nodiscard]] value_bounds scaled(double scale, double offset) const {
        const auto moved = [&](const std::optional<double>& x) {
            return x ? std::optional{(*x * scale) + offset} : std::nullopt;
        };
        return scale < 0 ? value_bounds{moved(greatest), moved(least)} : value_bounds{moved(least), moved(greatest)};
    }
};

/// The bounds of the greater of two numbers.
inline value_bounds greater_of(const value_bounds& a, const value_bounds& b) {
    return {a.least < b.least ? b.least : a.least,
            a.greatest && b.greatest ? std::optional{std::max<double>(*a.greatest, *b.greatest)} : std::nullopt};
}

/// Finds the bounds of one operation's result. One that it has no case for has none.
struct bounding {
    using all_bounds = std::vector<value_bounds>;

    const std::vector<all_bounds>& known;
    const std::vector<std::size_t>& widths;
    const operation& step;

    all_bounds operator()(const op::activation& f) const {
        const activation_description* const about = builtin(f);
        return all_bounds(widths[known.size()],
                          about != nullptr ? value_bounds{about->least, about->greatest} : value_bounds{});
    }

    all_bounds operator()(const op::gather& picks) const {
        all_bounds made;
        for (const auto [source, place] : elements_of(picks, step.from, widths)) {
            made.push_back(source < step.from.size() ? known[step.from[source]][place] : value_bounds{});
        }
        return made;
    }

    template <extreme_operation Kind>
    all_bounds operator()(const Kind& extreme) const {
        constexpr double sign = std::same_as<Kind, op::maximum> ? 1 : -1;
        all_bounds made = known[step.from[0]];
        for (std::size_t j = 0; j < made.size(); ++j) {
            const auto join = [&](const value_bounds& other) {
                made[j] = greater_of(made[j].scaled(sign, 0), other.scaled(sign, 0)).scaled(sign, 0);
            };
            if (!extreme.limits.empty()) {
                join({extreme.limits[j], extreme.limits[j]});
            }
            for (const std::size_t value : step.from) {
                if (value != step.from[0]) {
                    join(known[value][j]);
                }
            }
        }
        return made;
    }

    template <class Kind>
    all_bounds operator()(const Kind& /*any*/) const {
        all_bounds made(widths[known.size()]);
        if (const std::optional<selection> map = as_selection(step, widths[step.from[0]])) {
            for (std::size_t j = 0; j < made.size(); ++j) {
                made[j] = known[step.from[0]][map->sources[j]].scaled(map->scales[j], map->offsets[j]);
            }
        }
        return made;
    }
};

/// Those of each element of a graph's last value.
inline std::vector<value_bounds> bounds_of_result(const graph_definition& function) {
    const std::vector<std::size_t> widths = function.widths();
    std::vector<std::vector<value_bounds>> known{std::vector<value_bounds>(function.inputs)};
    for (const operation& step : function.operations) {
        known.push_back(std::visit(bounding{known, widths, step}, step.what));
    }
    return std::move(known.back());
}

} // namespace neurite::detail::graphs
