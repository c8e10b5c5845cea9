#include "../support.hpp"

#include <neurite/equations.hpp>

#include <array>
#include <vector>

using nn::d;

namespace equation_training {

using net_t = test::curve<double>;

test::rows times() { return (test::sine().x + 1) / 2; }

/// u′ = -u and u(0) = 1, whose solution is e⁻ᵗ.
auto decay(const nn::equation_options& options = {}) {
    return nn::equations{nn::equation<d<>, d<0>>(
                             times(), [](auto /*row*/, auto u, auto u_t) { return u_t[0] + u[0]; }, options),
                         nn::match_values(test::down({0}), test::down({1}), {.weight = 2})};
}

template <nn::any_network Net>
double error_of(const Net& net) {
    return test::gap(test::flat(net.predict(times())), test::flat(xt::exp(-times())));
}

TEST_CASE("every full-batch trainer, and Adam, solves an equation") {
    const auto error_after = [](const auto& trainer, std::size_t epochs) {
        net_t net;
        const nn::report done = nn::train(net, decay(), trainer, {.epochs = epochs});
        CHECK(done.loss == test::near(done.equation_losses.at(0) + (2 * done.equation_losses.at(1))));
        CHECK(done.equation_losses[1] == test::within(std::pow(net({0})[0] - 1, 2), 1e-14));
        return error_of(net);
    };
    CHECK(error_after(nn::levenberg_marquardt{}, 80) < 1e-6);
    CHECK(error_after(nn::lbfgs{}, 150) < 1e-3);
    CHECK(error_after(nn::scaled_conjugate_gradient{}, 150) < 1e-3);
    CHECK(error_after(nn::rprop{}, 200) < 1e-2);
    CHECK(error_after(nn::adam{.batch = 16}, 200) < 2e-2);
    CHECK(error_after(nn::adam{.batch = nn::all_rows}, 400) < 2e-2);
}

TEST_CASE("a second-order equation is solved in floats") {
    test::curve<float> net;
    const auto inside = nn::equation<d<>, d<0, 0>>(times(), [](auto, auto u, auto u_tt) { return u_tt[0] - u[0]; });
    const auto ends = nn::match_values(test::down({0, 1}), test::down({1, std::exp(-1)}));
    nn::train(net, nn::equations{inside, ends}, nn::levenberg_marquardt{}, {.epochs = 50});
    CHECK(error_of(net) < 1e-4);
}

TEST_CASE("an unknown constant is learned with the weights") {
    const auto law = nn::equation<d<>, d<0>, nn::unknowns<1>>(times(), [](auto, auto u, auto u_t, auto unknowns) {
        const auto [rate] = unknowns;
        return u_t[0] + (rate * u[0]);
    });
    const nn::equations both{law, nn::match_values(test::down({0, 1}), test::down({1, std::exp(-2)}))};
    net_t net;
    std::array rate{0.5};
    nn::train(net, rate, both, nn::levenberg_marquardt{}, {.epochs = 80});
    CHECK(rate[0] == test::near(2, 1e-4));

    net = net_t{};
    rate = {0.5};
    nn::train(net, rate, both, nn::adam{.rate = 0.03, .batch = 16}, {.epochs = 300});
    CHECK(rate[0] == test::near(2, 0.1));
    CHECK_REFUSED(nn::train(net, both, nn::adam{}), "equation 0 names 1 unknowns, but 0 were given");
}

TEST_CASE("matching values is training on examples, with the same options") {
    const auto [x, t] = test::sine();
    const nn::options limits{
        .epochs = 5, .weight_decay = 0.01, .validation = {x, -t}, .held_layers = {1}, .decay_to_start = true};
    net_t plain;
    net_t matched;
    const nn::report expected = nn::train(plain, x, t, nn::lbfgs{}, limits);
    const nn::report done = nn::train(matched, nn::match_values(x, t), nn::lbfgs{}, limits);
    CHECK(test::gap(done.history, expected.history) < 1e-12);
    CHECK(test::gap(done.validation_history, expected.validation_history) < 1e-12);
    CHECK(test::gap(test::flat(matched), test::flat(plain)) < 1e-12);
}

TEST_CASE("rows are drawn again without losing the trainer's state") {
    const auto history = [](const auto& trainer, const nn::equation_options& options) {
        net_t net;
        return nn::train(net, decay(options), trainer, {.epochs = 7}).history;
    };
    const auto check = [&](const auto& trainer) {
        std::size_t draws = 0;
        const auto same_rows = [&] {
            ++draws;
            return times();
        };
        CHECK(history(trainer, {.redraw = same_rows, .redraw_every = 3}) == history(trainer, {}));
        CHECK(draws == 2);
    };
    check(nn::levenberg_marquardt{});
    check(nn::lbfgs{});
    check(nn::rprop{});
    check(nn::adam{.rate = 0.01, .batch = 16});

    // The new rows reach further, where the loss is at first higher, and the draw sees the network as it is.
    net_t net;
    const auto further = [&] {
        CHECK(error_of(net) < 1e-3);
        return test::rows{3 * xt::abs(test::random_rows(100, 1, 1))};
    };
    nn::train(net, decay({.redraw = further, .redraw_every = 30}), nn::levenberg_marquardt{}, {.epochs = 60});
    CHECK(net({3})[0] == test::within(std::exp(-3), 1e-4));
}

TEST_CASE("a residual that is not finite names its place, and leaves the network as it was") {
    net_t net;
    std::size_t epoch = 0;
    std::size_t first_bad = 0;
    const auto breaking = nn::equation<d<>>(
        times(), [&](auto row, auto u) { return epoch >= first_bad && row[0] == 0.5 ? u[0] / 0.0 : u[0] - 1; },
        {.name = "edge"});
    const nn::equations both{nn::match_values(times(), times()), breaking};
    const auto check = [&](const auto& trainer) {
        for (const std::size_t when : {0U, 2U}) {
            first_bad = when;
            epoch = 0;
            CHECK_REFUSED(
                nn::train(net, both, trainer, {.callback = [&](const nn::progress& now) { epoch = now.epoch; }}),
                "equation 1 (edge), or its derivative, is a NaN or an infinity at row 20");
            CHECK(test::flat(net) == test::flat(net_t{}));
        }
    };
    check(nn::levenberg_marquardt{});
    check(nn::lbfgs{});
    check(nn::scaled_conjugate_gradient{});
    check(nn::rprop{});
    check(nn::adam{.batch = 16});
    check(nn::adam{.batch = nn::all_rows});
}

TEST_CASE("a trial step that leaves a residual's domain is only shortened") {
    net_t net{nn::init::zeros{}};
    net.biases<1>() = 1;
    const auto small = nn::equation<d<>>(times(), [](auto, auto u) { return log(u[0]) + 5; });
    nn::train(net, small, nn::levenberg_marquardt{}, {.epochs = 50});
    CHECK(net({0.5})[0] == test::near(std::exp(-5), 1e-6));
}

TEST_CASE("equations that do not suit the network are refused") {
    net_t net;
    const auto train = [&](const auto& system, const nn::options& limits = {}) {
        return nn::train(net, system, nn::lbfgs{}, limits);
    };
    const auto reads = [](const test::rows& rows, std::size_t column, std::size_t output) {
        return nn::equation<d<0>>(rows, [=](auto row, auto u_t) { return u_t[output] - row[column]; });
    };
    const test::rows two = test::random_rows(3, 2, 1);
    CHECK_REFUSED(train(reads(two, 2, 0)), "reads column 2 (counting from 0), but its rows have 2 columns");
    CHECK_REFUSED(train(reads(two, 1, 1)), "reads number 1 (counting from 0) of an argument that has 1");
    CHECK_REFUSED(train(reads(test::down({}), 0, 0)), "equation 0 has no rows");
    CHECK_REFUSED(train(reads(test::down({1, test::nan}), 0, 0)), "equation 0 hold a NaN or an infinity at row 1");
    CHECK_REFUSED(train(nn::equation<d<1>>(two, [](auto, auto u_y) { return u_y; })), "a derivative by input 1");
    CHECK_REFUSED(train(nn::match_values(two, two)), "must have 1 columns, but they have 2");
    CHECK_REFUSED(train(nn::match_slopes(test::down({1, 2, 3}), two)), "must have 2 columns, but they have 3");
    CHECK_REFUSED(nn::match_values(two, times()), "3 rows of inputs, but 41 of targets");
    CHECK_REFUSED(train(decay({.weight = -1})), "the weight of equation 0");
    CHECK_REFUSED(train(decay({.redraw = [] { return test::down({}); }})), "equation 0 has no rows");
    CHECK_REFUSED(train(decay({.redraw = [] { return test::random_rows(3, 2, 1); }})), "must keep their 1 columns");
    CHECK_REFUSED(train(decay(), {.weights = std::vector<double>(41, 1)}), "weights does not apply to equations");
    CHECK_REFUSED(nn::train(net, decay(), nn::adam{.dropout = 0.5}), "do not apply to equations");
    CHECK(test::flat(net) == test::flat(net_t{}));

    const test::any_shallow<double> large{nn::widths{800, 1, 1}};
    CHECK_REFUSED((nn::detail::taylor_pass{large.shape(), 801}), "needs 800 derivatives of each of 802");
}

} // namespace equation_training
