#pragma once

// Takes every kind of member through its stages side by side, and judges each stage on the held-out rows.

#include <neurite/base/target.hpp>
#include <neurite/fit/member_kind.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/fit/task_runner.hpp>
#include <neurite/fit/training_set.hpp>
#include <neurite/kernel/vector.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::fitting::inline NEURITE_TARGET {

/// Each fold's held-out rows.
using held_examples = std::vector<examples<double>>;

/// The sum of the folds' errors, leaving out that of one fold if it is named and is not the only one.
inline double total_error(const std::vector<double>& by_fold, std::optional<std::size_t> unseen = {}) {
    double sum = 0;
    for (std::size_t fold = 0; fold < by_fold.size(); ++fold) {
        sum += fold == unseen && by_fold.size() > 1 ? 0 : by_fold[fold];
    }
    return sum;
}

/// A stage of a kind, and the factor that its outputs are multiplied by.
struct setting {
    std::size_t stage = 0;
    double factor = 1;
};

inline matrix<double> times(double factor, matrix<double> y) {
    std::span all{y.data(), y.size()};
    kernel::scale(all, factor, all);
    return y;
}

/// A kind of member, and how its stages did.
struct candidate_kind {
    struct score {
        setting tried;
        /// The sum of the squared errors of each fold's held-out rows.
        std::vector<double> by_fold;
    };

    std::shared_ptr<member_kind> kind;
    /// Whether it is given up when another is far better.
    bool may_be_dropped = true;
    /// No stage after this one is trained.
    std::size_t last_stage = dynamic;
    std::vector<score> scores{};
    /// The held-out mean squared error of each stage, at its best factor.
    std::vector<double> errors{};
    bool active = true;

    /// The setting with the least error. A fold that is `unseen` has no say, so that it can judge the choice.
    [[nodiscard]] setting best(std::optional<std::size_t> unseen = {}) const {
        std::vector<double> totals;
        for (const score& each : scores) {
            totals.push_back(total_error(each.by_fold, unseen));
        }
        return scores[place_of_least(totals)].tried;
    }

    [[nodiscard]] double least_error() const { return errors[place_of_least(errors)]; }
};

class search {
public:
    std::vector<candidate_kind> candidates;

    search(const head& targets, const held_examples& held, const task_runner& runner)
        : m_targets{&targets}, m_held{&held}, m_runner{&runner} {}

    /// Runs stages until every kind is done, the time is up, or `tell(is_last)` returns false.
    void run(const deadline& limit, const std::function<bool(bool is_last)>& tell = {}) {
        std::vector<task> tasks = m_held->empty() ? std::vector<task>{} : begin_stage();
        while (!tasks.empty()) {
            (*m_runner)(tasks.size(), [&](std::size_t k) { tasks[k].of->kind->train(tasks[k].number, limit); });
            judge_stage();
            drop_those_far_behind();
            tasks = limit.passed() ? std::vector<task>{} : begin_stage();
            if (tell && !tell(tasks.empty())) {
                return;
            }
        }
    }

    /// The least held-out mean squared error so far.
    [[nodiscard]] double least_error() const {
        double least = candidates.front().least_error();
        for (const candidate_kind& each : candidates) {
            least = std::min<double>(least, each.least_error());
        }
        return least;
    }

private:
    struct task {
        candidate_kind* of;
        std::size_t number;
    };

    std::vector<task> begin_stage() {
        std::vector<task> tasks;
        for (candidate_kind& each : candidates) {
            const bool goes_on = each.active && each.errors.size() <= each.last_stage;
            const std::size_t count = goes_on ? each.kind->begin_stage(each.errors) : 0;
            each.active = count > 0;
            for (std::size_t number = 0; number < count; ++number) {
                tasks.push_back({&each, number});
            }
        }
        return tasks;
    }

    void judge_stage() {
        std::vector<task> tasks;
        for (candidate_kind& each : candidates) {
            if (!each.active) {
                continue;
            }
            for (const double factor : each.kind->output_factors()) {
                each.scores.push_back({{each.errors.size(), factor}, std::vector<double>(m_held->size())});
            }
            for (std::size_t fold = 0; fold < m_held->size(); ++fold) {
                tasks.push_back({&each, fold});
            }
        }
        (*m_runner)(tasks.size(), [&](std::size_t k) { judge_fold(*tasks[k].of, tasks[k].number); });
        for (candidate_kind& each : candidates) {
            if (each.active) {
                std::vector<double> totals;
                for (const candidate_kind::score& score : latest_scores(each)) {
                    totals.push_back(total_error(score.by_fold));
                }
                each.errors.push_back(totals[place_of_least(totals)] / error_count());
            }
        }
    }

    static std::span<candidate_kind::score> latest_scores(candidate_kind& each) {
        return std::span{each.scores}.last(each.kind->output_factors().size());
    }

    void judge_fold(candidate_kind& each, std::size_t fold) const {
        const examples<double>& held = (*m_held)[fold];
        const matrix<double> y = each.kind->of_fold(each.errors.size(), fold).run_rows(rows_of(held.x));
        for (candidate_kind::score& score : latest_scores(each)) {
            score.by_fold[fold] = squared_errors(*m_targets, times(score.tried.factor, y), held);
        }
    }

    /// What a sum of squared errors is divided by: for classes the rows, and else the rows times the targets.
    [[nodiscard]] double error_count() const {
        std::size_t count = 0;
        for (const examples<double>& each : *m_held) {
            count += m_targets->classifies() ? each.count() : each.t.size();
        }
        return static_cast<double>(count);
    }

    void drop_those_far_behind() {
        for (candidate_kind& each : candidates) {
            const std::vector<double>& errors = each.errors;
            if (!each.may_be_dropped || errors.size() < recipe::blend::stages_of_grace) {
                continue;
            }
            const bool far_behind = each.least_error() > recipe::blend::far_behind * least_error();
            const bool slow = errors.back() > recipe::blend::slow_fall * errors[errors.size() - 2];
            each.active = each.active && !(far_behind && slow);
        }
    }

    const head* m_targets;
    const held_examples* m_held;
    const task_runner* m_runner;
};

} // namespace neurite::detail::fitting::inline NEURITE_TARGET
