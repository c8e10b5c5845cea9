#pragma once

// Model files, and no other format.

#include <neurite/io/json/save.hpp> // IWYU pragma: export
