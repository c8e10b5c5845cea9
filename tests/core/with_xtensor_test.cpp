#include "shared_network.hpp"

// clang-format off: core.hpp has been included, and used, before this.
#include <neurite/neurite.hpp>
// clang-format on

#include <doctest/doctest.h>

TEST_CASE("files with and without xtensor share a network and its options") {
    const neurite::matrix<float> x{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
    const xt::xtensor<float, 1> t{0, 1, 1, 0};
    test::shared_network net;
    const auto done = test::train_without_xtensor(net, {.goal = 1e-6, .validation = {x, t}});
    CHECK(done.validation_loss.value_or(1) < 1e-6);

    const auto y = net({0, 1});
    static_assert(neurite::tensor<decltype(y)> && neurite::tensor<decltype(net.predict(x))>);
    CHECK(y(0) == doctest::Approx(1).epsilon(0.002));
    CHECK(y(0) == test::predict_without_xtensor(net, 0, 1));
    CHECK(y(0) == test::first_output(net));
}
