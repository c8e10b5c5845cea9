#pragma once

// On data far from a size of 1, units saturate or the errors drown in rounding. The gradient then vanishes as it does
// at a minimum, and these tell the two apart.

#include <neurite/base/executor.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/train/objective.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail {

/// How many columns vary, and how many of those are much larger or much narrower than 1.
struct column_sizes {
    double varying = 0;
    double unscaled = 0;

    template <scalar T>
    explicit column_sizes(const rows_view<T>& rows) {
        constexpr double largest = 10; // Past this, a tanh with a weight of 1 is flat to a float.
        constexpr double narrowest = 0.01;
        if (rows.count == 0) {
            return;
        }
        for (std::size_t column = 0; column < rows.columns; ++column) {
            auto low = static_cast<double>(rows[0][column]);
            double high = low;
            for (std::size_t row = 1; row < rows.count; ++row) {
                low = std::min<double>(low, static_cast<double>(rows[row][column]));
                high = std::max<double>(high, static_cast<double>(rows[row][column]));
            }
            const bool large = std::max<double>(-low, high) > largest;
            varying += high > low ? 1 : 0;
            unscaled += large || (high > low && high - low < narrowest) ? 1 : 0;
        }
    }
};

/// Whether a network does much better than it would if it gave the mean of its outputs for every row.
template <network_objective F, scalar T>
bool has_learned(F& f, std::span<const T> w) {
    constexpr std::size_t rows = kernel::tile_rows;
    constexpr double share_left = 0.9;
    const auto outputs = f.shape().outputs();
    const auto by_rows = f.by_rows();
    const rows_view<T>& x = by_rows.first;
    typename F::pass_type pass{f.shape(), pass_kind::gradient};

    std::vector<double> sums(outputs);
    for (std::size_t first = 0; first < x.count; first += rows) {
        pass.template forward<false>(w.data(), pass.read_inputs(x[first], x.count - first));
        for (std::size_t k = 0; k < outputs * rows; ++k) {
            sums[k / rows] += first + (k % rows) < x.count ? static_cast<double>(pass.output()[k]) : 0;
        }
    }
    f.executor().sum(std::span<double>{sums});
    buffer<T> means{outputs * rows};
    for (std::size_t k = 0; k < means.size(); ++k) {
        means[k] = static_cast<T>(sums[k / rows] / static_cast<double>(f.rows()));
    }

    double loss_of_means = 0;
    for (std::size_t first = 0; first < x.count; first += rows) {
        const tile<T> examples{.inputs = nullptr,
                               .targets = pass.read_targets(by_rows.second[first], x.count - first),
                               .weights = f.row_weights().empty() ? nullptr : &f.row_weights()[first],
                               .count = std::min<std::size_t>(rows, x.count - first)};
        loss_of_means +=
            static_cast<double>(tile_loss(f.loss(), means.data(), examples, pass.output_gradient(), outputs));
    }
    loss_of_means = total(f.executor(), loss_of_means) * f.scale() / static_cast<double>(f.rows());
    return static_cast<double>(f.value(w) - f.penalty(w)) < share_left * loss_of_means;
}

/// Whether training has stalled with nothing learned, on data whose scale is the likely cause.
template <network_objective F, scalar T>
bool needs_scaling(F& f, std::span<const T> w) {
    const column_sizes inputs{f.by_rows().first};
    const column_sizes targets{f.by_rows().second};
    const auto any = [&](double count) { return total(f.executor(), count) > 0; };
    return any(inputs.varying) && any(targets.varying) && any(inputs.unscaled + targets.unscaled) && !has_learned(f, w);
}

} // namespace neurite::detail
