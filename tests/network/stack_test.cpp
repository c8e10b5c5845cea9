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

/// Leaves the gap between a wide RBF network's Jacobian and its central difference.
void* differentiate_a_large_network(void* gap) {
    const nn::network<double, nn::input<784>, nn::rbf<200>, nn::dense<1>> net;
    std::vector<double> x = test::flat(test::random_rows(784, 1, 1));
    const double slope = net.jacobian(x)(0, 5);
    x[5] += 1e-4;
    const double above = net(x)[0];
    x[5] -= 2e-4;
    *static_cast<double*>(gap) = std::abs((slope * 2e-4 / (above - net(x)[0])) - 1);
    return nullptr;
}

double on_a_small_stack(void* (*job)(void*)) {
    pthread_attr_t small{};
    pthread_t thread{};
    double gap = 1;
    REQUIRE(pthread_attr_init(&small) == 0);
    REQUIRE(pthread_attr_setstacksize(&small, std::size_t{512} * 1024) == 0);
    REQUIRE(pthread_create(&thread, &small, job, &gap) == 0);
    REQUIRE(pthread_join(thread, nullptr) == 0);
    pthread_attr_destroy(&small);
    return gap;
}

} // namespace

TEST_CASE("a large network is a local variable on a small stack, and reads misaligned input") {
    CHECK(on_a_small_stack(predict_with_a_large_network) < 1e-12);
}

TEST_CASE("a layer's scratch of more than a megabyte stays off a small stack") {
    CHECK(on_a_small_stack(differentiate_a_large_network) < 1e-5);
}
