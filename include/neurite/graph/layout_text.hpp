#pragma once

// A layout as C++, and as its widths alone.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/layout.hpp>
#include <neurite/network/piecewise_linear.hpp>

#include <cstddef>
#include <string>

namespace neurite::detail::graphs {

/// Of a layer or an activation, which a file may make as long as it likes.
inline constexpr std::size_t longest_name = 60;

NEURITE_COLD inline std::string width_text(std::size_t width, const char* if_dynamic) {
    return width == dynamic ? if_dynamic : text(width);
}

NEURITE_COLD inline std::string type_name(const op::activation& f) {
    const activation_description* const known = builtin(f);
    std::string plain = text(known != nullptr ? "nn::act::" : "", shortened(f.name, longest_name));
    if (known != nullptr && known->alpha && f.alpha != *known->alpha) {
        plain = text("nn::act::", known->template_name, "<", real_literal(f.alpha), ">");
    }
    return f.gain == 1 ? plain : text("nn::act::gain<", plain, ", ", real_literal(f.gain), ">");
}

NEURITE_COLD inline std::string type_name(const layer_type& layer) {
    if (layer.is("layer_norm")) {
        return "nn::layer_norm";
    }
    std::string last;
    if (layer.is("dense") && !layer.biased) {
        last = ", nn::no_bias";
    } else if (layer.is("piecewise_linear") && layer.pieces != piecewise_linear<1>::weights_per_unit(1)) {
        last = text(", ", layer.pieces);
    }
    if (!layer.is("rbf") && (!last.empty() || !is_identity(layer.activation))) {
        last = text(", ", type_name(layer.activation), last);
    }
    return text(layer.origin == op::origin::own ? "" : "nn::", shortened(layer.name, longest_name), "<",
                width_text(layer.units, "nn::dynamic"), last, ">");
}

/// Spells blocks whose layers begin at `next`.
struct layout_speller {
    using kind = block_type::kind;

    const layer_type* next;

    NEURITE_COLD std::string parts(const block_type& block, std::string (layout_speller::*spell)(const block_type&),
                                   const char* separator) {
        std::string out;
        for (const block_type& part : block.parts) {
            out += &part == block.parts.data() ? "" : separator;
            out += (this->*spell)(part);
        }
        return out;
    }

    NEURITE_COLD std::string type(const block_type& block) {
        if (block.is == kind::layer) {
            return type_name(*next++);
        }
        if (block.is == kind::slice) {
            return text("nn::slice<", block.first, ", ", block.count, ">");
        }
        const char* const name = block.is == kind::skip ? "skip" : block.is == kind::branches ? "branches" : "sequence";
        return text("nn::", name, "<", parts(block, &layout_speller::type, ", "), ">");
    }

    NEURITE_COLD std::string widths(const block_type& block) {
        if (block.is == kind::layer || block.is == kind::slice) {
            return width_text(block.is == kind::layer ? next++->units : block.count, "n");
        }
        return block.is == kind::branches ? text("(", parts(block, &layout_speller::widths, "|"), ")")
                                          : parts(block, &layout_speller::widths, "-");
    }
};

} // namespace neurite::detail::graphs
