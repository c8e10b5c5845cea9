#pragma once

// Model files, C export, plots and the report page.

// IWYU pragma: begin_exports
#include <neurite/io/export.hpp>
#include <neurite/io/npy.hpp>
#include <neurite/io/report_page.hpp>
#include <neurite/io/save.hpp>
#include <neurite/neurite.hpp>
// IWYU pragma: end_exports
