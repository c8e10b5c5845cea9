#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/tensor/row_weights.hpp>
#include <neurite/tensor/rows.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace neurite::detail {

/// The one copy of some training rows. Full-batch trainers want it in tiles and the others in rows; a tile takes the
/// place of its 64 rows, so it turns from one into the other where it lies.
template <scalar T, extent Columns>
class NEURITE_TAGGED tiled_rows {
    using V = simd::widest<T>;

public:
    tiled_rows() = default;

    /// Copies and checks the rows. There may be none.
    template <rows_argument E>
    tiled_rows(const E& source, Columns columns, std::string_view name) : m_columns{columns} {
        const auto shape = shape_of(source, name);
        m_count = shape[0];
        if (m_count > 0) {
            rows_view<T>{nullptr, m_count, shape[1]}.require_columns(columns, name);
        }
        m_values = buffer<T>{tiles() * tile_size(), uninitialised{}};
        copy_rows(source, shape, m_values.data());
        rows().require_finite(name);
    }

    [[nodiscard]] std::size_t count() const { return m_count; }
    [[nodiscard]] std::size_t tiles() const { return kernel::tiles_in(m_count); }

    /// While it is not tiled.
    [[nodiscard]] rows_view<T> rows() const { return {m_values.data(), m_count, m_columns}; }

    /// A tile if it is tiled, else the first of the tile's rows.
    [[nodiscard]] const T* at_tile(std::size_t k) const { return m_values.data() + (k * tile_size()); }

    /// Drops the rows of no weight, while it is not tiled.
    void keep_weighted(const row_weights& weights) {
        std::size_t kept = 0;
        for (std::size_t row = 0; row < m_count; ++row) {
            if (weights[row] == 0) {
                continue;
            }
            if (kept < row) {
                std::copy_n(rows()[row], std::size_t{m_columns}, m_values.data() + (kept * m_columns));
            }
            ++kept;
        }
        m_count = kept;
    }

    void to_tiles() {
        rearrange(true, [&](const T* from, std::size_t count, T* spare, T* to) {
            kernel::read_tile<V>(from, count, m_columns, spare, to);
        });
    }

    void to_rows() {
        rearrange(false, [&](const T* from, std::size_t count, T* spare, T* to) {
            kernel::write_tile<V>(from, count, m_columns, spare, to);
        });
    }

private:
    [[nodiscard]] std::size_t tile_size() const { return m_columns * kernel::tile_rows; }

    template <class Turn>
    void rearrange(bool tiled, Turn turn) {
        if (tiled == m_tiled) {
            return;
        }
        buffer<T> spare{kernel::padded_tile(m_columns), uninitialised{}};
        buffer<T> turned{tile_size()};
        for (std::size_t k = 0; k < tiles(); ++k) {
            const std::size_t count = std::min<std::size_t>(kernel::tile_rows, m_count - (k * kernel::tile_rows));
            turn(at_tile(k), count, spare.data(), turned.data());
            std::copy(turned.begin(), turned.end(), m_values.data() + (k * tile_size()));
        }
        m_tiled = tiled;
    }

    buffer<T> m_values;
    std::size_t m_count = 0;
    Columns m_columns{};
    bool m_tiled = false;
};

} // namespace neurite::detail
