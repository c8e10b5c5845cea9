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

namespace neurite::detail::graphs {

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

    /// A column whose one encoder is a number with no limits, and which has no codes for missing.
    struct plain_column {
        std::size_t column;
        std::size_t place;
        bool skewed;
        line before;
        line after;

        NEURITE_INLINE double operator()(double x) const { return skewed ? through_asinh(x) : after(x); }

        /// std::asinh takes several times as long, to keep a relative accuracy near zero that is of no use here.
        [[nodiscard]] NEURITE_INLINE double through_asinh(double x) const {
            const double u = before(x);
            return after(std::copysign(std::log(std::abs(u) + std::sqrt((u * u) + 1)), u));
        }
    };

    struct other_column {
        std::size_t column;
        std::size_t place;
    };

    void prepare_columns() {
        const encoding& columns = m_function->columns;
        for_each_encoder(columns, [&]<class Encoder>(const Encoder& each, std::size_t column, std::size_t place) {
            if constexpr (std::same_as<Encoder, encoder::number>) {
                if (!each.limits && columns[column].width() == 1 && columns[column].missing_codes.empty()) {
                    const bool skewed = each.bend > 0;
                    m_numbers.push_back({column,
                                         place,
                                         skewed,
                                         {each.pivot, skewed ? 1 / each.bend : 0, 0},
                                         {each.scale.origin, each.gain(), each.scale.base}});
                    return;
                }
            }
            if (m_others.empty() || m_others.back().column != column) {
                m_others.push_back({column, place});
            }
        });
        m_plain = m_others.empty();
        const std::size_t width = columns.size();
        m_lines.resize(3 * width);
        for (const plain_column& each : m_numbers) {
            if (each.skewed) {
                m_skewed.push_back(each);
            } else {
                m_lines[each.column] = each.after.origin;
                m_lines[width + each.column] = each.after.gain;
                m_lines[(2 * width) + each.column] = each.after.base;
            }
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
        for (const plain_column& each : m_skewed) {
            const double scaled = each.through_asinh(raw[each.place]);
            alarms |= alarm(scaled);
            to[each.place] = static_cast<T>(scaled);
        }
        return (alarms & sign) == 0;
    }

    template <machine_float T>
    [[gnu::noinline]] NEURITE_TAGGED bool encode_any(const double* raw, T* to) const {
        const auto in_full = [&](std::size_t column, std::size_t place) {
            const input_column& each = m_function->columns[column];
            const bool accepted = each.accepts(raw[column]);
            if (accepted) {
                each.encode(raw[column], to + place);
            }
            return accepted;
        };
        for (const plain_column& each : m_numbers) {
            if (const double scaled = each(raw[each.column]); (alarm(scaled) & sign) == 0) [[likely]] {
                to[each.place] = static_cast<T>(scaled);
            } else if (!in_full(each.column, each.place)) {
                return false;
            }
        }
        return std::all_of(m_others.begin(), m_others.end(),
                           [&](const other_column& each) { return in_full(each.column, each.place); });
    }

    [[gnu::noinline]] NEURITE_TAGGED void decode_any(double* y) const { m_function->head->decode(y); }

    const graph_definition* m_function;
    /// Whether each column is plain.
    bool m_plain = true;
    /// The origins of all columns, their gains, and their bases. They are zeros for a skewed column.
    std::vector<double> m_lines;
    std::vector<plain_column> m_skewed;
    /// All the columns, for when some are not plain or a value is unusual.
    std::vector<plain_column> m_numbers;
    std::vector<other_column> m_others;
    bool m_one_number = false;
    target_kind m_bounded = target_kind::number;
    line m_target;
};

} // namespace neurite::detail::graphs
