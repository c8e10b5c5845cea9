// Whole fits of the tables in tests/cases. What is decided about each is tested in tests/table, which is quicker.

#include "../table/cases.hpp"
#include "tables.hpp"

namespace {

/// The first stage of the search is rough, but far nearer the truth than a model of a misread table.
nn::model<> fit_briefly(const nn::table& table, const std::string& target, nn::fit_options options = {}) {
    options.callback = [](const nn::progress&) { return false; };
    return nn::fit(table, target, options);
}

double error_on(const nn::any_model& model, const nn::table& rows) {
    return nn::rmse(model.predict(rows), rows.numbers(model.targets()));
}

/// Rows every six hours, in which y is 2x, noise of 0.3, and some function of the row's number.
nn::table logged(std::size_t first, std::size_t count, const std::function<double(double)>& drift) {
    nn::generator random{first};
    const auto x = test::noise(count, first + 1);
    const auto number = [&](std::size_t k) { return static_cast<double>(first + k); };
    nn::table made;
    made.add(
        {"time", nn::column_type::date, test::list_of(count, [&](std::size_t k) { return 19'000 + (number(k) / 4); })});
    return made.add_numbers("x", x).add_numbers("y", test::list_of(count, [&](std::size_t k) {
                                                    return (2 * x[k]) + (0.3 * random.normal()) + drift(number(k));
                                                }));
}

} // namespace

TEST_CASE("codes, outliers, ticks, letter case and layouts leave the predictions right") {
    struct known {
        const char* training;
        const char* target;
        const char* fresh;
        std::vector<double> answers;
        double within;
    };
    for (const known& each :
         std::vector<known>{{"sentinel_target", "flux", "sentinel_new", {4, 10, 16}, 2.5},
                            {"outlier", "flux", "sentinel_new", {4, 10, 16}, 2.5},
                            {"sentinel_input", "flux", "sentinel_input_new", {5, 11, 17}, 1},
                            {"informative_missing", "price", "informative_missing_new", {20, 97}, 3},
                            {"false_wild", "hours", "false_wild_new", {9.9}, 0.1},
                            {"fraction", "y", "fraction_new", {0.98, 1.087, 1.185}, 0.015},
                            {"one_word", "y", "one_word_new", {17}, 0.3},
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

TEST_CASE("a price that looks like a code, and classes that differ in letter case, are predicted as they are") {
    const auto price = nn::fit(test::case_table("false_code"), "price", {.callback = test::stages(4)});
    CHECK(std::abs(price.predict(test::case_table("false_code_new"))(0, 0) - 999) < 5);
    const auto labels = [](const std::string& name, const char* target, const nn::csv_options& reading = {}) {
        const auto model = fit_briefly(test::case_table(name, reading), target, {.classify = true});
        return test::joined(model.classify(test::case_table(name + "_new", model.reading())));
    };
    CHECK(labels("case_classes", "label") == "bit\nbIt\nbet\nbEt\nbut\nbUt\n");
    CHECK(labels("code_class", "code") == "007\n010\n1.1\n1.10\n");
    CHECK(labels("na_class", "region", {.keep_na = true}) == "NA\n");
}

TEST_CASE("a target of two values stays between them") {
    const auto y =
        test::flat(fit_briefly(test::case_table("two_valued"), "default").predict(test::case_table("two_valued_new")));
    CHECK(std::ranges::is_sorted(y));
    CHECK((y.front() >= 1 && y.front() < 1.05));
    CHECK((y.back() > 1.95 && y.back() <= 2));
}

TEST_CASE("a mistyped category is left empty, though training had two that came once") {
    const auto model = fit_briefly(test::case_table("typo"), "y");
    const auto y = model.predictions(test::case_table("typo_new", model.reading()))["y"];
    CHECK(y.missing(1));
    CHECK(test::gap({y.numbers[0], y.numbers[2], y.numbers[3]}, {10, 90, 90}) < 0.01);
}

TEST_CASE("a rare class that cannot be learned is said to be so") {
    CHECK(test::has(fit_briefly(test::case_table("imbalance"), "state").summary(), "no better than the commonest"));
}

TEST_CASE("new rows have about the noise that the table was made with") {
    for (const auto& [name, target, noise] :
         {std::tuple{"sum", "total", 5.0}, {"overload", "y", 0.1}, {"sites", "y", 0.1}, {"date_trend", "y", 0.74}}) {
        CAPTURE(std::string{name});
        const auto model = nn::fit(test::case_table(name), target);
        CHECK(error_on(model, test::case_table(std::string{name} + "_new")) < 1.3 * noise);
    }
    CHECK(fit_briefly(test::case_table("spaces_tab.dat"), "y").record().errors[0].network.typical < 0.25);
}

TEST_CASE("the first error does not flatter a model of a series, or of individuals over time") {
    for (const auto& [name, target] : {std::pair{"panel", "level"},
                                       {"weekday", "sales"},
                                       {"walk", "y"},
                                       {"calendar", "level"},
                                       {"false_series", "weight"}}) {
        CAPTURE(std::string{name});
        const auto model = fit_briefly(test::case_table(name), target);
        CHECK(error_on(model, test::case_table(std::string{name} + "_new")) <
              2 * model.record().errors[0].network.typical);
    }
}

TEST_CASE("a trend goes on if later rows bear it out, and a level that has changed stays") {
    const auto rising = [](double row) { return row / 20; };
    CHECK(error_on(nn::fit(logged(0, 90, rising), "y"), logged(150, 50, rising)) < 0.5);
    const auto settled = [](double row) { return 3 * std::min(row / 30, 1.0); };
    const auto model = nn::fit(logged(0, 90, settled), "y");
    CHECK(model.columns()[0].clamped);
    CHECK(error_on(model, logged(1000, 50, settled)) < 0.5);
}

TEST_CASE("the order of a table's columns changes no prediction") {
    const auto table = test::case_table("informative_missing");
    const nn::table reversed{{table.columns().rbegin(), table.columns().rend()}};
    CHECK(test::gap(test::flat(fit_briefly(table, "price").predict(table)),
                    test::flat(fit_briefly(reversed, "price").predict(table))) < 1e-3);
}
