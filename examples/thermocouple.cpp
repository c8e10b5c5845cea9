// A thermocouple's table becomes firmware: one header in floats, and one in 16-bit integers.
//
// On a chip with no floating point, such as a Cortex-M0, the second is used like this. The comment at the top of the
// header says what its integers stand for: here x is microvolts less 20,480, and y is in steps of 1/32 °C.
//
//     #include "type_k_fixed.h"
//
//     int16_t x = (int16_t)(microvolts - 20480), y;
//     if (type_k_fixed_in_range(&x) && type_k_fixed_predict(&x, &y)) { ... }

#include <neurite/fit.hpp>
#include <neurite/io.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>

namespace nn = neurite;

using net_t = nn::network<double, nn::input<1>, nn::dense<4, nn::act::tanh>, nn::dense<1>>;

int main() {
    const nn::table table = nn::read_csv(EXAMPLE_DATA "/thermocouple.csv");
    const auto model = nn::fit<net_t>(table, "celsius");

    const nn::matrix<double> fitted = model.predict(table);
    double worst = 0;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        worst = std::max<double>(worst, std::abs(fitted(row, 0) - table["celsius"].numbers[row]));
    }
    std::printf("Four units follow the table to within %.2f °C, from 0 to 1,000 °C.\n", worst);

    const auto in_floats = nn::export_header(model, "type_k_float.h", {.precision = nn::precision::single});
    std::printf("\nWrote type_k_float.h.\n%s", in_floats.summary().c_str());
    const auto in_integers = nn::export_header(model, "type_k_fixed.h", {.precision = nn::precision::fixed});
    std::printf("\nWrote type_k_fixed.h.\n%s", in_integers.summary().c_str());
}
