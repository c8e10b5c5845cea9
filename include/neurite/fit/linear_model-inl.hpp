#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/assessment.hpp>
#include <neurite/fit/dataset.hpp>
#include <neurite/fit/linear_model.hpp>
#include <neurite/table/calibration.hpp>
#include <neurite/table/raw_rows.hpp>
#include <neurite/tensor/column_subset.hpp>
#include <neurite/tensor/linear_solve.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite {

NEURITE_API linear_model::linear_model(const table& data, const std::string& target, const linear_options& options) {
    detail::require(data[target].type != column_type::text, "a linear model's target must be numbers, but ",
                    detail::cited(target), " is text");
    const detail::fitting::dataset set = detail::fitting::dataset_from(
        data, target, {.ignore = options.ignore, .keep = options.keep}, detail::fitting::dataset_use::coefficients);
    m_notes = set.notes;
    m_columns = detail::tables::calibrated(set.inputs, detail::rows_of(set.x), false);
    list_terms();
    detail::require(m_terms.size() <= linear_options::max_terms, "these columns make ", m_terms.size(),
                    " terms, but the limit is ", linear_options::max_terms);
    const detail::linear_rows design = design_of(set.x, set.t);
    detail::column_subset subset{design, {}};
    for (std::size_t k = 0; k < m_terms.size(); ++k) {
        if (subset.determines(k)) {
            m_notes.push_back(detail::cited(m_terms[k].name) + " is left out: the terms before it determine it");
        } else {
            subset.toggle(k);
        }
    }
    detail::require(design.count > subset.size() + 1,
                    "standard errors need more rows than coefficients, but there are ", design.count, " rows for ",
                    m_terms.size() + 1);
    if (options.stepwise) {
        select_stepwise(subset, static_cast<double>(design.count));
    }
    const std::vector<double> residuals = estimate(subset, design);
    for (const std::size_t row : outlying_rows(subset, design, residuals)) {
        m_outliers.push_back(set.rows[row]);
    }
    keep_only(subset);
}

NEURITE_API const coefficient& linear_model::operator[](std::string_view name) const {
    const coefficient* found = nullptr;
    for (const coefficient& each : m_coefficients) {
        if (each.name == name) {
            return each;
        }
        if (found == nullptr && detail::tables::folded(each.name) == detail::tables::folded(name)) {
            found = &each;
        }
    }
    detail::require(found != nullptr, "no coefficient is named ", detail::cited(name));
    return *found;
}

NEURITE_API std::vector<std::string> linear_model::inputs() const {
    std::vector<std::string> names;
    for (const input_column& each : m_columns) {
        names.push_back(each.name);
    }
    return names;
}

NEURITE_API matrix<double> linear_model::predict(const table& rows) const {
    const matrix<double> raw = detail::tables::raw_rows(m_columns, rows);
    auto y = detail::make_matrix<double>(rows.rows(), 1);
    for (std::size_t row = 0; row < rows.rows(); ++row) {
        double sum = m_coefficients[0].estimate;
        for (std::size_t k = 0; k < m_terms.size(); ++k) {
            sum += m_coefficients[k + 1].estimate * value_of(m_terms[k], detail::rows_of(raw)[row][m_terms[k].column]);
        }
        y.data()[row] = sum;
    }
    return y;
}

NEURITE_API std::string linear_model::summary() const {
    constexpr std::size_t cell_width = 12;
    constexpr std::size_t longest_name = 80;
    const auto right = [](const std::string& cell) {
        return std::string(cell_width - std::min<std::size_t>(cell.size(), cell_width - 1), ' ') + cell;
    };
    std::string out;
    for (const std::string& note : m_notes) {
        out += "- " + note + ".\n";
    }
    out += right("estimate") + right("std. error") + right("t") + "\n";
    for (const coefficient& each : m_coefficients) {
        out += detail::text(right(detail::digits(each.estimate)), right(detail::digits(each.standard_error)),
                            right(detail::digits(each.t(), 3)), "  ", detail::shortened(each.name, longest_name), "\n");
    }
    return detail::text(out, "Residual standard error ", detail::digits(m_residual_error), ", R² ",
                        detail::digits(m_r_squared), ", AIC ", detail::digits(m_aic, 6),
                        ", outliers: ", m_outliers.size(), "\n");
}

/// A number is one term, and a category is one for each of its values but the first.
NEURITE_API void linear_model::list_terms() {
    for (std::size_t k = 0; k < m_columns.size(); ++k) {
        const input_column& each = m_columns[k];
        if (!each.categorical()) {
            m_terms.push_back({each.name, k, 0});
            continue;
        }
        for (std::size_t category = 1; category < each.codes(); ++category) {
            m_terms.push_back({each.input_name(category), k, category});
        }
    }
}

NEURITE_API double linear_model::value_of(const term& which, double raw) const {
    const input_column& from = m_columns[which.column];
    if (from.is_missing(raw)) {
        return from.categorical() ? from.shares[which.category] : from.typical;
    }
    return from.categorical() ? static_cast<double>(raw == static_cast<double>(which.category)) : raw;
}

NEURITE_API detail::linear_rows linear_model::design_of(const matrix<double>& raw, const matrix<double>& target) const {
    const auto read = [this, x = detail::rows_of(raw), t = detail::rows_of(target)](std::size_t row, double* to) {
        for (const term& each : m_terms) {
            *to++ = value_of(each, x[row][each.column]);
        }
        *to = *t[row];
    };
    return {raw.shape()[0], m_terms.size(), 1, read};
}

NEURITE_API void linear_model::select_stepwise(detail::column_subset& subset, double rows) {
    constexpr double exact_fit = 1e-15; // A smaller share of the squares is rounding, and no reason to keep a term.
    constexpr double least_gain = 1e-7; // R's, so that rounding cannot make the search go round in a circle.
    std::vector<std::vector<std::size_t>> groups(m_columns.size());
    for (std::size_t k = 0; k < m_terms.size(); ++k) {
        if (subset.contains(k)) {
            groups[m_terms[k].column].push_back(k);
        }
    }
    std::erase(groups, std::vector<std::size_t>{});
    const auto gain_of = [&](const std::vector<std::size_t>& group) {
        const double terms_saved = static_cast<double>(group.size()) * (subset.contains(group[0]) ? 1 : -1);
        const double growth =
            std::max<double>(subset.left_after(group), exact_fit) / std::max<double>(subset.left_after({}), exact_fit);
        return (2 * terms_saved) - (rows * std::log(growth));
    };
    for (;;) {
        const std::vector<std::size_t>* best = nullptr;
        double best_gain = least_gain;
        for (const std::vector<std::size_t>& group : groups) {
            if (const double gain = gain_of(group); gain > best_gain) {
                best = &group;
                best_gain = gain;
            }
        }
        if (best == nullptr) {
            return;
        }
        m_notes.push_back(detail::text("Stepwise selection ", subset.contains(best->front()) ? "drops " : "takes back ",
                                       detail::cited(m_columns[m_terms[best->front()].column].name),
                                       ", which lowers AIC by ", detail::digits(best_gain, 3)));
        for (const std::size_t k : *best) {
            subset.toggle(k);
        }
    }
}

/// Sets the coefficients and the measures of fit, and returns the residuals in units of their standard error. Those of
/// an exact fit are only rounding, and none are returned.
NEURITE_API std::vector<double> linear_model::estimate(const detail::column_subset& subset,
                                                       const detail::linear_rows& design) {
    const std::vector<std::size_t>& kept = subset.members();
    std::vector<double> all(design.inputs + 1);
    const auto read_kept = [&](std::size_t row, double* to) {
        design.read(row, all.data());
        for (const std::size_t k : kept) {
            *to++ = all[k];
        }
        *to = all.back();
    };
    const matrix<double> w = detail::solve_linear({design.count, kept.size(), 1, read_kept}, {.refined = true});

    const double length = subset.target_length();
    std::vector<double> residuals(design.count);
    std::vector<double> values(kept.size() + 1);
    for (std::size_t row = 0; row < design.count; ++row) { // As shares of that length, their squares cannot overflow.
        read_kept(row, values.data());
        residuals[row] = length > 0 ? detail::linear_residual(w, values.data(), kept.size(), 0) / length : 0;
    }
    const double left = kernel::dot(residuals, residuals);
    const auto rows = static_cast<double>(design.count);
    const auto coefficients = static_cast<double>(kept.size() + 1);
    m_residual_error = length * std::sqrt(left / (rows - coefficients));
    m_r_squared = 1 - left;
    m_aic = (rows * (std::log(left / rows) + (2 * std::log(length)))) + (2 * coefficients);

    const std::vector<double> origin(design.inputs);
    m_coefficients.push_back({"intercept", w.data()[kept.size()],
                              m_residual_error * std::sqrt((1 / rows) + subset.leverage(origin.data()))});
    for (std::size_t i = 0; i < kept.size(); ++i) {
        m_coefficients.push_back(
            {m_terms[kept[i]].name, w.data()[i], m_residual_error * subset.standard_error(kept[i])});
    }
    constexpr double exact_fit = 1e-20;
    if (left <= exact_fit) {
        return {};
    }
    kernel::scale(residuals, length / m_residual_error, residuals);
    return residuals;
}

/// Judges each row by its externally studentised residual: its error over that of the fit to the other rows.
NEURITE_API std::vector<std::size_t> linear_model::outlying_rows(const detail::column_subset& subset,
                                                                 const detail::linear_rows& design,
                                                                 const std::vector<double>& residuals) {
    constexpr double least_freedom = 1e-9; // A row of leverage 1 is fitted exactly, whatever its target.
    constexpr double least_rest = 1e-15;
    const auto rows = static_cast<double>(design.count);
    const double freedom = rows - 1 - static_cast<double>(subset.size());
    std::vector<double> values(design.inputs + 1);
    std::vector<std::size_t> found;
    for (std::size_t row = 0; row < residuals.size(); ++row) {
        design.read(row, values.data());
        const double free_share = 1 - (1 / rows) - subset.leverage(values.data());
        if (free_share < least_freedom) {
            continue;
        }
        const double own = residuals[row] * residuals[row] / free_share;
        const double rest = std::max<double>(freedom - own, least_rest);
        if (detail::fitting::is_outlying(std::sqrt(own * (freedom - 1) / rest), freedom - 1, design.count)) {
            found.push_back(row);
        }
    }
    return found;
}

/// Forgets the terms and columns that are not in the subset, so that new rows need not have them.
NEURITE_API void linear_model::keep_only(const detail::column_subset& subset) {
    const auto terms = std::exchange(m_terms, {});
    const auto columns = std::exchange(m_columns, {});
    for (const std::size_t k : subset.members()) {
        if (m_columns.empty() || m_columns.back().name != columns[terms[k].column].name) {
            m_columns.push_back(columns[terms[k].column]);
        }
        m_terms.push_back({terms[k].name, m_columns.size() - 1, terms[k].category});
    }
}

} // namespace neurite
