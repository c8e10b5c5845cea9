#pragma once

// What the held-out rows say of the chosen model: its errors by horizon, and so the widths of its intervals.

#include <neurite/base/scalar.hpp>
#include <neurite/series/columns.hpp>
#include <neurite/series/holdout.hpp>
#include <neurite/series/selection.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail {

/// The last value before each run, or the last season, over and over.
inline std::vector<double> naive_predictions(const recording& record, const holdout& held, std::size_t season) {
    std::vector<double> all;
    for (const stretch& run : held.runs()) {
        const std::size_t period = std::clamp<std::size_t>(season, 1, run.first);
        for (std::size_t k = 0; k < run.size(); ++k) {
            std::size_t row = run.first - period + (k % period);
            while (is_nan(record.outputs.data()[row]) && row >= period) {
                row -= period;
            }
            all.push_back(is_nan(record.outputs.data()[row]) ? 0 : record.outputs.data()[row]);
        }
    }
    return all;
}

/// The squared errors of some predictions of a holdout, summed by the steps ahead. Step 0 sums them all.
class errors_by_horizon {
public:
    /// They are in the units of `target`.
    errors_by_horizon(const holdout& held, std::span<const double> predicted, const signal_column& target)
        : m_unit{std::max<double>(std::abs(target.raw(1) - target.raw(0)), target.spread)} {
        std::size_t at = 0;
        for (const stretch& run : held.runs()) {
            m_sums.resize(std::max<std::size_t>(m_sums.size(), run.size() + 1));
            for (std::size_t ahead = 1; ahead <= run.size(); ++ahead, ++at) {
                if (is_nan(held.truth()[at])) {
                    continue;
                }
                const double error = (target.raw(predicted[at]) - target.raw(held.truth()[at])) / m_unit;
                for (const std::size_t k : {std::size_t{0}, ahead}) {
                    m_sums[k].squares += error * error;
                    ++m_sums[k].count;
                }
            }
        }
    }

    [[nodiscard]] std::size_t longest() const { return m_sums.size() - 1; }
    [[nodiscard]] std::size_t count(std::size_t ahead) const { return m_sums[ahead].count; }
    [[nodiscard]] double rmse(std::size_t ahead) const {
        return count(ahead) == 0 ? 0 : m_unit * std::sqrt(m_sums[ahead].squares / static_cast<double>(count(ahead)));
    }

private:
    struct sum {
        double squares = 0;
        std::size_t count = 0;
    };

    double m_unit; // In which no square overflows.
    std::vector<sum> m_sums;
};

/// The standard deviation of the error at each step ahead, which is taken never to fall. An estimate from few
/// independent errors is widened, as Student's t is, and also because the same errors chose the model.
inline std::vector<double> error_spreads(const errors_by_horizon& scaled, double evidence) {
    constexpr double widening = 1.5;
    const double factor = 1 + (widening / std::max<double>(evidence, 2));
    std::vector<double> spreads;
    double widest = 0;
    for (std::size_t ahead = 1; ahead <= scaled.longest(); ++ahead) {
        widest = std::max<double>(widest, factor * scaled.rmse(ahead));
        spreads.push_back(widest);
    }
    return spreads;
}

/// The first run of a holdout, as `series_record::free_run` has it.
inline matrix<double> first_run(const holdout& held, std::span<const double> model, std::span<const double> linear,
                                const signal_column& target) {
    constexpr std::size_t most_steps = 500;
    std::vector<double> cells;
    for (std::size_t k = 0; k < std::min<std::size_t>(held.runs().front().size(), most_steps); ++k) {
        const std::array row{static_cast<double>(k + 1), target.raw(held.truth()[k]), target.raw(model[k]),
                             target.raw(linear[k])};
        if (first_non_finite(row.data(), row.size()) == row.size()) {
            cells.insert(cells.end(), row.begin(), row.end());
        }
    }
    auto made = make_matrix<double>(cells.size() / 4, 4);
    std::ranges::copy(cells, made.data());
    return made;
}

} // namespace neurite::detail
