// An activation of your own: softsign.

#include <neurite/neurite.hpp>

#include <cstdio>

namespace nn = neurite;
namespace math = neurite::math;

/// x / (1 + |x|). V is a scalar or a SIMD vector of them, so the functions come from neurite::math.
struct softsign {
    template <nn::pack V>
    static V value(V x) {
        return x / (math::splat<V>(1) + math::abs(x));
    }

    /// The derivative, from the input, the output y, or both.
    template <nn::pack V>
    static V slope(V /*x*/, V y) {
        const V rest = math::splat<V>(1) - math::abs(y);
        return rest * rest;
    }
};

int main() {
    const xt::xtensor<float, 1> x = xt::linspace(-1.0F, 1.0F, 40);
    const xt::xtensor<float, 1> y = x * x * x;

    nn::network<float, nn::input<1>, nn::dense<6, softsign>, nn::dense<1>> net;
    std::printf("The gradient is within %.1g of central differences.\n", nn::check_gradient(net, x, y).error);
    nn::train(net, x, y, nn::scaled_conjugate_gradient{});
    std::printf("x³ is fitted with an RMSE of %.2g.\n", nn::rmse(net.predict(x), y));
}
