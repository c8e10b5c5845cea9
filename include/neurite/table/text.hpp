#pragma once

// What needs Unicode's tables, which utf8proc has.

#include <utf8proc.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <string>
#include <string_view>

namespace neurite::detail {

inline const utf8proc_uint8_t* unsigned_bytes(std::string_view words) {
    return reinterpret_cast<const utf8proc_uint8_t*>(words.data());
}

/// Text in normal form C, mapped as `options` ask. Bytes that are not UTF-8 come back as they are.
inline std::string normal_form(std::string_view words, unsigned options) {
    utf8proc_uint8_t* mapped = nullptr;
    const utf8proc_ssize_t size =
        utf8proc_map(unsigned_bytes(words), static_cast<utf8proc_ssize_t>(words.size()), &mapped,
                     static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
    const std::unique_ptr<void, void (*)(void*)> owner{mapped, [](void* memory) { std::free(memory); }};
    if (size == UTF8PROC_ERROR_NOMEM) {
        throw std::bad_alloc{};
    }
    return size < 0 ? std::string{words}
                    : std::string{reinterpret_cast<const char*>(mapped), static_cast<std::size_t>(size)};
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

} // namespace neurite::detail
