#include "../support.hpp"

#include <functional>
#include <numeric>

namespace {

/// The reported loss of a network that gives this output for every row.
template <nn::loss_function Loss>
double loss_at(double output, const test::rows& t, Loss loss) {
    test::any_shallow<double> net{nn::widths{1, 1, 1}, nn::init::zeros{}};
    net.data()[3] = output;
    return nn::objective{net, t, t, loss}.value({net.data(), net.size()});
}

} // namespace

TEST_CASE("the Huber, quantile and Poisson losses have their formulas' values and gradients") {
    CHECK(loss_at(1, test::down({1.5, -4}), nn::huber{2}) == test::near((0.25 + (2 * 2 * (5 - 1))) / 2));
    CHECK(loss_at(1, test::down({3, 0}), nn::quantile{0.9}) == test::near(((0.9 * 2) + 0.1) / 2));
    CHECK(loss_at(std::log(2.0), test::down({0, 5}), nn::poisson{}) == test::near(2 + (5 * std::log(2.5)) - 3));
    const test::any_shallow<double> net{nn::widths{2, 3, 2}};
    const test::rows x = test::random_rows(20, 2, 1);
    const test::rows t = test::random_rows(20, 2, 2) + 1;
    CHECK(nn::check_gradient(net, x, t, nn::huber{0.7}).error < 1e-7);
    CHECK(nn::check_gradient(net, x, t, nn::quantile{0.2}).error < 1e-7);
    CHECK(nn::check_gradient(net, x, t, nn::poisson{}).error < 1e-7);
    CHECK_REFUSED(loss_at(0, test::down({1}), nn::huber{0}), "delta");
    CHECK_REFUSED(loss_at(0, test::down({1}), nn::quantile{90}), "below 1, but it is 90");
    CHECK_REFUSED(loss_at(0, test::down({1, -1}), nn::poisson{}), "not negative, but row 1");
}

TEST_CASE("2% of outliers barely move a sensor's curve under Huber's loss") {
    // A bent curve from 0 to 1300 degrees, read with noise of 0.3, and now and then 400 too high.
    const test::rows volts = test::random_rows(300, 1, 1);
    test::rows truth = volts;
    test::rows read = volts;
    nn::generator random;
    for (std::size_t row = 0; row < 300; ++row) {
        const double u = volts(row, 0);
        truth(row, 0) = (650 + (600 * u) + (50 * u * u * u) - (12 * std::cos(3 * u))) / 1000;
        read(row, 0) = truth(row, 0) + (0.0003 * random.normal()) + (row % 50 == 0 ? 0.4 : 0);
    }
    const auto worst_degrees = [&](auto loss) {
        test::any_shallow<double> net{nn::widths{1, 5, 1}};
        nn::train(net, volts, read, nn::levenberg_marquardt{}, {.epochs = 30}, loss);
        return 1000 * test::gap(test::flat(net.predict(volts)), test::flat(truth));
    };
    CHECK(worst_degrees(nn::squared_error{}) > 20);
    CHECK(worst_degrees(nn::huber{0.0005}) < 0.5);
}

TEST_CASE("the quantile loss leaves its share of the targets below, and Poisson's finds the mean of each group") {
    const test::rows x = test::random_rows(300, 1, 1);
    const test::rows t = x + test::random_rows(300, 1, 2);
    test::any_shallow<double> net{nn::widths{1, 1, 1}};
    nn::train(net, x, t, nn::lbfgs{}, {.epochs = 100}, nn::quantile{0.9});
    const test::rows y = net.predict(x);
    const double below = std::inner_product(t.begin(), t.end(), y.begin(), 0.0, std::plus{}, std::less{});
    CHECK(std::abs(below - 270) <= 4);

    nn::train(net, test::down({0, 0, 0, 1, 1}), test::down({0, 1, 5, 6, 9}), nn::levenberg_marquardt{}, nn::poisson{});
    CHECK(test::gap(test::flat(net.predict(test::down({0, 1}))), {std::log(2.0), std::log(7.5)}) < 1e-6);
}
