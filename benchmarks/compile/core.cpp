// program.cpp on the standard library alone.

#include <neurite/core.hpp>

#include <array>
#include <vector>

namespace nn = neurite;

int main() {
    const std::vector<std::array<float, 2>> x{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
    const std::vector<float> t{0, 1, 1, 0};
    nn::network<float, nn::input<2>, nn::dense<5, nn::act::tanh>, nn::dense<1>> net;
    nn::train(net, x, t, nn::scaled_conjugate_gradient{});
    return net({1, 0})[0] > 0.5F ? 0 : 1;
}
