#include "../support.hpp"
#include "dual.hpp"

namespace {

using test::dual;

template <nn::scalar T>
using mixed = nn::network<T, nn::input<2>, nn::dense<3, act::tanh>, nn::dense<2, act::sigmoid>>;

} // namespace

TEST_CASE("dual numbers find the derivative that the Jacobian does") {
    const mixed<double> plain;
    const mixed<dual> net{plain};
    const auto y = net({dual{0.3}, dual{-0.8, 1}});
    const auto batch = net.predict(nn::matrix<dual>{{dual{0.3}, dual{-0.8, 1}}});
    for (std::size_t k = 0; k < 2; ++k) {
        CHECK(y[k].value == test::near(plain({0.3, -0.8})[k], 1e-14));
        CHECK(y[k].slope == test::near(plain.jacobian({0.3, -0.8})(k, 1), 1e-14));
        CHECK(batch(0, k).slope == test::near(y[k].slope, 1e-14));
    }
}

TEST_CASE("long double trains through the same policies") {
    const auto [x, t] = test::sine();
    test::curve<long double> net;
    CHECK(nn::train(net, x, t, nn::scaled_conjugate_gradient{}, {.goal = 0.002}).reason == nn::stop::goal);
    CHECK(nn::rmse(net.predict(x), t) <= std::sqrt(0.002));
}

TEST_CASE("a sample of dual numbers keeps its derivative through a network of doubles") {
    using number = test::convertible_dual;
    test::curve<double> net{nn::init::zeros{}};
    net.weights<0>() = 2;
    net.weights<1>() = 3;
    const double slope = 5 * 3 * 2 / std::pow(std::cosh(0.5), 2);
    CHECK(net({number{0.25, 1}})[0].slope == test::near(slope, 1e-14));
    CHECK(net(std::vector{number{0.25, 1}})[0].slope == test::near(slope, 1e-14));
    CHECK_REFUSED(net(std::vector<number>(2)), "must have 1 values");
    constexpr auto takes_mixed_list = [](const auto& f) { return requires { f({number{}, 1.0}); }; };
    CHECK(!takes_mixed_list(test::plane{}));
    CHECK(!takes_mixed_list(nn::freeze(test::plane{})));

    const auto scale = nn::scaling::min_max(test::down({0, 8}));
    std::array x{number{2, 1}};
    scale.apply_in_place(x);
    CHECK((x[0].value == -0.5 && x[0].slope == 0.25));
    scale.invert_in_place(x);
    CHECK((x[0].value == 2 && x[0].slope == 1));
}

namespace {

struct sine {
    template <nn::pack V>
    static V value(V x) {
        return 2 * nn::math::each_lane(x, [](auto v) { return std::sin(v); });
    }
};

} // namespace

TEST_CASE("each_lane lets an activation call any function") {
    nn::network<double, nn::input<1>, nn::dense<1, sine>> net{nn::init::zeros{}};
    net.weights<0>() = 1;
    CHECK(test::flat(net.predict(test::down({0.5, 3}))) == std::vector{2 * std::sin(0.5), 2 * std::sin(3.0)});
}
