// a formula is given many numbers at once

#include "../support.hpp"

struct own {
    template <nn::pack V>
    static V value(V x) {
        return x > 0 ? x : 2 * x;
    }
    template <nn::pack V>
    static V slope(V x, V /*y*/) {
        return x > 0 ? V(1) : V(2);
    }
};

void misuse(const test::rows& x) {
    nn::network<float, nn::input<1>, nn::dense<9, own>, nn::dense<1>> net;
    nn::train(net, x, x, nn::lbfgs{});
}
