// this layer has no biases, so drop nn::no_bias from it

#include "../support.hpp"

void misuse() {
    nn::network<float, nn::input<2>, nn::dense<1, act::linear, nn::no_bias>> net;
    static_cast<void>(net.biases<0>());
}
