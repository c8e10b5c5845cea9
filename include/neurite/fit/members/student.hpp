#pragma once

// Distillation (Buciluă, Caruana and Niculescu-Mizil 2006): one small hidden layer learns what the full model says of
// the real rows, and of synthetic rows near them. When it is pruned, each stage has a unit fewer.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/member_kind.hpp>
#include <neurite/fit/members/stage.hpp>
#include <neurite/fit/prune.hpp>
#include <neurite/fit/recipe.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::fitting {

/// What a student is to learn, and how small it is to be.
struct distillation {
    /// The rows that a fold's teacher has labelled. The fold after the last has the final model as its teacher.
    std::function<examples<double>(std::size_t fold)> labelled_rows_of;
    std::size_t most_units = 0;
    std::size_t least_units = 0;
    /// On the sum of the rows' losses.
    double decay = 0;
};

template <resizable_network Net, trainer Trainer>
class NEURITE_TAGGED student final : public member_kind {
    using T = typename Net::value_type;

public:
    student(const member_context& context, distillation taught, Trainer trainer)
        : m_context{context}, m_distillation{std::move(taught)}, m_trainer{std::move(trainer)},
          m_labelled(context.folds() + 1) {}

    std::size_t begin_stage(std::span<const double> /*held_errors*/) override {
        if (m_stages.size() > m_distillation.most_units - m_distillation.least_units) {
            return 0;
        }
        m_stages.push_back(m_stages.empty() ? fresh_members(m_context.folds()) : m_stages.back());
        return m_context.folds();
    }

    void train(std::size_t fold, const deadline& limit) override {
        if (m_stages.size() == 1) {
            label_rows(fold);
        }
        member& own = m_stages.back()[fold];
        if (m_stages.size() > 1) {
            own.net = without_idlest_unit(own.net, m_labelled[fold].x);
        }
        learn(own, fold, m_stages.size() == 1 ? recipe::student::epochs : recipe::student::epochs_after_pruning, limit);
    }

    [[nodiscard]] graph of_fold(std::size_t stage, std::size_t fold) const override {
        return graph_of<Net>(graphs::definition_of(m_stages[stage][fold].net));
    }

    /// Every fold's student goes on under the final model, and the one that then fits best is kept.
    std::size_t begin_finish(std::optional<std::size_t> stage) override {
        label_rows(m_context.folds());
        m_final = stage ? m_stages[*stage] : fresh_members(1);
        return m_final.size();
    }

    void finish(std::size_t task, const deadline& limit) override {
        learn(m_final[task], m_context.folds(), recipe::student::epochs / 2, limit);
    }

    [[nodiscard]] trained_members result() const override {
        const member& best = *std::min_element(m_final.begin(), m_final.end(), [](const member& a, const member& b) {
            return a.done.history.back() < b.done.history.back();
        });
        return {{graphs::definition_of(best.net)},
                text("a network of ", fitting::widths_text(best.net), " by ", best.done.method, ", on the rows and on ",
                     m_labelled.back().count() - m_context.rows->all.count(), " synthetic rows near them"),
                best.done.history};
    }

private:
    struct member {
        Net net;
        stage_record done{};
    };

    [[nodiscard]] std::vector<member> fresh_members(std::size_t count) const {
        std::vector<member> all;
        while (all.size() < count) {
            all.push_back(
                {fresh_network<Net>(*m_context.rows, m_distillation.most_units, m_context.seed_for(all.size()))});
        }
        return all;
    }

    void label_rows(std::size_t fold) {
        const examples<double> labelled = m_distillation.labelled_rows_of(fold);
        m_labelled[fold] = labelled.template take<T>(indices(labelled.count()));
    }

    /// A teacher's labels have no noise, so they count as clean.
    void learn(member& own, std::size_t fold, std::size_t epochs, const deadline& limit) const {
        const stage_settings how{.decay = m_distillation.decay, .epochs = epochs, .clean = true};
        own.done = train_stage(own.net, m_labelled[fold], m_context.rows->targets, m_trainer, how, limit,
                               m_context.rows->directions);
    }

    member_context m_context;
    distillation m_distillation;
    Trainer m_trainer;
    std::vector<examples<T>> m_labelled;
    std::vector<std::vector<member>> m_stages;
    std::vector<member> m_final;
};

} // namespace neurite::detail::fitting
