#include "agreement.hpp"

TEST_CASE_TEMPLATE("the kernels match the reference at dynamic widths", T, float, double) { test::check_dynamic<T>(); }

TEST_CASE("a layer too large for the first cache matches the reference") {
    const test::any_shallow<float> net{nn::widths{150, 77, 1}, nn::init::uniform{-0.1, 0.1}};
    test::check_sample(net);
    test::check_tiles(net, 65);
}
