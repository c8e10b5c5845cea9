#pragma once

// Ridge regression on radial units exp(-distance / bandwidth). Each stage weights the inputs by the mean squared
// gradient of the last one's fit: the recursive feature machine of Radhakrishnan, Beaglehole, Pandit and Belkin (2024),
// with a diagonal metric and at most a thousand centres.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/base/text.hpp>
#include <neurite/classic/codebook.hpp>
#include <neurite/fit/member_kind.hpp>
#include <neurite/fit/members/relevance.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/tensor/ridge_path.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::inline NEURITE_TARGET {

class kernel_members final : public member_kind {
    using settings = recipe::kernel;

public:
    static bool suits(const member_context& context) {
        const auto& [columns, targets, all, places] = *context.rows;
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
            const std::vector<double> alike(m_context.rows->all.inputs(), 1);
            m_weightings.back()[fold] = solve(fold, m_stage == 0 ? alike : gradient_sizes(of_fold(m_best, fold), fold));
        }
    }

    [[nodiscard]] graph of_fold(std::size_t stage, std::size_t fold) const override {
        return float_graph(m_weightings[stage / ridges][fold].with_ridge(stage % ridges));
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

    /// The inputs' scales are the folds' mean.
    void finish(std::size_t /*task*/, const deadline& limit) override {
        std::vector<double> scales(m_context.rows->all.inputs());
        for (const machine& each : m_weightings[m_best / ridges]) {
            kernel::add(scales, scales, 1, each.scales);
        }
        if (!limit.passed()) {
            m_final = solve(m_context.folds(), std::move(scales));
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
        std::vector<double> scales;
        graph_definition features;
        /// For each ridge.
        std::vector<op::dense> outputs{};

        [[nodiscard]] graph_definition with_ridge(std::size_t k) const {
            graph_definition whole = features;
            whole.add(outputs[k]);
            return whole;
        }
    };

    /// The root mean square derivative by each input.
    [[nodiscard]] std::vector<double> gradient_sizes(const graph& fitted, std::size_t fold) const {
        const rows_view<double> x = rows_of(m_context.rows->all.x);
        generator random{m_context.seed_for(fold)};
        std::vector<double> sizes(x.columns);
        for (const std::size_t row : sample_of(m_context.training_rows(fold), settings::rows_for_gradients, random)) {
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

    /// Radial units, each at the mean of one of the first rows and the nearest others that differ from it and from each
    /// other.
    static op::rbf units_among(const rows_view<float>& x, std::size_t count) {
        const codebook<float, dynamic> all{x, indices(x.count)};
        op::rbf layer{{count, std::vector<double>(count * x.columns), std::vector(count, 1 / settings::bandwidth)}};
        std::vector<float> distances(x.count);
        for (std::size_t j = 0; j < count; ++j) {
            all.distances(x[j], distances.data());
            std::size_t row = j;
            for (std::size_t taken = 0; taken < settings::rows_per_centre; ++taken) {
                for (std::size_t i = 0; i < x.columns; ++i) {
                    layer.weights[(i * count) + j] += static_cast<double>(x[row][i]) / settings::rows_per_centre;
                }
                row = next_further(distances, row);
            }
        }
        return layer;
    }

    /// The nearest row that is further than one, or that one if there is none.
    static std::size_t next_further(const std::vector<float>& distances, std::size_t than) {
        std::size_t next = than;
        for (std::size_t row = 0; row < distances.size(); ++row) {
            if (distances[row] > distances[than] && (next == than || distances[row] < distances[next])) {
                next = row;
            }
        }
        return next;
    }

    [[nodiscard]] machine solve(std::size_t fold, std::vector<double> scales) const {
        generator random{m_context.seed_for(fold)};
        const auto chosen = sample_of(m_context.training_rows(fold), settings::most_rows, random);
        const examples<double> rows = m_context.rows->all.take<double>(chosen);
        matrix<float> some =
            rows.take<float>(indices(std::min<std::size_t>(rows.count(), settings::rows_for_centres))).x;
        normalise(scales, rows_of(some));
        scale_inputs(some, scales);
        const auto affordable =
            static_cast<std::size_t>(std::sqrt(settings::most_products / static_cast<double>(rows.count())));
        const auto count = std::min<std::size_t>(
            {settings::most_centres, some.shape()[0], affordable, settings::most_coordinates / rows.inputs()});

        machine made{scales, {.inputs = rows.inputs()}};
        made.features.add(op::affine{scales, std::vector<double>(scales.size())});
        made.features.add(units_among(rows_of(some), count));
        made.features.add(op::activation{laplacian::name});
        const ridge_path path{rows_of(float_graph(made.features).run_rows(rows_of(rows.x))), rows_of(rows.t),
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

} // namespace neurite::detail::inline NEURITE_TARGET
