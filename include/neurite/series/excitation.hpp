#pragma once

// A network is trusted only with signals like those that it was tested on.

#include <neurite/base/scalar.hpp>
#include <neurite/series/holdout.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <vector>

namespace neurite::detail::series {

/// How well the held-out rows stand for all that some records do.
struct excitation {
    /// Whether each output moves there over a good part of its range.
    bool has_tested_outputs = true;
    /// The inputs that do not, or that only ever take two values and so say nothing of those between.
    std::vector<bool> untested_inputs;

    explicit excitation(const split_records& records) {
        for (std::size_t k = 0; k < records.outputs(); ++k) {
            has_tested_outputs = has_tested_outputs && is_tested(records, &recording::outputs, k);
        }
        for (std::size_t k = 0; k < records.inputs(); ++k) {
            untested_inputs.push_back(!is_tested(records, &recording::inputs, k));
        }
    }

private:
    static bool is_tested(const split_records& records, matrix<double> recording::* signals, std::size_t k) {
        constexpr double good_part = 1.0 / 3;
        std::set<double> all;
        std::set<double> held;
        for (std::size_t r = 0; r < records.all.size(); ++r) {
            const matrix<double>& values = records.all[r].*signals;
            for (std::size_t row = 0; row < values.shape()[0]; ++row) {
                if (!is_nan(values(row, k))) {
                    all.insert(values(row, k));
                }
                if (!is_nan(values(row, k)) && row >= records.splits[r]) {
                    held.insert(values(row, k));
                }
            }
        }
        const auto range = [](const std::set<double>& values) { return *values.rbegin() - *values.begin(); };
        return all.size() > 2 && !held.empty() && range(held) >= good_part * range(all);
    }
};

} // namespace neurite::detail::series
