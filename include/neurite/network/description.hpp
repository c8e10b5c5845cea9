#pragma once

#include <neurite/base/error.hpp>
#include <neurite/network/activations.hpp>

#include <string>

namespace neurite::detail {

/// An activation's gain, and what a file calls it.
template <activation A>
struct described {
    static constexpr double gain = 1;

    static std::string name() {
        static_assert(
            requires { A::name; }, "neurite: give your activation or layer a static `name`, to be saved under");
        return A::name;
    }
};

template <activation F, act::number G>
struct described<act::gain<F, G>> {
    static constexpr double gain = G.value * described<F>::gain;

    static std::string name() { return text(described<F>::name(), " with gain ", G.value); }
};

} // namespace neurite::detail
