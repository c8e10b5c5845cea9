#include "../support.hpp"
#include "dual.hpp"

#include <neurite/infer.hpp>

#include <array>

#if defined(__GLIBCXX__) && !defined(__clang__)
#include <experimental/simd>
#endif

namespace {

constexpr nn::frozen<float, nn::input<1>, nn::dense<2, act::tanh>, nn::dense<1>> two_units{
    {1, -2, 0, 0.5F, 3, 1, 0.25F}};
static_assert(two_units({0.5F})[0] > 1);

double two_units_by_hand(double x) { return (3 * std::tanh(x)) + std::tanh(0.5 - (2 * x)) + 0.25; }

constexpr std::array probes{-800.0, -30.0, -3.1, -0.9, -1e-9, 0.0, 0.3, 1.7, 2.9, 45.0, 1e300};

} // namespace

TEST_CASE("a frozen network takes a list, an array or a span") {
    const std::array<double, 1> x{-0.25};
    CHECK(two_units({0.5F})[0] == test::near(two_units_by_hand(0.5), 1e-6));
    CHECK(two_units(x)[0] == test::near(two_units_by_hand(-0.25), 1e-6));
    CHECK(two_units(std::span{x}) == two_units({-0.25}));
    CHECK(two_units.parameters()[1] == -2);
}

TEST_CASE_TEMPLATE("each activation is the same in a constant expression", A, act::step, act::sign, act::saturating,
                   act::tanh, act::sigmoid, act::gain<act::sigmoid, 5.0>, act::relu, act::silu, act::softplus, act::elu,
                   act::leaky_relu, act::gelu) {
    constexpr auto folded = [] {
        const nn::frozen<double, nn::input<1>, nn::dense<1, A, nn::no_bias>> unit{{1}};
        auto all = probes;
        for (double& x : all) {
            x = unit({x})[0];
        }
        return all;
    }();
    for (std::size_t k = 0; k < probes.size(); ++k) {
        CAPTURE(probes[k]);
        CHECK(folded[k] == test::near(A::value(probes[k]), 1e-12).scale(1e-300));
    }
}

TEST_CASE("radial units and skips are the same in a constant expression") {
    constexpr nn::frozen<double, nn::input<1>, nn::skip<nn::rbf<2>, nn::dense<1, act::gaussian>>> f{
        {0, 1, 1, 2, 1, -1, 0.5}};
    constexpr double folded = f({0.25})[0];
    const double sum = std::exp2(-0.0625) - std::exp2(-2.25) + 0.5;
    CHECK(folded == test::near(0.25 + std::exp(-sum * sum), 1e-14));
    CHECK(f({0.25})[0] == test::near(folded, 1e-14));
    CHECK(f({test::dual{0.25, 1}})[0].slope == test::near((f({0.250001})[0] - f({0.249999})[0]) / 2e-6, 1e-8));

    constexpr double root = nn::detail::laplacian::value(2.0);
    CHECK(root == test::near(std::exp(-std::sqrt(2.000001)), 1e-14));
}

TEST_CASE("freezing keeps every bit of a prediction") {
    const test::curve<float> net{nn::seed{3}};
    const auto f = nn::freeze(net);
    for (const float x : {-1.0F, 0.1F, 2.5F}) {
        CHECK(f({x})[0] == net({x})[0]);
    }
}

TEST_CASE("a frozen network computes in dual numbers, in its inputs or in its parameters") {
    const test::curve<double> net;
    const auto f = nn::freeze(net);
    CHECK(f({test::dual{0.3, 1}})[0].slope == test::near(net.jacobian({0.3})(0, 0), 1e-14));

    const nn::frozen<test::dual, nn::input<1>, nn::dense<1, act::tanh>> unit{{test::dual{2, 1}, test::dual{0}}};
    CHECK(unit(std::array{0.5})[0].slope == test::near(0.5 / std::pow(std::cosh(1.0), 2), 1e-14));
}

#ifdef __cpp_lib_experimental_parallel_simd
TEST_CASE("a frozen network computes a sample in each lane of a std::experimental::simd") {
    using lanes = std::experimental::native_simd<float>;
    const lanes x{[](auto k) { return (static_cast<float>(k) / 2) - 1; }};
    const nn::network<float, nn::input<1>, nn::dense<2, act::gelu>, nn::skip<nn::dense<2, act::elu>, nn::rbf<2>>,
                      nn::dense<1, act::softplus>>
        net;
    const auto y = nn::freeze(net)({x});
    const nn::frozen<lanes, nn::input<1>, nn::dense<2, act::tanh>, nn::dense<1>> wide{two_units.parameters()};
    for (std::size_t k = 0; k < lanes::size(); ++k) {
        CHECK(y[0][k] == test::near(net({x[k]})[0], 1e-5));
        CHECK(float{wide({x})[0][k]} == test::near(two_units_by_hand(x[k]), 1e-5));
    }
}
#endif
