#pragma once

// Encoding and decoding one sample in little more time than a small network takes. What is common goes a short way,
// through factors that are worked out once. Anything else goes to the columns and the head themselves.

#include <neurite/base/api.hpp>
#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/graph/narrowing.hpp>
#include <neurite/graph/quick_asinh.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/simd.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace neurite::detail::graphs {

class sample_coder {
public:
    /// It refers to the definition.
    NEURITE_API explicit sample_coder(const graph_definition& function);

    /// Writes the `width` inputs of the graph, as `encode_row` does to the rounding of T. It fails where that does.
    template <pack V = simd::widest<double>, machine_float T, extent Width>
    [[nodiscard]] NEURITE_INLINE bool encode(const double* raw, Width width, T* to) const {
        if (m_inputs == way::short_way && encode_numbers<V>(raw, width, to)) [[likely]] {
            return true;
        }
        if (m_inputs == way::as_they_are) {
            convert_in<V>(raw, width, to);
            return true;
        }
        return encode_any(raw, to);
    }

    /// Turns the graph's last value into its result.
    template <machine_float T, extent Width>
    NEURITE_INLINE void decode(const T* last, Width width, double* y) const {
        if (m_outputs == way::short_way) [[likely]] {
            const double value = (m_gain * last[0]) + m_offset;
            const double not_below = value < m_least ? m_least : value;
            *y = m_greatest < not_below ? m_greatest : not_below;
            return;
        }
        convert(last, width, y);
        if (m_outputs == way::in_full) {
            decode_any(y);
        }
    }

    /// Gives the result of a sample that `encode` has failed on.
    NEURITE_COLD static void refuse(std::size_t width, double* y) { std::fill_n(y, width, not_a_number()); }

private:
    enum class way : unsigned char { as_they_are, short_way, in_full };

    /// The origin is subtracted first, or a date would lose its digits.
    struct line {
        double origin = 0;
        double gain = 0;
        double base = 0;

        NEURITE_INLINE double operator()(double x) const { return base + ((x - origin) * gain); }
    };

    struct placed_column {
        std::size_t column;
        std::size_t place;
    };

    struct skewed_column {
        std::size_t column;
        std::size_t place;
        double pivot;
        double sharpness;
        line after;
    };

    /// A column whose one encoder is a number with no limits, and which has no codes for missing.
    NEURITE_API void add_plain(const encoder::number& number, std::size_t column, std::size_t place);
    NEURITE_API void prepare_head(const head& targets);

    /// Whether x is neither a NaN nor too large to go unclamped. Bits survive -ffast-math.
    NEURITE_INLINE static bool is_ordinary(double x) {
        return std::bit_cast<std::uint64_t>(x) << 1U < std::bit_cast<std::uint64_t>(input_column::largest_input) << 1U;
    }

    /// Each of these fails if a value is missing, infinite or huge.
    template <machine_float T>
    NEURITE_INLINE bool encode_skewed(const skewed_column& each, const double* raw, T* to) const {
        double u = (raw[each.column] - each.pivot) * each.sharpness;
        if constexpr (std::same_as<T, float>) {
            const bool held = m_asinh->apply(u);
            to[each.place] = static_cast<T>(each.after(u));
            return held;
        } else { // std::asinh takes several times as long, to keep a relative accuracy near zero that is of no use.
            to[each.place] = each.after(std::copysign(std::log(std::abs(u) + std::sqrt((u * u) + 1)), u));
            return is_ordinary(to[each.place]);
        }
    }

    template <pack V, machine_float T, extent Width>
    NEURITE_INLINE bool encode_numbers(const double* raw, Width width, T* to) const {
        const double* const lines = m_lines.data();
        const double size = sum_over_packs<V>(width, [=]<pack P>(std::type_identity<P>, std::size_t k) NEURITE_LAMBDA {
            const P offsets = simd::load<P>(raw + k) - simd::load<P>(lines + k);
            const P scaled =
                simd::fma(offsets, simd::load<P>(lines + width + k), simd::load<P>(lines + (2 * width) + k));
            store_as(to + k, scaled);
            return math::abs(scaled);
        });
        for (const skewed_column& each : m_skewed) {
            if (!encode_skewed(each, raw, to)) [[unlikely]] {
                return false;
            }
        }
        return is_ordinary(size);
    }

    template <machine_float T>
    [[gnu::noinline]] NEURITE_TAGGED bool encode_any(const double* raw, T* to) const {
        const std::size_t width = m_function->columns.size();
        bool accepted = true;
        for (const auto [k, place] : m_numbers) {
            const double scaled = line{m_lines[k], m_lines[width + k], m_lines[(2 * width) + k]}(raw[k]);
            to[place] = static_cast<T>(scaled);
            accepted = accepted && (is_ordinary(scaled) || encode_in_full(k, raw, to + place));
        }
        for (const skewed_column& each : m_skewed) {
            accepted = accepted && (encode_skewed(each, raw, to) || encode_in_full(each.column, raw, to + each.place));
        }
        for (const auto [k, place] : m_others) {
            accepted = accepted && encode_in_full(k, raw, to + place);
        }
        return accepted;
    }

    template <machine_float T>
    [[gnu::noinline]] NEURITE_TAGGED bool encode_in_full(std::size_t column, const double* raw, T* to) const {
        const input_column& each = m_function->columns[column];
        const bool accepted = each.accepts(raw[column]);
        if (accepted) {
            each.encode(raw[column], to);
        }
        return accepted;
    }

    [[gnu::noinline]] NEURITE_TAGGED void decode_any(double* y) const { m_function->head->decode(y); }

    const graph_definition* m_function;
    way m_inputs = way::as_they_are;
    way m_outputs = way::as_they_are;
    /// The origins of all columns, their gains, and their bases. They are zeros but for those of `m_numbers`.
    buffer<double> m_lines;
    /// Each column is in one of these three. The short way is for when the last is empty.
    std::vector<placed_column> m_numbers;
    std::vector<skewed_column> m_skewed;
    std::vector<placed_column> m_others;
    const quick_asinh* m_asinh = nullptr;
    /// The short way for one target.
    double m_gain = 1;
    double m_offset = 0;
    double m_least = 0;
    double m_greatest = 0;
};

} // namespace neurite::detail::graphs

#ifndef NEURITE_COMPILED
#include <neurite/graph/sample_coder-inl.hpp>
#endif
