#pragma once

#include <cmath>

namespace test {

/// a + b ε, with ε² = 0.
struct dual {
    double value = 0;
    double slope = 0;

    dual() = default;
    explicit dual(double a, double b = 0) : value{a}, slope{b} {}

    friend dual operator+(dual x, dual y) { return dual{x.value + y.value, x.slope + y.slope}; }
    friend dual operator-(dual x) { return dual{-x.value, -x.slope}; }
    friend dual operator-(dual x, dual y) { return x + -y; }
    friend dual operator*(dual x, dual y) { return dual{x.value * y.value, (x.slope * y.value) + (x.value * y.slope)}; }
    friend dual operator/(dual x, dual y) { return x * dual{1 / y.value, -y.slope / (y.value * y.value)}; }
    friend bool operator<(dual x, dual y) { return x.value < y.value; }
    friend dual exp(dual x) { return dual{std::exp(x.value), std::exp(x.value) * x.slope}; }
    friend dual tanh(dual x) { return dual{std::tanh(x.value), x.slope / std::pow(std::cosh(x.value), 2)}; }
};

/// One that gives up its slope to any function that takes a double.
struct convertible_dual : dual {
    using dual::dual;
    convertible_dual(dual x) : dual{x} {}     // NOLINT(google-explicit-constructor): for the results of arithmetic
    operator double() const { return value; } // NOLINT(google-explicit-constructor): that is what is tested
};

} // namespace test
