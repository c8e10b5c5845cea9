#include "../support.hpp"

#include <neurite/classic.hpp>

namespace {

using any_madaline = nn::madaline<double, 2, nn::dynamic>;

const test::rows corners{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}};

} // namespace

TEST_CASE("rule I moves just enough units, the least sure first") {
    any_madaline net{nn::widths{2, 3, 1}, nn::init::zeros{}};
    net.biases<0>() = {-0.9, -0.2, -0.5};
    nn::train(net, test::rows{{0, 0}}, test::down({1}), nn::madaline_1{.rate = 0.5}, {.epochs = 1});
    CHECK(test::gap(test::flat(net.biases<0>()), {-0.9, 0.4, 0.25}) < 1e-12);
}

TEST_CASE("rule II flips a pair where no single unit will do") {
    any_madaline net{nn::widths{2, 4, 1}, nn::init::zeros{}};
    net.biases<0>() = {-0.9, -0.2, -0.5, -0.8};
    net.weights<1>() = 1;
    nn::train(net, test::rows{{0, 0}}, test::down({1}), nn::madaline_2{.rate = 0.5}, {.epochs = 1});
    CHECK(test::gap(test::flat(net.biases<0>()), {-0.9, 0.4, 0.25, -0.8}) < 1e-12);
    CHECK(test::flat(net.weights<1>()) == std::vector<double>{1, 1, 1, 1});
}

TEST_CASE_TEMPLATE("both rules learn XOR from nearly every start", T, float, double) {
    const test::rows t = test::down({-1, 1, 1, -1});
    const auto solved = [&](const auto& rule) {
        int count = 0;
        for (unsigned seed = 0; seed < 20; ++seed) {
            nn::madaline<T, 2, nn::dynamic> net{nn::widths{2, 3, 1}, nn::seed{seed}};
            const auto report = nn::train(net, corners, t, rule, {.epochs = 200, .seed = seed});
            count += static_cast<int>(report.reason == nn::stop::converged && net.predict(corners) == t);
        }
        return count;
    };
    for (const nn::vote vote : {nn::vote::majority, nn::vote::all, nn::vote::any}) {
        CHECK(solved(nn::madaline_1{.vote = vote}) >= 18);
    }
    CHECK(solved(nn::madaline_2{}) >= 17);
}

TEST_CASE("Madaline refuses targets that it cannot give, and is left alone") {
    any_madaline net{nn::widths{2, 3, 1}};
    const auto before = test::flat(net);
    CHECK_REFUSED(nn::train(net, corners, test::down({0, 1, 1, 0}), nn::madaline_1{}), "give -1 or 1");
    CHECK_REFUSED(nn::train(net, corners, test::down({1, 1, 1, 1}), nn::madaline_2{.rate = -1}), "rate");
    CHECK(test::flat(net) == before);
}

TEST_CASE("the heaviest row takes Madaline's full step, and the others their share") {
    any_madaline net{nn::widths{2, 1, 1}, nn::init::zeros{}};
    net.weights<0>() = {{-10, 0}};
    net.biases<0>() = -1;
    const test::rows x{{0, 0}, {1, 0}}; // Only the first is wrong.
    nn::train(net, x, test::down({1, -1}), nn::madaline_1{.rate = 0.5}, {.epochs = 1, .weights = {3, 4}});
    CHECK(net.biases<0>()(0) == test::near(-0.25));
}
