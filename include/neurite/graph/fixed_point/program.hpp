#pragma once

// A graph in 16-bit integers, as plain data, and what it computes. io/c/fixed.hpp writes the same as C, to the bit.

#include <neurite/graph/encoding.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

namespace neurite::detail::fixed_point {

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

struct instruction {
    std::vector<std::size_t> from;
    std::size_t width = 0;
    std::variant<dense, mix, pieces, distances, lookup, softmax> what;
};

/// A phase, in which a turn is 2³², is start + q · rate.
struct cycle {
    std::uint32_t start = 0;
    std::uint32_t rate = 0;
};

/// What one input column becomes.
struct input {
    /// Of its raw values.
    scale raw{};
    /// A skewed column is transformed by a curve, or else before it becomes an integer.
    std::optional<std::size_t> curve{};
    bool comes_transformed = false;
    /// What a missing number becomes.
    integer typical = 0;
    integers shares{};
    std::vector<cycle> cycles{};
    bool indicator = false;

    /// The integer for a raw value that is not missing.
    [[nodiscard]] integer nearest(const input_column& column, double x) const {
        return raw.nearest(comes_transformed ? column.transformed(x) : x);
    }
};

/// What one element of the last value becomes.
struct output {
    /// Of its raw values.
    scale raw{};
    /// For a probability.
    std::optional<std::size_t> curve{};
    integer low = -largest;
    integer high = largest;
};

/// Value 0 is the encoded input, and instruction k makes value k + 1.
struct program {
    std::vector<input> inputs{};
    std::vector<instruction> instructions{};
    std::vector<output> outputs{};
    std::vector<curve> curves{};
    /// The curve of the top 16 bits of a phase, if any column has cycles.
    std::size_t sine = 0;
};

/// Runs one instruction.
struct machine {
    const program& code;
    const instruction& step;
    const std::vector<integers>& values;

    /// `term(unit, k, its weights)` is one product.
    template <class Term>
    [[nodiscard]] integers summed(const sums& all, std::size_t terms, Term term) const {
        integers y = all.biases;
        for (std::size_t j = 0; j < y.size(); ++j) {
            const integer* const weights = &all.weights[j * all.terms()];
            for (std::size_t k = 0; k < terms; ++k) {
                y[j] += shifted(term(j, k, weights), all.guard);
            }
            y[j] = saturated(shifted(y[j], all.shifts[j]));
        }
        return y;
    }

    [[nodiscard]] const integers& source() const { return values[step.from.front()]; }

    integers operator()(const dense& layer) const {
        const integer* const x = source().data();
        return summed(layer, layer.terms(), [=](std::size_t, std::size_t k, const integer* w) { return w[k] * x[k]; });
    }

    integers operator()(const mix& layer) const {
        return summed(layer, layer.terms(),
                      [&](std::size_t j, std::size_t k, const integer* w) { return w[k] * values[step.from[k]][j]; });
    }

    integers operator()(const pieces& layer) const {
        std::vector<std::size_t> left;
        integers part;
        for (std::size_t i = 0; i < source().size(); ++i) {
            const integer x = source()[i];
            auto k = static_cast<std::size_t>(layer.starts[i]);
            while (k + 1 < static_cast<std::size_t>(layer.starts[i + 1]) && x >= layer.knots[k + 1]) {
                ++k;
            }
            left.push_back(k);
            part.push_back(x > layer.knots[k] ? shifted((x - layer.knots[k]) * layer.reciprocals[k], 16) : 0);
        }
        return summed(layer, left.size(), [&](std::size_t, std::size_t i, const integer* w) {
            return (w[left[i]] * ((1 << fraction_bits) - part[i])) + (part[i] > 0 ? w[left[i] + 1] * part[i] : 0);
        });
    }

    integers operator()(const distances& layer) const {
        const integer* centre = layer.centres.data();
        integers y;
        for (std::size_t j = 0; j < step.width; ++j) {
            integer sum = 0;
            for (const integer x : source()) {
                sum += (x - *centre) * (x - *centre);
                ++centre;
            }
            const auto root = static_cast<integer>(std::sqrt(std::min<double>(static_cast<double>(sum), UINT32_MAX)));
            y.push_back(saturated(shifted(root * layer.multipliers[j], layer.shifts[j])));
        }
        return y;
    }

    integers operator()(const lookup& f) const {
        integers y = source();
        for (integer& each : y) {
            each = code.curves[f.curve](each);
        }
        return y;
    }

    integers operator()(const softmax& f) const {
        integers y = source();
        const integer top = *std::max_element(y.begin(), y.end());
        integer total = 0;
        for (integer& each : y) {
            each = code.curves[f.curve](saturated(each - top));
            total += each;
        }
        for (integer& each : y) {
            each = saturated((each << fraction_bits) / total);
        }
        return y;
    }
};

inline void append_encoded(integers& to, const program& code, const input& column, integer q) {
    constexpr std::uint32_t quarter_turn = 1U << 30U;
    const bool gap = q == missing;
    for (std::size_t k = 0; k < column.shares.size(); ++k) {
        to.push_back(gap ? 0 : (q == static_cast<integer>(k) ? flag : 0) - column.shares[k]);
    }
    if (column.shares.empty()) {
        const integer number = column.curve ? code.curves[*column.curve](q) : q;
        to.push_back(gap ? column.typical : number);
    }
    for (const cycle& each : column.cycles) {
        for (const std::uint32_t lead : {std::uint32_t{0}, quarter_turn}) {
            const std::uint32_t phase = each.start + (static_cast<std::uint32_t>(q) * each.rate) + lead;
            to.push_back(gap ? 0 : code.curves[code.sine]((phase >> 16U) + missing));
        }
    }
    if (column.indicator) {
        to.push_back(gap ? flag : 0);
    }
}

/// The raw outputs for raw values that the columns accept, by way of the integers.
inline std::vector<double> run(const program& code, const encoding& columns, const double* raw) {
    std::vector<integers> values(1);
    for (std::size_t k = 0; k < columns.size(); ++k) {
        const input& column = code.inputs[k];
        append_encoded(values[0], code, column,
                       columns[k].is_missing(raw[k]) ? missing : column.nearest(columns[k], raw[k]));
    }
    for (const instruction& step : code.instructions) {
        values.push_back(std::visit(machine{code, step, values}, step.what));
    }
    std::vector<double> y;
    for (const output& target : code.outputs) {
        const integer q = values.back()[y.size()];
        y.push_back(
            target.raw.real(std::clamp(target.curve ? code.curves[*target.curve](q) : q, target.low, target.high)));
    }
    return y;
}

} // namespace neurite::detail::fixed_point
