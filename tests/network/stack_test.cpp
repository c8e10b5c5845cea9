#include "../support.hpp"

#include <pthread.h>

namespace {

/// Leaves the gap between one sample's output and a batch's.
void* predict_with_a_large_network(void* gap) {
    const nn::network<double, nn::input<1024>, nn::dense<2048, act::tanh>, nn::dense<1>> net;
    const std::vector<double> numbers = test::flat(test::random_rows(1025, 1, 1));
    const std::span misaligned{numbers.data() + 1, 1024};
    const auto row = xt::adapt(misaligned.data(), 1024, xt::no_ownership{}, std::array<std::size_t, 2>{1, 1024});
    *static_cast<double*>(gap) = std::abs(net(misaligned)[0] - net.predict(row)(0, 0));
    return nullptr;
}

} // namespace

TEST_CASE("a large network is a local variable on a small stack, and reads misaligned input") {
    pthread_attr_t small{};
    pthread_t thread{};
    double gap = 1;
    REQUIRE(pthread_attr_init(&small) == 0);
    REQUIRE(pthread_attr_setstacksize(&small, std::size_t{512} * 1024) == 0);
    REQUIRE(pthread_create(&thread, &small, predict_with_a_large_network, &gap) == 0);
    REQUIRE(pthread_join(thread, nullptr) == 0);
    pthread_attr_destroy(&small);
    CHECK(gap < 1e-12);
}
