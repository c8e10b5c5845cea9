// The files of tests/series/cases are made up, each of a kind that is easily got wrong. The right values are those of
// the formulas that made them.

#include "../files.hpp"
#include "tables.hpp"

#include <neurite/table/csv/read.hpp>
#include <neurite/table/csv/write.hpp>

#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

namespace {

nn::table series_case(const std::string& name, const nn::csv_options& options = {}) {
    return nn::read_csv(std::string{TESTS} + "/series/cases/" + name + ".csv", options);
}

nn::series_model fitted_case(const std::string& name, const std::string& groups = "") {
    const nn::table rows = series_case(name);
    return nn::fit_series(rows, rows.names().back(), {.effort = 0.05, .groups = groups});
}

nn::table simulated_case(const std::string& name) {
    const nn::series_model model = fitted_case(name);
    return model.predictions(series_case(name + "_new", model.reading()));
}

} // namespace

TEST_CASE("each kind of series is forecast from its true end, on its own calendar") {
    struct expectation {
        const char* name;
        std::vector<double> next;
        double tolerance;
        const char* first_time;
    };
    for (const auto& [name, next, tolerance, first_time] :
         std::vector<expectation>{{"blowup", {100, 100, 100}, 3, "2019-09-30,"},
                                  {"blowup_counts", {40, 40, 40}, 2, "2019-10-14,"},
                                  {"monthly_sales260", {79}, 3, "2021-09-01,"},
                                  {"series220_fail", {10, 10}, 0.5, ""},
                                  {"backwards", {36.8, 38.1, 39.4, 40.5}, 0.6, "2022-01-17,00:00:00,"},
                                  {"backwards_excel", {136, 141, 143, 142}, 2, "Jan-20,"},
                                  {"yyyymm", {142, 152, 156, 153}, 2, "202001,"},
                                  {"unsorted", {50, 50, 50, 58}, 1, "2022-04-27,"},
                                  {"repeated_hour", {41.3, 42.9, 45, 47.4}, 0.5, "2023-11-05T20:00:00,"},
                                  {"drifting_stamps", {58, 50, 50, 50}, 1.2, "2023-05-07T00:00:00+02:00,"},
                                  {"closed_times", {30, 35.1, 39.6, 43}, 1, "2022-02-03T08:00:00,"},
                                  {"series_code", {50, 50, 50, 58}, 1, "2022-07-06,"},
                                  {"short_season", {90, 82.7, 80, 82.7}, 3, "2022-07-01,"}}) {
        CAPTURE(name);
        const nn::series_model model = fitted_case(name);
        CHECK(test::gap(test::flat(model.forecast(next.size())), next) < tolerance);
        CHECK(test::has(nn::to_csv(model.predictions(1)), std::string{"_high\n"} + first_time));
    }
}

TEST_CASE("a forecast keeps the mean of intermittent counts, and stays above 0 where the record did") {
    const std::vector<double> counts = test::flat(fitted_case("intermittent").forecast(28));
    CHECK(std::accumulate(counts.begin(), counts.end(), 0.0) == test::near(47, 0.1));
    CHECK(std::ranges::min(fitted_case("negative").predictions(30)["y_low"].numbers) == 0);
}

TEST_CASE("new rows are simulated at their own times, with their flags") {
    CHECK(test::gap(simulated_case("shifted_plan")["y"].numbers, {50, 70, 70, 50, 50, 50, 50}) < 1);
    CHECK(simulated_case("text_input")["y"].numbers[4] == test::near(80, 0.02));
    const nn::series_model model = fitted_case("shifted_plan");
    nn::table earlier;
    earlier.add(series_case("shifted_plan")["date"]);
    CHECK_REFUSED(model.simulate(earlier), "not after the record");
}

TEST_CASE("a plant of a hundred rows stays bounded") {
    const std::vector<double> y = simulated_case("plant100")["y"].numbers;
    CHECK(y[199] == test::near(0.42, 0.25));
    CHECK(std::ranges::min(y) >= 0);
    CHECK(std::ranges::max(y) < 3);
}

TEST_CASE("inputs that say nothing cost nothing") {
    const nn::series_model alone =
        nn::fit_series(series_case("input_loses_season"), "y", {.autonomous = true, .effort = 0.05});
    CHECK(test::gap(simulated_case("input_loses_season")["y"].numbers, test::flat(alone.forecast(12))) < 1);
    const nn::series_model walk = fitted_case("spurious_inputs");
    const nn::table drifting = walk.predictions(series_case("spurious_inputs_new"), 0.99);
    const std::vector<double> truth = series_case("spurious_inputs_truth")["y"].numbers;
    std::size_t covered = 0;
    for (std::size_t row = 0; row < truth.size(); ++row) {
        covered +=
            drifting["y_low"].numbers[row] <= truth[row] && truth[row] <= drifting["y_high"].numbers[row] ? 1U : 0U;
    }
    CHECK(drifting["y"].numbers.back() == test::near(56.97, 0.03));
    // It is a random walk with steps of 0.5, and 99% of a standard normal lies within ±2.576.
    CHECK(drifting["y_high"].numbers[35] - drifting["y"].numbers[35] == test::near(2.576 * 0.5 * 6, 0.15));
    CHECK(10 * covered >= 8 * truth.size());
}

TEST_CASE("several records in one table are refused, until their groups are named") {
    CHECK_REFUSED(fitted_case("stacked"), "--groups");
    CHECK_REFUSED(fitted_case("several_runs"), "--groups");
    const nn::table ahead = fitted_case("stacked", "country").predictions(1);
    CHECK(ahead["country"].texts == std::vector<std::string>{"A", "B", "C"});
    CHECK(ahead["year"].numbers == std::vector<double>{2020, 2020, 2020});
    CHECK(test::gap(ahead["y"].numbers, {220, 1100, 440}) < 5);
    const nn::series_model runs = fitted_case("several_runs", "run");
    const nn::table rows = series_case("several_runs");
    CHECK(runs.history_in(rows, 10) == 60);
    CHECK(test::gap(test::flat(runs.simulate(rows, 10)), rows["y"].numbers) < 0.08); // Four times the noise.
}
