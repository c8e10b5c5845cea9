#pragma once

// From predictions on held-out rows to what a record says of them.

#include <neurite/data/metrics.hpp>
#include <neurite/fit/dataset.hpp>
#include <neurite/fit/record.hpp>
#include <neurite/tensor/linear_solve.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

namespace neurite::detail {

/// Whether a residual of t standard errors, with these degrees of freedom, would be met less than one time in twenty
/// among so many normal ones. Wallace's (1959) formula turns t into a normal deviate.
inline bool is_outlying(double t, double freedom, std::size_t among) {
    const double z = ((8 * freedom) + 1) / ((8 * freedom) + 3) * std::sqrt(freedom * std::log1p(t * t / freedom));
    return freedom >= 1 && static_cast<double>(among) * std::erfc(z / std::numbers::sqrt2) < 0.05;
}

/// The errors of one target, or of all the probabilities.
inline error_size size_of_errors(const matrix<double>& y, const matrix<double>& t, std::size_t target,
                                 bool classifies) {
    error_size size{.wrong = classifies ? 1 - accuracy(y, t) : 0};
    const std::size_t step = classifies ? 1 : t.shape()[1];
    for (std::size_t k = target; k < t.size(); k += step) {
        size.largest = std::max<double>(size.largest, std::abs(y.data()[k] - t.data()[k]));
    }
    double squares = 0; // As fractions of the largest, none overflows.
    for (std::size_t k = target; k < t.size() && size.largest > 0; k += step) {
        squares += std::pow((y.data()[k] - t.data()[k]) / size.largest, 2);
    }
    size.typical = size.largest * std::sqrt(squares / static_cast<double>(t.shape()[0]));
    return size;
}

/// Fills in the errors, the confusion matrix and the outliers of a record that has its held-out rows.
inline void assess(fit_record& record, const dataset& data, const matrix<double>& by_linear_model) {
    const bool classifies = data.targets.classifies();
    for (std::size_t k = 0; k < data.targets.names.size(); ++k) {
        record.errors.push_back({data.targets.names[k],
                                 size_of_errors(record.predicted, record.observed, k, classifies),
                                 size_of_errors(by_linear_model, record.observed, k, classifies)});
    }
    if (classifies) {
        record.confusion = confusion_matrix(record.predicted, record.observed);
        return;
    }
    const auto count = static_cast<double>(record.held_rows.size());
    for (std::size_t k = 0; k < record.errors.size(); ++k) {
        const double typical = record.errors[k].network.typical;
        const bool noisy = typical > 0.02 * scaling::standard(record.observed).columns()[k].spread;
        for (std::size_t row = 0; row < record.held_rows.size() && noisy; ++row) {
            const double u = (record.observed(row, k) - record.predicted(row, k)) / typical;
            if (is_outlying(u * std::sqrt((count - 1) / std::max<double>(count - (u * u), 1e-9)), count - 1,
                            record.observed.size())) {
                record.outliers.push_back(record.held_rows[row]);
            }
        }
    }
    std::ranges::sort(record.outliers);
    record.outliers.erase(std::unique(record.outliers.begin(), record.outliers.end()), record.outliers.end());
}

} // namespace neurite::detail
