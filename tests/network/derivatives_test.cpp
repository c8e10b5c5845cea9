#include "../support.hpp"
#include "differences.hpp"

#include <neurite/graph/conversion.hpp>

namespace {

constexpr std::size_t any = nn::dynamic;

/// Skips from the input, to the output, nested, side by side, and two that end together.
using residual = nn::network<double, nn::input<2>,
                             nn::skip<nn::dense<any, act::tanh>, nn::skip<nn::dense<any, act::sigmoid>>,
                                      nn::skip<nn::dense<any>>, nn::dense<2, act::tanh>>,
                             nn::skip<nn::skip<nn::dense<2, act::tanh>>>>;

residual some_residual() { return {nn::widths{2, 11, 11, 11, 2, 2}, nn::init::uniform{}}; }

} // namespace

TEST_CASE("every derivative matches central differences") {
    test::check_derivatives(test::any_shallow<double>{nn::widths{3, 13, 2}, nn::init::uniform{}});
    test::check_derivatives(nn::network<double, nn::input<2>, nn::dense<3, act::tanh>, nn::rbf<4>, nn::dense<1>>{});
    test::check_derivatives(some_residual());
}

TEST_CASE("a line's derivatives are its input and its weight") {
    test::line net{nn::init::zeros{}};
    net.weights<0>() = 3;
    CHECK(test::flat(net.parameter_jacobian({5})) == std::vector<double>{5, 1});
    const auto [by_inputs, by_parameters] = net.vector_jacobian_product({5}, {2});
    CHECK(by_inputs[0] == 6);
    CHECK(test::flat(by_parameters) == std::vector<double>{10, 2});
    CHECK_REFUSED(net.vector_jacobian_product({5}, std::vector{1.0, 2.0}), "the vector must have 1 values");
}

TEST_CASE("a skip adds its input to its output, after the activation") {
    nn::network<double, nn::input<1>, nn::skip<nn::dense<1, act::tanh>, nn::dense<1, act::relu>>> net;
    net.parameters() = {2, 0.5, -3, 1};
    for (const double x : {-1.0, 0.5}) {
        const double expected = x + std::max(0.0, 1 - (3 * std::tanh((2 * x) + 0.5)));
        CHECK(net({x})[0] == test::near(expected, 1e-14));
        CHECK(net.predict(test::rows{{x}})(0, 0) == test::near(expected, 1e-14));
    }
    CHECK(nn::static_type(net) ==
          "nn::network<double, nn::input<1>, nn::skip<nn::dense<1, nn::act::tanh>, nn::dense<1, nn::act::relu>>>");
}

TEST_CASE("skips are checked and trained through") {
    CHECK_REFUSED((residual{nn::widths{2, 3, 4, 4, 2, 2}}), "must be equal, but they are 3 and 4");

    const residual net = some_residual();
    const test::rows x = test::random_rows(70, 2, 1);
    CHECK(net.predict(x)(69, 1) == test::near(net({x(69, 0), x(69, 1)})[1], 1e-14));
    nn::objective f{net, x, test::random_rows(70, 2, 2)};
    CHECK(nn::check_gradient(f, {net.data(), net.size()}).error < 1e-7);
}

TEST_CASE("a piecewise-linear layer rises by each weight over its part, and has right derivatives") {
    using net_t = nn::network<double, nn::input<2>, nn::piecewise_linear<any, act::linear, 4>>;
    net_t net{nn::widths{2, 1}};
    net.parameters() = {1, 2, 4, 8, 0, 0, 16, 0, 100};
    const test::rows x{{-3, -3}, {-0.25, 0.125}, {3, 3}};
    CHECK(test::flat(net.predict(x)) == std::vector<double>{100, 106, 131});
    CHECK(net({-0.25, 0.125})[0] == 106);
    test::check_derivatives(net_t{nn::widths{2, 3}});
}

TEST_CASE("a dual number passes through a network of any widths, and a frozen one") {
    const test::curve<double> net;
    const auto x = nn::dual<double>::variable(0.3);
    for (const nn::dual<double> y : {net({x})[0], nn::freeze(net)({x})[0], test::any_shallow<double>{net}({x})[0]}) {
        CHECK(y.value == test::near(net({0.3})[0], 1e-14));
        CHECK(y.slopes[0] == test::near(net.jacobian({0.3})(0, 0), 1e-14));
    }
    using twice = nn::dual<nn::dual<double>>;
    CHECK(net({twice::variable(x)})[0].slopes[0].slopes[0] == test::near(net.hessian({0.3})(0, 0, 0), 1e-13));
}
