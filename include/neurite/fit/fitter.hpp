#pragma once

// From a dataset to a model: choose it, estimate its error, and train it on all the rows.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/assessment.hpp>
#include <neurite/fit/calibrate_errors.hpp>
#include <neurite/fit/dataset.hpp>
#include <neurite/fit/fit.hpp>
#include <neurite/fit/fold_importance.hpp>
#include <neurite/fit/folds.hpp>
#include <neurite/fit/trends.hpp>
#include <neurite/fit/trial.hpp>
#include <neurite/graph/passes.hpp>
#include <neurite/table/calibration.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::fitting {

/// The targets with their scales. A trainer of squared error alone takes a probability as a fraction.
NEURITE_COLD inline head calibrated_head(const dataset& data, bool only_squares) {
    head targets = data.targets;
    for (std::size_t k = 0; k < targets.kinds.size(); ++k) {
        std::vector<double> present;
        for (std::size_t row = 0; row < data.rows.size(); ++row) {
            if (const double value = rows_of(data.t)[row][k]; !is_nan(value)) {
                present.push_back(value);
            }
        }
        const auto [low, high] = std::ranges::minmax(present);
        if (only_squares && targets.kinds[k] == target_kind::probability) {
            targets.kinds[k] = low == 0 && high == 1 ? target_kind::fraction : target_kind::number;
        }
        targets.scales.push_back(targets.kinds[k] == target_kind::probability ? column_scale{low, high - low}
                                                                              : tables::standard_scale(present));
    }
    return targets;
}

NEURITE_COLD inline void note_transforms(std::vector<std::string>& notes, const graphs::encoding& inputs) {
    std::vector<std::string> skewed;
    std::vector<std::string> clamped;
    for (const input_column& each : inputs) {
        if (each.bend > 0) {
            skewed.push_back(each.name);
        }
        if (each.clamped) {
            clamped.push_back(each.name);
        }
    }
    if (!skewed.empty()) {
        notes.push_back("Skewed, and so transformed by asinh, which acts like a logarithm: " + listed(skewed));
    }
    if (!clamped.empty()) {
        notes.push_back("Beyond the training rows no trend goes on in " + listed(clamped) +
                        ", since none did clearly better on later rows");
    }
}

/// Whether networks are worth having, given their held-out errors and those of a linear model.
inline bool beats_linear_model(const std::vector<double>& errors, const std::vector<double>& linear_errors) {
    using linear = recipe::linear;
    const paired_gain gain{errors, linear_errors};
    const auto by_chance =
        std::min<double>({linear::standard_errors * gain.standard_error,
                          linear::rows_by_chance / static_cast<double>(errors.size()), linear::great_gain});
    return gain.share > std::max<double>(by_chance, linear::least_gain);
}

/// Rounds every parameter to a float, so that a file of floats holds the model whole.
inline void round_to_scalar(graph_definition& function) {
    if (function.scalar == scalar_type::float32) {
        graphs::for_each_parameter(function, [](double& value) { value = static_cast<float>(value); });
    }
}

inline namespace NEURITE_TARGET {

class fitter {
public:
    /// Chooses a model and estimates its error. It refers to all its arguments.
    fitter(const dataset& data, const table& source, const fit_request& asked, const fold_plans& plans,
           const deadline& limit)
        : m_data{data}, m_source{source}, m_asked{asked}, m_limit{limit}, m_plan{plans.choosing},
          m_plain{encoded(false)}, m_linear{asked, linear_kind, m_plain, rows_of(data.x), m_plan},
          m_record{.rows = data.rows.size(), .notes = data.notes, .reading = data.reading} {
        m_chosen = &choose(limit.part(recipe::time_shares::search));
        if (!m_plan.folds.empty()) {
            m_record.importance = importance_in(*m_chosen, asked);
            m_cautious = estimate(*m_chosen, plans.other);
        }
    }

    /// The dataset with no trend in its dates, if they are a minor input and the later rows of a series did clearly
    /// better without one. Their cycles go too, unless they did clearly better than none.
    [[nodiscard]] NEURITE_COLD std::optional<dataset> without_wobble() const {
        if (!m_later || !m_later->is_wobble() || !m_is_series || m_was_stopped || m_limit.passed()) {
            return std::nullopt;
        }
        dataset simpler = m_data;
        double share = 0;
        for (std::size_t k = 0; k < simpler.inputs.size(); ++k) {
            if (input_column& input = simpler.inputs[k];
                has_trend_in_time(m_plain.columns[k], "") && input.direction == column_direction::any) {
                const bool cycles = input.cycles.empty() || m_later->cycles_win() || m_asked.kinds.inputs != dynamic;
                input.scale.spread = 0;
                input.cycles.resize(cycles ? input.cycles.size() : 0);
                share += m_record.importance[k].share;
                simpler.notes.push_back(text("Later rows were predicted better without the trend ",
                                             cycles ? "" : "and the cycles ", "of ", cited(input.name),
                                             ", so the model has none"));
            }
        }
        const bool minor =
            simpler.notes.size() > m_data.notes.size() && share > 0 && share < recipe::trend::minor_share;
        return minor ? std::optional{std::move(simpler)} : std::nullopt;
    }

    /// Trains it on all the rows.
    NEURITE_COLD model_data finish() && {
        trial& chosen = *m_chosen;
        finished_model made = chosen.finish(m_limit.part(recipe::time_shares::finish));
        std::optional<error_model> uncertainty;
        if (!m_plan.folds.empty()) {
            uncertainty = calibrated_errors(chosen.rows(), m_plan, m_cautious, m_asked.options.seed, m_limit);
            if (!m_plan.cautious && m_record.other_errors.empty() && !m_data.targets.classifies()) {
                allow_for_all_rows(*uncertainty, m_cautious, chosen.rows(), m_asked.kinds.run(made.function));
            }
        }
        graph_definition function = in_raw_units(std::move(made.function), chosen.rows());
        note_transforms(m_record.notes, function.columns);
        m_record.notes.insert(m_record.notes.end(), made.notes.begin(), made.notes.end());
        m_record.history = std::move(made.history);
        if (m_asked.options.prune && !m_plan.folds.empty()) {
            m_record.pruning = chosen.pruning_path();
            m_record.notes.push_back(text("Pruning went from ", m_record.pruning.front().units,
                                          " hidden units down to ", m_record.pruning.back().units, ", and chose ",
                                          function.operations.front().layer()->units));
        }
        return {std::move(function), std::move(m_record), std::move(uncertainty)};
    }

private:
    [[nodiscard]] training_set encoded(bool transform_skewed) const {
        return {tables::calibrated(m_data.inputs, rows_of(m_data.x), transform_skewed),
                calibrated_head(m_data, !m_asked.kinds.only_squares.empty()),
                rows_of(m_data.x),
                rows_of(m_data.t),
                m_data.weights,
                m_asked.kinds.may_reorder_inputs};
    }

    /// The networks, unless they do not beat a linear model on the columns as they are.
    NEURITE_COLD trial& choose(const deadline& limit) {
        const bool wants_student = m_asked.options.units || m_asked.options.prune;
        const deadline for_teacher = limit.part(wants_student ? recipe::time_shares::teacher : 1);
        m_linear.choose(for_teacher.part(recipe::time_shares::linear));
        start_networks(for_teacher.part(recipe::time_shares::linear));
        m_networks->choose(for_teacher, [this](const progress& now) {
            m_was_stopped = !m_asked.options.callback(now);
            return !m_was_stopped;
        });
        const bool linear = m_asked.kinds.ends_in_linear_model && !m_plan.folds.empty() &&
                            !beats_linear_model(m_networks->held_errors(), m_linear.held_errors());
        if (linear) {
            m_record.notes.emplace_back("No network did clearly better than a linear model on the held-out rows");
        }
        trial& chosen = linear ? m_linear : *m_networks;
        if (wants_student) {
            chosen.choose_student(limit);
        }
        return chosen;
    }

    /// The networks get skewed columns transformed, unless a linear model does clearly better without that, as it does
    /// on a sum of amounts.
    NEURITE_COLD void start_networks(const deadline& limit) {
        std::optional<trial> on_transformed;
        const auto is_transformed = [](const input_column& each) { return each.bend > 0; };
        if (!m_asked.kinds.is_linear &&
            std::ranges::any_of(tables::calibrated(m_data.inputs, rows_of(m_data.x), true), is_transformed)) {
            on_transformed.emplace(m_asked, linear_kind, m_transformed.emplace(encoded(true)), rows_of(m_data.x),
                                   m_plan);
            on_transformed->choose(limit);
            if (sum_of(m_linear.held_errors()) < recipe::blend::clearly_less * sum_of(on_transformed->held_errors())) {
                on_transformed.reset();
                m_transformed.reset();
            }
        }
        const trial& linear = on_transformed ? *on_transformed : m_linear;
        m_networks.emplace(m_asked, m_asked.kinds.members, linear.rows(), rows_of(m_data.x), m_plan);
        if (m_asked.kinds.ends_in_linear_model) {
            m_networks->take_last_kind_from(linear);
        }
    }

    /// Records the errors on the folds that chose the model and on any others, and returns the cautious ones.
    NEURITE_COLD held_out estimate(trial& chosen, const std::optional<fold_plan>& other) {
        held_out first = judge(chosen, m_linear);
        m_record.method = m_plan.method;
        if (other && !other->folds.empty()) {
            held_out second = judge_again(chosen, *other);
            m_record.other_method = other->method;
            if (!m_plan.cautious) {
                std::swap(first, second);
                std::swap(m_record.method, m_record.other_method);
            }
            m_record.other_errors = estimates_from(second, m_data.targets);
        }
        m_is_series = m_later.has_value();
        if (const fold_plan by_date = m_is_series ? fold_plan{} : folds_by_date(m_data, m_source);
            !by_date.folds.empty()) {
            judge_again(chosen, by_date);
        }
        assess(m_record, first, m_data.targets, m_data.rows);
        for (std::size_t k = 0; k < std::min<std::size_t>(m_record.outliers.size(), most_outliers_named + 1); ++k) {
            m_record.outlier_places.push_back(k < most_outliers_named ? m_source.place(m_record.outliers[k]) : "…");
        }
        const auto useful = [](const error_estimate& each) { return each.useful; };
        if (std::ranges::none_of(m_record.errors, useful) && std::ranges::none_of(m_record.other_errors, useful)) {
            std::ranges::for_each(m_record.importance,
                                  [](input_share& each) { each.share = 0; }); // It learned nothing.
        }
        return first;
    }

    held_out judge_again(const trial& chosen, const fold_plan& plan) {
        trial linear{m_linear, plan, m_limit.part(recipe::time_shares::linear)};
        if (&chosen == &m_linear) {
            return judge(linear, linear);
        }
        trial networks{chosen, plan, m_limit.part(recipe::time_shares::second_search)};
        return judge(networks, linear);
    }

    /// The held-out predictions of a model, beside a linear one's. Later rows also decide whether trends in time go on.
    NEURITE_COLD held_out judge(trial& model, trial& linear) {
        if (!model.plan().clock.empty()) {
            m_clock = model.plan().clock;
            m_later.emplace(model);
            const later_errors of_linear{linear};
            model.clamp_held_rows(m_later->trend_wins() ? tables::row_list{} : m_later->trends);
            linear.clamp_held_rows(of_linear.trend_wins() ? tables::row_list{} : of_linear.trends);
        }
        held_out held = held_out_by(model.plan(), rows_of(m_data.t), m_plain.all.weights);
        held.model = model.predictions(false);
        held.linear = linear.predictions(true);
        held.full = model.has_student() ? std::optional{model.predictions(true)} : std::nullopt;
        return held;
    }

    [[nodiscard]] NEURITE_COLD graph_definition in_raw_units(graph_definition function,
                                                             const training_set& rows) const {
        if (m_asked.kinds.may_reorder_inputs) {
            function = graphs::with_inputs_reordered(std::move(function), rows.places);
        }
        round_to_scalar(function);
        function.columns = rows.columns;
        for (input_column& each : function.columns) {
            each.clamped =
                m_later && !m_later->trend_wins() && each.scale.spread > 0 && has_trend_in_time(each, m_clock);
        }
        function.head = rows.targets;
        return function;
    }

    static constexpr std::size_t most_outliers_named = 10;

    const dataset& m_data;
    const table& m_source;
    const fit_request& m_asked;
    const deadline& m_limit;
    const fold_plan& m_plan;
    training_set m_plain;
    std::optional<training_set> m_transformed;
    /// On the plain rows.
    trial m_linear;
    std::optional<trial> m_networks;
    fit_record m_record;
    trial* m_chosen = nullptr;
    /// Whether the user's callback ended the search.
    bool m_was_stopped = false;
    /// The held-out rows of the first error.
    held_out m_cautious;
    /// What later rows said, if the rows are a series or have dates, and the column that told the time.
    std::optional<later_errors> m_later;
    std::string m_clock;
    bool m_is_series = false;
};

} // namespace NEURITE_TARGET
} // namespace neurite::detail::fitting
