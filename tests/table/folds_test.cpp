#include "cases.hpp"

#include <neurite/fit/folds.hpp>

#include <set>

namespace {

struct plans : nn::detail::fitting::fold_plans {
    explicit plans(const nn::table& table, const nn::fit_options& options = {})
        : fold_plans{nn::detail::fitting::plan_folds(
              nn::detail::fitting::dataset_from(table, table.names().back(), options), table, options)} {}
};

/// Whether no value of a column is both trained on and held out.
bool keeps_apart(const nn::detail::fitting::fold_plan& plan, const nn::column& labels) {
    return !plan.folds.empty() && std::ranges::all_of(plan.folds, [&](const nn::detail::fitting::fold& each) {
        std::set<std::string> trained;
        for (const std::size_t row : each.training) {
            trained.insert(labels.label(row));
        }
        return std::ranges::none_of(each.held, [&](std::size_t row) { return trained.contains(labels.label(row)); });
    });
}

nn::table renamed(const nn::table& table, const std::vector<std::string>& names) {
    auto columns = table.columns();
    for (std::size_t k = 0; k < names.size(); ++k) {
        columns[k].name = names[k];
    }
    return nn::table{columns};
}

} // namespace

TEST_CASE("an individual's rows are held out together") {
    const auto table = test::case_table("groups");
    const nn::column& patients = table["patient_id"];
    CHECK(keeps_apart(plans{table}.choosing, patients));
    CHECK_FALSE(keeps_apart(plans{table}.other.value(), patients));
    CHECK(keeps_apart(plans{table, {.ignore = {"patient_id"}}}.choosing, patients));
    CHECK(keeps_apart(plans{renamed(table, {"subject#"})}.choosing, patients));
    CHECK(keeps_apart(plans{renamed(table, {"Tier"})}.other.value(), patients));
    CHECK_FALSE(keeps_apart(plans{table, {.find_groups = false}}.choosing, patients));
}

TEST_CASE("groups that are stated choose the model, and those that are an input only judge it") {
    const auto table = test::case_table("sites");
    CHECK(keeps_apart(plans{table, {.groups = "site"}}.choosing, table["site"]));
    const plans guessed{renamed(table, {"site_id"})};
    CHECK_FALSE(guessed.choosing.cautious);
    CHECK(keeps_apart(guessed.other.value(), table["site"]));
    CHECK_REFUSED((plans{nn::parse_csv("g,x,y\na,1,2\na,2,3\n"), {.groups = "g"}}), "two or more");
}

TEST_CASE("a series is judged on later rows, and a guess at one does not choose the model") {
    for (const char* name : {"calendar", "panel", "walk", "weekday"}) {
        CAPTURE(std::string{name});
        const auto table = test::case_table(name);
        const plans found{table};
        CHECK_FALSE(found.choosing.cautious);
        REQUIRE(found.other);
        for (const auto& [training, held] : found.other->folds) {
            const auto time = [&](std::size_t row) {
                return test::has(name, "panel") ? table["year"].numbers[row] : static_cast<double>(row);
            };
            CHECK(time(std::ranges::max(training, {}, time)) < time(std::ranges::min(held, {}, time)));
        }
        CHECK(plans{table, {.series = true}}.choosing.cautious);
        CHECK_FALSE(plans{table, {.series = false}}.other);
    }
}

TEST_CASE("individuals that are each measured over time are held out whole, whatever their column is called") {
    const auto given = test::case_table("false_series");
    const nn::table table{{given["Time"], given["Piglet"], given["Feed"], given["weight"]}};
    CHECK(keeps_apart(plans{table}.choosing, table["Piglet"]));
    const auto few = table.take_rows(nn::detail::indices(88)); // Eight may be the settings of an experiment.
    CHECK_FALSE(plans{few}.choosing.cautious);
    CHECK(keeps_apart(plans{few}.other.value(), few["Piglet"]));
    CHECK(test::has(plans{table, {.series = true}}.choosing.method, "later rows"));
}

TEST_CASE("with no clock, rows are a series if their inputs do not explain why neighbours are alike") {
    CHECK(test::has(plans{renamed(test::case_table("walk"), {"p", "q"})}.other.value().method, "neighbours"));
    for (const char* name : {"sites", "sweeps", "noise", "case_class", "positive"}) {
        CAPTURE(std::string{name});
        CHECK_FALSE(plans{test::case_table(name)}.other);
    }
}
