// One period of a sine, fitted from the same start by backprop and by scaled conjugate gradient.

#include <neurite/io.hpp>
#include <neurite/neurite.hpp>

#include <cstdio>
#include <numbers>

namespace nn = neurite;
namespace act = neurite::act;

using net_t = nn::network<double, nn::input<1>, nn::dense<5, act::tanh>, nn::dense<1>>;

int main() {
    const xt::xtensor<double, 1> x = xt::linspace(-1.0, 1.0, 41);
    const xt::xtensor<double, 1> y = xt::sin(std::numbers::pi * x);

    const auto fit = [&](const char* name, const nn::trainer auto& trainer) {
        net_t net;
        auto report = nn::train(net, x, y, trainer, {.epochs = 100000, .goal = 1e-4});
        std::printf("%-28s %6zu epochs, %7.3f ms, loss %.2g; sin(π/2) is about %.3f\n", name, report.epochs,
                    1e3 * report.seconds, report.loss, net({0.5})[0]);
        return report;
    };
    fit("backprop, row by row", nn::backprop{});
    fit("backprop, full batch", nn::backprop{.rate = 0.1, .momentum = 0.9, .batch = nn::all_rows});
    const auto last = fit("scaled conjugate gradient", nn::scaled_conjugate_gradient{});
    nn::save(nn::plot_training(last, 1e-4), "sine.svg");
    std::puts("Wrote sine.svg.");
}
