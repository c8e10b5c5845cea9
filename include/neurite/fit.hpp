#pragma once

// Tables and models.

// IWYU pragma: begin_exports
#include <neurite/fit/fit.hpp>
#include <neurite/fit/importance.hpp>
#include <neurite/fit/linear_model.hpp>
#include <neurite/fit/prune.hpp>
#include <neurite/fit/train_model.hpp>
#include <neurite/neurite.hpp>
#include <neurite/table/csv/read.hpp>
#include <neurite/table/csv/write.hpp>
// IWYU pragma: end_exports
