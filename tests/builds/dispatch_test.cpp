// Built with no -march. EXPECTED_ISA names the instruction set that it should find itself on.

#include <neurite/network/network.hpp>
#include <neurite/tensor/tensor.hpp>
#include <neurite/train/learner.hpp>
#include <neurite/train/objective.hpp>
#include <neurite/train/trainers/backprop.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

namespace nn = neurite;

namespace {

std::size_t widest_seen = 0;

/// Never inlined, so that vectors pass between code for two instruction sets.
struct distant_softsign {
    template <nn::pack V>
    [[gnu::noinline]] static V value(V x) {
        widest_seen = sizeof(V) > widest_seen ? sizeof(V) : widest_seen;
        const V zero = nn::math::splat<V>(0);
        return x / nn::math::fma<V>(x, nn::math::select<V>(x < zero, V(-1), V(1)), V(1));
    }
    template <nn::pack V>
    [[gnu::noinline]] static V slope(V /*x*/, V y) {
        const V rest = nn::math::splat<V>(1) - nn::math::abs(y);
        return rest * rest;
    }
};

std::size_t widest_in_loss = 0;

/// ½ (y - t)².
struct distant_loss {
    template <nn::pack V>
    [[gnu::noinline]] static V evaluate(nn::values<V> y, nn::values<V> t, nn::results<V> dy) {
        widest_in_loss = sizeof(V) > widest_in_loss ? sizeof(V) : widest_in_loss;
        dy.set(0, y[0] - t[0]);
        return nn::math::splat<V>(0.5) * dy[0] * dy[0];
    }
    static double scale(std::size_t /*outputs*/) { return 1; }
};

/// As if there were a second process, with no rows, that lacks both AVX2 and AVX-512.
struct beside_sse2 : nn::serial {
    static void sum(std::span<double> numbers) {
        if (numbers.size() == 2) {
            numbers[0] += 1;
            numbers[1] += 1;
        }
    }
};

constexpr std::size_t units = 32;
using net_t = nn::network<double, nn::input<1>, nn::dense<units, distant_softsign>, nn::dense<1>>;

std::string expected_set() {
    const char* const name = std::getenv("EXPECTED_ISA");
    REQUIRE(name != nullptr);
    return name;
}

std::size_t expected_bytes() { return expected_set() == "sse2" ? 16 : (expected_set() == "avx2" ? 32 : 64); }

/// With all weights 0.5 and no biases.
net_t even_network() {
    net_t net{nn::init::zeros{}};
    std::ranges::fill(net.layer_parameters<0>().weights, 0.5);
    std::ranges::fill(net.layer_parameters<1>().weights, 0.5);
    return net;
}

} // namespace

TEST_CASE("the expected instruction set is chosen") { CHECK(nn::instruction_set() == expected_set()); }

TEST_CASE("a user's activation predicts on the chosen vectors") {
    widest_seen = 0;
    const auto y = even_network().predict(nn::matrix<double>{{2}, {-6}});
    CHECK(y(0, 0) == doctest::Approx(units * 0.5 * 0.5));
    CHECK(y(1, 0) == doctest::Approx(units * 0.5 * -0.75));
    CHECK(widest_seen == expected_bytes());
}

// At x = 2 each unit gives 0.5 with a slope of 0.25, and the output is 8, or 1 too much.
constexpr double first_weights_gradient = 1 * 0.5 * 0.25 * 2;

TEST_CASE("a user's activation and loss give the gradient on the chosen vectors") {
    widest_seen = 0;
    const net_t net = even_network();
    nn::objective f{net, nn::matrix<double>{{2}}, nn::matrix<double>{{7}}, distant_loss{}};
    std::vector<double> g(net.size());
    CHECK(f.gradient({net.data(), net.size()}, g) == doctest::Approx(0.5));
    CHECK(g[units - 1] == doctest::Approx(first_weights_gradient));
    CHECK(widest_seen == expected_bytes());
    CHECK(widest_in_loss == expected_bytes());
}

TEST_CASE("a learner steps on the chosen vectors") {
    widest_seen = 0;
    net_t net = even_network();
    nn::learner{net, nn::backprop{.rate = 0.1}}.update({2}, 7);
    CHECK(net.data()[units - 1] == doctest::Approx(0.5 - (0.1 * first_weights_gradient)));
    CHECK(widest_seen == expected_bytes());
}

// This comes last, since what it settles lasts for the process.
TEST_CASE("processes that train together settle on the narrowest of their instruction sets") {
    const nn::matrix<double> x{{2}};
    const nn::objective f{even_network(), x, x, distant_loss{}, beside_sse2{}};
    CHECK(nn::instruction_set() == std::string{"sse2"});
}
