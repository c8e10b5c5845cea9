#pragma once

// neurite on several threads. It needs the CMake target neurite::openmp.

#include <neurite/neurite.hpp>                // IWYU pragma: export
#include <neurite/train/executors/openmp.hpp> // IWYU pragma: export
