#pragma once

// What needs Unicode's tables, which utf8proc has.

#if __has_include(<utf8proc.h>)
#include <utf8proc.h>
#else
#include "neurite: this header needs utf8proc, so install libutf8proc-dev (on conda-forge, libutf8proc)"
#endif

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::tables {

inline const utf8proc_uint8_t* unsigned_bytes(std::string_view words) {
    return reinterpret_cast<const utf8proc_uint8_t*>(words.data());
}

/// Text in normal form C, mapped as `options` ask. Bytes that are not UTF-8 come back as they are.
inline std::string normal_form(std::string_view words, unsigned options) {
    const auto how = static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    // The room is ours, since on Windows what utf8proc_map allocates may come from another runtime's heap.
    std::vector<utf8proc_int32_t> points(words.size() + 1);
    const auto decompose = [&] {
        return utf8proc_decompose(unsigned_bytes(words), static_cast<utf8proc_ssize_t>(words.size()), points.data(),
                                  static_cast<utf8proc_ssize_t>(points.size() - 1), how);
    };
    utf8proc_ssize_t size = decompose();
    if (size >= static_cast<utf8proc_ssize_t>(points.size())) {
        points.resize(static_cast<std::size_t>(size) + 1);
        size = decompose();
    }
    size = size < 0 ? size : utf8proc_reencode(points.data(), size, how);
    return size < 0 ? std::string{words}
                    : std::string{reinterpret_cast<const char*>(points.data()), static_cast<std::size_t>(size)};
}

/// Text for comparing, in which composed and decomposed accents are equal.
inline std::string composed(std::string_view words) { return normal_form(words, 0); }

/// The same, in which capital and small letters are equal too.
inline std::string folded(std::string_view words) { return normal_form(words, UTF8PROC_CASEFOLD); }

/// How many bytes at the start are UTF-8.
inline std::size_t utf8_length(std::string_view bytes) {
    std::size_t good = 0;
    while (good < bytes.size()) {
        if (std::uint64_t eight = 0; good + sizeof eight <= bytes.size()) {
            std::memcpy(&eight, bytes.data() + good, sizeof eight);
            if ((eight & 0x8080'8080'8080'8080U) == 0) { // ASCII is most of any file, and needs no call.
                good += sizeof eight;
                continue;
            }
        }
        utf8proc_int32_t character = 0;
        const utf8proc_ssize_t size = utf8proc_iterate(unsigned_bytes(bytes) + good,
                                                       static_cast<utf8proc_ssize_t>(bytes.size() - good), &character);
        if (size < 0) {
            break;
        }
        good += static_cast<std::size_t>(size);
    }
    return good;
}

} // namespace neurite::detail::tables
