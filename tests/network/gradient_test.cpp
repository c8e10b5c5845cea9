#include "../support.hpp"

using test::near;

namespace {

using classifier = nn::network<double, nn::input<2>, nn::dense<3>>;

/// Units that each give the squared distance from their weights, plus a bias.
template <std::size_t Units>
struct distance {
    using activation = act::sigmoid;
    static constexpr std::size_t units = Units;
    static constexpr bool biased = true;
    static constexpr std::size_t weights_per_unit(std::size_t inputs) { return inputs; }

    template <nn::pack V>
    static void forward(nn::layer_weights<V> w, nn::values<V> x, nn::results<V> z) {
        for (std::size_t j = 0; j < z.size(); ++j) {
            z.set(j, w.bias(j));
            for (std::size_t i = 0; i < x.size(); ++i) {
                z.add(j, (x[i] - w(j, i)) * (x[i] - w(j, i)));
            }
        }
    }

    template <nn::pack V>
    static void backward(nn::layer_weights<V> w, nn::values<V> x, nn::values<V> dz, nn::results<V> dx,
                         nn::layer_gradient<V> dw) {
        for (std::size_t j = 0; j < dz.size(); ++j) {
            dw.add_bias(j, dz[j]);
            for (std::size_t i = 0; i < x.size(); ++i) {
                const V slope = (dz[j] + dz[j]) * (x[i] - w(j, i));
                dx.add(i, slope);
                dw.add(j, i, -slope);
            }
        }
    }
};

struct wrong_slope : act::tanh {
    template <nn::pack V>
    static V slope(V x, V y) {
        return act::sigmoid::slope(x, y);
    }
};

} // namespace

TEST_CASE("the gradient through every activation matches central differences") {
    const nn::network<double, nn::input<2>, nn::dense<3, act::saturating>, nn::dense<3, act::relu>,
                      nn::dense<3, act::gaussian>, nn::dense<3>, nn::dense<3, act::tanh, nn::no_bias>,
                      nn::dense<2, act::gain<act::sigmoid, 2.0>>>
        net{nn::init::uniform{-1, 1}, nn::seed{3}};
    CHECK(nn::check_gradient(net, test::random_rows(20, 2, 1), test::random_rows(20, 2, 2)).error < 1e-7);
}

TEST_CASE("the gradient of every loss matches central differences") {
    const classifier net;
    const test::rows x = test::random_rows(70, 2, 1);
    const test::rows t = nn::softmax(test::random_rows(70, 3, 2));
    CHECK(nn::check_gradient(net, x, t).error < 1e-7);
    CHECK(nn::check_gradient(net, x, t, nn::binary_cross_entropy{}).error < 1e-7);
    CHECK(nn::check_gradient(net, x, t, nn::softmax_cross_entropy{}).error < 1e-7);
    nn::objective decayed{net, x, t, nn::squared_error{}, nn::serial{}, 0.3};
    CHECK(nn::check_gradient(decayed, {net.data(), net.size()}).error < 1e-7);
}

TEST_CASE("each loss has the value of its formula, however large the logits") {
    classifier net{nn::init::zeros{}};
    const test::rows x{{0, 0}};
    const test::rows t{{0, 1, 0}};
    const std::span<const double> w{net.data(), net.size()};
    nn::objective squared{net, x, t};
    nn::objective binary{net, x, t, nn::binary_cross_entropy{}};
    nn::objective softmax{net, x, t, nn::softmax_cross_entropy{}};
    net.biases<0>() = {1, 2, 3};
    CHECK(squared.value(w) == near(11.0 / 3));
    CHECK(binary.value(w) == near((std::log1p(std::exp(1)) + std::log1p(std::exp(-2)) + std::log1p(std::exp(3))) / 3));
    CHECK(softmax.value(w) == near(std::log(std::exp(1) + std::exp(2) + std::exp(3)) - 2));
    net.biases<0>() = {3000, -3000, 0};
    CHECK(binary.value(w) == near((6000 + std::numbers::ln2) / 3));
    CHECK(softmax.value(w) == near(6000));
    CHECK_REFUSED((nn::objective{net, x, test::rows{{0, 2, 0}}, nn::binary_cross_entropy{}}), "from 0 to 1");
    CHECK_REFUSED((nn::objective{net, x, test::rows{{1, 1, 0}}, nn::softmax_cross_entropy{}}), "sum to 1");
}

TEST_CASE("a layer of a user's own has right gradients, in tiles and row by row") {
    using net_t = nn::network<double, nn::input<2>, nn::dense<3, act::tanh>, distance<4>, nn::dense<1>>;
    net_t net{nn::init::uniform{}};
    CHECK(nn::check_gradient(net, test::random_rows(70, 2, 1), test::random_rows(70, 1, 2)).error < 1e-7);
    CHECK(net.jacobian({0.2, 0.4})(0, 1) == near((net({0.2, 0.40001})[0] - net({0.2, 0.39999})[0]) / 2e-5, 1e-8));

    std::vector<double> expected(net.size());
    nn::objective{net, test::rows{{0.2, 0.4}}, test::rows{{1}}}.gradient({net.data(), net.size()}, expected);
    for (std::size_t k = 0; k < net.size(); ++k) {
        expected[k] = net.data()[k] - (0.1 * expected[k] / 2);
    }
    nn::learner{net, nn::backprop{.rate = 0.1}}.update({0.2, 0.4}, 1);
    CHECK(test::gap(test::flat(net), expected) < 1e-14);
}

TEST_CASE("the gradient checker finds a wrong derivative") {
    const nn::network<float, nn::input<1>, nn::dense<1, wrong_slope>> net;
    const auto [x, t] = test::sine();
    CHECK(nn::check_gradient(net, x, t).error > 0.1);
}
