// the Poisson loss takes logarithms

#include "../support.hpp"

void misuse(const test::rows& x) {
    nn::network<double, nn::input<1>, nn::dense<1, act::sigmoid>> net;
    nn::train(net, x, x, nn::lbfgs{}, nn::poisson{});
}
