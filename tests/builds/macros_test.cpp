// The headers after the macros that <windows.h> defines, and under a using-directive beside <cmath>.

#include <doctest/doctest.h>

#include "standard_headers.hpp"

#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define near
#define far
#define small char

#include <neurite/classic.hpp>
#include <neurite/equations.hpp>
#include <neurite/fit.hpp>
#include <neurite/io.hpp>

using namespace neurite; // NOLINT(google-build-using-namespace)

TEST_CASE("the headers live beside min and max macros and the names of <cmath>") {
    network<double, input<1>, dense<1, act::tanh>> net{init::zeros{}};
    const matrix<double> x{{0.5}};
    const matrix<double> t{{tanh(0.25)}};
    CHECK(train(net, x, t, scaled_conjugate_gradient{}, {.goal = 1e-20}).reason == stop::goal);
    CHECK(max(fabs(net({0.5})[0] - tanh(0.25)), exp(-30.0)) < 1e-9);
}
