// A layer of your own: units that weigh the squares of their inputs too, and so draw ellipses.

#include <neurite/neurite.hpp>

#include <cstdio>

namespace nn = neurite;

/// Each unit sums a bias, and a x + b x² for each input. The network owns the parameters and applies the activation.
template <std::size_t Units, nn::activation Activation = nn::act::linear>
struct quadratic {
    using activation = Activation;
    static constexpr std::size_t units = Units;
    static constexpr bool biased = true;
    static constexpr std::size_t weights_per_unit(std::size_t inputs) { return 2 * inputs; }

    template <nn::pack V>
    static void forward(nn::layer_weights<V> w, nn::values<V> x, nn::results<V> z) {
        for (std::size_t j = 0; j < z.size(); ++j) {
            V sum = w.bias(j);
            for (std::size_t i = 0; i < x.size(); ++i) {
                sum = sum + ((w(j, 2 * i) + (w(j, (2 * i) + 1) * x[i])) * x[i]);
            }
            z.set(j, sum);
        }
    }

    /// From the gradient by the sums, adds to those by the inputs and by the parameters.
    template <nn::pack V>
    static void backward(nn::layer_weights<V> w, nn::values<V> x, nn::values<V> dz, nn::results<V> dx,
                         nn::layer_gradient<V> dw) {
        for (std::size_t j = 0; j < dz.size(); ++j) {
            dw.add_bias(j, dz[j]);
            for (std::size_t i = 0; i < x.size(); ++i) {
                dw.add(j, 2 * i, dz[j] * x[i]);
                dw.add(j, (2 * i) + 1, dz[j] * x[i] * x[i]);
                dx.add(i, dz[j] * (w(j, 2 * i) + (w(j, (2 * i) + 1) * (x[i] + x[i]))));
            }
        }
    }
};

int main() {
    nn::generator random;
    nn::matrix<float> points = xt::zeros<float>({400, 2});
    xt::xtensor<float, 1> inside = xt::zeros<float>({400});
    for (std::size_t row = 0; row < inside.size(); ++row) {
        points(row, 0) = static_cast<float>(random.uniform(-1, 1));
        points(row, 1) = static_cast<float>(random.uniform(-1, 1));
        inside(row) = std::hypot(points(row, 0), points(row, 1)) < 0.7F ? 1 : 0;
    }

    nn::network<float, nn::input<2>, quadratic<1>> net;
    const nn::binary_cross_entropy loss;
    std::printf("The gradient is within %.1g of central differences.\n",
                nn::check_gradient(net, points, inside, loss).error);
    nn::train(net, points, inside, nn::scaled_conjugate_gradient{}, {.epochs = 100}, loss);
    std::printf("One unit puts %.1f%% of the points on the right side of a circle.\n",
                100 * nn::accuracy(nn::sigmoid(net.predict(points)), inside));
}
