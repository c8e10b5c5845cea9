#pragma once

// Choosing the spread of radial units from the data.

#include <neurite/base/random.hpp>
#include <neurite/base/target.hpp>
#include <neurite/classic/codebook.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <vector>

namespace neurite::detail::inline NEURITE_TARGET {

/// At most so many of `count` rows, at random but in order.
inline std::vector<std::size_t> some_rows(std::size_t count, std::size_t most, seed start) {
    auto rows = indices(count);
    generator{start}.shuffle(rows);
    rows.resize(std::min<std::size_t>(count, most));
    std::ranges::sort(rows);
    return rows;
}

/// The median distance from a point to the nearest that differs from it, and the largest to any. Both are 1 if all
/// agree.
template <machine_float T, std::size_t Inputs>
std::array<double, 2> spacing_of(const codebook<T, Inputs>& points) {
    constexpr std::size_t sampled = 100; // Enough for a median that only sets the ends of a search.
    std::vector<T> squares(points.count());
    std::vector<double> gaps;
    double widest = 0;
    for (const std::size_t j : some_rows(points.count(), sampled, {})) {
        points.distances(points.point(j).data(), squares.data());
        const T furthest = *std::ranges::max_element(squares);
        std::ranges::replace(squares, T{0}, furthest);
        gaps.push_back(std::sqrt(static_cast<double>(*std::ranges::min_element(squares))));
        widest = std::max<double>(widest, std::sqrt(static_cast<double>(furthest)));
    }
    std::ranges::sort(gaps);
    return widest > 0 ? std::array{gaps[gaps.size() / 2], widest} : std::array{1.0, 1.0};
}

/// The spread of least cost, on a ladder of at most 24 from `low` to `high`. A tie goes to the narrower.
template <std::invocable<double> Cost>
double best_spread(double low, double high, Cost cost) {
    constexpr double steps_an_octave = 2;
    constexpr double most_steps = 23;
    const auto steps = static_cast<int>(std::clamp(steps_an_octave * std::log2(high / low), 1.0, most_steps));
    std::vector<double> ladder;
    std::vector<double> costs;
    for (int k = 0; k <= steps; ++k) {
        ladder.push_back(low * std::pow(high / low, static_cast<double>(k) / steps));
        costs.push_back(cost(ladder.back()));
    }
    return ladder[static_cast<std::size_t>(std::ranges::min_element(costs) - costs.begin())];
}

} // namespace neurite::detail::inline NEURITE_TARGET
