#include "../support.hpp"
#include "differences.hpp"

#include <array>
#include <sstream>
#include <vector>

using test::near;

namespace composition {

constexpr std::size_t any = nn::dynamic;

using trunk = nn::sequence<nn::dense<5, act::sine>, nn::layer_norm>;
using two_heads = nn::network<double, nn::input<3>, trunk, nn::branches<nn::dense<2, act::tanh>, nn::dense<1>>>;

/// Slices of the input and of a junction, a bare branch, and skips around and inside branches.
using tangle =
    nn::network<double, nn::input<any>,
                nn::branches<nn::slice<0, 1>, nn::sequence<nn::slice<1, 2>, nn::dense<any, act::tanh>>, nn::sequence<>>,
                nn::skip<nn::branches<nn::skip<nn::layer_norm>, nn::increasing<any, act::sigmoid>>, nn::dense<any>>,
                nn::branches<nn::slice<2, 2>, nn::dense<1, act::tanh>>>;

tangle some_tangle() {
    tangle net{nn::widths{3, 9, 13, 3, 13, 1}};
    net.parameters() = xt::flatten(test::random_rows(1, net.size(), 5)); // Some of the increasing layer's are negative.
    return net;
}

using others = nn::sequence<nn::slice<1, 2>, nn::dense<4, act::tanh>>;
using gauge = nn::network<double, nn::input<3>, nn::branches<nn::slice<0, 1>, others>, nn::increasing<6, act::tanh>,
                          nn::increasing<1>>;

/// Noisy rows that rise in the first input, but for a dip.
test::problem dipping() {
    test::problem made{test::random_rows(60, 3, 1), test::random_rows(60, 1, 2)};
    for (std::size_t row = 0; row < 60; ++row) {
        const double x = made.x(row, 0);
        made.t(row, 0) = (0.1 * made.t(row, 0)) + x - (0.5 * std::sin(4 * x)) - (0.5 * made.x(row, 1));
    }
    return made;
}

void check_rises(const gauge& net) {
    for (const std::span<const double> weights :
         {net.layer_parameters<1>().weights, net.layer_parameters<2>().weights}) {
        CHECK(*std::min_element(weights.begin(), weights.end()) >= 0);
    }
    double largest_fall = 0;
    for (int k = -100; k < 100; ++k) {
        const auto at = [&](int step) { return net({std::sinh(step / 20.0), 0.3, -0.5})[0]; };
        largest_fall = std::max(largest_fall, at(k) - at(k + 1));
    }
    CHECK(largest_fall < 1e-14);
}

TEST_CASE("branches, slices and layer_norm follow their formulas") {
    const two_heads net{nn::init::uniform{}};
    static_assert(two_heads::depth == 4 && two_heads::outputs() == 3 && two_heads::size() == 20 + 10 + 12 + 6);
    const std::array x{0.3, -0.8, 0.5};
    const auto dense = [](auto layer, const auto& in, std::size_t j) {
        double sum = layer.biases[j];
        for (std::size_t i = 0; i < in.size(); ++i) {
            sum += layer.weights[(i * layer.biases.size()) + j] * in[i];
        }
        return sum;
    };
    CHECK(test::flat(net.weights<1>()) == std::vector<double>(5, 1));
    std::array<double, 5> h{};
    double mean = 0;
    double square = 0;
    for (std::size_t j = 0; j < 5; ++j) {
        h[j] = std::sin(dense(net.layer_parameters<0>(), x, j));
        mean += h[j] / 5;
        square += h[j] * h[j] / 5;
    }
    for (double& each : h) {
        each = (each - mean) / std::sqrt(square - (mean * mean) + 1e-5);
    }
    const std::vector expected{std::tanh(dense(net.layer_parameters<2>(), h, 0)),
                               std::tanh(dense(net.layer_parameters<2>(), h, 1)),
                               dense(net.layer_parameters<3>(), h, 0)};
    CHECK(test::gap(test::flat(net(x)), expected) < 1e-13);
    CHECK(test::gap(test::flat(net.predict(test::rows{{0.3, -0.8, 0.5}})), expected) < 1e-13);
    CHECK(test::gap(test::flat(xt::adapt(nn::freeze(net)(x))), expected) < 1e-13);

    using picks = nn::frozen<double, nn::input<3>,
                             nn::branches<nn::slice<2, 1>, nn::sequence<nn::slice<0, 2>, nn::increasing<1>>>>;
    static_assert(picks{{-2, 3, 10}}({1, 2, 4}) == std::array<double, 2>{4, 18});
}

TEST_CASE("every derivative of a composition matches central differences") {
    const tangle net = some_tangle();
    test::check_derivatives(net);
    test::check_derivatives(two_heads{});

    const test::rows x = test::random_rows(70, 3, 1);
    const test::rows dy = test::random_rows(70, 3, 2);
    CHECK(net.predict(x)(69, 2) == near(net({x(69, 0), x(69, 1), x(69, 2)})[2], 1e-13));
    nn::objective f{net, x, dy};
    CHECK(nn::check_gradient(f, {net.data(), net.size()}).error < 1e-7);

    nn::batch_pass pass{net, 70};
    pass.forward(net, x);
    pass.backward(net, dy);
    const auto expected =
        net.vector_jacobian_product({x(69, 0), x(69, 1), x(69, 2)}, {dy(69, 0), dy(69, 1), dy(69, 2)});
    const double* const last = pass.input_gradient()[69];
    CHECK(test::gap({last, last + 3}, test::flat(expected.inputs)) < 1e-13);
}

TEST_CASE("a held layer in a branch changes no other layer's gradient") {
    const tangle net = some_tangle();
    const std::span w{net.data(), net.size()};
    const test::rows x = test::random_rows(9, 3, 1);
    std::vector<double> all(net.size());
    nn::objective{net, x, x}.gradient(w, all);
    nn::objective f{net, x, x};
    f.go_on_from(w, std::vector<std::size_t>{0, 2}, false);
    std::vector<double> some(net.size());
    f.gradient(w, some);
    for (const auto held : {net.layer_parameters<0>().all, net.layer_parameters<2>().all}) {
        std::fill_n(all.begin() + (held.data() - net.data()), held.size(), 0);
    }
    CHECK(some == all);
}

TEST_CASE("dynamic widths that do not fit a composition are refused") {
    CHECK_REFUSED((tangle{nn::widths{2, 9, 12, 3, 12, 1}}),
                  "a slice takes 2 values from number 1, but there are only 2");
    CHECK_REFUSED((tangle{nn::widths{3, 9, 12, 3, 13, 1}}), "width 2 must be that of its layer's inputs, 13");
    CHECK_REFUSED((tangle{nn::widths{3, 9, 13, 3, 12, 1}}), "must be equal, but they are 13 and 12");
    CHECK(tangle{nn::unloaded{}}.widths() == nn::widths{3, 1, 5, 1, 5, 1});
}

TEST_CASE("a sequence is the flat list, and a composition prints as it nests") {
    using nested = nn::network<double, nn::input<1>, nn::sequence<nn::sequence<nn::dense<5, act::tanh>>, nn::dense<1>>>;
    static_assert(nested::architecture::is_chain);
    CHECK(test::flat(test::curve<double>{nested{}}) == test::flat(test::curve<double>{}));
    std::ostringstream out;
    out << gauge{} << '\n' << two_heads{};
    CHECK(out.str() ==
          "input 3 -> branches[slice of 1 from 0 | slice of 2 from 1 -> dense 4 tanh] -> increasing 6 tanh "
          "-> increasing 1 linear (55 parameters)\n"
          "input 3 -> dense 5 sine -> layer_norm 5 -> branches[dense 2 tanh | dense 1 linear] (48 "
          "parameters)");
}

TEST_CASE("a chain of networks applies one after another") {
    const test::any_shallow<double> first{nn::widths{3, 4, 2}};
    const test::plane second{nn::seed{2}};
    const test::line third{nn::seed{3}};
    CHECK(nn::chain(first, second, third)({1, 2, 3})[0] == near(third(second(first({1, 2, 3})))[0], 1e-14));
    CHECK_REFUSED(nn::chain(first, third), "the first network has 2 outputs, but the second has 1 inputs");
}

TEST_CASE("a type proves a direction only where every path keeps it") {
    static_assert(nn::increases_with<gauge, 0> && !nn::increases_with<gauge, 1> && !nn::increases_with<gauge, 3>);
    static_assert(!nn::increases_with<test::line, 0> && !nn::increases_with<tangle, 0>);
    const auto proves = []<std::size_t Input, class... Blocks>(nn::detail::fixed<Input>, Blocks...) {
        return nn::increases_with<nn::network<float, nn::input<2>, Blocks...>, Input>;
    };
    constexpr nn::detail::fixed<0> first;
    constexpr nn::detail::fixed<1> second;
    CHECK(proves(second, nn::skip<nn::increasing<2, act::gain<act::relu, 2.0>>>{}));
    CHECK(!proves(first, nn::increasing<2, act::gelu>{}));
    CHECK(!proves(first, nn::increasing<2, act::leaky<-0.1>>{}));
    CHECK(!proves(first, nn::increasing<2>{}, nn::layer_norm{}));
    CHECK(!proves(first, nn::skip<nn::dense<2>>{}, nn::increasing<1>{}));
    CHECK(!proves(first, nn::slice<1, 1>{}, nn::increasing<1>{}));
    using either = nn::branches<nn::dense<2>, nn::increasing<2>>;
    CHECK(proves(first, either{}, nn::slice<2, 2>{}));
    CHECK(!proves(first, either{}, nn::slice<1, 2>{}));
    CHECK(!proves(first, nn::branches<nn::dense<any>, nn::increasing<2>>{}, nn::slice<2, 2>{}));
    CHECK(!proves(first, nn::branches<nn::increasing<any>, nn::dense<2>>{}, nn::slice<0, 1>{}));
    using heads = nn::frozen<float, nn::input<2>, either>;
    static_assert(!nn::increases_with<heads, 0> && !nn::increases_with<heads, 0, 1> && nn::increases_with<heads, 0, 2>);
}

TEST_CASE("increasing layers keep their direction under every kind of trainer") {
    const auto [x, t] = dipping();
    const auto trained = [&x = x, &t = t](const auto& trainer) {
        gauge net;
        CHECK(nn::train(net, x, t, trainer).loss < 0.02);
        check_rises(net);
    };
    trained(nn::levenberg_marquardt{});
    trained(nn::lbfgs{});
    trained(nn::adam{.batch = 8});
    trained(nn::adam{.batch = 1});

    nn::learner learner{gauge{}, nn::adam{.rate = 0.05}};
    for (std::size_t k = 0; k < 600; ++k) {
        learner.update({x(k % 60, 0), x(k % 60, 1), x(k % 60, 2)}, -x(k % 60, 0));
    }
    check_rises(learner.net());

    gauge net;
    nn::optimiser{net, nn::backprop{.rate = 1}}.step(net, std::vector<double>(net.size(), 3));
    check_rises(net);
}

TEST_CASE("sine units start within Sitzmann's bounds") {
    using net_t = nn::network<double, nn::input<2>, nn::dense<50, act::sine>, nn::dense<50, act::sine>, nn::dense<50>>;
    const auto largest = [](auto layer) {
        return std::abs(*std::max_element(layer.weights.begin(), layer.weights.end(),
                                          [](double a, double b) { return std::abs(a) < std::abs(b); }));
    };
    const net_t paper{nn::init::siren{}};
    CHECK(largest(paper.layer_parameters<0>()) == near(15, 0.05));
    CHECK(largest(paper.layer_parameters<1>()) == near(std::sqrt(6.0 / 50), 0.01));
    CHECK(largest(paper.layer_parameters<2>()) == near(std::sqrt(6.0 / 50) / 30, 0.01));
    const net_t usual;
    CHECK(largest(usual.layer_parameters<0>()) == near(std::sqrt(3.0), 0.05));
    CHECK(largest(usual.layer_parameters<1>()) == near(std::sqrt(6.0 / 50), 0.01));
}

} // namespace composition
