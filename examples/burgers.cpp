// Burgers' equation, solved by a network: a sine wave steepens into a shock. It writes burgers.svg.

#include <neurite/equations.hpp>
#include <neurite/io/plot.hpp>

#include <array>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <numbers>
#include <vector>

namespace nn = neurite;
using nn::d;
using std::numbers::pi;

namespace {

constexpr double viscosity = 0.01 / pi;

using point = std::array<double, 2>; // x and t

std::vector<point> draw(std::size_t count, nn::generator& random) {
    std::vector<point> points(count);
    for (point& each : points) {
        each = {random.uniform(-1, 1), random.uniform(0, 1)};
    }
    return points;
}

/// u_t + u u_x = ν u_xx.
auto burgers(const std::vector<point>& points, const nn::equation_options& options = {}) {
    return nn::equation<d<>, d<0>, d<1>, d<0, 0>>(
        points,
        [](auto /*row*/, auto u, auto u_x, auto u_t, auto u_xx) {
            return u_t[0] + (u[0] * u_x[0]) - (viscosity * u_xx[0]);
        },
        options);
}

} // namespace

int main() {
    using hidden = nn::dense<10, nn::act::tanh>;
    nn::network<double, nn::input<2>, hidden, hidden, hidden, nn::dense<1>> net;
    nn::generator random{nn::seed{1}};

    // u is -sin πx at the start, and 0 at both ends.
    std::vector<point> edge;
    std::vector<double> known;
    for (int k = 0; k < 100; ++k) {
        const double x = (k / 49.5) - 1;
        edge.insert(edge.end(), {{x, 0}, {k % 2 == 0 ? -1.0 : 1.0, (k + 1) / 100.0}});
        known.insert(known.end(), {-std::sin(pi * x), 0});
    }

    // Even points would step over the shock, so new ones are drawn, more of them where the residual is large.
    const auto where_needed = [&] {
        const std::vector<point> candidates = draw(15000, random);
        const nn::matrix<double> sizes = xt::abs(nn::residuals_at(net, burgers({}), candidates));
        const double mean = xt::mean(sizes)();
        std::vector<point> chosen;
        for (std::size_t k = 0; k < candidates.size(); ++k) {
            if (random.uniform() < (1 + (sizes(k, 0) / mean)) / 20) {
                chosen.push_back(candidates[k]);
            }
        }
        return chosen;
    };

    const nn::equations system{burgers(draw(1500, random), {.redraw = where_needed, .redraw_every = 10}),
                               nn::match_values(edge, known)};
    std::cout << nn::train(net, system, nn::levenberg_marquardt{}, {.epochs = 250}) << '\n';

    // Basdevant et al. (1986) give the exact solution's steepest slope.
    std::printf("The slope of the shock at t = 0.5105 is %.1f, and should be -152.0.\n",
                net.jacobian({0, 0.5105})(0, 0));

    std::vector<nn::plot_series> curves;
    for (const auto& [name, t] : {std::pair{"t = 0", 0.0}, {"t = 0.25", 0.25}, {"t = 0.5", 0.5}, {"t = 1", 1.0}}) {
        std::vector<double> x;
        std::vector<double> u;
        for (int k = -200; k <= 200; ++k) {
            x.push_back(k / 200.0);
            u.push_back(net({x.back(), t})[0]);
        }
        curves.emplace_back(name, x, u);
    }
    nn::save(nn::plot_curves("Burgers' equation", "x", "u", curves), "burgers.svg");
}
