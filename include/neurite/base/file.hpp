#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace neurite::detail {

/// Throws the error again, with the file's name before its message.
[[noreturn]] NEURITE_API void fail_about(const std::filesystem::path& path, std::string_view message);

/// Runs `f`, and puts the file's name before the message of any error.
template <std::invocable F>
auto about_file(const std::filesystem::path& path, F f) {
    try {
        return f();
    } catch (const std::filesystem::filesystem_error& failure) {
        fail_about(path, failure.code().message());
    } catch (const error& failure) {
        fail_about(path, failure.what());
    }
}

/// All of a file, or of a pipe.
/// @throws error if it cannot be read, or has more than `most` bytes.
NEURITE_API std::string read_file(const std::filesystem::path& path, std::size_t most);

/// Writes beside a file and then takes its place, so that a failure or a kill leaves the old one whole. A link is
/// followed, even to a file that is not there yet. The old file's owner, group and permissions are kept.
/// @throws error if the old file is read-only or no plain file, or its owner cannot be kept.
NEURITE_API void replace_file(const std::filesystem::path& path, std::string_view bytes);

} // namespace neurite::detail

#ifndef NEURITE_COMPILED
#include <neurite/base/file-inl.hpp>
#endif
