#include "../support.hpp"

#include <neurite/graph/conversion.hpp>

#include <array>

namespace {

constexpr std::size_t any = nn::dynamic;

/// Skips from the input, to the output, nested, side by side, and two that end together.
using residual = nn::network<double, nn::input<2>,
                             nn::skip<nn::dense<any, act::tanh>, nn::skip<nn::dense<any, act::sigmoid>>,
                                      nn::skip<nn::dense<any>>, nn::dense<2, act::tanh>>,
                             nn::skip<nn::skip<nn::dense<2, act::tanh>>>>;

residual some_residual() { return {nn::widths{2, 11, 11, 11, 2, 2}, nn::init::uniform{}}; }

/// The Jacobian by the parameters, from central differences, row by row.
template <nn::any_network Net>
std::vector<double> differences_by_parameters(Net net, const std::vector<double>& x) {
    constexpr double step = 1e-6;
    std::vector<double> slopes(net.outputs() * net.size());
    for (std::size_t k = 0; k < net.size(); ++k) {
        net.data()[k] += step;
        const auto above = net(x);
        net.data()[k] -= 2 * step;
        const auto below = net(x);
        net.data()[k] += step;
        for (std::size_t j = 0; j < net.outputs(); ++j) {
            slopes[(j * net.size()) + k] = (above[j] - below[j]) / (2 * step);
        }
    }
    return slopes;
}

/// The derivatives at one sample, and each row's gradient in a tile, against central differences.
template <nn::any_network Net>
void check_derivatives(const Net& net) {
    const std::vector x = test::flat(test::random_rows(1, net.inputs(), 1));
    const std::vector v = test::flat(test::random_rows(1, net.outputs(), 2));
    const std::vector expected = differences_by_parameters(net, x);
    CHECK(test::gap(test::flat(net.parameter_jacobian(x)), expected) < 1e-8);

    const auto by_inputs = net.jacobian(x);
    const auto product = net.vector_jacobian_product(x, v);
    for (std::size_t i = 0; i < net.inputs(); ++i) {
        auto above = x;
        auto below = x;
        above[i] += 1e-6;
        below[i] -= 1e-6;
        double sum = 0;
        for (std::size_t j = 0; j < net.outputs(); ++j) {
            CHECK(by_inputs(j, i) == test::near((net(above)[j] - net(below)[j]) / 2e-6, 1e-8));
            sum += v[j] * by_inputs(j, i);
        }
        CHECK(product.inputs[i] == test::near(sum, 1e-14));
    }

    constexpr std::size_t rows = nn::kernel::tile_rows;
    nn::detail::tile_pass<typename Net::architecture> pass{net.shape(), nn::detail::pass_kind::jacobian};
    const double* const tile = pass.read_inputs(x.data(), 1);
    pass.template forward<true>(net.data(), tile);
    std::vector<double> columns(net.size() * rows);
    std::vector<double> in_tile;
    std::vector<double> weighted(net.size());
    for (std::size_t j = 0; j < net.outputs(); ++j) {
        std::fill_n(pass.output_gradient(), net.outputs() * rows, 0.0);
        std::fill_n(pass.output_gradient() + (j * rows), rows, 1.0);
        pass.row_gradients(net.data(), tile, columns.data());
        for (std::size_t k = 0; k < net.size(); ++k) {
            in_tile.push_back(columns[(k * rows) + rows - 1]);
            weighted[k] += v[j] * expected[(j * net.size()) + k];
        }
    }
    CHECK(test::gap(in_tile, expected) < 1e-8);
    CHECK(test::gap(test::flat(product.parameters), weighted) < 1e-8);
}

} // namespace

TEST_CASE("every derivative matches central differences") {
    check_derivatives(test::any_shallow<double>{nn::widths{3, 13, 2}, nn::init::uniform{}});
    check_derivatives(nn::network<double, nn::input<2>, nn::dense<3, act::tanh>, nn::rbf<4>, nn::dense<1>>{});
    check_derivatives(some_residual());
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

TEST_CASE("skips are flattened, checked and trained through") {
    static_assert(residual::architecture::skips ==
                  std::array<nn::skip_link, 5>{{{1, 2}, {2, 3}, {0, 4}, {4, 5}, {4, 5}}});
    CHECK_REFUSED((residual{nn::widths{2, 3, 4, 4, 2, 2}}), "they must be equal, but they are 3 and 4");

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
    check_derivatives(net_t{nn::widths{2, 3}});
}
