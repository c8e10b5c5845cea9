#pragma once

// Madaline, radial basis functions, Hopfield networks and Kohonen maps.

// IWYU pragma: begin_exports
#include <neurite/classic/continuous_hopfield.hpp>
#include <neurite/classic/fit_rbf.hpp>
#include <neurite/classic/grnn.hpp>
#include <neurite/classic/hopfield.hpp>
#include <neurite/classic/kohonen_rules.hpp>
#include <neurite/classic/lvq.hpp>
#include <neurite/classic/madaline.hpp>
#include <neurite/neurite.hpp>
// IWYU pragma: end_exports
