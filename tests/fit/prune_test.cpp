#include "tables.hpp"

TEST_CASE("sixteen units come down to at most five on data from three, and lose under 5%") {
    using net_t = nn::shallow_network<>;
    int good = 0;
    for (std::uint64_t start = 1; start <= 10; ++start) {
        net_t teacher{nn::widths{3, 3, 1}, nn::init::uniform{-2, 2}, start};
        nn::generator random{start};
        const auto draw = [&](std::size_t count) {
            test::problem made{test::random_rows(count, 3, random.bits()), {}};
            made.t = teacher.predict(made.x);
            std::ranges::for_each(made.t, [&](double& t) { t += 0.1 * random.normal(); });
            return made;
        };
        const auto [x, t] = draw(320);
        const auto held = draw(320);
        const auto fresh = draw(2000);
        const nn::options limits{.epochs = 150, .weight_decay = 1e-5, .validation = {held.x, held.t}};
        net_t large{nn::widths{3, 16, 1}, start};
        const auto [small, path] = nn::prune(large, x, t, nn::lbfgs{}, limits);
        nn::train(large, x, t, nn::lbfgs{}, limits);
        CHECK(path.size() == 16);
        good += small.widths()[1] <= 5 &&
                        nn::rmse(small.predict(fresh.x), fresh.t) <= 1.05 * nn::rmse(large.predict(fresh.x), fresh.t)
                    ? 1
                    : 0;
    }
    CHECK(good >= 9);
}

TEST_CASE("a unit that repeats another is folded into it at no loss") {
    nn::shallow_network<> net{nn::widths{1, 3, 1}};
    net.weights<0>() = nn::matrix<float>{{1}, {-1}, {3}};
    net.biases<0>() = {0.5F, -0.5F, -1};
    const nn::matrix<float> x = test::random_rows(50, 1, 1);
    CHECK(test::gap(test::flat(nn::detail::fitting::without_idlest_unit(net, x).predict(x)),
                    test::flat(net.predict(x))) < 1e-4);
    CHECK_REFUSED(nn::prune(net, x, x, nn::lbfgs{}, {}), "validation rows");
}

TEST_CASE("fit prunes on request, and names the smaller type") {
    const auto model = nn::fit(test::colours(90, 1), "y", {.prune = true, .units = 7});
    const auto fresh = test::colours(500, 2);
    CHECK(model.net().widths()[1] <= 5);
    CHECK(test::has(model.summary(), nn::detail::text("nn::dense<", model.net().widths()[1], ", nn::act::tanh>")));
    CHECK(nn::rmse(model.predict(fresh), fresh.numbers({"y"})) < 0.08);
}

TEST_CASE("a student of a given size has a static type, and both errors are given") {
    using net_t = nn::network<float, nn::input<4>, nn::dense<3, act::tanh>, nn::dense<1>>;
    const auto model = nn::fit(test::colours(90, 1), "y", {.units = 3});
    const auto fresh = test::colours(500, 2);
    CHECK(nn::rmse(nn::model<net_t>{model}.predict(fresh), fresh.numbers({"y"})) < 0.08);
    CHECK(model.record().errors[0].full->typical < 0.08);
    CHECK(test::has(model.summary(), "full model:"));
    CHECK(test::has(model.summary(), "15 multiply-adds and 3 activations"));
}

TEST_CASE("the loss of each size is weighted as the validation rows are") {
    const auto x = test::down({-1, 0, 1, 0.5});
    const auto t = test::down({-1, 0, 1, 100});
    const auto result = nn::prune(nn::shallow_network<>{nn::widths{1, 2, 1}}, x, x, nn::lbfgs{},
                                  {.epochs = 50, .validation = {x, t, {1, 1, 1, 0}}});
    CHECK(result.path.front().loss < 0.01);
    const nn::pruning_step step = nn::detail::fitting::step_from(1, {1, 5}, {3, 1});
    CHECK(step.loss == test::near(2));
    CHECK(step.standard_error == test::near(1.5));
}
