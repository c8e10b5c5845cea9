#include "../files.hpp"
#include "outside.hpp"

#include <neurite/table/csv/read.hpp>

#include <nlohmann/json.hpp>

#include <numeric>

namespace {

/// Records, as lists or as objects keyed by the first.
nlohmann::json raw_cells(const std::filesystem::path& path, bool keyed) {
    const std::string all = test::bytes_of(path);
    auto records = nlohmann::json::array();
    std::vector<std::string> names;
    for (nn::csv_cells reader{all}; reader.next();) {
        const std::vector<std::string> cells{reader.cells().begin(), reader.cells().end()};
        if (!keyed) {
            records.push_back(cells);
        } else if (names.empty()) {
            names = cells;
        } else {
            auto& object = records.emplace_back();
            for (std::size_t k = 0; k < cells.size(); ++k) {
                object[names.at(k)] = cells[k];
            }
        }
    }
    return records;
}

} // namespace

TEST_CASE("the raw cells are those of both public suites") {
    std::size_t seen = 0;
    for (const char* folder : {"csv-spectrum/csvs", "csv-test-data/csv"}) {
        for (const auto& entry : std::filesystem::directory_iterator{test::outside(folder)}) {
            const std::string name = entry.path().stem().string();
            CAPTURE(name);
            if (name.starts_with("bad-header")) {
                continue; // These test a fixed header of that suite's own.
            }
            if (++seen; name.starts_with("bad-")) {
                CHECK_THROWS_AS(raw_cells(entry.path(), false), nn::error);
            } else {
                const auto expected =
                    nlohmann::json::parse(test::bytes_of(entry.path().parent_path() / "../json" / (name + ".json")));
                CHECK(raw_cells(entry.path(), expected.empty() || expected[0].is_object()) == expected);
            }
        }
    }
    CHECK(seen == 32);
}

TEST_CASE("every table and series has the shape, types, gaps and sum that pandas finds") {
    struct known {
        const char* file;
        std::size_t rows, columns, numeric, missing;
        double sum;
    };
    for (const known& each : std::vector<known>{
             {"series/monthly-sunspots.csv", 2820, 2, 1, 0, 144570},
             {"series/santafe-laser.txt", 10093, 1, 1, 0, 603880},
             {"series/sunspot.year.csv", 289, 3, 3, 0, 588870.3},
             {"tables/Auto.csv", 397, 9, 8, 5, 1345451.9},
             {"tables/CPS85.csv", 534, 12, 5, 0, 183801.85},
             {"tables/Wage.csv", 3000, 12, 5, 0, 663143808.54},
             {"tables/concrete.csv", 1030, 9, 9, 0, 2497753.6},
             {"tables/crx.data", 690, 16, 6, 67, 854450.89},
             {"tables/friedman.csv", 1000, 11, 11, 0, 4.61925706876},
             {"tables/iris-uci-noheader.csv", 150, 5, 4, 0, 2078.2},
             {"tables/iris.csv", 150, 6, 5, 0, 13403.7},
             {"tables/penguins.csv", 344, 8, 5, 19, 2217362},
             {"tables/penguins_raw.csv", 344, 17, 7, 336, 1542703.85346},
             {"tables/winequality-red.csv", 1599, 12, 12, 0, 152084.78194},
             {"tables/winequality-white.csv", 4898, 12, 12, 0, 1021906.31409},
         }) {
        CAPTURE(std::string{each.file});
        const auto table = nn::read_csv(test::outside(each.file));
        known found{each.file, table.rows(), table.columns().size(), 0, 0, 0};
        for (const nn::column& column : table.columns()) {
            found.numeric += column.type == nn::column_type::number ? 1U : 0U;
            for (std::size_t row = 0; row < table.rows(); ++row) {
                found.missing += column.missing(row) ? 1U : 0U;
                found.sum += column.type == nn::column_type::number && !column.missing(row) ? column.numbers[row] : 0;
            }
        }
        CHECK(std::array{found.rows, found.columns, found.numeric, found.missing} ==
              std::array{each.rows, each.columns, each.numeric, each.missing});
        CHECK(found.sum == test::near(each.sum));
    }
}
