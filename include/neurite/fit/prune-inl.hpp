#pragma once

#include <neurite/base/api.hpp>
#include <neurite/fit/prune.hpp>
#include <neurite/graph/passes.hpp>
#include <neurite/tensor/column_subset.hpp>
#include <neurite/tensor/linear_solve.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::fitting {

NEURITE_TAGGED_API graph_definition without_idlest_unit(graph_definition net, const rows_view<double>& hidden) {
    constexpr double ridge_per_row = 1e-7; // It keeps the weights that are folded in small.
    const linear_problem problem{.ridge = ridge_per_row * static_cast<double>(hidden.count)};
    const std::size_t n = hidden.columns;
    std::size_t idle = 0;
    const linear_rows imitating{hidden.count, n, 1, [&](std::size_t row, double* to) {
                                    std::copy_n(hidden[row], n, to);
                                    to[n] = hidden[row][idle];
                                }};
    column_subset units{imitating, problem};
    for (std::size_t j = 0; j < n; ++j) {
        units.toggle(j);
    }
    const op::layer_parameters& top = *net.operations[graphs::top_layer_of(net)].layer();
    std::vector<double> costs;
    for (std::size_t j = 0; j < n; ++j) {
        costs.push_back(kernel::norm(std::span{top.weights}.subspan(j * top.units, top.units)) /
                        units.standard_error(j));
    }
    idle = static_cast<std::size_t>(std::min_element(costs.begin(), costs.end()) - costs.begin());
    const linear_rows by_the_others{hidden.count, n, 1, [&](std::size_t row, double* to) {
                                        imitating.read(row, to);
                                        to[idle] = 0;
                                    }};
    const matrix<double> imitation = solve_linear(by_the_others, problem);
    return graphs::without_unit(std::move(net), idle, {imitation.data(), imitation.size()});
}

} // namespace neurite::detail::fitting
