#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/target.hpp>
#include <neurite/network/network.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>

namespace neurite::inline NEURITE_TARGET {

/// Two networks as one, in which the second reads the outputs of the first. It has the blocks of both in its list, and
/// copies of their parameters.
/// @throws error if a width is dynamic, and the second has not as many inputs as the first has outputs.
template <scalar T, input_layer Input, block... First, scalar U, input_layer Middle, block... Second>
network<T, Input, First..., Second...> chain(const network<T, Input, First...>& first,
                                             const network<U, Middle, Second...>& second) {
    using head = network<T, Input, First...>;
    using both = network<T, Input, First..., Second...>;
    static_assert(std::same_as<T, U>, "neurite: chain networks of one scalar, so convert one of these to the other's");
    static_assert(detail::may_match(head::static_outputs, Middle::units),
                  "neurite: in a chain, the second network must have as many inputs as the first has outputs");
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

} // namespace neurite::inline NEURITE_TARGET
