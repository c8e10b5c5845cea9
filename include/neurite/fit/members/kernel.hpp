#pragma once

// Ridge regression on radial units exp(-distance / bandwidth). Each stage measures distance by the mean outer product
// of the last one's gradients: the recursive feature machine of Radhakrishnan, Beaglehole, Pandit and Belkin (2024).
// Its centres are not rows, but draws from a normal distribution, so they tell of the rows' mean and covariance alone.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/member_kind.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/graph/passes.hpp>
#include <neurite/table/row_list.hpp>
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

/// Radial units whose centres are drawn from the normal distribution that has the mean and the covariance of some rows.
/// Their bandwidth is a multiple of the root mean square distance between two rows.
inline op::rbf units_drawn_like(const rows_view<double>& x, std::size_t count, generator& random) {
    constexpr double jitter = 1e-8; // It lets columns that determine each other be factored.
    const std::size_t n = x.columns;
    const ridge_path moments{x, {x.data, x.count, 0}, {}};
    std::vector<double> root(n * n);
    double variance = 0;
    for (std::size_t k = 0; k < root.size(); ++k) {
        root[k] = moments.product(k / n, k % n) / static_cast<double>(x.count);
        variance += k % (n + 1) == 0 ? root[k] : 0;
    }
    variance = variance > 0 ? variance : 1;
    for (std::size_t i = 0; i < n; ++i) {
        root[i * (n + 1)] += jitter * variance;
    }
    require(blas::factor(root.data(), n), "the inputs have no covariance");
    const double bandwidth = recipe::kernel::bandwidth * std::sqrt(2 * variance);
    op::rbf layer{{count, std::vector<double>(count * n), std::vector(count, 1 / bandwidth)}};
    for (std::size_t j = 0; j < count; ++j) {
        std::vector<double> centre = moments.means();
        for (std::size_t axis = 0; axis < n; ++axis) {
            std::span below = std::span{centre}.subspan(axis);
            kernel::add(below, below, random.normal(), std::span{root}.subspan(axis * (n + 1), n - axis));
            layer.weights[(axis * count) + j] = centre[axis];
        }
    }
    return layer;
}

/// A layer whose outputs lie far apart along the directions that a metric finds steep. The metric is symmetric, and
/// only its steepest directions are kept.
inline op::dense steepest_directions(std::vector<double> metric, std::size_t inputs) {
    const auto sizes = blas::eigen(metric.data(), inputs);
    const std::size_t count = std::min<std::size_t>(inputs, recipe::kernel::most_directions);
    const double greatest = sizes[inputs - 1];
    op::dense layer{{count, std::vector<double>(inputs * count), std::vector<double>(count)}};
    for (std::size_t j = 0; j < count && greatest > 0; ++j) {
        const std::size_t axis = inputs - 1 - j;
        const double length = std::pow(std::max<double>(sizes[axis], 0) / greatest, recipe::kernel::metric_power);
        for (std::size_t i = 0; i < inputs; ++i) {
            layer.weights[(i * count) + j] = static_cast<float>(length * metric[(axis * inputs) + i]);
        }
    }
    return layer;
}

class kernel_members final : public member_kind {
    using settings = recipe::kernel;

public:
    static bool suits(const member_context& context) {
        const head& targets = context.rows->targets;
        const examples<double>& all = context.rows->all;
        return context.folds() > 0 && all.count() >= settings::least_rows && all.inputs() <= settings::most_inputs &&
               (targets.classifies() || (is_least_squares(targets) && !all.has_gaps()));
    }

    explicit kernel_members(const member_context& context) : m_context{context} {}

    std::size_t begin_stage(std::span<const double> held_errors) override {
        m_stage = held_errors.size();
        if (m_stage % ridges == 0) {
            m_best = place_of_least(held_errors);
            if (m_stage == settings::weightings * ridges || m_best + ridges < m_stage) {
                return 0;
            }
            m_weightings.emplace_back(m_context.folds());
        }
        return m_context.folds();
    }

    /// A weighting's first stage solves for all its ridges.
    void train(std::size_t fold, const deadline& /*limit*/) override {
        if (m_stage % ridges == 0) {
            m_weightings.back()[fold] =
                solve(fold, m_stage == 0 ? std::vector<double>{} : gradient_metric(of_fold(m_best, fold), fold));
        }
    }

    [[nodiscard]] graph of_fold(std::size_t stage, std::size_t fold) const override {
        return graphs::float_graph(m_weightings[stage / ridges][fold].with_ridge(stage % ridges));
    }

    [[nodiscard]] std::vector<double> output_factors() const override {
        if (!m_context.rows->targets.classifies()) {
            return {1};
        }
        return {settings::logit_factors.begin(), settings::logit_factors.end()};
    }

    std::size_t begin_finish(std::optional<std::size_t> stage) override {
        m_best = stage.value();
        m_final = m_weightings[m_best / ridges].front();
        return 1;
    }

    /// The metric is the folds' mean.
    void finish(std::size_t /*task*/, const deadline& limit) override {
        std::vector<double> metric(m_final.metric.size());
        for (const machine& each : m_weightings[m_best / ridges]) {
            kernel::add(metric, metric, 1, each.metric);
        }
        if (!limit.passed()) {
            m_final = solve(m_context.folds(), std::move(metric));
        }
    }

    [[nodiscard]] trained_members result() const override {
        return {{m_final.with_ridge(m_best % ridges)},
                text("a layer of ", counted(m_final.features.widths().back(), "radial unit"), " under a ridge of ",
                     settings::ridges.at(m_best % ridges), ", its inputs reweighted ",
                     counted(m_best / ridges, "time"))};
    }

private:
    static constexpr std::size_t ridges = settings::ridges.size();

    struct machine {
        /// Inputs × inputs, or empty for the plain distance.
        std::vector<double> metric;
        graph_definition features;
        /// For each ridge.
        std::vector<op::dense> outputs{};

        [[nodiscard]] graph_definition with_ridge(std::size_t k) const {
            graph_definition whole = features;
            whole.add(outputs[k]);
            return whole;
        }
    };

    /// The sum of the gradients' outer products, shrunk towards its diagonal.
    [[nodiscard]] std::vector<double> gradient_metric(const graph& fitted, std::size_t fold) const {
        const rows_view<double> x = rows_of(m_context.rows->all.x);
        const std::size_t n = x.columns;
        generator random{m_context.seed_for(fold)};
        std::vector<double> metric(n * n);
        for (const std::size_t row :
             tables::sample_of(m_context.training_rows(fold), settings::rows_for_gradients, random)) {
            const matrix<double> slopes = fitted.jacobian(std::span{x[row], n});
            for (std::size_t output = 0; output < fitted.outputs(); ++output) {
                blas::add_gram(metric.data(), n, rows_of(slopes)[output], 1, 1);
            }
        }
        for (std::size_t k = 0; k < metric.size(); ++k) {
            metric[k] *= k % (n + 1) == 0 ? 1 : settings::off_diagonal;
        }
        return metric;
    }

    [[nodiscard]] machine solve(std::size_t fold, std::vector<double> metric) const {
        generator random{m_context.seed_for(fold)};
        const auto chosen = tables::sample_of(m_context.training_rows(fold), settings::most_rows, random);
        const examples<double> rows = m_context.rows->all.take<double>(chosen);
        machine made{std::move(metric), {.inputs = rows.inputs()}};
        if (!made.metric.empty()) {
            made.features.add(steepest_directions(made.metric, rows.inputs()));
        }
        const matrix<double> places =
            made.metric.empty() ? rows.x : graphs::float_graph(made.features).run_rows(rows_of(rows.x));
        const auto affordable =
            static_cast<std::size_t>(std::sqrt(settings::most_products / static_cast<double>(rows.count())));
        const auto count = std::min<std::size_t>(
            {settings::most_centres, rows.count(), affordable, settings::most_coordinates / places.shape()[1]});
        made.features.add(units_drawn_like(rows_of(places), count, random));
        made.features.add(op::activation{laplacian::name});
        const ridge_path path{rows_of(graphs::float_graph(made.features).run_rows(rows_of(rows.x))), rows_of(rows.t),
                              rows.weights};
        for (const double ridge : settings::ridges) {
            const matrix<double> w = path.solve(ridge);
            const double* const biases = rows_of(w)[count];
            made.outputs.push_back({{rows.outputs(), {w.data(), biases}, {biases, biases + rows.outputs()}}});
        }
        return made;
    }

    member_context m_context;
    /// For each, a machine for each fold.
    std::vector<std::vector<machine>> m_weightings;
    machine m_final;
    std::size_t m_stage = 0;
    std::size_t m_best = 0;
};

} // namespace neurite::detail::fitting::inline NEURITE_TARGET
