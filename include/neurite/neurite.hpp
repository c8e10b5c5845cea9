#pragma once

// All of core.hpp, with results as xtensor's tensors, and what needs LAPACK: Levenberg-Marquardt and least squares.

// IWYU pragma: begin_exports
#include <neurite/core.hpp>
#include <neurite/tensor/tensor.hpp>
#include <neurite/train/least_squares.hpp>
#include <neurite/train/stable_rates.hpp>
#include <neurite/train/trainers/levenberg_marquardt.hpp>
// IWYU pragma: end_exports
