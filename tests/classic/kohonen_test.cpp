#include "../support.hpp"

#include <neurite/classic.hpp>

using test::down;

TEST_CASE("a map's rows and columns are not swapped") {
    nn::kohonen_map<double, 1> map{2, 3};
    map.weights() = down({0, 1, 2, 3, 4, 5});
    const auto x = down({2.1, 3.9});
    CHECK(map.best_unit({2.1}) == nn::map_cell{0, 2});
    CHECK(map.best_unit({3.9}) == nn::map_cell{1, 1});
    CHECK(map.quantisation_error(x) == test::near(0.1));
    CHECK(map.topographic_error(x) == test::near(0.5));
    CHECK(test::flat(map.hits(x)) == std::vector<double>{0, 0, 1, 0, 1, 0});
    CHECK(test::gap(test::flat(map.u_matrix()), {2, 5.0 / 3, 2, 2, 5.0 / 3, 2}) < 1e-12);
    nn::kohonen_map<double, 1, nn::hexagonal> comb{2, 3};
    comb.weights() = map.weights();
    CHECK(comb.u_matrix()(0, 1) == test::near((1 + 1 + 2 + 3) / 4.0));
}

TEST_CASE_TEMPLATE("the best unit is the nearest, at any number of units", T, float, double) {
    for (const std::size_t units : {1U, 3U, 16U, 31U, 70U}) {
        nn::kohonen_map<T> map{1, units, 3};
        const auto w = test::random_rows(units, 3, units);
        CHECK(map.best_unit({1, 2, 3}).column == 0);
        map.weights() = w;
        CHECK(test::flat(map.best_units(w)) == test::flat(xt::adapt(nn::detail::indices(units))));
    }
}

TEST_CASE("both rules take the steps of their formulas, from the weights that the map has") {
    const double h = std::exp(-0.5);
    const auto after = [](const auto& rule, const test::rows& x, nn::seed start = {}) {
        nn::kohonen_map<double, 1> map{1, 2};
        map.weights() = down({0, 10});
        nn::train(map, x, rule, {.epochs = 1, .seed = start});
        return test::flat(map.weights());
    };
    CHECK(test::gap(after(nn::online_map{.radius = 1, .rate = 0.5}, down({2})), {1, 10 - (4 * h)}) < 1e-12);
    CHECK(test::gap(after(nn::batch_map{.radius = 1}, down({2, 8})),
                    {(2 + (8 * h)) / (1 + h), (8 + (2 * h)) / (1 + h)}) < 1e-12);
    const auto x = test::random_rows(9, 1, 1);
    CHECK(after(nn::online_map{}, x, 1) != after(nn::online_map{}, x, 2));
    CHECK(after(nn::online_map{.shuffle = false}, x, 1) == after(nn::online_map{.shuffle = false}, x, 2));
}

TEST_CASE_TEMPLATE("a map spreads over a square in order", Rule, nn::batch_map, nn::online_map) {
    const auto x = test::random_rows(600, 2, 1);
    nn::kohonen_map<float, nn::dynamic, nn::hexagonal> map{6, 6, 2};
    const auto report = nn::train(map, x, Rule{}, {.epochs = 20});
    CHECK(report.loss == test::near(map.quantisation_error(x)));
    CHECK(report.loss < 0.3826 / 3); // The mean distance to the middle of a square cell of side 1/3.
    CHECK(map.topographic_error(x) < 0.15);
    CHECK(nn::train(map, x, Rule{.last_radius = 1}, {.epochs = 5}).loss > 1.2 * report.loss);
}

TEST_CASE("a map of one row clusters, and bad requests leave it alone") {
    nn::kohonen_map<double, 1> map{1, 2};
    nn::train(map, down({0, 2, 10, 12}), nn::batch_map{.last_radius = 0.1});
    CHECK_REFUSED(nn::train(map, down({0, test::nan})), "row 1");
    CHECK_REFUSED(nn::train(map, down({0}), nn::online_map{.rate = 2}), "at most 1");
    CHECK_REFUSED(nn::train(map, down({0}), {}, {.weight_decay = 1}), "weight_decay does not apply");
    CHECK_REFUSED(map.best_unit({test::nan}), "NaN");
    CHECK_REFUSED((nn::kohonen_map<>{100'000, 100'000, 2}), "units");
    CHECK(test::gap(test::flat(map.weights()), {1, 11}) < 1e-9);
}

TEST_CASE("LVQ1 draws the right prototype in, pushes the wrong one away, and learns a ring") {
    nn::lvq<double> pair{down({0, 10}), down({0, 1}), 1};
    nn::train(pair, down({2, 5.5}), down({0, 0}), {.rate = 0.5, .shuffle = false}, {.epochs = 1});
    CHECK(test::flat(pair.weights()) == std::vector<double>{3.25, 10});
    nn::train(pair, down({4}), down({1}), {.rate = 0.5}, {.epochs = 1});
    CHECK(test::flat(pair.weights()) == std::vector<double>{2.875, 10});
    CHECK_REFUSED(nn::train(pair, down({4}), down({2})), "class 2 has no prototype");

    const auto x = test::random_rows(400, 2, 1);
    auto labels = nn::detail::make_matrix<double>(400, 1);
    for (std::size_t k = 0; k < 400; ++k) {
        labels(k, 0) = std::hypot(x(k, 0), x(k, 1)) < 0.75 ? 1 : 0;
    }
    nn::lvq<double> ring{x, labels, 8};
    const auto report = nn::train(ring, x, labels);
    CHECK(report.loss < std::min(report.history[0], 0.05));
    CHECK(report.loss == test::near(1 - nn::accuracy(ring.classify(x), labels)));
}

TEST_CASE_TEMPLATE("a batch step is the mean of the rows by weight and by distance on the grid", Grid, nn::rectangular,
                   nn::hexagonal) {
    const auto x = test::random_rows(9, 2, 1);
    const std::vector<double> weights{1, 2, 0, 1, 3, 1, 1, 0.5, 1};
    nn::kohonen_map<double, nn::dynamic, Grid> map{4, 5, 2};
    map.weights() = test::random_rows(20, 2, 2);
    const auto best = map.best_units(x);
    nn::train(map, x, nn::batch_map{.radius = 1.5}, {.epochs = 1, .weights = weights});
    for (std::size_t unit = 0; unit < 20; ++unit) {
        double sum = 0;
        double total = 0;
        for (std::size_t row = 0; row < 9; ++row) {
            const auto p = Grid::position(map.cell(unit));
            const auto q = Grid::position(map.cell(best(row)));
            const double pull = weights[row] * std::exp(-std::pow(std::hypot(p[0] - q[0], p[1] - q[1]) / 1.5, 2) / 2);
            sum += pull * x(row, 1);
            total += pull;
        }
        CHECK(map.codebook()(unit, 1) == test::near(sum / total, 1e-12));
    }
}

TEST_CASE("a map starts on the principal components, and row by row the heaviest row has the full rate") {
    nn::kohonen_map<double, 1> map{1, 2};
    nn::train(map, down({0, 4, 100}), {}, {.epochs = 0, .weights = {3, 1, 0}}); // Mean 1, deviation √3.
    CHECK(test::gap(test::flat(map.weights()), {-0.5, 2.5}) < 1e-12);
    nn::train(map, down({0.5, 3.5}), nn::online_map{.radius = 0.01, .rate = 0.5, .shuffle = false},
              {.epochs = 1, .weights = {2, 4}});
    CHECK(test::gap(test::flat(map.weights()), {-0.25, 3}) < 1e-12);

    nn::lvq<double> pair{down({0, 10}), down({0, 1}), 1};
    nn::train(pair, down({2, 8}), down({0, 1}), {.rate = 0.5}, {.epochs = 1, .weights = {2, 4}});
    CHECK(test::flat(pair.weights()) == std::vector<double>{0.5, 9});
    const auto elsewhere = std::move(pair);
    CHECK_REFUSED(pair({1}), "moved from"); // NOLINT(bugprone-use-after-move)
}

TEST_CASE("a map's radius and rate shrink geometrically, and LVQ's rate in a straight line") {
    nn::kohonen_map<double, 1> map{1, 2};
    map.weights() = down({2, 3});
    nn::train(map, down({2}), nn::online_map{.radius = 2, .last_radius = 0.5, .rate = 0.8, .last_rate = 0.2},
              {.epochs = 3});
    const auto left = [](double radius, double rate) { return 1 - (rate * std::exp(-0.5 / (radius * radius))); };
    CHECK(map.codebook()(1, 0) == test::near(2 + (left(2, 0.8) * left(1, 0.4) * left(0.5, 0.2))));

    nn::lvq<double> pair{down({0, 10}), down({0, 1}), 1};
    nn::train(pair, down({2}), down({0}), {.rate = 0.5}, {.epochs = 2});
    CHECK(pair.codebook()(0, 0) == 1.25);
}
