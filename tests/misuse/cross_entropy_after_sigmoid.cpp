// cross-entropy takes logits, so make the last layer linear

#include "../support.hpp"

void misuse(const test::rows& x) {
    nn::network<float, nn::input<2>, nn::dense<1, act::sigmoid>> net;
    nn::train(net, x, x, nn::backprop{}, nn::binary_cross_entropy{});
}
