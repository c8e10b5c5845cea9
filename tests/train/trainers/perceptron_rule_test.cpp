#include "../../support.hpp"

using test::flat;

namespace {

using unit = nn::network<double, nn::input<2>, nn::dense<1, act::step>>;

} // namespace

TEST_CASE("the perceptron rule takes the published steps on four points") {
    const auto [x, t] = test::four_points();
    unit net{nn::init::zeros{}};
    nn::train(net, x, t, nn::perceptron_rule{.rate = 1}, {.epochs = 1});
    CHECK(flat(net) == std::vector<double>{-3, -1, 0});

    net = unit{nn::init::zeros{}};
    const auto report = nn::train(net, x, t, nn::perceptron_rule{});
    CHECK(flat(net) == std::vector<double>{-2, -3, 1});
    CHECK(report.reason == nn::stop::converged);
    CHECK(report.epochs == 3);
    CHECK(report.loss == 0);

    net = unit{nn::init::zeros{}};
    nn::train(net, x, t, nn::perceptron_rule{.rate = 0.5});
    CHECK(flat(net) == std::vector<double>{-1, -1.5, 0.5});
}

TEST_CASE("where no line separates the classes, the perceptron rule keeps the best weights seen") {
    const auto [x, t] = test::exclusive_or();
    unit net;
    const auto report = nn::train(net, x, t, nn::perceptron_rule{}, {.epochs = 50});
    CHECK(report.reason == nn::stop::epochs);
    CHECK(report.loss == std::ranges::min(report.history));
    CHECK(nn::accuracy(net.predict(x), t) == 1 - report.loss);
}

TEST_CASE("the perceptron rule trains several sign units, and refuses targets that they cannot give") {
    nn::network<float, nn::input<2>, nn::dense<2, act::sign>> net;
    const test::rows x = test::exclusive_or().x;
    const test::rows t{{-1, -1}, {-1, 1}, {-1, 1}, {1, 1}};
    CHECK_REFUSED(nn::train(net, x, x, nn::perceptron_rule{}), "give -1 or 1, but the target in row 0");
    CHECK_REFUSED(nn::train(net, x, t, nn::perceptron_rule{}, {.weight_decay = 0.1}), "weight decay");
    CHECK(nn::train(net, x, t, nn::perceptron_rule{}).reason == nn::stop::converged);
    CHECK(flat(net.predict(x)) == flat(t));
}
