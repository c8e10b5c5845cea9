#pragma once

// Export to C, and no other format.

#include <neurite/io/c/export.hpp> // IWYU pragma: export
