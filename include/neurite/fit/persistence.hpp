#pragma once

// Whether neighbouring rows are alike for a reason that the inputs do not give.

#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/table/column_profile.hpp>
#include <neurite/table/raw_rows.hpp>
#include <neurite/table/row_list.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace neurite::detail::fitting {

/// Values less their mean, with 0 for each that is missing.
inline std::vector<double> centred(std::vector<double> values) {
    double sum = 0;
    double count = 0;
    for (const double x : values) {
        sum += is_nan(x) ? 0 : x;
        count += is_nan(x) ? 0 : 1;
    }
    for (double& x : values) {
        x = is_nan(x) ? 0 : x - (sum / count);
    }
    return values;
}

inline double sum_of_squares(std::span<const double> values) {
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

/// The correlation of each centred value with the one before: about 0 by chance, and 1 at most.
inline double neighbour_correlation(std::span<const double> values) {
    const double total = sum_of_squares(values);
    return total > 0 ? std::inner_product(values.begin() + 1, values.end(), values.begin(), 0.0) / total : 0;
}

/// One input's part of an additive model: a level for each of its values if they are few, and else a line in each of
/// some ranges. Missing values have a level of their own.
class additive_term {
public:
    additive_term(const std::vector<double>& x, bool categorical) : m_bin(x.size()), m_offset(x.size()) {
        constexpr std::size_t most_lines = 8;
        constexpr std::size_t rows_for_a_line = 25;
        const auto values = tables::distinct_values(x);
        m_levels = categorical || 4 * values.size() <= std::min<std::size_t>(x.size(), 200);
        const std::size_t bins =
            m_levels ? values.size() : std::clamp<std::size_t>(x.size() / rows_for_a_line, 1, most_lines);
        m_counts.resize(bins + 1);
        m_squares.resize(bins + 1);
        std::vector<double> sums(bins + 1);
        for (std::size_t row = 0; row < x.size(); ++row) {
            const auto rank =
                std::ranges::lower_bound(values, x[row], {}, &tables::value_count::value) - values.begin();
            m_bin[row] = is_nan(x[row]) ? bins : static_cast<std::size_t>(rank) * bins / values.size();
            m_offset[row] = m_levels || is_nan(x[row]) ? 0 : x[row];
            ++m_counts[m_bin[row]];
            sums[m_bin[row]] += m_offset[row];
        }
        for (std::size_t row = 0; row < x.size(); ++row) {
            m_offset[row] -= sums[m_bin[row]] / m_counts[m_bin[row]];
            m_squares[m_bin[row]] += m_offset[row] * m_offset[row];
        }
    }

    /// Takes from the residuals what it can explain.
    void explain(std::vector<double>& residuals) const {
        std::vector<double> sums(m_counts.size());
        std::vector<double> products(m_counts.size());
        for (std::size_t row = 0; row < residuals.size(); ++row) {
            sums[m_bin[row]] += residuals[row];
            products[m_bin[row]] += residuals[row] * m_offset[row];
        }
        for (std::size_t row = 0; row < residuals.size(); ++row) {
            const std::size_t bin = m_bin[row];
            const double slope = m_squares[bin] > 0 ? products[bin] / m_squares[bin] : 0;
            residuals[row] -= (sums[bin] / m_counts[bin]) + (slope * m_offset[row]);
        }
    }

private:
    std::vector<std::size_t> m_bin;
    std::vector<double> m_offset, m_counts, m_squares;
    bool m_levels = false;
};

/// Whether the rows sweep a grid: every input is a setting that comes round again, or stays, or moves one way.
inline bool is_sweep(const rows_view<double>& x) {
    for (std::size_t k = 0; k < x.columns; ++k) {
        const auto values = tables::column_of(x, k, x.count);
        const auto settings = tables::distinct_values(values);
        const auto [rarest, commonest] = std::ranges::minmax(settings, {}, &tables::value_count::count);
        if (!tables::is_monotonic(values) && (rarest.count < 2 || commonest.count > 2 * rarest.count)) {
            return false;
        }
    }
    return true;
}

/// Whether a target is sorted, or comes in one block for each of its values.
inline bool is_sorted_by(std::span<const double> target) {
    std::size_t changes = 0;
    for (std::size_t row = 1; row < target.size(); ++row) {
        changes += target[row] != target[row - 1] ? 1U : 0U;
    }
    constexpr std::size_t fewest_turns = 5;
    return changes < fewest_turns || tables::is_monotonic(target);
}

/// Whether what an additive model leaves of some target, by backfitting (Hastie and Tibshirani 1986), is much the same
/// from each row to the next.
inline bool has_unexplained_persistence(const graphs::encoding& inputs, const rows_view<double>& x,
                                        const rows_view<double>& t) {
    constexpr std::size_t most_cells = 500'000;
    constexpr std::size_t most_targets = 4;
    constexpr int sweeps = 10;
    constexpr double persistent = 0.6;
    constexpr double negligible = 0.002; // Of the variance. Less may be no more than the corners of the model's lines.
    const std::size_t rows = std::min<std::size_t>(x.count, std::max<std::size_t>(most_cells / x.columns, 100));
    // By name, so that the order of the columns has no say.
    const tables::row_list order = tables::sorted_places(
        inputs.size(), [&](std::size_t a, std::size_t b) { return inputs[a].name < inputs[b].name; });
    std::vector<additive_term> terms;
    for (const std::size_t k : order) {
        terms.emplace_back(tables::column_of(x, k, rows), inputs[k].categorical());
    }
    for (std::size_t k = 0; k < std::min<std::size_t>(t.columns, most_targets); ++k) {
        if (is_sorted_by(tables::column_of(t, k, t.count))) {
            continue;
        }
        std::vector<double> residuals = centred(tables::column_of(t, k, rows));
        const double total = sum_of_squares(residuals);
        for (int sweep = 0; sweep < sweeps; ++sweep) {
            for (const additive_term& term : terms) {
                term.explain(residuals);
            }
        }
        if (sum_of_squares(residuals) > negligible * total && neighbour_correlation(residuals) > persistent) {
            return true;
        }
    }
    return false;
}

} // namespace neurite::detail::fitting
