// A program that trains and predicts, whose time to compile is measured.

#include <neurite/neurite.hpp>

namespace nn = neurite;

int main() {
    const nn::matrix<float> x{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
    const nn::matrix<float> t{{0}, {1}, {1}, {0}};
    nn::network<float, nn::input<2>, nn::dense<5, nn::act::tanh>, nn::dense<1>> net;
    nn::train(net, x, t, nn::scaled_conjugate_gradient{});
    return net({1, 0})[0] > 0.5F ? 0 : 1;
}
