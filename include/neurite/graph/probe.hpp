#pragma once

// Trying a graph all over the ranges of its columns, since it does not carry the rows that it was trained on.

#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/evaluation.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

namespace neurite::detail::graphs {

/// Whether a graph can run it with no help from a user's types.
inline bool is_all_builtin(const graph_definition& function) {
    return std::all_of(function.operations.begin(), function.operations.end(), [](const operation& step) {
        const auto* const f = step.as<op::activation>();
        return f != nullptr ? builtin(*f) != nullptr : step.as<op::custom_layer>() == nullptr;
    });
}

/// The raw value that lies a share of the way through a column's range, as the network sees that range.
inline double value_at(const input_column& column, double share) {
    if (column.categorical()) {
        const auto codes = static_cast<double>(column.codes());
        return std::min<double>(std::floor(share * codes), codes - 1);
    }
    const double seen = std::lerp(column.transformed(column.low), column.transformed(column.high), share);
    const double x = column.bend > 0 ? column.pivot + (column.bend * std::sinh(seen)) : seen;
    const double raw = column.whole ? std::round(x) : x;
    return column.is_missing(raw) ? column.typical : raw;
}

/// Raw rows, always the same for one seed. They are by turns spread evenly, pushed towards the ends of the ranges, and
/// made to rise and fall together, as the columns of real tables do.
inline matrix<double> probe_rows(const graph_definition& function, seed start) {
    constexpr std::size_t most_rows = 4096;
    constexpr std::size_t least_rows = 256;
    constexpr std::size_t most_values = std::size_t{1} << 23U; // Of all operations, to bound the time and memory.
    constexpr double gap_rate = 0.1;
    constexpr double overshoot = 0.25;
    constexpr double own_part = 0.3;
    const std::vector<std::size_t> widths = function.widths();
    const std::size_t values = std::accumulate(widths.begin(), widths.end(), std::size_t{0});
    const std::size_t count = std::clamp(most_values / values, least_rows, most_rows);
    generator random{start};
    auto rows = make_matrix<double>(count, function.columns.size());
    double* to = rows.data();
    for (std::size_t row = 0; row < count; ++row) {
        const double common = random.uniform(0, 1);
        for (const input_column& column : function.columns) {
            double share = random.uniform(0, 1);
            if (row % 3 == 1) {
                share = std::clamp(std::lerp(-overshoot, 1 + overshoot, share), 0.0, 1.0);
            } else if (row % 3 == 2) {
                share = std::lerp(common, share, own_part);
            }
            *to++ = column.optional && random.uniform(0, 1) < gap_rate ? not_a_number() : value_at(column, share);
        }
    }
    return rows;
}

/// The range of each column of some rows.
inline std::vector<column_range> ranges_of(const rows_view<double>& x) {
    std::vector<column_range> all;
    for (std::size_t k = 0; k < x.columns; ++k) {
        column_range range{x[0][k], x[0][k]};
        for (std::size_t row = 0; row < x.count; ++row) {
            require(is_finite(x[row][k]), "the model overflows within the ranges of its inputs");
            range = {std::min<double>(range.low, x[row][k]), std::max<double>(range.high, x[row][k])};
        }
        all.push_back(range);
    }
    return all;
}

/// Every value of a graph on some raw rows, in double.
inline std::vector<value_rows<double>> values_on(const graph_definition& function, const matrix<double>& rows) {
    const matrix<double> encoded = encode_rows<double>(function.columns, rows_of(rows));
    return all_values<library_functions>(
        function, value_rows<double>{function.inputs, {encoded.data(), encoded.data() + encoded.size()}});
}

} // namespace neurite::detail::graphs
