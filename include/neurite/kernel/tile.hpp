#pragma once

// A tile holds 64 rows column by column, so that a vector loaded from it has a sample in each lane.

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/simd.hpp>

#include <algorithm>
#include <cstddef>

namespace neurite::kernel::inline NEURITE_TARGET {

using detail::extent;
using detail::fixed;
using simd::element;
using simd::lanes;

inline constexpr std::size_t tile_rows = 64;

constexpr std::size_t tiles_in(std::size_t rows) { return detail::groups_of<tile_rows>(rows); }

/// The elements in a tile, with the padding that reading or writing its rows by whole vectors needs.
constexpr std::size_t padded_tile(std::size_t columns) { return (columns * tile_rows) + detail::padding; }

template <pack V, extent Columns, extent Stride>
NEURITE_INLINE void rows_to_tile_kernel(const element<V>* rows, Columns columns, Stride stride, element<V>* tile) {
    if (stride == 1) {
        std::copy_n(rows, tile_rows, tile);
        return;
    }
    // The compiler drops the shuffles that only the columns past `count` need.
    detail::for_each_block<lanes<V>>(columns, [&](auto count, std::size_t first) NEURITE_LAMBDA {
        std::size_t at = first;
        NEURITE_ROLLED
        for (std::size_t row = 0; row < tile_rows; row += lanes<V>) {
            simd::square<V> square;
            NEURITE_UNROLL
            for (std::size_t k = 0; k < lanes<V>; ++k) {
                square[k] = simd::load<V>(rows + at);
                at += stride;
            }
            simd::transpose<V>(square);
            NEURITE_UNROLL
            for (std::size_t k = 0; k < decltype(count)::value; ++k) {
                simd::store(tile + ((first + k) * tile_rows) + row, square[k]);
            }
        }
    });
}

/// Fills a tile from 64 rows that lie `stride` apart. It reads up to a vector past the last row.
template <pack V, extent Columns, extent Stride>
void rows_to_tile(const element<V>* rows, Columns columns, Stride stride, element<V>* tile) {
    simd::run<V>([](auto... all) NEURITE_LAMBDA { rows_to_tile_kernel<V>(all...); }, rows, columns, stride, tile);
}

template <pack V, extent Columns, extent Stride>
NEURITE_INLINE void tile_to_rows_kernel(const element<V>* tile, Columns columns, Stride stride, element<V>* rows) {
    if (stride == 1) {
        std::copy_n(tile, tile_rows, rows);
        return;
    }
    const std::size_t last = columns - 1;
    NEURITE_ROLLED
    for (std::size_t row = 0; row < tile_rows; row += lanes<V>) {
        NEURITE_ROLLED
        for (std::size_t end = detail::round_up<lanes<V>>(columns); end > 0; end -= lanes<V>) {
            const std::size_t first = end - lanes<V>;
            simd::square<V> square;
            NEURITE_UNROLL
            for (std::size_t k = 0; k < lanes<V>; ++k) {
                square[k] = simd::load<V>(tile + (std::min<std::size_t>(first + k, last) * tile_rows) + row);
            }
            simd::transpose<V>(square);
            NEURITE_UNROLL
            for (std::size_t k = 0; k < lanes<V>; ++k) {
                simd::store(rows + ((row + k) * stride) + first, square[k]);
            }
        }
    }
}

/// Writes a tile as 64 rows that lie `stride` apart, and up to a vector of other values after the last column of each.
/// The last columns go first, so that what they spill into the next row is overwritten.
template <pack V, extent Columns, extent Stride>
void tile_to_rows(const element<V>* tile, Columns columns, Stride stride, element<V>* rows) {
    simd::run<V>([](auto... all) NEURITE_LAMBDA { tile_to_rows_kernel<V>(all...); }, tile, columns, stride, rows);
}

/// Fills a tile from the `count` rows that start at `rows`, reading nothing beyond them. Where they do not fill it, the
/// last is repeated, so that every lane computes on real data. `spare` holds a padded tile.
template <pack V, extent Columns>
void read_tile(const element<V>* rows, std::size_t count, Columns columns, element<V>* spare, element<V>* tile) {
    if (count * columns < padded_tile(columns)) {
        const std::size_t present = std::min<std::size_t>(count, tile_rows);
        std::copy_n(rows, present * columns, spare);
        for (std::size_t k = present * columns; k < padded_tile(columns); ++k) {
            spare[k] = spare[k - columns];
        }
        rows = spare;
    }
    rows_to_tile<V>(rows, columns, columns, tile);
}

/// Writes a tile to the `count` rows that start at `rows`, and nothing beyond them. `spare` holds a padded tile.
template <pack V, extent Columns>
void write_tile(const element<V>* tile, std::size_t count, Columns columns, element<V>* spare, element<V>* rows) {
    const bool room = count * columns >= padded_tile(columns);
    tile_to_rows<V>(tile, columns, columns, room ? rows : spare);
    if (!room) {
        std::copy_n(spare, std::min<std::size_t>(count, tile_rows) * columns, rows);
    }
}

} // namespace neurite::kernel::inline NEURITE_TARGET
