#include "../support.hpp"

TEST_CASE("each function of a dual number has its value and its derivative") {
    using std::abs, std::acos, std::asin, std::atan, std::atan2, std::cbrt, std::cos, std::cosh, std::erf, std::erfc,
        std::exp, std::fmax, std::fmin, std::log10, std::log2, std::expm1, std::hypot, std::log, std::log1p, std::pow,
        std::sin, std::sinh, std::sqrt, std::tan, std::tanh;
    const auto all = [](auto x) {
        using number = decltype(x);
        number sum = 2;
        sum += x;
        sum *= x;
        sum -= 1 / x;
        sum /= x - 3;
        return std::array<number, 31>{sum,
                                      fmin(x, 1),
                                      fmax(x, 2 * x),
                                      log2(x),
                                      log10(x),
                                      -x / 3,
                                      abs(-x),
                                      sqrt(x),
                                      cbrt(x),
                                      hypot(x, 2),
                                      pow(x, 3),
                                      pow(-x, 2),
                                      pow(2, x),
                                      pow(x, x),
                                      exp(x),
                                      expm1(x),
                                      log(x),
                                      log1p(x),
                                      sin(x),
                                      cos(x),
                                      tan(x),
                                      asin(x),
                                      acos(x),
                                      atan(x),
                                      sinh(x),
                                      cosh(x),
                                      atan2(x, -x * x),
                                      tanh(x),
                                      erf(x),
                                      erfc(x),
                                      nn::math::sigmoid<number>(x < 0.5 ? x : 2 * x)};
    };
    constexpr double h = 1e-6;
    const auto found = all(nn::dual<double, 2>{0.4, {0, 3}});
    for (std::size_t k = 0; k < found.size(); ++k) {
        CAPTURE(k);
        CHECK(found[k].value == test::near(all(0.4)[k], 1e-14));
        CHECK(found[k].slopes[0] == 0);
        CHECK(found[k].slopes[1] == test::near(3 * (all(0.4 + h)[k] - all(0.4 - h)[k]) / (2 * h), 1e-8));
    }
}
