#pragma once

// Rows that might have been, for a teacher to label. As in MUNGE (Buciluă, Caruana and Niculescu-Mizil 2006), each
// mixes a real row with one that is near it.

#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/fit/training_set.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace neurite::detail::fitting {

/// Of some rows drawn at random, the nearest to one.
inline std::size_t near_row(const rows_view<double>& x, std::size_t row, std::span<const std::size_t> among,
                            generator& random) {
    std::size_t nearest = row;
    double least = 0;
    for (std::size_t draw = 0; draw < recipe::student::candidates; ++draw) {
        const std::size_t other = among[random.below(among.size())];
        double distance = 0;
        for (std::size_t i = 0; i < x.columns; ++i) {
            distance += (x[row][i] - x[other][i]) * (x[row][i] - x[other][i]);
        }
        if (distance > 0 && (nearest == row || distance < least)) {
            nearest = other;
            least = distance;
        }
    }
    return nearest;
}

/// Some real rows, and then synthetic ones, all encoded. A synthetic number lies between two real ones, and a synthetic
/// category or gap is that of the nearer row.
inline matrix<double> with_synthetic_rows(const training_set& set, const rows_view<double>& raw,
                                          std::span<const std::size_t> real, seed start) {
    using student = recipe::student;
    const std::size_t wanted =
        std::clamp(student::synthetic_per_row * real.size(), student::least_synthetic, student::most_synthetic);
    const std::size_t count = real.size() + std::min<std::size_t>(wanted, student::most_cells / set.all.inputs());
    auto made = make_matrix<double>(count, raw.columns);
    generator random{start};
    for (std::size_t k = 0; k < count; ++k) {
        const std::size_t row = k < real.size() ? real[k] : real[random.below(real.size())];
        const std::size_t other = k < real.size() ? row : near_row(rows_of(set.all.x), row, real, random);
        const std::uint64_t draws = random.bits();
        for (std::size_t i = 0, at = 0; i < raw.columns; at += set.columns[i++].width()) {
            const input_column& column = set.columns[i];
            const double a = raw[row][i];
            const double b = raw[other][i];
            const double share = generator{draws + set.places[at]}.uniform() * student::reach;
            const bool continuous = !column.categorical() && !column.is_missing(a) && !column.is_missing(b);
            made.data()[(k * raw.columns) + i] = continuous ? std::lerp(a, b, share) : (share < 0.5 ? a : b);
        }
    }
    return set.encode(rows_of(made));
}

} // namespace neurite::detail::fitting
