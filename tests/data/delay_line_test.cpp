#include "../support.hpp"

TEST_CASE("a delay line holds the newest value first") {
    nn::delay_line<double, 2> line;
    test::plane net{nn::init::zeros{}};
    net.weights<0>() = {{1, 10}};
    line.push(1);
    CHECK(!line.full());
    CHECK(net(line)[0] == 1);
    for (int value = 2; value < 6; ++value) {
        line.push(value);
        CHECK(line.full());
        CHECK(net(line)[0] == value + (10 * (value - 1)));
    }
    CHECK_REFUSED(nn::delay_line<double>{0}, "taps");
}

TEST_CASE("a series turns into rows of its past") {
    const auto [x, t] = nn::lagged(test::down({1, 2, 3, 4, 5}), 2, 2);
    CHECK(x == test::rows{{2, 1}, {3, 2}});
    CHECK(t == test::down({4, 5}));
    CHECK(nn::lagged(test::rows{{1, -1}, {2, -2}, {3, -3}}, 2).inputs == test::rows{{2, -2, 1, -1}});
    CHECK_REFUSED(nn::lagged(test::down({1, 2}), 2), "too short");
}

TEST_CASE("a forecast feeds its predictions back") {
    const test::rows fibonacci = test::down({1, 1, 2, 3, 5, 8});
    const auto [x, t] = nn::lagged(fibonacci, 2);
    test::plane net;
    nn::least_squares(net, x, t);
    CHECK(test::gap(test::flat(nn::forecast(net, fibonacci, 3)), {13, 21, 34}) < 1e-9);
    CHECK_REFUSED(nn::forecast(net, test::down({1}), 3), "starts from 2");
    CHECK_REFUSED(nn::forecast(net, test::down({1, test::nan}), 3), "NaN");

    nn::network<double, nn::input<4>, nn::dense<2>> swap_older{nn::init::zeros{}};
    swap_older.weights<0>() = {{0, 0, 0, 1}, {0, 0, 1, 0}};
    CHECK(nn::forecast(swap_older, test::rows{{1, 2}, {3, 4}}, 3) == test::rows{{2, 1}, {4, 3}, {1, 2}});
}

TEST_CASE("product terms come by degree, and let one linear unit solve XOR") {
    const test::rows primes{{2, 3, 5}};
    CHECK(nn::with_products(primes, {.degree = 9}) == test::rows{{2, 3, 5, 6, 10, 15, 30}});
    CHECK(nn::with_products(primes, {.powers = true}) == test::rows{{2, 3, 5, 4, 6, 10, 9, 15, 25}});
    CHECK_REFUSED(nn::with_products(primes, {.degree = 1000, .powers = true}), "lower the degree");

    const auto [x, t] = test::exclusive_or();
    nn::network<double, nn::input<3>, nn::dense<1>> net;
    nn::least_squares(net, nn::with_products(x), t);
    CHECK(test::gap(test::flat(net), {1, 1, -2, 0}) < 1e-12);
}
