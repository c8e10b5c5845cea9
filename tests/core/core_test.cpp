#include "../train/allocations.hpp"
#include "shared_network.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <list>
#include <span>
#include <sstream>
#include <vector>

#ifdef XTENSOR_VERSION_MAJOR
#error "this file tests core.hpp alone"
#endif

namespace nn = neurite;

namespace {

const std::vector<std::array<float, 2>> corners{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
const std::vector<float> either{0, 1, 1, 0};

using two_lines = nn::network<double, nn::input<2>, nn::dense<2>>;

/// y₀ = x₀ + 2 x₁ + 5, and y₁ = 3 x₀ + 4 x₁ + 6.
two_lines known_lines() {
    two_lines net;
    net.weights<0>() = {{1, 2}, {3, 4}};
    net.biases<0>() = {5, 6};
    return net;
}

template <class Printed>
std::string printed(const Printed& value) {
    std::ostringstream out;
    out << value;
    return out.str();
}

} // namespace

nn::report test::train_without_xtensor(shared_network& net, const nn::options& limits) {
    return nn::train(net, corners, either, nn::lbfgs{}, limits);
}

float test::predict_without_xtensor(const shared_network& net, float a, float b) {
    const std::array<float, 1> y = net({a, b});
    return y[0];
}

TEST_CASE("the trainers learn from standard containers") {
    const auto check = [](const auto& trainer) {
        test::shared_network net;
        CHECK(nn::train(net, corners, either, trainer, {.epochs = 5000, .goal = 1e-4}).reason == nn::stop::goal);
        CHECK(nn::rmse(net.predict(corners), either) < 0.0101);
    };
    check(nn::scaled_conjugate_gradient{});
    check(nn::rprop{});
    check(nn::adam{});
}

TEST_CASE("results come in standard containers and plain matrices") {
    const two_lines net = known_lines();
    static_assert(two_lines::size() == 6 && two_lines::inputs() == 2 && two_lines::outputs() == 2);
    CHECK(net({1, 10}) == std::array<double, 2>{26, 49});
    CHECK(net.predict(nn::plain_matrix<double>{{1, 10}, {0, 0}}) == nn::plain_matrix<double>{{26, 49}, {5, 6}});
    CHECK(net.jacobian({1, 10})(1, 0) == 3);
    CHECK(net.vector_jacobian_product({1, 10}, {1, -1}).inputs == std::array<double, 2>{-2, -2});
    const nn::network<double, nn::input<nn::dynamic>, nn::dense<nn::dynamic>> open{net};
    CHECK(open({1, 10}) == std::vector<double>{26, 49});
    CHECK(open.parameter_jacobian({1, 10})(1, 3) == 10);
    CHECK_THROWS_AS((nn::plain_matrix<double>{{1, 2}, {3}}), nn::error);
}

TEST_CASE("assigning to a view copies values of exactly its shape") {
    two_lines from = known_lines();
    two_lines to;
    to.parameters() = from.parameters();
    CHECK(to({1, 10}) == from({1, 10}));
    to.weights<0>() = 0;
    CHECK(from.weights<0>()(0, 1) == 2);
    to.weights<0>() = from.weights<0>();
    CHECK(to.weights<0>()(0, 1) == 2);
    CHECK_THROWS_AS(to.weights<0>() = from.biases<0>(), nn::error);
}

TEST_CASE("data are scaled, split and classed") {
    const std::vector<std::vector<double>> raw{{0, 10}, {4, 30}, {2, 20}};
    const auto scale = nn::scaling::min_max(raw);
    CHECK(scale.apply(raw) == nn::plain_matrix<double>{{-1, -1}, {1, 1}, {0, 0}});
    CHECK(scale.invert(scale.apply(raw))(1, 1) == 30);
    const auto parts = nn::split_in_order(raw, nn::one_hot(std::vector{0, 1, 1}, 2), 0.3);
    CHECK(parts.held_targets == nn::plain_matrix<double>{{0, 1}});
    CHECK(nn::softmax(std::array{0.0, std::log(3.0)})[1] == doctest::Approx(0.75));
    CHECK(nn::softmax(nn::plain_matrix<double>{{0, 0}, {0, std::log(3.0)}})(1, 1) == doctest::Approx(0.75));
    CHECK(nn::confusion_matrix(parts.targets, parts.targets)(1, 1) == 1);
    CHECK(nn::lagged(std::vector{1, 2, 3}, 2).inputs == nn::plain_matrix<double>{{2, 1}});
}

TEST_CASE("predicting into a buffer allocates nothing, for any rows and widths") {
    constexpr std::size_t count = 150;
    std::vector<std::array<double, 2>> packed;
    std::list<std::vector<int>> scattered;
    for (int row = 0; row < static_cast<int>(count); ++row) {
        packed.push_back({1.0 * row, 1.0 - row});
        scattered.push_back({row, 1 - row});
    }
    const auto check = [&](const auto& net, const auto& rows) {
        std::vector<double> room((2 * count) + 1, -1);
        const std::size_t before = test::allocations();
        net.predict(rows, std::span{room}.first(2 * count));
        CHECK(test::allocations() == before);
        CHECK(room.back() == -1);
        for (std::size_t k = 0; k < 2 * count; ++k) {
            REQUIRE(room[k] == doctest::Approx(net(packed[k / 2])[k % 2]).epsilon(1e-12));
        }
    };
    using open = nn::network<double, nn::input<2>, nn::dense<nn::dynamic>, nn::dense<2>>;
    check(known_lines(), packed);
    check(known_lines(), scattered);
    check(open{nn::widths{2, 3, 2}}, scattered);
    check(open{nn::widths{2, 500, 2}}, scattered);

    std::vector<std::array<double, 2>> room(count);
    known_lines().predict(packed, room);
    CHECK(room[1] == std::array<double, 2>{6, 9});
    CHECK_THROWS_WITH(known_lines().predict(packed, packed), doctest::Contains("apart from the inputs"));
    room.pop_back();
    CHECK_THROWS_WITH(known_lines().predict(packed, room), doctest::Contains("must be 150 × 2"));
}

TEST_CASE("a learner on static widths is made and used with no heap") {
    const std::size_t before = test::allocations();
    nn::learner online{test::shared_network{}, nn::adam{}};
    const auto copy = online;
    online.update({1, 0}, 1);
    CHECK(test::allocations() == before);
    CHECK(std::abs(online.net()({1, 0})[0] - 1) < std::abs(copy.net()({1, 0})[0] - 1));
}

TEST_CASE("a network and a report print themselves") {
    using block = nn::skip<nn::dense<3, nn::act::gain<nn::act::tanh, 2.0>>, nn::dense<2, nn::act::linear, nn::no_bias>>;
    CHECK(printed(test::shared_network{}) == "input 2 -> dense 5 tanh -> dense 1 linear (21 parameters)");
    CHECK(printed(nn::network<float, nn::input<2>, block>{}) ==
          "input 2 -> skip[dense 3 tanh with gain 2 -> dense 2 linear with no bias] (15 parameters)");
    nn::report done;
    done.reason = nn::stop::validation;
    done.epochs = 70;
    done.best_epoch = 20;
    done.loss = 0.25;
    done.validation_loss = 0.5;
    done.seconds = 1.54;
    CHECK(printed(done) == "70 epochs in 1.5 s (validation): loss 0.25, validation loss 0.5, from epoch 20");
}
