#pragma once

// What a program in 16-bit integers computes. io/c/fixed.hpp writes the same as C, to the bit.

#include <neurite/graph/encoding.hpp>
#include <neurite/graph/fixed_point/program.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

namespace neurite::detail::graphs::fixed_point {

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

    integers operator()(const extreme& f) const {
        const auto join = [&](integer a, integer b) { return (a < b) == f.greatest ? b : a; };
        integers y = f.limits.empty() ? source() : f.limits;
        for (const std::size_t value : step.from) {
            std::transform(y.begin(), y.end(), values[value].begin(), y.begin(), join);
        }
        return y;
    }

    integers operator()(const product& /*product*/) const {
        constexpr integer half = 1 << (fraction_bits - 1);
        integers y = source();
        std::transform(y.begin(), y.end(), values[step.from[1]].begin(), y.begin(),
                       [](integer a, integer b) { return saturated(shifted((a * b) + half, fraction_bits)); });
        return y;
    }

    integers operator()(const gather& picks) const {
        integers y;
        for (std::size_t j = 0; j < step.width; ++j) {
            y.push_back(values[step.from[static_cast<std::size_t>(picks.sources[j])]]
                              [static_cast<std::size_t>(picks.places[j])]);
        }
        return y;
    }

    integers operator()(const normalise& f) const {
        integer sum = f.floor;
        for (const integer x : source()) {
            sum += shifted(x * x, 2 * f.shift);
        }
        const integer length =
            (static_cast<integer>(std::sqrt(static_cast<double>(sum))) << f.shift) + (integer{1} << f.shift >> 1);
        integers y = source();
        for (integer& each : y) {
            each = saturated(each * (1 << fraction_bits) / length);
        }
        return y;
    }
};

/// Appends what one encoder makes of an integer.
struct encoding_machine {
    const program& code;
    integers& to;
    integer q;

    void operator()(const number& f) const {
        const integer within = std::clamp(q, f.least, f.greatest);
        to.push_back(q == missing ? f.typical : (f.curve ? code.curves[*f.curve](within) : within));
    }
    void operator()(const cycle& f) const {
        constexpr std::uint32_t quarter_turn = 1U << 30U;
        for (const std::uint32_t lead : {std::uint32_t{0}, quarter_turn}) {
            const std::uint32_t phase = f.start + (static_cast<std::uint32_t>(q) * f.rate) + lead;
            to.push_back(q == missing ? 0 : code.curves[f.curve]((phase >> 16U) + missing));
        }
    }
    void operator()(const one_hot& f) const {
        for (std::size_t k = 0; k < f.shares.size(); ++k) {
            to.push_back(q == missing ? 0 : (q == static_cast<integer>(k) ? flag : 0) - f.shares[k]);
        }
    }
    void operator()(const gap& /*gap*/) const { to.push_back(q == missing ? flag : 0); }
};

/// Value 0, for raw values that the columns accept.
inline integers encoded(const program& code, const encoding& columns, const double* raw) {
    integers all;
    for (const encoding_step& step : code.encoders) {
        const input_column& column = columns[step.column];
        const double x = raw[step.column];
        const integer q = column.is_missing(x) ? missing : code.inputs[step.column].nearest(column, x);
        std::visit(encoding_machine{code, all, q}, step.what);
    }
    return all;
}

/// The raw outputs for raw values that the columns accept, by way of the integers.
inline std::vector<double> run(const program& code, const encoding& columns, const double* raw) {
    std::vector<integers> values{encoded(code, columns, raw)};
    for (const instruction& step : code.instructions) {
        values.push_back(std::visit(machine{code, step, values}, step.what));
    }
    std::vector<double> y;
    for (const output& target : code.outputs) {
        const integer q = values.back()[y.size()];
        y.push_back(target.raw.real(std::clamp(q, target.low, target.high)));
    }
    return y;
}

} // namespace neurite::detail::graphs::fixed_point
