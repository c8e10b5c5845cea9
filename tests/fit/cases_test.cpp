// Whole fits of the tables in tests/cases. What is decided about each is tested in tests/table, which is quicker.

#include "../table/cases.hpp"
#include "tables.hpp"

namespace {

/// The first stage of the search is rough, but far nearer the truth than a model of a misread table.
nn::model<> fit_briefly(const nn::table& table, const std::string& target, nn::fit_options options = {}) {
    options.callback = [](const nn::progress&) { return false; };
    return nn::fit(table, target, options);
}

} // namespace

TEST_CASE("codes, wild cells, ticks, letter case and layouts leave the predictions right") {
    struct known {
        const char* training;
        const char* target;
        const char* fresh;
        std::vector<double> answers;
        double within;
    };
    for (const known& each : std::vector<known>{{"sentinel_target", "flux", "sentinel_new", {4, 10, 16}, 2.5},
                                                {"outlier", "flux", "sentinel_new", {4, 10, 16}, 2.5},
                                                {"flag_blank", "sales", "flag_blank_new", {110, 10}, 20},
                                                {"case_category", "height", "case_category_new", {32, 22, 12}, 4},
                                                {"shift2", "1", "shift2_new", {52, 18}, 10}}) {
        CAPTURE(std::string{each.training});
        const auto model = fit_briefly(test::case_table(each.training), each.target);
        CHECK(test::gap(test::flat(model.predict(test::case_table(each.fresh, model.reading()))), each.answers) <
              each.within);
    }
}

TEST_CASE("a row that cannot be predicted is left empty and named, unless its gap is to be filled") {
    const auto model = fit_briefly(test::case_table("test_gap"), "y");
    const auto rows = test::case_table("test_gap_new", model.reading());
    std::vector<std::size_t> named;
    const auto answers =
        model.predictions(rows, {.on_empty_row = [&](std::size_t row, const std::string&) { named.push_back(row); }});
    CHECK(named == std::vector<std::size_t>{1});
    CHECK(answers["y"].missing(1));
    CHECK(answers["y"].numbers[2] == doctest::Approx(9).epsilon(0.1));
    CHECK_FALSE(model.predictions(rows, {.fill_gaps = true})["y"].missing(1));
}

TEST_CASE("the first error is the one that new patients have") {
    const auto model = fit_briefly(test::case_table("groups"), "score");
    const auto fresh = test::case_table("groups_new");
    CHECK(model.record().errors[0].network.typical ==
          doctest::Approx(nn::rmse(model.predict(fresh), fresh.numbers({"score"}))).epsilon(0.3));
}

TEST_CASE("the order of a table's columns changes no prediction") {
    const auto table = test::case_table("informative_missing");
    const nn::table reversed{{table.columns().rbegin(), table.columns().rend()}};
    CHECK(test::gap(test::flat(fit_briefly(table, "price").predict(table)),
                    test::flat(fit_briefly(reversed, "price").predict(table))) < 1e-3);
}
