#pragma once

#include <neurite/base/api.hpp>
#include <neurite/fit/model.hpp>
#include <neurite/graph/conversion.hpp>
#include <neurite/graph/layout.hpp>

#include <optional>

namespace neurite::detail::fitting {

NEURITE_TAGGED_API std::optional<shallow_network<>> shallow_network_in(const graph_definition& function) {
    function.check();
    const auto found = graphs::layout_of(function);
    if (!found || found->scalar != scalar_type::float32 ||
        !graphs::admits(graphs::layout_of<shallow_network<>>(), *found)) {
        return std::nullopt;
    }
    return graphs::network_of<shallow_network<>>(function);
}

} // namespace neurite::detail::fitting
