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
    double mixed = 0; ///< absolute up to 1, and relative beyond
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
        worst.mixed = std::max(worst.mixed, static_cast<double>(error / std::max(1.0L, std::abs(exact))));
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

TEST_CASE_TEMPLATE("the smooth rectifiers are accurate", T, float, double) {
    CHECK(measure<act::gelu, T>([](long double x) { return x * std::erfc(-x / std::sqrt(2.0L)) / 2; }).mixed <
          allowed<T>);
    CHECK(measure<act::silu, T>([](long double x) { return x / (1 + std::exp(-x)); }).mixed < allowed<T>);
    CHECK(measure<act::softplus, T>([](long double x) { return std::log1p(std::exp(x)); }).mixed < allowed<T>);
    CHECK(measure<act::elu, T>([](long double x) { return x > 0 ? x : std::expm1(x); }).relative < allowed<T>);
}
