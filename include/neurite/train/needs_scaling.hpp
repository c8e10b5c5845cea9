#pragma once

// On data far from a size of 1, units saturate or the errors drown in rounding. The gradient then vanishes as it does
// at a minimum, and these tell the two apart.

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/target.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/train/objective.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

namespace neurite::detail::inline NEURITE_TARGET {

/// The least and the greatest value in each column of some tiles.
class column_sizes {
public:
    explicit column_sizes(std::size_t columns) : m_low{columns}, m_high{columns} {}

    template <scalar T>
    void add(const T* tile, std::size_t count) {
        for (std::size_t column = 0; column < m_low.size(); ++column) {
            for (std::size_t row = 0; row < count; ++row) {
                const auto value = static_cast<double>(tile[(column * kernel::tile_rows) + row]);
                const bool first = m_empty && row == 0;
                m_low[column] = first ? value : std::min<double>(m_low[column], value);
                m_high[column] = first ? value : std::max<double>(m_high[column], value);
            }
        }
        m_empty = false;
    }

    [[nodiscard]] bool any_varies() const { return !std::equal(m_low.begin(), m_low.end(), m_high.begin()); }

    /// Whether a column is much larger or much narrower than 1.
    [[nodiscard]] bool any_unscaled() const {
        constexpr double largest = 10; // Past this, a tanh with a weight of 1 is flat to a float.
        constexpr double narrowest = 0.01;
        for (std::size_t column = 0; column < m_low.size(); ++column) {
            const double range = m_high[column] - m_low[column];
            if (std::max<double>(-m_low[column], m_high[column]) > largest || (range > 0 && range < narrowest)) {
                return true;
            }
        }
        return false;
    }

private:
    buffer<double> m_low;
    buffer<double> m_high;
    bool m_empty = true;
};

/// Whether a network does much better than it would if it gave the mean of its outputs for every row.
template <network_objective F, scalar T>
NEURITE_COLD bool has_learned(F& f, std::span<const T> w) {
    constexpr std::size_t rows = kernel::tile_rows;
    constexpr double share_left = 0.9;
    const auto outputs = f.shape().outputs();

    buffer<double> sums{std::size_t{outputs}};
    f.for_each_tile_here([&](auto& pass, const tile<T>& examples) {
        pass.template forward<false>(w.data(), examples.inputs);
        for (std::size_t k = 0; k < outputs * rows; ++k) {
            sums[k / rows] += k % rows < examples.count ? static_cast<double>(pass.output()[k]) : 0;
        }
    });
    f.executor().sum(std::span<double>{sums});
    buffer<T> means{outputs * rows};
    for (std::size_t k = 0; k < means.size(); ++k) {
        means[k] = static_cast<T>(sums[k / rows] / static_cast<double>(f.rows()));
    }

    double loss_of_means = 0;
    f.for_each_tile_here([&](auto& pass, const tile<T>& examples) {
        loss_of_means +=
            static_cast<double>(tile_loss(f.loss(), means.data(), examples, pass.output_gradient(), outputs));
    });
    loss_of_means = total(f.executor(), loss_of_means) * f.scale() / static_cast<double>(f.rows());
    return static_cast<double>(f.value(w) - f.penalty(w)) < share_left * loss_of_means;
}

/// Whether training has stalled with nothing learned, on data whose scale is the likely cause.
template <network_objective F, scalar T>
NEURITE_COLD bool needs_scaling(F& f, std::span<const T> w) {
    column_sizes inputs{f.shape().inputs()};
    column_sizes targets{f.shape().outputs()};
    f.for_each_tile_here([&](auto& /*pass*/, const tile<T>& examples) {
        inputs.add(examples.inputs, examples.count);
        targets.add(examples.targets, examples.count);
    });
    const auto anywhere = [&](bool here) { return total(f.executor(), here ? 1 : 0) > 0; };
    return anywhere(inputs.any_varies()) && anywhere(targets.any_varies()) &&
           anywhere(inputs.any_unscaled() || targets.any_unscaled()) && !has_learned(f, w);
}

} // namespace neurite::detail::inline NEURITE_TARGET
