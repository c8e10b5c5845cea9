#pragma once

// Tables and models.

// IWYU pragma: begin_exports
#include <neurite/data/csv/read.hpp>
#include <neurite/data/csv/write.hpp>
#include <neurite/model/fit.hpp>
#include <neurite/model/importance.hpp>
#include <neurite/model/linear_model.hpp>
#include <neurite/model/prune.hpp>
#include <neurite/neurite.hpp>
// IWYU pragma: end_exports
