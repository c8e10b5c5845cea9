#pragma once

// From a graph to a program in 16-bit integers. Each element of each value has a scale, chosen from the range that it
// was seen to have. A linear operation takes any scales and gives any, so scaling costs nothing.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/fixed_point/columns.hpp>
#include <neurite/graph/fixed_point/needs.hpp>
#include <neurite/graph/fixed_point/program.hpp>
#include <neurite/graph/fixed_point/rounding.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail::fixed_point {

inline std::function<double(double)> function_of(const op::activation& f) {
    double (*value)(double, double) = nullptr;
    with_activation(f.name, [&]<activation A>(A /*builtin*/) { value = value_with<A, double>; });
    return [value, gain = f.gain, alpha = f.alpha](double x) { return value(gain * x, alpha); };
}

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
    /// @pre The graph has columns and a head, and only built-in operations. A head of classes has its softmax in it.
    quantiser(const graph_definition& function, const std::vector<std::vector<column_range>>& ranges,
              const choices& how)
        : m_function{function}, m_needs{function, ranges}, m_slack{how.slack} {
        m_values.push_back({0, add_inputs(m_code, function.columns, how)});
        for (const operation& step : function.operations) {
            m_values.push_back(std::visit([&](const auto& what) { return lower(what, step.from); }, step.what));
        }
        add_outputs(*function.head);
    }

    [[nodiscard]] const program& code() const { return m_code; }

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
        m_code.instructions.push_back({std::move(from), scales.size(), std::move(what)});
        return {m_code.instructions.size(), std::move(scales)};
    }

    /// Fills in the sums of an instruction, and adds it.
    template <class What>
    held emit_sums(What what, std::vector<std::size_t> from, const std::vector<linear_form>& units, need wanted) {
        wanted.make_room_for(units);
        static_cast<sums&>(what) = rounded(units, wanted.scales);
        held made = emit(std::move(what), std::move(from), std::move(wanted.scales));
        made.as_needed = true;
        return made;
    }

    held weighted_sum(const std::vector<std::size_t>& values, const std::vector<double>& weights, need wanted) {
        std::vector<linear_form> units(wanted.scales.size());
        std::vector<std::size_t> from;
        for (std::size_t k = 0; k < values.size(); ++k) {
            from.push_back(m_values[values[k]].slot);
            for (std::size_t j = 0; j < units.size(); ++j) {
                units[j].add(weights[k], m_values[values[k]].scales[j]);
            }
        }
        return emit_sums(mix{}, std::move(from), units, std::move(wanted));
    }

    /// A value in the scales that a reader needs. The reader of the last value is the head.
    held as_needed(std::size_t value, std::size_t reader) {
        return m_values[value].as_needed && m_needs.only_reader(value)
                   ? m_values[value]
                   : weighted_sum({value}, {1}, m_needs.of(value, reader));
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
        return emit_sums(dense{}, {x.slot}, units, m_needs.of(current()));
    }

    held lower(const op::sum& sum, const std::vector<std::size_t>& from) {
        return weighted_sum(from, sum.weights, m_needs.of(current()));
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
        return emit_sums(std::move(made), {x.slot}, units, m_needs.of(current()));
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
        const auto value = function_of(what);
        const samples f{[&](double q) {
            const double real = x.scales[0].origin + ((x.root ? std::max<double>(q, 0) : q) * x.scales[0].step);
            return value(x.root ? real * real : real);
        }};
        const scale result = f.tightest();
        return emit(lookup{add_curve(m_code, f.as_curve(result, m_slack))}, {x.slot},
                    std::vector(x.scales.size(), result));
    }

    held lower(const op::softmax& /*softmax*/, const std::vector<std::size_t>& from) {
        const held x = as_needed(from[0], current());
        require(x.scales.size() <= largest, "there are too many classes for 16 bits");
        const samples f{[&](double q) { return std::exp(std::min<double>(q, 0) * x.scales[0].step); }};
        return emit(softmax{add_curve(m_code, f.as_curve(fraction, m_slack / 2))}, {x.slot},
                    std::vector(x.scales.size(), fraction));
    }

    static held lower(const op::custom_layer& layer, const std::vector<std::size_t>& /*from*/) {
        fail("the layer ", cited(layer.name), " is not built in");
    }

    void add_outputs(const head& targets) {
        if (targets.classifies()) {
            m_code.outputs.assign(targets.width(), {.raw = fraction});
            return;
        }
        const held last = as_needed(m_function.last(), current());
        for (std::size_t j = 0; j < targets.width(); ++j) {
            const scale& y = last.scales[j];
            output made{.raw = fraction};
            if (targets.kinds[j] == target_kind::probability) {
                const samples f{[&](double q) { return 1 / (1 + std::exp(-y.origin - (q * y.step))); }};
                made.curve = add_curve(m_code, f.as_curve(fraction, m_slack / 2));
            } else {
                made.raw = m_needs.of_target(j, y);
            }
            if (targets.kinds[j] == target_kind::non_negative || targets.kinds[j] == target_kind::fraction) {
                made.low = made.raw.nearest(0);
                made.high = targets.kinds[j] == target_kind::fraction ? made.raw.nearest(1) : largest;
            }
            m_code.outputs.push_back(made);
        }
    }

    const graph_definition& m_function;
    needs m_needs;
    double m_slack;
    program m_code;
    std::vector<held> m_values;
};

} // namespace neurite::detail::fixed_point
