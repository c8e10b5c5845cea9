#include "../support.hpp"

#include <array>
#include <thread>

TEST_CASE("the generator is SplitMix64") {
    nn::generator random{1234567}; // The published values of Vigna's reference program.
    CHECK(random.bits() == 6457827717110365317U);
    CHECK(random.bits() == 3203168211198807973U);
    CHECK(random.bits() == 9817491932198370423U);
}

TEST_CASE("a network's weights are the generator's numbers, whatever the standard library") {
    const test::line net{nn::init::uniform{0, 1}, nn::seed{1234567}};
    CHECK(net.data()[0] == static_cast<double>(6457827717110365317U >> 11U) * 0x1p-53);
    CHECK(net.data()[1] == static_cast<double>(3203168211198807973U >> 11U) * 0x1p-53);
}

TEST_CASE("equal seeds give equal networks, from any thread") {
    const std::array<nn::seed, 3> seeds{7, 8, 7};
    std::array<std::vector<double>, 3> drawn;
    std::vector<std::thread> threads;
    threads.reserve(seeds.size());
    for (std::size_t k = 0; k < seeds.size(); ++k) {
        threads.emplace_back([&, k] { drawn.at(k) = test::flat(test::curve<double>{seeds.at(k)}); });
    }
    for (auto& thread : threads) {
        thread.join();
    }
    CHECK(drawn[0] == drawn[2]);
    CHECK(drawn[0] != drawn[1]);
    CHECK(drawn[0] == test::flat(test::curve<double>{nn::seed{7}}));
}

TEST_CASE("normal numbers have a mean of 0 and a variance of 1") {
    nn::generator random;
    constexpr int count = 40000;
    double sum = 0;
    double squares = 0;
    for (int k = 0; k < count; ++k) {
        const double x = random.normal();
        sum += x;
        squares += x * x;
    }
    CHECK(std::abs(sum / count) < 0.02);
    CHECK(std::abs((squares / count) - 1) < 0.03);
}
