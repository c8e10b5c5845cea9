#pragma once

// Ordinary least squares as a statistician reads it: standard errors, stepwise selection and outliers.

#include <neurite/base/api.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/table/table.hpp>
#include <neurite/tensor/linear_solve.hpp>
#include <neurite/tensor/tensor.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {
namespace detail {

class column_subset;

} // namespace detail

/// What a linear model found for one term.
struct coefficient {
    /// "intercept", a column's name, or "column=category", which is measured from the column's first category.
    std::string name;
    double estimate = 0;
    double standard_error = 0;

    /// Beyond about ±2, chance is an unlikely cause.
    [[nodiscard]] double t() const { return estimate / standard_error; }
};

/// What a linear model is made from.
struct linear_options {
    /// Columns to leave out, and columns to use whatever they look like.
    std::vector<std::string> ignore{};
    std::vector<std::string> keep{};
    /// From all the columns, drops or takes back one at a time while that lowers Akaike's criterion, as R's `step`
    /// does.
    bool stepwise = false;

    static constexpr std::size_t max_terms = 2000;
};

/// A table's columns are chosen and filled in as `fit` does it. A term that others determine is left out.
class linear_model {
public:
    /// Fits the target by the other columns.
    /// @throws error if the target is text, the terms are too many, or there are no more rows than coefficients.
    NEURITE_API linear_model(const table& data, const std::string& target, const linear_options& options = {});

    /// The intercept is first.
    [[nodiscard]] const std::vector<coefficient>& coefficients() const { return m_coefficients; }

    /// The coefficient of this name, in any letter case.
    /// @throws error if there is none.
    [[nodiscard]] NEURITE_API const coefficient& operator[](std::string_view name) const;

    /// The columns that it uses.
    [[nodiscard]] NEURITE_API std::vector<std::string> inputs() const;

    /// The estimate of the noise's standard deviation.
    [[nodiscard]] double residual_error() const { return m_residual_error; }
    /// The share of the target's variance that it explains, on the rows that it was fitted to.
    [[nodiscard]] double r_squared() const { return m_r_squared; }
    /// rows · log(mean squared error) + 2 · coefficients, as R's `extractAIC`.
    [[nodiscard]] double aic() const { return m_aic; }
    /// The rows, counted from 0, whose studentised residuals fail Bonferroni's test at 5%. They were fitted all the
    /// same.
    [[nodiscard]] const std::vector<std::size_t>& outliers() const { return m_outliers; }

    /// The fitted value for each row.
    /// @throws error if a column that it uses is absent, or holds what it cannot read.
    [[nodiscard]] NEURITE_API matrix<double> predict(const table& rows) const;

    /// Its notes, a table of the coefficients, and the measures of fit.
    [[nodiscard]] NEURITE_API std::string summary() const;

private:
    struct term {
        std::string name;
        std::size_t column = 0;
        std::size_t category = 0;
    };

    NEURITE_API void list_terms();
    [[nodiscard]] NEURITE_API double value_of(const term& which, double raw) const;
    [[nodiscard]] NEURITE_API detail::linear_rows design_of(const matrix<double>& raw,
                                                            const matrix<double>& target) const;
    NEURITE_API void select_stepwise(detail::column_subset& subset, double rows);
    NEURITE_API std::vector<double> estimate(const detail::column_subset& subset, const detail::linear_rows& design);
    NEURITE_API static std::vector<std::size_t> outlying_rows(const detail::column_subset& subset,
                                                              const detail::linear_rows& design,
                                                              const std::vector<double>& residuals);
    NEURITE_API void keep_only(const detail::column_subset& subset);

    detail::graphs::encoding m_columns;
    std::vector<term> m_terms;
    std::vector<coefficient> m_coefficients;
    std::vector<std::string> m_notes;
    std::vector<std::size_t> m_outliers;
    double m_residual_error = 0;
    double m_r_squared = 0;
    double m_aic = 0;
};

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/fit/linear_model-inl.hpp>
#endif
