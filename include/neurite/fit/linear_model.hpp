#pragma once

// Ordinary least squares as a statistician reads it: standard errors, stepwise selection and outliers.

#include <neurite/base/error.hpp>
#include <neurite/fit/assessment.hpp>
#include <neurite/fit/dataset.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/table/calibration.hpp>
#include <neurite/table/raw_rows.hpp>
#include <neurite/table/table.hpp>
#include <neurite/table/text.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/linear_solve.hpp>
#include <neurite/tensor/sweep.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace neurite {

struct coefficient {
    /// "intercept", a column's name, or "column=category", which is measured from the column's first category.
    std::string name;
    double estimate = 0;
    double standard_error = 0;

    /// Beyond about ±2, chance is an unlikely cause.
    [[nodiscard]] double t() const { return estimate / standard_error; }
};

struct linear_options {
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
    linear_model(const table& data, const std::string& target, const linear_options& options = {}) {
        detail::require(data[target].type != column_type::text, "a linear model's target must be numbers, but ",
                        detail::cited(target), " is text");
        const detail::dataset set =
            detail::dataset_from(data, target, {.ignore = options.ignore, .keep = options.keep});
        m_notes = set.notes;
        m_columns = detail::calibrated(set.inputs, detail::rows_of(set.x), false);
        list_terms();
        const std::size_t rows = set.rows.size();
        detail::require(m_terms.size() <= linear_options::max_terms, "these columns make ", m_terms.size(),
                        " terms, but the limit is ", linear_options::max_terms);
        design z{rows, m_terms.size() + 1};
        for (std::size_t k = 0; k <= m_terms.size(); ++k) {
            z.set(k, [&](std::size_t row) {
                return k < m_terms.size() ? value_of(m_terms[k], set.x(row, m_terms[k].column)) : set.t(row, 0);
            });
        }
        detail::swept_gram gram{z.values.data(), rows, m_terms.size() + 1};
        for (std::size_t k = 0; k < m_terms.size(); ++k) {
            if (gram.sweep(k); !gram.swept(k)) {
                m_notes.push_back(detail::cited(m_terms[k].name) + " is left out: the terms before it determine it");
            }
        }
        detail::require(rows > gram.rank() + 1, "standard errors need more rows than coefficients, but there are ",
                        rows, " rows for ", m_terms.size() + 1);
        if (options.stepwise) {
            select(gram, static_cast<double>(rows));
        }
        read_off(gram, z, set.rows);
    }

    /// The intercept is first.
    [[nodiscard]] const std::vector<coefficient>& coefficients() const { return m_coefficients; }

    [[nodiscard]] const coefficient& operator[](std::string_view name) const {
        const auto found = std::ranges::find(m_coefficients, detail::folded(name),
                                             [](const coefficient& each) { return detail::folded(each.name); });
        const auto exact = std::ranges::find(m_coefficients, name, &coefficient::name);
        detail::require(found != m_coefficients.end(), "no coefficient is named ", detail::cited(name));
        return exact != m_coefficients.end() ? *exact : *found;
    }

    /// The columns that it uses.
    [[nodiscard]] std::vector<std::string> inputs() const {
        std::vector<std::string> names(m_columns.size());
        std::ranges::transform(m_columns, names.begin(), &input_column::name);
        return names;
    }

    [[nodiscard]] double residual_error() const { return m_residual_error; }
    [[nodiscard]] double r_squared() const { return m_r_squared; }
    /// rows · log(mean squared error) + 2 · coefficients, as R's `extractAIC`.
    [[nodiscard]] double aic() const { return m_aic; }
    /// The rows, counted from 0, whose studentised residuals fail Bonferroni's test at 5%. They were fitted all the
    /// same.
    [[nodiscard]] const std::vector<std::size_t>& outliers() const { return m_outliers; }

    [[nodiscard]] matrix<double> predict(const table& rows) const {
        const matrix<double> x = detail::raw_rows(m_columns, rows);
        auto y = detail::make_matrix<double>(rows.rows(), 1);
        for (std::size_t row = 0; row < rows.rows(); ++row) {
            y(row, 0) = m_coefficients[0].estimate;
            for (std::size_t k = 0; k < m_terms.size(); ++k) {
                y(row, 0) += m_coefficients[k + 1].estimate * value_of(m_terms[k], x(row, m_terms[k].column));
            }
        }
        return y;
    }

    [[nodiscard]] std::string summary() const {
        std::string out;
        for (const std::string& note : m_notes) {
            out += "- " + note + ".\n";
        }
        const auto right = [](const std::string& cell) {
            return std::string(12 - std::min<std::size_t>(cell.size(), 11), ' ') + cell;
        };
        out += right("estimate") + right("std. error") + right("t") + "\n";
        for (const coefficient& each : m_coefficients) {
            out += detail::text(right(detail::digits(each.estimate)), right(detail::digits(each.standard_error)),
                                right(detail::digits(each.t(), 3)), "  ", detail::shortened(each.name, 80), "\n");
        }
        return detail::text(out, "Residual standard error ", detail::digits(m_residual_error), ", R² ",
                            detail::digits(m_r_squared), ", AIC ", detail::digits(m_aic, 6),
                            ", outliers: ", m_outliers.size(), "\n");
    }

private:
    struct term {
        std::string name;
        std::size_t column = 0;
        std::size_t category = 0;
    };

    /// The terms and then the target, column by column, each centred and brought to a size near 1.
    struct design {
        std::size_t rows;
        detail::buffer<double> values;
        std::vector<double> means;
        std::vector<double> units;

        design(std::size_t count, std::size_t columns) : rows{count}, values{count * columns} {}

        void set(std::size_t k, auto value_at) {
            const std::span column{&values[k * rows], rows};
            std::ranges::transform(detail::indices(rows), column.begin(), value_at);
            means.push_back(detail::centre(column));
            units.push_back(detail::equilibrate(column));
        }
    };

    void list_terms() {
        for (std::size_t k = 0; k < m_columns.size(); ++k) {
            const input_column& each = m_columns[k];
            for (std::size_t c = each.categorical() ? 1 : 0; c < each.width(); ++c) {
                m_terms.push_back({each.input_name(c), k, c});
            }
        }
    }

    [[nodiscard]] double value_of(const term& which, double raw) const {
        const input_column& from = m_columns[which.column];
        if (detail::is_nan(raw)) {
            return from.categorical() ? from.shares[which.category] : from.typical;
        }
        return from.categorical() ? static_cast<double>(raw == static_cast<double>(which.category)) : raw;
    }

    void select(detail::swept_gram& gram, double rows) {
        std::vector<std::vector<std::size_t>> groups(m_columns.size());
        for (std::size_t k = 0; k < m_terms.size(); ++k) {
            if (gram.swept(k)) {
                groups[m_terms[k].column].push_back(k);
            }
        }
        const auto gain = [&](const std::vector<std::size_t>& group) {
            const double size = group.empty() ? 0 : static_cast<double>(group.size()) * (gram.swept(group[0]) ? 2 : -2);
            return size - (rows * std::log(gram.left_after(group) / gram.left_after({})));
        };
        for (;;) {
            const auto best = std::ranges::max_element(groups, {}, gain);
            if (!(gain(*best) > 1e-7)) {
                return;
            }
            m_notes.push_back(detail::text("Stepwise selection ", gram.swept(best->front()) ? "drops " : "takes back ",
                                           detail::cited(m_columns[m_terms[best->front()].column].name),
                                           ", which lowers AIC by ", detail::digits(gain(*best), 3)));
            std::ranges::for_each(*best, [&](std::size_t k) { gram.sweep(k); });
        }
    }

    /// Takes the figures from the swept matrix, and forgets the terms and columns that are not in it.
    void read_off(const detail::swept_gram& gram, const design& z, const std::vector<std::size_t>& places) {
        const std::size_t last = m_terms.size();
        const auto rows = static_cast<double>(z.rows);
        const double freedom = rows - 1 - static_cast<double>(gram.rank());
        const double* const target = &z.values[last * z.rows];
        std::vector<double> residuals{target, target + z.rows};
        std::vector<double> at_zero(last);
        m_coefficients.push_back({"intercept", z.means[last]});
        for (std::size_t k = 0; k < last; ++k) {
            at_zero[k] = -z.means[k] / z.units[k];
            if (gram.swept(k)) {
                kernel::add(residuals, residuals, -gram(k, last), std::span{&z.values[k * z.rows], z.rows});
                m_coefficients.push_back(
                    {m_terms[k].name, gram(k, last) * z.units[last] / z.units[k], std::sqrt(-gram(k, k)) / z.units[k]});
                m_coefficients[0].estimate -= m_coefficients.back().estimate * z.means[k];
            }
        }
        const double left = kernel::dot(residuals, residuals);
        const double total = kernel::dot(target, target, z.rows);
        m_residual_error = std::sqrt(left / freedom) * z.units[last];
        m_r_squared = total > 0 ? 1 - (left / total) : 1;
        m_aic = (rows * (std::log(left / rows) + (2 * std::log(z.units[last])))) + (2 * (rows - freedom));
        m_coefficients[0].standard_error = std::sqrt((1 / rows) + gram.leverage(at_zero.data(), 1));
        std::ranges::for_each(m_coefficients, [&](coefficient& each) { each.standard_error *= m_residual_error; });
        for (std::size_t row = 0; row < z.rows && left > 1e-20 * total; ++row) {
            const double free_share = 1 - (1 / rows) - gram.leverage(&z.values[row], z.rows);
            const double own = residuals[row] * residuals[row] / free_share;
            if (free_share > 1e-9 &&
                detail::is_outlying(std::sqrt(own * (freedom - 1) / std::max<double>(left - own, 1e-15 * left)),
                                    freedom - 1, z.rows)) {
                m_outliers.push_back(places[row]);
            }
        }
        keep_only(gram);
    }

    void keep_only(const detail::swept_gram& gram) {
        const auto terms = std::exchange(m_terms, {});
        const auto columns = std::exchange(m_columns, {});
        for (std::size_t k = 0; k < terms.size(); ++k) {
            if (gram.swept(k)) {
                if (m_columns.empty() || m_columns.back().name != columns[terms[k].column].name) {
                    m_columns.push_back(columns[terms[k].column]);
                }
                m_terms.push_back({terms[k].name, m_columns.size() - 1, terms[k].category});
            }
        }
    }

    detail::encoding m_columns;
    std::vector<term> m_terms;
    std::vector<coefficient> m_coefficients;
    std::vector<std::string> m_notes;
    std::vector<std::size_t> m_outliers;
    double m_residual_error = 0;
    double m_r_squared = 0;
    double m_aic = 0;
};

} // namespace neurite
