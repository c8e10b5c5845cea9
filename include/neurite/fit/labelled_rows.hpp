#pragma once

#include <neurite/base/scalar.hpp>
#include <neurite/fit/any_model.hpp>
#include <neurite/table/raw_rows.hpp>
#include <neurite/table/table.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace neurite::detail {

/// The rows of a table that have any of a model's targets, in raw units. A target's code for missing is a gap.
struct labelled_rows {
    /// Where each was in the table.
    std::vector<std::size_t> kept;
    matrix<double> samples;
    matrix<double> targets;

    labelled_rows(const any_model& fitted, const table& rows) {
        const auto& codes = fitted.record().reading.target_codes;
        std::vector<column> columns = rows.columns();
        for (std::size_t k = 0; k < std::min<std::size_t>(codes.size(), fitted.targets().size()); ++k) {
            std::vector<double>& numbers = columns[rows.index(fitted.targets()[k])].numbers;
            for (const double code : codes[k]) {
                std::replace(numbers.begin(), numbers.end(), code, not_a_number());
            }
        }
        const table with_gaps{std::move(columns)};
        kept = rows_with_a_target(fitted.head(), with_gaps);
        samples = fitted.samples(rows.take_rows(kept));
        targets = raw_targets(fitted.head(), with_gaps.take_rows(kept));
    }
};

} // namespace neurite::detail
