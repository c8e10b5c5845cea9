#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/target.hpp>
#include <neurite/network/activations.hpp>
#include <neurite/network/network.hpp>

#include <iosfwd>
#include <string>
#include <type_traits>

namespace neurite {
namespace detail::inline NEURITE_TARGET {

/// The `name` of a layer or an activation, which one of a user's own need not have.
template <class Policy>
std::string printed_name(std::type_identity<Policy> /*type*/) {
    if constexpr (requires { Policy::name; }) {
        return std::string{Policy::name};
    } else {
        return "unnamed";
    }
}

template <activation F, act::number G>
std::string printed_name(std::type_identity<act::gain<F, G>> /*type*/) {
    return text(printed_name(std::type_identity<F>{}), " with gain ", G.value);
}

} // namespace detail::inline NEURITE_TARGET

inline namespace NEURITE_TARGET {

/// Prints the layers on one line, as in `input 8 -> dense 5 tanh -> dense 1 linear (51 parameters)`.
template <class Traits, any_network Net>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Net& net) {
    using architecture = typename Net::architecture;
    std::string line = detail::text("input ", net.inputs());
    detail::for_each_index<Net::depth>([&](auto i) {
        using L = typename architecture::template layer_at<i>;
        line += " -> ";
        architecture::template for_each_skip_from<i>([&](auto /*to*/) { line += "skip["; });
        line += detail::text(detail::printed_name(std::type_identity<L>{}), " ", net.widths()[i + 1], " ",
                             detail::printed_name(std::type_identity<typename L::activation>{}),
                             L::biased ? "" : " with no bias");
        architecture::template for_each_skip_to<i + 1>([&](auto /*from*/) { line += "]"; });
    });
    return out << detail::text(line, " (", net.size(), net.size() == 1 ? " parameter)" : " parameters)");
}

} // namespace NEURITE_TARGET
} // namespace neurite
