#include "../files.hpp"
#include "tables.hpp"

#include <neurite/series/differences.hpp>
#include <neurite/series/nonlinearity.hpp>
#include <neurite/series/orders.hpp>
#include <neurite/series/season.hpp>

#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

namespace {

nn::table lone_series(const std::vector<double>& values) {
    nn::table made;
    made.add_numbers("y", values);
    return made;
}

} // namespace

TEST_CASE("fit_series finds a plant's dead time and its nonlinearity, and simulates new inputs") {
    const nn::series_model& model = test::resonator_model();
    const nn::recording other = test::resonator(120, 0.5, 2, 6);
    const nn::table rows = test::plant_table(other, 30);
    const test::rows y = model.simulate(rows);
    CHECK(model.inputs() == std::vector<std::string>{"u"});
    CHECK(!model.is_linear());
    CHECK(nn::detail::series::dead_times({&other, 1}) == std::vector<std::size_t>{6});
    CHECK(test::rows_gap(test::first_rows(y, 30), test::first_rows(other.outputs, 30)) == 0);
    CHECK(test::rows_gap(y, other.outputs) < 0.25);
    CHECK(test::rows_gap(model.simulate(test::plant_table(other, 120), 30), y) == 0);
    const nn::horizon_errors& free_run = model.record().errors.back();
    CHECK(free_run.steps == 0);
    CHECK(3 * free_run.model < free_run.linear);
    CHECK(free_run.linear < free_run.naive);
    CHECK(test::has(model.summary(), "last value"));
    CHECK_REFUSED(model.forecast(3), "needs the future of 'u'");
}

TEST_CASE("a simulation crosses a short gap in its inputs, and refuses a long one with its row") {
    nn::recording record = test::resonator(60, 0.5, 2, 6);
    record.inputs(40, 0) = (record.inputs(39, 0) + record.inputs(41, 0)) / 2;
    const test::rows whole = test::resonator_model().simulate(test::plant_table(record, 30));
    record.inputs(40, 0) = test::nan;
    CHECK(test::rows_gap(test::resonator_model().simulate(test::plant_table(record, 30)), whole) < 1e-9);
    std::fill_n(&record.inputs(40, 0), 4, test::nan);
    CHECK_REFUSED(test::resonator_model().simulate(test::plant_table(record, 30)), "row 40");
}

TEST_CASE("a forecast carries on a trend and a season, within intervals that widen") {
    const nn::series_model& model = test::sales_model();
    CHECK(model.inputs().empty());
    CHECK(model.record().season == 4);
    CHECK(test::has(model.summary(), "last season"));
    const nn::table ahead = model.predictions(12, 0.99);
    CHECK(ahead["year"].numbers[2] == 2017);
    CHECK(ahead["quarter"].numbers[2] == 1);
    for (std::size_t k = 0; k < 12; ++k) {
        const double truth = test::quarterly_sales(62 + k);
        CHECK(ahead["sales"].numbers[k] == test::near(truth, 0.04));
        CHECK(ahead["sales_low"].numbers[k] < truth);
        CHECK(ahead["sales_high"].numbers[k] > truth);
    }
    const auto [low, high] = model.intervals(200);
    CHECK(high(199, 0) / low(199, 0) > high(0, 0) / low(0, 0));
    CHECK_REFUSED(model.intervals(3, 1), "between 0 and 1");
}

TEST_CASE("rows that are missing from a series keep its season in step") {
    const nn::series_model model =
        nn::fit_series(test::sales_table(62).without_rows({20, 41, 42, 59}), "sales", {.effort = 0});
    CHECK(test::has(model.summary(), "4 steps with no value"));
    for (std::size_t k = 0; k < 4; ++k) {
        CHECK(model.forecast(4)(k, 0) == test::near(test::quarterly_sales(62 + k), 0.04));
    }
}

TEST_CASE("a network is kept for a chaotic map, and the linear model for noise") {
    std::vector<double> logistic{0.3};
    std::vector<double> noise;
    nn::generator random{1};
    while (logistic.size() < 120) {
        logistic.push_back(1 - (1.8 * logistic.back() * logistic.back()));
        noise.push_back(random.normal());
    }
    const nn::series_model chaos = nn::fit_series(lone_series(logistic), "y", {.horizon = 2, .effort = 0.01});
    CHECK(!chaos.is_linear());
    CHECK(chaos.forecast(1)(0, 0) == test::within(1 - (1.8 * logistic.back() * logistic.back()), 0.03));
    const nn::series_model plain = nn::fit_series(lone_series(noise), "y", {.horizon = 2, .effort = 0.01});
    CHECK(plain.is_linear());
    // 90% of a standard normal lies within ±1.645.
    const auto [low, high] = plain.intervals(1);
    CHECK((high(0, 0) - low(0, 0)) / 2 == test::near(1.645, 0.2));
}

TEST_CASE("a constant series and a straight line are forecast exactly") {
    std::vector<double> line;
    for (std::size_t t = 0; t < 20; ++t) {
        line.push_back((3 * static_cast<double>(t)) - 10);
    }
    CHECK(nn::fit_series(lone_series(line), "y").forecast(5)(4, 0) == test::near(62, 1e-6));
    CHECK(nn::fit_series(lone_series(std::vector<double>(20, 7)), "y").forecast(5)(4, 0) == test::near(7));
}

TEST_CASE("a season is found from the values, and none in a random walk") {
    nn::generator random{4};
    std::vector<double> walk{0};
    std::vector<double> seasonal;
    for (std::size_t t = 0; t < 200; ++t) {
        walk.push_back(walk.back() + (0.1 * random.normal()));
        seasonal.push_back(walk.back() + std::sin(2 * std::numbers::pi * static_cast<double>(t) / 17));
    }
    CHECK(nn::detail::series::find_season(seasonal, 0) == 17);
    CHECK(nn::detail::series::find_season(walk, 12) == 0);
}

TEST_CASE("a model of differences becomes the same model of the series") {
    const auto inner =
        test::with_random_weights(nn::narx{test::series_net{nn::widths{2, 3, 1}}, {.outputs = {{1, 3}}}});
    const auto outer =
        nn::detail::series::integration{inner, {.outputs = nn::detail::series::difference(2), .unit = 0.5}, true}
            .system();
    const std::vector<double> y = test::flat(test::random_rows(8, 1, 1));
    nn::simulator run{outer};
    for (const double& each : y) {
        run.observe(std::span<const double>{}, std::span{&each, 1});
    }
    const std::vector<double> z{2 * (y[7] - y[5]), 2 * (y[5] - y[3])};
    CHECK(run.step()[0] == test::near(y[6] + (0.5 * (inner.net()(z)[0] + inner.bypass()(z)[0]))));
}

TEST_CASE("a network that strays far from its record is noticed, and is held near it") {
    const nn::recording record = test::resonator(200, 0, 1);
    nn::detail::series::series_member member{
        .system =
            nn::narx{test::series_net{nn::widths{2, 1, 1}, nn::init::zeros{}}, {.outputs = {{1}}, .inputs = {{1}}}}};
    member.system.bypass().data()[0] = 0.9;
    CHECK(nn::detail::series::stays_near(member, record, false));
    member.system.net().layer_parameters<1>().biases[0] = 100; // It settles at 1,000.
    CHECK(!nn::detail::series::stays_near(member, record, false));
    nn::detail::series::confine(member, {&record, 1}, false);
    const auto [low, high] = std::ranges::minmax(test::flat(record.outputs));
    CHECK(nn::simulate(member.system, record.inputs)(199, 0) == test::near(high + (1.5 * (high - low))));
}

TEST_CASE("growth that is learned as a logarithm does not compound without end") {
    const test::rows far = test::sales_model().forecast(4004);
    CHECK(far(4003, 0) - far(2003, 0) == test::near(far(2003, 0) - far(3, 0), 0.05));
}

TEST_CASE("fit_series refuses what it cannot learn from") {
    const nn::table sales = test::sales_table(30);
    CHECK_REFUSED(nn::fit_series(test::sales_table(9), "sales"), "at least 10 values");
    CHECK_REFUSED(nn::fit_series(sales, "profit"), "no column named");
    CHECK_REFUSED(nn::fit_series(sales, "sales", {.inputs = {"sales"}}), "named twice");
    CHECK_REFUSED(nn::fit_series(sales, "sales", {.season = 25}), "a season must be");
    CHECK_REFUSED(nn::fit_series(sales, "sales", {.effort = -1}), "the effort");
    CHECK_REFUSED(nn::fit_series(sales, "sales", {.members = 0}), "at least 1 member");
}
