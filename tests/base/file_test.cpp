#include "../files.hpp"

#include <neurite/base/file.hpp>

#include <filesystem>

#include <sys/stat.h>
#include <unistd.h>

TEST_CASE("a read-only file is not replaced, even by an administrator") {
    const test::scratch folder;
    const auto path = folder.with("kept", "old");
    std::filesystem::permissions(path, std::filesystem::perms::owner_read);
    CHECK_REFUSED(nn::detail::replace_file(path, "new"), "read-only");
    CHECK(test::bytes_of(path) == "old");
    CHECK(folder.files() == 1);
    CHECK_REFUSED(nn::detail::replace_file(folder / ".", "new"), "not a plain file");
    CHECK_REFUSED(nn::detail::replace_file(folder / "absent/file", "new"), "the folder is absent");
}

TEST_CASE("links are followed, whether or not their file is there yet") {
    const test::scratch folder;
    std::filesystem::create_directory(folder / "inner");
    std::filesystem::create_symlink("inner/second", folder / "first");
    std::filesystem::create_symlink("../file", folder / "inner/second");
    for (const char* bytes : {"made", "replaced"}) {
        nn::detail::replace_file(folder / "first", bytes);
        CHECK(test::bytes_of(folder / "file") == bytes);
        CHECK(is_symlink(folder / "first"));
        CHECK(is_symlink(folder / "inner/second"));
    }
    std::filesystem::create_symlink("circle", folder / "circle");
    CHECK_THROWS_AS(nn::detail::replace_file(folder / "circle", "new"), nn::error);
    CHECK(is_symlink(folder / "circle"));
}

TEST_CASE("a file that is replaced keeps its owner, group and mode") {
    const test::scratch folder;
    const auto path = folder.with("theirs", "old");
    REQUIRE(chmod(path.c_str(), 0640) == 0);
    if (geteuid() == 0) { // Only an administrator can give a file away.
        REQUIRE(chown(path.c_str(), 1234, 4321) == 0);
    }
    struct stat before{};
    struct stat after{};
    REQUIRE(stat(path.c_str(), &before) == 0);
    nn::detail::replace_file(path, "new");
    REQUIRE(stat(path.c_str(), &after) == 0);
    CHECK(test::bytes_of(path) == "new");
    CHECK(after.st_uid == before.st_uid);
    CHECK(after.st_gid == before.st_gid);
    CHECK(after.st_mode == before.st_mode);
}

TEST_CASE("a file may be as long as the limit, and no longer") {
    const test::scratch folder;
    CHECK(nn::detail::read_file(folder.with("four", "1234"), 4) == "1234");
    CHECK_REFUSED(nn::detail::read_file(folder / "four", 3), "larger than the limit");
}
