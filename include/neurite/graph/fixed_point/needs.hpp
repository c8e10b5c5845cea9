#pragma once

// The scales in which each operation of a graph needs its input.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/fixed_point/program.hpp>
#include <neurite/graph/fixed_point/rounding.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail::graphs::fixed_point {

/// A scale for each element of a value.
struct need {
    std::vector<scale> scales{};
    /// Whether their steps must stay equal.
    bool uniform = false;

    /// Doubles the steps as often as the units that make the value need.
    void make_room_for(const std::vector<linear_form>& units) {
        double widest = 0;
        for (std::size_t j = 0; j < scales.size(); ++j) {
            scale& each = scales[j];
            each.step *=
                power_of_two_above(std::max<double>(units[j].finest_step(each.origin) / std::abs(each.step), 1));
            widest = std::max<double>(widest, each.step);
        }
        for (scale& each : scales) {
            each.step = uniform ? widest : each.step;
        }
    }
};

/// Beyond this an exponential is level to 16 bits.
inline constexpr double exponential_reach = 16;

/// A reader is named by the value that it makes, and the caller of the program by the one after the last.
class needs {
public:
    /// It refers to the function, and to the range of each element of each of its values. An output may come with the
    /// scale that it must have.
    needs(const graph_definition& function, const std::vector<std::vector<column_range>>& ranges,
          std::vector<std::optional<scale>> outputs)
        : m_function{function}, m_ranges{ranges}, m_outputs{std::move(outputs)}, m_readers(function.last() + 1) {
        for (std::size_t k = 0; k < function.last(); ++k) {
            for (const std::size_t source : function.operations[k].from) {
                m_readers[source].push_back(k + 1);
            }
        }
        m_readers.back().push_back(function.last() + 1);
    }

    [[nodiscard]] std::optional<std::size_t> only_reader(std::size_t value) const {
        return m_readers[value].size() == 1 ? std::optional{m_readers[value][0]} : std::nullopt;
    }

    /// What a value's only reader needs, or else whatever holds it best.
    [[nodiscard]] need of(std::size_t value) const {
        return only_reader(value) ? of(value, *only_reader(value)) : each_its_own(value);
    }

    [[nodiscard]] need of(std::size_t value, std::size_t reader) const {
        if (reader > m_function.last()) {
            return for_caller();
        }
        const overloaded needed{
            [&](const op::activation& f) {
                // A power of two after the gain puts the corners of an activation on the points of its curve.
                const double gain = f.gain == 0 ? 1 : std::abs(f.gain);
                const double seen = power_of_two_above(gain * size_of(value) * headroom);
                return about_zero(value, std::min<double>(seen, builtin(f)->level_beyond.value_or(seen)) / gain);
            },
            [&](const op::softmax&) { return about_zero(value, (size_of(value) * headroom) + exponential_reach); },
            [&](const op::layer_norm& norm) {
                return about_zero(value, std::max<double>(size_of(value) * headroom, std::sqrt(norm.epsilon)));
            },
            [&](const op::rbf& layer) { return for_distances(value, layer); },
            // What lies beyond the range of a minimum or a maximum may saturate.
            [&]<class Kind>(const Kind&) { return extreme_operation<Kind> ? of(reader) : each_its_own(value); }};
        return std::visit(needed, m_function.operations[reader - 1].what);
    }

    /// The scale of the square root of an RBF layer's result.
    [[nodiscard]] scale of_distances(std::size_t value) const {
        const std::size_t reader = only_reader(value).value_or(m_function.last() + 1);
        const auto* const f =
            reader <= m_function.last() ? m_function.operations[reader - 1].as<op::activation>() : nullptr;
        require(f != nullptr, "in 16 bits, an RBF layer must be followed by its activation");
        return {0, std::sqrt(of(value, reader).scales[0].step * -missing) / -missing};
    }

private:
    /// Real rows may go further than those that were tried.
    static constexpr double headroom = 1.5;

    [[nodiscard]] double size_of(std::size_t value) const {
        double most = 0;
        for (const column_range& range : m_ranges[value]) {
            most = std::max<double>({most, -range.low, range.high});
        }
        return most;
    }

    [[nodiscard]] need about_zero(std::size_t value, double reach) const {
        return {std::vector(m_ranges[value].size(), scale{0, reach / -missing}), true};
    }

    [[nodiscard]] need each_its_own(std::size_t value) const {
        need made;
        for (const column_range& range : m_ranges[value]) {
            made.scales.push_back(scale_for(range, headroom));
        }
        return made;
    }

    /// One step for all, with which the diagonal of the box about the inputs and the centres fits in 16 bits.
    [[nodiscard]] need for_distances(std::size_t value, const op::rbf& layer) const {
        need made{.uniform = true};
        double diagonal = 0;
        for (std::size_t i = 0; i < m_ranges[value].size(); ++i) {
            const double* const centres = &layer.weights[i * layer.units];
            const auto [least, greatest] = std::minmax_element(centres, centres + layer.units);
            const double low = std::min<double>(*least, m_ranges[value][i].low);
            const double high = std::max<double>(*greatest, m_ranges[value][i].high);
            made.scales.push_back({(low + high) / 2});
            diagonal = std::hypot(diagonal, high - low);
        }
        for (scale& each : made.scales) {
            each.step = diagonal > 0 ? diagonal * headroom / (2 * largest) : 1;
        }
        return made;
    }

    [[nodiscard]] need for_caller() const {
        need made = each_its_own(m_function.last());
        for (std::size_t j = 0; j < made.scales.size(); ++j) {
            made.scales[j] = m_outputs[j].value_or(made.scales[j]);
        }
        return made;
    }

    const graph_definition& m_function;
    const std::vector<std::vector<column_range>>& m_ranges;
    std::vector<std::optional<scale>> m_outputs;
    std::vector<std::vector<std::size_t>> m_readers;
};

} // namespace neurite::detail::graphs::fixed_point
