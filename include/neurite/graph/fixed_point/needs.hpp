#pragma once

// The scales in which each operation of a graph needs its input.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/fixed_point/program.hpp>
#include <neurite/graph/fixed_point/rounding.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::fixed_point {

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

/// Beyond this an exponential or a logistic function is level to 16 bits.
inline constexpr double exponential_reach = 16;

/// The size of argument beyond which an activation is level to 16 bits, if it ever is.
inline std::optional<double> reach_of(std::string_view activation) {
    constexpr std::array<std::pair<std::string_view, double>, 6> known{{{"tanh", 8},
                                                                        {"sigmoid", exponential_reach},
                                                                        {"gaussian", 4},
                                                                        {"saturating", 2},
                                                                        {"halving", 16},
                                                                        {"laplacian", 256}}};
    for (const auto& [name, reach] : known) {
        if (name == activation) {
            return reach;
        }
    }
    return std::nullopt;
}

/// A reader is named by the value that it makes, and the head by the one after the last.
class needs {
public:
    needs(const graph_definition& function, const std::vector<std::vector<column_range>>& ranges)
        : m_function{function}, m_ranges{ranges}, m_readers(function.last() + 1) {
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
            return for_head();
        }
        const operation& step = m_function.operations[reader - 1];
        if (const auto* const f = step.as<op::activation>()) {
            // A power of two after the gain puts the corners of an activation on the points of its curve.
            const double gain = f->gain == 0 ? 1 : std::abs(f->gain);
            const double seen = power_of_two_above(gain * size_of(value) * headroom);
            return about_zero(value, std::min<double>(seen, reach_of(f->name).value_or(seen)) / gain);
        }
        if (step.as<op::softmax>() != nullptr) {
            return about_zero(value, (size_of(value) * headroom) + exponential_reach);
        }
        return step.as<op::rbf>() != nullptr ? for_distances(value, *step.as<op::rbf>()) : each_its_own(value);
    }

    /// The scale of the square root of an RBF layer's result.
    [[nodiscard]] scale of_distances(std::size_t value) const {
        const std::size_t reader = only_reader(value).value_or(m_function.last() + 1);
        const auto* const f =
            reader <= m_function.last() ? m_function.operations[reader - 1].as<op::activation>() : nullptr;
        require(f != nullptr, "in 16 bits, an RBF layer must be followed by its activation");
        return {0, std::sqrt(of(value, reader).scales[0].step * -missing) / -missing};
    }

    /// The raw scale of a target whose output is held in another.
    [[nodiscard]] scale of_target(std::size_t j, const scale& output) const {
        const column_scale& map = m_function.head->scales[j];
        const scale wanted = target_scale(j);
        return map.spread == 0 ? wanted : scale{wanted.origin, wanted.step * (output.step / held_as(j).step)};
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

    [[nodiscard]] scale target_scale(std::size_t j) const {
        const head& targets = *m_function.head;
        const auto raw = [&](double y) { return targets.bounded(j, targets.scales[j].invert(y)); };
        const double one = raw(m_ranges.back()[j].low);
        const double other = raw(m_ranges.back()[j].high);
        return scale_for({std::min<double>(one, other), std::max<double>(one, other)}, headroom);
    }

    /// The scale of an output in which its integer is that of its target.
    [[nodiscard]] scale held_as(std::size_t j) const {
        const column_scale& map = m_function.head->scales[j];
        if (m_function.head->kinds[j] == target_kind::probability) {
            return {0, exponential_reach / -missing};
        }
        constexpr double leaves_nothing = 1e30; // A constant target is its origin, whatever the output.
        const scale raw = target_scale(j);
        return {map.apply(raw.origin), map.spread == 0 ? leaves_nothing : raw.step / map.spread * map.span};
    }

    [[nodiscard]] need for_head() const {
        need made;
        for (std::size_t j = 0; j < m_function.head->width(); ++j) {
            made.scales.push_back(held_as(j));
        }
        return made;
    }

    const graph_definition& m_function;
    const std::vector<std::vector<column_range>>& m_ranges;
    std::vector<std::vector<std::size_t>> m_readers;
};

} // namespace neurite::detail::fixed_point
