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
