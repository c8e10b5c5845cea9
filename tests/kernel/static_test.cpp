#include "agreement.hpp"

TEST_CASE("the kernels match the reference at static widths") {
    test::check_static<nn::network<float, nn::input<8>, nn::dense<5, act::tanh>, nn::dense<1>>>();
    test::check_static<
        nn::network<float, nn::input<17>, nn::dense<33, act::tanh>, nn::dense<16, act::tanh>, nn::dense<4>>>();
    test::check_sample(nn::network<float, nn::input<3>, nn::dense<15, act::tanh>, nn::dense<2>>{});
    test::check_static<nn::network<double, nn::input<3>, nn::dense<9, act::tanh, nn::no_bias>,
                                   nn::dense<2, act::linear, nn::no_bias>>>();
}
