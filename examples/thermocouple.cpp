// A thermocouple's table becomes firmware: one header in floats, and one in 16-bit integers. A device is then
// recalibrated from ten points.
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
#include <vector>

namespace nn = neurite;

using net_t = nn::network<double, nn::input<1>, nn::dense<4, nn::act::tanh>, nn::dense<1>>;

namespace {

/// An aged thermocouple reads low, and more so when it is hot. Ten noisy readings at known temperatures correct the
/// model: its hidden layer is held, and its output layer is drawn to the factory's.
void recalibrate(const nn::model<net_t>& factory, const nn::table& table) {
    const nn::matrix<double> celsius = table.numbers({"celsius"});
    const nn::matrix<double> aged = table.numbers({"microvolts"}) * (0.98 - (1e-5 * celsius));
    std::vector<double> readings;
    std::vector<double> references;
    nn::generator noise;
    for (std::size_t point = 0; point < 10; ++point) {
        const std::size_t row = point * (table.rows() - 1) / 9;
        readings.push_back(aged(row, 0) + (10 * noise.normal()));
        references.push_back(celsius(row, 0));
    }
    nn::model<net_t> device = factory;
    nn::train(device, readings, references, nn::levenberg_marquardt{},
              {.weight_decay = 1e-6, .held_layers = {0}, .decay_to_start = true});
    std::printf("\nAn aged device is off by an RMS of %.1f °C, and by %.2f °C after ten points.\n",
                nn::rmse(factory.predict(aged), celsius), nn::rmse(device.predict(aged), celsius));
}

} // namespace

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

    recalibrate(model, table);
}
