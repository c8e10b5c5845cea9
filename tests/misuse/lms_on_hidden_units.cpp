// LMS trains one linear dense layer on squared error, so use nn::backprop

#include "../support.hpp"

void misuse(const test::rows& x) {
    test::curve<float> net;
    nn::train(net, x, x, nn::lms{});
}
