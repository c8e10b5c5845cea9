#include <neurite/neurite.hpp>

namespace nn = neurite;

int main() {
    const nn::matrix<double> x{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
    const nn::matrix<double> t{{0}, {1}, {1}, {0}};
    nn::network<double, nn::input<2>, nn::dense<5, nn::act::tanh>, nn::dense<1>> net;
    return nn::train(net, x, t, nn::levenberg_marquardt{}, {.goal = 1e-9}).reason == nn::stop::goal ? 0 : 1;
}
