#pragma once

// Permutation importance (Breiman 2001): how much the error rises when a column is shuffled among the rows.

#include <neurite/base/random.hpp>
#include <neurite/fit/record.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

namespace neurite::detail::fitting {

/// The rise in `error(x)` when each group of x's columns is shuffled, as a mean over some rounds. Every group meets the
/// same shuffles, so that their order does not matter.
inline std::vector<double> rises_in_error(const matrix<double>& x, const std::vector<std::vector<std::size_t>>& groups,
                                          std::size_t rounds, seed start,
                                          const std::function<double(const matrix<double>&)>& error) {
    const rows_view<double> plain = rows_of(x);
    const double base = error(x);
    matrix<double> shuffled = x;
    const auto fill = [&](const std::vector<std::size_t>& group, const std::vector<std::size_t>& sources) {
        for (std::size_t row = 0; row < plain.count; ++row) {
            for (const std::size_t column : group) {
                shuffled.data()[(row * plain.columns) + column] = plain[sources[row]][column];
            }
        }
    };
    std::vector<double> rises(groups.size());
    const std::vector<std::size_t> in_order = indices(plain.count);
    std::vector<std::size_t> order = in_order;
    generator random{start};
    for (std::size_t round = 0; round < rounds; ++round) {
        random.shuffle(order);
        for (std::size_t k = 0; k < groups.size(); ++k) {
            if (!groups[k].empty()) {
                fill(groups[k], order);
                rises[k] += (error(shuffled) - base) / static_cast<double>(rounds);
                fill(groups[k], in_order);
            }
        }
    }
    return rises;
}

/// A fall counts as no rise.
inline std::vector<input_share> shares_from(const graphs::encoding& columns, std::vector<double> rises) {
    for (double& rise : rises) {
        rise = std::max<double>(rise, 0);
    }
    const double total = std::accumulate(rises.begin(), rises.end(), 0.0);
    std::vector<input_share> shares;
    for (std::size_t k = 0; k < columns.size(); ++k) {
        shares.push_back({columns[k].name, total > 0 ? rises[k] / total : 0});
    }
    return shares;
}

} // namespace neurite::detail::fitting
