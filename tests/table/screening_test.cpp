// What the other columns explain is data. The sweeps draw their tables, so that no rule fits one file alone.

#include "cases.hpp"

#include <neurite/fit/dataset.hpp>

#include <functional>

namespace {

/// Rows of a, b and three idle columns, all uniform on (0, 1), and a target y.
nn::table drawn_rows(std::size_t count, nn::generator& random,
                     const std::function<double(double a, double b)>& target) {
    nn::table made;
    std::vector<double> values(count);
    for (const char* name : {"a", "b", "c", "d", "e"}) {
        std::ranges::generate(values, [&] { return random.uniform(); });
        made.add_numbers(name, values);
    }
    std::ranges::transform(made["a"].numbers, made["b"].numbers, values.begin(), target);
    return made.add_numbers("y", values);
}

nn::detail::fitting::dataset screened(const nn::table& table) {
    return nn::detail::fitting::dataset_from(table, table.names().back(), {});
}

/// In how many of 40 draws every row is kept, of those whose target is `value` where `where` holds.
int draws_that_keep(double value, const std::function<bool(double a, double b)>& where) {
    nn::generator random{1};
    int kept = 0;
    for (std::size_t draw = 0; draw < 40; ++draw) {
        const auto table = drawn_rows(100 + (10 * draw), random, [&](double a, double b) {
            return where(a, b) ? value : 10 + (5 * a) + (5 * b) + random.normal();
        });
        kept += screened(table).rows.size() == table.rows() ? 1 : 0;
    }
    return kept;
}

} // namespace

TEST_CASE("a plateau is data, whatever its number looks like") {
    for (const double value : {3600, 999}) {
        CAPTURE(value);
        CHECK(draws_that_keep(value, [](double a, double) { return a > 0.4; }) == 40);
        CHECK(draws_that_keep(value, [](double a, double) { return a > 0.92; }) >= 38);
        CHECK(draws_that_keep(value, [](double a, double b) { return a + b > 1.3; }) >= 38);
        CHECK(draws_that_keep(value, [](double a, double) { return std::abs(a - 0.5) > 0.4; }) >= 38);
    }
    CHECK(screened(test::case_table("false_code")).rows.size() == 200);
}

TEST_CASE("a code is a gap, even where its rows lean to one side") {
    nn::generator random{2};
    for (const double value : {999, 8888, -9999}) {
        CAPTURE(value);
        CHECK(draws_that_keep(value, [&](double, double) { return random.uniform() < 0.08; }) <= 1);
    }
    CHECK(draws_that_keep(999, [&](double a, double) { return random.uniform() < 0.3 * a; }) <= 1);
    CHECK(draws_that_keep(-9999, [](double a, double) { return a > 0.8; }) == 0);
    CHECK(draws_that_keep(9.9e37, [](double a, double) { return a > 0.8; }) == 0);
}

TEST_CASE("codes in the same rows of several columns do not explain each other") {
    nn::generator random{3};
    auto columns = drawn_rows(100, random, [](double a, double b) { return a + b; }).columns();
    std::fill_n(columns[0].numbers.begin(), 10, 99);
    std::fill_n(columns[5].numbers.begin(), 10, 9999);
    CHECK(screened(nn::table{columns}).rows.size() == 90);
}

TEST_CASE("one far row is data if it lies on the trend of the others, and a slip if not") {
    CHECK(screened(test::case_table("false_wild")).rows.size() == 50);
    nn::generator random{4};
    const std::vector<std::function<double(double, double)>> laws{[](double a, double b) { return (20 * a) + b; },
                                                                  [](double a, double b) { return a * a * (1 + b); },
                                                                  [](double a, double) { return std::exp(a); }};
    int slips_kept = 0;
    for (std::size_t draw = 0; draw < 60; ++draw) {
        CAPTURE(draw);
        const auto& law = laws[draw % 3];
        auto columns = drawn_rows(30 + draw, random, [&](double a, double b) {
                           return law(a, b) * (1 + (0.03 * random.normal()));
                       }).columns();
        columns[5].numbers[0] = law(12, columns[1].numbers[0]);
        slips_kept += screened(nn::table{columns}).rows.size() == 30 + draw ? 1 : 0;
        columns[0].numbers[0] = 12;
        CHECK(screened(nn::table{columns}).rows.size() == 30 + draw);
    }
    CHECK(slips_kept <= 3);
}

TEST_CASE("outliers in many rows become gaps, and are not kept as codes") {
    nn::generator random{5};
    auto columns = drawn_rows(40, random, [](double a, double b) { return a + b; }).columns();
    for (std::size_t k = 0; k < 5; ++k) {
        columns[k].numbers[k] = 12'345;
    }
    const auto data = screened(nn::table{columns});
    CHECK(data.rows.size() == 40);
    CHECK(std::isnan(data.x(2, 2)));
    CHECK(data.inputs[2].optional);
    CHECK(data.inputs[2].missing_codes.empty());
}

TEST_CASE("spellings stay apart if the other columns tell them apart") {
    CHECK(screened(test::case_table("case_classes")).targets.classes.size() == 6);
    nn::generator random{6};
    int merged = 0;
    for (std::size_t draw = 0; draw < 40; ++draw) {
        nn::table table = drawn_rows(120, random, [](double a, double b) { return a + b; });
        std::vector<std::string> slips;
        std::vector<std::string> meant;
        for (const double a : table["a"].numbers) {
            slips.emplace_back(std::array{"north", "North", "south", "SOUTH"}.at(random.below(2) + (a > 0.5 ? 2 : 0)));
            meant.emplace_back(a + (0.1 * random.normal()) > 0.5 ? "Polish" : "polish");
        }
        const auto data = screened(table.add_texts("slips", slips).add_texts("meant", meant));
        merged += data.inputs.back().categories.size() == 2 ? 1 : 0;
        CHECK(data.targets.classes.size() == 2);
    }
    CHECK(merged >= 38);
}

TEST_CASE("a column that is named like an identifier is a quantity if the target follows it") {
    nn::generator random{7};
    int idle_used = 0;
    for (std::size_t draw = 0; draw < 40; ++draw) {
        auto columns =
            drawn_rows(60 + (10 * draw), random, [](double a, double b) { return (0.2 + a) * (1 + b); }).columns();
        for (const auto& [place, name] : {std::pair{0U, "pipe_ID"}, std::pair{2U, "order_id"}}) {
            columns[place].name = name;
            std::ranges::transform(columns[place].numbers, columns[place].numbers.begin(),
                                   [](double x) { return std::round(50 + (250 * x)); });
        }
        const auto inputs = screened(nn::table{columns}).inputs;
        CHECK(inputs[0].name == "pipe_ID");
        CHECK_FALSE(inputs[0].categorical());
        idle_used += inputs[2].name == "order_id" ? 1 : 0;
    }
    CHECK(idle_used <= 1);
}

TEST_CASE("forward selection takes the terms that matter, and carries them on to further rows") {
    const auto predictions = nn::detail::tables::forward_selection({{3, 1, 4, 1, 5, 9, 500}, {1, 2, 3, 4, 5, 6, 100}},
                                                                   {3, 5, 7, 9, 11, 13}, 7);
    CHECK(predictions.back().back() == test::near(201));
}
