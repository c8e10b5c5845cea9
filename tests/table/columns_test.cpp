#include "cases.hpp"

#include <neurite/fit/dataset.hpp>
#include <neurite/table/calibration.hpp>

namespace {

using strings = std::vector<std::string>;
using doubles = std::vector<double>;

/// The target is the last column.
nn::detail::fitting::dataset decided(const nn::table& table, const nn::fit_options& options = {}) {
    return nn::detail::fitting::dataset_from(table, table.names().back(), options);
}
nn::detail::fitting::dataset decided(const char* name, const nn::fit_options& options = {}) {
    return decided(test::case_table(name), options);
}

strings inputs_of(const nn::detail::fitting::dataset& data) {
    strings all;
    for (const nn::input_column& each : data.inputs) {
        all.push_back(each.name);
    }
    return all;
}

bool says(const nn::detail::fitting::dataset& data, const char* words) {
    return test::has(test::joined(data.notes), words);
}

/// 1 to 60, and then some more.
doubles sixty_and(const doubles& more) {
    doubles all;
    for (int k = 1; k <= 60; ++k) {
        all.push_back(k);
    }
    all.insert(all.end(), more.begin(), more.end());
    return all;
}

} // namespace

TEST_CASE("each awkward layout gives its columns of numbers") {
    for (const char* name : {"missing_null", "missing_excel_na", "missing_dash", "missing_mostly_null", "spaces.dat",
                             "comments", "comments_tail", "pandas_header", "units_in_cells", "headerless_year"}) {
        CAPTURE(std::string{name});
        const auto data = decided(name);
        REQUIRE(data.inputs.size() == 2);
        CHECK(data.inputs[0].type == nn::column_type::number);
        CHECK(data.inputs[0].indicator == test::has(name, "missing"));
    }
    CHECK(decided("pandas_header").targets.names == strings{"2"});
    CHECK(inputs_of(decided("r_write_table")) == strings{"x"});
    CHECK(inputs_of(decided(test::case_table("toa5", {.header_line = 2, .skip_lines = {3, 4}}))) ==
          strings{"TIMESTAMP", "AirT"});
}

TEST_CASE("letter case tells symbols apart, and not words") {
    CHECK(decided("case_class").targets.classes == strings{"AA", "Aa", "aa", "wild"});
    CHECK(decided("case_category").inputs[0].categories == strings{"BB", "Bb", "bb"});
    CHECK(decided("case_class", {.match_case = false}).targets.classes.size() == 2);
    const auto words = decided(nn::parse_csv("s,t,y\nMale,m,1\nmale,M,2\nMALE,m,3\nMale,M,4\nx,f,5\nx,f,6\n"));
    CHECK(says(words, "'Male' = 'MALE' = 'male'"));
    CHECK(words.inputs[1].categories.size() == 2);
}

TEST_CASE("labels are as they were written") {
    CHECK(decided("code_class", {.classify = true}).targets.classes == strings{"1.1", "1.10", "007", "010"});
    CHECK(says(decided("na_class"), "30 rows (cells that read 'NA'"));
    CHECK(decided(test::case_table("na_class", {.keep_na = true})).targets.classes == strings{"AS", "EU", "NA"});
}

TEST_CASE("codes with leading zeros are categories, and a padded quantity is not") {
    CHECK(decided("zip").inputs[0].categories.size() == 12);
    CHECK_FALSE(decided("zip", {.as_numbers = {"zip"}}).inputs[0].categorical());
    std::string padded = "n,y\n";
    for (int k = 0; k < 200; ++k) {
        padded += nn::detail::text("00", 100 + (k < 160 ? k % 4 : k), ",", k % 7, "\n");
    }
    CHECK_FALSE(decided(nn::parse_csv(padded)).inputs[0].categorical());
}

TEST_CASE("a value that repeats far from all others is a code for missing") {
    CHECK(decided("sentinel_input").inputs[0].missing_codes == doubles{-9999});
    CHECK(decided("sentinel_target").rows.size() == 81);
    CHECK(says(decided("sentinel_target"), "-9999 is taken as a code"));
    CHECK(decided("sentinel_target", {.as_numbers = {"flux"}}).rows.size() == 90);
    using nn::detail::tables::find_far_values;
    CHECK(find_far_values(sixty_and({-20, -20}), true).codes == doubles{-20});
    CHECK(find_far_values(sixty_and({-999, -999, 998, 998, 999, 999}), true).codes == doubles{998, 999, -999});
    CHECK(find_far_values(sixty_and({-9, -9, -8, -8, -7, -7, -6, -6}), false).codes.size() == 4);
    CHECK(find_far_values(sixty_and({-1, -1, 99, 99}), false).codes.empty());
    doubles claims = sixty_and({-5000, -5000});
    std::ranges::transform(claims, claims.begin(), [](double x) { return x + 5000; });
    CHECK(find_far_values(claims, false).codes == doubles{0});
    CHECK(find_far_values(claims, true).codes.empty());
}

TEST_CASE("an outlier costs its row, and a long tail costs none") {
    CHECK(decided("overload").rows.size() == 299);
    CHECK(says(decided("overload"), "the value on line 7"));
    CHECK_FALSE(decided("overload").inputs[0].accepts(9.9e37));
    CHECK(decided("outlier").rows.size() == 89);
    CHECK(says(decided("outlier"), "the value on line"));
    CHECK_FALSE(says(decided("outlier"), "14449"));
    const doubles days = sixty_and({2'932'896});
    const auto y = test::flat(test::random_rows(days.size(), 1, 1));
    CHECK(says(decided(nn::table{}.add({"day", nn::column_type::date, days}).add_numbers("y", y)),
               "the value on row 60"));
    nn::generator random{1};
    std::size_t outliers = 0;
    for (int round = 0; round < 100; ++round) {
        doubles incomes(200);
        std::ranges::generate(incomes, [&] { return std::exp((1 + (round % 2)) * random.normal()); });
        outliers += nn::detail::tables::find_far_values(incomes, true).outliers.size();
    }
    CHECK(outliers <= 2);
}

TEST_CASE("a column is left out for its true cause") {
    CHECK(inputs_of(decided("leak_index")) == strings{"x"});
    CHECK(says(decided("leak_copy"), "'total_copy' is left out: it is a copy of the target"));
    CHECK(inputs_of(decided("leak_copy", {.keep = {"total_copy"}})).size() == 3);
    CHECK(says(decided("ticket"), "'ticket' is left out: it mixes numbers with codes"));
    CHECK_REFUSED(decided("month_only"), "may be dates, but they lack a full year");
    const auto y = sixty_and({});
    doubles logs(y.size());
    std::ranges::transform(y, logs.begin(), [](double x) { return std::log(x); });
    CHECK(says(decided(nn::table{}
                           .add_numbers("log", logs)
                           .add_numbers("x", test::flat(test::random_rows(60, 1, 1)))
                           .add_numbers("y", y)),
               "'log' gives 'y' away"));
}

TEST_CASE("a copy of a target's labels is left out in any words, and a price that goes with each size is not") {
    CHECK(inputs_of(decided("recoded_leak")) == strings{"x", "z"});
    CHECK(inputs_of(nn::detail::fitting::dataset_from(test::case_table("recoded_leak"), "alive", {})) ==
          strings{"x", "z"});
    CHECK(inputs_of(decided("false_code")) == strings{"storage", "x"});
}

TEST_CASE("unseen categories join a pool only if it has rows enough to learn from") {
    CHECK_FALSE(decided("typo").inputs[0].pooled);
    auto columns = test::case_table("typo").columns();
    for (std::size_t row = 2; row < 6; ++row) {
        columns[0].texts[row] = nn::detail::text("other", row);
    }
    const nn::input_column pooled = decided(nn::table{columns}).inputs[0];
    CHECK(pooled.pooled);
    CHECK(pooled.categories == strings{"north", "south", "Écully"});
}

TEST_CASE("one word among grades is a category of an input, and a slip in a target") {
    CHECK(decided("one_word").inputs[0].categories == strings{"3", "4", "6", "8", "rotary"});
    const auto table = test::case_table("one_word");
    CHECK_REFUSED(nn::detail::fitting::dataset_from(table, "cylinders", {}), "'rotary' is not a number");
    CHECK(nn::detail::fitting::dataset_from(table, "cylinders", {.classify = true}).targets.classes.size() == 5);
}

TEST_CASE("a column's range is rounded outward, and its median is nobody's") {
    const auto calibrated = [](const doubles& values) {
        nn::input_column input{"x"};
        nn::detail::tables::calibrate_numbers(input, values, false);
        return doubles{input.low, input.typical, input.high};
    };
    CHECK(calibrated({20'417, 30'000, 40'000, 41'000, 42'000, 43'002, 47'000, 50'000, 60'000, 987'654}) ==
          doubles{20'000, 43'251, 990'000});
    CHECK(calibrated({-0.2961, 0, 0.2961}) == doubles{-0.3, 0, 0.3});
    CHECK(calibrated({0.3, 0.5, 0.7}) == doubles{0.3, 0.5, 0.7});
    CHECK(calibrated({7.25, 7.25}) == doubles{7.25, 7.25, 7.25});
}

TEST_CASE("a gap is an input") {
    for (const char* name : {"flag_blank", "informative_missing"}) {
        CHECK(decided(name).inputs[0].indicator);
    }
    const auto two = nn::detail::fitting::dataset_from(test::case_table("two_targets"), {"y", "z"}, {});
    CHECK(two.rows.size() == 90);
    CHECK(std::count_if(two.t.begin(), two.t.end(), nn::detail::is_nan) > 0);
}

TEST_CASE("a date gives the cycles that its rows support") {
    CHECK(decided("clock").inputs[0].cycles.front() == 1);
    CHECK(decided("weekday").inputs[0].cycles == doubles{7, 3.5, 7.0 / 3});
    CHECK(decided("quarter").inputs[0].cycles.front() == test::near(365.2425));
    CHECK(decided("weekday", {.as_numbers = {"date"}}).inputs[0].cycles.empty());
}

TEST_CASE("a target keeps its bounds") {
    using kinds = std::vector<nn::target_kind>;
    CHECK(decided("positive").targets.kinds == kinds{nn::target_kind::non_negative});
    CHECK(decided("binary01").targets.kinds == kinds{nn::target_kind::probability});
    CHECK(decided("noise").targets.kinds == kinds{nn::target_kind::number});
    CHECK(decided("fraction").targets.kinds == kinds{nn::target_kind::non_negative});
    CHECK(decided("two_valued").targets.kinds == kinds{nn::target_kind::probability});
    doubles saturating = sixty_and({});
    std::ranges::transform(saturating, saturating.begin(), [](double x) { return std::tanh(x / 15); });
    CHECK(decided(nn::table{}.add_numbers("x", sixty_and({})).add_numbers("y", saturating)).targets.kinds ==
          kinds{nn::target_kind::fraction});
    CHECK(decided("positive", {.as_numbers = {"count"}}).targets.kinds == kinds{nn::target_kind::number});
}

TEST_CASE("a column of weights is no input") {
    const auto data = decided(nn::parse_csv("x,w,y\n1,2,1\n2,0,2\n4,0.5,3\n"), {.weights = "w"});
    CHECK(data.weights == doubles{2, 0.5});
    CHECK(data.rows == std::vector<std::size_t>{0, 2});
    CHECK(inputs_of(data) == strings{"x"});
    CHECK_REFUSED(decided(nn::parse_csv("x,w,y\n1,2,1\n2,-1,2\n"), {.weights = "w"}), "line 3, column 'w'");
    CHECK_REFUSED(decided(nn::parse_csv("x,w,y\n1,,1\n2,1,2\n"), {.weights = "w"}), "it is missing");
}

TEST_CASE("new rows are read as the training rows were, and each keeps its place") {
    const auto read = [](const std::string& name, const char* target, bool fill = false) {
        const auto data = nn::detail::fitting::dataset_from(test::case_table(name), target, {});
        const auto columns = nn::detail::tables::calibrated(data.inputs, nn::detail::rows_of(data.x), false);
        const auto rows =
            test::case_table(name + "_new", nn::detail::tables::options_to_read(columns, data.reading, {}));
        return nn::detail::tables::read_usable_rows(columns, rows, fill);
    };
    CHECK(read("empty_row", "y").rows.size() == 3);
    CHECK(test::flat(read("shift2", "1").samples) == doubles{2, 5, 8, 1});
    CHECK(test::flat(read("accents", "y").samples) == doubles{0, 5, 1, 5, 2, 5});
    CHECK(read("dmy", "y").samples(0, 0) == 19'784); // The 2nd of March.
    const auto gap = read("test_gap", "y");
    CHECK(gap.rows == std::vector<std::size_t>{0, 2});
    CHECK(test::has(gap.refused.at(0).second, "line 3, column 'fare': the value is missing"));
    CHECK(read("test_gap", "y", true).rows.size() == 3);
}

TEST_CASE("a number that has lost its percent sign is refused") {
    const auto data = decided(nn::parse_csv("share,y\n50%,1\n20%,2\n35%,4\n"));
    const auto rows =
        nn::parse_csv("share\n0.5\n40%\n", nn::detail::tables::options_to_read(data.inputs, data.reading, {}));
    const auto usable = nn::detail::tables::read_usable_rows(data.inputs, rows, true);
    CHECK(test::flat(usable.samples) == doubles{40});
    CHECK(test::has(usable.refused.at(0).second, "'0.5' is not a number in '%'"));
    CHECK(nn::parse_csv("share\n0.5\n", nn::detail::tables::options_to_read(data.inputs, data.reading, {}))["share"]
              .missing(0));
}

TEST_CASE("a cell that cannot be read is no gap") {
    const auto data = decided("missing_null");
    const auto rows =
        nn::parse_csv("a,b\nabc,1\nNULL,1\n", nn::detail::tables::options_to_read(data.inputs, data.reading, {}));
    const auto usable = nn::detail::tables::read_usable_rows(data.inputs, rows, true);
    CHECK(usable.rows == std::vector<std::size_t>{1});
    CHECK(test::has(usable.refused.at(0).second, "'abc' is not a finite number"));
}
