#include "../../support.hpp"

#include <set>

using test::down;
using test::flat;
using test::gap;

namespace {

template <nn::trainer Trainer>
double bias_after(const test::rows& targets, const Trainer& trainer, const nn::options& limits) {
    test::line net{nn::init::zeros{}};
    nn::train(net, test::rows{targets * 0.0}, targets, trainer, limits);
    return net.data()[1];
}

} // namespace

TEST_CASE("LMS gives MATLAB's documented result on four points") {
    const auto [x, t] = test::four_points();
    test::plane net{nn::init::zeros{}};
    const auto report = nn::train(net, x, t, nn::lms{.rate = 0.04, .batch = 4}, {.goal = 0.1});
    CHECK(report.epochs == 64);
    CHECK(gap(flat(net), {-0.0614818, -0.2193813, 0.5898988}) < 1e-7);
    CHECK(gap(flat(net.predict(x)), {0.0282, 0.9672, 0.2741, 0.4320}) < 1e-4);
}

TEST_CASE("shuffling is heeded, and so is its seed") {
    CHECK(bias_after(down({2, 4}), nn::lms{.rate = 0.5, .shuffle = false}, {.epochs = 1}) == 2.5);
    std::set<double> seen;
    for (unsigned seed = 0; seed < 32; ++seed) {
        seen.insert(bias_after(down({2, 4}), nn::lms{.rate = 0.5}, {.epochs = 1, .seed = seed}));
    }
    CHECK(seen == std::set{2.0, 2.5});
}

TEST_CASE("a short last batch is averaged over its own rows") {
    CHECK(bias_after(down({1, 1, 1, 1, 1}), nn::lms{.rate = 0.5, .batch = 2}, {.epochs = 1}) == 0.875);
}

TEST_CASE("each schedule sets the rate by its formula") {
    const auto left = [](const auto& schedule) {
        return 1 - bias_after(down({1}), nn::lms{.rate = 0.5, .schedule = schedule}, {.epochs = 2});
    };
    CHECK(left(nn::inverse_time{}) == test::near((1 - 0.5) * (1 - 0.25)));
    CHECK(left(nn::decay{0.9}) == test::near((1 - 0.45) * (1 - 0.405)));
    CHECK(left(nn::search_then_converge{2}) == test::near((1 - (0.5 / 1.5)) * (1 - 0.25)));
    CHECK_REFUSED(left(nn::decay{1.5}), "at most 1");
    CHECK_REFUSED(left(nn::search_then_converge{0}), "tau");
}

TEST_CASE("normalised LMS at rate 1 meets a row in one step") {
    test::line net{nn::init::zeros{}};
    nn::train(net, down({3}), down({20}), nn::lms{.rate = 1, .normalised = true}, {.epochs = 1});
    CHECK(gap(flat(net), {6, 2}) < 1e-14);
}

TEST_CASE("with no rate, LMS is stable at any scale and in any batch") {
    for (const double size : {1.0, 1000.0}) {
        for (const std::size_t batch : {std::size_t{1}, std::size_t{8}, nn::all_rows}) {
            const test::rows x = test::random_rows(50, 1, 1) * size;
            test::line net{nn::init::zeros{}};
            const auto report = nn::train(net, x, test::rows{x * 3.0}, nn::lms{.batch = batch}, {.epochs = 200});
            CHECK(report.reason != nn::stop::diverged);
            CHECK(net.data()[0] == test::near(3, 1e-4));
        }
    }
}
