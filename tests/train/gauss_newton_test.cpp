#include "../support.hpp"

namespace {

/// A layer that gives only its formula: each unit sums a bias and w x² for each input.
struct squares_layer {
    using activation = act::tanh;
    static constexpr std::size_t units = 2;
    static constexpr bool biased = true;
    static constexpr std::size_t weights_per_unit(std::size_t inputs) { return inputs; }

    template <nn::pack V>
    static void forward(nn::layer_weights<V> w, nn::values<V> x, nn::results<V> z) {
        for (std::size_t j = 0; j < z.size(); ++j) {
            z.set(j, w.bias(j));
            for (std::size_t i = 0; i < x.size(); ++i) {
                z.add(j, w(j, i) * x[i] * x[i]);
            }
        }
    }

    template <nn::pack V>
    static void backward(nn::layer_weights<V> w, nn::values<V> x, nn::values<V> dz, nn::results<V> dx,
                         nn::layer_gradient<V> dw) {
        for (std::size_t j = 0; j < dz.size(); ++j) {
            dw.add_bias(j, dz[j]);
            for (std::size_t i = 0; i < x.size(); ++i) {
                dw.add(j, i, dz[j] * x[i] * x[i]);
                dx.add(i, dz[j] * w(j, i) * (x[i] + x[i]));
            }
        }
    }
};

/// The derivatives of all outputs for all rows, by each parameter, from central differences of `predict`.
template <nn::any_network Net>
std::vector<std::vector<double>> differences_of(Net net, const test::rows& x) {
    constexpr double h = 1e-6;
    std::vector<std::vector<double>> columns;
    for (std::size_t k = 0; k < net.size(); ++k) {
        net.data()[k] += h;
        std::vector<double> column = test::flat(net.predict(x));
        net.data()[k] -= 2 * h;
        nn::kernel::combine(column, 0.5 / h, column, -0.5 / h, test::flat(net.predict(x)));
        net.data()[k] += h;
        columns.push_back(column);
    }
    return columns;
}

/// `slope(y, t)` and `curvature(y, t)` are the loss's, as its formula gives them.
template <nn::any_network Net, nn::loss_function Loss>
void check_normal_equations(const Net& net, Loss loss, double (*slope)(double, double),
                            double (*curvature)(double, double)) {
    constexpr std::size_t rows = 70; // More than a tile.
    const std::size_t n = net.size();
    const test::rows x = test::random_rows(rows, net.inputs(), 1);
    const test::rows t = test::random_rows(rows, net.outputs(), 2) + 1;
    const auto weights = test::flat(test::rows{test::random_rows(rows, 1, 3) + 1});
    nn::objective f{net, x, t, loss, nn::serial{}, 0, weights};
    nn::detail::gauss_newton product{f, n};
    std::vector<double> jj(n * n);
    std::vector<double> je(n);
    product({net.data(), n}, jj);
    f.gradient({net.data(), n}, je);
    nn::kernel::scale(je, product.errors() / 2, je);

    const auto j = differences_of(net, x);
    const auto y = test::flat(net.predict(x));
    std::vector<double> expected_jj(n * n);
    std::vector<double> expected_je(n);
    for (std::size_t k = 0; k < y.size(); ++k) {
        const double weight = weights[k / net.outputs()];
        for (std::size_t a = 0; a < n; ++a) {
            expected_je[a] += weight * slope(y[k], t.data()[k]) * j[a][k];
            for (std::size_t b = a; b < n; ++b) {
                expected_jj[(a * n) + b] += weight * curvature(y[k], t.data()[k]) * j[a][k] * j[b][k];
            }
        }
    }
    for (std::size_t a = 0; a < n; ++a) {
        CHECK(expected_jj[a * (n + 1)] > 1e-4); // Every parameter matters enough for an error in it to show.
    }
    CHECK(test::gap(jj, expected_jj) < 1e-6);
    CHECK(test::gap(je, expected_je) < 1e-6);
}

} // namespace

TEST_CASE("JᵀJ and Jᵀe agree with central differences for every kind of layer") {
    const auto slope = [](double y, double t) { return y - t; };
    const auto curvature = [](double, double) { return 1.0; };
    const nn::network<double, nn::input<2>, nn::dense<3, act::tanh, nn::no_bias>, nn::skip<nn::dense<3, act::tanh>>,
                      nn::rbf<3>, squares_layer, nn::dense<2, act::sigmoid>>
        every_kind;
    check_normal_equations(every_kind, nn::squared_error{}, slope, curvature);
    check_normal_equations(test::any_shallow<double>{nn::widths{3, 4, 2}}, nn::squared_error{}, slope, curvature);
}

TEST_CASE("they are weighted by the curvature of the Huber and Poisson losses") {
    const test::any_shallow<double> net{nn::widths{1, 3, 2}};
    check_normal_equations(
        net, nn::huber{0.5}, [](double y, double t) { return std::clamp(y - t, -0.5, 0.5); },
        [](double y, double t) { return std::min(1.0, 0.5 / std::abs(y - t)); });
    check_normal_equations(
        net, nn::poisson{}, [](double y, double t) { return std::exp(y) - t; },
        [](double y, double) { return std::exp(y); });
}
