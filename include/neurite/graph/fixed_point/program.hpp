#pragma once

// A graph in 16-bit integers, as plain data.

#include <neurite/graph/encoding.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

namespace neurite::detail::graphs::fixed_point {

/// Wide enough that a test can see a sum leave 32 bits.
using integer = std::int64_t;
using integers = std::vector<integer>;

/// Every value lies within plus and minus this.
inline constexpr integer largest = INT16_MAX;
/// The one other 16-bit integer.
inline constexpr integer missing = INT16_MIN;
/// A fraction has this many bits.
inline constexpr int fraction_bits = 15;
/// The 1 of a category or a gap indicator.
inline constexpr integer flag = 1 << 14;

constexpr integer saturated(integer x) { return std::clamp(x, -largest, largest); }

/// x / 2ⁿ, rounded down, as a processor's arithmetic shift gives it.
constexpr integer shifted(integer x, integer bits) { return x >> bits; }

/// The number that an integer q stands for is origin + q · step.
struct scale {
    double origin = 0;
    double step = 1;

    [[nodiscard]] double real(integer q) const { return origin + (static_cast<double>(q) * step); }
    /// The nearest integer, saturated. A half is rounded away from 0.
    [[nodiscard]] integer nearest(double x) const {
        return std::llround(std::clamp<double>((x - origin) / step, -largest, largest));
    }

    friend bool operator==(const scale&, const scale&) = default;
};

/// A function of one integer. The top four bits choose a block, whose points are as close as the function needs there,
/// and it is straight between them. Blocks share no point, so it may jump at 0.
struct curve {
    static constexpr int block_bits = 12;
    static constexpr integer blocks = 16;

    /// For each block: where its points begin, and the logarithm of the distance between them.
    integers starts{};
    integers shifts{};
    integers points{};

    /// Between two points that lie 2ⁿ apart.
    static integer between(integer left, integer right, integer offset, integer bits) {
        return left + shifted(((right - left) * offset) + (integer{1} << bits >> 1), bits);
    }

    integer operator()(integer q) const {
        const auto block = static_cast<std::size_t>((q - missing) >> block_bits);
        const integer within = (q - missing) % (1 << block_bits);
        const auto left = static_cast<std::size_t>(starts[block] + (within >> shifts[block]));
        return between(points[left], points[left + 1], within % (integer{1} << shifts[block]), shifts[block]);
    }

    friend bool operator==(const curve&, const curve&) = default;
};

/// Each unit's result is (bias + Σ (weight · input >> guard)) >> shift, saturated.
struct sums {
    /// A row for each unit.
    integers weights{};
    integers biases{};
    integers shifts{};
    integer guard = 0;

    [[nodiscard]] std::size_t units() const { return biases.size(); }
    [[nodiscard]] std::size_t terms() const { return weights.size() / units(); }

    /// A size that no partial sum of a unit can pass, whatever the inputs.
    [[nodiscard]] integer bound(std::size_t unit) const {
        integer most = std::abs(biases[unit]);
        for (std::size_t k = unit * terms(); k < (unit + 1) * terms(); ++k) {
            most += shifted(std::abs(weights[k]) << fraction_bits, guard) + 1;
        }
        return most;
    }
};

/// A unit's terms are all elements of one value.
struct dense : sums {};

/// A unit's terms are the same element of several values.
struct mix : sums {};

/// A unit has a weight at each knot. An input's term is those of the knots either side of it, each times a fraction.
struct pieces : sums {
    /// Input i has knots starts[i] to starts[i + 1].
    integers starts{};
    integers knots{};
    /// (2³¹ - 1) / the distance to the next knot.
    integers reciprocals{};
};

/// Each unit's result is its distance from a centre, times a multiplier, shifted.
struct distances {
    integers centres{};
    integers multipliers{};
    integers shifts{};
};

/// A curve for each element.
struct lookup {
    std::size_t curve = 0;
};

/// Fractions that sum to 1, by a curve that is the exponential of a difference.
struct softmax {
    std::size_t curve = 0;
};

/// For each element, the least or the greatest of some values in one scale, and of its limit if there are any.
struct extreme {
    bool greatest = false;
    integers limits{};
};

/// The product of two values' integers, over 2¹⁵.
struct product {};

/// Element j is that at `places[j]` in the value `sources[j]` of those that are read.
struct gather {
    integers sources{};
    integers places{};
};

/// Each element as a fraction of √(floor + Σ (x² >> 2 · shift)) · 2^shift.
struct normalise {
    integer floor = 0;
    integer shift = 0;
};

struct instruction {
    std::vector<std::size_t> from;
    std::size_t width = 0;
    std::variant<dense, mix, pieces, distances, lookup, softmax, extreme, product, gather, normalise> what;
};

// The next four are the encoders of graph/encoders.hpp.

/// An integer within its limits, through any curve.
struct number {
    integer least = -largest;
    integer greatest = largest;
    std::optional<std::size_t> curve{};
    /// The result for a missing value.
    integer typical = 0;
};

/// A phase, in which a turn is 2³², is start + q · rate. The curve is the sine of its top 16 bits.
struct cycle {
    std::uint32_t start = 0;
    std::uint32_t rate = 0;
    std::size_t curve = 0;
};

struct one_hot {
    integers shares{};
};

struct gap {};

struct encoding_step {
    std::size_t column = 0;
    /// Of its first result in value 0.
    std::size_t place = 0;
    std::variant<number, cycle, one_hot, gap> what;
};

/// What the integer of one input column stands for.
struct input {
    scale raw{};
    /// A skewed column is transformed by a curve, or else before it becomes an integer.
    bool comes_transformed = false;

    /// The integer for a raw value that is not missing.
    [[nodiscard]] integer nearest(const input_column& column, double x) const {
        return raw.nearest(comes_transformed ? column.transformed(x) : x);
    }
};

/// What one element of the last value stands for, and the limits that it is brought within.
struct output {
    scale raw{};
    integer low = -largest;
    integer high = largest;
};

/// Value 0 is the encoded input, and instruction k makes value k + 1.
struct program {
    std::vector<input> inputs{};
    std::vector<encoding_step> encoders{};
    std::vector<instruction> instructions{};
    std::vector<output> outputs{};
    std::vector<curve> curves{};
};

} // namespace neurite::detail::graphs::fixed_point
