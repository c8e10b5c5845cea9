#pragma once

// Ridge regression on radial units exp(-distance / bandwidth). Each stage weights the inputs by the mean squared
// gradient of the last one's fit: the recursive feature machine of Radhakrishnan, Beaglehole, Pandit and Belkin (2024),
// with a diagonal metric and some hundreds of centres.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/clusters.hpp>
#include <neurite/fit/member_kind.hpp>
#include <neurite/fit/members/relevance.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/tensor/linear_solve.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail {

class kernel_members final : public member_kind {
    using settings = recipe::kernel;

public:
    static bool suits(const assignment& given) {
        const auto& [columns, targets, all, places] = *given.rows;
        return given.folds() > 0 && all.count() >= settings::least_rows && all.inputs() <= settings::most_inputs &&
               (targets.classifies() || (is_least_squares(targets) && !all.has_gaps()));
    }

    explicit kernel_members(const assignment& given) : m_given{given} {}

    std::size_t begin_stage(std::span<const double> held_errors) override {
        const bool worsened = !held_errors.empty() && place_of_least(held_errors) + 1 < held_errors.size();
        if (m_stages.size() == settings::stages || worsened) {
            return 0;
        }
        m_stages.emplace_back(m_given.folds());
        return m_given.folds();
    }

    void train(std::size_t fold, const deadline& /*limit*/) override {
        const std::size_t stage = m_stages.size() - 1;
        std::vector<double> scales(m_given.rows->all.inputs(), 1);
        if (stage > 0) {
            scales = gradient_sizes(of_fold(stage - 1, fold), fold);
        }
        m_stages[stage][fold] = solve(fold, std::move(scales));
    }

    [[nodiscard]] graph of_fold(std::size_t stage, std::size_t fold) const override {
        return float_graph(m_stages[stage][fold].function);
    }

    [[nodiscard]] std::vector<double> output_factors() const override {
        if (!m_given.rows->targets.classifies()) {
            return {1};
        }
        return {settings::logit_factors.begin(), settings::logit_factors.end()};
    }

    std::size_t begin_finish(std::optional<std::size_t> stage) override {
        m_chosen = stage.value();
        m_final = m_stages[m_chosen].front();
        return 1;
    }

    /// The inputs' scales are the folds' mean.
    void finish(std::size_t /*task*/, const deadline& limit) override {
        std::vector<double> scales(m_given.rows->all.inputs());
        for (const machine& each : m_stages[m_chosen]) {
            kernel::add(scales, scales, 1 / static_cast<double>(m_given.folds()), each.scales);
        }
        if (!limit.passed()) {
            m_final = solve(m_given.folds(), std::move(scales));
        }
    }

    [[nodiscard]] trained_members result() const override {
        return {{m_final.function},
                text("a layer of ", counted(m_final.centres, "radial unit"),
                     " by ridge regression, its inputs reweighted ", counted(m_chosen, "time"))};
    }

private:
    struct machine {
        std::vector<double> scales;
        graph_definition function;
        std::size_t centres = 0;
    };

    /// The root mean square derivative by each input.
    [[nodiscard]] std::vector<double> gradient_sizes(const graph& fitted, std::size_t fold) const {
        const rows_view<double> x = rows_of(m_given.rows->all.x);
        generator random{m_given.seed_for(fold)};
        std::vector<double> sizes(x.columns);
        for (const std::size_t row : sample_of(m_given.training_rows(fold), settings::rows_for_gradients, random)) {
            const matrix<double> slopes = fitted.jacobian(std::span{x[row], x.columns});
            for (std::size_t k = 0; k < slopes.size(); ++k) {
                sizes[k % x.columns] += slopes.data()[k] * slopes.data()[k];
            }
        }
        for (double& each : sizes) {
            each = std::sqrt(each);
        }
        return sizes;
    }

    /// Multiplies some scales so that the root mean square distance between two scaled rows is 1.
    static void normalise(std::vector<double>& scales, const rows_view<float>& x) {
        double sum = 0;
        for (std::size_t k = x.columns; k < x.size(); ++k) {
            sum += std::pow(scales[k % x.columns] * (x.data[k] - x.data[k - x.columns]), 2);
        }
        for (double& each : scales) {
            each = sum > 0 ? static_cast<float>(each * std::sqrt(static_cast<double>(x.count - 1) / sum)) : 0;
        }
    }

    [[nodiscard]] machine solve(std::size_t fold, std::vector<double> scales) const {
        generator random{m_given.seed_for(fold)};
        const auto chosen = sample_of(m_given.training_rows(fold), settings::most_rows, random);
        const examples<double> rows = m_given.rows->all.take<double>(chosen);
        matrix<float> some =
            rows.take<float>(indices(std::min<std::size_t>(rows.count(), settings::rows_for_centres))).x;
        normalise(scales, rows_of(some));
        scale_inputs(some, scales);
        const std::size_t count =
            std::min<std::size_t>(settings::most_centres, rows.count() / settings::rows_per_centre);
        const op::rbf layer =
            units_at_clusters(rows_of(some), count, settings::rows_per_centre, 1 / settings::bandwidth);

        graph_definition function{.inputs = rows.inputs()};
        function.add(op::affine{scales, std::vector<double>(scales.size())});
        function.add(layer);
        function.add(op::activation{laplacian::name});
        const matrix<double> features = float_graph(function).run_rows(rows_of(rows.x));
        const matrix<double> w =
            solve_linear(rows_of(features), rows_of(rows.t), {.ridge = settings::ridge, .weights = rows.weights});
        const double* const biases = rows_of(w)[layer.units];
        function.add(op::dense{{rows.outputs(), {w.data(), biases}, {biases, biases + rows.outputs()}}});
        return {std::move(scales), std::move(function), layer.units};
    }

    assignment m_given;
    std::vector<std::vector<machine>> m_stages;
    machine m_final;
    std::size_t m_chosen = 0;
};

} // namespace neurite::detail
