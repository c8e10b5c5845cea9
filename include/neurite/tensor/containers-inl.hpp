#pragma once

// Only neurite::compiled reads this file.

#include <neurite/tensor/containers.hpp>

#include <vector>

#ifdef NEURITE_COMPILED

namespace neurite::detail {

template <class Tensor, class Vector>
bool build_neurite_compiled_with_the_xtensor_and_library_macros_of_this_file() {
    return true;
}

template bool
build_neurite_compiled_with_the_xtensor_and_library_macros_of_this_file<xt::xtensor<double, 1>, std::vector<double>>();

} // namespace neurite::detail

#endif
