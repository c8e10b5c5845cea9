// write an activation for any pack

#include "../support.hpp"

struct own {
    static float value(float x) { return x * x; }
    static float slope(float x, float /*y*/) { return 2 * x; }
};

void misuse(const test::rows& x) {
    nn::network<float, nn::input<1>, nn::dense<9, own>, nn::dense<1>> net;
    nn::train(net, x, x, nn::lbfgs{});
}
