// Two clusters split by the perceptron rule and by LMS, with each boundary's margins.

#include <neurite/io.hpp>
#include <neurite/neurite.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

namespace nn = neurite;

int main() {
    const nn::matrix<double> raw{{1, 5}, {3, 2}, {2, 6}, {3, 5}, {4, 3}, {12, 8}, {8, 9}, {12, 10}, {9, 6}, {10, 15}};
    const xt::xtensor<double, 1> cluster{0, 0, 0, 0, 0, 1, 1, 1, 1, 1};
    const auto points = nn::scaling::min_max(raw, 0, 1).apply(raw);

    // The boundary is where w · x + b equals `cut`.
    const auto show = [&](const std::string& name, const auto& net, double cut) {
        const double* const w = net.data();
        std::array margins{1e9, 1e9};
        for (std::size_t row = 0; row < 10; ++row) {
            const double distance =
                std::abs((w[0] * points(row, 0)) + (w[1] * points(row, 1)) + w[2] - cut) / std::hypot(w[0], w[1]);
            margins.at(row / 5) = std::min(margins.at(row / 5), distance);
        }
        nn::save(nn::plot_boundary(net, points, cluster, {.title = name}), name + ".svg");
        std::printf("%-10s margins %.3f and %.3f; wrote %s.svg\n", name.c_str(), margins[0], margins[1], name.c_str());
    };

    // The perceptron rule stops at the first line that works. LMS goes on to the line of least squared error.
    nn::network<double, nn::input<2>, nn::dense<1, nn::act::step>> perceptron{nn::init::zeros{}};
    nn::train(perceptron, points, cluster, nn::perceptron_rule{});
    show("perceptron", perceptron, 0);

    nn::network<double, nn::input<2>, nn::dense<1>> adaline{nn::init::zeros{}};
    nn::train(adaline, points, cluster, nn::lms{.batch = nn::all_rows}, {.epochs = 5000});
    show("lms", adaline, 0.5);
}
