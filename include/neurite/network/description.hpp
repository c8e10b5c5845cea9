#pragma once

// What networks and their policies are called, in files and in programs.

#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/text.hpp>
#include <neurite/network/activations.hpp>
#include <neurite/network/network.hpp>

#include <concepts>
#include <cstddef>
#include <string>

namespace neurite {
namespace detail {

template <scalar T>
constexpr const char* scalar_name() {
    static_assert(machine_float<T>, "neurite: files hold floats and doubles, so convert the network to one of those");
    return std::same_as<T, float> ? "float" : "double";
}

template <class Policy>
std::string policy_name() {
    static_assert(
        requires { Policy::name; }, "neurite: give your activation or layer a static `name`, to be saved under");
    return Policy::name;
}

/// An activation as a plain one and a gain.
template <activation A>
struct described {
    using plain = A;
    static constexpr double gain = 1;

    static std::string name() { return policy_name<A>(); }
    static std::string spelling() {
        if constexpr (requires { A::alpha; }) {
            if (std::same_as<A, act::leaky<A::alpha>> && !std::same_as<A, act::leaky_relu>) {
                return text("nn::act::leaky<", A::alpha, ">");
            }
            if (std::same_as<A, act::exponential_linear<A::alpha>> && !std::same_as<A, act::elu>) {
                return text("nn::act::exponential_linear<", A::alpha, ">");
            }
        }
        const bool ours = is_one_of(name(), {"step", "sign", "saturating", "tanh", "sigmoid", "gaussian", "linear",
                                             "relu", "gelu", "silu", "softplus", "elu", "leaky_relu"});
        return (ours ? "nn::act::" : "") + name();
    }
};

template <activation F, act::number G>
struct described<act::gain<F, G>> {
    using plain = typename described<F>::plain;
    static constexpr double gain = G.value * described<F>::gain;

    static std::string name() { return text(described<F>::name(), " with gain ", G.value); }
    static std::string spelling() { return text("nn::act::gain<", described<F>::spelling(), ", ", G.value, ">"); }
};

/// As in 8-5-1, with n for a width that is dynamic.
template <class Widths>
std::string widths_text(const Widths& all) {
    std::string out;
    for (const std::size_t width : all) {
        out += text(out.empty() ? "" : "-", width == dynamic ? "n" : text(width));
    }
    return out;
}

} // namespace detail

} // namespace neurite
