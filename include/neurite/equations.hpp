#pragma once

// All of neurite.hpp, and training on equations in a network's outputs and their derivatives.

// IWYU pragma: begin_exports
#include <neurite/equations/equation.hpp>
#include <neurite/equations/train.hpp>
#include <neurite/neurite.hpp>
// IWYU pragma: end_exports
