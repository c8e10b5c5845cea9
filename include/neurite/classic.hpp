#pragma once

// Madaline, radial basis functions, Hopfield networks and Kohonen maps.

// IWYU pragma: begin_exports
#include <neurite/classic/madaline.hpp>
#include <neurite/neurite.hpp>
// IWYU pragma: end_exports
