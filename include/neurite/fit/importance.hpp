#pragma once

// Which inputs matter, and how.

#include <neurite/base/api.hpp>
#include <neurite/base/random.hpp>
#include <neurite/fit/any_model.hpp>
#include <neurite/fit/record.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/tensor/tensor.hpp>

#include <cstddef>
#include <optional>
#include <vector>

namespace neurite {

/// Permutation importance (Breiman 2001) of each column, on rows that the model did not train on.
/// @throws error unless two rows or more have a target, and as `predict` does.
NEURITE_API std::vector<input_share> importance(const any_model& fitted, const table& held_out, seed start = {});

/// The outputs as one column goes through its range or its categories, and the others stay at their typical values.
struct response_curve {
    input_column column;
    std::vector<double> values;
    /// A row for each value.
    matrix<double> outputs;
    /// Of the same shape, at `band_level`, if the model has intervals.
    std::optional<prediction_intervals> bands{};

    static constexpr double band_level = 0.9;
};

/// The curve of one column, counted from 0.
/// @throws error unless there is such a column and it has a range, and there are from 2 to 100,000 points.
NEURITE_API response_curve response_curve_of(const any_model& fitted, std::size_t column, std::size_t points = 41);

/// The curve of each column.
/// @throws error unless there are from 2 to 100,000 points.
NEURITE_API std::vector<response_curve> response_curves(const any_model& fitted, std::size_t points = 41);

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/fit/importance-inl.hpp>
#endif
