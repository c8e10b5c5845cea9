#pragma once

// A linear model by ridge regression. Its ridge is that of the greatest marginal likelihood (MacKay 1992), which on few
// rows is steadier than the choice of cross-validation. The later stages weight the inputs by their relevance, which
// comes near the lasso, and try stronger ridges where the rows are not independent.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/fit/member_kind.hpp>
#include <neurite/fit/members/relevance.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/ridge_path.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::fitting::inline NEURITE_TARGET {

/// Ridge regression along the principal axes of the scaled inputs, where any ridge takes a division for each axis.
class ridge_spectrum {
public:
    /// It refers to the moments.
    ridge_spectrum(const ridge_path& moments, std::vector<double> scales)
        : m_moments{&moments}, m_scales{std::move(scales)}, m_axes(inputs() * inputs()) {
        for (std::size_t k = 0; k < m_axes.size(); ++k) {
            const std::size_t i = k / inputs();
            const std::size_t j = k % inputs();
            m_axes[k] = m_scales[i] * m_scales[j] * moments.product(i, j);
        }
        const auto values = blas::eigen(m_axes.data(), inputs());
        m_eigenvalues.assign(values.data(), values.data() + inputs());
        std::ranges::replace_if(m_eigenvalues, [](double each) { return each < 0; }, 0);
        for (std::size_t target = inputs(); target < moments.means().size(); ++target) {
            std::vector<double>& along = m_projections.emplace_back(inputs());
            for (std::size_t k = 0; k < m_axes.size(); ++k) {
                along[k / inputs()] += m_axes[k] * m_scales[k % inputs()] * moments.product(k % inputs(), target);
            }
        }
    }

    /// With X the centred inputs, the evidence for a ridge λ is, but for a constant, the sum over the targets of
    /// -(rows - 1) log(squared errors + λ |w|²) - log det(1 + XᵀX / λ).
    [[nodiscard]] double likeliest_ridge(double rows) const {
        using settings = recipe::linear;
        std::vector<double> ridges{settings::least_ridge * rows};
        while (ridges.back() < settings::most_ridge * rows) {
            ridges.push_back(ridges.back() * settings::ridge_step);
        }
        std::vector<double> costs(ridges.size());
        for (std::size_t k = 0; k < ridges.size(); ++k) {
            for (std::size_t j = 0; j < m_projections.size(); ++j) {
                costs[k] += (rows - 1) * std::log(penalised_squares(j, ridges[k]));
                for (const double eigenvalue : m_eigenvalues) {
                    costs[k] += std::log1p(eigenvalue / ridges[k]);
                }
            }
        }
        return ridges[place_of_least(costs)];
    }

    /// The sum of a target's squared errors, and of the ridge times its squared weights.
    [[nodiscard]] double penalised_squares(std::size_t target, double ridge) const {
        constexpr double rounding = 1e-13;
        const double total = m_moments->product(inputs() + target, inputs() + target);
        double left = total;
        for (std::size_t axis = 0; axis < inputs(); ++axis) {
            left -= std::pow(m_projections[target][axis], 2) / (m_eigenvalues[axis] + ridge);
        }
        return std::max<double>(left, rounding * (1 + total));
    }

    [[nodiscard]] op::dense solve(double ridge) const {
        const std::size_t outputs = m_projections.size();
        const std::vector<double>& means = m_moments->means();
        op::dense layer{{outputs, std::vector<double>(inputs() * outputs), {&means[inputs()], &means.back() + 1}}};
        for (std::size_t j = 0; j < outputs; ++j) {
            std::vector<double> w(inputs());
            for (std::size_t axis = 0; axis < inputs(); ++axis) {
                kernel::add(w, w, m_projections[j][axis] / (m_eigenvalues[axis] + ridge),
                            std::span{m_axes}.subspan(axis * inputs(), inputs()));
            }
            for (std::size_t i = 0; i < inputs(); ++i) {
                layer.weights[(i * outputs) + j] = m_scales[i] * w[i];
                layer.biases[j] -= m_scales[i] * w[i] * means[i];
            }
        }
        return layer;
    }

private:
    [[nodiscard]] std::size_t inputs() const { return m_scales.size(); }

    const ridge_path* m_moments;
    std::vector<double> m_scales;
    /// Axis by axis.
    std::vector<double> m_axes;
    std::vector<double> m_eigenvalues;
    /// For each target, its product with the rows' coordinates along each axis.
    std::vector<std::vector<double>> m_projections;
};

class ridge_members final : public member_kind {
    using settings = recipe::linear;

public:
    static bool suits(const member_context& context) {
        const examples<double>& all = context.rows->all;
        return is_least_squares(context.rows->targets) && !all.has_gaps() && all.inputs() <= settings::most_inputs;
    }

    explicit ridge_members(const member_context& context) : m_context{context}, m_paths(context.folds() + 1) {}

    std::size_t begin_stage(std::span<const double> held_errors) override {
        const std::size_t stages =
            settings::weightings + (m_context.plan->cautious ? settings::strong_ridges.size() : 0);
        return held_errors.size() < stages ? m_context.folds() : 0;
    }

    /// The first stage solves for them all.
    void train(std::size_t fold, const deadline& /*limit*/) override {
        if (m_paths[fold].empty()) {
            m_paths[fold] = solve(fold);
        }
    }

    [[nodiscard]] graph of_fold(std::size_t stage, std::size_t fold) const override {
        return graphs::float_graph(m_paths[fold][stage].function);
    }

    std::size_t begin_finish(std::optional<std::size_t> stage) override {
        m_chosen = stage.value();
        return 1;
    }

    void finish(std::size_t /*task*/, const deadline& limit) override { train(m_context.folds(), limit); }

    [[nodiscard]] trained_members result() const override {
        const auto& [function, ridge, loss] = m_paths.back()[m_chosen];
        const bool reweighted = m_chosen > 0 && m_chosen < settings::weightings;
        return {{function},
                text("a linear model by least squares under a ridge of ", digits(ridge, 2),
                     reweighted ? ", which is stronger for idle inputs" : ""),
                {loss}};
    }

private:
    struct solution {
        graph_definition function;
        double ridge = 0;
        double loss = 0;
    };

    [[nodiscard]] std::vector<solution> solve(std::size_t fold) const {
        const examples<double> rows = m_context.rows->all.take<double>(m_context.training_rows(fold));
        const auto count = static_cast<double>(rows.count());
        const ridge_path moments{rows_of(rows.x), rows_of(rows.t), rows.weights};
        std::vector<solution> path;
        const auto add = [&](const ridge_spectrum& spectrum, double ridge) {
            solution& made = path.emplace_back(solution{{.inputs = rows.inputs()}, ridge});
            made.function.add(spectrum.solve(ridge));
            for (std::size_t j = 0; j < rows.outputs(); ++j) {
                made.loss += spectrum.penalised_squares(j, ridge) / static_cast<double>(rows.t.size());
            }
        };
        const ridge_spectrum alike{moments, std::vector<double>(rows.inputs(), 1)};
        add(alike, alike.likeliest_ridge(count));
        while (path.size() < settings::weightings) {
            const std::vector<double>& weights = path.back().function.operations.front().layer()->weights;
            const ridge_spectrum weighted{moments, relevance_of<double>(weights, rows.outputs())};
            add(weighted, weighted.likeliest_ridge(count));
        }
        for (const double ridge : settings::strong_ridges) {
            add(alike, ridge * count);
        }
        return path;
    }

    member_context m_context;
    /// For each fold, and then for all the rows, a solution for each stage.
    std::vector<std::vector<solution>> m_paths;
    std::size_t m_chosen = 0;
};

} // namespace neurite::detail::fitting::inline NEURITE_TARGET
