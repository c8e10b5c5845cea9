#include "../support.hpp"

#include <neurite/classic.hpp>

namespace {

test::rows random_signs(std::size_t count, std::size_t units, nn::seed start) {
    auto all = test::random_rows(count, units, start);
    std::ranges::for_each(all, [](double& x) { x = x < 0 ? -1 : 1; });
    return all;
}

/// The share of bits that end wrong, from stored patterns of a Hebbian network of 500 units.
double bits_lost(std::size_t count) {
    double wrong = 0;
    for (std::uint64_t start = 1; start <= 3; ++start) {
        const auto patterns = random_signs(count, 500, start);
        nn::hopfield<float> net{500};
        net.store(patterns, nn::hebbian{});
        for (std::size_t k = 0; k < 10; ++k) {
            const auto state = net.recall(xt::view(patterns, k)).state;
            wrong += std::transform_reduce(state.begin(), state.end(), &patterns(k, 0), 0.0, std::plus<double>{},
                                           std::not_equal_to{});
        }
    }
    return wrong / (30 * 500);
}

} // namespace

TEST_CASE("recall reports a cycle or a fixed point") {
    nn::hopfield<double, 2> net;
    net.store(test::column{1, -1}, nn::hebbian{});
    CHECK(test::flat(net.weights()) == std::vector<double>{0, -1, -1, 0});
    const auto together = net.recall({-1, -1}, nn::synchronous{});
    CHECK((together.end == nn::recall_end::cycle && together.period == 2));
    const auto in_turn = net.recall({-1, -1});
    CHECK(in_turn.end == nn::recall_end::fixed_point);
    CHECK(test::flat(in_turn.state) == std::vector<double>{1, -1});
    CHECK(in_turn.energies == std::vector<double>{1, -1, -1});
    double firsts = 0;
    for (std::uint64_t start = 0; start < 16; ++start) {
        firsts += net.recall({-1, -1}, nn::asynchronous{true, start}).state(0);
    }
    CHECK(std::abs(firsts) < 16);
    CHECK(net.recall({-1, -1}, {}, {.sweeps = 1}).end == nn::recall_end::sweeps);
    CHECK(net.recall({-1, -1}, {}, {.callback = [](const nn::progress&) { return false; }}).end ==
          nn::recall_end::callback);
    CHECK_REFUSED(net.recall({0, 1}), "+1 and -1");
    CHECK_REFUSED(net.store(test::rows{{1, 1, 1}}), "2 columns");
}

TEST_CASE("a unit with no field keeps its state, and weight (i, j) leads from j to i") {
    nn::hopfield<> net{2};
    CHECK(test::flat(net.recall({-1, 1}).state) == std::vector<double>{-1, 1});
    net.weights() = {{0, 1}, {0, 0}};
    CHECK(test::flat(net.recall({-1, 1}).state) == std::vector<double>{1, 1});
    net.thresholds() = {2, 0};
    CHECK(test::flat(net.recall({1, 1}).state) == std::vector<double>{-1, 1});
    CHECK(net.energy({1, 1}) == test::near(1.5));
}

TEST_CASE("Hebbian recall collapses near 0.138 patterns a unit") {
    CHECK(bits_lost(50) < 0.004);
    CHECK(std::abs(std::log(bits_lost(69) / 0.02)) < std::log(4));
    CHECK(bits_lost(100) > 0.1);
}

TEST_CASE("projection holds what Hebb's rule cannot") {
    const auto patterns = random_signs(30, 60, 1);
    nn::hopfield<> net{60};
    net.store(patterns);
    for (std::size_t k = 0; k < 30; ++k) {
        CHECK(net.recall(xt::view(patterns, k)).sweeps == 1);
    }
}

TEST_CASE("on random symmetric networks the energy never rises") {
    for (std::uint64_t start = 1; start <= 20; ++start) {
        test::rows w = test::random_rows(17, 17, start);
        for (std::size_t k = 0; k < w.size(); ++k) {
            w(k / 17, k % 17) = k % 18 == 0 ? 0 : w(k % 17, k / 17);
        }
        nn::hopfield<> net{17};
        net.weights() = w;
        net.thresholds() = test::random_rows(17, 1, start + 50);
        const auto found =
            net.recall(test::flat(random_signs(1, 17, start)), nn::asynchronous{.shuffle = start % 2 == 0});
        CHECK(found.end == nn::recall_end::fixed_point);
        CHECK(std::ranges::is_sorted(found.energies, std::greater{}));

        nn::continuous_hopfield<double, nn::dynamic, act::gain<act::sigmoid, 4.0>> smooth{17};
        smooth.weights() = w;
        smooth.biases() = net.thresholds();
        double before = test::infinity;
        for (const std::size_t steps : {0U, 1U, 2U, 5U, 20U, 5000U}) { // The energy is worked out afresh at each.
            const auto rest = smooth.settle({.epochs = steps});
            CHECK(smooth.energy(rest.potentials) <= std::exchange(before, smooth.energy(rest.potentials)));
            CHECK((steps < 5000 || rest.report.reason == nn::stop::converged));
        }
    }
}

TEST_CASE("a continuous network rests where u = τ (W v + I), at the energy of the formula") {
    nn::continuous_hopfield<> net{2, 2};
    net.weights() = {{0, 1}, {1, 0}};
    const auto rest = net.settle(std::array{0.1, 0.2});
    const double v = 0.95750402407727; // v = tanh 2v
    CHECK(test::gap(test::flat(rest.outputs), {v, v}) < 1e-7);
    CHECK(rest.report.loss == test::near(-(v * v) + (v * std::atanh(v)) + (std::log(1 - (v * v)) / 2)));
    net.weights() = {{0, 1}, {2, 0}};
    CHECK_REFUSED(net.settle(), "symmetric");
}

TEST_CASE("a continuous network finds the assignment that brute force does") {
    constexpr std::size_t n = 4;
    int best_found = 0;
    for (std::uint64_t start = 1; start <= 10; ++start) {
        const test::rows cost = (test::random_rows(n, n, start) + 1) / 2;
        nn::continuous_hopfield<double, n * n, act::gain<act::sigmoid, 1000.0>> net;
        for (std::size_t a = 0; a < n * n; ++a) {
            for (std::size_t b = 0; b < n * n; ++b) {
                net.weights()(a, b) = -(a / n == b / n ? 1.0 : 0.0) - (a % n == b % n ? 1.0 : 0.0);
            }
            net.biases()(a) = 2 - (0.3 * cost.data()[a]);
        }
        const auto v = net.settle().outputs;
        auto order = nn::detail::indices(n);
        const auto total = [&] {
            return cost(0, order[0]) + cost(1, order[1]) + cost(2, order[2]) + cost(3, order[3]);
        };
        auto best = std::pair{total(), order};
        while (std::ranges::next_permutation(order).found) {
            best = std::min(best, std::pair{total(), order});
        }
        best_found +=
            std::ranges::all_of(order, [&](std::size_t row) { return v((row * n) + best.second[row]) > 0.5; }) ? 1 : 0;
    }
    CHECK(best_found >= 9);
}
