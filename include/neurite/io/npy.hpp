#pragma once

// NumPy's arrays, by which weights go to and from PyTorch and scikit-learn.

#include <neurite/base/api.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <vector>

namespace neurite {
namespace detail {

/// An array whose last index runs fastest.
struct npy_array {
    std::vector<std::size_t> shape;
    std::vector<double> values;
};

/// `item_size` is that of the scalar which the numbers must fit, or are written as.
NEURITE_API npy_array read_npy(const std::filesystem::path& path, std::size_t item_size);
NEURITE_API void write_npy(const std::filesystem::path& path, const npy_array& array, std::size_t item_size);

} // namespace detail

/// Reads an array of float32 or float64, in any version of the format, and any order of bytes and of elements.
/// @throws error if the file is damaged, empty or of another type, or a number is not finite as a T.
template <machine_float T = double>
xt::xarray<T> load_npy(const std::filesystem::path& path) {
    const detail::npy_array array = detail::read_npy(path, sizeof(T));
    auto values = xt::xarray<T>::from_shape(array.shape);
    std::transform(array.values.begin(), array.values.end(), values.data(), [](double x) { return static_cast<T>(x); });
    return values;
}

/// Writes an array as `numpy.save` would. The old file stays whole until the new one is.
/// @throws error if the file cannot be written.
template <tensor E>
    requires machine_float<typename E::value_type>
void save_npy(const E& values, const std::filesystem::path& path) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): only for one type of many is it a plain copy
    const xt::xarray<typename E::value_type, xt::layout_type::row_major> plain = values;
    detail::write_npy(path, {{plain.shape().begin(), plain.shape().end()}, {plain.data(), plain.data() + plain.size()}},
                      sizeof(typename E::value_type));
}

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/io/npy-inl.hpp>
#endif
