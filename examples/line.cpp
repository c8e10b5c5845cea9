// y = 3x + 3 recovered from noisy points, exactly and by LMS on both sides of its stable rate.

#include <neurite/neurite.hpp>

#include <cstdio>

namespace nn = neurite;

using line_t = nn::network<double, nn::input<1>, nn::dense<1>>;

int main() {
    const xt::xtensor<double, 1> x = xt::linspace(-20.0, 20.0, 41);
    xt::xtensor<double, 1> y = (3 * x) + 3;
    nn::generator random;
    for (double& each : y) {
        each += random.normal();
    }

    line_t exact;
    nn::least_squares(exact, x, y);
    std::printf("Least squares: y = %.3f x + %.3f\n", exact.weights<0>()(0, 0), exact.biases<0>()(0));

    const double bound = nn::stable_rates(x).by_eigenvalue;
    for (const double rate : {0.9 * bound, 1.1 * bound}) {
        line_t net{nn::init::zeros{}};
        const auto report = nn::train(net, x, y, nn::lms{.rate = rate, .batch = nn::all_rows});
        std::printf("LMS at rate %.4f, where %.4f is the bound: y = %.3f x + %.3f (stopped: %s)\n", rate, bound,
                    net.weights<0>()(0, 0), net.biases<0>()(0), std::string{to_string(report.reason)}.c_str());
    }
}
