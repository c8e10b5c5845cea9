#pragma once

// Encoding and decoding one sample in little more time than a small network takes. What is common goes a short way,
// through factors that are worked out once. Anything else goes to the columns and the head themselves.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/head.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

namespace neurite::detail {

class sample_coder {
public:
    /// It refers to the definition.
    explicit sample_coder(const graph_definition& function) : m_function{&function} {
        prepare_columns();
        const auto& targets = function.head;
        m_one_number = targets && targets->kinds.size() == 1 && targets->kinds[0] != target_kind::probability;
        if (m_one_number) {
            const column_scale& scale = targets->scales[0];
            m_target = {scale.base, scale.spread / scale.span, scale.origin};
            m_bounded = targets->kinds[0];
        }
    }

    /// Writes the `width` inputs of the graph, as `encode_row` does to rounding. It fails where that does.
    /// @pre The graph has columns.
    template <machine_float T, extent Width>
    [[nodiscard]] NEURITE_INLINE bool encode(const double* raw, Width width, T* to) const {
        if (m_plain && encode_numbers(raw, width, to)) [[likely]] {
            return true;
        }
        return encode_any(raw, to);
    }

    /// Turns the graph's last value into its result.
    NEURITE_INLINE void decode(double* y) const {
        if (m_one_number) [[likely]] {
            const double value = m_target(*y);
            const bool below = m_bounded != target_kind::number && value < 0;
            const bool above = m_bounded == target_kind::fraction && value > 1;
            *y = below ? 0 : (above ? 1 : value);
        } else if (m_function->head) {
            decode_any(y);
        }
    }

private:
    /// The origin is subtracted first, or a date would lose its digits.
    struct line {
        double origin = 0;
        double gain = 0;
        double base = 0;

        NEURITE_INLINE double operator()(double x) const { return base + ((x - origin) * gain); }
    };

    struct skewed_column {
        std::size_t place;
        line before;
        line after;
    };

    /// The short way is a fusion of encoders, where each column has one and that is a number.
    void prepare_columns() {
        const encoding& columns = m_function->columns;
        m_lines.resize(3 * columns.size());
        for_each_encoder(columns, [&]<class Encoder>(const Encoder& each, std::size_t column, std::size_t place) {
            if constexpr (std::same_as<Encoder, encoder::number>) {
                m_plain = m_plain && place == column && columns[column].missing_codes.empty();
                prepare_number(each, column);
            } else {
                m_plain = false;
            }
        });
    }

    void prepare_number(const encoder::number& number, std::size_t k) {
        const std::size_t width = m_function->columns.size();
        const line scale{number.scale.origin, number.gain(), number.scale.base};
        if (number.limits) {
            m_plain = false;
        } else if (number.bend > 0) {
            m_skewed.push_back({k, {number.pivot, 1 / number.bend, 0}, scale});
        } else {
            m_lines[k] = scale.origin;
            m_lines[width + k] = scale.gain;
            m_lines[(2 * width) + k] = scale.base;
        }
    }

    static constexpr std::uint64_t sign = std::uint64_t{1} << 63U;

    /// Has its top bit set if x is a NaN, or too large to go unclamped. Bits survive -ffast-math, and or-ing
    /// vectorises.
    NEURITE_INLINE static std::uint64_t alarm(double x) {
        return (std::bit_cast<std::uint64_t>(x) & ~sign) +
               (sign - std::bit_cast<std::uint64_t>(input_column::largest_input));
    }

    /// Fails if a value is missing, infinite or huge.
    template <machine_float T, extent Width>
    NEURITE_INLINE bool encode_numbers(const double* raw, Width width, T* to) const {
        const double* const lines = m_lines.data();
        std::uint64_t alarms = 0;
        for_each_block<4>(width, [&](auto count, std::size_t first) NEURITE_LAMBDA {
            std::array<T, count> block;
            for (std::size_t j = 0; j < decltype(count)::value; ++j) {
                const std::size_t k = first + j;
                const double scaled = line{lines[k], lines[width + k], lines[(2 * width) + k]}(raw[k]);
                alarms |= alarm(scaled);
                block[j] = static_cast<T>(scaled);
            }
            std::memcpy(to + first, block.data(), sizeof block);
        });
        for (const skewed_column& each : m_skewed) {
            const double u = each.before(raw[each.place]);
            // std::asinh takes several times as long, to keep a relative accuracy near zero that is of no use here.
            const double scaled = each.after(std::copysign(std::log(std::abs(u) + std::sqrt((u * u) + 1)), u));
            alarms |= alarm(scaled);
            to[each.place] = static_cast<T>(scaled);
        }
        return (alarms & sign) == 0;
    }

    template <machine_float T>
    [[gnu::noinline]] NEURITE_TAGGED bool encode_any(const double* raw, T* to) const {
        return encode_row(m_function->columns, raw, to);
    }

    [[gnu::noinline]] NEURITE_TAGGED void decode_any(double* y) const { m_function->head->decode(y); }

    const graph_definition* m_function;
    /// Whether each column is a number that makes one input.
    bool m_plain = true;
    /// The origins of all columns, their gains, and their bases. They are zeros for a skewed column.
    std::vector<double> m_lines;
    std::vector<skewed_column> m_skewed;
    bool m_one_number = false;
    target_kind m_bounded = target_kind::number;
    line m_target;
};

} // namespace neurite::detail
