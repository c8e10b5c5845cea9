#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/fit/any_model.hpp>
#include <neurite/fit/intervals.hpp>
#include <neurite/fit/summary.hpp>
#include <neurite/table/calibration.hpp>
#include <neurite/table/raw_rows.hpp>
#include <neurite/table/reading.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace neurite {
namespace detail::fitting {

NEURITE_COLD inline void require_fitting(const error_model& errors, const graph_definition& function) {
    const auto fits = [](const graph_definition& part, std::size_t inputs) {
        return part.inputs == inputs && part.columns.empty() && !part.head && part.scalar == scalar_type::float32;
    };
    const std::size_t numbers = function.head->scales.size();
    require(errors.quantiles.empty() || errors.quantiles.size() == numbers,
            "each target needs quantiles of its errors");
    require(!errors.novelty || fits(errors.novelty->distances, function.inputs), "the distances do not fit the inputs");
    require(!errors.noise ||
                (fits(*errors.noise, function.inputs + numbers) && errors.noise->widths().back() == numbers),
            "the noise does not fit the inputs and the targets");
}

/// One column of a matrix, at some places in a longer column that is otherwise empty.
inline std::vector<double> spread_out(const matrix<double>& y, std::size_t column,
                                      const std::vector<std::size_t>& places, std::size_t rows) {
    std::vector<double> all(rows, not_a_number());
    for (std::size_t k = 0; k < places.size(); ++k) {
        all[places[k]] = rows_of(y)[k][column];
    }
    return all;
}

NEURITE_API labelled_rows::labelled_rows(const any_model& fitted, const table& rows) {
    const auto& codes = fitted.record().reading.target_codes;
    std::vector<column> columns = rows.columns();
    for (std::size_t k = 0; k < std::min<std::size_t>(codes.size(), fitted.targets().size()); ++k) {
        std::vector<double>& numbers = columns[rows.index(fitted.targets()[k])].numbers;
        for (const double code : codes[k]) {
            std::replace(numbers.begin(), numbers.end(), code, not_a_number());
        }
    }
    const table with_gaps{std::move(columns)};
    kept = tables::rows_with_a_target(fitted.head(), with_gaps);
    samples = fitted.samples(rows.take_rows(kept));
    targets = tables::raw_targets(fitted.head(), with_gaps.take_rows(kept));
}

NEURITE_API model_data after_more_rows(const any_model& fitted, graph_definition function, const rows_view<double>& x,
                                       std::string_view trainer) {
    function.columns = fitted.columns();
    function.head = fitted.head();
    for (std::size_t k = 0; k < x.size(); ++k) {
        input_column& column = function.columns[k % x.columns];
        if (!column.is_missing(x.data[k])) {
            tables::widen_range(column, x.data[k]);
        }
    }
    fit_record record{
        .rows = fitted.record().rows + x.count, .notes = fitted.record().notes, .reading = fitted.record().reading};
    record.notes.push_back(text("It went on to train on ", counted(x.count, "row"), " by ", trainer));
    return {std::move(function), std::move(record)};
}

} // namespace detail::fitting

NEURITE_API any_model::any_model(graph function, fit_record record, std::optional<error_model> uncertainty)
    : m_graph{std::move(function)}, m_record{std::move(record)}, m_uncertainty{std::move(uncertainty)} {
    detail::require(!columns().empty() && m_graph.definition().head, "a model needs columns and targets");
    const auto& shape = m_record.confusion.shape();
    detail::require(shape[0] == shape[1] && (shape[0] == 0 || shape[0] == classes().size()),
                    "the confusion matrix does not fit the classes");
    if (m_uncertainty) {
        detail::fitting::require_fitting(*m_uncertainty, m_graph.definition());
    }
}

NEURITE_API any_model::any_model(const any_model& other) = default;
NEURITE_API any_model::any_model(any_model&& other) noexcept = default;
NEURITE_API any_model& any_model::operator=(const any_model& other) = default;
NEURITE_API any_model& any_model::operator=(any_model&& other) noexcept = default;
NEURITE_API any_model::~any_model() = default;

NEURITE_API model_data any_model::data() const { return {m_graph.definition(), m_record, m_uncertainty}; }

NEURITE_API std::string any_model::summary() const {
    return detail::fitting::summarise(m_graph.definition(), m_record);
}

NEURITE_API double any_model::code(std::string_view name, const std::string& category) const {
    return detail::tables::code_of(columns(), name, category);
}

NEURITE_API csv_options any_model::reading(csv_options options) const {
    return detail::tables::options_to_read(columns(), m_record.reading, std::move(options));
}

NEURITE_API matrix<double> any_model::samples(const table& rows) const {
    return detail::tables::raw_rows(columns(), rows);
}

NEURITE_API std::vector<std::string> any_model::labels_of(const matrix<double>& p) const {
    detail::require(!classes().empty(), "this model predicts numbers: fit it with .classify = true for classes");
    const detail::rows_view<double> all = detail::rows_of(p);
    std::vector<std::string> labels;
    for (std::size_t row = 0; row < all.count; ++row) {
        labels.push_back(classes()[static_cast<std::size_t>(std::max_element(all[row], all[row + 1]) - all[row])]);
    }
    return labels;
}

NEURITE_TAGGED_API prediction_intervals any_model::intervals_of(const detail::rows_view<double>& x,
                                                                double level) const {
    detail::require(detail::is_finite(level) && level > 0 && level < 1,
                    "an interval's level must be between 0 and 1, such as 0.9, but it is ", level);
    detail::require(classes().empty(), "intervals are for numbers, and this model gives the probabilities of classes");
    detail::require(
        m_uncertainty && !m_uncertainty->quantiles.empty(),
        "this model has no held-out errors to take intervals from: make it with fit, from three rows or more");
    const double highest = detail::fitting::highest_level(m_uncertainty->quantiles.front().size(), m_uncertainty->rows);
    detail::require(level <= highest,
                    "the held-out rows that this model keeps errors of are too few for an interval of ", level,
                    ": its highest level is ", std::floor(highest * 1e4) / 1e4);
    const matrix<double> encoded = detail::graphs::encode_rows<double>(columns(), x);
    return detail::fitting::intervals_around(*m_uncertainty, head(), detail::rows_of(encoded), m_graph.run_rows(x),
                                             level);
}

NEURITE_TAGGED_API std::vector<std::size_t> any_model::unusual_among(const detail::rows_view<double>& x) const {
    const matrix<double> encoded = detail::graphs::encode_rows<double>(columns(), x);
    const std::vector<double> excess =
        detail::fitting::excess_distances(m_uncertainty.value_or(error_model{}), detail::rows_of(encoded));
    std::vector<std::size_t> rows = detail::indices(x.count);
    std::erase_if(rows, [&](std::size_t row) { return excess[row] == 0; });
    return rows;
}

NEURITE_TAGGED_API table any_model::predictions(const table& rows, const prediction_options& options) const {
    const detail::tables::usable_rows usable = detail::tables::read_usable_rows(columns(), rows, options.fill_gaps);
    const matrix<double> y = predict(usable.samples);
    const auto bands = options.interval ? std::optional{intervals(usable.samples, *options.interval)} : std::nullopt;
    table out;
    if (!classes().empty()) {
        const std::vector<std::string> labels = labels_of(y);
        std::vector<std::string> all(rows.rows());
        for (std::size_t k = 0; k < labels.size(); ++k) {
            all[usable.rows[k]] = labels[k];
        }
        out.add_texts(targets().front(), std::move(all));
    }
    for (std::size_t j = 0; j < outputs(); ++j) {
        const std::string name = classes().empty() ? targets()[j] : "p_" + classes()[j];
        out.add_numbers(name, detail::fitting::spread_out(y, j, usable.rows, rows.rows()));
        if (bands) {
            out.add_numbers(name + "_low", detail::fitting::spread_out(bands->low, j, usable.rows, rows.rows()));
            out.add_numbers(name + "_high", detail::fitting::spread_out(bands->high, j, usable.rows, rows.rows()));
        }
    }
    if (options.on_empty_row) {
        for (const auto& [row, cause] : usable.refused) {
            options.on_empty_row(row, cause);
        }
    }
    return out;
}

} // namespace neurite
