#pragma once

// The format is that of numpy.lib.format: a magic word, a version, the header's length, the header, which is a Python
// dictionary, and the numbers. xtensor's reader lacks version 3, and allocates whatever a header asks for.

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/file.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/io/npy.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace neurite::detail {
namespace npy {

inline constexpr std::string_view magic = "\x93NUMPY";
inline constexpr std::size_t max_bytes = (std::size_t{1} << 31U) - 1;
inline constexpr std::size_t max_dimensions = 64; // As in NumPy.
inline constexpr const char* damaged = "the array's header is damaged";

struct header {
    std::size_t item_size = 0;
    bool big_endian = false;
    bool fortran_order = false;
    std::vector<std::size_t> shape{};
};

inline std::uint64_t unpacked(std::string_view bytes, bool big_endian) {
    std::uint64_t bits = 0;
    for (std::size_t k = 0; k < bytes.size(); ++k) {
        bits = (bits << 8U) | static_cast<unsigned char>(bytes[big_endian ? k : bytes.size() - 1 - k]);
    }
    return bits;
}

inline void append_little_endian(std::string& out, std::uint64_t bits, std::size_t size) {
    for (std::size_t k = 0; k < size; ++k) {
        out += static_cast<char>(bits >> (8 * k));
    }
}

/// What follows a key that the dictionary has once.
inline std::string_view after(std::string_view dictionary, std::string_view key) {
    const std::size_t at = dictionary.find(key);
    require(at != std::string_view::npos && at == dictionary.rfind(key), damaged);
    return dictionary.substr(at + key.size());
}

inline header parse_header(std::string_view written) {
    const std::string dictionary = replaced(replaced(written, " ", ""), "\"", "'");
    const std::string_view type = after(dictionary, "'descr':").substr(0, 5);
    require(is_one_of(type, {"'<f4'", "'<f8'", "'>f4'", "'>f8'"}), "the array must be of float32 or float64");
    const std::string_view order = after(dictionary, "'fortran_order':");
    require(order.starts_with("True") || order.starts_with("False"), damaged);
    header found{.item_size = type[3] == '4' ? sizeof(float) : sizeof(double),
                 .big_endian = type[1] == '>',
                 .fortran_order = order.starts_with("True")};
    for (std::string_view rest = after(dictionary, "'shape':("); !rest.starts_with(')');) {
        std::size_t extent = 0;
        const auto [end, problem] = std::from_chars(rest.data(), rest.data() + rest.size(), extent);
        require(problem == std::errc{} && found.shape.size() < max_dimensions, damaged);
        require(extent > 0, "the array is empty");
        found.shape.push_back(extent);
        rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
        rest.remove_prefix(rest.starts_with('L') ? 1 : 0); // Python 2 marks a long integer so.
        rest.remove_prefix(rest.starts_with(',') ? 1 : 0);
    }
    return found;
}

/// Takes the header from the front of a file, and leaves the numbers, which are as many as it says.
inline header take_header(std::string_view& bytes) {
    const std::size_t lead = magic.size() + 2;
    require(bytes.size() > lead + 4 && bytes.starts_with(magic), "this is not an array as numpy.save writes it");
    const int version = static_cast<unsigned char>(bytes[magic.size()]);
    require(version >= 1 && version <= 3, "the array has format version ", version, ", but only 1 to 3 are known");
    const std::size_t length_size = version == 1 ? 2 : 4;
    const auto length = static_cast<std::size_t>(unpacked(bytes.substr(lead, length_size), false));
    bytes.remove_prefix(lead + length_size);
    require(length <= bytes.size(), damaged);
    header found = parse_header(bytes.substr(0, length));
    bytes.remove_prefix(length);
    auto needed = static_cast<double>(found.item_size); // A product of counts could wrap around.
    for (const std::size_t extent : found.shape) {
        needed *= static_cast<double>(extent);
    }
    require(needed == static_cast<double>(bytes.size()), "the array's shape needs ", needed,
            " bytes, but the file has ", bytes.size());
    return found;
}

/// The place by rows of the element that is at `place` by columns.
inline std::size_t place_by_rows(std::size_t place, const std::vector<std::size_t>& shape) {
    std::size_t by_rows = 0;
    for (const std::size_t extent : shape) {
        by_rows = (by_rows * extent) + (place % extent);
        place /= extent;
    }
    return by_rows;
}

} // namespace npy

NEURITE_API npy_array read_npy(const std::filesystem::path& path, std::size_t item_size) {
    return about_file(path, [&] {
        const std::string all = read_file(path, npy::max_bytes);
        std::string_view bytes = all;
        const npy::header header = npy::take_header(bytes);
        npy_array array{header.shape, std::vector<double>(bytes.size() / header.item_size)};
        for (std::size_t k = 0; k < array.values.size(); ++k) {
            const std::uint64_t bits =
                npy::unpacked(bytes.substr(k * header.item_size, header.item_size), header.big_endian);
            const double x = header.item_size == sizeof(float) ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                                               : std::bit_cast<double>(bits);
            require(is_finite(x), "the array holds a NaN or an infinity");
            require(item_size == sizeof(double) || std::abs(x) <= (std::numeric_limits<float>::max)(),
                    "the array holds a number that is too large for a float");
            array.values[header.fortran_order ? npy::place_by_rows(k, header.shape) : k] = x;
        }
        return array;
    });
}

NEURITE_API void write_npy(const std::filesystem::path& path, const npy_array& array, std::size_t item_size) {
    constexpr std::size_t boundary = 64; // The numbers begin at a multiple of this.
    constexpr std::size_t lead = npy::magic.size() + 4;
    std::string shape;
    for (const std::size_t extent : array.shape) {
        shape += text(shape.empty() ? "" : ", ", extent);
    }
    std::string header = text("{'descr': '<f", item_size, "', 'fortran_order': False, 'shape': (", shape,
                              array.shape.size() == 1 ? ",), }" : "), }");
    header.append(boundary - 1 - ((lead + header.size()) % boundary), ' ').append("\n");
    std::string out{npy::magic};
    npy::append_little_endian(out, 1, 2); // Version 1.0.
    npy::append_little_endian(out, header.size(), 2);
    out += header;
    for (const double x : array.values) {
        npy::append_little_endian(out,
                                  item_size == sizeof(float) ? std::bit_cast<std::uint32_t>(static_cast<float>(x))
                                                             : std::bit_cast<std::uint64_t>(x),
                                  item_size);
    }
    replace_file(path, out);
}

} // namespace neurite::detail
