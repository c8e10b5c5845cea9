#pragma once

#include <neurite/base/api.hpp>
#include <neurite/graph/sample_coder.hpp>

#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace neurite::detail::graphs {

NEURITE_API sample_coder::sample_coder(const graph_definition& function)
    : m_function{&function}, m_lines{3 * function.columns.size()} {
    const encoding& columns = function.columns;
    for_each_encoder(columns, [&]<class Encoder>(const Encoder& each, std::size_t column, std::size_t place) {
        if constexpr (std::same_as<Encoder, encoder::number>) {
            if (!each.limits && columns[column].width() == 1 && columns[column].missing_codes.empty()) {
                add_plain(each, column, place);
                return;
            }
        }
        if (m_others.empty() || m_others.back().column != column) {
            m_others.push_back({column, place});
        }
    });
    if (!columns.empty()) {
        m_inputs = m_others.empty() ? way::short_way : way::in_full;
    }
    if (function.head) {
        prepare_head(*function.head);
    }
}

NEURITE_API void sample_coder::add_plain(const encoder::number& number, std::size_t column, std::size_t place) {
    constexpr double most_gain = 16; // A greater one would lift the error of `quick_asinh` above a float's.
    const line scale{number.scale.origin, number.gain(), number.scale.base};
    if (number.bend == 0) {
        const std::size_t width = m_function->columns.size();
        m_lines[column] = scale.origin;
        m_lines[width + column] = scale.gain;
        m_lines[(2 * width) + column] = scale.base;
        m_numbers.push_back({column, place});
    } else if (std::abs(scale.gain) <= most_gain && std::abs(scale(0)) < input_column::largest_input / 2) {
        m_skewed.push_back({column, place, number.pivot, 1 / number.bend, scale});
        m_asinh = &quick_asinh::shared();
    } else {
        m_others.push_back({column, place});
    }
}

NEURITE_API void sample_coder::prepare_head(const head& targets) {
    m_outputs = targets.kinds.size() == 1 && !targets.decoder_of(0).logistic ? way::short_way : way::in_full;
    if (m_outputs == way::short_way) {
        const auto infinity = std::bit_cast<double>(std::uint64_t{0x7ff} << 52U); // Bits survive -ffast-math.
        const decoder target = targets.decoder_of(0);
        m_gain = target.gain();
        m_offset = target.offset();
        m_least = target.least.value_or(-infinity);
        m_greatest = target.greatest.value_or(infinity);
    }
}

} // namespace neurite::detail::graphs
