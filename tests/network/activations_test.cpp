#include "../support.hpp"

using test::flat;
using test::near;

namespace {

template <nn::pack V>
nn::simd::element<V> last_lane(V all) {
    std::array<nn::simd::element<V>, nn::simd::lanes<V>> each{};
    nn::simd::store<V>(each.data(), all);
    return each.back();
}

/// A value and a slope, from a vector's last lane. The scalar form must agree.
template <nn::activation A, nn::machine_float T>
std::array<double, 2> at(T x) {
    using V = nn::simd::widest<T>;
    const V y = A::value(V(x));
    const std::array<double, 2> both{last_lane(y), last_lane(nn::detail::slope_of<A>(V(x), y))};
    if (!std::isnan(x)) {
        CHECK(A::value(x) == near(both[0], 1e-6));
        CHECK(nn::detail::slope_of<A>(x, A::value(x)) == near(both[1], 1e-6));
    }
    return both;
}

template <nn::activation A, nn::machine_float T>
void check_limits(double low, double high) {
    for (const T far : {T{90}, T{1000}, std::numeric_limits<T>::max(), std::numeric_limits<T>::infinity()}) {
        CAPTURE(far);
        CHECK(at<A>(-far)[0] == near(low, 1e-30));
        CHECK(at<A>(far)[0] == near(high, 1e-30));
        CHECK(at<A>(-far)[1] == near(0, 1e-30));
        CHECK(at<A>(far)[1] == near(0, 1e-30));
    }
}

} // namespace

TEST_CASE_TEMPLATE("each activation follows its formula", T, float, double) {
    for (const T x : {T{-2}, T{-0.25}, T{0}, T{0.5}, T{1.5}}) {
        CAPTURE(x);
        const double u = x;
        CHECK(at<act::step>(x)[0] == (u >= 0 ? 1 : 0));
        CHECK(at<act::sign>(x)[0] == (u >= 0 ? 1 : -1));
        CHECK(at<act::saturating>(x)[0] == std::clamp(u, -1.0, 1.0));
        CHECK(at<act::tanh>(x)[0] == near(std::tanh(u), 1e-6));
        CHECK(at<act::sigmoid>(x)[0] == near(1 / (1 + std::exp(-u)), 1e-6));
        CHECK(at<act::gaussian>(x)[0] == near(std::exp(-u * u), 1e-6));
        CHECK(at<act::linear>(x)[0] == u);
        CHECK(at<act::relu>(x)[0] == std::max(u, 0.0));
        CHECK(at<act::gelu>(x)[0] == near(u * (1 + std::erf(u / std::sqrt(2))) / 2, 1e-6));
        CHECK(at<act::silu>(x)[0] == near(u / (1 + std::exp(-u)), 1e-6));
        CHECK(at<act::softplus>(x)[0] == near(std::log(1 + std::exp(u)), 1e-6));
        CHECK(at<act::elu>(x)[0] == near(u > 0 ? u : std::exp(u) - 1, 1e-6));
        CHECK(at<act::exponential_linear<0.5>>(x)[0] == near(u > 0 ? u : (std::exp(u) - 1) / 2, 1e-6));
        CHECK(at<act::leaky_relu>(x)[0] == near(std::max(u, u / 100), 1e-6));
        CHECK(act::leaky_relu::value(u, 0.25) == std::max(u, u / 4));
        CHECK(at<nn::detail::laplacian>(x * x)[0] == near(std::exp(-std::sqrt((u * u) + 1e-6)), 1e-6));
        CHECK(at<act::gain<act::saturating, 3.0>>(x)[0] == std::clamp(3 * u, -1.0, 1.0));
        CHECK(at<act::gain<act::sigmoid, 5.0>>(x)[0] == near(1 / (1 + std::exp(-5 * u)), 1e-6));
        CHECK(at<act::gain<act::gaussian, 0.5>>(x)[0] == near(std::exp(-u * u / 4), 1e-6));
    }
}

TEST_CASE_TEMPLATE("each slope matches central differences", A, act::saturating, act::tanh, act::sigmoid, act::gaussian,
                   act::linear, act::relu, act::gelu, act::silu, act::softplus, act::exponential_linear<0.5>,
                   act::leaky_relu, act::sine, act::gain<act::sigmoid, 5.0>, act::gain<act::gaussian, 0.5>) {
    for (const double x : {-2.0, -0.7, -0.1, 0.3, 1.6}) {
        CHECK(at<A>(x)[1] == test::within((A::value(x + 1e-6) - A::value(x - 1e-6)) / 2e-6, 1e-8));
    }
}

TEST_CASE("the Gaussian's slopes have the right signs") {
    CHECK(at<act::gaussian>(1.0)[1] == near(-0.735759, 1e-6));
    CHECK(at<act::gaussian>(-1.0)[1] == near(0.735759, 1e-6));
}

TEST_CASE_TEMPLATE("bounded functions reach their limits without overflow", T, float, double) {
    check_limits<act::saturating, T>(-1, 1);
    check_limits<act::tanh, T>(-1, 1);
    check_limits<act::sigmoid, T>(0, 1);
    check_limits<act::gaussian, T>(0, 0);
    check_limits<act::gain<act::sigmoid, 5.0>, T>(0, 1);
}

TEST_CASE_TEMPLATE("smooth rectifiers reach their asymptotes without overflow", A, act::gelu, act::silu, act::softplus,
                   act::elu) {
    const auto check = []<class T>(T far) {
        CAPTURE(far);
        CHECK(at<A>(-far)[0] == near(std::same_as<A, act::elu> ? -1 : 0, 1e-30));
        CHECK(at<A>(-far)[1] == near(0, 1e-30));
        CHECK(A::value(far) == far);
        CHECK(at<A>(std::min(far, std::numeric_limits<T>::max()))[1] == 1);
    };
    for (const float far :
         {90.0F, 1000.0F, std::numeric_limits<float>::max(), std::numeric_limits<float>::infinity()}) {
        check(far);
        check(double{far});
    }
}

TEST_CASE_TEMPLATE("a NaN stays a NaN", A, act::step, act::sign, act::saturating, act::tanh, act::sigmoid,
                   act::gaussian, act::relu, act::gelu, act::silu, act::softplus, act::elu, act::leaky_relu) {
    CHECK(std::isnan(at<A>(test::nan)[0]));
    CHECK(std::isnan(at<A>(std::numeric_limits<float>::quiet_NaN())[0]));
    CHECK(std::isnan(A::value(test::nan)));
}

TEST_CASE("a network hands on limits and NaNs, as one sample and as 17") {
    nn::network<float, nn::input<1>, nn::dense<1, act::tanh>> net{nn::init::zeros{}};
    net.weights<0>() = 1;
    auto x = nn::detail::make_matrix<float>(17, 1);
    for (const float far :
         {90.0F, -1000.0F, std::numeric_limits<float>::max(), -std::numeric_limits<float>::infinity()}) {
        x.fill(far);
        CHECK(net({far})[0] == std::copysign(1.0F, far));
        CHECK(net.jacobian({far})(0, 0) == 0);
        CHECK(flat(net.predict(x)) == std::vector<double>(17, std::copysign(1.0, far)));
    }
    x(16, 0) = std::numeric_limits<float>::quiet_NaN();
    CHECK(std::isnan(net({x(16, 0)})[0]));
    CHECK(std::isnan(net.predict(x)(16, 0)));
    CHECK(net.predict(x)(15, 0) == -1);
}

TEST_CASE("steps make logic gates") {
    const test::rows x = test::exclusive_or().x;
    nn::network<double, nn::input<2>, nn::dense<1, act::step>> gate;
    gate.weights<0>() = {{0.5, 0.5}};
    gate.biases<0>() = -0.75;
    CHECK(flat(gate.predict(x)) == std::vector<double>{0, 0, 0, 1});
    gate.biases<0>() = -0.25;
    CHECK(flat(gate.predict(x)) == std::vector<double>{0, 1, 1, 1});

    nn::network<double, nn::input<2>, nn::dense<2, act::step>, nn::dense<1, act::step>> either;
    either.weights<0>() = 0.5;
    either.biases<0>() = {-0.25, -0.75};
    either.weights<1>() = {{1, -1}};
    either.biases<1>() = -0.5;
    CHECK(flat(either.predict(x)) == std::vector<double>{0, 1, 1, 0});
}

TEST_CASE("the textbook's 2-2-1 network of sigmoids") {
    using hidden = nn::dense<2, act::sigmoid, nn::no_bias>;
    nn::network<double, nn::input<2>, hidden, nn::dense<1, act::sigmoid, nn::no_bias>> net;
    net.weights<0>() = {{0.2, 0.5}, {-0.6, -1}};
    net.weights<1>() = {{1, -0.5}};
    CHECK(net.size() == 6);
    CHECK(net({1, 0.5})[0] == near(0.619109, 1e-6));

    nn::network<double, nn::input<2>, hidden> first;
    first.weights<0>() = net.weights<0>();
    CHECK(test::gap(flat(first({1, 0.5})), {0.610639, 0.249740}) < 1e-6);
}
