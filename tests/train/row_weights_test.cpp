#include "../support.hpp"

namespace {

/// Rows with weights from 0 to 3, and the same rows repeated that often.
struct counted_rows {
    test::rows x = test::random_rows(90, 2, 1);
    test::rows t = test::random_rows(90, 2, 2);
    std::vector<double> counts;
    test::rows repeated_x;
    test::rows repeated_t;

    counted_rows() {
        nn::generator random{3};
        std::vector<std::size_t> which;
        for (std::size_t row = 0; row < 90; ++row) {
            t(row, 0) += 3 * x(row, 0) * x(row, 1);
            const std::size_t count = random.below(4);
            counts.push_back(static_cast<double>(count));
            which.insert(which.end(), count, row);
        }
        repeated_x = nn::detail::take_rows(nn::detail::rows_of(x), which);
        repeated_t = nn::detail::take_rows(nn::detail::rows_of(t), which);
    }
};

} // namespace

TEST_CASE("to a full-batch trainer, a weight of 2 is the row twice and 0 is no row") {
    const counted_rows data;
    const auto check = [&]<nn::trainer Trainer>(const Trainer& trainer) {
        INFO(std::string{Trainer::name});
        test::any_shallow<double> weighted{nn::widths{2, 3, 2}};
        auto repeated = weighted;
        const auto a = nn::train(
            weighted, data.x, data.t, trainer,
            {.epochs = 4, .weight_decay = 0.01, .validation = {data.x, data.t, data.counts}, .weights = data.counts});
        const auto b = nn::train(repeated, data.repeated_x, data.repeated_t, trainer,
                                 {.epochs = 4, .weight_decay = 0.01, .validation = {data.repeated_x, data.repeated_t}});
        CHECK(a.best_epoch > 0);
        CHECK(test::gap(test::flat(weighted), test::flat(repeated)) < 1e-7);
        CHECK(test::gap(a.history, b.history) < 1e-8);
        CHECK(test::gap(a.validation_history, b.validation_history) < 1e-8);
    };
    check(nn::lbfgs{});
    check(nn::scaled_conjugate_gradient{});
    check(nn::rprop{});
    check(nn::levenberg_marquardt{.damping = 1, .refinements = 2});
    check(nn::levenberg_marquardt{.bayesian = true, .refinements = 2});
    check(nn::adam{.batch = nn::all_rows});
    check(nn::backprop{.batch = nn::all_rows});
}

TEST_CASE("a row's step is multiplied by its weight over the mean weight") {
    const auto bias_after = [](const nn::lms<>& trainer) {
        test::line net{nn::init::zeros{}};
        nn::train(net, test::down({0, 0, 0, 0}), test::down({4, 1e200, 8, 8}), trainer,
                  {.epochs = 1, .weights = {1, 0, 3, 2}});
        return net.data()[1];
    };
    CHECK(bias_after({.rate = 0.5, .shuffle = false}) == test::near(7.125));            // 1, then 6.25
    CHECK(bias_after({.rate = 0.5, .batch = 2, .shuffle = false}) == test::near(5.75)); // 3.5 first
    CHECK(bias_after({.rate = 0.75, .shuffle = false, .normalised = true}) == test::near(7.125));
}

TEST_CASE("least squares and the metrics count a row by its weight") {
    const counted_rows data;
    for (const double decay : {0.0, 0.1}) {
        nn::network<double, nn::input<2>, nn::dense<2>> weighted;
        auto repeated = weighted;
        nn::least_squares(weighted, data.x, data.t, decay, data.counts);
        nn::least_squares(repeated, data.repeated_x, data.repeated_t, decay);
        CHECK(test::gap(test::flat(weighted), test::flat(repeated)) < 1e-13);
    }
    CHECK(nn::rmse(data.x, data.t, data.counts) == test::near(nn::rmse(data.repeated_x, data.repeated_t)));
    CHECK(nn::r_squared(data.x, data.t, data.counts) == test::near(nn::r_squared(data.repeated_x, data.repeated_t)));
    const std::vector<double> y{0.9, 0.2, 0.1};
    const std::vector<int> t{1, 1, 0};
    const std::vector<int> counts{1, 2, 5};
    CHECK(nn::accuracy(y, t, counts) == 0.75);
    CHECK(test::flat(nn::confusion_matrix(y, t, counts)) == std::vector<double>{5, 0, 2, 1});
}

TEST_CASE("weights that cannot be meant are refused") {
    test::line net;
    const auto with = [&](const nn::row_weights& weights) {
        nn::train(net, test::down({1, 2}), test::down({1, 2}), nn::lms{}, {.weights = weights});
    };
    CHECK_REFUSED(with({1, 2, 3}), "one for each of the 2 rows, but there are 3");
    CHECK_REFUSED(with({1, -1}), "that of row 1 (counting from 0) is -1");
    CHECK_REFUSED(with({1, test::nan}), "finite");
    CHECK_REFUSED(with({0, 0}), "all 0");
    CHECK_REFUSED(with(test::rows{{1, 1}, {1, 1}}), "must have 1 columns");
}

TEST_CASE("Bayesian training refuses row weights that are shares of 1") {
    const auto task = test::sine();
    test::curve<double> net;
    const std::vector<double> shares(41, 1.0 / 41);
    CHECK_REFUSED(nn::train(net, task.x, task.t, nn::levenberg_marquardt{.bayesian = true}, {.weights = shares}),
                  "so that they count rows");
}
