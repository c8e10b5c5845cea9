#pragma once

#include "systems.hpp"

#include <neurite/series/model.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

namespace test {

/// A record as the columns u and y, with no y after the first `known` rows.
inline nn::table plant_table(const nn::recording& record, std::size_t known) {
    std::vector<double> y = flat(record.outputs);
    std::fill(y.begin() + static_cast<std::ptrdiff_t>(known), y.end(), nan);
    nn::table made;
    made.add_numbers("u", flat(record.inputs)).add_numbers("y", y);
    return made;
}

/// Growth of 1% a step, times a season of four steps.
inline double quarterly_sales(std::size_t t) {
    return 50 * std::pow(1.01, static_cast<double>(t)) * std::array{1.0, 1.4, 0.7, 0.9}.at(t % 4);
}

/// Those sales with 1% of noise, timed by a year and a quarter from 2001.
inline nn::table sales_table(std::size_t count) {
    nn::generator random{2};
    std::vector<double> years;
    std::vector<double> quarters;
    std::vector<double> sales;
    for (std::size_t t = 0; t < count; ++t) {
        years.push_back(2001 + std::floor(static_cast<double>(t) / 4));
        quarters.push_back(static_cast<double>((t % 4) + 1));
        sales.push_back(quarterly_sales(t) * std::exp(0.01 * random.normal()));
    }
    nn::table made;
    made.add_numbers("year", years).add_numbers("quarter", quarters).add_numbers("sales", sales);
    return made;
}

/// Runs of two first-order lags about 100 and 5, of which the first also feeds the second.
inline nn::table coupled_table(std::size_t runs, nn::seed start) {
    nn::generator random{start};
    std::array<std::vector<double>, 5> columns;
    for (std::size_t run = 0; run < runs; ++run) {
        std::array x{random.uniform(0, 2), random.uniform(0, 2)};
        std::array<double, 2> v{};
        for (std::size_t t = 0; t < 60; ++t) {
            v = t % 5 == 0 ? std::array{random.uniform(), random.uniform()} : v;
            const std::array row{static_cast<double>(run), v[0], v[1], 100 + x[0] + (0.02 * random.normal()),
                                 5 + x[1] + (0.02 * random.normal())};
            for (std::size_t k = 0; k < row.size(); ++k) {
                columns.at(k).push_back(row.at(k));
            }
            x = {(0.8 * x[0]) + (0.4 * v[0]), (0.7 * x[1]) + (0.2 * x[0]) + (0.5 * v[1])};
        }
    }
    nn::table made;
    made.add_numbers("run", columns[0]).add_numbers("v1", columns[1]).add_numbers("v2", columns[2]);
    return made.add_numbers("h1", columns[3]).add_numbers("h2", columns[4]);
}

// Each is fitted once, for all the tests that read it.

inline const nn::series_model& sales_model() {
    static const nn::series_model model = nn::fit_series(sales_table(62), "sales", {.effort = 0});
    return model;
}

inline const nn::series_model& coupled_model() {
    static const nn::series_model model =
        nn::fit_series(coupled_table(4, 1), {"h1", "h2"}, {.effort = 0, .groups = "run", .members = 1});
    return model;
}

inline const nn::series_model& resonator_model() {
    static const nn::series_model model =
        nn::fit_series(plant_table(resonator(200, 0.5, 1, 6), 200), "y", {.effort = 0.03});
    return model;
}

} // namespace test
