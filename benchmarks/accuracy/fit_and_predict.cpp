// fit_and_predict TARGETS TRAIN NEW UNITS [INCREASING DECREASING]: fits with no settings but these, and no units if
// they are 0. It writes NEW.out with the predictions and their 90% intervals, and prints the nanoseconds for one
// sample. Names are joined by commas.

#include <neurite/fit.hpp>
#include <neurite/table/raw_rows.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <span>
#include <sstream>
#include <string>
#include <vector>

namespace nn = neurite;

namespace {

std::vector<std::string> names_in(const std::string& joined) {
    std::vector<std::string> names;
    std::istringstream parts{joined};
    for (std::string name; std::getline(parts, name, ',');) {
        names.push_back(name);
    }
    return names;
}

/// The quickest of several passes over the first rows.
double nanoseconds_for_one(const nn::model<>& model, const nn::table& rows) {
    constexpr std::size_t most_rows = 100;
    constexpr int passes = 20;
    const std::size_t count = std::min<std::size_t>(rows.rows(), most_rows);
    const nn::matrix<double> samples = nn::detail::tables::read_usable_rows(model.columns(), rows, true).samples;
    std::vector<double> y(model.outputs());
    auto least = std::chrono::steady_clock::duration::max();
    for (int pass = 0; pass < passes; ++pass) {
        const auto start = std::chrono::steady_clock::now();
        for (std::size_t row = 0; row < count; ++row) {
            model(std::span{&samples(row, 0), model.inputs()}, y);
            benchmark::DoNotOptimize(y.data());
        }
        least = std::min(least, std::chrono::steady_clock::now() - start);
    }
    return std::chrono::duration<double, std::nano>{least}.count() / static_cast<double>(count);
}

} // namespace

int main(int count, char** arguments) try {
    constexpr double level = 0.9;
    const std::vector<std::string> given{arguments + 1, arguments + count};
    nn::fit_options options;
    if (given.size() > 4) {
        options.increasing = names_in(given[4]);
        options.decreasing = names_in(given.at(5));
    }
    if (given.at(3) != "0") {
        options.units = std::stoul(given[3]);
    }
    const auto model = nn::fit(nn::read_csv(given[1]), names_in(given[0]), options);
    const nn::table rows = nn::read_csv(given[2], model.reading());
    const auto interval = model.classes().empty() ? std::optional{level} : std::nullopt;
    std::ofstream{given[2] + ".out"} << nn::to_csv(model.predictions(rows, {.fill_gaps = true, .interval = interval}));
    std::cout << nanoseconds_for_one(model, rows) << '\n';
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
