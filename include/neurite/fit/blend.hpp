#pragma once

// Stacking (Wolpert 1992; Breiman 1996): the kinds' outputs are added, before any softmax, with the weights that give
// the least error on the held-out rows.

#include <neurite/base/target.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/fit/search.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/kernel/vector.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace neurite::detail::fitting::inline NEURITE_TARGET {

/// A setting and a weight for each kind. The weights sum to 1, and a kind of no weight is dropped.
struct blend {
    std::vector<setting> settings;
    std::vector<double> weights;
};

/// A blend as it was on one fold, as a function of the encoded inputs.
class fold_model {
public:
    fold_model(std::span<const candidate_kind> kinds, const blend& mix, std::size_t fold) {
        for (std::size_t k = 0; k < kinds.size(); ++k) {
            if (mix.weights[k] > 0) {
                const std::size_t stage = std::min<std::size_t>(mix.settings[k].stage, kinds[k].errors.size() - 1);
                m_members.push_back(kinds[k].kind->of_fold(stage, fold));
                m_factors.push_back(mix.weights[k] * mix.settings[k].factor);
            }
        }
    }

    explicit fold_model(const graph& whole) : m_members{whole}, m_factors{1} {}

    [[nodiscard]] matrix<double> operator()(const matrix<double>& x) const {
        matrix<double> sum = times(m_factors.front(), m_members.front().run_rows(rows_of(x)));
        for (std::size_t k = 1; k < m_members.size(); ++k) {
            add_to(sum, m_factors[k], m_members[k].run_rows(rows_of(x)));
        }
        return sum;
    }

    /// The member that counts most.
    [[nodiscard]] const graph& leader() const {
        return m_members[static_cast<std::size_t>(std::max_element(m_factors.begin(), m_factors.end()) -
                                                  m_factors.begin())];
    }

    static void add_to(matrix<double>& sum, double factor, const matrix<double>& term) {
        std::span all{sum.data(), sum.size()};
        kernel::add(all, all, factor, std::span{term.data(), term.size()});
    }

private:
    std::vector<graph> m_members;
    std::vector<double> m_factors;
};

/// Every way to share some parts among so many kinds, as weights.
inline std::vector<std::vector<double>> weight_grid(std::size_t kinds, std::size_t parts = recipe::blend::parts) {
    const auto weight = [](std::size_t count) { return static_cast<double>(count) / recipe::blend::parts; };
    if (kinds == 1) {
        return {{weight(parts)}};
    }
    std::vector<std::vector<double>> grid;
    for (std::size_t last = 0; last <= parts; ++last) {
        for (std::vector<double>& weights : weight_grid(kinds - 1, parts - last)) {
            weights.push_back(weight(last));
            grid.push_back(weights);
        }
    }
    return grid;
}

/// Chooses a blend by all the folds, or by all but one, which can then judge it with no bias.
class blender {
public:
    blender(std::span<const candidate_kind> kinds, const head& targets, const held_examples& held,
            const task_runner& runner)
        : m_kinds{kinds}, m_grid{weight_grid(kinds.size())}, m_errors(m_grid.size(), std::vector<double>(held.size())) {
        if (kinds.size() > 1) {
            runner(held.size(), [&](std::size_t fold) { try_weights(targets, held[fold], fold); });
        }
    }

    [[nodiscard]] blend choose(std::optional<std::size_t> unseen = {}) const {
        std::vector<double> costs;
        for (std::size_t k = 0; k < m_grid.size(); ++k) {
            const auto kept =
                std::count_if(m_grid[k].begin(), m_grid[k].end(), [](double weight) { return weight > 0; });
            costs.push_back(total_error(m_errors[k], unseen) *
                            (1 + (recipe::blend::least_gain * static_cast<double>(kept))));
        }
        blend chosen{{}, m_grid[place_of_least(costs)]};
        for (const candidate_kind& each : m_kinds) {
            chosen.settings.push_back(each.best(unseen));
        }
        return chosen;
    }

private:
    void try_weights(const head& targets, const examples<double>& held, std::size_t fold) {
        std::vector<matrix<double>> outputs;
        for (const candidate_kind& each : m_kinds) {
            const setting best = each.best(fold);
            outputs.push_back(times(best.factor, each.kind->of_fold(best.stage, fold).run_rows(rows_of(held.x))));
        }
        for (std::size_t k = 0; k < m_grid.size(); ++k) {
            matrix<double> sum = times(m_grid[k].front(), outputs.front());
            for (std::size_t kind = 1; kind < outputs.size(); ++kind) {
                fold_model::add_to(sum, m_grid[k][kind], outputs[kind]);
            }
            m_errors[k][fold] = squared_errors(targets, sum, held);
        }
    }

    std::span<const candidate_kind> m_kinds;
    std::vector<std::vector<double>> m_grid;
    /// For each point of the grid, each fold's.
    std::vector<std::vector<double>> m_errors;
};

} // namespace neurite::detail::fitting::inline NEURITE_TARGET
