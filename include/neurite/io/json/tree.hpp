#pragma once

#include <neurite/base/error.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace neurite {

/// The version of the format that `save` writes, and the limits on any file.
struct file_format {
    static constexpr std::size_t version = 3;

    static constexpr std::size_t max_bytes = std::size_t{256} << 20U;
    static constexpr std::size_t max_values = 10'000'000;
    static constexpr std::size_t max_depth = 32;
    /// In one object.
    static constexpr std::size_t max_members = 100;
};

namespace detail::json {

inline void require_room_for_bytes(std::size_t bytes) {
    require(bytes <= file_format::max_bytes, "the file is larger than the limit of 256 MiB");
}

inline void require_room_for_values(std::size_t values) {
    require(values <= file_format::max_values, "the file has more values than the limit of ", file_format::max_values);
}

/// A parsed file: its values in the order of the text. An object's children are by turns a name and its value.
struct json_tree {
    enum class type : unsigned char { null, boolean, count, negative, real, string, list, object };

    struct node {
        type is = type::null;
        /// The index that follows all its children.
        std::uint32_t end = 0;
        /// The bits of a number or a truth, or an index into `strings`.
        std::uint64_t bits = 0;
    };

    std::vector<node> nodes{};
    std::vector<std::string> strings{};
    /// Of the format.
    std::size_t version = file_format::version;
};

} // namespace detail::json
} // namespace neurite
