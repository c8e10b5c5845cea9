#pragma once

// Apart from the rest of xtensor, since it takes a second to compile.

#include <neurite/tensor/xtensor.hpp>

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#if __has_include(<xtensor/io/xnpy.hpp>)
#include <xtensor/io/xnpy.hpp>
#else
#include <xtensor/xnpy.hpp>
#endif
#pragma pop_macro("max")
#pragma pop_macro("min")
