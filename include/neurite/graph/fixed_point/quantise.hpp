#pragma once

// From a graph to a program in 16-bit integers. Each element of each value has a scale, chosen from the range that it
// was seen to have. A linear operation takes any scales and gives any, so scaling costs nothing.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/bounds.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/evaluation.hpp>
#include <neurite/graph/fixed_point/assembler.hpp>
#include <neurite/graph/fixed_point/calibration.hpp>
#include <neurite/graph/fixed_point/columns.hpp>
#include <neurite/graph/fixed_point/needs.hpp>
#include <neurite/graph/fixed_point/program.hpp>
#include <neurite/graph/fixed_point/rounding.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail::graphs::fixed_point {

/// One unit's function of one input, whose values at the knots lie `stride` apart.
inline double interpolated(const std::vector<double>& knots, const double* values, std::size_t stride, double x) {
    const auto right = static_cast<std::size_t>(std::upper_bound(knots.begin(), knots.end(), x) - knots.begin());
    if (right == 0 || right == knots.size()) {
        return values[right == 0 ? 0 : (right - 1) * stride];
    }
    const double share = (x - knots[right - 1]) / (knots[right] - knots[right - 1]);
    return std::lerp(values[(right - 1) * stride], values[right * stride], share);
}

class quantiser {
public:
    quantiser(const calibration& seen, const choices& how)
        : m_seen{seen}, m_widths{seen.function.widths()}, m_needs{seen.function, seen.ranges, seen.outputs},
          m_slack{how.slack} {
        m_values.push_back({0, add_inputs(m_made.code, seen.function.columns, how)});
        m_made.start(seen.function.columns, rows_of(seen.rows));
        for (const operation& step : seen.function.operations) {
            m_values.push_back(visit_operation([&](const auto& what) { return this->lower(what, step.from); }, step));
        }
        add_outputs();
    }

    [[nodiscard]] const program& code() const { return m_made.code; }

private:
    /// Where the program has a value of the graph, and in which scales.
    struct held {
        std::size_t slot = 0;
        std::vector<scale> scales{};
        /// Whether those are what its only reader needs.
        bool as_needed = false;
        /// Whether they give its square root.
        bool root = false;
    };

    /// The value that is being made.
    [[nodiscard]] std::size_t current() const { return m_values.size(); }

    template <class What>
    held emit(What what, std::vector<std::size_t> from, std::vector<scale> scales) {
        return {m_made.add(std::move(what), std::move(from), scales.size()), std::move(scales)};
    }

    /// Fills in the sums of an instruction that makes a value of the graph, and adds it.
    template <class What>
    held emit_sums(What what, std::vector<std::size_t> from, const std::vector<linear_form>& units, std::size_t value,
                   need wanted) {
        wanted.make_room_for(units);
        static_cast<sums&>(what) = rounded(units, wanted.scales);
        return {m_made.add_sums(std::move(what), std::move(from), wanted.scales, m_seen.values[value]), wanted.scales,
                true};
    }

    /// The units of a weighted sum of some values.
    [[nodiscard]] std::vector<linear_form> mixed(const std::vector<std::size_t>& values,
                                                 const std::vector<double>& weights) const {
        std::vector<linear_form> units(m_widths[values[0]]);
        for (std::size_t k = 0; k < values.size(); ++k) {
            for (std::size_t j = 0; j < units.size(); ++j) {
                units[j].add(weights[k], m_values[values[k]].scales[j]);
            }
        }
        return units;
    }

    [[nodiscard]] std::vector<std::size_t> slots_of(std::vector<std::size_t> values) const {
        std::ranges::transform(values, values.begin(), [&](std::size_t value) { return m_values[value].slot; });
        return values;
    }

    held rescaled(std::size_t value, need wanted) {
        return emit_sums(mix{}, slots_of({value}), mixed({value}, {1}), value, std::move(wanted));
    }

    /// A value in the scales that a reader needs.
    held as_needed(std::size_t value, std::size_t reader) {
        const held& now = m_values[value];
        need wanted = m_needs.of(value, reader);
        const bool is_newest = now.slot > 0 && now.slot == code().instructions.size();
        return (now.as_needed && m_needs.only_reader(value)) || (is_newest && now.scales == wanted.scales)
                   ? now
                   : rescaled(value, std::move(wanted));
    }

    held lower(const op::dense& layer, const std::vector<std::size_t>& from) {
        const held& x = m_values[from[0]];
        std::vector<linear_form> units(layer.units);
        for (std::size_t j = 0; j < layer.units; ++j) {
            units[j].bias = layer.biases.empty() ? 0 : layer.biases[j];
            for (std::size_t i = 0; i < x.scales.size(); ++i) {
                units[j].add(layer.weights[(i * layer.units) + j], x.scales[i]);
            }
        }
        return emit_sums(dense{}, {x.slot}, units, current(), m_needs.of(current()));
    }

    held lower(const op::sum& sum, const std::vector<std::size_t>& from) {
        return emit_sums(mix{}, slots_of(from), mixed(from, sum.weights), current(), m_needs.of(current()));
    }

    held lower(const op::affine& map, const std::vector<std::size_t>& from) {
        held same{m_values[from[0]].slot, m_values[from[0]].scales};
        for (std::size_t j = 0; j < same.scales.size(); ++j) {
            scale& each = same.scales[j];
            each = {(map.scales[j] * each.origin) + map.offsets[j], map.scales[j] * each.step};
        }
        return same;
    }

    /// The knots move to the nearest integers, and take the function's values there.
    held lower(const op::piecewise_linear& layer, const std::vector<std::size_t>& from) {
        const held& x = m_values[from[0]];
        pieces made;
        std::vector<linear_form> units(layer.units);
        const double* values = layer.values.data();
        for (std::size_t i = 0; i < x.scales.size(); ++i) {
            integers knots;
            for (const double knot : layer.knots[i]) {
                knots.push_back(x.scales[i].step == 0 ? 0 : x.scales[i].nearest(knot));
            }
            std::sort(knots.begin(), knots.end());
            knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
            made.starts.push_back(std::ssize(made.knots));
            for (std::size_t k = 0; k < knots.size(); ++k) {
                made.knots.push_back(knots[k]);
                made.reciprocals.push_back(k + 1 < knots.size() ? INT32_MAX / (knots[k + 1] - knots[k]) : 0);
                for (std::size_t j = 0; j < layer.units; ++j) {
                    units[j].add(interpolated(layer.knots[i], values + j, layer.units, x.scales[i].real(knots[k])),
                                 fraction);
                }
            }
            values += layer.knots[i].size() * layer.units;
        }
        made.starts.push_back(std::ssize(made.knots));
        return emit_sums(std::move(made), {x.slot}, units, current(), m_needs.of(current()));
    }

    /// It holds distances, since their squares would need twice the bits.
    held lower(const op::rbf& layer, const std::vector<std::size_t>& from) {
        constexpr int longest_shift = 30;
        const held x = as_needed(from[0], current());
        const scale result = m_needs.of_distances(current());
        distances made;
        for (std::size_t j = 0; j < layer.units; ++j) {
            for (std::size_t i = 0; i < x.scales.size(); ++i) {
                made.centres.push_back(x.scales[i].nearest(layer.weights[(i * layer.units) + j]));
            }
            const double gain = std::abs(layer.biases[j]) * x.scales[0].step / result.step;
            int shift = longest_shift;
            while (shift > 0 && std::ldexp(gain, shift) > largest) {
                --shift;
            }
            made.multipliers.push_back(scale{}.nearest(std::ldexp(gain, shift)));
            made.shifts.push_back(shift);
        }
        // Both the root and the shift round down, by half a step on average.
        const scale centred{result.step / 2, result.step};
        held roots = emit(std::move(made), {x.slot}, std::vector(layer.units, centred));
        roots.as_needed = roots.root = true;
        return roots;
    }

    held lower(const op::activation& what, const std::vector<std::size_t>& from) {
        const held x = as_needed(from[0], current());
        const auto value = library_functions::of(what);
        const samples f{[&](double q) {
            const double real = x.scales[0].origin + ((x.root ? std::max<double>(q, 0) : q) * x.scales[0].step);
            return value(x.root ? real * real : real);
        }};
        const scale result = f.tightest();
        return emit(lookup{add_curve(m_made.code, f.as_curve(result, m_slack))}, {x.slot},
                    std::vector(x.scales.size(), result));
    }

    held lower(const op::softmax& /*softmax*/, const std::vector<std::size_t>& from) {
        const held x = as_needed(from[0], current());
        require(x.scales.size() <= largest, "there are too many classes for 16 bits");
        const samples f{[&](double q) { return std::exp(std::min<double>(q, 0) * x.scales[0].step); }};
        return emit(softmax{add_curve(m_made.code, f.as_curve(fraction, m_slack / 2))}, {x.slot},
                    std::vector(x.scales.size(), fraction));
    }

    /// The values are compared in one scale.
    template <extreme_operation Kind>
    held lower(const Kind& what, const std::vector<std::size_t>& from) {
        need common = m_needs.of(current());
        std::vector<std::size_t> slots;
        if (from.size() == 1) {
            held x = as_needed(from[0], current());
            slots.push_back(x.slot);
            common.scales = std::move(x.scales);
        } else {
            for (const std::size_t value : from) {
                common.make_room_for(mixed({value}, {1}));
            }
            for (const std::size_t value : from) {
                slots.push_back(rescaled(value, common).slot);
            }
        }
        extreme made{std::same_as<Kind, op::maximum>};
        for (std::size_t j = 0; j < what.limits.size(); ++j) {
            made.limits.push_back(common.scales[j].nearest(what.limits[j]));
        }
        held result = emit(std::move(made), std::move(slots), std::move(common.scales));
        result.as_needed = true;
        return result;
    }

    /// (a + s p) (b + t q) is a sum of p, q and their product.
    held lower(const op::product& /*product*/, const std::vector<std::size_t>& from) {
        std::vector<std::size_t> slots = slots_of(from);
        slots.push_back(m_made.add(product{}, slots, m_widths[current()]));
        std::vector<linear_form> units;
        for (std::size_t j = 0; j < m_widths[current()]; ++j) {
            const auto [a, s] = m_values[from[0]].scales[j];
            const auto [b, t] = m_values[from[1]].scales[j];
            units.push_back({{s * b, t * a, s * t / fraction.step}, a * b});
        }
        return emit_sums(mix{}, std::move(slots), units, current(), m_needs.of(current()));
    }

    /// A constant is any integer, in a scale whose step is 0.
    held lower(const op::gather& picks, const std::vector<std::size_t>& from) {
        gather made;
        std::vector<scale> scales;
        for (const auto [source, place] : elements_of(picks, from, m_widths)) {
            const bool varies = source < from.size();
            made.sources.push_back(varies ? static_cast<integer>(source) : 0);
            made.places.push_back(varies ? static_cast<integer>(place) : 0);
            scales.push_back(varies ? m_values[from[source]].scales[place] : scale{picks.constants[place], 0});
        }
        return emit(std::move(made), slots_of(from), std::move(scales));
    }

    /// With the shift, neither the squares nor the floor can pass 2³¹.
    held lower(const op::layer_norm& norm, const std::vector<std::size_t>& from) {
        const held x = as_needed(from[0], current());
        const auto count = static_cast<double>(x.scales.size());
        require(x.scales.size() <= largest, "a layer normalisation is too wide for 16 bits");
        int shift = 0;
        while (std::ldexp(count, -2 * shift) >= 2) {
            ++shift;
        }
        const double floor = std::ldexp(count * norm.epsilon / x.scales[0].step / x.scales[0].step, -2 * shift);
        return emit(normalise{std::max<integer>(std::llround(floor), 1), shift}, {x.slot},
                    std::vector(x.scales.size(), scale{0, fraction.step * std::sqrt(count)}));
    }

    static held lower(const op::custom_layer& layer, const std::vector<std::size_t>& /*from*/) {
        fail("the layer ", cited(layer.name), " is not built in");
    }

    /// An output's limits are rounded inwards, so that a clip holds. They stand in for the clips that end the graph.
    void add_outputs() {
        const held last = as_needed(m_seen.function.last(), current());
        const std::vector<value_bounds> bounds = bounds_of_result(m_seen.function);
        for (std::size_t j = 0; j < bounds.size(); ++j) {
            const scale& raw = last.scales[j];
            output made{raw, bounds[j].least ? raw.nearest(*bounds[j].least) : -largest,
                        bounds[j].greatest ? raw.nearest(*bounds[j].greatest) : largest};
            made.low += made.low < made.high && bounds[j].least && raw.real(made.low) < *bounds[j].least ? 1 : 0;
            made.high -=
                made.low < made.high && bounds[j].greatest && raw.real(made.high) > *bounds[j].greatest ? 1 : 0;
            m_made.code.outputs.push_back(made);
        }
        std::vector<instruction>& all = m_made.code.instructions;
        while (all.size() > 1 && std::holds_alternative<extreme>(all.back().what) &&
               all.back().from == std::vector{all.size() - 1}) {
            all.pop_back();
        }
    }

    const calibration& m_seen;
    std::vector<std::size_t> m_widths;
    needs m_needs;
    double m_slack;
    assembler m_made;
    std::vector<held> m_values;
};

} // namespace neurite::detail::graphs::fixed_point
