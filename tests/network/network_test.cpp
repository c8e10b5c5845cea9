#include "../support.hpp"

#include <array>
#include <memory>
#include <thread>

using test::flat;
using test::gap;

namespace {

using fixed_t = test::curve<double>;
using any_t = test::any_shallow<double>;

} // namespace

TEST_CASE("static and dynamic widths give the same network") {
    const fixed_t fixed{nn::seed{7}};
    const any_t sized{nn::widths{1, 5, 1}, nn::seed{7}};
    CHECK(flat(fixed) == flat(sized));
    CHECK(fixed({0.3})[0] == test::near(sized({0.3})[0], 1e-15));
    CHECK(flat(fixed_t{sized}) == flat(fixed));
    CHECK(flat(any_t{fixed}) == flat(fixed));
    CHECK(gap(flat(test::curve<float>{fixed}), flat(fixed)) < 1e-6);
    CHECK_REFUSED((fixed_t{any_t{nn::widths{1, 6, 1}}}), "is 5, but 6 was given");
    CHECK_REFUSED((any_t{nn::widths{1, -5, 1}}), "at least 1");
    CHECK_REFUSED((any_t{nn::widths{100000, 100000, 1}}), "a network may have");
}

TEST_CASE("a sample may be a list, an array, a span, a vector or a tensor") {
    const test::plane net;
    const double expected = (net.data()[0] * 1) + (net.data()[1] * 2) + net.data()[2];
    const std::array<double, 3> padded{0, 1, 2};
    CHECK(net({1, 2})[0] == test::near(expected));
    CHECK(net(std::array{1.0F, 2.0F})[0] == test::near(expected));
    CHECK(net(std::span{padded}.subspan(1))[0] == test::near(expected));
    CHECK(net(std::vector{1, 2})[0] == test::near(expected));
    CHECK(net(test::column{1, 2})[0] == test::near(expected));
}

TEST_CASE("the initialisers keep to their ranges") {
    const nn::widths shape{4, 20, 2};
    const auto largest = [](const auto& view) { return gap(flat(view), std::vector<double>(view.size())); };
    CHECK(flat(any_t{shape, nn::init::zeros{}}) == std::vector<double>(142));

    const any_t uniform{shape, nn::init::uniform{}};
    CHECK(largest(uniform.parameters()) == test::within(0.49, 0.01));

    const any_t glorot{shape, nn::init::glorot{}};
    CHECK(largest(glorot.weights<0>()) <= 0.5);
    CHECK(largest(glorot.weights<0>()) > 0.45);
    CHECK(largest(glorot.biases<0>()) == 0);

    const any_t spread{shape};
    const auto w = spread.weights<0>();
    CHECK(std::hypot(std::hypot(w(3, 0), w(3, 1)), w(3, 2), w(3, 3)) == test::near(0.7 * std::pow(20, 0.25)));
    CHECK_REFUSED((any_t{shape, nn::init::uniform{1, 0}}), "in order");
}

TEST_CASE("copies and moves stand alone") {
    auto original = std::make_unique<any_t>(nn::widths{1, 5, 1});
    const double expected = (*original)({0.5})[0];
    any_t copy = *original;
    original.reset();
    std::vector<any_t> many;
    for (int k = 0; k < 9; ++k) {
        many.push_back(copy); // NOLINT(performance-inefficient-vector-operation): the growth is what is tested
    }
    const any_t moved = std::move(copy);
    many[1].parameters() = 0.0;
    CHECK(many[0]({0.5})[0] == expected);
    CHECK(moved({0.5})[0] == expected);
}

TEST_CASE("threads share a const network") {
    const fixed_t net;
    const test::rows x = test::random_rows(500, 1, 1);
    const auto expected = flat(net.predict(x));
    std::array<double, 2> worst{};
    const auto work = [&](double& found) {
        std::vector<double> singly;
        for (const double each : x) {
            singly.push_back(net({each})[0]);
        }
        found = std::max(gap(singly, expected), gap(flat(net.predict(x)), expected));
    };
    std::thread other{work, std::ref(worst[0])};
    work(worst[1]);
    other.join();
    CHECK(worst[0] < 1e-14);
    CHECK(worst[1] < 1e-14);
}

static_assert(sizeof(nn::network<double, nn::input<1024>, nn::dense<2048, act::tanh>, nn::dense<1>>) < 64);

TEST_CASE("a network that has been moved from refuses to work until it is assigned to") {
    test::any_shallow<double> first{nn::widths{1, 40, 1}};
    test::any_shallow<double> second{nn::widths{1, 2, 1}};
    const double y = first({0.5})[0];
    second = std::move(first);
    // NOLINTBEGIN(bugprone-use-after-move)
    CHECK_REFUSED(first({0.5}), "moved from");
    CHECK_REFUSED(first.predict(test::rows{{0.5}}), "moved from");
    CHECK_REFUSED(first.jacobian({0.5}), "moved from");
    CHECK_REFUSED(first.weights<1>(), "moved from");
    // NOLINTEND(bugprone-use-after-move)
    first = second;
    CHECK(first({0.5})[0] == y);
}

TEST_CASE("one sample's outputs go into room that the caller gives") {
    const test::any_shallow<double> net{nn::widths{1, 4, 2}};
    std::array<double, 3> y{0, 0, 7};
    net({0.5}, std::span{y}.first(2));
    CHECK(y == std::array{net({0.5})[0], net({0.5})[1], 7.0});
    CHECK_REFUSED(net({0.5}, y), "must be 2 values, but it is 3");
}

TEST_CASE("weight decay acts on a dense layer's weights, and on nothing of an RBF layer") {
    nn::network<double, nn::input<1>, nn::rbf<2>, nn::dense<1>> net{nn::init::uniform{0.5, 1}};
    const auto top = net.layer_parameters<1>();
    REQUIRE(top.all.data() == net.data() + 4);
    REQUIRE(top.biases.size() == 1);
    const test::rows x{{0.3}};
    const test::rows t = net.predict(x); // With no error, only the decay moves a parameter.
    const auto before = test::flat(net);
    const std::vector<bool> decays{false, false, false, false, true, true, false};

    nn::objective f{net, x, t, nn::squared_error{}, nn::serial{}, 0.25};
    CHECK(f.value(before) == test::near(0.25 * (std::pow(top.weights[0], 2) + std::pow(top.weights[1], 2))));
    nn::train(net, x, t, nn::backprop{.rate = 0.1, .batch = 1}, {.epochs = 1, .weight_decay = 0.25});
    for (std::size_t k = 0; k < net.size(); ++k) {
        CHECK((std::abs(net.data()[k] - before[k]) > 1e-9) == decays[k]);
    }
}
