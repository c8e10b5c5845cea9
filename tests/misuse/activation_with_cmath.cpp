// a formula is given many numbers at once

#include "../support.hpp"

struct own {
    static auto value(auto x) -> decltype(x) { return std::sin(x); }
    static auto slope(auto x, auto /*y*/) -> decltype(x) { return std::cos(x); }
};

void misuse(const test::rows& x) {
    nn::network<float, nn::input<1>, nn::dense<9, own>, nn::dense<1>> net;
    nn::train(net, x, x, nn::lbfgs{});
}
