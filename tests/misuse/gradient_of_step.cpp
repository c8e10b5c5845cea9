// step and sign units have no gradient, so train one layer of them with nn::perceptron_rule

#include "../support.hpp"

void misuse(const test::rows& x) {
    nn::network<float, nn::input<2>, nn::dense<2, act::step>, nn::dense<1>> net;
    nn::train(net, x, x, nn::backprop{});
}
