// Built with -ffast-math, which lets the compiler assume that there is no NaN.

#include "../support.hpp"

#include <neurite/table/csv/read.hpp>

#include <bit>
#include <cstdint>

#ifndef __FAST_MATH__
#error "this file tests -ffast-math"
#endif

using test::down;

namespace {

/// A NaN that the compiler cannot see coming, as one from a file would be.
double nan_from_outside() {
    const volatile std::uint64_t bits = 0x7ff8'0000'0000'0000;
    return std::bit_cast<double>(std::uint64_t{bits});
}

template <nn::activation A, nn::machine_float T>
void check_limits(double at_one, double low, double high) {
    nn::network<T, nn::input<1>, nn::dense<1, A>> net{nn::init::zeros{}};
    net.template weights<0>() = 1;
    for (const T far : {T{90}, T{1000}, std::numeric_limits<T>::max()}) {
        const auto y = net.predict(nn::matrix<T>{{-far}, {1}, {far}});
        CHECK(test::gap(test::flat(y), {low, at_one, high}) < 4e-7);
        CHECK(test::gap({net({-far})[0], net({far})[0], net.jacobian({far})(0, 0)}, {low, high, 0}) < 4e-7);
    }
}

} // namespace

TEST_CASE_TEMPLATE("bounded functions keep their values and limits", T, float, double) {
    check_limits<act::tanh, T>(0.76159415595576, -1, 1);
    check_limits<act::sigmoid, T>(0.73105857863000, 0, 1);
    check_limits<act::gaussian, T>(0.36787944117144, 0, 0);
}

TEST_CASE("part of a cell is still not read as a number, and a gap is still a gap") {
    CHECK_REFUSED(nn::parse_csv("a\n1\n1.5kg\n2\n"), "line 3");
    CHECK_REFUSED(nn::parse_csv("a\n1\n1e999\n2\n"), "line 3");
    const nn::table read = nn::parse_csv("\xef\xbb\xbf"
                                         "1.5\nNA\n2\n");
    CHECK((read["1"].numbers[0] == 1.5 && read["1"].missing(1) && !read["1"].missing(2)));
}

TEST_CASE("NaN data and divergence are still caught") {
    test::line net{nn::init::zeros{}};
    test::rows x = test::random_rows(200, 1, 1);
    const test::rows t = x;
    x(70, 0) = nan_from_outside();
    CHECK_REFUSED(nn::train(net, x, t, nn::lms{}), "row 70");
    CHECK_REFUSED((nn::learner{net, nn::lms{}}.update({nan_from_outside()}, 1)), "NaN");
    CHECK(nn::train(net, down({10}), down({10}), nn::lms{.rate = 1}).reason == nn::stop::diverged);
    CHECK(nn::train(net, t, t, nn::lms{.rate = 1e30}).reason == nn::stop::diverged);
    CHECK(test::flat(net) == std::vector<double>{0, 0});
}
