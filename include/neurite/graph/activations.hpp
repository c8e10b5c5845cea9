#pragma once

// The built-in activations at run time, and how a type is told to be one.

#include <neurite/base/compiler.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/network/activations.hpp>

#include <array>
#include <concepts>
#include <optional>
#include <span>
#include <string_view>

namespace neurite::detail::graphs {

template <class A>
concept takes_alpha = requires { A::alpha; };

/// What the static members of these names say in a built-in activation's type. Only the first three are required.
/// The formulas are in the language of graph/formula.hpp.
struct activation_description {
    std::string_view name;
    std::string_view c_value;
    /// In ONNX's operators. One that has an α and does not name it is one operator with that attribute.
    std::string_view onnx;
    /// It is empty if the function jumps.
    std::string_view c_slope{};
    /// Where ONNX Runtime lacks one of those operators for doubles, or an attribute would round α.
    std::string_view onnx_in_double = onnx;
    /// Other formulas that an import takes for it.
    std::span<const char* const> spellings{};
    /// The usual α, and the template that takes another.
    std::optional<double> alpha{};
    std::string_view template_name{};
    /// Bounds on its value.
    std::optional<double> least{};
    std::optional<double> greatest{};
    /// The size of argument beyond which it is level to 16 bits.
    std::optional<double> level_beyond{};
    /// Whether it is absent from `act`, so that a dense layer's type cannot name it.
    bool internal = false;

    [[nodiscard]] constexpr bool jumps() const { return c_slope.empty(); }
};

template <activation A>
constexpr activation_description description_of() {
    activation_description made{A::name, A::c_value, A::onnx};
    if constexpr (differentiable<A>) {
        made.c_slope = A::c_slope;
    }
    if constexpr (requires { A::onnx_in_double; }) {
        made.onnx_in_double = A::onnx_in_double;
    }
    if constexpr (requires { A::spellings; }) {
        made.spellings = A::spellings;
    }
    if constexpr (takes_alpha<A>) {
        made.alpha = A::alpha;
        made.template_name = A::template_name;
    }
    if constexpr (requires { A::least; }) {
        made.least = A::least;
    }
    if constexpr (requires { A::greatest; }) {
        made.greatest = A::greatest;
    }
    if constexpr (requires { A::level_beyond; }) {
        made.level_beyond = A::level_beyond;
    }
    made.internal = requires { A::internal; };
    return made;
}

template <activation... All>
constexpr std::array<activation_description, sizeof...(All)> descriptions_of(activation_list<All...> /*list*/) {
    return {description_of<All>()...};
}

/// In the order of `builtin_activations`.
inline constexpr std::array activation_descriptions = descriptions_of(builtin_activations{});

/// The description of an operation's function. It is null for a user's own, whatever its name.
inline const activation_description* builtin(const op::activation& f) {
    for (const activation_description& each : activation_descriptions) {
        if (each.name == f.name && f.origin != op::origin::own && f.c_value.empty()) {
            return &each;
        }
    }
    return nullptr;
}

/// Whether an operation's function is this built-in one, with any gain.
template <activation A>
bool is_builtin(const op::activation& f) {
    return f.name == A::name && builtin(f) != nullptr;
}

/// Calls `visit(A{})` with the type of an operation's function, if that is built in.
template <class Visit>
void with_activation(const op::activation& f, Visit visit) {
    [&]<activation... All>(activation_list<All...> /*list*/) {
        static_cast<void>(((is_builtin<All>(f) && (visit(All{}), true)) || ...));
    }(builtin_activations{});
}

/// A built-in activation's value, with `alpha` in place of its own if it has one.
template <activation A, pack V>
NEURITE_INLINE V value_with(V x, [[maybe_unused]] V alpha) {
    if constexpr (takes_alpha<A>) {
        return A::value(x, alpha);
    } else {
        return A::value(x);
    }
}

template <differentiable A, pack V>
NEURITE_INLINE V slope_with(V x, V y, [[maybe_unused]] V alpha) {
    if constexpr (takes_alpha<A>) {
        return A::slope(x, y, alpha);
    } else {
        return A::slope(x, y);
    }
}

/// An activation type as a plain one and a gain.
template <activation A>
struct without_gain {
    using type = A;
    static constexpr double gain = 1;
};
template <activation F, act::number G>
struct without_gain<act::gain<F, G>> {
    using type = typename without_gain<F>::type;
    static constexpr double gain = G.value * without_gain<F>::gain;
};

/// Whether two types are one, but for their α.
template <class A, class B>
inline constexpr bool same_but_for_alpha = std::same_as<A, B>;
template <template <act::number> class Family, act::number One, act::number Other>
inline constexpr bool same_but_for_alpha<Family<One>, Family<Other>> = true;

template <activation A>
inline constexpr bool is_builtin_activation = []<activation... All>(activation_list<All...> /*list*/) {
    return (same_but_for_alpha<typename without_gain<A>::type, All> || ...);
}(builtin_activations{});

/// A type that has another `value` than a built-in one that it derives from, but has inherited that one's C.
template <class A, class Base>
concept outdates_c_of = std::derived_from<A, Base> && requires { requires& A::c_value == &Base::c_value; } &&
                        !requires { requires& A::template value<double> == &Base::template value<double>; };

template <class A>
inline constexpr bool has_outdated_c = []<activation... All>(activation_list<All...> /*list*/) {
    return (outdates_c_of<A, All> || ...);
}(builtin_activations{});

/// An activation type as an operation. A user's own has whichever of the name and the C expressions it gives.
template <activation A>
op::activation activation_operation() {
    using plain = typename without_gain<A>::type;
    op::activation made{.gain = without_gain<A>::gain};
    if constexpr (requires { plain::name; }) {
        made.name = plain::name;
    }
    if constexpr (!is_builtin_activation<plain>) {
        made.origin = op::origin::own;
        if constexpr (requires { plain::c_value; } && !has_outdated_c<plain>) {
            made.c_value = plain::c_value;
        }
        if constexpr (requires { plain::c_slope; }) {
            made.c_slope = plain::c_slope;
        }
    } else if constexpr (takes_alpha<plain>) {
        made.alpha = plain::alpha;
    }
    return made;
}

/// Whether an operation leaves its input as it is.
inline bool is_identity(const op::activation& f) { return is_builtin<act::linear>(f) && f.gain == 1; }

} // namespace neurite::detail::graphs
