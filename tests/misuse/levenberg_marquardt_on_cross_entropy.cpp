// Levenberg-Marquardt takes squared error in float or double

#include "../support.hpp"

void misuse(test::line& net, const test::rows& x) {
    nn::train(net, x, x, nn::levenberg_marquardt{}, nn::binary_cross_entropy{});
}
