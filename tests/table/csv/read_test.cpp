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
          "sep=;\nmass;kind;day\n1.5;a b;Tue, 13th February 2024 00:00 GMT\n-2000;c;2024M03\n",
          "# a \"b, c\n#d: 1,2\n#e, f, g\nmass,kind,day\n1.5,a b,13/02/24\n# x, y, z\n-2000,c,1/3/24\n#end",
          "# mass,kind,day\n1.5,a b,13-Feb-24\n-2000,c,1-Mar-24\n",
          " mass  kind   day\n  1.5  \"a b\"\t2024-02-13 \n-2000  c      2024-03-01\n",
          "mass,kind,day\n1.5 kg,a b,20240213T000000Z\n-2000kg,c,2024-03-01T00\n",
          "mass,kind,day\n$1.50,a b,13.02.24\n\"-$2,000\",c,01.03.24\n",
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
        {"a,b\n5%,1\n0.06,2\n", "'5%' is not a number in the same unit"},
        {"a,b\n1.5,1\n<0.5,2\n(2.5),3\n", "'<0.5' is not a number"},
        {"0,1\n0.1,0.995\n0.9,0.622\n", "may be a row, or a header"},
        {"a\n1,5\n2,5\n", "decimal commas"},
        {"d,b\n13/02/2024,1\n02/13/2024,2\n",
         "line 3, column 1 'd': '02/13/2024' has the day and the month in another"},
        {"d,b\n13/02/55,1\n", "either century"},
        {"d,b\n24-02-13,1\n", "or the year"},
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

TEST_CASE("words for a missing value are gaps among numbers, and most are categories elsewhere") {
    CHECK(tidied("a,b\nNULL,-\n#N/A,+\n-,None\n#DIV/0!,NULL\n7,Na\n") == "a,b\nNA,-\nNA,+\nNA,None\nNA,NA\n7,Na\n");
    CHECK(nn::parse_csv("a,b\nNA,NA\n1,EU\n", {.keep_na = true})["b"].texts[0] == "NA");
    CHECK(nn::parse_csv("a,b\nNA,NA\n1,EU\n", {.keep_na = true})["a"].missing(0));
    CHECK(tidied("a,b\n-99,1\nlost,2\n3,3\n", {.missing = {"-99", "lost"}}) == "a,b\nNA,1\nNA,2\n3,3\n");
}

TEST_CASE("grades and codes among numbers make a column of text") {
    CHECK(nn::parse_csv("n\n0\n1\n2\n3+\n0\n1\n3+\n0\n3+\n")["n"].type == nn::column_type::text);
    std::string codes = "n\nPC 1\nA/5 2\nC.A. 3\n";
    for (int k = 0; k < 20; ++k) {
        codes += nn::detail::text(k, "\n");
    }
    CHECK(test::has(nn::parse_csv(codes)["n"].source.obstacle, "mixes numbers with codes"));
    CHECK(test::has(nn::parse_csv("n\n2.5 kmpl\n3.5 km/kg\n")["n"].source.obstacle, "'kmpl', 'km/kg'"));
}

TEST_CASE("a row or a header may begin with the mark of a comment") {
    CHECK(nn::parse_csv("#,colour\n1,red\n").names() == std::vector<std::string>{"#", "colour"});
    CHECK(nn::parse_csv("colour,n\n#ff0000,1\n# 2 pencil,2\n").rows() == 2);
    CHECK(nn::parse_csv("# of rooms,n\n3,1\n").names()[0] == "# of rooms");
    CHECK(nn::parse_csv("%a,b\nx,y\n%1,2\n3,4\n", {.comment = '%'}).rows() == 1);
}

TEST_CASE("spaces inside the cells of one column do not part it") {
    for (const char* csv : {"when\n1 Feb 2024\n2 Feb 2024\n", "n\n1 234\n5 678\n", "size\n1498 CC\n1200 CC\n",
                            "room name\nRoom 5\nRoom 6\n", "2024-02-01 10:00\n2024-02-01 11:00\n"}) {
        CAPTURE(csv);
        CHECK(nn::parse_csv(csv).columns().size() == 1);
    }
    CHECK(tidied("18.0   8   307.0\t\"a b\"\n15.0   8   ?\t\"c\"\n") == "1,2,3,4\n18,8,307,a b\n15,8,NA,c\n");
}

TEST_CASE("the headers of pandas, R and a logger") {
    CHECK(tidied("0,1,2\n0.5,1.5,2.5\n") == "0,1,2\n0.5,1.5,2.5\n");
    CHECK(tidied("0,1\n1,0\n0,0\n") == "1,2\n0,1\n1,0\n0,0\n");
    CHECK(tidied("\"x\" \"y\"\n\"7\" 0.5 1\n\"3\" 1.5 2\n") == "rownames,x,y\n7,0.5,1\n3,1.5,2\n");
    const std::string logger = "TOA5,a,b\nt,x\ns,m\n1,2\n";
    CHECK_REFUSED(nn::parse_csv(logger), "state its line and the lines to skip");
    CHECK(tidied(logger, {.header_line = 2, .skip_lines = {3}}) == "t,x\n1,2\n");
}

TEST_CASE("a label keeps its zeros, in the rows that are taken too") {
    const auto table = nn::parse_csv("code\n007\n1.1\n1.10\n7\n").take_rows({3, 2, 1, 0});
    CHECK(table["code"].numbers == std::vector<double>{7, 1.1, 1.1, 7});
    CHECK(std::vector{table["code"].label(0), table["code"].label(1), table["code"].label(3)} ==
          std::vector<std::string>{"7", "1.10", "007"});
}

TEST_CASE("a file to predict keeps every row, and is read as the training file was") {
    const auto again = [](const char* training, const char* csv, std::vector<std::size_t> targets = {}) {
        nn::csv_options options{.trained = nn::parse_csv(training).format()};
        options.trained->targets = std::move(targets);
        return nn::to_csv(nn::parse_csv(csv, options), "");
    };
    CHECK(again("a,b\n1,2\n", "a,b\n1,2\n,\n\n7,8\n,\n") == "a,b\n1,2\n,\n7,8\n,\n");
    CHECK(again("a\n1\n", "a\n\n1\n\"\"\n\n") == "a\n\"\"\n1\n\"\"\n");
    CHECK(again("d\n13/01/2024\n", "d\n02/03/2024\n") == "d\n2024-03-02\n");
    CHECK(again("a;b\n1,5;2\n", "a;b\n1.234;2\n5;2\n") == "a,b\n1234,2\n5,2\n");
    CHECK(again("a\n1.5 kg\n", "a\n3.5 lb\n") == "a\n\"\"\n");
    CHECK(again("9,1,2\n8,3,4\n", "5,6\n", {0}) == "2,3\n5,6\n");
    CHECK_REFUSED(again("9,1,2\n8,3,4\n", "5\n", {0}), "has 1 cell and no header, but the training file had 3, or 2");
}

TEST_CASE("a form that is like another is not taken for it") {
    for (const char* span : {"06:00-14:00", "06:00-10:00", "06:00:00-10:00:00", "2024-02-01 06:00-14:00"}) {
        CHECK(nn::parse_csv(std::string{"shift\n"} + span, {.header = true})["shift"].type == nn::column_type::text);
    }
    CHECK(nn::parse_csv("t\n06:00:00-06:00\n")["t"].numbers[0] == 0.5);
    CHECK(nn::parse_csv("week\n2020-W53\n")["week"].numbers[0] == 18'624); // The 28th of December.
    CHECK_REFUSED(nn::parse_csv("week\n2021-W51\n2021-W52\n2021-W53\n"), "'2021-W53' is not a date");
    CHECK(nn::parse_csv("a,b\n0,1.5,2\n1,2.5,4\n").names() == std::vector<std::string>{"rownames", "a", "b"});
    const auto aligned = nn::read_csv(TESTS "/cases/spaces_tab.dat");
    CHECK(aligned.names() == std::vector<std::string>{"y", "a", "b", "kind"});
    CHECK(aligned["kind"].texts[1] == "grey owl");
}

TEST_CASE("a label with a sign is written as it was, unless a spreadsheet could run it") {
    CHECK(nn::to_csv(nn::table{}.add_texts("test", {"-ve", "+ve", "+/-", "-A1", "-cmd|x", "+SUM(1)", "=ve"})) ==
          "test\n-ve\n+ve\n+/-\n'-A1\n'-cmd|x\n'+SUM(1)\n'=ve\n");
}
