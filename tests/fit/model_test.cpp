#include "tables.hpp"

#include <neurite/io.hpp>

namespace {

/// 1000 + 10 x, from a network that doubles x in [-1, 1].
nn::model<test::line> by_hand() {
    test::line net{nn::init::zeros{}};
    net.weights<0>() = 1;
    return {net, nn::scaling::min_max(test::down({100, 300})), nn::scaling::min_max(test::down({2000, 4000}))};
}

} // namespace

TEST_CASE("a network with its scalings works, and is saved, in raw units") {
    const auto model = by_hand();
    CHECK(model({250})[0] == test::near(3500));
    CHECK(model.jacobian({250})(0, 0) == test::near(10));
    CHECK(model.in_range({300}));
    CHECK_FALSE(model.in_range({301}));
    CHECK(nn::from_json<nn::model<>>(nn::to_json(model))({250})[0] == test::near(3500));
    CHECK_REFUSED((nn::model{test::plane{}, nn::scaling::min_max(test::down({0, 1})), nn::scaling{}}), "2 inputs");
    CHECK_REFUSED(model.intervals(test::down({250}), 0.9), "no held-out errors");
}

TEST_CASE("a model goes on from its weights with new rows, or stays as it was") {
    auto model = by_hand();
    const nn::report done = nn::train(model, nn::parse_csv("y1,x1\n1000,100\n5000,500\n"), nn::lbfgs{});
    CHECK(done.history.front() == test::near(1)); // Both rows were 1000 out, which is one scaled unit.
    CHECK(model({250})[0] == test::near(2500, 1e-6));
    CHECK(model.in_range({500}));
    const std::string before = nn::to_json(model);
    CHECK_REFUSED(nn::train(model, test::down({test::nan}), test::down({1}), nn::lbfgs{}), "missing");
    CHECK(nn::to_json(model) == before);
}

TEST_CASE("a mix has no static type, and goes on in its members' last layers") {
    auto parts = test::colour_model().data();
    nn::graph_definition member{.inputs = parts.function.inputs};
    member.add(nn::op::dense{{1, std::vector(member.inputs, 0.5), {0.25}}});
    const auto own = nn::detail::graphs::definition_of(test::any_shallow<float>{nn::widths{member.inputs, 3, 1}});
    parts.function.operations = nn::detail::graphs::weighted_sum({own, member}, {0.75, 0.25}).operations;
    nn::model<> mix{parts};
    CHECK_REFUSED(mix.net(), ".units");
    CHECK(test::has(mix.summary(), ".units"));

    const auto rows = test::colours(100, 2);
    const auto error = [&] { return nn::rmse(mix.predict(rows), rows.numbers({"y"})) / mix.head().scales[0].spread; };
    const double at_first = error();
    const nn::report done = nn::train(mix, rows, nn::lbfgs{}, {.epochs = 30});
    CHECK(std::sqrt(done.history.front()) == test::near(at_first, 1e-5));
    CHECK(std::sqrt(done.loss) == test::near(error(), 1e-4));
    CHECK(error() < at_first / 2);
    CHECK(mix.record().errors.empty());
}

TEST_CASE("a target's code for missing is not trained on later either, and the other rows keep their weights") {
    auto parts = by_hand().data();
    parts.record.reading.target_codes = {{-9999}};
    nn::model<test::line> model{parts};
    nn::train(model, nn::parse_csv("y1,x1\n1000,100\n-9999,300\n5000,500\n0,200\n"), nn::lbfgs{},
              {.weights = {1, 1, 1, 0}});
    CHECK(model({250})[0] == test::near(2500, 1e-6));
}
