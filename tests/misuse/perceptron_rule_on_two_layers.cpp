// the perceptron rule trains one dense layer of act::step or act::sign units

#include "../support.hpp"

void misuse(const test::rows& x) {
    nn::network<float, nn::input<2>, nn::dense<2, act::step>, nn::dense<1, act::step>> net;
    nn::train(net, x, x, nn::perceptron_rule{});
}
