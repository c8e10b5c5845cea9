#pragma once

#include <neurite/base/target.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace neurite::detail {

/// Some of a network's first `capacity` layers, by their numbers.
class layer_set {
public:
    /// So that `key` is exact.
    static constexpr std::size_t capacity = 53;

    /// @pre The layer is below `capacity`.
    NEURITE_TAGGED constexpr void insert(std::size_t layer) { m_bits |= std::uint64_t{1} << layer; }

    [[nodiscard]] constexpr bool empty() const { return m_bits == 0; }
    [[nodiscard]] NEURITE_TAGGED constexpr bool contains(std::size_t layer) const {
        return layer < capacity && ((m_bits >> layer) & 1U) != 0;
    }
    /// The lowest layer that is not in the set.
    [[nodiscard]] constexpr std::size_t first_absent() const {
        return static_cast<std::size_t>(std::countr_one(m_bits));
    }
    /// A number that differs between sets, for processes to compare.
    [[nodiscard]] NEURITE_TAGGED constexpr double key() const { return static_cast<double>(m_bits); }

private:
    std::uint64_t m_bits = 0;
};

/// An empty set that the compiler knows to be so.
struct no_layers {
    static constexpr std::size_t first_absent() { return 0; }
};

} // namespace neurite::detail
