#pragma once

// Some kinds of member on one plan of folds: their search, their blend and any student, with what the held-out rows say
// of them.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/base/text.hpp>
#include <neurite/data/split.hpp>
#include <neurite/fit/assessment.hpp>
#include <neurite/fit/blend.hpp>
#include <neurite/fit/fit_request.hpp>
#include <neurite/fit/prune.hpp>
#include <neurite/fit/search.hpp>
#include <neurite/fit/synthetic_rows.hpp>
#include <neurite/graph/passes.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::fitting::inline NEURITE_TARGET {

/// The members that a trial ends in, as a function of the training set's inputs.
struct finished_model {
    graph_definition function;
    std::vector<std::string> notes{};
    std::vector<double> history{};
};

class trial {
public:
    /// It refers to the request, the rows and the plan.
    trial(const fit_request& asked, kinds_maker kinds, const training_set& rows, const rows_view<double>& raw_x,
          const fold_plan& plan)
        : m_asked{asked}, m_kinds{std::move(kinds)}, m_context{&rows, &plan, asked.options.seed}, m_raw_x{raw_x},
          m_members{rows.targets, m_held, asked.runner}, m_student{rows.targets, m_held, asked.runner} {
        for (const fold& each : plan.folds) {
            m_held.push_back(rows.all.take<double>(each.held));
        }
        for (auto& kind : m_kinds(m_context)) {
            m_members.candidates.push_back({std::move(kind)});
        }
    }

    /// Trains only what another trial chose, so that other folds judge that choice.
    NEURITE_COLD trial(const trial& chooser, const fold_plan& plan, const deadline& limit)
        : trial{chooser.m_asked, chooser.m_kinds, chooser.rows(), chooser.m_raw_x, plan} {
        std::vector<candidate_kind> all = std::exchange(m_members.candidates, {});
        for (std::size_t k = 0; k < all.size(); ++k) {
            if (const setting chosen = chooser.m_blend.settings[k]; chooser.m_blend.weights[k] > 0) {
                m_members.candidates.push_back({std::move(all[k].kind), false, chosen.stage});
                m_blend.settings.push_back(chosen);
                m_blend.weights.push_back(chooser.m_blend.weights[k]);
            }
        }
        m_members.run(limit.part(chooser.has_student() ? recipe::time_shares::teacher : 1));
        for (std::size_t fold = 0; fold < plan.folds.size(); ++fold) {
            m_full.emplace_back(m_members.candidates, m_blend, fold);
        }
        if (chooser.has_student()) {
            m_student_stage = chooser.m_student_stage;
            teach(chooser.m_distillation.most_units, chooser.m_distillation.most_units - m_student_stage, limit);
        }
    }

    trial(const trial&) = delete;
    trial(trial&&) = delete;
    trial& operator=(const trial&) = delete;
    trial& operator=(trial&&) = delete;
    ~trial() = default;

    /// Its last kind is the only one of another trial on the same rows and folds, and need not be searched again.
    void take_last_kind_from(const trial& other) {
        m_members.candidates.back() = other.m_members.candidates.front();
        m_members.candidates.back().active = false;
    }

    /// Trains every kind and chooses among them. Each fold is to be judged at the choice that the others make.
    NEURITE_COLD void choose(const deadline& limit, const epoch_callback& callback = {}) {
        std::size_t stage = 0;
        m_members.run(limit, [&](bool is_last) {
            const member_kind& first = *m_members.candidates.front().kind;
            return callback({++stage, recipe::most_stages, first.training_loss(), m_members.least_error(),
                             limit.elapsed().count(), is_last ? std::optional{stop::validation} : std::nullopt});
        });
        if (m_context.folds() > 0) {
            const blender choices{m_members.candidates, targets(), m_held, m_asked.runner};
            m_blend = choices.choose();
            for (std::size_t fold = 0; fold < m_context.folds(); ++fold) {
                m_full.emplace_back(m_members.candidates, choices.choose(fold), fold);
            }
        }
    }

    /// Has what was chosen teach one hidden layer, of the size that the options ask for.
    void choose_student(const deadline& limit) {
        const std::size_t most = m_asked.options.units.value_or(shallow_units(rows()));
        teach(most, m_asked.options.prune ? 1 : most, limit);
        m_student_stage = m_asked.options.prune && m_context.folds() > 0 ? smallest_good(pruning_path()) : 0;
    }

    [[nodiscard]] const training_set& rows() const { return *m_context.rows; }
    [[nodiscard]] const fold_plan& plan() const { return *m_context.plan; }
    [[nodiscard]] const held_examples& held() const { return m_held; }
    [[nodiscard]] bool has_student() const { return !m_student.candidates.empty(); }

    /// The model as it was on a fold.
    [[nodiscard]] fold_model of_fold(std::size_t fold) const {
        return has_student() ? fold_model{m_student.candidates, {{{m_student_stage}}, {1}}, fold} : m_full[fold];
    }

    /// The full model's squared error on each held-out row.
    [[nodiscard]] std::vector<double> held_errors() const {
        std::vector<double> all;
        for (std::size_t fold = 0; fold < m_held.size(); ++fold) {
            const std::vector<double> own = row_errors(targets(), m_full[fold](m_held[fold].x), m_held[fold]);
            all.insert(all.end(), own.begin(), own.end());
        }
        return all;
    }

    /// Clamps some encoded inputs of the held-out rows to the range that each fold trained on.
    void clamp_held_rows(const tables::row_list& inputs) {
        for (std::size_t fold = 0; fold < m_held.size(); ++fold) {
            m_held[fold].x = rows().clamped(m_held[fold].x, inputs, plan().folds[fold].training);
        }
    }

    /// The predictions of the held-out rows in raw units, by the model or else by the teacher of its student.
    [[nodiscard]] NEURITE_COLD matrix<double> predictions(bool by_teacher) const {
        std::vector<matrix<double>> parts(m_held.size());
        m_asked.runner(parts.size(), [&](std::size_t fold) {
            parts[fold] = (by_teacher ? m_full[fold] : of_fold(fold))(m_held[fold].x);
        });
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

    /// The held-out loss of each size of student.
    [[nodiscard]] NEURITE_COLD std::vector<pruning_step> pruning_path() const {
        std::vector<pruning_step> path;
        std::vector<double> weights;
        for (const examples<double>& each : m_held) {
            weights.insert(weights.end(), each.weights.begin(), each.weights.end());
        }
        const candidate_kind& student = m_student.candidates.front();
        for (std::size_t stage = 0; stage < student.errors.size(); ++stage) {
            std::vector<double> losses;
            for (std::size_t fold = 0; fold < m_context.folds(); ++fold) {
                const matrix<double> y = student.kind->of_fold(stage, fold).run_rows(rows_of(m_held[fold].x));
                append_losses(losses, head_loss{&targets()}, y, m_held[fold].t);
            }
            path.push_back(step_from(m_distillation.most_units - stage, losses, weights));
        }
        return path;
    }

    /// Trains what was chosen on all the rows.
    NEURITE_COLD finished_model finish(const deadline& limit) {
        finished_model full = finish_members(limit.part(has_student() ? recipe::time_shares::teacher : 1));
        if (!has_student()) {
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
    [[nodiscard]] const head& targets() const { return rows().targets; }

    NEURITE_COLD void teach(std::size_t most_units, std::size_t least_units, const deadline& limit) {
        const auto labelled_rows_of = [this](std::size_t fold) {
            examples<double> labelled;
            labelled.x = with_synthetic_rows(rows(), m_raw_x, m_context.training_rows(fold), m_context.seed_for(fold));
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
        m_student.run(limit);
    }

    NEURITE_COLD finished_model finish_members(const deadline& limit) {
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
        made.function = graphs::weighted_sum(std::move(networks), std::move(factors));
        return made;
    }

    const fit_request& m_asked;
    kinds_maker m_kinds;
    member_context m_context;
    rows_view<double> m_raw_x;
    held_examples m_held;
    search m_members;
    search m_student;
    blend m_blend;
    /// The blend on each fold, and at last on all the rows.
    std::vector<fold_model> m_full;
    distillation m_distillation;
    std::size_t m_student_stage = 0;
};

} // namespace neurite::detail::fitting::inline NEURITE_TARGET
