#include "../../support.hpp"

namespace {

constexpr nn::scaled_conjugate_gradient scg;

/// ½ Σ k w², with curvatures k from 1.
double quadratic(std::span<const double> w, std::span<double> g) {
    double sum = 0;
    for (std::size_t k = 0; k < w.size(); ++k) {
        g[k] = static_cast<double>(k + 1) * w[k];
        sum += g[k] * w[k] / 2;
    }
    return sum;
}

} // namespace

TEST_CASE("SCG solves a quadratic in as many iterations as it has dimensions") {
    std::vector<double> w(10, 1);
    const auto report = nn::minimise(w, quadratic, scg, {.goal = 1e-12});
    CHECK(report.reason == nn::stop::goal);
    CHECK(report.epochs == 10);
}

TEST_CASE("SCG solves Rosenbrock's function in about the 99 iterations of a plain implementation") {
    std::vector<double> w{-1.2, 1};
    const auto report = nn::minimise(w, test::rosenbrock, scg, {.goal = 1e-12});
    CHECK(report.reason == nn::stop::goal);
    CHECK(report.epochs <= 110);
    CHECK(test::gap(w, {1, 1}) < 1e-5);
    CHECK(std::ranges::is_sorted(report.history, std::greater{}));
}

TEST_CASE_TEMPLATE("SCG fits a sine within the median of 81 iterations of a plain implementation", T, float, double) {
    const auto [x, t] = test::sine();
    std::vector<double> epochs;
    for (unsigned seed = 0; seed < 11; ++seed) {
        test::curve<T> net{nn::seed{seed}};
        epochs.push_back(static_cast<double>(nn::train(net, x, t, scg, {.goal = 0.002}).epochs));
    }
    CHECK(test::median(epochs) <= 81);
}
