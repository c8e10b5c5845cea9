#pragma once

// Samples and rows, in and out.

// IWYU pragma: begin_exports
#include <neurite/tensor/containers.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/tensor/sample.hpp>
// IWYU pragma: end_exports
