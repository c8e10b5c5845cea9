#include "systems.hpp"

#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

TEST_CASE("a NARX model reads its outputs and then its inputs at their lags, and adds its bypass") {
    nn::narx model{test::series_net{nn::widths{4, 3, 1}}, {.outputs = {{1, 3}}, .inputs = {{0}, {2}}}};
    const std::array bypass{0.5, -0.1, 2.0, 3.0, 0.25};
    std::copy(bypass.begin(), bypass.end(), model.bypass().data());
    const test::rows u = test::random_rows(12, 2, 1);
    const test::rows history = test::random_rows(3, 1, 2);
    std::vector<double> y = test::flat(history);
    for (std::size_t t = 3; t < 12; ++t) {
        const std::array z{y[t - 1], y[t - 3], u(t, 0), u(t - 2, 1)};
        y.push_back(model.net()(z)[0] + (0.5 * z[0]) - (0.1 * z[1]) + (2 * z[2]) + (3 * z[3]) + 0.25);
    }
    CHECK(test::gap(test::flat(nn::simulate(model, u, history)), y) < 1e-12);
}

TEST_CASE("a state-space model can be Elman's network") {
    // h(t) = tanh(0.5 h(t - 1) + 2 u(t) + 0.1), and y(t) = 3 h(t) - 1.
    nn::state_space elman{test::series_net{nn::widths{2, 1, 2}}, {.states = 1, .bypass = false}};
    const std::array weights{0.5, 2.0, 0.1, 3.0, 1.0, -1.0, 0.0};
    std::copy(weights.begin(), weights.end(), elman.net().data());
    nn::simulator run{elman};
    double h = 0;
    for (const double u : {0.3, -0.2, 0.9, 0.0}) {
        h = std::tanh((0.5 * h) + (2 * u) + 0.1);
        CHECK(run.step({u})[0] == test::near((3 * h) - 1));
        CHECK(run.state()[0] == test::near(h));
    }
    run.reset();
    CHECK(run.step({0.0})[0] == test::near((3 * std::tanh(0.1)) - 1));
}

TEST_CASE("a linearisation agrees with central differences of a step") {
    for (const test::dynamic_model& model : test::every_form()) {
        nn::simulator run{model};
        run.set_state(test::flat(test::random_rows(run.state().size(), 1, 4)));
        CHECK(test::linearisation_gap(run, {0.3, -0.6}) < 1e-7);
    }
}

TEST_CASE("a state that is read and set again is all that a free run goes on from") {
    for (const test::dynamic_model& model : test::every_form()) {
        nn::simulator run{model};
        for (int t = 0; t < 8; ++t) {
            run.observe({0.3, 0.1 * t}, {0.2 * t, -0.5});
        }
        const std::vector<double> state(run.state().begin(), run.state().end());
        const double first = run.step({0.1, 0.2})[0];
        run.set_state(state);
        CHECK(run.step({0.1, 0.2})[0] == first);
    }
}

TEST_CASE("a Kalman filter with no process noise takes the mean of the measurements") {
    nn::narx level{test::series_net{nn::widths{1, 1, 1}, nn::init::zeros{}}, {.outputs = {{1}}}};
    level.bypass().data()[0] = 1;
    level.filter() = {.start = {0}, .covariance = {1e6}, .process = {0}, .noise = {1}, .unseen = {0}};
    nn::simulator run{level};
    for (const double& y : {3.0, 5.0, 10.0, test::nan, 2.0}) {
        run.observe(std::span<const double>{}, std::span{&y, 1});
    }
    CHECK(run.step()[0] == test::near(5, 1e-6));
}

TEST_CASE("lags, widths and rows that do not fit are refused") {
    const test::series_net net{nn::widths{3, 2, 1}};
    CHECK_REFUSED((nn::narx{net, {.outputs = {{1}}, .inputs = {{0}}}}), "need a network of 2 inputs");
    CHECK_REFUSED((nn::narx{net, {.outputs = {{0, 1}}, .inputs = {{0}}}}), "lag must be from 1");
    CHECK_REFUSED((nn::narx{net, {.inputs = {{0, 1, 2}}}}), "at least one output");
    CHECK_REFUSED((nn::state_space{net, {.states = 1}}), "gives the outputs and the states");
    const nn::narx model{net, {.outputs = {{1, 2}}, .inputs = {{0}}}};
    nn::simulator run{model};
    CHECK_REFUSED(run.step({1.0, 2.0}), "must have 1 values");
    CHECK_REFUSED(nn::simulate(model, test::random_rows(2, 1, 1), test::random_rows(3, 1, 1)), "the history has 3");
}
