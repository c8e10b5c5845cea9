#pragma once

#include <neurite/base/compiler.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace neurite::detail::graphs {

/// asinh u to within 7e-9 for |u| < 65535, in a third of the time of a square root and a logarithm. It is a cubic in
/// v = 1 + |u| on each of 32 equal pieces of each octave of v, so the leading bits of v choose the piece.
class quick_asinh {
public:
    static const quick_asinh& shared() {
        static const quick_asinh table;
        return table;
    }

    /// Replaces u by its asinh, unless it is too large or a NaN.
    NEURITE_INLINE bool apply(double& u) const {
        const double v = 1 + std::abs(u);
        const std::uint64_t piece = (std::bit_cast<std::uint64_t>(v) - one) >> idle_bits;
        if (piece >= pieces) [[unlikely]] {
            return false;
        }
        const std::array<double, 4>& c = m_cubics[static_cast<std::size_t>(piece)];
        u = std::copysign((c[0] + (c[1] * v)) + (v * v * (c[2] + (c[3] * v))), u);
        return true;
    }

private:
    static constexpr std::uint64_t one = std::bit_cast<std::uint64_t>(1.0);
    static constexpr unsigned idle_bits = 52 - 5;
    static constexpr std::size_t pieces = std::size_t{16} * 32;

    /// Each cubic interpolates at the Chebyshev points that include its ends, so that the pieces meet.
    NEURITE_COLD quick_asinh() {
        for (std::size_t piece = 0; piece < pieces; ++piece) {
            const auto start = std::bit_cast<double>(one + (std::uint64_t{piece} << idle_bits));
            const auto end = std::bit_cast<double>(one + (std::uint64_t{piece + 1} << idle_bits));
            const std::array at{start, start + ((end - start) / 4), end - ((end - start) / 4), end};
            std::array<double, 4>& c = m_cubics[piece];
            for (std::size_t k = 0; k < 4; ++k) {
                c[k] = std::asinh(at[k] - 1);
            }
            // Newton's divided differences, and from those the powers of v (Björck and Pereyra 1970).
            for (std::size_t order = 1; order < 4; ++order) {
                for (std::size_t k = 3; k >= order; --k) {
                    c[k] = (c[k] - c[k - 1]) / (at[k] - at[k - order]);
                }
            }
            for (std::size_t node = 3; node-- > 0;) {
                for (std::size_t k = node; k < 3; ++k) {
                    c[k] -= at[node] * c[k + 1];
                }
            }
        }
    }

    std::array<std::array<double, 4>, pieces> m_cubics{};
};

} // namespace neurite::detail::graphs
