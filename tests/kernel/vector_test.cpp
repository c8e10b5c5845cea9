#include "../support.hpp"

#include <neurite/kernel/distance.hpp>
#include <neurite/kernel/vector.hpp>

namespace {

/// Enough elements for two of the widest packs, and then one of each narrower kind.
constexpr std::size_t ragged = 47;

template <nn::machine_float T>
std::vector<T> random_vector(std::size_t size, nn::seed start) {
    std::vector<T> made;
    for (const double each : test::flat(test::random_rows(size, 1, start))) {
        made.push_back(static_cast<T>(each));
    }
    return made;
}

} // namespace

TEST_CASE_TEMPLATE("dot and combine follow their formulas", T, float, double) {
    const auto a = random_vector<T>(ragged, 1);
    const auto b = random_vector<T>(ragged, 2);
    std::vector<T> mixed(ragged);
    nn::kernel::combine(mixed, 2, a, -3, b);
    double product = 0;
    for (std::size_t k = 0; k < ragged; ++k) {
        product += double{a[k]} * double{b[k]};
        CHECK(mixed[k] == test::near((2.0 * a[k]) - (3.0 * b[k]), 1e-6));
    }
    CHECK(nn::kernel::dot(a, b) == test::near(product, 1e-14));
}

TEST_CASE_TEMPLATE("the kernels on many points follow their formulas", T, float, double) {
    constexpr std::size_t inputs = 2;
    const auto points = random_vector<T>(inputs * ragged, 1);
    const auto shares = random_vector<T>(ragged, 2);
    const auto x = random_vector<T>(inputs, 3);
    std::vector<T> squares(ragged);
    nn::kernel::squared_distances(points.data(), ragged, inputs, x.data(), squares.data());
    auto responses = squares;
    nn::kernel::to_responses(responses.data(), ragged, T{-1}, 1.5);
    auto moved = points;
    nn::kernel::move_towards(moved.data(), ragged, inputs, x.data(), T{0.25}, shares.data());

    for (std::size_t j = 0; j < ragged; ++j) {
        const std::array own{points[j], points[ragged + j]};
        const double square = std::pow(own[0] - x[0], 2) + std::pow(own[1] - x[1], 2);
        CHECK(squares[j] == test::near(square, 1e-6));
        CHECK(responses[j] == test::near(std::exp2(-(square + 1) * 2.25), 1e-6));
        CHECK(moved[ragged + j] == test::near(own[1] + (0.25 * shares[j] * (x[1] - own[1])), 1e-6));
        CHECK(nn::kernel::nearest(points.data(), ragged, inputs, own.data()).index == j);
    }
}
