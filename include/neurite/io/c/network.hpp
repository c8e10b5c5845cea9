#pragma once

// A network as C. In these texts @ stands for the prefix of every name, and REAL for the network's scalar.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/network/description.hpp>
#include <neurite/network/network.hpp>

#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace neurite::detail {

template <machine_float T>
std::string c_number(T x) {
    require(is_finite(x), "a NaN or an infinity cannot be exported");
    const std::string spelt = text(x);
    return text(spelt, spelt.find_first_of(".e") == std::string::npos ? ".0" : "", std::same_as<T, float> ? "f" : "");
}

/// A literal in which nothing but letters, digits and plain punctuation is itself, so that no text can end it, form a
/// trigraph, or be taken for one of the marks that are replaced later.
inline std::string c_string(std::string_view words) {
    std::string out = "\"";
    for (const char c : words) {
        const unsigned byte = static_cast<unsigned char>(c);
        const bool plain =
            is_letter(c) || is_digit(c) || std::string_view{" _-+.,:()[]%="}.find(c) != std::string_view::npos;
        out += plain ? std::string{c} : text("\\", byte >> 6U, (byte >> 3U) & 7U, byte & 7U);
    }
    return out + '"';
}

/// The braces and items of an array.
template <class Items, class Spell>
std::string c_list(const Items& items, Spell spell) {
    std::string out = "{";
    std::size_t room = 0;
    for (const auto& item : items) {
        const std::string next = spell(item) + ',';
        out += room > next.size() ? " " : "\n        ";
        room = room > next.size() ? room - next.size() - 1 : 100 - std::min<std::size_t>(next.size(), 100);
        out += next;
    }
    return out + "\n    }";
}

template <std::size_t I, any_network Net>
std::string c_layer(const Net& net, bool tangents) {
    using T = typename Net::value_type;
    using L = typename Net::architecture::template layer_at<I>;
    using A = described<typename L::activation>;
    static_assert(
        requires {
            L::c_sum;
            A::plain::c_value;
        }, "neurite: to be exported, give your activation a static `c_value` and your layer a static `c_sum`");
    const std::span w{net.data() + net.shape().template offset<I>(), net.data() + net.shape().template offset<I + 1>()};
    const std::string gain = A::gain == 1 ? "" : c_number(static_cast<T>(A::gain)) + " * ";
    std::string tangent;
    if constexpr (requires {
                      L::c_tangent;
                      A::plain::c_slope;
                  }) {
        tangent = text("        if (d_in) {\n            REAL dz = 0;\n            ", L::c_tangent,
                       "\n            d_out[j] = ", gain, "dz * (", A::plain::c_slope, ");\n        }\n");
    }
    require(!tangents || !tangent.empty(), "layer ", I, " has no slope in C, so there is no Jacobian to export");
    return text("static inline void @_layer_", I, "(const REAL* in, REAL* out",
                tangents ? ", const REAL* d_in, REAL* d_out" : "", ") {\n",
                "    static const REAL parameters[] = ", c_list(w, c_number<T>), ";\n",
                "    const long inputs = ", net.widths()[I], ", units = ", net.widths()[I + 1], ";\n",
                "    long i, j;\n    for (j = 0; j < units; ++j) {\n        const REAL* const w = parameters + j;\n",
                "        REAL z = ", L::biased ? text("w[", net.shape().template weight_count<I>(), "]") : "0",
                ", x, y;\n        ", L::c_sum, "\n        x = ", gain, "z;\n        y = ", A::plain::c_value,
                ";\n        out[j] = y;\n", tangents ? tangent : "", "    }\n}\n\n");
}

/// Defines `@_network(in, out)`. With tangents it takes `d_in` and `d_out` too, which may be null.
template <any_network Net>
std::string c_network(const Net& net, bool tangents) {
    std::string layers;
    std::string arrays;
    std::string calls;
    for_each_index<Net::depth>([&](auto i) {
        const std::string from = i == 0 ? "in" : text("h", std::size_t{i});
        const std::string to = i + 1 == Net::depth ? "out" : text("h", i + 1);
        const std::string array = text(to, "[", net.widths()[i + 1], "]");
        layers += c_layer<i>(net, tangents);
        arrays += i + 1 == Net::depth ? "" : text("    REAL ", array, tangents ? ", d_" + array : "", ";\n");
        calls +=
            text("    @_layer_", std::size_t{i}, "(", from, ", ", to,
                 tangents ? text(", ", i == 0 ? "" : "d_in ? ", "d_", from, i == 0 ? "" : " : d_in", ", d_", to) : "",
                 ");\n");
    });
    return text(layers, "static inline void @_network(const REAL* in, REAL* out",
                tangents ? ", const REAL* d_in, REAL* d_out" : "", ") {\n", arrays, calls, "}\n\n");
}

/// The public functions of a bare network.
inline std::string c_bare_functions(bool jacobian) {
    constexpr const char* slopes = R"(/* slopes[j * @_inputs + k] is the derivative of output j by input k. */
static inline void @_jacobian(const REAL* x, REAL* slopes) {
    REAL y[@_outputs], d_x[@_inputs] = {0}, d_y[@_outputs];
    long j, k;
    for (k = 0; k < @_inputs; ++k) {
        d_x[k] = 1;
        @_network(x, y, d_x, d_y);
        d_x[k] = 0;
        for (j = 0; j < @_outputs; ++j) slopes[j * @_inputs + k] = d_y[j];
    }
}

)";
    return text("static inline void @_predict(const REAL* x, REAL* y) { @_network(x, y", jacobian ? ", 0, 0" : "",
                "); }\n\n", jacobian ? slopes : "");
}

} // namespace neurite::detail
