// It runs on two ranks. A hang fails by the test's time limit.

#define DOCTEST_CONFIG_IMPLEMENT
#include "../../series/tables.hpp"

#include <neurite/equations.hpp>
#include <neurite/io/json/save.hpp>
#include <neurite/mpi.hpp>

#include <cstdlib>
#include <functional>
#include <string_view>

namespace {

using net_t = test::any_shallow<double>;

bool is_first() {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

/// The first rank has the rows before the cut, and the second the others.
test::rows share(const test::rows& all, std::size_t cut) {
    return xt::view(all, xt::range(is_first() ? 0 : cut, is_first() ? cut : all.shape()[0]));
}

} // namespace

TEST_CASE("ranks change no bit of fit_series, or refuse it if they round differently") {
    const nn::table plant = test::plant_table(test::resonator(200, 0.5, 1, 6), 200);
    const auto on_ranks = [&] { return nn::to_json(nn::fit_series(plant, "y", {.effort = 0.03}, nn::mpi{})); };
    if (nn::detail::total(nn::mpi{}, std::getenv("NEURITE_ISA") != nullptr ? 1 : 0) == 1) {
        try { // Whether unlike processors do part ways depends on the data and on their BLAS.
            const auto own = static_cast<double>(std::hash<std::string>{}(on_ranks()) % 1'000'000'007);
            CHECK(nn::detail::total(nn::mpi{}, own) == 2 * own);
        } catch (const nn::error& refusal) {
            CHECK(std::string_view{refusal.what()}.find("round differently") != std::string_view::npos);
        }
    } else {
        CHECK(on_ranks() == nn::to_json(test::resonator_model()));
    }
    CHECK_THROWS_AS(static_cast<void>(nn::fit_series(test::sales_table(is_first() ? 30 : 31), "sales", nn::mpi{})),
                    nn::error);
}

TEST_CASE("ranks with any shares end with one process's weights") {
    const test::rows x = test::random_rows(300, 2, 1);
    const test::rows t = xt::sin(2 * x);
    const auto check = [&](const auto& trainer) {
        net_t alone{nn::widths{2, 4, 2}};
        nn::train(alone, x, t, trainer, {.epochs = 4, .weight_decay = 1e-3, .validation = {x, t}});
        for (const std::size_t cut : {0U, 1U, 150U, 300U}) {
            net_t net{alone.widths(), nn::seed{is_first() ? 1U : 2U}};
            nn::train(net, share(x, cut), share(t, cut), trainer,
                      {.epochs = 4, .weight_decay = 1e-3, .validation = {share(x, 300 - cut), share(t, 300 - cut)}},
                      nn::mpi{});
            CHECK(test::gap(test::flat(net), test::flat(alone)) < 1e-7);
            auto of_first = test::flat(net);
            nn::mpi{}.share(std::span{of_first});
            CHECK(test::flat(net) == of_first);
        }
    };
    check(nn::scaled_conjugate_gradient{});
    check(nn::lbfgs{});
    check(nn::rprop{});
    check(nn::levenberg_marquardt{.bayesian = true, .refinements = 2});
    check(nn::backprop{.batch = nn::all_rows});
}

TEST_CASE("ranks share the rows of equations, and a residual that is not finite on one ends both") {
    const auto system = [](const test::rows& inside, const test::rows& start) {
        return nn::equations{
            nn::equation<nn::d<0>>(inside, [](auto row, auto u_t) { return u_t[0] - std::sqrt(row[0] + 1); }),
            nn::match_values(start, start)};
    };
    const test::rows x = test::random_rows(300, 1, 1);
    const test::rows zero = test::down({0});
    const nn::levenberg_marquardt trainer{.damping = 1};
    test::curve<double> alone;
    const nn::report expected = nn::train(alone, system(x, zero), trainer, {.epochs = 4});
    test::curve<double> net{nn::seed{is_first() ? 1U : 2U}};
    const nn::report done = nn::train(net, system(share(x, 100), share(zero, 0)), trainer, {.epochs = 4}, nn::mpi{});
    CHECK(test::gap(done.equation_losses, expected.equation_losses) < 1e-9);
    auto of_first = test::flat(net);
    nn::mpi{}.share(std::span{of_first});
    CHECK(test::flat(net) == of_first);
    CHECK_REFUSED(nn::train(net, system(share(test::down({0, -2}), 1), zero), trainer, nn::mpi{}),
                  is_first() ? "another process" : "at row 0");
    CHECK(test::flat(net) == of_first);
}

TEST_CASE("row weights are those of all ranks, of which some may give none") {
    const test::rows x = test::random_rows(100, 2, 1);
    const test::rows t = xt::sin(2 * x);
    std::vector<double> weights(100, 1);
    std::fill_n(weights.begin(), 30, 3);
    net_t alone{nn::widths{2, 4, 2}};
    net_t net = alone;
    const nn::levenberg_marquardt trainer{.bayesian = true, .refinements = 2};
    nn::train(alone, x, t, trainer, {.epochs = 4, .weights = weights});
    weights.resize(is_first() ? 30 : 0);
    nn::train(net, share(x, 30), share(t, 30), trainer, {.epochs = 4, .weights = weights}, nn::mpi{});
    CHECK(test::gap(test::flat(net), test::flat(alone)) < 1e-7);
}

TEST_CASE("threads within a rank need MPI to have been told of them") {
    struct threaded : nn::serial {};
    double number = 0;
    CHECK_REFUSED(nn::mpi<threaded>{}.sum(std::span<double>{&number, 1}), "MPI_THREAD_FUNNELED");
}

TEST_CASE("bad data or a stop on one rank ends both") {
    const test::problem task = test::sine();
    net_t net{nn::widths{1, 5, 1}};
    const auto train = [&](const test::rows& x, const nn::options& limits) {
        return nn::train(net, x, task.t, nn::lbfgs{}, limits, nn::mpi{});
    };
    test::rows bad = task.x;
    bad(3, 0) = is_first() ? 0 : test::nan;
    CHECK_REFUSED(train(bad, {}), is_first() ? "another process" : "row 3");
    CHECK_REFUSED(train(task.x, {.goal = is_first() ? test::nan : 0}), is_first() ? "goal" : "another process");
    CHECK_REFUSED(nn::train(net, task.x, task.t, nn::backprop{}, nn::mpi{}), "nn::all_rows");

    const auto report =
        train(task.x, {.callback = [](const nn::progress& now) { return is_first() || now.epoch < 3; }});
    CHECK(report.reason == nn::stop::callback);
    CHECK(report.epochs == 3);
    CHECK(train(task.x, {.epochs = is_first() ? 2U : 9U}).epochs == 2);
    const auto throws = [](const nn::progress& /*now*/) { nn::detail::require(is_first(), "enough"); };
    CHECK_REFUSED(train(task.x, {.callback = throws}), is_first() ? "another process" : "enough");
}

int main(int count, char** arguments) {
    MPI_Init(&count, &arguments);
    const int status = doctest::Context{count, arguments}.run();
    MPI_Finalize();
    return status;
}
