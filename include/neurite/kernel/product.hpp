#pragma once

// The two matrix products that everything on tiles comes down to. Each keeps a block of sums in registers.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/kernel/weight_form.hpp>

#include <array>
#include <cstddef>

namespace neurite::kernel::inline NEURITE_TARGET {

/// A matrix in someone else's array.
template <scalar T, extent RowStep, extent ColumnStep, weight_form Form = weight_form::as_stored>
struct strided {
    const T* first;
    RowStep row_step;
    ColumnStep column_step;

    [[nodiscard]] NEURITE_INLINE const T* at(std::size_t row, std::size_t column) const {
        return first + (row * row_step) + (column * column_step);
    }

    /// An element in every lane.
    template <pack V>
    [[nodiscard]] NEURITE_INLINE V broadcast(std::size_t row, std::size_t column) const {
        return weight_from<Form>(V(*at(row, column)));
    }
};

template <scalar T, extent RowStep, extent ColumnStep>
strided(const T*, RowStep, ColumnStep) -> strided<T, RowStep, ColumnStep>;

/// A tile as a matrix with a row for each of its columns.
template <scalar T>
auto as_matrix(const T* tile) {
    return strided{tile, fixed<tile_rows>{}, fixed<1>{}};
}

/// The block of sums that fills the registers and leaves room for the operands.
template <pack V>
inline constexpr std::size_t block_packs = simd::registers<V> == 32 || sizeof(V) == 16 ? 4 : 2;
template <pack V>
inline constexpr std::size_t block_rows = simd::registers<V> * 3 / 4 / block_packs<V>;

/// Rows [row, row + Rows) and `Packs` packs from `column` of a product: see `multiply`.
template <pack V, std::size_t Rows, std::size_t Packs, class A, class B, extent Depth, class Start, class Finish>
NEURITE_INLINE void multiply_block(A a, B b, std::size_t row, std::size_t column, Depth depth, Start start,
                                   Finish finish) {
    std::array<std::array<V, Packs>, Rows> sums;
    NEURITE_UNROLL
    for (std::size_t r = 0; r < Rows; ++r) {
        NEURITE_UNROLL
        for (std::size_t p = 0; p < Packs; ++p) {
            sums[r][p] = start(row + r, column + (p * lanes<V>));
        }
    }
    NEURITE_ROLLED
    for (std::size_t k = 0, end = depth; k < end; ++k) {
        std::array<V, Packs> right;
        NEURITE_UNROLL
        for (std::size_t p = 0; p < Packs; ++p) {
            right[p] = simd::load<V>(b.at(k, column + (p * lanes<V>)));
        }
        NEURITE_UNROLL
        for (std::size_t r = 0; r < Rows; ++r) {
            const V left = a.template broadcast<V>(row + r, k);
            NEURITE_UNROLL
            for (std::size_t p = 0; p < Packs; ++p) {
                sums[r][p] = simd::fma(left, right[p], sums[r][p]);
            }
        }
    }
    NEURITE_UNROLL
    for (std::size_t r = 0; r < Rows; ++r) {
        NEURITE_UNROLL
        for (std::size_t p = 0; p < Packs; ++p) {
            finish(row + r, column + (p * lanes<V>), sums[r][p]);
        }
    }
}

/// The product of a (rows × depth), whose elements are broadcast, and b (depth × packs), which is read by the pack.
/// Each sum begins as `start(row, column)` and ends in `finish(row, column, sum)`.
template <pack V, class A, class B, extent Rows, extent Depth, extent Packs, class Start, class Finish>
NEURITE_INLINE void multiply(A a, B b, Rows rows, Depth depth, Packs packs, Start start, Finish finish) {
    detail::for_each_block<block_packs<V>>(packs, [&](auto width, std::size_t first) NEURITE_LAMBDA {
        detail::for_each_block<block_rows<V>>(rows, [&](auto height, std::size_t row) NEURITE_LAMBDA {
            multiply_block<V, height, width>(a, b, row, first * lanes<V>, depth, start, finish);
        });
    });
}

/// Adds the product of column i of tile a and column j of tile b to pack `i * b_columns + j` of `sums`. The lanes are
/// left apart, to be added up once after many tiles.
template <pack V, extent AColumns, extent BColumns>
NEURITE_INLINE void add_lane_products(const element<V>* a, AColumns a_columns, const element<V>* b, BColumns b_columns,
                                      element<V>* sums) {
    constexpr std::size_t packs = std::min<std::size_t>(tile_rows / lanes<V>, 4);
    detail::for_each_block<(simd::registers<V> / packs) - 2>(b_columns, [&](auto count, std::size_t j) NEURITE_LAMBDA {
        NEURITE_ROLLED
        for (std::size_t row = 0; row < tile_rows; row += packs * lanes<V>) {
            std::array<std::array<V, packs>, count> right;
            NEURITE_UNROLL
            for (std::size_t c = 0; c < decltype(count)::value; ++c) {
                NEURITE_UNROLL
                for (std::size_t p = 0; p < packs; ++p) {
                    right[c][p] = simd::load<V>(b + ((j + c) * tile_rows) + row + (p * lanes<V>));
                }
            }
            NEURITE_ROLLED
            for (std::size_t i = 0, end = a_columns; i < end; ++i) {
                std::array<V, packs> left;
                NEURITE_UNROLL
                for (std::size_t p = 0; p < packs; ++p) {
                    left[p] = simd::load<V>(a + (i * tile_rows) + row + (p * lanes<V>));
                }
                NEURITE_UNROLL
                for (std::size_t c = 0; c < decltype(count)::value; ++c) {
                    element<V>* const place = sums + (((i * b_columns) + j + c) * lanes<V>);
                    V sum = simd::load<V>(place);
                    NEURITE_UNROLL
                    for (std::size_t p = 0; p < packs; ++p) {
                        sum = simd::fma(left[p], right[c][p], sum);
                    }
                    simd::store(place, sum);
                }
            }
        }
    });
}

/// The sum, lane by lane, of the packs in one column of a tile.
template <pack V>
NEURITE_INLINE V column_sum(const element<V>* column) {
    V sum = simd::load<V>(column);
    NEURITE_UNROLL
    for (std::size_t row = lanes<V>; row < tile_rows; row += lanes<V>) {
        sum = sum + simd::load<V>(column + row);
    }
    return sum;
}

/// Sets `totals[k]` to the sum of the lanes of pack k.
template <pack V>
void add_up_lanes(const element<V>* packs, std::size_t count, element<V>* totals) {
    simd::run<V>([=]() NEURITE_LAMBDA {
        NEURITE_ROLLED
        for (std::size_t k = 0; k < count; ++k) {
            totals[k] = simd::sum(simd::load<V>(packs + (k * lanes<V>)));
        }
    });
}

} // namespace neurite::kernel::inline NEURITE_TARGET
