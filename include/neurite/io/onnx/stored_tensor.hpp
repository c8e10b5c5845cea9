#pragma once

// The numbers of a tensor, wherever and however a file keeps them.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/io/onnx/schema.hpp>
#include <neurite/io/onnx/wire.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace neurite::detail::onnx {

/// The most numbers that a file's tensors may hold, each and together.
inline constexpr std::size_t max_numbers = std::size_t{1} << 25U;
inline constexpr std::size_t max_rank = 8;

/// The number of elements of a shape.
inline std::size_t count_of(const dimensions& shape) {
    require(shape.size() <= max_rank, "a tensor has more than ", max_rank, " dimensions");
    std::size_t bound = 1; // An empty tensor's other dimensions are held to the limit too.
    for (const std::size_t length : shape) {
        require(length <= max_numbers / bound, "a tensor is larger than the limit of ", max_numbers, " numbers");
        bound *= std::max<std::size_t>(length, 1);
    }
    return std::ranges::count(shape, 0U) > 0 ? 0 : bound;
}

inline dimensions dimensions_of(const integers& lengths) {
    dimensions shape;
    for (const std::int64_t length : lengths) {
        require(length >= 0, "a tensor has a dimension of ", length);
        shape.push_back(static_cast<std::size_t>(std::min<std::int64_t>(length, max_numbers + 1)));
    }
    return shape;
}

/// The bytes that a number takes in raw data.
inline std::size_t size_of(data_type type) {
    switch (type) {
    case data_type::uint8:
    case data_type::int8:
    case data_type::boolean: return 1;
    case data_type::uint16:
    case data_type::int16:
    case data_type::float16:
    case data_type::bfloat16: return 2;
    case data_type::uint32:
    case data_type::int32:
    case data_type::float32: return 4;
    case data_type::uint64:
    case data_type::int64:
    case data_type::float64: return 8;
    default: fail("a tensor has the data type ", static_cast<std::int64_t>(type), ", which is not supported");
    }
}

/// IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction.
inline double from_half(std::uint64_t bits) {
    const auto exponent = static_cast<int>((bits >> 10U) & 0x1fU);
    const auto fraction = static_cast<double>(bits & 0x3ffU);
    if (exponent == 0x1f) { // An infinity or a NaN, whose sign and fraction carry over.
        return std::bit_cast<double>(((bits & 0x8000U) << 48U) | (std::uint64_t{0x7ff} << 52U) | (bits & 0x3ffU));
    }
    const double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    return (bits & 0x8000U) != 0 ? -size : size;
}

inline double from_bits(std::uint64_t bits, data_type type) {
    switch (type) {
    case data_type::float64: return std::bit_cast<double>(bits);
    case data_type::float32: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case data_type::bfloat16: return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16U));
    case data_type::float16: return from_half(bits);
    case data_type::int8: return static_cast<std::int8_t>(bits);
    case data_type::int16: return static_cast<std::int16_t>(bits);
    case data_type::int32: return static_cast<std::int32_t>(bits);
    case data_type::int64: return static_cast<double>(static_cast<std::int64_t>(bits));
    default: return static_cast<double>(bits);
    }
}

/// Raw data is little-endian.
inline std::vector<double> from_raw(std::string_view bytes, data_type type) {
    const std::size_t size = size_of(type);
    std::vector<double> numbers(bytes.size() / size);
    for (std::size_t k = 0; k < numbers.size(); ++k) {
        std::uint64_t bits = 0;
        for (std::size_t byte = 0; byte < size; ++byte) {
            bits |= std::uint64_t{static_cast<unsigned char>(bytes[(k * size) + byte])} << (8 * byte);
        }
        numbers[k] = from_bits(bits, type);
    }
    return numbers;
}

/// The numbers of a tensor that has no raw data.
inline std::vector<double> from_lists(std::string_view tensor, data_type type) {
    if (type == data_type::float64) {
        return repeated<double>(tensor, tensor_field::double_data);
    }
    if (type == data_type::float32) {
        const std::vector<float> floats = repeated<float>(tensor, tensor_field::float_data);
        return {floats.begin(), floats.end()};
    }
    tensor_field field = type == data_type::int64 ? tensor_field::int64_data : tensor_field::int32_data;
    if (type == data_type::uint32 || type == data_type::uint64) {
        field = tensor_field::uint64_data;
    }
    std::vector<double> numbers;
    for (const std::int64_t bits : repeated<std::int64_t>(tensor, field)) {
        numbers.push_back(from_bits(static_cast<std::uint64_t>(bits), type));
    }
    return numbers;
}

/// Where a file's external data lies. Both paths are canonical.
struct data_folders {
    /// That of the path that was given, which the data's location starts from.
    std::filesystem::path named;
    /// That of the file itself, if the path is a link. A cache keeps a model and its data there, and links to both.
    std::filesystem::path real;
};

/// A plain file in one of the folders or below it, once every link has been followed.
inline std::filesystem::path file_within(const data_folders& folders, std::string_view location) {
    namespace fs = std::filesystem;
    const std::string data = "the external data " + cited(location);
    const fs::path relative{location};
    require(!relative.has_root_path() && std::find(relative.begin(), relative.end(), "..") == relative.end() &&
                location.find('\0') == std::string_view::npos,
            data, " must lie in the file's own folder");
    std::error_code failure;
    fs::path found = fs::canonical(folders.named / relative, failure);
    require(!failure, data, " is missing: it belongs beside this file");
    const auto lies_in = [&](const fs::path& folder) {
        return std::mismatch(folder.begin(), folder.end(), found.begin(), found.end()).first == folder.end();
    };
    require(lies_in(folders.named) || lies_in(folders.real), data,
            " must lie in the file's own folder, but a link leads out of it");
    require(fs::is_regular_file(found), data, " is not a plain file");
    return found;
}

inline std::uint64_t byte_count(std::string_view spelt, std::uint64_t otherwise) {
    if (spelt.empty()) {
        return otherwise;
    }
    std::uint64_t count = 0;
    const auto [end, failure] = std::from_chars(spelt.data(), spelt.data() + spelt.size(), count);
    require(failure == std::errc{} && end == spelt.data() + spelt.size(), cited(spelt), " is not a count of bytes");
    return count;
}

/// A tensor whose numbers are known.
struct stored_tensor {
    data_type type = data_type::undefined;
    dimensions shape{};
    std::vector<double> numbers{};
};

/// Reads tensors, up to `max_numbers` in all.
class tensor_reader {
public:
    /// With no folders, external data is refused.
    explicit tensor_reader(std::optional<data_folders> folder) : m_folder{std::move(folder)} {}

    stored_tensor read(std::string_view message) {
        stored_tensor tensor{data_type{single<std::int64_t>(message, tensor_field::data_type)},
                             dimensions_of(repeated<std::int64_t>(message, tensor_field::dims))};
        const std::size_t count = count_of(tensor.shape);
        const std::size_t size = size_of(tensor.type);
        m_count += count;
        require(m_count <= max_numbers, "the tensors are larger than the limit of ", max_numbers, " numbers");
        if (single<std::int64_t>(message, tensor_field::data_location) != 0) {
            tensor.numbers =
                from_raw(external(repeated(message, tensor_field::external_data), count * size), tensor.type);
        } else if (const std::string_view raw = single(message, tensor_field::raw_data); !raw.empty()) {
            require(raw.size() == count * size, "a tensor needs ", count * size, " bytes, but it has ", raw.size());
            tensor.numbers = from_raw(raw, tensor.type);
        } else {
            tensor.numbers = from_lists(message, tensor.type);
        }
        require(tensor.numbers.size() == count, "a tensor needs ", count, " numbers, but it has ",
                tensor.numbers.size());
        return tensor;
    }

private:
    [[nodiscard]] std::string external(const std::vector<std::string_view>& entries, std::size_t size) const {
        const std::string_view location = value_of(entries, "location");
        require(m_folder.has_value(), "the external data ", cited(location), " has no folder to be found in");
        const std::filesystem::path path = file_within(*m_folder, location);
        const std::uint64_t offset = byte_count(value_of(entries, "offset"), 0);
        const std::uint64_t length = byte_count(value_of(entries, "length"), size);
        const std::uint64_t available = std::filesystem::file_size(path);
        require(length == size, "a tensor needs ", size, " bytes, but its external data has ", length);
        require(offset <= available && size <= available - offset, "the external data ", cited(location),
                " is too short");
        std::ifstream file{path, std::ios::binary};
        std::string bytes(size, '\0');
        file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(size));
        require(file.good(), "the external data ", cited(location), " cannot be read");
        return bytes;
    }

    std::optional<data_folders> m_folder;
    std::size_t m_count = 0;
};

} // namespace neurite::detail::onnx
