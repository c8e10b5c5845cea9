#pragma once

// A network of two SiLU layers over piecewise-linear features for each fold, trained by AdamW with dropout under a
// cosine schedule. A stage is some epochs.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/head_loss.hpp>
#include <neurite/fit/member_kind.hpp>
#include <neurite/fit/members/piecewise_features.hpp>
#include <neurite/fit/members/stage.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/train/objective.hpp>
#include <neurite/train/trainers/adam.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace neurite::detail::fitting::inline NEURITE_TARGET {

class deep_members final : public member_kind {
    using deep = recipe::deep;
    using net_type =
        network<float, input<dynamic>, dense<dynamic, act::silu>, dense<dynamic, act::silu>, dense<dynamic>>;

public:
    static bool suits(const member_context& context) {
        const examples<double>& all = context.rows->all;
        return context.folds() > 0 && all.count() >= deep::least_rows && all.inputs() <= deep::most_inputs;
    }

    explicit deep_members(const member_context& context)
        : m_context{context}, m_features{rows_of(context.rows->all.x), pieces(), by_width(deep::ramp_height)},
          m_runs(context.folds()) {}

    std::size_t begin_stage(std::span<const double> /*held_errors*/) override {
        if (m_stages.size() == deep::stages) {
            return 0;
        }
        m_stages.emplace_back(m_context.folds());
        return m_context.folds();
    }

    void train(std::size_t fold, const deadline& limit) override {
        if (!m_runs[fold]) {
            m_runs[fold] = start(fold, m_context.seed_for(fold));
        }
        m_stages.back()[fold] = advance(*m_runs[fold], 1, limit);
    }

    [[nodiscard]] graph of_fold(std::size_t stage, std::size_t fold) const override {
        return graph_of<net_type>(m_stages[stage][fold].function);
    }

    /// The folds' own networks are kept, unless some rows were in none of them, as the latest of a series are.
    std::size_t begin_finish(std::optional<std::size_t> stage) override {
        m_runs.clear();
        m_chosen = std::min<std::size_t>(stage.value() + deep::stages_more, m_stages.size() - 1);
        m_chosen -= m_stages[m_chosen].front().history.empty() ? 1U : 0U; // The search was ended before it.
        m_final = m_stages[m_chosen];
        std::vector<bool> trained_on(m_context.rows->all.count());
        for (const fold& each : m_context.plan->folds) {
            for (const std::size_t row : each.training) {
                trained_on[row] = true;
            }
        }
        return std::find(trained_on.begin(), trained_on.end(), false) == trained_on.end() ? 0 : m_final.size();
    }

    void finish(std::size_t task, const deadline& limit) override {
        snapshot on_all_rows = advance(*start(m_context.folds(), m_context.seed_for(task)), m_chosen + 1, limit);
        if (!limit.passed()) {
            m_final[task] = std::move(on_all_rows);
        }
    }

    [[nodiscard]] trained_members result() const override {
        trained_members made{{},
                             text(counted(m_final.size(), "network"), " of two layers of ", deep::units,
                                  " SiLU units on piecewise-linear inputs, by AdamW for ",
                                  counted(m_final.front().history.size(), "epoch")),
                             m_final.front().history};
        for (const snapshot& each : m_final) {
            made.networks.push_back(each.function);
        }
        return made;
    }

private:
    struct snapshot {
        graph_definition function;
        std::vector<double> history;
    };

    /// A network in training. Its parts refer to each other, so it stays where it is made.
    struct run {
        net_type net;
        objective<net_type, head_loss> loss;
        descent<objective<net_type, head_loss>, adam<cosine>, false> steps;
        std::vector<double> history;

        run(const matrix<float>& features, const examples<float>& rows, const head& targets,
            const adam<cosine>& trainer, seed start)
            : net{widths{features.shape()[1], deep::units, deep::units, rows.outputs()}, init::glorot{}, start},
              loss{net, features, rows.t, head_loss{&targets}, {}, 0, rows.weights},
              steps{trainer, loss, {net.data(), net.size()}, start} {}
    };

    [[nodiscard]] double by_width(recipe::few_to_many setting) const {
        const auto inputs = static_cast<double>(m_context.rows->all.inputs());
        const double share = std::log(inputs / deep::few_inputs) / std::log(deep::many_inputs / deep::few_inputs);
        return setting.few * std::pow(setting.many / setting.few, std::clamp(share, 0.0, 1.0));
    }

    [[nodiscard]] std::size_t pieces() const {
        const examples<double>& all = m_context.rows->all;
        const double affordable = deep::most_cells / static_cast<double>(all.x.size());
        const auto wanted = static_cast<std::size_t>(std::round(std::clamp(affordable, 1.0, by_width(deep::pieces))));
        return std::min<std::size_t>(wanted, all.count() / deep::rows_per_piece);
    }

    [[nodiscard]] std::size_t epochs_per_stage() const {
        const auto wanted = static_cast<std::size_t>(std::round(by_width(deep::epochs_per_stage)));
        return std::clamp<std::size_t>(deep::rows_per_stage / m_context.rows->all.count(), 1, wanted);
    }

    [[nodiscard]] std::unique_ptr<run> start(std::size_t fold, seed first) const {
        const examples<float> rows = m_context.rows->all.take<float>(m_context.training_rows(fold));
        const std::size_t tiles_per_step = rows.count() / deep::steps_per_epoch / kernel::tile_rows;
        const adam<cosine> trainer{
            .rate = deep::rate,
            .beta2 = deep::beta2,
            .batch = std::clamp<std::size_t>(tiles_per_step * kernel::tile_rows, deep::least_batch, deep::most_batch),
            .schedule = {.epochs = deep::stages * epochs_per_stage()},
            .decoupled_decay = deep::decoupled_decay,
            .decoupled_lasso = by_width(deep::lasso),
            .dropout = by_width(deep::dropout),
            .running_loss = true};
        return std::make_unique<run>(m_features.of_rows(rows_of(rows.x)), rows, m_context.rows->targets, trainer,
                                     first);
    }

    [[nodiscard]] snapshot advance(run& own, std::size_t stages, const deadline& limit) const {
        for (std::size_t epoch = 0; epoch < stages * epochs_per_stage(); ++epoch) {
            if (!own.history.empty() && limit.passed()) {
                break;
            }
            own.history.push_back(own.steps.step().value.value());
        }
        graph_definition function = graphs::definition_of(own.net);
        operation& first = function.operations.front();
        first.what = m_features.folded_into(*first.layer());
        function.inputs = m_context.rows->all.inputs();
        return {function, own.history};
    }

    member_context m_context;
    piecewise_features m_features;
    std::vector<std::unique_ptr<run>> m_runs;
    std::vector<std::vector<snapshot>> m_stages;
    std::vector<snapshot> m_final;
    std::size_t m_chosen = 0;
};

} // namespace neurite::detail::fitting::inline NEURITE_TARGET
