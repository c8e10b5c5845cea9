#pragma once

// Recovers a network's blocks from its graph. The *dominator* of a value is the last one that every path to it passes
// through. A block is what lies between a value and its dominator: a layer, a skip that ends in a sum, or branches that
// end in a gather.

#include <neurite/base/compiler.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/layout.hpp>
#include <neurite/network/layer_norm.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace neurite::detail::graphs {

/// A file may hold ε as a float.
inline bool has_usual_epsilon(const op::layer_norm& norm) {
    return norm.epsilon < 1 && static_cast<float>(norm.epsilon) == static_cast<float>(layer_norm::epsilon);
}

class layout_finder {
public:
    /// No compiler would take a type that passes these, and they bound the time and the stack that a file can ask for.
    static constexpr std::size_t most_operations = 4096;
    static constexpr std::size_t most_branches = 64;
    static constexpr std::size_t deepest_nesting = 64;

    NEURITE_COLD explicit layout_finder(const graph_definition& function)
        : m_function{function}, m_widths{function.widths()}, m_taken(m_widths.size()),
          m_found{function.scalar, function.inputs}, m_has_type{function.last() <= most_operations} {
        for (std::size_t k = 0; m_has_type && k < function.last(); ++k) {
            std::size_t common = function.operations[k].from.front();
            for (const std::size_t source : function.operations[k].from) {
                common = common_dominator(common, source);
            }
            m_dominators.push_back(common);
        }
        m_found.blocks = between(0, function.last());
    }

    [[nodiscard]] std::optional<layout> result() && {
        return m_has_type && !m_found.layers.empty() ? std::optional{std::move(m_found)} : std::nullopt;
    }

private:
    using kind = block_type::kind;

    /// Neighbouring elements of a value.
    struct run {
        std::size_t value;
        std::size_t first;
        std::size_t count;
    };

    /// Notes that the graph has no type, unless something holds.
    bool expect(bool holds) { return m_has_type = m_has_type && holds; }

    [[nodiscard]] const operation& maker_of(std::size_t value) const { return m_function.operations[value - 1]; }

    /// A value dominates itself here.
    [[nodiscard]] std::size_t common_dominator(std::size_t a, std::size_t b) const {
        while (a != b) {
            std::size_t& later = a < b ? b : a;
            later = m_dominators[later];
        }
        return a;
    }

    /// The sequence that leads to a value from one that dominates it.
    NEURITE_COLD block_type between(std::size_t start, std::size_t end) {
        expect(++m_depth <= deepest_nesting);
        std::vector<std::size_t> path; // Backwards. No operation may belong to two blocks.
        for (; end != start && expect(m_taken[end]++ == 0); end = m_dominators[end]) {
            path.push_back(end);
        }
        block_type made;
        while (m_has_type && !path.empty()) {
            const std::size_t value = path.back();
            path.pop_back();
            const operation& step = maker_of(value);
            if (step.as<op::gather>() != nullptr) {
                made.add(gathered(value));
            } else if (const auto* const sum = step.as<op::sum>()) {
                made.add(skipped(value, *sum));
            } else {
                made.add({kind::layer});
                if (add_layer(value, path.empty() ? value : path.back())) {
                    path.pop_back();
                }
            }
        }
        --m_depth;
        return made;
    }

    /// Says whether the value `next` is a part of the layer too: its activation, or a normalisation's gains and biases.
    NEURITE_COLD bool add_layer(std::size_t value, std::size_t next) {
        const operation& step = maker_of(value);
        layer_type& made = m_found.layers.emplace_back(
            layer_type{.name = "dense", .units = m_widths[value], .inputs = m_widths[step.from[0]], .value = value});
        if (const auto* const norm = step.as<op::layer_norm>()) {
            expect(has_usual_epsilon(*norm));
            made.name = layer_norm::name;
            made.value = maker_of(next).as<op::affine>() != nullptr ? next : value;
            return made.value != value;
        }
        if (!expect(step.layer() != nullptr)) {
            return false;
        }
        made.biased = !step.layer()->biases.empty();
        if (const auto* const custom = step.as<op::custom_layer>()) {
            made.name = custom->name;
            made.origin = op::origin::own;
        } else if (const auto* const ramps = step.as<op::ramps>()) {
            made.name = "piecewise_linear";
            made.origin = ramps->origin;
            made.pieces = ramps->pieces;
        } else if (step.as<op::rbf>() != nullptr) {
            made.name = "rbf";
        } else if (is_increasing_layer(step)) {
            made.name = "increasing";
        }
        const auto* const f = maker_of(next).as<op::activation>();
        if (f != nullptr) {
            made.activation = *f;
        }
        const activation_description* const known = builtin(made.activation);
        expect(made.is("rbf") ? is_builtin<halving>(made.activation) && made.activation.gain == 1
                              : known == nullptr || !known->internal);
        return f != nullptr;
    }

    NEURITE_COLD block_type skipped(std::size_t value, const op::sum& sum) {
        const std::vector<std::size_t>& from = maker_of(value).from;
        const std::size_t start = m_dominators[value];
        block_type made{kind::skip};
        if (expect(sum.weights == std::vector{1.0, 1.0} && (from[0] == start) != (from[1] == start))) {
            made.add(between(start, from[0] == start ? from[1] : from[0]));
        }
        return made;
    }

    NEURITE_COLD block_type gathered(std::size_t value) {
        const operation& step = maker_of(value);
        std::vector<run> runs;
        std::size_t last_source = step.from.size();
        for (const auto [source, place] : elements_of(*step.as<op::gather>(), step.from, m_widths)) {
            if (!expect(source < step.from.size() && runs.size() <= most_branches)) {
                return {};
            }
            if (std::exchange(last_source, source) != source || runs.back().first + runs.back().count != place) {
                runs.push_back({step.from[source], place, 0});
            }
            ++runs.back().count;
        }
        const block_type made = side_by_side(m_dominators[value], runs);
        return step.from.size() == 1 && runs.size() == 1 ? block_type{kind::slice, runs[0].first, runs[0].count} : made;
    }

    /// The first value after `start` that dominates this one, or `start` if they are the same.
    [[nodiscard]] std::size_t first_after(std::size_t start, std::size_t value) const {
        while (value != start && m_dominators[value] != start) {
            value = m_dominators[value];
        }
        return value;
    }

    /// Runs that share layers after `start` lie in one branch. If that moves them, slices put them back in order.
    NEURITE_COLD block_type side_by_side(std::size_t start, const std::vector<run>& runs) {
        block_type all{kind::branches};
        block_type in_order{kind::branches, 0, 0, std::vector<block_type>(runs.size())};
        bool moved = false;
        for (std::size_t k = 0, place = 0; m_has_type && k < runs.size(); ++k) {
            if (in_order.parts[k].is == kind::slice) {
                continue;
            }
            const std::size_t entry = first_after(start, runs[k].value);
            std::vector<run> shared;
            std::size_t fork = runs[k].value;
            for (std::size_t other = k; other < runs.size(); ++other) {
                if (other == k || (entry != start && first_after(start, runs[other].value) == entry)) {
                    moved = moved || other != k + shared.size();
                    in_order.parts[other] = {kind::slice, place, runs[other].count};
                    place += runs[other].count;
                    shared.push_back(runs[other]);
                    fork = common_dominator(fork, runs[other].value);
                }
            }
            block_type branch = between(start, fork);
            if (shared.size() > 1) {
                branch.add(side_by_side(fork, shared));
            } else if (runs[k].count < m_widths[fork]) {
                branch.add({kind::slice, runs[k].first, runs[k].count});
            }
            all.add(std::move(branch));
        }
        block_type made;
        made.add(std::move(all));
        made.add(moved ? std::move(in_order) : block_type{});
        return made;
    }

    const graph_definition& m_function;
    std::vector<std::size_t> m_widths;
    std::vector<std::size_t> m_dominators{0};
    /// How many blocks have claimed each value.
    std::vector<std::size_t> m_taken;
    std::size_t m_depth = 0;
    layout m_found;
    bool m_has_type;
};

} // namespace neurite::detail::graphs
