// A damped oscillator's two constants, from twelve noisy points and its equation. It writes oscillator.svg.

#include <neurite/equations.hpp>
#include <neurite/io/plot.hpp>

#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

namespace nn = neurite;
using nn::d;

namespace {

constexpr double true_damping = 2;
constexpr double true_stiffness = 64;

/// The solution of u″ + c u′ + k u = 0 that the points are drawn from.
double motion(double t) {
    return std::exp(-true_damping * t / 2) *
           std::cos(t * std::sqrt(true_stiffness - (true_damping * true_damping / 4)));
}

} // namespace

int main() {
    nn::generator random{nn::seed{1}};
    std::vector<double> seen_at;
    std::vector<double> seen;
    for (int k = 0; k < 12; ++k) { // Only the first half of the time is observed.
        seen_at.push_back(k / 11.0);
        seen.push_back(motion(seen_at.back()) + (0.02 * random.normal()));
    }
    std::vector<double> times;
    std::vector<double> truth;
    for (int k = 0; k <= 200; ++k) {
        times.push_back(k / 100.0);
        truth.push_back(motion(times.back()));
    }

    // The law's terms are about k times the size of u, and its weight makes up for that.
    const auto law =
        nn::equation<d<>, d<0>, d<0, 0>, nn::unknowns<2>>(times,
                                                          [](auto /*row*/, auto u, auto u_t, auto u_tt, auto unknowns) {
                                                              const auto [damping, stiffness] = unknowns;
                                                              return u_tt[0] + (damping * u_t[0]) + (stiffness * u[0]);
                                                          },
                                                          {.weight = 1e-3});

    nn::network<double, nn::input<1>, nn::dense<16, nn::act::sine>, nn::dense<1>> net{nn::init::siren{.frequency = 10}};
    std::array constants{1.0, 30.0};
    const nn::report done = nn::train(net, constants, nn::equations{law, nn::match_values(seen_at, seen)},
                                      nn::levenberg_marquardt{}, {.epochs = 100});
    std::printf("damping %.2f (truly %g), stiffness %.1f (truly %g); the points are %.3f off\n", constants[0],
                true_damping, constants[1], true_stiffness, std::sqrt(done.equation_losses[1]));

    nn::save(nn::plot_curves(
                 "A damped oscillator", "time", "position",
                 {{"true", times, truth}, {"learned", times, net.predict(times)}, {"seen", seen_at, seen, true}}),
             "oscillator.svg");
}
