// ReLU and its like have kinks and no second derivative

#include "../support.hpp"

#include <neurite/equations.hpp>

void misuse() {
    const nn::network<double, nn::input<1>, nn::dense<2, act::relu>> net;
    static_cast<void>(nn::equation<nn::d<0, 0>>(test::down({1}), [](auto, auto u_xx) { return u_xx; }).term_for(net));
}
