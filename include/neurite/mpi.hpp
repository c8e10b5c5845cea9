#pragma once

// neurite on several processes. It needs the CMake target neurite::mpi.

#include <neurite/neurite.hpp>             // IWYU pragma: export
#include <neurite/train/executors/mpi.hpp> // IWYU pragma: export
