#pragma once

#include "../support.hpp"

#include <vector>

namespace test {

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
    const std::vector x = flat(random_rows(1, net.inputs(), 1));
    const std::vector v = flat(random_rows(1, net.outputs(), 2));
    const std::vector expected = differences_by_parameters(net, x);
    CHECK(gap(flat(net.parameter_jacobian(x)), expected) < 1e-8);

    const auto by_inputs = net.jacobian(x);
    const auto product = net.vector_jacobian_product(x, v);
    for (std::size_t i = 0; i < net.inputs(); ++i) {
        auto above = x;
        auto below = x;
        above[i] += 1e-6;
        below[i] -= 1e-6;
        double sum = 0;
        for (std::size_t j = 0; j < net.outputs(); ++j) {
            CHECK(by_inputs(j, i) == within((net(above)[j] - net(below)[j]) / 2e-6, 1e-8));
            sum += v[j] * by_inputs(j, i);
        }
        CHECK(product.inputs[i] == near(sum, 1e-14));
    }

    constexpr std::size_t tile_rows = nn::kernel::tile_rows;
    nn::detail::tile_pass<typename Net::architecture> pass{net.shape(), nn::detail::pass_kind::jacobian};
    const double* const tile = pass.read_inputs(x.data(), 1);
    pass.template forward<true>(net.data(), tile);
    std::vector<double> columns(net.size() * tile_rows);
    std::vector<double> in_tile;
    std::vector<double> weighted(net.size());
    for (std::size_t j = 0; j < net.outputs(); ++j) {
        std::fill_n(pass.output_gradient(), net.outputs() * tile_rows, 0.0);
        std::fill_n(pass.output_gradient() + (j * tile_rows), tile_rows, 1.0);
        pass.row_gradients(net.data(), tile, columns.data());
        for (std::size_t k = 0; k < net.size(); ++k) {
            in_tile.push_back(columns[(k * tile_rows) + tile_rows - 1]);
            weighted[k] += v[j] * expected[(j * net.size()) + k];
        }
    }
    CHECK(gap(in_tile, expected) < 1e-8);
    CHECK(gap(flat(product.parameters), weighted) < 1e-8);
}

} // namespace test
