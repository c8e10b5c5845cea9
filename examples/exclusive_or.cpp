// XOR, which no line can split, by Madaline and by one linear unit with a product term.

#include <neurite/classic/madaline.hpp>
#include <neurite/neurite.hpp>

#include <cstdio>

namespace nn = neurite;

int main() {
    const nn::matrix<double> x{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}};
    const nn::matrix<double> t{{-1}, {1}, {1}, {-1}};
    const auto show = [](const char* name, const nn::matrix<double>& y) {
        std::printf("%-24s %+.2f %+.2f %+.2f %+.2f\n", name, y(0, 0), y(1, 0), y(2, 0), y(3, 0));
    };
    show("targets", t);

    nn::madaline<double, 2, 3> first;
    nn::train(first, x, t, nn::madaline_1{});
    show("Madaline, rule I", first.predict(x));

    nn::madaline<double, 2, 3> second;
    nn::train(second, x, t, nn::madaline_2{});
    show("Madaline, rule II", second.predict(x));

    nn::network<double, nn::input<2>, nn::dense<1>> plain;
    nn::least_squares(plain, x, t);
    show("a linear unit", plain.predict(x));

    nn::network<double, nn::input<3>, nn::dense<1>> with_product;
    nn::least_squares(with_product, nn::with_products(x), t);
    show("the same with x1 x2", with_product.predict(nn::with_products(x)));
}
