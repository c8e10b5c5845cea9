#include "../support.hpp"

#include <chrono>
#include <stdexcept>

using test::down;
using test::flat;
using test::line;

namespace {

/// Each epoch halves the way from the bias to 1.
nn::report approach_one(line& net, const nn::options& limits) {
    net = line{nn::init::zeros{}};
    return nn::train(net, down({0}), down({1}), nn::lms{.rate = 0.5}, limits);
}

double bias(const line& net) { return net.data()[1]; }

} // namespace

TEST_CASE("each limit ends training, with its reason") {
    line net;
    const auto by_epochs = approach_one(net, {.epochs = 3});
    CHECK(by_epochs.reason == nn::stop::epochs);
    CHECK(by_epochs.history == std::vector{1.0, 0.25, 0.0625, 0.015625});
    CHECK(by_epochs.loss == 0.015625);

    const auto by_goal = approach_one(net, {.goal = 0.07});
    CHECK(by_goal.reason == nn::stop::goal);
    CHECK(by_goal.epochs == 2);

    const auto by_gradient = approach_one(net, {.min_gradient = 0.2}); // It is 2 · 2⁻ⁿ.
    CHECK(by_gradient.reason == nn::stop::converged);
    CHECK(by_gradient.epochs == 4);

    const auto by_time = approach_one(net, {.time_limit = std::chrono::seconds{0}});
    CHECK(by_time.reason == nn::stop::time);
    CHECK(by_time.epochs == 1);

    const auto by_callback = approach_one(net, {.callback = [](const nn::progress& now) { return now.epoch < 5; }});
    CHECK(by_callback.reason == nn::stop::callback);
    CHECK(by_callback.epochs == 5);

    CHECK(approach_one(net, {.epochs = 0}).loss == 1);
}

TEST_CASE("every exit restores the weights that validated best") {
    const nn::validation_rows held{down({0}), down({0.5})};
    const auto third = [](const nn::progress& now) { return now.epoch < 3; };
    const std::vector<std::pair<nn::options, nn::stop>> exits{
        {{.validation = held, .patience = 2}, nn::stop::validation},
        {{.epochs = 3, .validation = held}, nn::stop::epochs},
        {{.goal = 0.02, .validation = held}, nn::stop::goal},
        {{.validation = held, .callback = third}, nn::stop::callback}};
    for (const auto& [limits, reason] : exits) {
        line net;
        const auto report = approach_one(net, limits);
        CHECK(report.reason == reason);
        CHECK(bias(net) == 0.5);
        CHECK(report.best_epoch == 1);
        CHECK(report.loss == 0.25);
        CHECK(report.validation_history == std::vector{0.25, 0.0, 0.0625, 0.140625});
    }
}

TEST_CASE("a tie goes to the later epoch") {
    line net;
    approach_one(net, {.epochs = 3, .validation = {down({0}), down({0.625})}});
    CHECK(bias(net) == 0.75);
}

TEST_CASE("a callback that throws leaves the best weights") {
    line net;
    const auto throws = [](const nn::progress& now) {
        if (now.epoch == 3) {
            throw std::logic_error{"enough"};
        }
    };
    CHECK_THROWS_AS(approach_one(net, {.validation = {down({0}), down({0.5})}, .callback = throws}), std::logic_error);
    CHECK(bias(net) == 0.5);
}

TEST_CASE("training starts from the weights that the network has") {
    line net;
    net.parameters() = {2, 1};
    nn::train(net, down({3}), down({7}), nn::lms{.rate = 0.01}, {.epochs = 1});
    CHECK(net({3})[0] == 7);
}

TEST_CASE("divergence stops training and leaves finite weights") {
    line net{nn::init::zeros{}};
    const auto report = nn::train(net, down({10}), down({10}), nn::lms{.rate = 1});
    CHECK(report.reason == nn::stop::diverged);
    CHECK(report.epochs < 10);
    CHECK(flat(net) == std::vector<double>{0, 0});
    CHECK(report.loss == 100);
}

TEST_CASE("targets are never broadcast") {
    line net;
    net.parameters() = {1, 0};
    CHECK(nn::train(net, down({1, 2, 3}), test::column{1, 2, 3}, nn::lms{}, {.epochs = 0}).loss == 0);
    CHECK_REFUSED(nn::train(net, down({1, 2, 3}), down({1}), nn::lms{}), "3 rows of inputs, but 1 of targets");
}

TEST_CASE("bad input is refused before anything changes") {
    line net;
    const auto before = flat(net);
    const test::rows x = down({1, 2, 3});
    const auto with = [&](const nn::options& limits) { return nn::train(net, x, x, nn::lms{}, limits); };
    CHECK_REFUSED(nn::train(net, down({1, 2, test::nan}), x, nn::lms{}), "inputs hold a NaN or an infinity at row 2");
    CHECK_REFUSED(nn::train(net, x, down({1, test::infinity, 3}), nn::lms{}), "row 1");
    CHECK_REFUSED(nn::train(net, down({}), down({}), nn::lms{}), "no rows");
    CHECK_REFUSED(nn::train(net, test::rows{{1, 2}}, down({1}), nn::lms{}), "must have 1 columns, but they have 2");
    CHECK_REFUSED(nn::train(net, x, x, nn::lms{.rate = -0.1}), "rate must be positive");
    CHECK_REFUSED(nn::train(net, x, x, nn::lms{.batch = 0}), "at least one row");
    CHECK_REFUSED(with({.goal = test::nan}), "goal");
    CHECK_REFUSED(with({.weight_decay = -1}), "weight_decay");
    CHECK_REFUSED(with({.patience = 3}), "patience needs validation");
    CHECK_REFUSED(with({.validation = {down({test::nan}), down({1})}}), "validation inputs");
    CHECK(flat(net) == before);
    net.data()[1] = test::nan;
    CHECK_REFUSED(with({}), "parameter 1");
}

TEST_CASE("weight decay gives ridge regression, spares the bias, and stays out of the loss") {
    // The mean of (w x + b - t)² + w² over x = ∓1, t = 1 and 5 is least at w = 1, b = 3.
    const auto check = [](const auto& trainer, double tolerance) {
        line net;
        const auto report = nn::train(net, down({-1, 1}), down({1, 5}), trainer, {.epochs = 3000, .weight_decay = 1});
        CHECK(test::gap(flat(net), {1, 3}) < tolerance);
        CHECK(report.loss == test::near(1, tolerance));
    };
    check(nn::scaled_conjugate_gradient{}, 1e-7);
    check(nn::lms{.batch = nn::all_rows}, 1e-7);
    check(nn::lms{.rate = 0.005}, 1e-2);
}
