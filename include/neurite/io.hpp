#pragma once

// Model files, C export, plots and the report page.

// IWYU pragma: begin_exports
#include <neurite/io/c.hpp>
#include <neurite/io/json.hpp>
#include <neurite/io/npy.hpp>
#include <neurite/io/plot.hpp>
#include <neurite/neurite.hpp>
// IWYU pragma: end_exports
