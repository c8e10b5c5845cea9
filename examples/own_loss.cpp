// A loss of your own: Cauchy's, under which an outlier pulls less the further out it is.

#include <neurite/neurite.hpp>

#include <cstdio>

namespace nn = neurite;
namespace math = neurite::math;

/// ½ c² log(1 + (e / c)²): squared for errors within the width c, and growing only as a logarithm beyond.
struct cauchy {
    double width = 1;

    /// Returns one row's loss, and sets its gradient by the outputs y.
    template <nn::pack V>
    [[nodiscard]] V evaluate(nn::values<V> y, nn::values<V> target, nn::results<V> dy) const {
        V sum = math::splat<V>(0);
        for (std::size_t k = 0; k < y.size(); ++k) {
            const V error = y[k] - target[k];
            const V ratio = error * error / math::splat<V>(width * width);
            dy.set(k, error / (math::splat<V>(1) + ratio));
            sum = sum + (math::splat<V>(width * width / 2) * math::log_1p(ratio));
        }
        return sum;
    }

    /// The reported loss is the mean over the rows, times this.
    static double scale(std::size_t outputs) { return 1 / static_cast<double>(outputs); }
};

int main() {
    const xt::xtensor<double, 1> x = xt::linspace(-1.0, 1.0, 21);
    xt::xtensor<double, 1> y = 2 * x;
    y(20) = 50;

    const auto fit = [&](const char* name, const nn::loss_function auto& loss) {
        nn::network<double, nn::input<1>, nn::dense<1>> line;
        nn::train(line, x, y, nn::scaled_conjugate_gradient{}, loss);
        std::printf("%-14s y = %.3f x + %.3f\n", name, line.weights<0>()(0, 0), line.biases<0>()(0));
    };
    std::printf("Twenty points on y = 2 x, and one far from it:\n");
    fit("squared error", nn::squared_error{});
    fit("Cauchy's loss", cauchy{.width = 0.5});
}
