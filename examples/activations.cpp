// The six classical activations side by side, and what a gain does.

#include <neurite/neurite.hpp>

#include <cstdio>

namespace nn = neurite;
namespace act = neurite::act;

namespace {

/// One unit of weight 1 and no bias is its activation and nothing more.
template <nn::activation Activation>
void show(const char* name, const xt::xtensor<double, 1>& sums) {
    nn::network<double, nn::input<1>, nn::dense<1, Activation, nn::no_bias>> unit;
    unit.template weights<0>() = 1;
    std::printf("%-20s", name);
    for (const double output : unit.predict(sums)) {
        std::printf("%8.3f", output);
    }
    std::printf("\n");
}

} // namespace

int main() {
    const xt::xtensor<double, 1> sums{-2, -1, -0.5, 0, 0.5, 1, 2};
    show<act::linear>("x", sums);
    show<act::step>("step", sums);
    show<act::sign>("sign", sums);
    show<act::saturating>("saturating", sums);
    show<act::tanh>("tanh", sums);
    show<act::sigmoid>("sigmoid", sums);
    show<act::gaussian>("Gaussian", sums);

    // A gain g gives f(g x): a steeper slope, or a Gaussian of width 1 / g.
    show<act::gain<act::sigmoid, 5.0>>("sigmoid, gain 5", sums);
    show<act::gain<act::gaussian, 0.5>>("Gaussian, gain 0.5", sums);
}
