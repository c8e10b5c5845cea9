#pragma once

// What a file with xtensor and one without pass to each other.

#include <neurite/core.hpp>

namespace test {

using shared_network =
    neurite::network<float, neurite::input<2>, neurite::dense<5, neurite::act::tanh>, neurite::dense<1>>;

/// Trains on exclusive or in a file that has only core.hpp.
neurite::report train_without_xtensor(shared_network& net, const neurite::options& limits);

/// The output for one sample, in that file.
float predict_without_xtensor(const shared_network& net, float a, float b);

/// A use that comes before xtensor is included.
inline float first_output(const shared_network& net) { return net({0, 1})[0]; }

} // namespace test
