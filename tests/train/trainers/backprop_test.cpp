#include "../../support.hpp"

using test::flat;
using test::gap;

TEST_CASE("backprop takes Mazur's published step, and a second with momentum") {
    nn::network<double, nn::input<2>, nn::dense<2, act::sigmoid>, nn::dense<2, act::sigmoid>> start;
    start.weights<0>() = {{0.15, 0.20}, {0.25, 0.30}};
    start.biases<0>() = 0.35;
    start.weights<1>() = {{0.40, 0.45}, {0.50, 0.55}};
    start.biases<1>() = 0.60;
    const test::rows x{{0.05, 0.10}};
    const test::rows t{{0.01, 0.99}};
    CHECK(gap(flat(start.predict(x)), {0.75136507, 0.77292847}) < 1e-8);

    for (const std::size_t batch : {std::size_t{1}, nn::all_rows}) {
        const nn::backprop trainer{.rate = 0.5, .momentum = 0.9, .batch = batch};
        auto net = start;
        nn::train(net, x, t, trainer, {.epochs = 1});
        CHECK(gap(flat(net.weights<0>()), {0.149780716, 0.199561432, 0.249751144, 0.299502287}) < 1e-9);
        CHECK(gap(flat(net.weights<1>()), {0.358916480, 0.408666186, 0.511301270, 0.561370121}) < 1e-9);
        CHECK(gap(flat(net.biases<1>()), {0.530750719, 0.619049118}) < 1e-9);

        net = start;
        nn::train(net, x, t, trainer, {.epochs = 2});
        CHECK(gap(flat(net.weights<0>()), {0.149388091, 0.198776183, 0.249300865, 0.298601730}) < 1e-9);
        CHECK(gap(flat(net.weights<1>()), {0.279860281, 0.329137921, 0.532281897, 0.582476111}) < 1e-9);
        CHECK(gap(flat(net.biases<1>()), {0.397367317, 0.654446481}) < 1e-9);
    }
}

TEST_CASE("a mini-batch steps as a full batch of its rows would") {
    const test::rows x = test::random_rows(170, 1, 1);
    const test::rows t = x * x;
    test::curve<double> whole;
    test::curve<double> parts;
    const auto trainer = [](std::size_t batch) {
        return nn::backprop{.rate = 0.05, .momentum = 0, .batch = batch, .shuffle = false};
    };
    nn::train(whole, x, t, trainer(100), {.epochs = 1, .weight_decay = 0.01});
    for (auto range : {xt::range(0, 100), xt::range(100, 170)}) {
        nn::train(parts, test::rows{xt::view(x, range)}, test::rows{xt::view(t, range)}, trainer(nn::all_rows),
                  {.epochs = 1, .weight_decay = 0.01});
    }
    CHECK(gap(flat(whole), flat(parts)) < 1e-14);
    CHECK(gap(flat(whole), flat(test::curve<double>{})) > 1e-3);
}

TEST_CASE("with no rate, backprop fits a sine in any batch") {
    const auto [x, t] = test::sine();
    for (const std::size_t batch : {std::size_t{1}, std::size_t{8}, nn::all_rows}) {
        test::curve<double> net;
        CHECK(nn::train(net, x, t, nn::backprop{.batch = batch}, {.goal = 0.002}).reason == nn::stop::goal);
    }
}

TEST_CASE("backprop refuses a momentum that would never fade") {
    const auto [x, t] = test::sine();
    test::curve<double> net;
    CHECK_REFUSED(nn::train(net, x, t, nn::backprop{.momentum = 1}), "momentum must be at least 0 and below 1");
}
