#include <neurite/core.hpp>

#include <array>
#include <vector>

namespace nn = neurite;

int main() {
    const std::vector<std::array<double, 2>> x{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
    const std::vector<double> t{0, 1, 1, 0};
    nn::network<double, nn::input<2>, nn::dense<5, nn::act::tanh>, nn::dense<1>> net;
    return nn::train(net, x, t, nn::lbfgs{}, {.goal = 1e-9}).reason == nn::stop::goal ? 0 : 1;
}
