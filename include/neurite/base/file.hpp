#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

namespace neurite::detail {

/// Runs `f`, and puts the file's name before the message of any error.
template <std::invocable F>
auto about_file(const std::filesystem::path& path, F f) {
    try {
        return f();
    } catch (const std::filesystem::filesystem_error& failure) {
        fail(shortened(path.string(), 1000), ": ", failure.code().message());
    } catch (const error& failure) {
        fail(shortened(path.string(), 1000), ": ", failure.what());
    }
}

/// All of a file, or of a pipe.
inline std::string read_file(const std::filesystem::path& path, std::size_t most) {
    const auto status = std::filesystem::status(path);
    require(exists(status), "there is no such file");
    require(!is_directory(status), "this is a folder, not a file");
    std::ifstream file{path, std::ios::binary};
    require(file.is_open(), "the file cannot be opened");
    std::string bytes;
    for (std::size_t next = is_regular_file(status) ? file_size(path) : 0; file.peek() != EOF; next = 1U << 20U) {
        const std::size_t had = bytes.size();
        require(had + next <= most, "the file is larger than the limit of ", most >> 20U, " MiB");
        bytes.resize(had + next);
        file.read(bytes.data() + had, static_cast<std::streamsize>(next));
        bytes.resize(had + static_cast<std::size_t>(file.gcount()));
    }
    require(!file.bad(), "the file cannot be read");
    return bytes;
}

/// Writes beside a file and then takes its place, so that a failure or a kill leaves the old one whole. A link is
/// followed, and the old file's permissions are kept.
inline void replace_file(const std::filesystem::path& path, std::string_view bytes) {
    namespace fs = std::filesystem;
    about_file(path, [&] {
        const fs::path target = fs::weakly_canonical(path);
        const auto old = fs::status(target);
        require(!exists(old) || is_regular_file(old), "this is not a plain file, so it is not replaced");
        const fs::path draft = target.parent_path() / text(".neurite-", std::random_device{}(), ".tmp");
        std::ofstream file{draft, std::ios::binary};
        require(file.is_open(), "cannot write here: the folder is absent or closed to this user");
        try {
            if (exists(old)) {
                fs::permissions(draft, old.permissions());
            }
            file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
            file.close();
            require(file.good(), "the file could not be written in full, so nothing was replaced: is the disk full?");
            fs::rename(draft, target);
        } catch (...) {
            std::error_code ignored;
            fs::remove(draft, ignored);
            throw;
        }
    });
}

} // namespace neurite::detail
