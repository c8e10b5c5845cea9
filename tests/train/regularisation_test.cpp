#include "../support.hpp"

TEST_CASE("decoupled decay shrinks the weights beside Adam's step, and spares the biases") {
    for (const std::size_t batch : {std::size_t{1}, std::size_t{2}, nn::all_rows}) {
        test::line net;
        net.data()[0] = 2;
        net.data()[1] = 0;
        // The inputs are 0, so only the decay moves the weight. The bias's gradient is nearly constant.
        nn::train(net, test::down({0, 0, 0}), test::down({1e6, 1e6, 1e6}),
                  nn::adam{.rate = 0.1, .batch = batch, .decoupled_decay = 0.5}, {.epochs = 1});
        const double steps = std::ceil(3 / static_cast<double>(batch));
        CHECK(net.data()[0] == test::near(2 * std::pow(0.95, steps)));
        CHECK(net.data()[1] == test::near(0.1 * steps, 1e-6));
    }
}

TEST_CASE("a cosine schedule falls from the rate to its floor") {
    const nn::cosine schedule{.epochs = 6, .floor = 0.2};
    CHECK(schedule(10, 1) == 10);
    CHECK(schedule(10, 3) == test::near(8));
    CHECK(schedule(10, 4) == test::near(6));
    CHECK(schedule(10, 70) == test::near(2));
    CHECK_REFUSED(nn::cosine{}(1, 1), "needs its length");
}

TEST_CASE("dropout's expected loss and gradient are those of ridge regression on the hidden units") {
    // Each of n units gives h, and the output is their mean. Dropping a share p adds h² p / (n (1 - p)) to E[y²].
    constexpr double p = 0.25;
    constexpr std::size_t n = 4;
    const double h = std::tanh(1.0);
    const double gain = 1 + (p / (n * (1 - p)));
    test::rows zeros = nn::detail::make_matrix<double>(20000, 1);
    zeros.fill(0);
    const auto step = [&](nn::seed start) {
        test::any_shallow<double> net{nn::widths{1, n, 1}, nn::init::zeros{}};
        std::fill_n(net.data() + n, n, 1.0);
        std::fill_n(net.data() + (2 * n), n, 1.0 / n);
        const nn::backprop trainer{.rate = 0.1, .batch = nn::all_rows, .dropout = p, .running_loss = true};
        const auto report =
            nn::train(net, zeros, zeros, trainer, {.epochs = 1, .seed = start, .validation = {zeros, zeros}});
        CHECK(report.history[1] / (h * h * gain) == test::near(1, 0.01));
        CHECK((1 - net.data()[n]) / (0.1 * h * gain * (1 - (h * h)) / n) == test::near(1, 0.02));
        CHECK(((1.0 / n) - net.data()[2 * n]) / (0.1 * h * h * gain) == test::near(1, 0.02));
        return test::flat(net);
    };
    CHECK(step(1) == step(1));
    CHECK(step(1) != step(2));
}

TEST_CASE("the running loss is the mean of those met on the way") {
    test::line net{nn::init::zeros{}};
    const nn::backprop trainer{.rate = 0.5, .momentum = 0, .shuffle = false, .running_loss = true};
    CHECK(nn::train(net, test::down({0, 0}), test::down({2, 4}), trainer, {.epochs = 1}).history[1] == (4.0 + 9) / 2);
    CHECK_REFUSED(nn::train(net, test::down({0}), test::down({2}), nn::adam{.dropout = 0.1}), "needs a hidden layer");
}

TEST_CASE("the decoupled lasso moves the weights to zero and no further, and spares the biases") {
    test::plane net{nn::init::zeros{}};
    net.parameters() = {-0.5, 0.03, 2};
    nn::learner still{net, nn::adam{.rate = 0.1, .decoupled_lasso = 0.5}};
    still.update({0.0, 0.0}, 2.0); // There is no error, and so no gradient.
    CHECK(test::gap(test::flat(net), {-0.45, 0, 2}) < 1e-15);
}
