#pragma once

#include <neurite/base/api.hpp>
#include <neurite/fit/error_model.hpp>
#include <neurite/fit/record.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/graph/scratch.hpp>
#include <neurite/table/csv/read.hpp>
#include <neurite/table/table.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {

/// All that a model is, as plain data.
struct model_data {
    /// It has columns and a head.
    graph_definition function;
    fit_record record{};
    /// Absent where no rows were held out.
    std::optional<error_model> uncertainty{};
};

/// How `predictions` makes its table.
struct prediction_options {
    /// Takes a value that is missing, where none was in training, as the typical one.
    bool fill_gaps = false;
    /// Adds the columns TARGET_low and TARGET_high, with this level.
    std::optional<double> interval{};
    /// Is told of each row that is left empty, counted from 0, and of the cause.
    std::function<void(std::size_t row, const std::string& cause)> on_empty_row{};
};

/// A table, whose columns are found by name, or rows of samples.
template <class Rows>
concept table_or_rows = std::same_as<Rows, table> || rows_argument<Rows>;

/// What every `model` has, whatever its network's type. Raw units go in and come out, as doubles; for classes, the
/// outputs are probabilities. Its const members may be called from any number of threads.
class any_model {
public:
    /// A plain value. Its copies and moves are the usual ones, but long enough to be worth compiling apart.
    NEURITE_API any_model(const any_model& other);
    NEURITE_API any_model(any_model&& other) noexcept;
    NEURITE_API any_model& operator=(const any_model& other);
    NEURITE_API any_model& operator=(any_model&& other) noexcept;
    NEURITE_API ~any_model();

    /// The whole function: the columns' encoding, the members and the head.
    [[nodiscard]] const graph& as_graph() const { return m_graph; }
    /// The inputs, in the order that a sample has them.
    [[nodiscard]] const std::vector<input_column>& columns() const { return m_graph.definition().columns; }
    /// The names of what it predicts.
    [[nodiscard]] const std::vector<std::string>& targets() const { return head().names; }
    /// The labels, in the order of the outputs. Empty unless it classifies.
    [[nodiscard]] const std::vector<std::string>& classes() const { return head().classes; }
    /// How its outputs are decoded.
    [[nodiscard]] const neurite::head& head() const { return *m_graph.definition().head; }
    /// What `fit` did and found.
    [[nodiscard]] const fit_record& record() const { return m_record; }
    /// What its intervals come from.
    [[nodiscard]] const std::optional<error_model>& uncertainty() const { return m_uncertainty; }
    /// The values in a sample: one for each of `columns()`.
    [[nodiscard]] std::size_t inputs() const { return m_graph.inputs(); }
    /// The values in a prediction: one for each target, or for each class.
    [[nodiscard]] std::size_t outputs() const { return m_graph.outputs(); }

    /// What was done, how good it is, and the static type.
    [[nodiscard]] NEURITE_API std::string summary() const;

    /// The number that stands for a category in a sample.
    /// @throws error if no column of categories has this name, or it does not take this category.
    [[nodiscard]] NEURITE_API double code(std::string_view name, const std::string& category) const;

    /// Options that read a file's inputs as they were read for training, and its other columns as mere text.
    [[nodiscard]] NEURITE_API csv_options reading(csv_options options = {}) const;

    /// A sample for each row of a table, whose columns are found by name.
    /// @throws error if a column is absent, or a value would make a prediction a guess.
    [[nodiscard]] NEURITE_API matrix<double> samples(const table& rows) const;

    /// The outputs for each row.
    /// @throws error as `samples` does.
    template <table_or_rows Rows>
    [[nodiscard]] matrix<double> predict(const Rows& rows) const {
        return with_samples(rows, [&](const detail::rows_view<double>& x) { return m_graph.run_rows(x); });
    }

    /// The likeliest class of each row.
    /// @throws error unless it classifies, and as `samples` does.
    template <table_or_rows Rows>
    [[nodiscard]] std::vector<std::string> classify(const Rows& rows) const {
        return labels_of(predict(rows));
    }

    /// A row for each row of a table, with a column for each target, and for classes a column p_LABEL with the
    /// probability of each. A row with a value that would make its prediction a guess is left empty.
    /// @throws error if a column is absent, and as `intervals` does if one is asked for.
    [[nodiscard]] NEURITE_TAGGED_API table predictions(const table& rows, const prediction_options& options = {}) const;

    /// Intervals that hold the true value with this probability, for rows like those that were held out. They are wider
    /// where the noise is larger, and wider still away from the training rows.
    /// @throws error unless the level is between 0 and 1, if it is above 0.99 and the held-out rows are too few for it,
    /// if the model classifies or has no held-out errors, and as `samples` does.
    template <table_or_rows Rows>
    [[nodiscard]] NEURITE_TAGGED prediction_intervals intervals(const Rows& rows, double level) const {
        return with_samples(rows, [&](const detail::rows_view<double>& x) { return intervals_of(x, level); });
    }

    /// The rows, counted from 0, that are unlike the training rows, even if each of their values is in range. A model
    /// that has no held-out errors finds none.
    /// @throws error as `samples` does.
    template <table_or_rows Rows>
    [[nodiscard]] NEURITE_TAGGED std::vector<std::size_t> unusual_rows(const Rows& rows) const {
        return with_samples(rows, [&](const detail::rows_view<double>& x) { return unusual_among(x); });
    }

    /// The derivative of each output (a row) by each value of a sample (a column). It is 0 by a category.
    /// @throws error unless x has `inputs()` values.
    template <sample S>
    [[nodiscard]] matrix<double> jacobian(const S& x) const {
        return m_graph.jacobian(x);
    }
    /// The same for a braced list.
    template <std::size_t N>
    [[nodiscard]] matrix<double> jacobian(const double (&x)[N]) const {
        return m_graph.jacobian(x);
    }

    /// Whether every value of a sample lies within those of the training rows.
    /// @throws error unless x has `inputs()` values.
    template <sample S>
    [[nodiscard]] bool in_range(const S& x) const {
        detail::graphs::scratch<double> spare{inputs()};
        const double* raw = detail::read_sample(x, inputs(), spare.data(), "a sample");
        return std::all_of(columns().begin(), columns().end(),
                           [&](const input_column& each) { return each.in_range(*raw++); });
    }
    /// The same for a braced list.
    template <std::size_t N>
    [[nodiscard]] bool in_range(const double (&x)[N]) const {
        return in_range(std::span{x});
    }

    /// A copy of all that it is.
    [[nodiscard]] NEURITE_API model_data data() const;

protected:
    /// @private
    NEURITE_API any_model(graph function, fit_record record, std::optional<error_model> uncertainty);

private:
    template <table_or_rows Rows, class F>
    [[nodiscard]] auto with_samples(const Rows& rows, F f) const {
        if constexpr (std::same_as<Rows, table>) {
            return f(detail::rows_of(samples(rows)));
        } else {
            return f(detail::rows<double>{rows, "the inputs"});
        }
    }

    [[nodiscard]] NEURITE_API std::vector<std::string> labels_of(const matrix<double>& p) const;
    [[nodiscard]] NEURITE_TAGGED_API prediction_intervals intervals_of(const detail::rows_view<double>& x,
                                                                       double level) const;
    [[nodiscard]] NEURITE_TAGGED_API std::vector<std::size_t> unusual_among(const detail::rows_view<double>& x) const;

    graph m_graph;
    fit_record m_record;
    std::optional<error_model> m_uncertainty;
};

namespace detail::fitting {

/// The rows of a table that have any of a model's targets, in raw units. A target's code for missing is a gap.
struct labelled_rows {
    /// Where each was in the table.
    std::vector<std::size_t> kept;
    matrix<double> samples;
    matrix<double> targets;

    NEURITE_API labelled_rows(const any_model& fitted, const table& rows);
};

/// A model's columns and record once it has trained on more rows, which its errors and intervals were not measured on.
NEURITE_API model_data after_more_rows(const any_model& fitted, graph_definition function, const rows_view<double>& x,
                                       std::string_view trainer);

} // namespace detail::fitting
} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/fit/any_model-inl.hpp>
#endif
