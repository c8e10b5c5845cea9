#pragma once

// NumPy's arrays, by which weights go to and from PyTorch and scikit-learn.

#include <neurite/base/error.hpp>
#include <neurite/base/file.hpp>
#include <neurite/base/text.hpp>
#include <neurite/tensor/tensor.hpp>
#include <neurite/tensor/xtensor_npy.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <filesystem>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {
namespace detail {

/// The header of a version 1 file, once its shape is seen to match the bytes that follow. xtensor would allocate
/// whatever a header asks for, and does not notice a file that ends early.
inline std::string_view npy_header(std::string_view all) {
    constexpr std::size_t lead = 10;
    require(all.size() > lead && all.starts_with("\x93NUMPY\x01"), "this is not an array as numpy.save writes it");
    const std::size_t length =
        static_cast<unsigned char>(all[8]) + (std::size_t{static_cast<unsigned char>(all[9])} << 8U);
    const std::string_view header = all.substr(lead, length);
    const auto has = [=](std::string_view part) { return header.find(part) != std::string_view::npos; };
    require(header.size() == length && header.ends_with('\n') && has("'shape': (") &&
                std::ranges::count(header, '(') == 1 && std::ranges::count(header, ':') == 3,
            "the array's header is damaged");
    require(has("'descr': '<f4'") || has("'descr': '<f8'"), "the array must be of little-endian float32 or float64");
    double bytes = has("'<f4'") ? 4 : 8;
    for (std::string_view rest = header.substr(header.find('(') + 1); !rest.starts_with(')');) {
        std::size_t extent = 0;
        rest.remove_prefix(static_cast<std::size_t>(
            std::from_chars(rest.data(), rest.data() + rest.size(), extent).ptr - rest.data()));
        require(extent > 0, "the array is empty, or its shape is damaged");
        bytes *= static_cast<double>(extent);
        rest.remove_prefix(rest.starts_with(", ") ? 2 : (rest.starts_with(',') ? 1 : 0));
    }
    const std::size_t present = all.size() - lead - length;
    require(bytes == static_cast<double>(present), "the array's shape needs ", bytes, " bytes, but the file has ",
            present);
    return header;
}

} // namespace detail

/// An array of float32 or float64, in either memory order. Every number must be finite.
inline xt::xarray<double> load_npy(const std::filesystem::path& path) {
    return detail::about_file(path, [&] {
        const std::string all = detail::read_file(path, (std::size_t{1} << 31U) - 1);
        const bool single = detail::npy_header(all).find("'<f4'") != std::string_view::npos;
        std::istringstream stream{all};
        xt::xarray<double> values;
        try {
            values = single ? xt::xarray<double>(xt::load_npy<float>(stream))
                            : xt::xarray<double>(xt::load_npy<double>(stream));
        } catch (const std::exception& failure) {
            detail::fail("the array's header is damaged: ", detail::shortened(failure.what(), 200));
        }
        detail::require(detail::first_non_finite(values.data(), values.size()) == values.size(),
                        "the array holds a NaN or an infinity");
        return values;
    });
}

/// xtensor spells a shape in the global locale, which may group digits, so it is handed the shape as text.
template <tensor E>
    requires machine_float<typename E::value_type>
void save_npy(const E& values, const std::filesystem::path& path) {
    const xt::xarray<typename E::value_type, xt::layout_type::row_major> plain = values;
    std::ostringstream stream;
    std::vector<std::string> shape(plain.dimension());
    std::ranges::transform(plain.shape(), shape.begin(), [](std::size_t extent) { return detail::text(extent); });
    xt::detail::write_header(stream, xt::detail::build_typestring<typename E::value_type>(), false, shape);
    stream.write(reinterpret_cast<const char*>(plain.data()),
                 static_cast<std::streamsize>(plain.size() * sizeof(*plain.data())));
    detail::replace_file(path, stream.str());
}

} // namespace neurite
