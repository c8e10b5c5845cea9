#pragma once

// A heavy function that is no template is declared with NEURITE_API in NAME.hpp, and defined in NAME-inl.hpp. The first
// ends by including the second, unless NEURITE_COMPILED says that the target neurite::compiled holds the definitions.

#include <neurite/base/target.hpp>

#ifdef NEURITE_COMPILED
#define NEURITE_API
#define NEURITE_TAGGED_API
#else
#define NEURITE_API inline
#define NEURITE_TAGGED_API NEURITE_TAGGED inline // For one that computes: see target.hpp.
#endif
