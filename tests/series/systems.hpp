#pragma once

#include "../support.hpp"

#include <neurite/series/linear_start.hpp>
#include <neurite/series/simulator.hpp>
#include <neurite/series/train.hpp>

#include <cmath>
#include <cstddef>
#include <vector>

namespace test {

using series_net = any_shallow<double>;
using dynamic_model = nn::recurrent<series_net>;

/// With small weights everywhere, so that it is stable.
inline dynamic_model with_random_weights(dynamic_model model) {
    nn::generator random{3};
    std::generate_n(model.net().data(), model.net().size(), [&] { return random.uniform(-0.4, 0.4); });
    std::generate_n(model.bypass().data(), model.bypass().size(), [&] { return random.uniform(-0.2, 0.2); });
    return model;
}

/// Each has two inputs and two outputs.
inline std::vector<dynamic_model> every_form() {
    const series_net lagged{nn::widths{6, 3, 2}};
    const series_net stateful{nn::widths{5, 3, 5}};
    const nn::lags plain{.outputs = {{1, 3}, {2}}, .inputs = {{0, 1}, {4}}};
    nn::lags with_errors = plain;
    with_errors.errors = {{1}, {1, 5}};
    return {with_random_weights(nn::narx{lagged, plain}), with_random_weights(nn::narx{lagged, with_errors}),
            with_random_weights(nn::state_space{stateful, {.states = 3, .delays = {0, 2}}}),
            with_random_weights(nn::state_space{stateful, {.states = 3, .bypass = false}})};
}

/// y(t) = 1.2 y(t - 1) - 0.5 y(t - 2) + v + bend · v², where v = u(t - delay).
inline nn::recording resonator(std::size_t count, double bend, nn::seed start, std::size_t delay = 1) {
    const rows u = random_rows(count, 1, start);
    rows y = u;
    for (std::size_t t = 0; t < count; ++t) {
        const double v = t < delay ? 0 : u(t - delay, 0);
        y(t, 0) = t < 2 ? 0 : (1.2 * y(t - 1, 0)) - (0.5 * y(t - 2, 0)) + v + (bend * v * v);
    }
    return {u, y};
}

inline rows first_rows(const rows& all, std::size_t count) {
    rows part = nn::detail::make_matrix<double>(count, all.shape()[1]);
    std::copy_n(all.data(), part.size(), part.data());
    return part;
}

inline double rows_gap(const rows& a, const rows& b) { return gap(flat(a), flat(b)); }

/// The largest error of a free run from a history of 20 rows.
inline double free_run_gap(const dynamic_model& model, const nn::recording& record) {
    return rows_gap(nn::simulate(model, record.inputs, first_rows(record.outputs, 20)), record.outputs);
}

/// The largest difference between a linearisation and central differences of a step, from the state that it is in.
template <class Simulator>
double linearisation_gap(Simulator run, const std::vector<double>& u) {
    const std::vector<double> x(run.state().begin(), run.state().end());
    const nn::linearisation<double> slopes = run.linearise(u);
    const auto moved = [&](std::size_t k, double change) {
        std::vector<double> state = x;
        std::vector<double> inputs = u;
        (k < x.size() ? state[k] : inputs[k - x.size()]) += change;
        run.set_state(state);
        const auto y = run.step(inputs);
        std::vector<double> both(run.state().begin(), run.state().end());
        both.insert(both.end(), y.begin(), y.end());
        return both;
    };
    std::vector<double> found;
    std::vector<double> expected;
    for (std::size_t k = 0; k < x.size() + u.size(); ++k) {
        const std::vector<double> above = moved(k, 1e-6);
        const std::vector<double> below = moved(k, -1e-6);
        for (std::size_t row = 0; row < above.size(); ++row) {
            const rows& by_state = row < x.size() ? slopes.a : slopes.c;
            const rows& by_input = row < x.size() ? slopes.b : slopes.d;
            const std::size_t at = row < x.size() ? row : row - x.size();
            found.push_back(k < x.size() ? by_state(at, k) : by_input(at, k - x.size()));
            expected.push_back((above[row] - below[row]) / 2e-6);
        }
    }
    return gap(found, expected);
}

} // namespace test
