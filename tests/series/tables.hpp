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

// Each is fitted once, for all the tests that read it.

inline const nn::series_model& sales_model() {
    static const nn::series_model model = nn::fit_series(sales_table(62), "sales", {.effort = 0});
    return model;
}

inline const nn::series_model& resonator_model() {
    static const nn::series_model model =
        nn::fit_series(plant_table(resonator(200, 0.5, 1, 6), 200), "y", {.effort = 0.03});
    return model;
}

} // namespace test
