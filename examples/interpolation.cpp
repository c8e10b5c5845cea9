// A surface from 150 scattered points, by four kinds of radial network.

#include <neurite/classic/fit_rbf.hpp>
#include <neurite/classic/grnn.hpp>
#include <neurite/neurite.hpp>

#include <cmath>
#include <cstdio>

namespace nn = neurite;

namespace {

std::array<nn::matrix<double>, 2> survey(std::size_t count, nn::seed start) {
    nn::generator random{start};
    auto places = nn::matrix<double>::from_shape({count, 2});
    auto heights = nn::matrix<double>::from_shape({count, 1});
    for (std::size_t row = 0; row < count; ++row) {
        const double x = places(row, 0) = random.uniform(-1, 1);
        const double y = places(row, 1) = random.uniform(-1, 1);
        heights(row, 0) = std::exp(-8 * (std::pow(x - 0.3, 2) + (y * y))) + (0.3 * std::sin(3 * (x + y)));
    }
    return {places, heights};
}

} // namespace

int main() {
    const auto [places, heights] = survey(150, 1);
    const auto fresh = survey(2000, 2);
    const auto show = [&](const char* name, const auto& net, std::size_t centres) {
        std::printf("%-26s %3zu centres, RMSE between the points %.4f\n", name, centres,
                    nn::rmse(net.predict(fresh[0]), fresh[1]));
    };

    const auto exact = nn::fit_rbf(places, heights, nn::exact_interpolation{});
    show("exact interpolation", exact.net, exact.net.widths()[1]);

    const auto grown = nn::fit_rbf(places, heights, nn::orthogonal_growth{.goal = 1e-5});
    show("grown to a goal", grown.net, grown.net.widths()[1]);

    // It is an ordinary network, so a gradient trainer can move its centres and change their spreads.
    auto few = nn::fit_rbf(places, heights, nn::k_means{12}).net;
    show("k-means", few, 12);
    nn::train(few, places, heights, nn::levenberg_marquardt{}, {.epochs = 50});
    show("k-means, and then trained", few, 12);

    show("GRNN, which only averages", nn::grnn<>{places, heights}, 150);
}
