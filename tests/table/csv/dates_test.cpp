#include "../../files.hpp"

#include <neurite/table/csv/read.hpp>
#include <neurite/table/csv/write.hpp>

TEST_CASE("each spelling of a time gives its moment") {
    const std::vector<std::pair<const char*, const char*>> spellings{
        {"2000Q3", "2000-07-01"},
        {"Q4 2000", "2000-10-01"},
        {"2021-W01", "2021-01-04"},
        {"2020W01", "2019-12-30"},
        {"20240201T103000Z", "2024-02-01T10:30:00"},
        {"2024-02-01T10", "2024-02-01T10:00:00"},
        {"2024-02-01 10:30:00.25-0130", "2024-02-01T10:30:00.250-01:30"},
        {"Feb 1, 2024, 1:45\u202fPM", "2024-02-01T13:45:00"},
        {"1 Feb 2024 12:05 AM", "2024-02-01T00:05:00"},
        {"2024-02-01 24:00", "2024-02-02"},
        {"13:45", "1970-01-01T13:45:00"},
        {"18.00.00", "1970-01-01T18:00:00"},
        {"31/12/99", "1999-12-31"}};
    CHECK(nn::parse_csv("t\n1970-01-02 10:30-0130\n")["t"].numbers[0] == 1.5); // Its number is in UTC.
    for (const auto& each : spellings) {
        CHECK(nn::to_csv(nn::parse_csv(nn::detail::text("t;n\n", each.first, ";1\n"))) ==
              nn::detail::text("t,n\n", each.second, ",1\n"));
    }
    CHECK(nn::to_csv(nn::parse_csv("date,n\n20240201,20240201\n")) == "date,n\n2024-02-01,20240201\n");
}

TEST_CASE("a time that no clock shows is an error") {
    for (const char* time : {"24:60:60", "24:00:01", "13:00 AM", "10:61", "10:00:61", "10:00 XY"}) {
        CHECK_REFUSED(nn::parse_csv(nn::detail::text("t\n2024-02-01\n2024-02-02 ", time, "\n2024-02-03\n")), "line 3");
    }
}

TEST_CASE("the order of dates comes from an option, or from another column") {
    CHECK(nn::to_csv(nn::parse_csv("d\n01/02/03\n", {.dates = nn::date_order::month_first})) == "d\n2003-01-02\n");
    CHECK(nn::to_csv(nn::parse_csv("d\n01/02/03\n", {.dates = nn::date_order::year_first})) == "d\n2001-02-03\n");
    CHECK(nn::to_csv(nn::parse_csv("d,e\n01/02/2024,13/02/2024\n")) == "d,e\n2024-02-01,2024-02-13\n");
    CHECK_REFUSED(nn::parse_csv("d\n13/02/2024\n", {.dates = nn::date_order::month_first}), "stated order");
}

TEST_CASE("dates of any year come back from their CSV") {
    const std::string ends = "d\n0001-01-01\n0099-03-04T05:06:07\n9999-12-31T23:59:59.999\n";
    CHECK(nn::to_csv(nn::parse_csv(ends)) == ends);
    CHECK(nn::to_csv(nn::parse_csv("d\n9999-12-31T23:59:59.9999999\n")) == "d\n9999-12-31T23:59:59.999\n");
    nn::generator random{5};
    std::vector<double> days(200);
    std::ranges::generate(days, [&] { return random.uniform(-719'162, 2'932'896); });
    const auto back = nn::parse_csv(nn::to_csv(nn::table{}.add({"d", nn::column_type::date, days})));
    CHECK(test::gap(back["d"].numbers, days) < 1e-8);
}
