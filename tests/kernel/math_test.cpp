#include "../support.hpp"

#include <array>
#include <concepts>

namespace {

/// Applies an activation as the kernels do, a vector at a time.
template <nn::activation A, nn::machine_float T>
std::vector<T> on_vectors(std::vector<T> x) {
    using V = nn::simd::widest<T>;
    for (std::size_t k = 0; k < x.size(); k += nn::simd::lanes<V>) {
        nn::simd::store<V>(&x[k], A::value(nn::simd::load<V>(&x[k])));
    }
    return x;
}

/// Evenly from -21 to 21, and by a constant ratio from 2⁻⁶⁰ to 2¹⁰ on both sides.
template <nn::machine_float T>
std::vector<T> sweep() {
    constexpr int count = 1 << 17;
    std::vector<T> x;
    for (int k = 0; k < count; ++k) {
        x.push_back(static_cast<T>((42.0 * k / count) - 21));
        x.push_back(static_cast<T>((k % 2 == 0 ? 1 : -1) * std::exp2((70.0 * k / count) - 60)));
    }
    return x;
}

struct accuracy {
    double absolute = 0;
    double relative = 0;
    double blended = 0; ///< absolute up to 1, and relative beyond
    double least = 0;
    double greatest = 0;
};

template <nn::activation A, nn::machine_float T>
accuracy measure(long double (*truth)(long double)) {
    const std::vector<T> x = sweep<T>();
    const std::vector<T> y = on_vectors<A>(x);
    REQUIRE(nn::detail::first_non_finite(y.data(), y.size()) == y.size());
    accuracy worst;
    for (std::size_t k = 0; k < x.size(); ++k) {
        const long double exact = truth(x[k]);
        const long double error = std::abs(y[k] - exact);
        worst.absolute = std::max(worst.absolute, static_cast<double>(error));
        worst.relative = std::max(worst.relative, exact == 0 ? 0 : static_cast<double>(error / std::abs(exact)));
        worst.blended = std::max(worst.blended, static_cast<double>(error / std::max(1.0L, std::abs(exact))));
        worst.least = std::min<double>(worst.least, y[k]);
        worst.greatest = std::max<double>(worst.greatest, y[k]);
    }
    return worst;
}

template <nn::machine_float T>
constexpr double allowed = std::same_as<T, float> ? 4e-7 : 1e-15;

} // namespace

TEST_CASE_TEMPLATE("tanh is accurate, near zero too, and keeps its range", T, float, double) {
    const accuracy worst = measure<act::tanh, T>([](long double x) { return std::tanh(x); });
    CHECK(worst.absolute < allowed<T>);
    CHECK(worst.relative < allowed<T>);
    CHECK(worst.least == -1);
    CHECK(worst.greatest == 1);
}

TEST_CASE_TEMPLATE("the sigmoid is accurate and keeps its range", T, float, double) {
    const accuracy worst = measure<act::sigmoid, T>([](long double x) { return 1 / (1 + std::exp(-x)); });
    CHECK(worst.absolute < allowed<T>);
    CHECK(worst.least == 0);
    CHECK(worst.greatest == 1);
}

TEST_CASE_TEMPLATE("the Gaussian is accurate and keeps its range", T, float, double) {
    const accuracy worst = measure<act::gaussian, T>([](long double x) { return std::exp(-x * x); });
    CHECK(worst.absolute < allowed<T>);
    CHECK(worst.least == 0);
    CHECK(worst.greatest == 1);
}

namespace {

struct cosine {
    template <nn::pack V>
    static V value(V x) {
        return nn::math::cos(x);
    }
};

} // namespace

TEST_CASE_TEMPLATE("the sine and the cosine are accurate, and keep their range however large x is", T, float, double) {
    const accuracy sine = measure<act::sine, T>([](long double x) { return std::sin(x); });
    CHECK(sine.absolute < allowed<T>);
    CHECK(measure<cosine, T>([](long double x) { return std::cos(x); }).absolute < allowed<T>);
    static_assert(nn::math::sin(T{100}) > T(-0.50636565) - T(1e-6) && nn::math::cos(T{100}) > T(0.862318));
    static_assert(nn::math::sin(T{100}) < T(-0.50636565) + T(1e-6) && nn::math::cos(T{100}) < T(0.862320));

    using limits = std::numeric_limits<T>;
    const T accurate_up_to = std::same_as<T, float> ? T(1e4) : T(1e8);
    std::vector<T> x(2048);
    for (std::size_t k = 0; k < x.size(); ++k) {
        x[k] = static_cast<T>((k % 2 == 0 ? 1 : -1) * std::exp2(static_cast<double>(k) / 20));
    }
    const std::vector<T> sines = on_vectors<act::sine>(x);
    const std::vector<T> cosines = on_vectors<cosine>(x);
    for (std::size_t k = 0; k < x.size(); ++k) {
        CAPTURE(x[k]);
        const double error =
            allowed<T> + (std::abs(x[k]) > accurate_up_to ? 2 * limits::epsilon() * std::abs(x[k]) : 0);
        REQUIRE(std::abs(sines[k] - std::sin(x[k])) <= error);
        REQUIRE(std::abs(cosines[k] - std::cos(x[k])) <= error);
        REQUIRE(std::abs(sines[k]) <= 1);
    }
    CHECK(std::isnan(on_vectors<act::sine>(std::vector<T>(16, limits::infinity()))[0]));
    CHECK(on_vectors<act::sine>(std::vector<T>(16, T(1e-20)))[0] == T(1e-20));
}

TEST_CASE_TEMPLATE("the smooth rectifiers are accurate", T, float, double) {
    CHECK(measure<act::gelu, T>([](long double x) { return x * std::erfc(-x / std::sqrt(2.0L)) / 2; }).blended <
          allowed<T>);
    CHECK(measure<act::silu, T>([](long double x) { return x / (1 + std::exp(-x)); }).blended < allowed<T>);
    CHECK(measure<act::softplus, T>([](long double x) { return std::log1p(std::exp(x)); }).blended < allowed<T>);
    CHECK(measure<act::elu, T>([](long double x) { return x > 0 ? x : std::expm1(x); }).relative < allowed<T>);
}

TEST_CASE_TEMPLATE("exp, log, log_1p and sqrt on vectors match the standard library over the whole range", T, float,
                   double) {
    using V = nn::simd::widest<T>;
    using limits = std::numeric_limits<T>;
    const auto agrees = [](V got, T expected) {
        std::array<T, nn::simd::lanes<V>> each{};
        nn::simd::store<V>(each.data(), got);
        return each.back() == expected || (std::isnan(expected) && std::isnan(each.back())) ||
               std::abs(each.back() - expected) <= (3 * limits::epsilon() * std::abs(expected)) + limits::denorm_min();
    };
    std::vector<T> x{
        0, 1, -1, limits::max(), limits::denorm_min(), limits::infinity(), -limits::infinity(), limits::quiet_NaN()};
    for (int k = 0; k < 4000; ++k) {
        const double share = (k / 2000.0) - 1;
        x.push_back(static_cast<T>(std::exp2(share * (limits::max_exponent + (share < 0 ? 20 : -1)))));
        x.push_back(static_cast<T>(share * limits::max_exponent * 0.85));
        x.push_back(static_cast<T>(share * 1.1));
    }
    for (const T each : x) {
        CAPTURE(each);
        REQUIRE(agrees(nn::math::exp(V(each)), std::exp(each)));
        REQUIRE(agrees(nn::math::log(V(each)), std::log(each)));
        REQUIRE(agrees(nn::math::log_1p(V(each)), std::log1p(each)));
        REQUIRE(agrees(nn::math::sqrt(V(each)), std::sqrt(each)));
    }
}
