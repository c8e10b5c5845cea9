#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/target.hpp>
#include <neurite/network/network.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>

namespace neurite {
namespace detail {

/// Stops the build at one sentence, unless one network can follow another.
template <any_network First, any_network Second>
void require_chainable() {
    static_assert(std::same_as<typename First::value_type, typename Second::value_type>,
                  "neurite: chain networks of one scalar, so convert one of these to the other's");
    static_assert(may_match(First::static_outputs, Second::static_inputs),
                  "neurite: in a chain, the second network must have as many inputs as the first has outputs");
}

} // namespace detail

inline namespace NEURITE_TARGET {

/// Two networks as one, in which the second reads the outputs of the first. It has the blocks of both in its list, and
/// copies of their parameters.
/// @throws error if a width is dynamic, and the second has not as many inputs as the first has outputs.
template <scalar T, input_layer Input, block... First, scalar U, input_layer Middle, block... Second>
network<T, Input, First..., Second...> chain(const network<T, Input, First...>& first,
                                             const network<U, Middle, Second...>& second) {
    using head = network<T, Input, First...>;
    using both = network<T, Input, First..., Second...>;
    detail::require_chainable<head, network<U, Middle, Second...>>();
    detail::require(first.outputs() == second.inputs(), "the first network has ", first.outputs(),
                    " outputs, but the second has ", second.inputs(), " inputs");
    std::array<std::size_t, both::depth + 1> each{};
    std::ranges::copy(second.widths().values, each.begin() + head::depth);
    std::ranges::copy(first.widths().values, each.begin());
    both joined{widths{each}, init::zeros{}};
    std::copy_n(second.data(), second.size(), std::copy_n(first.data(), first.size(), joined.data()));
    return joined;
}

/// The same for three or more.
template <any_network First, any_network Second, any_network Third, any_network... Others>
any_network auto chain(const First& first, const Second& second, const Third& third, const Others&... others) {
    return chain(chain(first, second), third, others...);
}

} // namespace NEURITE_TARGET
} // namespace neurite
