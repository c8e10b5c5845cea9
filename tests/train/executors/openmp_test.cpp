#include "../../series/tables.hpp"

#include <neurite/equations.hpp>
#include <neurite/io/json/save.hpp>
#include <neurite/openmp.hpp>

TEST_CASE("threads change no bit of fit_series") {
    const nn::table plant = test::plant_table(test::resonator(200, 0.5, 1, 6), 200);
    CHECK(nn::to_json(nn::fit_series(plant, "y", {.effort = 0.03}, nn::openmp{3})) ==
          nn::to_json(test::resonator_model()));
}

TEST_CASE("no number of threads changes a bit") {
    const test::rows x = test::random_rows(9001, 6, 1);
    const test::rows t = xt::sin(3 * xt::view(x, xt::all(), xt::range(0, 2)));
    const test::any_shallow<float> start{nn::widths{6, 12, 2}};
    REQUIRE(nn::objective{start, x, t, nn::squared_error{}, nn::openmp{3}}.workers() == 3);
    const auto check = [&](const auto& trainer) {
        auto alone = start;
        const auto expected = nn::train(alone, x, t, trainer, {.epochs = 2}).history;
        CHECK(expected.back() != expected.front());
        for (const std::size_t threads : {1U, 2U, 3U, 7U}) {
            auto net = start;
            CHECK(nn::train(net, x, t, trainer, {.epochs = 2}, nn::openmp{threads}).history == expected);
            CHECK(test::flat(net) == test::flat(alone));
            CHECK(net.predict(x, nn::openmp{threads}) == alone.predict(x));
        }
    };
    check(nn::scaled_conjugate_gradient{});
    check(nn::lbfgs{});
    check(nn::rprop{});
    check(nn::levenberg_marquardt{.refinements = 2});
    check(nn::adam{.batch = nn::all_rows});
}

TEST_CASE("small data stay on one thread") {
    const auto [x, t] = test::sine();
    const test::any_shallow<float> net{nn::widths{1, 5, 1}};
    CHECK(nn::objective{net, x, t, nn::squared_error{}, nn::openmp{8}}.workers() == 1);
}

TEST_CASE("a call of LAPACK leaves OpenMP's number of threads as it was") {
    test::line net;
    const int before = omp_get_max_threads();
    for (const int threads : {3, 5}) { // OpenBLAS's OpenMP build would put back the number that it last saw.
        omp_set_num_threads(threads);
        nn::least_squares(net, test::down({1, 2}), test::down({1, 2}));
        CHECK(omp_get_max_threads() == threads);
    }
    omp_set_num_threads(before);
}

TEST_CASE("no number of threads changes a bit of training on equations") {
    const test::rows x = test::random_rows(9001, 2, 1);
    const auto system = [&](std::size_t column) {
        return nn::equations{nn::equation<nn::d<0, 0>>(
                                 x, [=](auto row, auto u_xx) { return u_xx[0] - row[row[0] > 0.99 ? column : 1]; }),
                             nn::match_values(test::down({0, 1}), test::down({0, 1}))};
    };
    test::curve<double> alone;
    const auto expected = nn::train(alone, system(1), nn::levenberg_marquardt{}, {.epochs = 2}, nn::openmp{1}).history;
    CHECK(expected.back() != expected.front());
    test::curve<double> net;
    CHECK(nn::train(net, system(1), nn::levenberg_marquardt{}, {.epochs = 2}, nn::openmp{2}).history == expected);
    CHECK(test::flat(net) == test::flat(alone));
    CHECK_REFUSED(nn::train(net, system(2), nn::levenberg_marquardt{}, nn::openmp{2}), "reads column 2");
}
