#pragma once

#include <neurite/base/target.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace neurite {

/// Where a sequence of random numbers starts. Equal seeds give equal results with every compiler and library.
struct seed {
    std::uint64_t value = 1;

    /// The seed 1.
    constexpr seed() = default;
    /// From any number.
    constexpr seed(std::uint64_t number) : value{number} {} // NOLINT(google-explicit-constructor): for `.seed = 7`
};

/// SplitMix64 (Steele, Lea and Flood 2014). The standard distributions differ between libraries, so these are ours.
class generator {
public:
    /// At the start of a seed's sequence.
    constexpr explicit generator(seed start = {}) : m_state{start.value} {}

    /// 64 random bits.
    constexpr std::uint64_t bits() {
        std::uint64_t z = m_state += 0x9e37'79b9'7f4a'7c15;
        z = (z ^ (z >> 30U)) * 0xbf58'476d'1ce4'e5b9;
        z = (z ^ (z >> 27U)) * 0x94d0'49bb'1331'11eb;
        return z ^ (z >> 31U);
    }

    /// Uniform on [low, high). The explicit fma rounds alike whether or not the compiler contracts expressions.
    NEURITE_TAGGED double uniform(double low = 0, double high = 1) {
        return std::fma(static_cast<double>(bits() >> 11U) * 0x1p-53, high - low, low);
    }

    /// Normal with mean 0 and variance 1, by Marsaglia's polar method.
    NEURITE_TAGGED double normal() {
        for (;;) {
            const double u = uniform(-1, 1);
            const double v = uniform(-1, 1);
            if (const double s = std::fma(u, u, v * v); s > 0 && s < 1) {
                return u * std::sqrt(-2 * std::log(s) / s);
            }
        }
    }

    /// Uniform on 0 to count - 1.
    constexpr std::size_t below(std::size_t count) { return static_cast<std::size_t>(bits() % count); }

    /// Fisher and Yates's shuffle.
    constexpr void shuffle(std::span<std::size_t> items) {
        for (std::size_t left = items.size(); left > 1; --left) {
            std::swap(items[left - 1], items[below(left)]);
        }
    }

private:
    std::uint64_t m_state;
};

namespace detail::inline NEURITE_TARGET {

/// 0, 1, ..., count - 1.
inline std::vector<std::size_t> indices(std::size_t count) {
    std::vector<std::size_t> all(count);
    std::iota(all.begin(), all.end(), std::size_t{0});
    return all;
}

} // namespace detail::inline NEURITE_TARGET
} // namespace neurite
