#pragma once

// Plots and the report page, and no other format.

#include <neurite/io/plot/plot.hpp> // IWYU pragma: export
