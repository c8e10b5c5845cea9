#pragma once

#include <neurite/base/file.hpp>
#include <neurite/tensor/tensor.hpp>

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace neurite {

/// A picture, as a whole SVG document.
struct plot {
    std::string svg;
};

/// Writes a picture. The old file stays whole until the new one is.
/// @throws error if the file cannot be written.
inline void save(const plot& picture, const std::filesystem::path& path) { detail::replace_file(path, picture.svg); }

namespace detail::svg {

/// One column of some rows.
inline std::vector<double> column_of(const rows_view<double>& all, std::size_t column) {
    std::vector<double> values(all.count);
    for (std::size_t row = 0; row < all.count; ++row) {
        values[row] = all[row][column];
    }
    return values;
}

/// The numbers of rows that have one column.
template <rows_argument E>
std::vector<double> column_of(const E& values) {
    const rows<double> all{values, "the values to plot"};
    all.require_columns(1, "the values to plot");
    return column_of(all, 0);
}

} // namespace detail::svg
} // namespace neurite
