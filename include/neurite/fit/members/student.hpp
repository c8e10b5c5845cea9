#pragma once

// Distillation (Buciluă, Caruana and Niculescu-Mizil 2006): one small hidden layer learns what the full model says of
// the real rows, and of made-up rows near them. When it is pruned, each stage has a unit fewer.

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

namespace neurite::detail {

/// What a student is to learn, and how small it is to be.
struct course {
    /// The rows that a fold's teacher has labelled. The fold after the last has the final model as its teacher.
    std::function<examples<double>(std::size_t fold)> lessons;
    std::size_t most_units = 0;
    std::size_t least_units = 0;
    /// On the sum of the rows' losses.
    double decay = 0;
};

template <resizable_network Net, trainer Trainer>
class NEURITE_TAGGED student final : public member_kind {
    using T = typename Net::value_type;

public:
    student(const assignment& given, course taught, Trainer trainer)
        : m_given{given}, m_course{std::move(taught)}, m_trainer{std::move(trainer)}, m_lessons(given.folds() + 1) {}

    std::size_t begin_stage(std::span<const double> /*held_errors*/) override {
        if (m_stages.size() > m_course.most_units - m_course.least_units) {
            return 0;
        }
        m_stages.push_back(m_stages.empty() ? newcomers(m_given.folds()) : m_stages.back());
        return m_given.folds();
    }

    void train(std::size_t fold, const deadline& limit) override {
        if (m_stages.size() == 1) {
            fetch_lessons(fold);
        }
        member& own = m_stages.back()[fold];
        if (m_stages.size() > 1) {
            own.net = without_idlest_unit(own.net, m_lessons[fold].x);
        }
        learn(own, fold, m_stages.size() == 1 ? recipe::student::epochs : recipe::student::epochs_after_pruning, limit);
    }

    [[nodiscard]] graph of_fold(std::size_t stage, std::size_t fold) const override {
        return graph_of<Net>(definition_of(m_stages[stage][fold].net));
    }

    /// Every fold's student goes on under the final model, and the one that then fits best is kept.
    std::size_t begin_finish(std::optional<std::size_t> stage) override {
        fetch_lessons(m_given.folds());
        m_final = stage ? m_stages[*stage] : newcomers(1);
        return m_final.size();
    }

    void finish(std::size_t task, const deadline& limit) override {
        learn(m_final[task], m_given.folds(), recipe::student::epochs / 2, limit);
    }

    [[nodiscard]] trained_members result() const override {
        const member& best = *std::min_element(m_final.begin(), m_final.end(), [](const member& a, const member& b) {
            return a.done.history.back() < b.done.history.back();
        });
        const graph_definition function = definition_of(best.net);
        return {{function},
                text("a network of ", widths_text(*chain_of(function)), " by ", best.done.method,
                     ", on the rows and on ", m_lessons.back().count() - m_given.rows->all.count(),
                     " made-up rows near them"),
                best.done.history};
    }

private:
    struct member {
        Net net;
        stage_record done{};
    };

    [[nodiscard]] std::vector<member> newcomers(std::size_t count) const {
        std::vector<member> all;
        while (all.size() < count) {
            all.push_back({fresh_network<Net>(*m_given.rows, m_course.most_units, m_given.seed_for(all.size()))});
        }
        return all;
    }

    void fetch_lessons(std::size_t fold) {
        const examples<double> labelled = m_course.lessons(fold);
        m_lessons[fold] = labelled.template take<T>(indices(labelled.count()));
    }

    /// A teacher's labels have no noise, so they count as clean.
    void learn(member& own, std::size_t fold, std::size_t epochs, const deadline& limit) const {
        const stage_settings how{.decay = m_course.decay, .epochs = epochs, .clean = true};
        own.done = train_stage(own.net, m_lessons[fold], m_given.rows->targets, m_trainer, how, limit);
    }

    assignment m_given;
    course m_course;
    Trainer m_trainer;
    std::vector<examples<T>> m_lessons;
    std::vector<std::vector<member>> m_stages;
    std::vector<member> m_final;
};

} // namespace neurite::detail
