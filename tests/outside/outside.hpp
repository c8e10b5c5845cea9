#pragma once

// The tests of this folder read public files that are not part of the project, from the folder that NEURITE_DATA names.

#include "../support.hpp"

#include <cstdlib>
#include <filesystem>

namespace test {

inline std::filesystem::path outside(const std::string& name) {
    const char* const folder = std::getenv("NEURITE_DATA"); // NOLINT(concurrency-mt-unsafe)
    REQUIRE(folder != nullptr);
    return std::filesystem::path{folder} / name;
}

} // namespace test
