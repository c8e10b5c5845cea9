// A surrogate from 20 runs of a solver that also gives slopes, as an adjoint one does. It writes slopes.svg.

#include <neurite/equations.hpp>
#include <neurite/io/plot.hpp>

#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

namespace nn = neurite;

namespace {

using design = std::array<double, 3>;
using net_t = nn::network<double, nn::input<3>, nn::dense<12, nn::act::tanh>, nn::dense<1>>;

/// Stands for the slow solver: its result, with the derivatives by the three inputs.
nn::dual<double, 3> solve(const design& at) {
    using number = nn::dual<double, 3>;
    const number a = number::variable(at[0], 0);
    const number b = number::variable(at[1], 1);
    const number c = number::variable(at[2], 2);
    return sin((2 * a) + b) * exp(c / 2) + (b * c);
}

struct runs {
    std::vector<design> designs;
    std::vector<double> results;
    std::vector<design> slopes;

    void add(const design& at) {
        const nn::dual<double, 3> found = solve(at);
        designs.push_back(at);
        results.push_back(found.value);
        slopes.push_back(found.slopes);
    }
};

runs draw(std::size_t count, nn::seed start) {
    nn::generator random{start};
    runs all;
    while (all.designs.size() < count) {
        all.add({random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)});
    }
    return all;
}

} // namespace

int main() {
    const runs known = draw(20, 1);
    const auto values = nn::match_values(known.designs, known.results);
    const nn::options limits{.epochs = 200, .weight_decay = 1e-7};
    net_t without;
    net_t with;
    nn::train(without, values, nn::levenberg_marquardt{}, limits);
    nn::train(with, nn::equations{values, nn::match_slopes(known.designs, known.slopes)}, nn::levenberg_marquardt{},
              limits);

    const runs fresh = draw(1000, 2);
    std::printf("RMSE on fresh designs: %.4f from the values alone, and %.4f with their slopes\n",
                nn::rmse(without.predict(fresh.designs), fresh.results),
                nn::rmse(with.predict(fresh.designs), fresh.results));

    runs line;
    std::vector<double> along;
    for (int k = -50; k <= 50; ++k) {
        along.push_back(k / 50.0);
        line.add({along.back(), -along.back() / 2, along.back()});
    }
    nn::save(nn::plot_curves("A line through the designs", "first input", "result",
                             {{"solver", along, line.results},
                              {"values alone", along, without.predict(line.designs)},
                              {"with slopes", along, with.predict(line.designs)}}),
             "slopes.svg");
}
