#include "../support.hpp"

#include <cfenv>

using test::flat;

TEST_CASE("a learner makes the LMS step, and returns what it predicted beforehand") {
    test::plane net{nn::init::zeros{}};
    nn::learner filter{net, nn::lms{.rate = 0.25}};
    CHECK(filter.update({1, 2}, 4)[0] == 0);
    CHECK(flat(net) == std::vector<double>{1, 2, 1});
    CHECK(filter.update(std::vector<double>{1, 0}, {6})[0] == 2);
    CHECK(flat(net) == std::vector<double>{2, 2, 2});
    CHECK(filter.updates() == 2);
}

TEST_CASE("with no rate, a learner is normalised LMS and follows a plant at any scale") {
    for (const double size : {1.0, 1e4}) {
        test::plane net{nn::init::zeros{}};
        nn::learner filter{net, nn::lms{}};
        nn::generator random;
        for (int k = 0; k < 2000; ++k) {
            const double a = size * random.normal();
            const double b = size * random.normal();
            filter.update({a, b}, (2 * a) - (3 * b));
        }
        CHECK(test::gap(flat(net.weights<0>()), {2, -3}) < 1e-6);
    }
}

TEST_CASE("a learner finds a rate for backprop") {
    const auto [x, t] = test::sine();
    test::curve<double> net;
    nn::learner online{net, nn::backprop{}};
    nn::generator random;
    for (int k = 0; k < 40000; ++k) {
        const std::size_t row = random.below(41);
        online.update({x(row, 0)}, t(row, 0));
    }
    CHECK(nn::rmse(net.predict(x), t) < 0.05);
}

TEST_CASE("a bad sample teaches nothing") {
    test::plane net;
    const auto before = flat(net);
    nn::learner filter{net, nn::lms{.rate = 0.1}};
    CHECK_REFUSED(filter.update({1, test::nan}, 1), "the sample holds a NaN");
    CHECK_REFUSED(filter.update({1, 2}, test::infinity), "the target holds a NaN or an infinity");
    CHECK_REFUSED(filter.update(std::vector<double>{1}, 1), "must have 2 values");
    CHECK_REFUSED((nn::learner{net, nn::lms{.batch = 4}}), "its batch must be 1");
    CHECK(flat(net) == before);
}

TEST_CASE("a learner that diverges says so, and leaves finite weights") {
    test::plane net;
    nn::learner filter{net, nn::lms{.rate = 1}};
    const auto run = [&] {
        for (int k = 0; k < 1000; ++k) {
            filter.update({10, 10}, 1);
        }
    };
    CHECK_REFUSED(run(), "diverged");
    CHECK(nn::detail::first_non_finite(net.data(), net.size()) == net.size());
}

TEST_CASE("momentum with no gradient falls to exactly zero, and the floating-point mode is left alone") {
    nn::detail::rule_state_of<float, nn::backprop<>> rule{nn::backprop{.momentum = 0.9}.rule<float>(), 1};
    float w = 0;
    rule.begin(&w, 0.1F)(0, 1.0F, true);
    for (int step = 0; step < 2000; ++step) {
        rule.begin(&w, 0.1F)(0, 0.0F, true);
        REQUIRE(std::fpclassify(rule.averages()[0]) != FP_SUBNORMAL);
    }
    CHECK(rule.averages()[0] == 0);
    CHECK(w == test::near(-1, 1e-5));
    const volatile float least = std::numeric_limits<float>::min();
    CHECK(std::fpclassify(least / 2) == FP_SUBNORMAL);
}

TEST_CASE_TEMPLATE("one huge sample is refused, and learning goes on as if it had not come", T, float, double) {
    const auto check = [](const auto& trainer, T huge_input, T huge_target) {
        using net_t = nn::network<T, nn::input<2>, nn::dense<1>>;
        net_t disturbed;
        net_t spared;
        nn::learner first{disturbed, trainer};
        nn::learner second{spared, trainer};
        nn::generator random;
        for (int k = 0; k < 100; ++k) {
            const std::array x{static_cast<T>(random.normal()), static_cast<T>(random.normal())};
            first.update(x, x[0] - x[1]);
            second.update(x, x[0] - x[1]);
            if (k == 50) {
                CHECK_THROWS_AS(first.update({huge_input, 0}, huge_target), nn::error);
            }
        }
        CHECK(first.updates() == 100);
        CHECK(flat(disturbed) == flat(spared));
    };
    check(nn::adam{}, T(1e10), 1);
    check(nn::adam{}, 1, T(1e18));
    check(nn::backprop{.rate = 0.01}, T(1e8), 1);
    check(nn::backprop{}, 1, T(1e15));
}

TEST_CASE("a learner follows data that turn huge and stay so") {
    test::plane net;
    nn::learner online{net, nn::lms{.rate = 0.1}};
    int refused = 0;
    for (int k = 0; k < 400; ++k) {
        try {
            online.update({0, 0}, k < 50 ? 1 : 1e12);
        } catch (const nn::error&) {
            ++refused;
        }
    }
    CHECK(refused == 16);
    CHECK(net({0, 0})[0] == test::near(1e12));
}

TEST_CASE("a learner that refers to a network cannot be parted from it") {
    struct filter {
        test::plane net;
        nn::learner<test::plane, nn::lms<>> online{net, {}};
    };
    static_assert(!std::is_copy_constructible_v<filter> && !std::is_move_constructible_v<filter>);
    static_assert(!std::is_copy_assignable_v<filter> && !std::is_move_assignable_v<filter>);
    filter made;
    CHECK(&made.online.net() == &made.net);
}

TEST_CASE("a learner that owns its network is a plain value") {
    nn::learner first{test::plane{nn::init::zeros{}}, nn::backprop{.rate = 0.25, .momentum = 0.5}};
    first.update({1, 2}, 4);
    nn::owning_learner<test::plane, nn::backprop<>> second = first;
    second.update({0, 0}, 1); // There is no error, so only the momentum that was copied moves the weights.
    CHECK(flat(first.net()) == std::vector<double>{1, 2, 1});
    CHECK(flat(second.net()) == std::vector<double>{1.5, 3, 1.5});
    first = second;
    static_assert(alignof(nn::detail::storage<float, 16>) == nn::detail::alignment); // Or vectors straddle cache lines.
    CHECK(first.updates() == 2);

    nn::learner on_heap{test::any_shallow<double>{nn::widths{1, 2, 1}}, nn::backprop{}};
    auto elsewhere = std::move(on_heap);
    CHECK(elsewhere.update({1}, 1).size() == 1);
    CHECK_REFUSED(on_heap.update({1}, 1), "moved from"); // NOLINT(bugprone-use-after-move)
}
