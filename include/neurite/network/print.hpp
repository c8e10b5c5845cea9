#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/target.hpp>
#include <neurite/network/activations.hpp>
#include <neurite/network/network.hpp>

#include <cstddef>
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

/// Names the blocks of a network in turn, given the widths of its layers.
class block_printer {
public:
    explicit block_printer(const std::size_t* units) : m_units{units} {}

    template <layer L>
    std::string operator()(const L* /*type*/) {
        const std::string function =
            width_keeping<L> ? "" : " " + printed_name(std::type_identity<typename L::activation>{});
        return text(printed_name(std::type_identity<L>{}), " ", *m_units++, function, L::biased ? "" : " with no bias");
    }
    template <block... Blocks>
    std::string operator()(const sequence<Blocks...>* /*type*/) {
        return sizeof...(Blocks) == 0 ? "all" : joined<Blocks...>(" -> ");
    }
    template <block First, block... Others>
    std::string operator()(const branches<First, Others...>* /*type*/) {
        return "branches[" + joined<First, Others...>(" | ") + "]";
    }
    template <block First, block... Others>
    std::string operator()(const skip<First, Others...>* /*type*/) {
        return "skip[" + joined<First, Others...>(" -> ") + "]";
    }
    template <std::size_t First, std::size_t Count>
    std::string operator()(const slice<First, Count>* /*type*/) {
        return text("slice of ", Count, " from ", First);
    }

    template <block... Blocks>
    std::string joined([[maybe_unused]] const char* separator) {
        std::string line;
        ((line += (line.empty() ? "" : separator) + (*this)(static_cast<const Blocks*>(nullptr))), ...);
        return line;
    }

private:
    const std::size_t* m_units;
};

} // namespace detail::inline NEURITE_TARGET

inline namespace NEURITE_TARGET {

/// Prints the layers on one line, as in `input 8 -> dense 5 tanh -> dense 1 linear (51 parameters)`.
template <class Traits, scalar T, input_layer Input, block... Blocks>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const network<T, Input, Blocks...>& net) {
    const auto all = net.widths();
    const std::string line = detail::block_printer{all.values.data() + 1}.template joined<Blocks...>(" -> ");
    return out << detail::text("input ", net.inputs(), " -> ", line, " (", net.size(),
                               net.size() == 1 ? " parameter)" : " parameters)");
}

} // namespace NEURITE_TARGET
} // namespace neurite
