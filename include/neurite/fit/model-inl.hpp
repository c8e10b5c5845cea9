#pragma once

#include <neurite/base/api.hpp>
#include <neurite/fit/model.hpp>
#include <neurite/graph/chain.hpp>
#include <neurite/graph/conversion.hpp>

#include <optional>

namespace neurite::detail {

NEURITE_TAGGED_API std::optional<shallow_network<>> shallow_network_in(const graph_definition& function) {
    function.check();
    const auto found = chain_of(function);
    if (!found || found->scalar != scalar_type::float32 || !admits(chain_of<shallow_network<>>(), *found)) {
        return std::nullopt;
    }
    return network_from<shallow_network<>>(function);
}

} // namespace neurite::detail
