#pragma once

// From predictions on held-out rows to what a record says of them.

#include <neurite/base/compiler.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/data/split.hpp>
#include <neurite/fit/fold.hpp>
#include <neurite/fit/record.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <numeric>
#include <optional>
#include <vector>

namespace neurite::detail::fitting {

/// Whether a residual of t standard errors, with these degrees of freedom, would be met less than one time in twenty
/// among so many normal ones. Wallace's (1959) formula turns t into a normal deviate.
inline bool is_outlying(double t, double freedom, std::size_t among) {
    constexpr double significance = 0.05;
    const double z = ((8 * freedom) + 1) / ((8 * freedom) + 3) * std::sqrt(freedom * std::log1p(t * t / freedom));
    return freedom >= 1 && static_cast<double>(among) * std::erfc(z / std::numbers::sqrt2) < significance;
}

/// The held-out rows of every fold, end to end, with their predictions in raw units or probabilities.
struct held_out {
    /// Counted among those of the dataset.
    std::vector<std::size_t> rows;
    /// One for each row.
    std::vector<double> weights;
    /// NaN is a gap.
    matrix<double> observed;
    matrix<double> model;
    matrix<double> linear;
    matrix<double> constant;
    /// The teacher's, if the model is a student.
    std::optional<matrix<double>> full{};
};

/// The held-out rows of a plan with their targets and the means that their folds trained on, but no model's
/// predictions.
NEURITE_COLD inline held_out held_out_by(const fold_plan& plan, const rows_view<double>& raw_t,
                                         const std::vector<double>& weights) {
    const auto weight = [&](std::size_t row) { return weights.empty() ? 1 : weights[row]; };
    held_out held;
    std::vector<double> constants;
    for (const fold& each : plan.folds) {
        std::vector<double> means(raw_t.columns);
        for (std::size_t k = 0; k < means.size(); ++k) {
            double total_weight = 0;
            for (const std::size_t row : each.training) {
                if (!is_nan(raw_t[row][k])) {
                    total_weight += weight(row);
                    means[k] = std::lerp(means[k], raw_t[row][k], weight(row) / total_weight);
                }
            }
        }
        for (const std::size_t row : each.held) {
            held.rows.push_back(row);
            held.weights.push_back(weight(row));
            constants.insert(constants.end(), means.begin(), means.end());
        }
    }
    held.observed = take_rows(raw_t, held.rows);
    held.constant =
        to_matrix<double>(rows_view<double>{constants.data(), held.rows.size(), raw_t.columns}, "the means");
    return held;
}

/// By how much some rows' squared errors are less than others, as a share of those, and the standard error of that.
struct paired_gain {
    double share = 0;
    double standard_error = 0;

    paired_gain(const std::vector<double>& errors, const std::vector<double>& others) {
        const double total = std::accumulate(others.begin(), others.end(), 0.0);
        for (std::size_t row = 0; row < errors.size() && total > 0; ++row) {
            const double difference = (others[row] - errors[row]) / total;
            share += difference;
            standard_error += difference * difference;
        }
        standard_error = std::sqrt(standard_error);
    }
};

/// Measures the errors in one target of numbers, or in all the probabilities of classes.
class error_measure {
public:
    error_measure(const held_out& held, const head& targets, std::size_t target)
        : m_held{&held}, m_classifies{targets.classifies()}, m_first{target},
          m_end{m_classifies ? targets.width() : target + 1} {
        for (std::size_t row = 0; row < held.rows.size(); ++row) {
            if (!is_nan(rows_of(held.observed)[row][m_first])) {
                m_rows.push_back(row);
                m_total_weight += held.weights[row];
            }
        }
    }

    [[nodiscard]] NEURITE_COLD error_size size_of(const matrix<double>& y) const {
        error_size size;
        for (const std::size_t row : m_rows) {
            for (std::size_t k = m_first; k < m_end; ++k) {
                size.largest = std::max<double>(size.largest, std::abs(error(y, row, k)));
            }
            size.wrong += m_classifies && likeliest_in(y, row) != likeliest_in(m_held->observed, row) ? share(row) : 0;
        }
        if (size.largest > 0) { // As fractions of the largest, no square overflows.
            double mean = 0;
            for (const std::size_t row : m_rows) {
                mean += share(row) * square(y, row, size.largest);
            }
            size.typical = size.largest * std::sqrt(mean);
        }
        return size;
    }

    /// Whether the model's squared errors are less than the constant's: by much, or by two standard errors of the
    /// rows' differences.
    [[nodiscard]] NEURITE_COLD bool beats_constant() const {
        constexpr double clear_gain = 0.25;
        const double unit = size_of(m_held->constant).typical;
        if (unit == 0) {
            return true;
        }
        std::vector<double> own;
        std::vector<double> constant;
        for (const std::size_t row : m_rows) {
            own.push_back(share(row) * square(m_held->model, row, unit));
            constant.push_back(share(row) * square(m_held->constant, row, unit));
        }
        const paired_gain gain{own, constant};
        return gain.share > std::min<double>(clear_gain, 2 * gain.standard_error);
    }

    /// The places of the rows whose errors fail Bonferroni's test. On a clean curve no error is taken for an outlier.
    [[nodiscard]] NEURITE_COLD std::vector<std::size_t> outliers() const {
        constexpr double least_noise = 0.02;
        constexpr double least_rest = 1e-9;
        const double typical = size_of(m_held->model).typical;
        if (m_classifies || typical <= least_noise * size_of(m_held->constant).typical) {
            return {};
        }
        const auto count = static_cast<double>(m_rows.size());
        std::vector<std::size_t> found;
        for (const std::size_t row : m_rows) {
            const double u = error(m_held->model, row, m_first) / typical;
            const double t = u * std::sqrt((count - 1) / std::max<double>(count - (u * u), least_rest));
            if (is_outlying(t, count - 1, m_held->observed.size())) {
                found.push_back(row);
            }
        }
        return found;
    }

    /// How many rows of each true class (a row) were given each class.
    [[nodiscard]] matrix<std::size_t> confusion() const {
        const std::size_t classes = m_classifies ? m_end : 0;
        auto counts = make_matrix<std::size_t>(classes, classes);
        std::fill_n(counts.data(), counts.size(), 0);
        if (m_classifies) {
            for (const std::size_t row : m_rows) {
                ++counts.data()[(likeliest_in(m_held->observed, row) * classes) + likeliest_in(m_held->model, row)];
            }
        }
        return counts;
    }

private:
    [[nodiscard]] double share(std::size_t row) const { return m_held->weights[row] / m_total_weight; }

    [[nodiscard]] double error(const matrix<double>& y, std::size_t row, std::size_t k) const {
        return rows_of(y)[row][k] - rows_of(m_held->observed)[row][k];
    }

    [[nodiscard]] double square(const matrix<double>& y, std::size_t row, double unit) const {
        double sum = 0;
        for (std::size_t k = m_first; k < m_end; ++k) {
            sum += std::pow(error(y, row, k) / unit, 2);
        }
        return sum;
    }

    static std::size_t likeliest_in(const matrix<double>& p, std::size_t row) {
        const rows_view<double> all = rows_of(p);
        return static_cast<std::size_t>(std::max_element(all[row], all[row + 1]) - all[row]);
    }

    const held_out* m_held;
    bool m_classifies;
    std::size_t m_first;
    std::size_t m_end;
    /// Those that have the target.
    std::vector<std::size_t> m_rows;
    double m_total_weight = 0;
};

NEURITE_COLD inline std::vector<error_estimate> estimates_from(const held_out& held, const head& targets) {
    std::vector<error_estimate> estimates;
    for (std::size_t k = 0; k < targets.names.size(); ++k) {
        const error_measure measure{held, targets, k};
        estimates.push_back({.target = targets.names[k],
                             .network = measure.size_of(held.model),
                             .linear = measure.size_of(held.linear),
                             .constant = measure.size_of(held.constant),
                             .full = held.full ? std::optional{measure.size_of(*held.full)} : std::nullopt,
                             .useful = measure.beats_constant()});
    }
    return estimates;
}

/// Fills in the errors of a record, and what it tells of single rows. `places` says where each of the dataset's rows
/// was in what the user gave.
NEURITE_COLD inline void assess(fit_record& record, const held_out& held, const head& targets,
                                const std::vector<std::size_t>& places) {
    record.errors = estimates_from(held, targets);
    record.confusion = error_measure{held, targets, 0}.confusion();
    record.observed = held.observed;
    record.predicted = held.model;
    for (const std::size_t row : held.rows) {
        record.held_rows.push_back(places[row]);
    }
    for (std::size_t k = 0; k < targets.names.size(); ++k) {
        for (const std::size_t row : error_measure{held, targets, k}.outliers()) {
            record.outliers.push_back(record.held_rows[row]);
        }
    }
    std::sort(record.outliers.begin(), record.outliers.end());
    record.outliers.erase(std::unique(record.outliers.begin(), record.outliers.end()), record.outliers.end());
}

} // namespace neurite::detail::fitting
