#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/assessment.hpp>
#include <neurite/fit/calibrate_errors.hpp>
#include <neurite/fit/dataset.hpp>
#include <neurite/fit/fit.hpp>
#include <neurite/fit/fold_importance.hpp>
#include <neurite/fit/folds.hpp>
#include <neurite/fit/trial.hpp>
#include <neurite/graph/passes.hpp>
#include <neurite/table/calibration.hpp>
#include <neurite/tensor/blas.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail {

inline void require_suitable(const dataset& data, const fit_request& asked) {
    constexpr std::size_t most_listed = 50;
    const auto& [options, kinds, runner] = asked;
    const std::size_t width = width_of(data.inputs);
    std::string parts;
    for (std::size_t k = 0; k < std::min<std::size_t>(data.inputs.size(), most_listed); ++k) {
        parts += text(k == 0 ? "" : ", ", data.inputs[k].width(), " for ", cited(data.inputs[k].name));
    }
    require(kinds.inputs == dynamic || kinds.inputs == width, "the network has ", kinds.inputs,
            " inputs, but the columns encode to ", width, " (", parts, "): use nn::input<", width, ">");
    require(kinds.outputs == dynamic || kinds.outputs == data.targets.width(), "the network has ", kinds.outputs,
            " outputs, but there are ", data.targets.width(), data.targets.classifies() ? " classes" : " targets",
            ": end it with nn::dense<", data.targets.width(), ">");
    require(kinds.only_squares.empty() || !data.targets.classifies(), kinds.only_squares,
            " cannot train on classes: leave the trainer to fit, or use nn::lbfgs");
    require(kinds.student || !(options.prune || options.units),
            "pruning and .units need one hidden layer of nn::dynamic width");
    require(options.units.value_or(1) >= 1 && options.units.value_or(1) <= fit_options::max_units,
            "the units must be from 1 to ", fit_options::max_units, ", but they are ", options.units.value_or(1));
    require_non_negative(options.time_limit ? options.time_limit->count() : 0, "time_limit");
}

/// The targets with their scales. A trainer of squared error alone takes a probability as a fraction.
inline head calibrated_head(const dataset& data, bool only_squares) {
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
                                                                              : standard_scale(present));
    }
    return targets;
}

inline void note_findings(fit_record& record, const encoding& inputs, const table& source) {
    constexpr std::size_t most_listed = 10;
    std::vector<std::string> skewed;
    for (const input_column& each : inputs) {
        if (each.bend > 0) {
            skewed.push_back(each.name);
        }
    }
    if (!skewed.empty()) {
        record.notes.push_back("Skewed, and so transformed by asinh, which acts like a logarithm: " + listed(skewed));
    }
    std::string places;
    for (std::size_t k = 0; k < std::min<std::size_t>(record.outliers.size(), most_listed + 1); ++k) {
        places += text(k == 0 ? "" : ", ", k < most_listed ? source.place(record.outliers[k]) : "…");
    }
    if (!places.empty()) {
        record.notes.push_back(text("Outliers, whose errors are too large to be chance, were kept: ", places));
    }
}

/// Rounds every parameter to a float, so that a file of floats holds the model whole.
inline void round_to_scalar(graph_definition& function) {
    if (function.scalar == scalar_type::float32) {
        for_each_parameter(function, [](double& value) { value = static_cast<float>(value); });
    }
}

inline namespace NEURITE_TARGET {

class fitter {
public:
    fitter(const dataset& data, const table& source, const fit_request& asked)
        : m_data{data}, m_source{source}, m_asked{asked}, m_limit{asked.options.time_limit},
          m_rows{encoded(!asked.kinds.is_linear)}, m_plain{encoded(false)},
          m_record{.rows = data.rows.size(), .notes = data.notes, .reading = data.reading} {}

    model_data run() && {
        const fold_plan plan = choosing_folds(m_data, m_source, m_asked.options);
        trial chooser{m_asked, m_rows, m_plain, rows_of(m_data.x), plan};
        chooser.choose(m_limit.part(recipe::time_shares::search));
        finished_model made = chooser.finish(m_limit.part(recipe::time_shares::finish));
        std::optional<error_model> uncertainty;
        if (!plan.folds.empty()) {
            const held_out believed = estimate(chooser, plan);
            weigh_columns(chooser);
            uncertainty = calibrated_errors(m_rows, believed, m_asked.options.seed, m_limit);
            if (!plan.cautious && m_record.other_errors.empty() && !m_rows.targets.classifies()) {
                allow_for_all_rows(*uncertainty, believed, m_rows, m_asked.kinds.run(made.function));
            }
        }
        note_findings(m_record, m_rows.columns, m_source);
        m_record.notes.insert(m_record.notes.end(), made.notes.begin(), made.notes.end());
        m_record.history = std::move(made.history);
        if (m_asked.options.prune && !plan.folds.empty()) {
            m_record.pruning = chooser.pruning_path();
            m_record.notes.push_back(text("Pruning went from ", m_record.pruning.front().units,
                                          " hidden units down to ", m_record.pruning.back().units, ", and chose ",
                                          made.function.operations.front().layer()->units));
        }
        return {in_raw_units(std::move(made.function)), std::move(m_record), std::move(uncertainty)};
    }

private:
    [[nodiscard]] training_set encoded(bool transform_skewed) const {
        return {calibrated(m_data.inputs, rows_of(m_data.x), transform_skewed),
                calibrated_head(m_data, !m_asked.kinds.only_squares.empty()),
                rows_of(m_data.x),
                rows_of(m_data.t),
                m_data.weights,
                m_asked.kinds.may_reorder_inputs};
    }

    /// Records the errors on the folds that chose the model and on any others, and returns the cautious ones.
    held_out estimate(const trial& chooser, const fold_plan& plan) {
        held_out first = chooser.predictions(rows_of(m_data.t));
        m_record.method = plan.method;
        const std::optional<fold_plan> other = other_folds(m_data, m_source, m_asked.options, plan);
        if (other && !other->folds.empty()) {
            trial judge{m_asked, m_rows, m_plain, rows_of(m_data.x), *other};
            judge.repeat(chooser, m_limit.part(recipe::time_shares::second_search));
            held_out second = judge.predictions(rows_of(m_data.t));
            m_record.other_method = other->method;
            if (!plan.cautious) {
                std::swap(first, second);
                std::swap(m_record.method, m_record.other_method);
            }
            m_record.other_errors = estimates_from(second, m_rows.targets);
        }
        assess(m_record, first, m_rows.targets, m_data.rows);
        return first;
    }

    /// No column matters to a model that has learned nothing.
    void weigh_columns(const trial& chooser) {
        const auto useful = [](const error_estimate& each) { return each.useful; };
        const bool learned = std::any_of(m_record.errors.begin(), m_record.errors.end(), useful) ||
                             std::any_of(m_record.other_errors.begin(), m_record.other_errors.end(), useful);
        m_record.importance = learned ? importance_in(chooser, m_rows, m_asked)
                                      : shares_from(m_rows.columns, std::vector<double>(m_rows.columns.size()));
    }

    [[nodiscard]] graph_definition in_raw_units(graph_definition function) const {
        if (m_asked.kinds.may_reorder_inputs) {
            function = with_inputs_reordered(std::move(function), m_rows.places);
        }
        round_to_scalar(function);
        function.columns = m_rows.columns;
        function.head = m_rows.targets;
        return function;
    }

    const dataset& m_data;
    const table& m_source;
    const fit_request& m_asked;
    deadline m_limit;
    training_set m_rows;
    training_set m_plain;
    fit_record m_record;
};

inline model_data fit_dataset(const dataset& data, const table& source, const fit_request& asked) {
    require_suitable(data, asked);
    const blas::one_thread single_threaded;
    return fitter{data, source, asked}.run();
}

} // namespace NEURITE_TARGET

NEURITE_TAGGED_API model_data fit_columns(const table& data, const name_list& targets, const fit_request& asked) {
    return fit_dataset(dataset_from(data, targets, asked.options), data, asked);
}

NEURITE_TAGGED_API model_data fit_rows(matrix<double> inputs, const matrix<double>& targets, const fit_request& asked) {
    return fit_dataset(dataset_from(std::move(inputs), targets, asked.options), table{}, asked);
}

} // namespace neurite::detail
