// A trainer with a wrong factor often still converges, only more slowly. So these follow the papers step by step.

#include "../../support.hpp"

#include <array>

namespace {

using point2 = std::array<double, 2>;
using function2 = double (*)(std::span<const double>, std::span<double>);

point2 along(point2 a, double length, point2 b) { return {a[0] + (length * b[0]), a[1] + (length * b[1])}; }
double dot2(point2 a, point2 b) { return (a[0] * b[0]) + (a[1] * b[1]); }

/// It curves downwards near the origin.
double two_wells(std::span<const double> w, std::span<double> g) {
    g[0] = (w[0] * w[0] * w[0]) - w[0] + (w[1] / 4);
    g[1] = w[1] + (w[0] / 4);
    return (std::pow(w[0], 4) / 4) + (((w[1] * w[1]) - (w[0] * w[0])) / 2) + (w[0] * w[1] / 4);
}

/// The value at the start and after each iteration, by the numbered steps of Møller's paper.
std::vector<double> moller(function2 f, point2 w, int iterations) {
    point2 g{};
    std::vector values{f(w, g)};
    point2 p = along({}, -1, g);
    double lambda = 5e-7;
    double lambda_bar = 0;
    double delta = 0;
    bool success = true;
    for (int k = 0, moves = 0; k < iterations; ++k) {
        const double p2 = dot2(p, p);
        point2 next{};
        if (success) {
            const double sigma = 5e-5 / std::sqrt(p2);
            f(along(w, sigma, p), next);
            delta = dot2(p, along(next, -1, g)) / sigma;
        }
        delta += (lambda - lambda_bar) * p2;
        if (delta <= 0) {
            lambda_bar = 2 * (lambda - (delta / p2));
            delta = (lambda * p2) - delta;
            lambda = lambda_bar;
        }
        const double mu = -dot2(p, g);
        const double value = f(along(w, mu / delta, p), next);
        const double comparison = 2 * delta * (values.back() - value) / (mu * mu);
        success = comparison >= 0;
        lambda_bar = success ? 0 : lambda;
        values.push_back(success ? value : values.back());
        if (success) {
            w = along(w, mu / delta, p);
            p = along(along({}, -1, next), ++moves % 2 == 0 ? 0 : (dot2(next, next) - dot2(next, g)) / mu, p);
            g = next;
        }
        lambda /= comparison >= 0.75 ? 4 : 1;
        lambda += comparison < 0.25 ? delta * (1 - comparison) / p2 : 0;
    }
    return values;
}

/// H q, where H is γ I after the BFGS updates by the first `count` of some steps s and changes of gradient y.
point2 by_bfgs(point2 q, const std::vector<point2>& s, const std::vector<point2>& y, std::size_t count, double gamma) {
    if (count-- == 0) {
        return along({}, gamma, q);
    }
    const double rho = 1 / dot2(s[count], y[count]); // H = (I - ρ s yᵀ) H' (I - ρ y sᵀ) + ρ s sᵀ
    const point2 inner = by_bfgs(along(q, -rho * dot2(s[count], q), y[count]), s, y, count, gamma);
    return along(inner, rho * (dot2(s[count], q) - dot2(y[count], inner)), s[count]);
}

} // namespace

TEST_CASE("scaled conjugate gradient takes Møller's steps") {
    const auto check = [](function2 f, point2 w, int iterations) {
        const auto expected = moller(f, w, iterations);
        const auto report = nn::minimise(w, f, nn::scaled_conjugate_gradient{}, {.epochs = expected.size() - 1});
        CHECK(test::gap(report.history, expected) < 1e-7);
    };
    check(test::rosenbrock, {-1.2, 1}, 14);
    check(two_wells, {0.1, 0}, 7);
    check(two_wells, {0.5, 0.1}, 7);
}

TEST_CASE("L-BFGS first tries the step that the BFGS formula gives") {
    point2 w{-1.2, 1};
    std::vector<point2> tried;
    const auto watched = [&](std::span<const double> at, std::span<double> g) {
        tried.push_back({at[0], at[1]});
        return test::rosenbrock(at, g);
    };
    nn::detail::callable_objective<double, decltype(watched)> f{watched, nn::detail::buffer<double>{2}};
    auto run = nn::lbfgs{}.start(f, w, {});
    std::vector<point2> s;
    std::vector<point2> y;
    for (std::size_t k = 0; k < 6; ++k) {
        const point2 from = w;
        point2 g{};
        test::rosenbrock(from, g);
        const double gamma = k == 0 ? 1 / std::sqrt(dot2(g, g)) : dot2(s.back(), y.back()) / dot2(y.back(), y.back());
        const point2 expected = along(from, -1, by_bfgs(g, s, y, k, gamma));
        tried.clear();
        run.step();
        CHECK(test::gap({tried.at(0)[0], tried.at(0)[1]}, {expected[0], expected[1]}) < 1e-10);
        point2 next{};
        test::rosenbrock(w, next);
        s.push_back(along(w, -1, from));
        y.push_back(along(next, -1, g));
    }
}

TEST_CASE("Marquardt's damping rises tenfold until a step is downhill, and then falls tenfold") {
    const auto step = [](double w, double mu) {
        const double slope = 1 / (1 + (w * w));
        return w - (slope * std::atan(w) / ((slope * slope) + mu));
    };
    std::vector<double> w{2};
    const nn::residuals arctangent{1, w, [](std::span<const double> at, std::span<double> e, test::rows& j) {
                                       e[0] = std::atan(at[0]);
                                       j(0, 0) = 1 / (1 + (at[0] * at[0]));
                                   }};
    REQUIRE(std::abs(step(2, 0.01)) > 2);
    nn::minimise(w, arctangent, nn::levenberg_marquardt{.refinements = 0}, {.epochs = 2});
    CHECK(w[0] == test::near(step(step(2, 0.1), 0.01), 1e-12));
}

TEST_CASE("Bayesian training of a line ends at the fixed point of MacKay's equations") {
    // Σ x² = 10, Σ x t = 9, and about their mean of 2 the targets' squares sum to 14.
    double ratio = 1;
    double slope = 0;
    for (int k = 0; k < 200; ++k) {
        slope = 9 / (10 + ratio);
        const double gamma = 10 / (10 + ratio);
        const double squared_errors = 14 - (18 * slope) + (10 * slope * slope);
        ratio = gamma * squared_errors / ((5 - 1 - gamma) * slope * slope); // The bias takes one degree of freedom.
    }
    test::line net;
    nn::train(net, test::down({-2, -1, 0, 1, 2}), test::down({0, 2, 2, 1, 5}),
              nn::levenberg_marquardt{.bayesian = true}, {.epochs = 40});
    CHECK(test::gap(test::flat(net), {slope, 2}) < 1e-6);
}

TEST_CASE("the rates that are chosen follow their formulas") {
    const nn::rate_evidence data{.mean_power = 4, .largest_power = 5, .hidden_units = 12, .batch = 8, .rows = 100};
    CHECK(nn::adam<>::safe_rate(data) == test::near(0.005));
    CHECK(nn::backprop{}.safe_rate(data) == test::near(0.04));
    CHECK(nn::lms<>::safe_rate(data) == test::near(0.1));
    test::line net{nn::init::zeros{}};
    nn::learner{net, nn::lms{}}.update({3}, 8);
    CHECK(net({3})[0] == test::near(4));
}

TEST_CASE("with no rate, an epoch that doubles the loss is undone and the rate is halved") {
    struct too_bold {
        double operator()(double rate, std::size_t /*n*/) const { return 2.6 * rate; }
    };
    test::line net{nn::init::zeros{}};
    const nn::lms trainer{.batch = nn::all_rows, .schedule = too_bold{}};
    CHECK(test::gap(nn::train(net, test::down({0}), test::down({1}), trainer, {.epochs = 2}).history, {1, 1, 0.09}) <
          1e-12);
}
