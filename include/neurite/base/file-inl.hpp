#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/file.hpp>
#include <neurite/base/text.hpp>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

#ifndef _WIN32
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/xattr.h>
#endif

namespace neurite::detail {

NEURITE_API void fail_about(const std::filesystem::path& path, std::string_view message) {
    constexpr std::size_t longest_path = 1000;
    fail(shortened(path.string(), longest_path), ": ", message);
}

NEURITE_API std::string read_file(const std::filesystem::path& path, std::size_t most) {
    constexpr std::size_t block = std::size_t{1} << 20U;
    const auto status = std::filesystem::status(path);
    require(exists(status), "there is no such file");
    require(!is_directory(status), "this is a folder, not a file");
    std::ifstream file{path, std::ios::binary};
    require(file.is_open(), "the file cannot be opened");
    std::string bytes;
    std::uintmax_t next = is_regular_file(status) ? file_size(path) : 0;
    while (file.peek() != EOF) {
        const std::size_t had = bytes.size();
        require(had < most && next <= most - had, "the file is larger than the limit of ", (most + block - 1) / block,
                " MiB");
        bytes.resize(had + static_cast<std::size_t>(next));
        file.read(bytes.data() + had, static_cast<std::streamsize>(next));
        bytes.resize(had + static_cast<std::size_t>(file.gcount()));
        next = std::min<std::size_t>(block, most - bytes.size());
    }
    require(!file.bad(), "the file cannot be read");
    return bytes;
}

/// Where a chain of links ends, whether or not a file is there.
inline std::filesystem::path link_target(std::filesystem::path path) {
    constexpr int longest_chain = 40; // As in Linux.
    for (int links = 0; is_symlink(path); ++links) {
        require(links < longest_chain, "the links lead in a circle");
        path = path.parent_path() / read_symlink(path);
    }
    return path;
}

inline constexpr const char* cannot_create = "cannot write here: the folder is absent or closed to this user";
inline constexpr const char* cannot_finish =
    "the file could not be written in full, so nothing was replaced: is the disk full?";

#ifdef _WIN32

inline void write_draft(const std::filesystem::path& draft, const std::filesystem::path& /*old*/,
                        std::string_view bytes) {
    std::ofstream file{draft, std::ios::binary};
    require(file.is_open(), cannot_create);
    file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    file.close();
    require(file.good(), cannot_finish);
}

#else

/// Gives an open file the owner, the group and the permissions of another.
inline void copy_access(const std::filesystem::path& old, const struct stat& was, int file) {
    struct stat now{};
    const bool same_owner = ::fstat(file, &now) == 0 && now.st_uid == was.st_uid && now.st_gid == was.st_gid;
    require(same_owner || ::fchown(file, was.st_uid, was.st_gid) == 0,
            "the file is another user's or group's, and would change hands: remove it first, or choose another name");
    require(now.st_mode == was.st_mode || ::fchmod(file, was.st_mode & ~static_cast<mode_t>(S_IFMT)) == 0,
            "the file's permissions cannot be kept");
#ifdef __linux__
    // With an access list, the mode's bits for the group are only a mask, and alone they would let the group in.
    constexpr const char* name = "system.posix_acl_access";
    constexpr std::size_t longest_attribute = 65536;
    std::string list(longest_attribute, '\0');
    const ssize_t size = ::getxattr(old.c_str(), name, list.data(), list.size());
    if (size > 0) {
        require(::fsetxattr(file, name, list.data(), static_cast<std::size_t>(size), 0) == 0,
                "the file's access list cannot be kept");
    } else {
        ::fremovexattr(file, name); // The folder may have handed one down.
    }
#else
    static_cast<void>(old);
#endif
}

/// Makes a file that is to take the place of `old`, and at no moment is open to anyone whom that shuts out.
inline void write_draft(const std::filesystem::path& draft, const std::filesystem::path& old, std::string_view bytes) {
    constexpr mode_t owner_only = 0600;
    constexpr mode_t as_the_umask_allows = 0666;
    struct stat was{};
    const bool replaces = ::stat(old.c_str(), &was) == 0;
    require(!replaces || ::faccessat(AT_FDCWD, old.c_str(), W_OK, AT_EACCESS) == 0,
            "the file is read-only to this user, so it is not replaced");
    const int file =
        ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? owner_only : as_the_umask_allows);
    require(file >= 0, cannot_create);
    const std::unique_ptr<const int, void (*)(const int*)> closer{&file, [](const int* each) { ::close(*each); }};
    if (replaces) {
        copy_access(old, was, file);
    }
    while (!bytes.empty()) {
        const ssize_t written = ::write(file, bytes.data(), bytes.size());
        require(written > 0 || errno == EINTR, cannot_finish);
        bytes.remove_prefix(written > 0 ? static_cast<std::size_t>(written) : 0);
    }
    require(::fsync(file) == 0 || errno == EINVAL, cannot_finish); // EINVAL: the file system has no such thing.
}

#endif

NEURITE_API void replace_file(const std::filesystem::path& path, std::string_view bytes) {
    namespace fs = std::filesystem;
    about_file(path, [&] {
        if (const auto old = fs::status(path); exists(old)) {
            require(is_regular_file(old), "this is not a plain file, so it is not replaced");
            // The system lets an administrator write anywhere, but a file that nobody may write is meant to stay.
            constexpr auto writable = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
            require((old.permissions() & writable) != fs::perms::none, "the file is read-only, so it is not replaced");
        }
        const fs::path target = link_target(path);
        const fs::path draft = target.parent_path() / text(".neurite-", std::random_device{}(), ".tmp");
        try {
            write_draft(draft, target, bytes);
            fs::rename(draft, target);
        } catch (...) {
            std::error_code ignored;
            fs::remove(draft, ignored);
            throw;
        }
    });
}

} // namespace neurite::detail
