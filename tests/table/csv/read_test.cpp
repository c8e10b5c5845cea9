#include "../../files.hpp"

#include <neurite/table/csv/read.hpp>
#include <neurite/table/csv/write.hpp>

namespace {

std::string tidied(std::string_view csv, const nn::csv_options& options = {}) {
    return nn::to_csv(nn::parse_csv(csv, options));
}

} // namespace

TEST_CASE("a file as people save it gives the clean file's table") {
    const std::string clean = "mass,kind,day\n1.5,a b,2024-02-13\n-2000,c,2024-03-01\n";
    for (const std::string csv :
         {"mass,kind,day\r\n1.5,a b,2024-02-13\r\n-2e3,c,2024-03-01",
          "mass,kind,day\r1.5,a b,2024-02-13\r-2000,c,2024-03\r",
          "\xef\xbb\xbfmass;kind;day\n1,5;a b;13.02.2024\n-2.000,0;c;1.3.2024\n",
          "mass\tkind\tday\n+1,5\ta b\t02/13/2024\n−2000\tc\t03/01/2024\n",
          "\n\nmass , kind , day ,\n,,,\n 1.5 , \"a b\" ,13 Feb 2024,\n\n\"-2,000\",c,\"March 1, 2024\",\n\n",
          "Results of the trial,,\n\nmass,kind,day\n1.5,a b,2024/2/13\n-2000,c,2024-03-01T00:00:00Z\n",
          "Results\nmass,kind,day\n1.5,a b,13/02/2024\n-2000,c,01/03/2024\n"}) {
        CAPTURE(csv);
        CHECK(tidied(csv) == clean);
    }
}

TEST_CASE("dates are days since 1970") {
    CHECK(nn::parse_csv("d\n1970-01-02\n2000-03\n1969-12-31T18:00+06:00\n")["d"].numbers ==
          std::vector<double>{1, 11017, -0.5});
}

TEST_CASE("with no header, the columns are numbered") {
    CHECK(tidied("5,x\n6,y\n") == "1,2\n5,x\n6,y\n");
    CHECK(nn::parse_csv("5,x\n6,y\n", {.header = true}).names() == std::vector<std::string>{"5", "x"});
    CHECK(nn::parse_csv("a,b\nc,d\n", {.header = false}).rows() == 2);
}

TEST_CASE("missing values have several spellings, and one is a gap in a series") {
    CHECK(tidied("a,b\n,1\nNA,2\nn/a,3\nNaN,4\n?,5\n7,6\n") == "a,b\nNA,1\nNA,2\nNA,3\nNA,4\nNA,5\n7,6\n");
    CHECK(tidied("level\n1\n\n3\n\n") == "level\n1\nNA\n3\n");
}

TEST_CASE("options state the separator, the decimal mark and types") {
    CHECK(tidied("a\n1,5\n2,5\n", {.separator = ';'}) == "a\n1.5\n2.5\n");
    CHECK(tidied("a;b\n1.234;1\n5;2\n", {.decimal_mark = ','}) == "a,b\n1234,1\n5,2\n");
    CHECK(nn::parse_csv("zip,n\n01234,1\n", {.types = {{"ZIP", nn::column_type::text}}})["zip"].texts[0] == "01234");
    CHECK(nn::parse_csv("a,n\n1,1\n", {.other_types = nn::column_type::text})["n"].type == nn::column_type::text);
}

TEST_CASE("columns match exactly, and else in any letter case") {
    const auto table = nn::parse_csv("Größe,t,T\n1,2,3\n");
    CHECK(test::flat(table.numbers({"T", "GRÖßE", "t"})) == std::vector<double>{3, 1, 2});
    CHECK_REFUSED(table["mass"], "no column named 'mass'");
    CHECK_REFUSED(nn::parse_csv("a,a\n1,2\n"), "both named 'a'");
}

TEST_CASE("whatever is ambiguous is refused with its line, column and cause") {
    const std::vector<std::pair<std::string, const char*>> cases{
        {"a,b\n1,2\n3,1.5kg\n5,6\n", "line 3, column 2 'b': '1.5kg' is not a number"},
        {"a,b\n1,2\n1e999,4\n5,6\n", "line 3, column 1 'a': '1e999'"},
        {"1,2,3\n4\n5,6\n", "line 2"},
        {"a,b\nkg,m\n1,2\n3,4\n", "units"},
        {"a,b\n1,2\n3,4\nTotal,6\n", "totals"},
        {"a,b\n1,2\n1,3\n2,2\n3,1\n7,8\n", "totals"},
        {"a,b\n1,caf\xe9\n", "line 2, byte 6: the encoding is not UTF-8"},
        {std::string{"\xff\xfe"
                     "a\0,\0",
                     6},
         "UTF-8"},
        {"a,b\n1,\"2\n", "never closed"},
        {"d,b\n01/02/2024,1\n03/04/2024,2\n", "day or the month"},
        {"a;b\n1.234;1\n5;2\n", "thousands"},
        {"a,b\n5%,1\n6%,2\n", "percent"},
        {"a,b\n", "no rows"},
        {"\n \n", "empty"},
        {std::string(20'001, ','), "limit of 20,000"},
        {"a\n" + std::string((1U << 20U) + 1, 'x'), "limit of 1 MiB"}};
    for (const auto& each : cases) {
        CHECK_REFUSED(nn::parse_csv(each.first), each.second);
    }
    CHECK_REFUSED(nn::read_csv("absent.csv"), "absent.csv: there is no such file");
}

TEST_CASE("the locale changes no number") {
    const test::comma_locale foreign;
    CHECK(tidied("a,b\n1234.5,1e-3\n") == "a,b\n1234.5,0.001\n");
}

TEST_CASE("text stays text in a spreadsheet") {
    nn::table table;
    table.add_texts("=name", {"=1+1", "-", "-3", "@a,\"b\""});
    CHECK(nn::to_csv(table) == "'=name\n'=1+1\n-\n-3\n\"'@a,\"\"b\"\"\"\n");
}

TEST_CASE("any table comes back from its CSV") {
    nn::generator random{3};
    for (int round = 0; round < 50; ++round) {
        std::vector<double> numbers(12);
        std::vector<std::string> texts(12);
        std::ranges::generate(numbers, [&] { return random.normal() * std::pow(10, random.uniform(-300, 300)); });
        std::ranges::generate(
            texts, [&] { return std::string{'x', "\",;\t\n y"[random.below(7)], "\",;\t\n y"[random.below(7)], 'z'}; });
        const auto back = nn::parse_csv(nn::to_csv(nn::table{}.add_numbers("n", numbers).add_texts("t", texts)));
        CHECK(back["n"].numbers == numbers);
        CHECK(back["t"].texts == texts);
    }
}
