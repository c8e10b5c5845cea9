#pragma once

#include <neurite/graph/decoder.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/encoders.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/graph/selection.hpp>
#include <neurite/graph/simplify.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace neurite::detail::graphs {

/// In floats, a number's encoder only subtracts this, and leaves its scale to the graph. A date less an origin near it
/// is exact, whereas the difference of two large products is not.
inline double origin_in_float(const encoder::number& number) { return static_cast<float>(number.scale.origin); }

/// The operations in float that follow such encoders, and end in raw units. The scales of the columns and the head are
/// folded into the dense layers beside them, and elsewhere are affine operations.
inline graph_definition with_scaling_folded(const graph_definition& function) {
    op::affine scales = selection::identity(function.inputs);
    for_each_encoder(function.columns, overloaded{[&](const encoder::number& number, std::size_t, std::size_t place) {
                                                      scales.scales[place] = number.gain();
                                                      scales.offsets[place] =
                                                          number.scale.apply(origin_in_float(number));
                                                  },
                                                  [](const auto&, std::size_t, std::size_t) {}});
    graph_definition folded{.scalar = scalar_type::float32, .inputs = function.inputs};
    folded.add(std::move(scales));
    graph_definition decoded = with_decoder(function);
    for (operation& step : decoded.operations) {
        for (std::size_t& source : step.from) {
            ++source;
        }
        folded.operations.push_back(std::move(step));
    }
    return simplified(std::move(folded));
}

} // namespace neurite::detail::graphs
