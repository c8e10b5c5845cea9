#pragma once

// The whole recipe on one plan of folds: the search, the blend and any student, with what the held-out rows say of
// them.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/base/text.hpp>
#include <neurite/data/split.hpp>
#include <neurite/fit/assessment.hpp>
#include <neurite/fit/blend.hpp>
#include <neurite/fit/fit_request.hpp>
#include <neurite/fit/made_up_rows.hpp>
#include <neurite/fit/members/decay_path.hpp>
#include <neurite/fit/permutation.hpp>
#include <neurite/fit/prune.hpp>
#include <neurite/fit/search.hpp>
#include <neurite/graph/passes.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::inline NEURITE_TARGET {

/// The members that a trial ends in, as a function of the training set's inputs.
struct finished_model {
    graph_definition function;
    std::vector<std::string> notes{};
    std::vector<double> history{};
};

class trial {
    using linear_type = network<float, input<dynamic>, dense<dynamic>>;

public:
    /// `plain` has the same rows with no transform of skewed columns, for the linear model to compare with.
    trial(const fit_request& asked, const training_set& rows, const training_set& plain, const rows_view<double>& raw_x,
          const fold_plan& plan)
        : m_asked{asked}, m_context{&rows, &plan, asked.options.seed}, m_raw_x{raw_x}, m_held{held_rows_of(rows)},
          m_plain_held{held_rows_of(plain)}, m_members{rows.targets, m_held, asked.runner},
          m_baseline{rows.targets, m_plain_held, asked.runner}, m_student{rows.targets, m_held, asked.runner} {
        for (auto& kind : asked.kinds.members(m_context)) {
            m_members.candidates.push_back({std::move(kind)});
        }
        const member_context on_plain_rows{&plain, &plan, asked.options.seed};
        m_baseline.candidates.push_back(
            {std::make_unique<decay_path<linear_type, automatic>>(on_plain_rows, automatic{})});
    }

    trial(const trial&) = delete;
    trial(trial&&) = delete;
    trial& operator=(const trial&) = delete;
    trial& operator=(trial&&) = delete;
    ~trial() = default;

    /// Trains every kind and chooses among them. Each fold is to be judged at the choice that the others make.
    void choose(const deadline& limit) {
        const deadline for_members = limit.part(wants_student() ? recipe::time_shares::teacher : 1);
        std::size_t stage = 0;
        run_searches(for_members, [&](bool is_last) {
            const member_kind& first = *m_members.candidates.front().kind;
            return m_asked.options.callback({++stage, recipe::most_stages, first.training_loss(),
                                             m_members.least_error(), limit.elapsed().count(),
                                             is_last ? std::optional{stop::validation} : std::nullopt});
        });
        if (m_context.folds() > 0) {
            const blender choices{m_members.candidates, targets(), m_held, m_asked.runner};
            m_blend = choices.choose();
            for (std::size_t fold = 0; fold < m_context.folds(); ++fold) {
                m_full.emplace_back(m_members.candidates, choices.choose(fold), fold);
            }
        }
        if (wants_student()) {
            const std::size_t most = m_asked.options.units.value_or(shallow_units(*m_context.rows));
            teach(most, m_asked.options.prune ? 1 : most, limit);
            m_student_stage = m_asked.options.prune && m_context.folds() > 0 ? smallest_good(pruning_path()) : 0;
        }
    }

    /// Trains only what another trial chose, so that these folds judge that choice.
    void repeat(const trial& other, const deadline& limit) {
        m_blend = other.m_blend;
        std::vector<candidate> kept;
        blend used;
        for (std::size_t k = 0; k < m_blend.weights.size(); ++k) {
            if (m_blend.weights[k] > 0) {
                kept.push_back({std::move(m_members.candidates[k].kind), false, m_blend.settings[k].stage});
                used.settings.push_back(m_blend.settings[k]);
                used.weights.push_back(m_blend.weights[k]);
            }
        }
        m_members.candidates = std::move(kept);
        run_searches(limit.part(wants_student() ? recipe::time_shares::teacher : 1), [](bool) { return true; });
        for (std::size_t fold = 0; fold < m_context.folds(); ++fold) {
            m_full.emplace_back(m_members.candidates, used, fold);
        }
        if (wants_student()) {
            teach(other.m_distillation.most_units, other.m_distillation.most_units - other.m_student_stage, limit);
            m_student_stage = other.m_student_stage;
        }
    }

    /// The model as it was on a fold.
    [[nodiscard]] fold_model of_fold(std::size_t fold) const {
        return wants_student() ? fold_model{m_student.candidates, {{{m_student_stage}}, {1}}, fold} : m_full[fold];
    }

    [[nodiscard]] const held_examples& held() const { return m_held; }

    /// The predictions of the held-out rows, beside their raw targets.
    [[nodiscard]] held_out predictions(const rows_view<double>& raw_t) const {
        held_out all;
        for (const fold& each : m_context.plan->folds) {
            all.rows.insert(all.rows.end(), each.held.begin(), each.held.end());
        }
        for (const std::size_t row : all.rows) {
            all.weights.push_back(m_context.rows->all.weight(row));
        }
        all.observed = take_rows(raw_t, all.rows);
        all.model = decoded([&](std::size_t fold) { return of_fold(fold)(m_held[fold].x); });
        all.linear = decoded([&](std::size_t fold) {
            const blend alone{{m_baseline.candidates.front().best(fold)}, {1}};
            return fold_model{m_baseline.candidates, alone, fold}(m_plain_held[fold].x);
        });
        all.constant = training_means(raw_t);
        if (wants_student()) {
            all.full = decoded([&](std::size_t fold) { return m_full[fold](m_held[fold].x); });
        }
        return all;
    }

    /// The held-out loss of each size of student.
    [[nodiscard]] std::vector<pruning_step> pruning_path() const {
        std::vector<pruning_step> path;
        const candidate& student = m_student.candidates.front();
        for (std::size_t stage = 0; stage < student.errors.size(); ++stage) {
            std::vector<double> losses;
            for (std::size_t fold = 0; fold < m_context.folds(); ++fold) {
                const matrix<double> y = student.kind->of_fold(stage, fold).run_rows(rows_of(m_held[fold].x));
                append_losses(losses, head_loss{&targets()}, y, m_held[fold].t);
            }
            path.push_back(step_from(m_distillation.most_units - stage, std::move(losses)));
        }
        return path;
    }

    /// Trains what was chosen on all the rows.
    finished_model finish(const deadline& limit) {
        finished_model full = finish_members(limit.part(wants_student() ? recipe::time_shares::teacher : 1));
        if (!wants_student()) {
            return full;
        }
        m_full.emplace_back(m_asked.kinds.run(full.function));
        member_kind& student = *m_student.candidates.front().kind;
        const std::size_t tasks =
            student.begin_finish(m_context.folds() > 0 ? std::optional{m_student_stage} : std::nullopt);
        m_asked.runner(tasks, [&](std::size_t task) { student.finish(task, limit); });
        trained_members taught = student.result();
        full.notes.push_back("That full model taught " + taught.description);
        return {std::move(taught.networks.front()), full.notes, taught.history};
    }

private:
    [[nodiscard]] const head& targets() const { return m_context.rows->targets; }
    [[nodiscard]] bool wants_student() const { return m_asked.options.units || m_asked.options.prune; }

    [[nodiscard]] held_examples held_rows_of(const training_set& rows) const {
        held_examples held;
        for (const fold& each : m_context.plan->folds) {
            held.push_back(rows.all.take<double>(each.held));
        }
        return held;
    }

    template <std::predicate<bool> Tell>
    void run_searches(const deadline& limit, Tell tell) {
        m_baseline.run(limit.part(recipe::time_shares::baseline), [](bool) { return true; });
        m_members.run(limit, tell);
    }

    void teach(std::size_t most_units, std::size_t least_units, const deadline& limit) {
        const auto labelled_rows_of = [this](std::size_t fold) {
            examples<double> labelled;
            labelled.x =
                with_made_up_rows(*m_context.rows, m_raw_x, m_context.training_rows(fold), m_context.seed_for(fold));
            labelled.t = m_full[fold](labelled.x);
            for (std::size_t first = 0; first < labelled.t.size(); first += labelled.outputs()) {
                to_expected_targets(targets(), labelled.t.data() + first);
            }
            return labelled;
        };
        double decay = recipe::student::least_decay;
        if (m_context.folds() > 0) {
            decay += recipe::student::decay_per_error * m_members.least_error();
        }
        m_distillation = {labelled_rows_of, most_units, least_units, decay};
        m_student.candidates.push_back({m_asked.kinds.student(m_context, m_distillation)});
        m_student.run(limit, [](bool) { return true; });
    }

    template <class Outputs>
    [[nodiscard]] matrix<double> decoded(Outputs of_fold) const {
        std::vector<matrix<double>> parts(m_context.folds());
        m_asked.runner(parts.size(), [&](std::size_t fold) { parts[fold] = of_fold(fold); });
        std::vector<double> all;
        for (const matrix<double>& part : parts) {
            all.insert(all.end(), part.data(), part.data() + part.size());
        }
        const std::size_t width = targets().width();
        for (std::size_t first = 0; first < all.size(); first += width) {
            targets().decode(&all[first]);
        }
        return to_matrix<double>(rows_view<double>{all.data(), all.size() / width, width}, "the predictions");
    }

    /// For each held-out row, the mean of the raw targets that its fold trained on.
    [[nodiscard]] matrix<double> training_means(const rows_view<double>& raw_t) const {
        std::vector<double> all;
        for (const fold& each : m_context.plan->folds) {
            std::vector<double> means(raw_t.columns);
            for (std::size_t k = 0; k < means.size(); ++k) {
                double total_weight = 0;
                for (const std::size_t row : each.training) {
                    if (!is_nan(raw_t[row][k])) {
                        total_weight += m_context.rows->all.weight(row);
                        means[k] = std::lerp(means[k], raw_t[row][k], m_context.rows->all.weight(row) / total_weight);
                    }
                }
            }
            for (std::size_t row = 0; row < each.held.size(); ++row) {
                all.insert(all.end(), means.begin(), means.end());
            }
        }
        return to_matrix<double>(rows_view<double>{all.data(), all.size() / raw_t.columns, raw_t.columns}, "the means");
    }

    finished_model finish_members(const deadline& limit) {
        const blend mix = m_context.folds() > 0 ? m_blend : blend{{{}}, {1}};
        std::vector<std::pair<member_kind*, std::size_t>> tasks;
        for (std::size_t k = 0; k < mix.weights.size(); ++k) {
            member_kind* const kind = m_members.candidates[k].kind.get();
            const auto stage = m_context.folds() > 0 ? std::optional{mix.settings[k].stage} : std::nullopt;
            const std::size_t count = mix.weights[k] > 0 ? kind->begin_finish(stage) : 0;
            for (std::size_t task = 0; task < count; ++task) {
                tasks.emplace_back(kind, task);
            }
        }
        m_asked.runner(tasks.size(), [&](std::size_t k) { tasks[k].first->finish(tasks[k].second, limit); });

        finished_model made;
        std::vector<graph_definition> networks;
        std::vector<double> factors;
        for (std::size_t k = 0; k < mix.weights.size(); ++k) {
            if (mix.weights[k] == 0) {
                continue;
            }
            const trained_members members = m_members.candidates[k].kind->result();
            networks.insert(networks.end(), members.networks.begin(), members.networks.end());
            factors.resize(networks.size(),
                           mix.weights[k] * mix.settings[k].factor / static_cast<double>(members.networks.size()));
            made.notes.push_back(text("Trained ", members.description,
                                      mix.weights[k] < 1 ? text("; weight ", digits(mix.weights[k], 2)) : ""));
            made.history = made.history.empty() ? members.history : made.history;
        }
        made.function = weighted_sum(std::move(networks), std::move(factors));
        return made;
    }

    const fit_request& m_asked;
    member_context m_context;
    rows_view<double> m_raw_x;
    held_examples m_held;
    held_examples m_plain_held;
    search m_members;
    search m_baseline;
    search m_student;
    blend m_blend;
    /// The blend on each fold, and at last on all the rows.
    std::vector<fold_model> m_full;
    distillation m_distillation;
    std::size_t m_student_stage = 0;
};

} // namespace neurite::detail::inline NEURITE_TARGET
