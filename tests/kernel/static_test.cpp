#include "agreement.hpp"

TEST_CASE("the kernels match the reference at static widths") {
    test::check_static<nn::network<float, nn::input<8>, nn::dense<5, act::tanh>, nn::dense<1>>>();
    test::check_static<
        nn::network<float, nn::input<17>, nn::dense<33, act::tanh>, nn::dense<16, act::tanh>, nn::dense<4>>>();
    test::check_sample(nn::network<float, nn::input<3>, nn::dense<15, act::tanh>, nn::dense<2>>{});
    test::check_static<nn::network<double, nn::input<3>, nn::dense<9, act::tanh, nn::no_bias>,
                                   nn::dense<2, act::linear, nn::no_bias>>>();
}

TEST_CASE("a wide first layer gives the same bits from whole tiles of rows as from the last few") {
    const nn::network<float, nn::input<130>, nn::dense<64, act::tanh>, nn::dense<2>> net{nn::init::uniform{}};
    const nn::matrix<float> x = test::random_rows(128, 130, 1);
    const nn::matrix<float> whole = net.predict(x);
    for (const std::size_t first : {0U, 65U}) {
        const nn::matrix<float> few = net.predict(nn::matrix_view<float>{&x(first, 0), 63, 130});
        CHECK(std::equal(few.begin(), few.end(), &whole(first, 0)));
    }
}
