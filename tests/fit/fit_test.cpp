#include "tables.hpp"

#include <neurite/io.hpp>

#include <thread>

using test::has;
using test::list_of;

TEST_CASE("fit comes near the noise, and its estimate is the error that new rows have") {
    const auto& model = test::colour_model();
    const auto fresh = test::colours(500, 2);
    const double error = nn::rmse(model.predict(fresh), fresh.numbers({"y"}));
    CHECK(error < 0.065);
    CHECK(model.record().errors[0].network.typical == doctest::Approx(error).epsilon(0.3).scale(0));
    CHECK(model.record().errors[0].linear.typical > 2 * error);
    for (const char* said : {"'row' is left out: it counts", "'tag' is left out", "'colour' is one-hot",
                             "always the mean", "linear model"}) {
        CHECK_MESSAGE(has(model.summary(), said), said);
    }
}

TEST_CASE("a prediction is never a quiet guess") {
    const auto& model = test::colour_model();
    const auto predict = [&](const char* csv) { return model.predict(nn::parse_csv(csv, model.reading()))(0, 0); };
    CHECK(predict("COLOUR,idle,extra,A\nRed,0,x,0.5\n") ==
          test::near(model({0.5, 0, model.code("colour", "red")})[0], 1e-5));
    CHECK_REFUSED(predict("a,colour\n0,red\n"), "'idle'");
    CHECK_REFUSED(predict("a,idle,colour\n0,0,green\n"), "'green' was not seen");
    CHECK_REFUSED(predict("a,idle,colour\n0,0,red\nNA,0,red\n"), "line 3, column 'a': the value is missing");
    CHECK(std::isnan(model({test::nan, 0, 0})[0]));
    CHECK(std::isnan(model({0, 0, 2})[0]));
    CHECK(model.in_range({0.5, 0, 1}));
    CHECK_FALSE(model.in_range({1.5, 0, 1}));
    CHECK_REFUSED(model.classify(test::colours(5, 1)), "predicts numbers");
}

TEST_CASE("a model's Jacobian is in raw units") {
    const auto& model = test::colour_model();
    CHECK(model.jacobian({0.3, 0, 1})(0, 0) ==
          test::near((model({0.31, 0, 1})[0] - model({0.29, 0, 1})[0]) / 0.02, 1e-3));
}

TEST_CASE("classes get labels and probabilities, from gaps and rare categories too") {
    auto x = test::noise(60, 1);
    nn::table table;
    table.add_numbers("side", list_of(60, [&](std::size_t k) { return x[k] > 0 ? 7.0 : 3.0; }));
    x[5] = test::nan;
    table.add_numbers("x", x).add_texts("shop", list_of(60, [](std::size_t k) {
                                            return k < 5 ? nn::detail::text("rare", k) : std::array{"a", "b"}.at(k % 2);
                                        }));
    const auto model = nn::fit(table, "side", {.classify = true});
    const auto rows = nn::parse_csv("x,shop\n-0.7,a\n0.7,new\nNA,b\n");
    CHECK(model.classes() == std::vector<std::string>{"3", "7"});
    CHECK(model.classify(rows.take_rows({0, 1})) == model.classes());
    CHECK(model.predictions(rows).names() == std::vector<std::string>{"side", "p_3", "p_7"});
    CHECK(model.predict(rows)(2, 0) + model.predict(rows)(2, 1) == test::near(1));
    CHECK(model.record().errors[0].network.wrong < 0.1);
}

TEST_CASE("a seed decides the model, and the options are heeded") {
    const auto table = test::colours(20, 1);
    const auto quick = [&](nn::fit_options options) {
        options.callback = [](const nn::progress&) { return false; };
        return nn::fit(table, {"y", "a"}, options);
    };
    const auto first = quick({.seed = 7});
    CHECK(first.outputs() == 2);
    CHECK(nn::to_json(first) == nn::to_json(quick({.seed = 7})));
    CHECK(nn::to_json(first) != nn::to_json(quick({.seed = 8})));
    CHECK_REFUSED(quick({.units = 0}), "the units must be");
    const auto other = quick({.ignore = {"idle"}, .keep = {"row"}, .series = true});
    CHECK(other.columns()[0].name + other.columns()[1].name == "rowcolour");
    CHECK(has(other.record().method, "later rows"));
    CHECK_REFUSED(nn::fit(table, "absent"), "'absent'");
    CHECK_REFUSED(nn::fit(table, "y", {.ignore = {"y"}}), "more than once");
}

TEST_CASE("duplicate rows do not flatter the estimate") {
    const auto x = test::noise(20, 1);
    const auto y = test::noise(20, 2);
    nn::table table;
    table.add_numbers("x", list_of(60, [&](std::size_t k) { return x[k % 20]; }))
        .add_numbers("y", list_of(60, [&](std::size_t k) { return y[k % 20]; }));
    CHECK(nn::fit(table, "y").record().errors[0].network.typical > 0.4); // Noise of 0.58 cannot be predicted.
}

TEST_CASE("a series in time is tested on later rows") {
    nn::table table;
    table.add(
        {"day", nn::column_type::date, list_of(40, [](std::size_t k) { return 19000.0 + static_cast<double>(k); })});
    table.add_numbers("x", test::noise(40, 1)).add_numbers("y", test::noise(40, 2));
    const auto record = nn::fit(table, "y").record();
    CHECK(has(record.method, "'day'"));
    CHECK(std::ranges::min(record.held_rows) == 20);
}

TEST_CASE("a type K thermocouple is fitted to within 0.01% of its range") {
    const auto millivolts = [](double t) { // The ITS-90 reference function, from NIST Monograph 175.
        return nn::math::polynomial(t, -0.176004136860e-1, 0.389212049750e-1, 0.185587700320e-4, -0.994575928740e-7,
                                    0.318409457190e-9, -0.560728448890e-12, 0.560750590590e-15, -0.320207200030e-18,
                                    0.971511471520e-22, -0.121047212750e-25) +
               (0.1185976 * std::exp(-0.1183432e-3 * std::pow(t - 126.9686, 2)));
    };
    REQUIRE(millivolts(500) == test::near(20.644, 1e-4));
    nn::table table;
    const auto degrees = list_of(501, [](std::size_t k) { return static_cast<double>(k); });
    table.add_numbers("mV", list_of(501, [&](std::size_t k) { return millivolts(degrees[k]); }));
    table.add_numbers("celsius", degrees);
    const auto model = nn::fit(table, "celsius");
    const auto halves = list_of(1001, [](std::size_t k) { return static_cast<double>(k) / 2; });
    CHECK(test::gap(list_of(1001, [&](std::size_t k) { return model({millivolts(halves[k])})[0]; }), halves) < 0.05);
    CHECK(model.summary().find("Levenberg-Marquardt") != std::string::npos);
}

TEST_CASE("a static type and a trainer of the user's are used, and the scaling is saved with them") {
    const auto model = nn::fit<test::line>(test::down({100, 200, 300}), test::down({1000, 2000, 3000}), nn::lbfgs{});
    CHECK(model({250})[0] == test::near(2500, 1e-5));
    CHECK(nn::from_json<nn::model<test::line>>(nn::to_json(model))({250})[0] == model({250})[0]);
    CHECK_REFUSED(nn::fit<test::line>(test::colours(20, 1), "y", nn::lbfgs{}),
                  "the network has 1 inputs, but the columns encode to 4");
}

TEST_CASE("one row, or a constant target, gives that value") {
    CHECK(nn::fit(test::down({1}), test::down({5}))({1})[0] == test::near(5));
    CHECK(nn::fit(test::down({1, 2, 3, 4}), test::down({5, 5, 5, 5}))({2.5})[0] == test::near(5));
}

TEST_CASE("the order of the columns has no say in the predictions") {
    const auto table = test::colours(100, 1);
    const nn::table turned{{table["colour"], table["y"], table["idle"], table["a"]}};
    const auto predictions = [&](const nn::table& rows) {
        return test::flat(nn::fit(rows, "y", {.callback = test::stages(1)}).predict(table));
    };
    CHECK(test::gap(predictions(table), predictions(turned)) < 1e-5);
}

TEST_CASE("the summary gives the method and the decay that were used") {
    const auto x = test::random_rows(10, 1, 1);
    const test::rows t = test::random_rows(10, 2, 2);
    const nn::fit_options first_stage{.callback = test::stages(1)};
    CHECK(has(nn::fit(x, t, first_stage, nn::lbfgs{}).summary(),
              "by L-BFGS under a weight decay of 0.45")); // 9 over 10 × 2 errors.
    CHECK(has(nn::fit<test::line>(x, x, first_stage).summary(), "by least squares"));
}

TEST_CASE("a table of far more columns than rows gets a model") {
    CHECK(nn::fit(test::random_rows(2, 300, 1), test::down({1, 3})).predict(test::random_rows(2, 300, 1))(1, 0) ==
          test::near(3, 1e-3));
    test::rows x = test::random_rows(12, 1200, 1);
    const auto model = nn::fit(x, test::random_rows(12, 1, 2), {.callback = test::stages(1)});
    CHECK(model.inputs() == 1200);
}

TEST_CASE("the linear model to compare with has its decay tuned") {
    const auto x = test::random_rows(60, 40, 1); // With no decay, 48 rows leave 40 weights mostly noise.
    const auto errors = nn::fit(x, test::random_rows(60, 1, 2), {.callback = test::stages(1)}).record().errors[0];
    CHECK(errors.linear.typical < 1.5 * errors.constant->typical);
    CHECK_FALSE(errors.useful);
}

TEST_CASE("with no time, a search ends after its first stage") {
    std::size_t stages = 0;
    const auto count = [&](const nn::progress& /*now*/) { ++stages; };
    const auto model = nn::fit(test::colours(100, 1), "y", {.callback = count, .time_limit = std::chrono::seconds{0}});
    CHECK(stages == 1);
    CHECK(std::isfinite(model({0, 0, 0})[0]));
}

TEST_CASE("when memory runs out, the error says how much was needed") {
    const auto fail = [](const nn::progress& /*now*/) { throw std::bad_alloc{}; };
    CHECK_REFUSED(nn::fit(test::random_rows(50, 9, 1), test::noise(50, 2), {.callback = fail}),
                  "50 rows of 10 encoded inputs and outputs need at least 0.012 MB");
}

TEST_CASE("an executor changes no bit, whatever the order of its tasks") {
    struct two_threads : nn::serial {
        static std::size_t workers(std::size_t /*chunks*/, std::size_t /*products*/) { return 2; }
        static void run(std::size_t /*workers*/, std::size_t /*chunks*/,
                        const std::function<void(std::size_t, std::size_t)>& compute,
                        const std::function<void(std::size_t)>& /*collect*/) {
            std::thread other{compute, 1, 1};
            compute(0, 0);
            other.join();
        }
    };
    const auto table = test::colours(100, 1);
    const nn::fit_options quick{.callback = test::stages(2)};
    CHECK(nn::to_json(nn::fit(table, "y", quick, two_threads{})) == nn::to_json(nn::fit(table, "y", quick)));
}
